"""The third step of a fit: from counts and a chosen model to a matrix."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .._arrays import Floats, frozen
from ..data.alphabets import PROTEIN
from ..errors import SeqgrainError, real_number
from ..matrices.gaps import GapCosts
from ..matrices.matrix import DECIMALS, ScoringMatrix
from . import priors, shrinkage
from .choosing import Choice
from .counts import GAP_KINDS, GapKind, SubstitutionCounts
from .evidence import PSEUDOCOUNT, background_frequencies, chances_of
from .models import ClassModel


@dataclass(frozen=True, eq=False)
class Estimate:
    """The numbers of a fit. `MatrixFit` describes most of them.

    Attributes:
        bare_scores: The scores before any shrinkage, which keep the classes.
    """

    matrix: ScoringMatrix
    bare_scores: Floats
    frequencies: Floats
    shrinkage: float


def scores_of(table: Floats, choice: Choice) -> Floats:
    """Log-odds in bits for every pair of letters, from any part of the data.

    Each match takes what is left of its row. A rare letter's row may have nothing left, so a
    match never gets less than half of what was counted.
    """
    types, background = choice.types, choice.method.background
    frequencies, columns = background_frequencies(table, types, background), max(table.sum(), 1.0)
    odds = choice.model.odds(types.sum(table)[:-1], chances_of(frequencies, types) * columns)
    unrelated = np.outer(frequencies, frequencies)
    joint = np.append(odds, 0)[types.index] * unrelated
    seen = np.maximum(types.symmetrised(table).diagonal(), PSEUDOCOUNT * frequencies) / columns
    if background == "uniform":
        matches = np.full(len(frequencies), seen.mean())
    else:
        matches = np.maximum(frequencies - (joint.sum(0) + joint.sum(1)) / 2, seen / 2)
    scores = np.log2((joint + np.diag(matches)) / unrelated)
    if background == "uniform":
        return np.asarray(scores)
    both = types.symmetrised(table)
    return priors.with_ordinary_matches(scores, seen=both.sum(0) + both.sum(1))


def with_fixed_classes(choice: Choice) -> Choice:
    """A choice whose refits keep the chosen classes."""
    model = choice.model
    return (
        replace(choice, model=ClassModel(model.labels)) if isinstance(model, ClassModel) else choice
    )


def gap_costs_of(totals: Floats, choice: Choice, shrink: float) -> dict[GapKind, GapCosts]:
    """From any part of the data."""
    return {
        kind: shrinkage.blend_gaps(
            priors.gap_chances(totals, choice.counted_as(kind)).costs(), shrink
        )
        for kind in GAP_KINDS
    }


def estimate(counts: SubstitutionCounts, choice: Choice, shrink: float | None) -> Estimate:
    types, weight = choice.types, _shrinkage(counts, choice, shrink)
    bare = scores_of(counts.table, with_fixed_classes(choice))
    gaps = gap_costs_of(counts.by_alignment.totals, choice, weight)
    matrix = ScoringMatrix(
        counts.alphabet,
        shrinkage.blend(bare, weight).round(DECIMALS) + 0.0,
        gap_open=round(gaps["deletion"].open, DECIMALS),
        gap_extend=round(gaps["deletion"].extend, DECIMALS),
        separate_insertions=gaps["insertion"].rounded(DECIMALS),
        fitted_gaps=not weight,
    )
    return Estimate(
        matrix=matrix,
        bare_scores=frozen(bare.round(DECIMALS)),
        frequencies=frozen(background_frequencies(counts.table, types, choice.method.background)),
        shrinkage=weight,
    )


def _shrinkage(counts: SubstitutionCounts, choice: Choice, shrink: float | None) -> float:
    if counts.alphabet != PROTEIN:
        if shrink:
            raise SeqgrainError("shrink blends in BLOSUM62, so it applies only to proteins")
        return 0.0
    if shrink is None:
        return shrinkage.choose_weight(choice.units.tables, partial(scores_of, choice=choice))
    return real_number("shrink", shrink, 0, 1)
