"""Fits a matrix whose pairs fall into classes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._tables import Floats, Integers, frozen
from ..data.aligned import AlignmentSource
from ..data.alphabets import PROTEIN
from ..errors import real_number
from ..matrices.matrix import ScoringMatrix
from . import shrinkage
from .counts import SubstitutionCounts, describe_source, usable_counts
from .criteria import sorted_partitions
from .estimate import error_table, score_table, standard_error
from .evidence import Evidence, Method, class_odds, class_totals, frequencies, weigh
from .partition import Cells, cells_of
from .ranking import Ranking, rank
from .result import MatrixFit

if TYPE_CHECKING:
    from collections.abc import Callable

DECIMALS = 3


@dataclass(frozen=True)
class ClassModel:
    """Gives the cells' odds under the chosen classes, from any part of the data."""

    labels: Integers
    # If set, the classes are found afresh, since there are too many ways to fit noise with them.
    naming: float | None

    def __call__(self, observed: Floats, expected: Floats) -> Floats:
        labels = self.labels
        if self.naming is not None:
            options = sorted_partitions(observed, expected, self.naming)
            labels = options[min(len(set(labels.tolist())), len(options)) - 1]
        return class_odds(labels, observed, expected)


@dataclass(frozen=True)
class Refit:
    """Repeats a fit on some of the units, to test it on the others."""

    model: Callable[[Floats, Floats], Floats]
    cells: Cells
    background: str
    shrinkage: float = 0.0

    def __call__(self, units: Floats) -> Floats:
        table = units.sum(0)
        shares = frequencies(table, self.cells, self.background)
        expected = self.cells.sum(np.outer(shares, shares))[:-1] * table.sum()
        odds = self.model(self.cells.sum(table)[:-1], expected)
        scores = score_table(odds, table, shares, self.cells, self.background)
        return shrinkage.blend(scores, self.shrinkage) if self.shrinkage else scores


def assemble(
    counts: SubstitutionCounts,
    method: Method,
    evidence: Evidence,
    ranking: Ranking,
    refit: Refit,
    estimate: tuple[Integers, Floats, Floats],
    shrink: float | None,
) -> MatrixFit:
    """Completes a fit from each cell's class, odds and standard error."""
    (labels, odds, errors), cells, effect = estimate, refit.cells, evidence.design_effect.item()
    shares = frequencies(counts.table, cells, method.background)
    scores, gaps = (
        score_table(odds, counts.table, shares, cells, method.background),
        counts.gaps.costs(),
    )
    weight = 0.0
    if counts.alphabet == PROTEIN:
        weight = (
            shrinkage.choose_weight(counts, refit)
            if shrink is None
            else real_number("shrink", shrink, 0, 1)
        )
        scores, gaps = shrinkage.blend(scores, weight), shrinkage.blend_gaps(gaps, weight)
    return MatrixFit(
        partition=cells.partition(labels),
        matrix=ScoringMatrix(
            counts.alphabet,
            scores.round(DECIMALS) + 0.0,
            round(gaps[0], DECIMALS),
            round(gaps[1], DECIMALS),
            not weight,
        ),
        ranking=ranking,
        errors=frozen((1 - weight) * error_table(errors, counts.table, cells, effect)),
        counts=counts,
        frequencies=frozen(shares),
        method=method,
        design_effect=effect,
        _cells=cells,
        _refit=replace(refit, shrinkage=weight),
        shrinkage=weight,
    )


def fit_matrix(
    source: AlignmentSource | SubstitutionCounts,
    criterion: str = "bic",
    background: str = "observed",
    overdispersion: bool = True,
    *,
    symmetry: str = "symmetric",
    folds: int | str = 5,
    shrink: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    **counting: Any,
) -> MatrixFit:
    """Fits scores and gap costs, with no more distinct scores than the evidence supports.

    Args:
        criterion: "bic", "aic", "cv" or "pooling". Only BIC stops inventing classes as data grows.
        background: "observed" letter frequencies, or "uniform".
        overdispersion: Allow for columns that are not independent draws.
        symmetry: "symmetric" scores AG as GA; "strand" also as TC; "asymmetric" ties nothing.
        folds: For "cv", a number or "loo" to leave out one unit at a time.
        shrink: For proteins, the weight of BLOSUM62; by default it is chosen on held-out data.
        counting: The keywords of `count_substitutions`.
    """
    method = Method(criterion, background, overdispersion, folds, seed)
    counts = usable_counts(source, threads=threads, **counting)
    cells = cells_of(counts.alphabet, symmetry)
    evidence = weigh(counts, cells, method, threads)
    ranking, labels = rank(counts, cells, evidence, method)
    observed, effect = evidence.observed[0], evidence.design_effect.item()
    odds = class_odds(labels, observed, evidence.expected[0])
    errors = standard_error(class_totals(labels, observed), counts.columns, effect)
    refit = Refit(ClassModel(labels, None if cells.enumerable else effect), cells, background)
    fit = assemble(counts, method, evidence, ranking, refit, (labels, odds, errors), shrink)
    return replace(fit, source=describe_source(source)[:-2])
