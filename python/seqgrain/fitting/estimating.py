"""The third step of a fit: from counts and a chosen model to a matrix, with its errors."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .._arrays import Floats, frozen
from ..data.alphabets import PROTEIN
from ..errors import SeqgrainError, real_number
from ..matrices.matrix import ScoringMatrix
from . import shrinkage
from .choosing import Choice
from .counts import SubstitutionCounts
from .evidence import PSEUDOCOUNT, background_frequencies, chances_of
from .models import ClassModel, TermModel, class_totals

# A thousandth of a bit is far below any score's error, and keeps the aligner in integers.
DECIMALS = 3


@dataclass(frozen=True, eq=False)
class Estimate:
    """The numbers of a fit. `MatrixFit` describes most of them.

    Attributes:
        bare_scores: The scores before any shrinkage, which keep the classes.
    """

    matrix: ScoringMatrix
    bare_scores: Floats
    errors: Floats
    frequencies: Floats
    shrinkage: float
    terms: dict[str, tuple[float, float]]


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
    return np.asarray(np.log2((joint + np.diag(matches)) / unrelated))


def standard_error(count: Floats, trials: Floats | float, design_effect: float) -> Floats:
    """In bits, of the logarithm of a binomial share."""
    variance = 1 / np.maximum(count, PSEUDOCOUNT) - 1 / (np.maximum(trials, count) + 1)
    return np.asarray(np.sqrt(design_effect * variance) / math.log(2))


def estimate(counts: SubstitutionCounts, choice: Choice, shrink: float | None) -> Estimate:
    types, model, effect = choice.types, choice.model, choice.design_effect
    observed, terms = choice.evidence.observed[0], {}
    if isinstance(model, TermModel):
        found = model.solve(observed, choice.evidence.expected[0])
        covariance, chosen = effect * found.covariance, choice
        errors = np.sqrt(np.einsum("ci,ij,cj->c", model.design, covariance, model.design))
        each = zip(found.values.tolist(), np.sqrt(covariance.diagonal()).tolist(), strict=True)
        terms = dict(zip(model.names, each, strict=True))
    else:
        errors = standard_error(class_totals(model.labels, observed), counts.columns, effect)
        chosen = replace(choice, model=ClassModel(model.labels))
    table = types.symmetrised(counts.table)
    match_errors = standard_error(table.diagonal(), (table.sum(0) + table.sum(1)) / 2, effect)

    bare, weight = scores_of(counts.table, chosen), _shrinkage(counts, choice, shrink)
    gaps = shrinkage.blend_gaps(counts.gaps.chances.costs(), weight)
    matrix = ScoringMatrix(
        counts.alphabet,
        shrinkage.blend(bare, weight).round(DECIMALS) + 0.0,
        gap_open=round(gaps.open, DECIMALS),
        gap_extend=round(gaps.extend, DECIMALS),
        fitted_gaps=not weight,
    )
    return Estimate(
        matrix=matrix,
        bare_scores=frozen(bare.round(DECIMALS)),
        errors=frozen((1 - weight) * (np.append(errors, 0)[types.index] + np.diag(match_errors))),
        frequencies=frozen(background_frequencies(counts.table, types, choice.method.background)),
        shrinkage=weight,
        terms=terms,
    )


def _shrinkage(counts: SubstitutionCounts, choice: Choice, shrink: float | None) -> float:
    if counts.alphabet != PROTEIN:
        if shrink:
            raise SeqgrainError("shrink blends in BLOSUM62, so it applies only to proteins")
        return 0.0
    if shrink is None:
        return shrinkage.choose_weight(counts, partial(scores_of, choice=choice))
    return real_number("shrink", shrink, 0, 1)
