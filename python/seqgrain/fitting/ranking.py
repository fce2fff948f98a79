"""Candidate models in order of merit."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np

from .._arrays import Floats, Integers
from .._tables import Tabular, counted
from .counts import SubstitutionCounts
from .criteria import enumerated_scores, named_scores, pooled, sorted_partitions
from .evidence import Evidence, Method, class_odds, cross_validate
from .partition import Cells, Partition, all_partitions

# Models this close are within odds of 4 to 1, which the data cannot be said to settle.
TIE_BITS = 2.0


@dataclass(frozen=True)
class Candidate:
    """One model. `name` is its partition's code, or its terms. The numbers are in bits."""

    name: str
    partition: Partition = field(repr=False)
    parameters: int
    log_likelihood: float
    score: float
    behind: float
    tied: bool

    @property
    def label(self) -> str:
        """The name, cut short for a table or an axis."""
        if self.name != self.partition.code:
            return textwrap.shorten(self.name, 30, placeholder=" ...")
        return self.name if self.partition.is_short else counted(self.parameters, "class", "es")


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Sequence[Candidate], Tabular):
    """Models from best to worst. Those within two bits of the best are `tied` with it."""

    _cells: Cells
    _labels: Integers
    _likelihoods: Floats
    _scores: Floats
    # The name and number of parameters of each model that is not a partition, by its row.
    _others: dict[int, tuple[str, int]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self._scores)

    @overload
    def __getitem__(self, index: int) -> Candidate: ...
    @overload
    def __getitem__(self, index: slice) -> list[Candidate]: ...
    def __getitem__(self, index: int | slice) -> Candidate | list[Candidate]:
        rows = np.argsort(-self._scores, kind="stable")[index]
        return (
            [self._candidate(row) for row in rows]
            if isinstance(index, slice)
            else self._candidate(int(rows))
        )

    def _candidate(self, row: int) -> Candidate:
        partition, score = self._cells.partition(self._labels[row]), float(self._scores[row])
        name, parameters = self._others.get(row, (partition.code, len(partition)))
        behind = float(self._scores.max()) - score
        tied = behind < TIE_BITS and self._tie_count > 1
        return Candidate(
            name, partition, parameters, float(self._likelihoods[row]), score, behind, tied
        )

    @property
    def _tie_count(self) -> int:
        return int((self._scores.max() - self._scores < TIE_BITS).sum())

    @property
    def ties(self) -> list[Candidate]:
        """The models that the data cannot separate, the best included; empty if it stands alone."""
        return self[: self._tie_count] if self._tie_count > 1 else []

    def __repr__(self) -> str:
        return f"<Ranking of {len(self)} models, {len(self.ties)} tied for best>"

    def to_dict(self) -> dict[str, Any]:
        names, rows = ("name", "parameters", "log_likelihood", "score", "behind", "tied"), self[:]
        return {name: [getattr(row, name) for row in rows] for name in names}

    def with_model(
        self, name: str, parameters: int, labels: Integers, likelihood: float, score: float
    ) -> Ranking:
        others = self._others | {len(self): (name, parameters)}
        likelihoods = np.append(self._likelihoods, likelihood)
        scores = np.append(self._scores, score)
        return Ranking(self._cells, np.vstack([self._labels, labels]), likelihoods, scores, others)


def shared_likelihood(evidence: Evidence, cells: Cells, method: Method) -> float:
    """The term that makes a uniform model's likelihood that of all its columns."""
    columns, changes, size = evidence.columns.item(), evidence.observed.sum(), len(cells.letters)
    if method.background != "uniform":
        return 0.0
    matches = max(columns - changes, 1e-300)
    return float(matches * np.log2(matches / (size * columns)) - changes * np.log2(size**2))


def rank(
    counts: SubstitutionCounts, cells: Cells, evidence: Evidence, method: Method
) -> tuple[Ranking, Integers]:
    """All the partitions considered, and the labels of the chosen one."""
    criterion = method.criterion
    if cells.enumerable:
        labels, likelihoods = all_partitions(cells.count), evidence.likelihood[0]
        scores = enumerated_scores(evidence, cells, criterion)[0]
    else:
        naming = 0.0 if criterion == "cv" else evidence.design_effect.item()
        labels = sorted_partitions(evidence.observed[0], evidence.expected[0], naming)
        likelihoods, scores = named_scores(labels, evidence, criterion)
        if criterion == "cv":
            fit = lambda seen, due: class_odds(sorted_partitions(seen, due, 0.0), seen, due)  # noqa: E731
            scores = cross_validate(counts, cells, evidence, method.fold_count, fit)
    shared = shared_likelihood(evidence, cells, method)
    scores = scores + shared / (1 if criterion == "cv" else evidence.design_effect.item())
    chosen = pooled(evidence)[0] if criterion == "pooling" else labels[scores.argmax()]
    return Ranking(cells, labels, likelihoods + shared, scores), chosen
