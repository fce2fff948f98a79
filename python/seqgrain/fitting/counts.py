"""Counts of aligned letters and gaps."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._arrays import Floats, frozen
from .._tables import Tabular, counted, square
from ..data import alphabets
from ..errors import SeqgrainError
from ..files.left_out import NOTHING, LeftOut
from ..matrices.gaps import GapChances

if TYPE_CHECKING:
    from .._native import _Tallies


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts by unit. Unit u is summed into bin u modulo `BINS`, so memory stays flat.

    A bin holds its table of letter pairs, then the counts that `TALLY_EXTRAS` names.
    """

    units: int
    bins: Floats

    def __add__(self, other: Tally) -> Tally:
        if not other.units:
            return self
        units = self.units + other.units
        bins = np.zeros((min(units, _native.BINS), self.bins.shape[1]))
        bins[: len(self.bins)] = self.bins
        first = self.units % _native.BINS
        head, tail = np.split(other.bins, [_native.BINS - first])
        bins[first : first + len(head)] += head
        bins[: len(tail)] += tail
        return Tally(units, bins)

    @cached_property
    def totals(self) -> Floats:
        return frozen(self.bins.sum(0))

    def total(self, name: str) -> float:
        return float(extra(self.totals, name))


def extra(bins: Floats, name: str) -> Floats:
    """One named count of each bin."""
    return bins[..., _native.TALLY_EXTRAS.index(name) - len(_native.TALLY_EXTRAS)]


GapKind = Literal["deletion", "insertion"]
GAP_KINDS: tuple[GapKind, ...] = get_args(GapKind)
_GAP_EXTRAS = {
    "deletion": ("deletions", "deleted_letters"),
    "insertion": ("insertions", "inserted_letters"),
}


def gaps_of_kind(bins: Floats, kind: GapKind) -> tuple[Floats, Floats]:
    """Each bin's gaps of one kind, and their letters."""
    gaps, letters = _GAP_EXTRAS[kind]
    return extra(bins, gaps), extra(bins, letters)


def tables(bins: Floats) -> Floats:
    """The table of letter pairs of each bin."""
    size = math.isqrt(bins.shape[-1] - len(_native.TALLY_EXTRAS))
    return bins[..., : size * size].reshape(*bins.shape[:-1], size, size)


@dataclass(frozen=True)
class Gaps:
    """The gaps inside alignments. End gaps are missing sequence, and are left out.

    Attributes:
        insertions: The number of gaps in the first row.
        deletions: The number of gaps in the second.
        letters: The total length of both kinds.
        openings: The number of places where a gap could have opened.
        missing: The letters opposite gaps of more than 100, which are taken for missing sequence
            and are in none of the other numbers.
    """

    insertions: float
    deletions: float
    letters: float
    openings: float
    missing: float = 0.0

    @classmethod
    def of(cls, totals: Floats, kind: GapKind | None = None) -> Gaps:
        """For seqgrain's own use: from one bin of a tally. With a `kind`, both sequences are given
        the gaps of that kind, so that the chances are its own."""
        if kind:
            gaps, held = map(float, gaps_of_kind(totals, kind))
            return cls(gaps, gaps, 2 * held, float(extra(totals, "openings")))
        own = dict(
            zip(_native.TALLY_EXTRAS, totals[-len(_native.TALLY_EXTRAS) :].tolist(), strict=True)
        )
        letters = own["inserted_letters"] + own["deleted_letters"]
        return cls(
            own["insertions"], own["deletions"], letters, own["openings"], own["long_gap_letters"]
        )

    @property
    def count(self) -> float:
        """The insertions and deletions together."""
        return self.insertions + self.deletions

    @property
    def open_probability(self) -> float:
        """The chance that a gap opens in one of the two sequences, with half a gap added."""
        return (self.count + 0.5) / (2 * self.openings + 4)

    @property
    def extend_probability(self) -> float:
        """The chance that a gap goes on, with half a count added to each outcome."""
        further = max(self.letters - self.count, 0)
        return (further + 0.5) / (further + self.count + 1)

    @property
    def chances(self) -> GapChances:
        """Those two chances together."""
        return GapChances(self.open_probability, self.extend_probability)


@dataclass(frozen=True, eq=False, repr=False)
class SubstitutionCounts(Tabular):
    """How often each letter is aligned with each, and the gaps. `a + b` merges counts.

    In a multiple alignment, each pair of a column's n letters has weight 1 / (n - 1).

    Attributes:
        alphabet: The letters of the table.
        by_alignment: The counts of each alignment or group, for seqgrain's own use.
        by_stretch: Those of each stretch of columns, where the alignments are few.
        by_site: For nucleotides, the tables of windows of the reference.
        grouped: Whether the user named the groups.
        left_out_of_files: The part of `left_out` that the readers passed over.
    """

    alphabet: str
    by_alignment: Tally
    by_stretch: Tally
    by_site: Floats
    grouped: bool = False
    left_out_of_files: LeftOut = NOTHING

    @classmethod
    def from_tallies(
        cls, letters: str, tallies: _Tallies, grouped: bool = False
    ) -> SubstitutionCounts:
        """For seqgrain's own use: from what the compiled code counted."""
        width = len(letters) ** 2 + len(_native.TALLY_EXTRAS)
        by_alignment, by_stretch = (
            Tally(own["units"], own["bins"].reshape(-1, width))
            for own in (tallies["by_alignment"], tallies["by_stretch"])
        )
        return cls(letters, by_alignment, by_stretch, tallies["by_site"].reshape(-1, 4, 4), grouped)

    @classmethod
    def from_table(cls, table: ArrayLike, alphabet: str = "dna") -> SubstitutionCounts:
        """From a table counted elsewhere. It is one unit of evidence, and has no gaps.

        Args:
            table: A square table of counts. Its rows are the first sequence's letters.
            alphabet: "dna", "protein", or the letters in the table's order.

        Returns:
            Counts that `fit_matrix` takes.

        Raises:
            SeqgrainError: If the table has the wrong shape, or does not hold counts.

        Examples:
            >>> sg.SubstitutionCounts.from_table([[90, 4], [6, 100]], alphabet="RY").columns
            200
        """
        letters = alphabets.resolve(alphabet)
        counts = np.asarray(alphabets.in_order(table, letters), dtype=np.float64)
        if counts.shape != (len(letters),) * 2 or not (np.isfinite(counts) & (counts >= 0)).all():
            raise SeqgrainError(f"the table must be {len(letters)} by {len(letters)} counts")
        if 0 < counts.sum() < 1.01 and counts.max() < 1:
            raise SeqgrainError(
                "the table holds frequencies; multiply them by the number of columns"
            )
        extras = [counts.sum() * (name == "openings") for name in _native.TALLY_EXTRAS]
        tally = Tally(1, np.append(counts, extras)[None])
        return cls(letters, tally, tally, by_site=np.zeros((0, 4, 4)))

    def __add__(self, other: SubstitutionCounts) -> SubstitutionCounts:
        if not isinstance(other, SubstitutionCounts):
            return NotImplemented
        if self.alphabet != other.alphabet:
            raise SeqgrainError(f"cannot add counts of {self.alphabet} and of {other.alphabet}")
        sites = [own for own in (self.by_site, other.by_site) if len(own)]
        # Counts that lack sites would be missing from any unit made of them.
        is_whole = len(sites) == bool(self.alignments) + bool(other.alignments) > 0
        return SubstitutionCounts(
            self.alphabet,
            by_site=np.sum(sites, 0) if is_whole else self.by_site[:0],
            by_alignment=self.by_alignment + other.by_alignment,
            by_stretch=self.by_stretch + other.by_stretch,
            grouped=self.grouped or other.grouped,
            left_out_of_files=self.left_out_of_files + other.left_out_of_files,
        )

    def __radd__(self, other: int) -> SubstitutionCounts:
        return self if other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, SubstitutionCounts)
            and self.alphabet == other.alphabet
            and np.array_equal(self.by_alignment.bins, other.by_alignment.bins)
        )

    def __repr__(self) -> str:
        return f"<SubstitutionCounts: {self.describe()}>"

    def describe(self) -> str:
        """What was counted and what was left out, in a sentence."""
        units = counted(self.alignments, "group" if self.grouped else "alignment")
        noun = "weighted pair" if self.is_weighted else "column"
        return (
            f"{counted(self.columns, noun)} from {units}; left out {self.left_out.describe(noun)}"
        )

    @property
    def is_weighted(self) -> bool:
        """Whether some of the counts are weighted pairs of letters from multiple alignments."""
        return self.by_alignment.total("weighted_pairs") > 0

    @property
    def identity(self) -> float:
        """The share of the aligned pairs of letters that match."""
        return float(self.table.trace() / (self.columns or 1))

    def to_dict(self) -> dict[str, Any]:
        """A column of row labels, then a column of `table` for each letter."""
        return square(self.alphabet, self.table)

    @property
    def left_out(self) -> LeftOut:
        """The records and columns that are not in `table`, by reason."""
        columns = {
            "gap": self.gap_columns,
            "ambiguous letter": self.ambiguous_columns,
            "unaligned insert": self.by_alignment.total("unaligned_columns"),
            "missing data": self.by_alignment.total("missing_columns"),
        }
        rounded = {reason: round(count, 3) for reason, count in columns.items()}
        return self.left_out_of_files + LeftOut({"columns": rounded})

    @cached_property
    def table(self) -> Floats:
        """The count of each pair of letters. Rows are the first sequence's."""
        return tables(self.by_alignment.totals)

    @cached_property
    def columns(self) -> float:
        """The sum of `table`; an int unless weights make it fractional."""
        total = round(float(self.table.sum()), 6)
        return int(total) if total.is_integer() else total

    @property
    def gap_columns(self) -> float:
        """The pairs of a letter with a gap, weighted as `columns` is."""
        return self.by_alignment.total("gap_columns")

    @property
    def ambiguous_columns(self) -> float:
        """The pairs of letters of which one is ambiguous, weighted as `columns` is."""
        return self.by_alignment.total("ambiguous_columns")

    @property
    def alignments(self) -> int:
        """The number of alignments, or of groups if the user named them."""
        return self.by_alignment.units

    @property
    def gaps(self) -> Gaps:
        """The number and total length of the gaps."""
        return Gaps.of(self.by_alignment.totals)

    @property
    def unit_tables(self) -> Floats:
        """A table for each group, alignment or, if those are few, stretch of columns."""
        return tables(self.unit_bins)

    @property
    def unit_bins(self) -> Floats:
        """For seqgrain's own use: all the counts of those units."""
        whole = self.grouped or self.alignments >= _native.FEWEST_UNITS
        return (self.by_alignment if whole else self.by_stretch).bins
