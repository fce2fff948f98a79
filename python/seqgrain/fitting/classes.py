"""Fits a matrix whose pairs fall into classes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from .._arrays import Floats, Integers
from ..files.sources import AlignmentSource
from .assembly import Refit, assemble
from .counting import usable_counts
from .counts import SubstitutionCounts
from .criteria import sorted_partitions
from .estimate import standard_error
from .evidence import Method, class_odds, class_totals, weigh
from .partition import cells_of
from .ranking import rank
from .result import MatrixFit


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
    counts, name = usable_counts(source, threads=threads, **counting)
    cells = cells_of(counts.alphabet, symmetry)
    evidence = weigh(counts, cells, method, threads)
    ranking, labels = rank(counts, cells, evidence, method)
    observed, effect = evidence.observed[0], evidence.design_effect.item()
    odds = class_odds(labels, observed, evidence.expected[0])
    errors = standard_error(class_totals(labels, observed), counts.columns, effect)
    refit = Refit(ClassModel(labels, None if cells.enumerable else effect), cells, background)
    fit = assemble(counts, method, evidence, ranking, refit, (labels, odds, errors), shrink)
    return replace(fit, source=name)
