"""E-values: how many hits as good a query would get by chance among these targets.

Two sequences that are rich in the same letters score more by chance. So each pair's odds fall off
at their own rate, and a query's E-value sums over all the targets.
"""

from dataclasses import dataclass

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from ..data.alphabets import DNA, PROTEIN
from ..data.reading_sequences import Borrowed
from ..matrices.matrix import ScoringMatrix
from .gumbel import Gumbel, simulated

# Robinson and Robinson's amino acid frequencies, which blastp assumes, in the order of PROTEIN.
AMINO_ACID_FREQUENCIES = (
    *(0.07805, 0.01925, 0.05364, 0.06295, 0.03856, 0.07377, 0.02199, 0.05142, 0.05744, 0.09019),
    *(0.02243, 0.04487, 0.05203, 0.04264, 0.05129, 0.07120, 0.05841, 0.06441, 0.01330, 0.03216),
)
# Other alphabets take the targets' frequencies, with equal ones counted as so many letters more.
# None is taken to be rarer than this part of an equal share.
EQUAL_LETTERS, RAREST = 200, 0.25
# The background counts as this many letters beside a sequence's own.
BACKGROUND_LETTERS = 20
# A pair's decay without gaps, over the background's, is rounded to one of these.
DECAY_RATIOS = np.linspace(0.4, 1.3, 61)
# The power of the odds of a gap by which its effect grows. It was chosen on shuffled proteins.
GAP_GROWTH = 0.65
# With gaps, it is taken to be at least this share of the background's.
LEAST_DECAY = 0.35
# Beyond this many bits, every pair's odds fall at the background's rate. Otherwise one odd target
# would cast doubt on all of a query's strong hits.
BIASED_BITS = 60
# The pairs that are weighed at once.
PAIRS_AT_ONCE = 200_000


@dataclass(frozen=True)
class SearchSpace:
    """Some queries against some targets.

    Attributes:
        lengths: The mean length of each group of targets of like length.
        counts: The targets in each group.
        decays: Those that some pair has.
        shares: For each decay and query, the share of the targets' letters that has it, summed
            over the strands that are tried.
    """

    gumbel: Gumbel
    query_lengths: Integers
    lengths: Floats
    counts: Floats
    decays: Floats
    shares: Floats

    @classmethod
    def of(
        cls,
        targets: Borrowed,
        queries: Borrowed,
        matrix: ScoringMatrix,
        strand: str,
        threads: int | None,
    ) -> SearchSpace:
        in_targets, in_queries = (
            _native.count_each(side.texts, scoring=matrix.compiled) for side in (targets, queries)
        )
        background = _background(in_targets.sum(0), matrix.coding.letters, strand)
        gumbel = simulated(matrix, tuple(background.tolist()), threads)
        lengths = targets.lengths
        # The complements of ACGT are the same letters backwards.
        strands = [in_queries] * (strand != "-") + [in_queries[:, ::-1]] * (strand != "+")
        weigh = _Weigher(in_targets, lengths, gumbel.gapless_decay * matrix.coding.core, background)
        shares = sum(map(weigh.shares, strands), np.zeros(1))
        is_used = shares.any(1)
        groups = (4 * np.log2(lengths + 1)).astype(np.int64)
        counts, letters = np.bincount(groups).astype(np.float64), np.bincount(groups, lengths)
        counts, letters = counts[counts > 0], letters[counts > 0]
        return cls(
            gumbel,
            queries.lengths,
            letters / counts,
            counts,
            _gapped_decays(gumbel, matrix)[is_used],
            shares[is_used],
        )

    def evalues(self, scores: Floats, queries: Integers | slice) -> Floats:
        """Of a score for each of these queries."""
        gumbel, (distinct, places) = self.gumbel, np.unique(scores, return_inverse=True)
        in_targets = gumbel.room(self.lengths, distinct[:, None]) @ self.counts
        cells = gumbel.room(self.query_lengths[queries], scores) * in_targets[places]
        odds, modest = (
            np.zeros(len(scores)),
            np.minimum(distinct, BIASED_BITS * np.log(2) / gumbel.decay),
        )
        rest = distinct - modest
        for decay, shares in zip(self.decays, self.shares, strict=True):
            odds += shares[queries] * np.exp(-decay * modest - gumbel.decay * rest)[places]
        return np.asarray(gumbel.rate * cells * odds)

    def least_scores(self, evalue: float) -> Floats:
        """For each query, the lowest score that has this E-value or less, to a millionth."""

        def excess(scores: Floats) -> Floats:
            found = self.evalues(scores, slice(None))
            return np.asarray(np.log(found + 1e-300) - np.log(evalue + 2e-300))

        low, step = np.zeros(len(self.query_lengths)), 4096 / self.gumbel.decay
        for _ in range(13):
            step /= 2
            low += step * (excess(low + step) > 0)
        # The logarithm of an E-value is nearly straight, so Newton's method ends it quickly.
        for _ in range(3):
            here = excess(low)
            slopes = np.minimum((excess(low + 1e-3 * step) - here) / (1e-3 * step), -1e-3 / step)
            low = np.maximum(low - np.clip(here / slopes, -step, step), 0)
        return np.asarray(low - 1e-6 * step)


def _background(counts: Integers, letters: str, strand: str) -> Floats:
    """Rounded, so that like sets of targets share one simulation."""
    if letters == PROTEIN:
        return np.array(AMINO_ACID_FREQUENCIES)
    own = counts + EQUAL_LETTERS / len(letters)
    own = own + own[::-1] if letters == DNA and strand != "+" else own
    steps = np.round(25 * np.maximum(len(letters) * own / own.sum(), RAREST))
    return np.asarray(steps / steps.sum())


def _gapped_decays(gumbel: Gumbel, matrix: ScoringMatrix) -> Floats:
    """For each of `DECAY_RATIOS`. Gaps take a share off the decay, which grows with the summed odds
    of a gap of any length. As the decay falls, those rise."""

    def gap_odds(decays: Floats) -> Floats:
        odds = np.zeros(len(decays))
        for costs in matrix.gaps, matrix.insertion_gaps:
            odds -= np.exp(-decays * costs.open) / np.expm1(-decays * costs.extend - 1e-3)
        return odds

    gapless = gumbel.gapless_decay * DECAY_RATIOS
    growth = gap_odds(gapless) / np.maximum(gap_odds(np.array([gumbel.gapless_decay])), 1e-300)
    lost = (1 - gumbel.decay / gumbel.gapless_decay) * growth**GAP_GROWTH
    return np.asarray(np.maximum(gapless * (1 - lost), LEAST_DECAY * gumbel.decay))


class _Weigher:
    """Finds each pair's decay without gaps, at which its letters' mean odds are 1. The scores are
    scaled so that the background's is 1."""

    def __init__(self, targets: Integers, lengths: Integers, scores: Floats, background: Floats):
        self._background, self._weights = background, lengths / max(int(lengths.sum()), 1)
        # The logarithm of the mean odds, over the decay, is nearly straight between these.
        self._ratios = 0.7, 1.0
        own = self._frequencies(targets)
        if len(background) <= len(DNA):
            # With so few letters, many targets are alike enough to be weighed as one.
            keys = np.rint(100 * own) @ 101.0 ** np.arange(len(background))
            _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
            own, self._weights = own[firsts], np.bincount(groups, self._weights).astype(np.float64)
        self._odds = [(own @ np.exp(ratio * scores)).T for ratio in self._ratios]

    def _frequencies(self, counts: Integers) -> Floats:
        own = counts + BACKGROUND_LETTERS * self._background
        return np.asarray(own / own.sum(1, keepdims=True))

    def shares(self, queries: Integers) -> Floats:
        found, size = np.zeros((len(DECAY_RATIOS), len(queries))), len(DECAY_RATIOS)
        step = PAIRS_AT_ONCE // max(len(self._weights), 1) + 1
        for start in range(0, len(queries), step):
            own = self._frequencies(queries[start : start + step])
            (first, second), (low, high) = (np.log(own @ odds) for odds in self._odds), self._ratios
            first, second = first / low, second / high
            ratios = high - (high - low) * second / np.maximum(second - first, 1e-9)
            places = np.rint((ratios - DECAY_RATIOS[0]) / (DECAY_RATIOS[1] - DECAY_RATIOS[0]))
            cells = places.clip(0, size - 1).astype(np.int64) + size * np.arange(len(own))[:, None]
            sums = np.bincount(cells.ravel(), np.tile(self._weights, len(own)), size * len(own))
            found[:, start : start + step] = sums.reshape(-1, size).T
        return found
