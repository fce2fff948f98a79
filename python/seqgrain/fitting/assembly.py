"""Completes a fit, whether its model is classes or terms."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from .._arrays import Floats, Integers, frozen
from ..data.alphabets import PROTEIN
from ..errors import SeqgrainError, real_number
from ..matrices.matrix import ScoringMatrix
from . import shrinkage
from .counts import SubstitutionCounts
from .estimate import error_table, score_table
from .evidence import Evidence, Method, frequencies
from .partition import Cells
from .ranking import Ranking
from .result import MatrixFit

if TYPE_CHECKING:
    from collections.abc import Callable

DECIMALS = 3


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
    labels, odds, errors = estimate
    cells, effect = refit.cells, evidence.design_effect.item()
    shares = frequencies(counts.table, cells, method.background)
    scores = bare = score_table(odds, counts.table, shares, cells, method.background)
    gaps = counts.gaps.costs()
    weight = 0.0
    if counts.alphabet == PROTEIN:
        weight = (
            shrinkage.choose_weight(counts, refit)
            if shrink is None
            else real_number("shrink", shrink, 0, 1)
        )
        scores, gaps = shrinkage.blend(scores, weight), shrinkage.blend_gaps(gaps, weight)
    elif shrink:
        raise SeqgrainError("shrink blends in BLOSUM62, so it applies only to proteins")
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
        _bare_scores=frozen(bare.round(DECIMALS)),
        shrinkage=weight,
    )
