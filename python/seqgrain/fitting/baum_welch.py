"""Expected counts of unaligned pairs, by the Baum-Welch algorithm on a pair HMM."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats
from .._work import Progress, workers
from ..data import alphabets
from ..data.reading_sequences import Paired
from ..errors import SeqgrainError
from ..matrices.gaps import MOST_EXTEND, MOST_FITTED_OPEN, GapChances
from ..matrices.matrix import ScoringMatrix
from ..matrices.pair_model import PairModel
from . import shrinkage
from .counts import GapKind, SubstitutionCounts, extra, gaps_of_kind, tables
from .missing_information import Feedback
from .prediction import in_bits
from .priors import gap_chances
from .substitution_types import SubstitutionTypes

# Leaving out more pairs than this share, for being too distant to seed, would bias the scores.
MOST_UNSEARCHED = 0.05
# Large corpora converge first on a sample of about this many letters, and at least so many guides.
WARM_UP_LETTERS, WARM_UP_GUIDES = 300_000, 50
# The counts have settled when each moves less than a tenth of its own noise, or a thousandth of
# its size, or this share of all the counts. The last stops a rare substitution, which gaps
# explain almost as well, from creeping towards zero for ever.
NEGLIGIBLE_SHARE = 2e-5
# The band's reach from a guide. Proteins are less alike, so their guides stray further.
NUCLEOTIDE_HALF_WIDTH, OTHER_HALF_WIDTH = 10, 32
# The rounds start from these, which are typical of pairs 10% to 25% apart. The gap chances stay in
# as a weak prior worth so many columns, which keeps tiny corpora finite.
FIRST_GAPS, FIRST_OVERHANG, PRIOR_COLUMNS = GapChances(open=0.02, extend=0.4), 0.2, 10
# The guides are found again if the matrix that found them scores the alignments at less than this
# share of what the trained one does. Two more times gave the true gap costs of distant pairs.
LEAST_GUIDE_SCORE, MOST_REBUILDS = 0.6, 2
# Pairs that align less than this share of their shorter sequences get a warning, and their guides
# stay as they are. A shared tail or adapter stays below it, and its scores would align anything.
LEAST_ALIGNED = 0.2
# Whether records are in step is judged from about this many pairs. Chance gives guides of up to
# so many letters, flanks included, and a pair counts whole if no more than so many overhang.
TRIED_PAIRS, CHANCE_GUIDE_LETTERS, USUAL_OVERHANG = 30, 200, 2000
# How training passes on noise is measured on a sample of about this many letters.
FEEDBACK_LETTERS = 40_000


@dataclass(frozen=True)
class Learnt:
    """The expected counts under the last model.

    Attributes:
        related: The fields of `Guides.placements`, for the guides that are probably related.
    """

    counts: SubstitutionCounts
    related: Mapping[str, NDArray[Any]]
    converged: bool
    iterations: int
    feedback: Feedback


@dataclass(frozen=True)
class _Parameters:
    joint: Floats
    insertion: GapChances
    deletion: GapChances
    overhang: float

    def model(self, codes: int, half_width: int) -> PairModel:
        """Ambiguity codes, which follow the letters, say nothing."""
        frequencies, odds = (self.joint.sum(0) + self.joint.sum(1)) / 2, np.ones((codes, codes))
        odds[: len(frequencies), : len(frequencies)] = self.joint / np.outer(
            frequencies, frequencies
        )
        return PairModel(odds, self.insertion, self.deletion, self.overhang, half_width)


@dataclass(frozen=True)
class _Round:
    """A model, the counts that it expects, each guide's chance of being related, and the next."""

    parameters: _Parameters
    counts: SubstitutionCounts
    related: Floats
    improved: _Parameters


def _first_guess(letters: str) -> ScoringMatrix:
    """In bits, for about 70% identity: lenient enough to find distant pairs."""
    if letters == alphabets.PROTEIN:
        return in_bits(shrinkage.PRIOR)
    if letters == alphabets.DNA:
        transitions = np.roll(np.eye(4), 2, 0)
        return ScoringMatrix(letters, -2.5 + 4 * np.eye(4) + 1.5 * transitions, 6, 1.5)
    match = round(2 * math.log2(0.7 * len(letters))) / 2
    return ScoringMatrix(letters, (match + 2) * np.eye(len(letters)) - 2, 6, 1.5)


def _maximise(
    totals: Floats, types: SubstitutionTypes, prior: Floats, flush_share: float
) -> _Parameters:
    """`prior` is the first guess's joint chances, which count as half a column for each pair."""

    def chances(kind: GapKind) -> GapChances:
        gaps, letters = map(float, gaps_of_kind(totals, kind))
        openings = float(extra(totals, "openings"))
        opening = (gaps + PRIOR_COLUMNS * FIRST_GAPS.open) / (openings + PRIOR_COLUMNS)
        extending = (letters - gaps + FIRST_GAPS.extend) / (letters + 1)
        return GapChances(min(opening, MOST_FITTED_OPEN), min(extending, MOST_EXTEND))

    table = types.symmetrised(tables(totals)) + prior * prior.size / 2
    return _Parameters(
        joint=table / table.sum(),
        insertion=chances("insertion"),
        deletion=chances("deletion"),
        overhang=min(max(1 - flush_share, 1e-6), 0.999),
    )


def _settled(counts: Floats, before: Floats) -> bool:
    tolerance = np.maximum(0.1 * np.sqrt(counts + 1), 0.001 * counts)
    return bool(
        (np.abs(counts - before) <= np.maximum(tolerance, NEGLIGIBLE_SHARE * counts.sum())).all()
    )


def guided_share(sides: Paired, threads: int | None) -> float:
    """Roughly the share of the shorter sequences that aligns, in an even sample of the pairs."""
    step = max(1, len(sides) // TRIED_PAIRS)
    sample = sides.select(np.arange(0, len(sides), step)) if step > 1 else sides
    guides = _native.Guides(
        sample.targets.texts,
        sample.queries.texts,
        workers(threads),
        scoring=_first_guess(alphabets.DNA).compiled,
        nucleotides=True,
        starts=None,
    ).placements()
    shorter = np.minimum(sample.targets.lengths, sample.queries.lengths)
    own = np.minimum(guides["target_letters"], guides["query_letters"])
    held = np.bincount(guides["pair"], own, len(sample))
    is_related = held >= np.minimum(CHANCE_GUIDE_LETTERS, 0.9 * shorter)
    return float(
        (np.minimum(held + USUAL_OVERHANG, shorter) * is_related).sum() / max(int(shorter.sum()), 1)
    )


def _find_guides(
    sides: Paired,
    starts: list[int] | None,
    matrix: ScoringMatrix,
    threads: int | None,
    progress: bool | None,
) -> _native.Guides:
    with Progress(progress, "pairing", "pairs", len(sides)) as advance:
        guides = _native.Guides(
            sides.targets.texts,
            sides.queries.texts,
            workers(threads, advance),
            scoring=matrix.compiled,
            nucleotides=matrix.alphabet == alphabets.DNA,
            starts=starts,
        )
    if guides.unsearched > MOST_UNSEARCHED * len(sides):
        raise SeqgrainError(
            f"{guides.unsearched:,} of {len(sides):,} pairs share no long words and are too large "
            "to search, and leaving them out would bias the scores; map them with minimap2 or "
            "LAST, and train on that"
        )
    return guides


def _guide_matrix(parameters: _Parameters, counts: SubstitutionCounts) -> ScoringMatrix:
    """Guides are found on either strand, so this is symmetric."""
    joint = (parameters.joint + parameters.joint.T) / 2
    scores = np.log2(joint / np.outer(joint.sum(0), joint.sum(0)))
    gaps = gap_chances(counts.by_alignment.totals).costs()
    # Coarse numbers keep the aligner in its narrowest lanes.
    return ScoringMatrix(
        counts.alphabet,
        np.maximum(scores, -2 * gaps.open + 1).round(1),
        round(gaps.open, 1),
        max(round(gaps.extend, 1), 0.1),
    )


def _total_score(matrix: ScoringMatrix, counts: SubstitutionCounts) -> float:
    gaps = counts.gaps
    cost = gaps.count * matrix.gap_open + (gaps.letters - gaps.count) * matrix.gap_extend
    return float((matrix.scores * counts.table).sum() - cost)


def aligned_share(columns: float, guides: Mapping[str, NDArray[Any]]) -> float:
    """Of the shorter sequences of the pairs that have these guides."""
    firsts = np.unique(guides["pair"], return_index=True)[1]
    shorter = np.minimum(guides["target_length"], guides["query_length"])[firsts]
    return float(columns / max(int(shorter.sum()), 1))


class _Trainer:
    """The rounds of training on one set of guides."""

    def __init__(self, guides: _native.Guides, types: SubstitutionTypes, threads: int | None):
        self._guides, self._types, self._threads = guides, types, threads
        self.placements = {name: np.asarray(own) for name, own in guides.placements().items()}
        guess = _first_guess(types.letters)
        self._codes = len(guess.coding.spellings)
        self.prior = np.exp2(guess.scores) / np.exp2(guess.scores).sum()

    def step_for(self, letters: int, fewest_guides: int) -> int:
        """Every this many guides make a sample of about so many letters."""
        held = int(self.placements["target_letters"].sum() + self.placements["query_letters"].sum())
        return max(1, min(held // letters, len(self.placements["pair"]) // fewest_guides))

    def round(self, parameters: _Parameters, step: int) -> _Round:
        letters = self._types.letters
        half_width = NUCLEOTIDE_HALF_WIDTH if letters == alphabets.DNA else OTHER_HALF_WIDTH
        model = parameters.model(self._codes, half_width)
        found = self._guides.expect(model, workers(self._threads), letters=len(letters), step=step)
        counts = SubstitutionCounts.from_tallies(letters, found["tallies"])
        flush_share = (found["flush_ends"] + 0.5) / (2 * found["related"].sum() + 1)
        improved = _maximise(counts.by_alignment.totals, self._types, self.prior, flush_share)
        return _Round(parameters, counts, found["related"], improved)

    def feedback(self, last: _Round) -> Feedback:
        step = self.step_for(FEEDBACK_LETTERS, fewest_guides=5)

        def one_round(totals: Floats) -> Floats:
            parameters = _maximise(totals, self._types, self.prior, 1 - last.improved.overhang)
            return self.round(parameters, step).counts.by_alignment.totals

        sampled = self.round(last.parameters, step).counts.by_alignment.totals
        return Feedback.measure(last.counts.by_alignment.totals, sampled, self._types, one_round)


def learn(
    sides: Paired,
    types: SubstitutionTypes,
    *,
    starts: list[int] | None,
    max_iterations: int,
    threads: int | None,
    progress: bool | None,
) -> Learnt:
    """If the targets are parts of one genome, `starts` says where in it each lies."""
    guide_matrix = _first_guess(types.letters)
    trainer = _Trainer(_find_guides(sides, starts, guide_matrix, threads, progress), types, threads)
    parameters = _Parameters(trainer.prior, FIRST_GAPS, FIRST_GAPS, FIRST_OVERHANG)
    step, rebuilds = trainer.step_for(WARM_UP_LETTERS, WARM_UP_GUIDES), 0
    before, converged = None, False
    with Progress(progress, "training", "iterations") as advance:
        for iteration in range(1, max_iterations + 1):
            step = 1 if iteration == max_iterations else step
            last = trainer.round(parameters, step)
            parameters, totals = last.improved, last.counts.by_alignment.totals
            settled = before is not None and _settled(totals, before)
            if settled and rebuilds < MOST_REBUILDS and iteration < max_iterations:
                learnt = _guide_matrix(parameters, last.counts)
                first, own = (_total_score(one, last.counts) for one in (guide_matrix, learnt))
                is_related = (
                    aligned_share(step * last.counts.columns, trainer.placements) >= LEAST_ALIGNED
                )
                # Guides that lost letters give biased counts, so one rebuilding calls for another.
                if rebuilds or (is_related and first < LEAST_GUIDE_SCORE * own):
                    trainer = _Trainer(
                        _find_guides(sides, starts, learnt, threads, progress), types, threads
                    )
                    before, rebuilds = None, rebuilds + 1
                    continue
            if converged := settled and step == 1:
                break
            before, step = (None, 1) if settled else (totals, step)
            advance(1)
    related = {name: column[last.related > 0.5] for name, column in trainer.placements.items()}
    return Learnt(last.counts, related, converged, iteration, trainer.feedback(last))
