"""What the counts say of each way to group the cells, before any criterion judges it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from .._work import checked_seed, workers
from ..errors import SeqgrainError, one_of, whole_number
from .counts import SubstitutionCounts
from .partition import Cells

CRITERIA = "bic", "aic", "cv", "pooling"
BACKGROUNDS = "observed", "uniform"
PSEUDOCOUNT = 0.5
RESAMPLES = 200


@dataclass(frozen=True)
class Method:
    """How classes are chosen."""

    criterion: str = "bic"
    background: str = "observed"
    overdispersion: bool = True
    folds: int | str = 5
    seed: int = 0

    def __post_init__(self) -> None:
        one_of("criterion", self.criterion, CRITERIA)
        one_of("background", self.background, BACKGROUNDS)
        checked_seed(self.seed)
        if self.folds != "loo":
            whole_number('folds, unless "loo",', self.folds, 2)
        if self.folds != Method.folds and self.criterion != "cv":
            raise SeqgrainError(f"folds applies to the criterion cv, not to {self.criterion}")

    @property
    def fold_count(self) -> int:
        return _native.BINS if self.folds == "loo" else min(int(self.folds), _native.BINS)

    def resampling(self, criteria: tuple[str, ...]) -> tuple[int, int, int]:
        """The folds, resamples and seed that these criteria need."""
        folds = self.fold_count if "cv" in criteria else 0
        return folds, RESAMPLES if "pooling" in criteria else 0, self.seed

    def __str__(self) -> str:
        folds = "leave-one-out" if self.folds == "loo" else f"{self.folds}-fold"
        name = {"cv": f"{folds} cross-validation", "pooling": "bootstrap pooling"}.get(
            self.criterion
        )
        return f"{name or self.criterion.upper()} with {self.background} letter frequencies"


@dataclass(frozen=True)
class Evidence:
    """The first axis of each field runs over corpora, and the second over cells or partitions.

    `likelihood` and `held_out` are in bits, up to a term that all partitions share.
    """

    columns: Floats
    design_effect: Floats
    observed: Floats
    expected: Floats
    likelihood: Floats
    held_out: Floats
    errors: Floats

    @classmethod
    def from_native(cls, arrays: list[Floats], method: Method) -> Evidence:
        columns, effect, *rest = (array.reshape(len(arrays[0]), -1) for array in arrays)
        return cls(
            np.maximum(columns, 1), effect if method.overdispersion else np.ones_like(effect), *rest
        )

    def __getitem__(self, corpus: int) -> Evidence:
        return Evidence(*(getattr(self, field.name)[corpus : corpus + 1] for field in fields(self)))


def frequencies(table: Floats, cells: Cells, background: str) -> Floats:
    """The letter frequencies of the background. A letter never seen gets half a count."""
    table = cells.symmetrised(table)
    seen = np.maximum(table.sum(0) + table.sum(1), PSEUDOCOUNT)
    shares: Floats = (
        seen / seen.sum() if background == "observed" else np.full(len(seen), 1 / len(seen))
    )
    return shares


def weigh(
    counts: SubstitutionCounts, cells: Cells, method: Method, threads: int | None
) -> Evidence:
    tables = counts.unit_tables
    if method.criterion in ("cv", "pooling") and len(tables) < 2:
        raise SeqgrainError(f"{method.criterion} needs two units of data or more; use bic")
    if counts._grouped and len(tables) < 2 and method.overdispersion:
        raise SeqgrainError("one group cannot show how much the data varies; give more, or none")
    arrays = _native.weigh_evidence(
        tables.ravel(),
        cells.index.ravel().tolist(),
        frequencies(counts.table, cells, method.background).tolist(),
        method.resampling((method.criterion,)),
        workers(threads),
    )
    return Evidence.from_native(arrays, method)


def class_totals(labels: Integers, values: Floats) -> Floats:
    """For each cell, the sum of `values` over its class. Leading axes broadcast."""
    labels, values = np.broadcast_arrays(labels, values)
    size = labels.shape[-1]
    keys = labels + size * np.arange(labels.size // size).reshape(*labels.shape[:-1], 1)
    return np.asarray(np.bincount(keys.ravel(), values.ravel(), labels.size)[keys], np.float64)


def class_odds(labels: Integers, observed: Floats, expected: Floats) -> Floats:
    """Each cell's odds under a partition. A class never seen gets half a count."""
    return np.maximum(class_totals(labels, observed), PSEUDOCOUNT) / class_totals(labels, expected)


def cross_validate(
    counts: SubstitutionCounts,
    cells: Cells,
    evidence: Evidence,
    folds: int,
    fit: Callable[[Floats, Floats], Floats],
) -> Floats:
    """The held-out log-likelihood of models that the native code does not enumerate.

    `fit(observed, expected)` gives a row of the cells' odds for each model.
    """
    units, chances = cells.sum(counts.unit_tables), evidence.expected[0] / evidence.columns[0]
    total = units.sum(0) + PSEUDOCOUNT
    scores = []
    for fold in range(min(folds, len(units))):
        test = units[fold::folds].sum(0)
        train = total - test
        scores.append((test[:-1] * np.log2(fit(train[:-1], chances * train.sum()))).sum(-1))
    return np.asarray(np.sum(scores, axis=0))
