"""Counts of aligned letters and gaps."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import _native
from .._arrays import Floats, frozen
from .._tables import Tabular, counted, square
from ..data import alphabets
from ..errors import SeqgrainError
from ..files.left_out import NOTHING, LeftOut

# What follows each unit's table, in the order of the native `Extra`.
_EXTRAS: tuple[str, ...] = (
    "insertions",
    "deletions",
    "inserted",
    "deleted",
    "openings",
    "gapped",
    "ambiguous",
)
_EXTRAS += "unaligned", "missing"


@dataclass(frozen=True)
class Tally:
    """Counts by unit. Unit u is summed into bin u modulo BINS, so memory stays flat."""

    units: int
    bins: Floats

    def __add__(self, other: Tally) -> Tally:
        units = self.units + other.units
        bins = np.zeros((min(units, _native.BINS), self.bins.shape[1]))
        bins[: len(self.bins)] = self.bins
        first = self.units % _native.BINS
        head, tail = np.split(other.bins, [_native.BINS - first])
        bins[first : first + len(head)] += head
        bins[: len(tail)] += tail
        return Tally(units, bins)


@dataclass(frozen=True)
class Gaps:
    """The gaps inside alignments. End gaps are missing sequence, and are left out.

    `openings` is the number of places where a gap could have opened.
    """

    insertions: float
    deletions: float
    letters: float
    openings: float

    @property
    def open_probability(self) -> float:
        """For one of the two sequences, with half a gap added."""
        return (self.insertions + self.deletions + 0.5) / (2 * self.openings + 4)

    @property
    def extend_probability(self) -> float:
        return (self.letters - self.insertions - self.deletions + 0.5) / (self.letters + 1)

    def costs(self) -> tuple[float, float]:
        """The costs in bits of a gap's first letter, which pays for its closing, and the rest."""
        opening, extending = min(self.open_probability, 0.2), self.extend_probability
        first = -math.log2(opening * (1 - extending) / (1 - 2 * opening))
        return first, min(first, -math.log2(extending))


@dataclass(frozen=True, eq=False, repr=False)
class SubstitutionCounts(Tabular):
    """How often each letter is aligned with each, and the gaps. `a + b` merges counts.

    In a multiple alignment of n rows, each pair of rows has weight 1 / (n - 1).
    """

    alphabet: str
    _by_alignment: Tally
    _by_stretch: Tally
    _grouped: bool = False
    left_out_of_files: LeftOut = NOTHING

    @classmethod
    def _from_native(
        cls, letters: str, tallies: list[tuple[int, Floats]], grouped: bool = False
    ) -> SubstitutionCounts:
        width = len(letters) ** 2 + len(_EXTRAS)
        first, second = (Tally(units, bins.reshape(-1, width)) for units, bins in tallies)
        return cls(letters, first, second, grouped)

    @classmethod
    def from_table(cls, table: Any, alphabet: str = "dna") -> SubstitutionCounts:
        """From a square table counted elsewhere. It is one unit, and has no gaps."""
        letters = alphabets.resolve(alphabet)
        table = np.asarray(alphabets.in_order(table, letters), dtype=np.float64)
        if table.shape != (len(letters),) * 2 or not (np.isfinite(table) & (table >= 0)).all():
            raise SeqgrainError(f"the table must be {len(letters)} by {len(letters)} counts")
        unit = np.append(table, [table.sum() * (name == "openings") for name in _EXTRAS])
        return cls._from_native(letters, [(1, unit)] * 2)

    def __add__(self, other: SubstitutionCounts) -> SubstitutionCounts:
        if not isinstance(other, SubstitutionCounts):
            return NotImplemented
        if self.alphabet != other.alphabet:
            raise SeqgrainError(f"cannot add counts of {self.alphabet} and of {other.alphabet}")
        whole, stretches = (
            self._by_alignment + other._by_alignment,
            self._by_stretch + other._by_stretch,
        )
        left_out = self.left_out_of_files + other.left_out_of_files
        grouped = self._grouped or other._grouped
        return SubstitutionCounts(self.alphabet, whole, stretches, grouped, left_out)

    def __radd__(self, other: int) -> SubstitutionCounts:
        return self if other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, SubstitutionCounts)
            and self.alphabet == other.alphabet
            and np.array_equal(self._by_alignment.bins, other._by_alignment.bins)
        )

    def __repr__(self) -> str:
        return f"<SubstitutionCounts: {self.describe()}>"

    def describe(self) -> str:
        units = counted(self.alignments, "group" if self._grouped else "alignment")
        return f"{counted(self.columns, 'column')} from {units}; left out {self.left_out}"

    @property
    def left_out(self) -> LeftOut:
        """The records and columns that are not in `table`, by reason."""
        columns = {
            "gap": self.gap_columns,
            "ambiguous letter": self.ambiguous_columns,
            "unaligned insert": self._extra("unaligned"),
            "missing data": self._extra("missing"),
        }
        rounded = {reason: round(count, 3) for reason, count in columns.items()}
        return self.left_out_of_files + LeftOut({"columns": rounded})

    def to_dict(self) -> dict[str, Any]:
        return square(self.alphabet, self.table)

    @cached_property
    def _totals(self) -> Floats:
        return frozen(self._by_alignment.bins.sum(0))

    def _extra(self, name: str) -> float:
        return float(self._totals[len(self.alphabet) ** 2 + _EXTRAS.index(name)])

    @property
    def table(self) -> Floats:
        """Rows are the first sequence's letters."""
        return self._totals[: -len(_EXTRAS)].reshape(len(self.alphabet), -1)

    @property
    def columns(self) -> float:
        """The columns counted in `table`; an int unless weights make it fractional."""
        total = round(float(self.table.sum()), 6)
        return int(total) if total.is_integer() else total

    @property
    def gap_columns(self) -> float:
        return self._extra("gapped")

    @property
    def ambiguous_columns(self) -> float:
        return self._extra("ambiguous")

    @property
    def alignments(self) -> int:
        return self._by_alignment.units

    @property
    def gaps(self) -> Gaps:
        insertions, deletions, inserted, deleted, openings = map(self._extra, _EXTRAS[:5])
        return Gaps(insertions, deletions, inserted + deleted, openings)

    @property
    def unit_tables(self) -> Floats:
        """A table for each independent unit: groups, alignments or, if those are few, stretches."""
        whole = self._grouped or self.alignments >= _native.FEWEST_UNITS
        bins = (self._by_alignment if whole else self._by_stretch).bins
        return bins[:, : -len(_EXTRAS)].reshape(len(bins), len(self.alphabet), len(self.alphabet))
