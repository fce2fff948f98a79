"""Candidate models in order of merit."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, overload

from .._arrays import Integers
from .._tables import Tabular, counted
from .partition import Partition
from .substitution_types import SubstitutionTypes

# Models this close are within odds of 4 to 1, which the data cannot be said to settle.
TIE_BITS = 2.0


@dataclass(frozen=True)
class Candidate:
    """One model of a ranking. The numbers are in bits.

    Attributes:
        name: Its partition's code, or its terms.
        partition: The pairs that it scores alike.
        parameters: The number of its classes or terms.
        log_likelihood: Up to a term that all the models share.
        score: What the criterion gives it. Higher is better.
        behind: How far that is below the best model's.
        tied: Whether the data cannot separate it from the best, or it is the best and has a rival.
    """

    name: str
    partition: Partition = field(repr=False)
    parameters: int
    log_likelihood: float
    score: float
    behind: float
    tied: bool

    @property
    def label(self) -> str:
        """Its classes or terms, cut short for a table or an axis."""
        if self.name != self.partition.code:
            return textwrap.shorten(self.name, 30, placeholder=" ...")
        return (
            str(self.partition)
            if self.partition.is_short
            else counted(self.parameters, "class", "es")
        )


class Entry(NamedTuple):
    """A scored model. `terms` is empty for a partition."""

    labels: Integers
    log_likelihood: float
    score: float
    terms: Sequence[str] = ()


class Ranking(Sequence[Candidate], Tabular):
    """The models that a fit considered, from best to worst. Indexing gives a `Candidate`."""

    def __init__(self, types: SubstitutionTypes, entries: Sequence[Entry]):
        self._types, self._entries = types, sorted(entries, key=lambda entry: -entry.score)
        self._best = self._entries[0].score
        self._tied = sum(self._best - entry.score < TIE_BITS for entry in entries)

    def __len__(self) -> int:
        return len(self._entries)

    @overload
    def __getitem__(self, index: int) -> Candidate: ...
    @overload
    def __getitem__(self, index: slice) -> list[Candidate]: ...
    def __getitem__(self, index: int | slice) -> Candidate | list[Candidate]:
        if isinstance(index, slice):
            return [self._candidate(entry) for entry in self._entries[index]]
        return self._candidate(self._entries[index])

    def _candidate(self, entry: Entry) -> Candidate:
        partition, behind = self._types.partition(entry.labels), self._best - entry.score
        return Candidate(
            name=" + ".join(entry.terms) or partition.code,
            partition=partition,
            parameters=len(entry.terms) or len(partition),
            log_likelihood=entry.log_likelihood,
            score=entry.score,
            behind=behind,
            tied=behind < TIE_BITS and self._tied > 1,
        )

    @property
    def ties(self) -> list[Candidate]:
        """The models within two bits of the best, that one included; empty if it stands alone."""
        return self[: self._tied] if self._tied > 1 else []

    def __repr__(self) -> str:
        return f"<Ranking of {len(self)} models, {len(self.ties)} tied for best>"

    def to_dict(self) -> dict[str, Any]:
        """A row for each model, with the attributes of `Candidate`."""
        names, rows = ("name", "parameters", "log_likelihood", "score", "behind", "tied"), self[:]
        return {name: [getattr(row, name) for row in rows] for name in names}
