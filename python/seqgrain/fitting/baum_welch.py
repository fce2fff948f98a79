"""Expected counts of unaligned pairs, by the Baum-Welch algorithm on a pair HMM."""

from __future__ import annotations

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
from .counts import SubstitutionCounts
from .prediction import in_bits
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
    counts: SubstitutionCounts, types: SubstitutionTypes, prior: Floats, flush_share: float
) -> _Parameters:
    """`prior` is the first guess's joint chances, which count as half a column for each pair."""

    def chances(gaps: float, letters: float) -> GapChances:
        opening = (gaps + PRIOR_COLUMNS * FIRST_GAPS.open) / (counts.gaps.openings + PRIOR_COLUMNS)
        extending = (letters - gaps + FIRST_GAPS.extend) / (letters + 1)
        return GapChances(min(opening, MOST_FITTED_OPEN), min(extending, MOST_EXTEND))

    table, total = (
        types.symmetrised(counts.table) + prior * prior.size / 2,
        counts.by_alignment.total,
    )
    return _Parameters(
        joint=table / table.sum(),
        insertion=chances(total("insertions"), total("inserted_letters")),
        deletion=chances(total("deletions"), total("deleted_letters")),
        overhang=min(max(1 - flush_share, 1e-6), 0.999),
    )


def _settled(counts: Floats, before: Floats) -> bool:
    tolerance = np.maximum(0.1 * np.sqrt(counts + 1), 0.001 * counts)
    return bool(
        (np.abs(counts - before) <= np.maximum(tolerance, NEGLIGIBLE_SHARE * counts.sum())).all()
    )


def _find_guides(
    sides: Paired, matrix: ScoringMatrix, threads: int | None, progress: bool | None
) -> _native.Guides:
    with Progress(progress, "pairing", "pairs", len(sides)) as advance:
        guides = _native.Guides(
            sides.targets.texts,
            sides.queries.texts,
            workers(threads, advance),
            scoring=matrix.compiled,
            nucleotides=matrix.alphabet == alphabets.DNA,
        )
    if guides.unsearched > MOST_UNSEARCHED * len(sides):
        raise SeqgrainError(
            f"{guides.unsearched:,} of {len(sides):,} pairs share no long words and are too large "
            "to search, and leaving them out would bias the scores; map them with minimap2 or "
            "LAST, and train on that"
        )
    return guides


def learn(
    sides: Paired,
    types: SubstitutionTypes,
    *,
    max_iterations: int,
    threads: int | None,
    progress: bool | None,
) -> Learnt:
    letters, guess = types.letters, _first_guess(types.letters)
    guides = _find_guides(sides, guess, threads, progress)
    placements = guides.placements()
    prior = np.exp2(guess.scores) / np.exp2(guess.scores).sum()
    parameters = _Parameters(prior, FIRST_GAPS, FIRST_GAPS, FIRST_OVERHANG)
    held = int(placements["target_letters"].sum() + placements["query_letters"].sum())
    step = max(1, min(held // WARM_UP_LETTERS, len(placements["pair"]) // WARM_UP_GUIDES))
    half_width = NUCLEOTIDE_HALF_WIDTH if letters == alphabets.DNA else OTHER_HALF_WIDTH
    before, converged = None, False
    with Progress(progress, "training", "iterations") as advance:
        for iteration in range(1, max_iterations + 1):
            step = 1 if iteration == max_iterations else step
            model = parameters.model(len(guess.coding.spellings), half_width)
            found = guides.expect(model, workers(threads), letters=len(letters), step=step)
            counts = SubstitutionCounts.from_tallies(letters, found["tallies"])
            flush_share = (found["flush_ends"] + 0.5) / (2 * found["related"].sum() + 1)
            parameters = _maximise(counts, types, prior, flush_share)
            settled = before is not None and _settled(counts.by_alignment.totals, before)
            if converged := settled and step == 1:
                break
            before, step = (None, 1) if settled else (counts.by_alignment.totals, step)
            advance(1)
    related = {
        name: np.asarray(column)[found["related"] > 0.5] for name, column in placements.items()
    }
    return Learnt(counts, related, converged, iteration)
