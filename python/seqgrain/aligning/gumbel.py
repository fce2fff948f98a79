"""The statistics of chance local alignments, under any matrix.

The best local score of two random sequences follows Gumbel's distribution. With gaps its two
parameters have no formula, so they are fitted to the scores of simulated sequences.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from .._work import workers
from ..errors import SeqgrainError
from ..matrices.matrix import ScoringMatrix
from .criteria import Criteria
from .optimal import compiled_mode

# So many random queries meet as many targets, and the lengths of a few of those hits are measured.
SIMULATED, TRACED_QUERIES = 64, 2
# The next length is tried if chance alignments span more than this share of the sequences.
SIMULATED_LENGTHS, LONGEST_SHARE = (400, 1600), 0.2
# A high score is one that this share of the simulated pairs reaches.
HIGH_SHARE = 0.02
_ADVICE = "to search without E-values, pass max_evalue=None (--no-evalues)"


@dataclass(frozen=True)
class Gumbel:
    """Random sequences have K m n exp(-decay * score) local alignments that score so much or more.

    Attributes:
        decay: Karlin and Altschul's lambda.
        gapless_decay: What it would be without gaps, which is the one at which the odds of two
            random letters average 1.
        rate: Their K.
        letters_a_point: The length of such an alignment over its score. It cannot start that
            near a sequence's end, so m and n are less than the lengths.
        spread: How much that length varies, as a share of it.
    """

    decay: float
    gapless_decay: float
    rate: float
    letters_a_point: float
    spread: float

    def bits(self, scores: Floats) -> Floats:
        return (self.decay * scores - math.log(self.rate)) / math.log(2)

    def room(self, lengths: Integers | Floats | int, scores: Floats) -> Floats:
        """The places in which an alignment of that score can start, on average."""
        needed = self.letters_a_point * np.maximum(scores, 1e-9)
        # A smooth stand-in for the mean of max(0, length - needed) when needed is normal.
        softness = 0.58 * self.spread * needed
        room = softness * np.logaddexp(0, (lengths - needed) / softness)
        return np.asarray(np.clip(room, 1, np.maximum(lengths, 1)))


@lru_cache(maxsize=32)
def simulated(matrix: ScoringMatrix, background: tuple[float, ...], threads: int | None) -> Gumbel:
    """For shuffles of a sequence whose letters have these frequencies."""
    frequencies, scores = np.array(background), matrix.coding.core
    if (mean := frequencies @ scores @ frequencies) >= 0 or scores.max() <= 0:
        cause = (
            f"a pair of the targets' letters scores {mean:.3g} on average, which is not below zero"
            if scores.max() > 0
            else "no pair of letters scores above zero"
        )
        raise SeqgrainError(f"these scores have no local statistics: {cause}; {_ADVICE}")
    letters = np.frombuffer(matrix.coding.letters.encode(), np.uint8)
    prohibitive = round(8 * float(np.ptp(scores))) + 1
    gapless = ScoringMatrix(matrix.coding.letters, scores, prohibitive, prohibitive)
    exact = _gapless_decay(scores, frequencies)
    for length in SIMULATED_LENGTHS:
        places = np.argsort(np.random.PCG64(0).random_raw((2 * SIMULATED, length)))
        codes = np.searchsorted(np.cumsum(frequencies)[:-1], (places + 0.5) / length)
        texts = tuple(row.tobytes() for row in letters[codes])
        if (gapped := _measured(texts, matrix, threads)) and (
            plain := _measured(texts, gapless, threads)
        ):
            # Both fits share their noise, and their bias from short sequences. One of them has a
            # known answer, and so corrects the other, which keeps its count of high scores.
            decay = min(exact, gapped.decay * exact / plain.decay)
            high_score = math.log(gapped.rate * length**2 / HIGH_SHARE) / gapped.decay
            rate = gapped.rate * math.exp((decay - gapped.decay) * high_score)
            return replace(gapped, decay=decay, gapless_decay=exact, rate=rate)
    raise SeqgrainError(
        "these scores have no local statistics: gaps and mismatches are so cheap that random "
        "sequences of the targets' letters align over much of their length; raise their costs or, "
        f"{_ADVICE}"
    )


def _gapless_decay(scores: Floats, frequencies: Floats) -> float:
    low, high = 0.0, 64 / float(scores.max())
    for _ in range(40):
        middle = (low + high) / 2
        is_above = frequencies @ np.exp(middle * scores) @ frequencies > 1
        low, high = (low, middle) if is_above else (middle, high)
    return high


def _measured(
    texts: tuple[bytes, ...], matrix: ScoringMatrix, threads: int | None
) -> Gumbel | None:
    """From half of the texts against the rest, unless chance alignments are too long."""
    traced = _all_hits(texts, TRACED_QUERIES, matrix, threads, traceback=True)
    spans = traced.spans()
    spanned = sum(spans[f"{side}_end"] - spans[f"{side}_start"] for side in ("target", "query")) / 2
    if not len(traced) or np.mean(spanned) > LONGEST_SHARE * len(texts[0]):
        return None
    ratios = spanned / traced.scores()
    spread = max(float(ratios.std() / ratios.mean()), 0.05)
    shape = Gumbel(
        decay=1, gapless_decay=1, rate=1, letters_a_point=float(ratios.mean()), spread=spread
    )
    found = _all_hits(texts, SIMULATED, matrix, threads, traceback=False).scores()
    return _fitted(np.pad(found, (0, SIMULATED**2 - len(found))), len(texts[0]), shape)


def _all_hits(
    texts: tuple[bytes, ...],
    queries: int,
    matrix: ScoringMatrix,
    threads: int | None,
    *,
    traceback: bool,
) -> _native.Hits:
    return _native.search(
        texts[:SIMULATED],
        texts[SIMULATED:],
        workers(threads),
        start=0,
        stop=queries,
        scoring=matrix.compiled,
        mode=compiled_mode("local", ()),
        strand="+",
        traceback=traceback,
        criteria=Criteria.none(matrix, queries),
    )


def _fitted(scores: Floats, length: int, shape: Gumbel) -> Gumbel:
    """By maximum likelihood, from the numbers of scores between quantiles, so that ties do no harm.

    The lowest third are one class, since the law holds only for scores that are not small.
    """
    edges = np.unique(np.quantile(scores, 1 - np.geomspace(2 / 3, 0.002, 24), method="higher"))
    counts = np.bincount(np.searchsorted(edges, scores, side="right"), minlength=len(edges) + 1)
    if len(edges) < 3:
        raise SeqgrainError(
            f"these scores have no local statistics: chance scores hardly vary; {_ADVICE}"
        )
    centre, log_cells = float(np.median(scores)), 2 * np.log(shape.room(length, edges))
    log_cells_at_centre = float(np.interp(centre, edges, log_cells))
    # The logarithms of the decay, and of the number of alignments that reach the median.
    best, reach = np.array([math.log(1.28 / scores.std()), 0.0]), np.array([0.7, 2.0])
    for _ in range(4):
        decays, numbers = np.exp(best[:, None] + reach[:, None] * np.linspace(-1, 1, 21))
        falls = np.exp(log_cells - log_cells_at_centre - decays[:, None] * (edges - centre))
        below = np.exp(-numbers[:, None, None] * falls)
        chances = np.diff(below, prepend=0, append=1)
        likelihoods = np.log(np.maximum(chances, 1e-300)) @ counts
        number, decay = np.unravel_index(likelihoods.argmax(), likelihoods.shape)
        best, reach = np.log([decays[decay], numbers[number]]), reach / 4
    rate = math.exp(best[1] + math.exp(best[0]) * centre - log_cells_at_centre)
    return replace(shape, decay=math.exp(best[0]), rate=rate)
