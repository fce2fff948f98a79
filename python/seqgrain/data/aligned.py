"""Aligned sequences."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args, overload

import numpy as np

from .. import _native
from .._arrays import Selection, selected
from .._tables import NOTEBOOK_ROWS, Tabular, as_html, counted
from ..choices import AlignedFormat
from ..errors import SeqgrainError
from ..files import foreign, sources
from ..files.background import BATCH_BYTES
from ..files.formats import PathLike, choose_format
from ..files.left_out import NOTHING, LeftOut
from ..files.writer import Encoder, Writable
from . import alphabets
from .sequences import Sequences

ALIGNED_FORMATS: tuple[AlignedFormat, ...] = get_args(AlignedFormat)
# The alphabet is judged from this much of the first rows.
SAMPLE_BYTES = 1 << 18


@dataclass(frozen=True)
class Location:
    """Where an aligned row lies in its sequence.

    Attributes:
        start: Counted from 0 along the row's own strand, as in MAF.
        end: The position after its last letter.
        strand: "-" if the row shows the reverse complement of the sequence.
        source_length: The length of the whole sequence, or None if the file does not give it.
    """

    start: int
    end: int
    strand: Literal["+", "-"]
    source_length: int | None


@dataclass(frozen=True, eq=False, repr=False)
class AlignedPairs(Sequence[tuple[str, ...]], Tabular, Writable, sources.Loaded):
    """Alignments of two rows or more. Indexing gives one alignment's gapped rows.

    They are saved as "maf", "axt", "fasta" or "stockholm". Where the name says none of these,
    that is MAF.

    Attributes:
        blocks: The rows, as the compiled code takes them.
        left_out: What their files held beside them.
    """

    blocks: _native.Blocks
    left_out: LeftOut = NOTHING

    @classmethod
    def from_rows(cls, alignments: Iterable[Iterable[sources.SequenceLike]]) -> AlignedPairs:
        """From a tuple of rows for each alignment, such as `[("AC-T", "ACGT")]`."""
        blocks = []
        names: list[str] = []
        for number, rows in enumerate(alignments, 1):
            if not (isinstance(rows, tuple) and _native.are_texts(rows)):
                if sources.as_text(rows) is not None:
                    raise SeqgrainError(
                        f"alignment {number}: is one string; give each alignment as a tuple of its "
                        "rows"
                    )
                found = sources.collection(rows)
                check_rows_suffice(rows, found.items)
                rows = sources.texts_of(found.items, f"alignment {number}, row")
                names += found.names
            blocks.append(rows)
        return cls(_native.Blocks.of(blocks, names))

    @classmethod
    def join(cls, parts: Iterable[AlignedPairs]) -> AlignedPairs:
        """The alignments of all the parts, in order."""
        parts = list(parts)
        if len(parts) == 1:
            return parts[0]
        blocks = _native.Blocks.join([part.blocks for part in parts])
        return cls(blocks, sum((part.left_out for part in parts), NOTHING))

    def __len__(self) -> int:
        return len(self.blocks)

    @overload
    def __getitem__(self, index: int) -> tuple[str, ...]: ...
    @overload
    def __getitem__(self, index: Selection) -> AlignedPairs: ...
    def __getitem__(self, index: int | Selection) -> tuple[str, ...] | AlignedPairs:
        if isinstance(index, int | np.integer):
            return tuple(self.blocks.rows(range(len(self))[operator.index(index)]))
        return AlignedPairs(self.blocks.select(selected(index, len(self)).tolist()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AlignedPairs) and list(self) == list(other)

    def __repr__(self) -> str:
        rows = self.blocks.depths().sum()
        left_out = f"; left out {self.left_out}" if self.left_out else ""
        return f"<AlignedPairs: {counted(len(self), 'alignment')}, {rows:,} rows{left_out}>"

    @cached_property
    def alphabet(self) -> str:
        """The letters of nucleotides or of proteins, as judged from the first rows."""
        return alphabets.guess(self.blocks.sample(SAMPLE_BYTES))

    @cached_property
    def names(self) -> list[tuple[str, ...]]:
        """The names of each alignment's rows, where it has any."""
        return [tuple(self.blocks.names(index)) for index in range(len(self))]

    @cached_property
    def locations(self) -> list[tuple[Location, ...]]:
        """The coordinates and strand of each alignment's rows, where its file gave them."""
        return [
            tuple(Location(**fields) for fields in self.blocks.locations(index))
            for index in range(len(self))
        ]

    @cached_property
    def targets(self) -> Sequences:
        """Each alignment's first row, without gaps."""
        return self._side(0)

    @cached_property
    def queries(self) -> Sequences:
        """Each alignment's second row, without gaps."""
        return self._side(1)

    def _side(self, place: int) -> Sequences:
        depths = self.blocks.depths()
        if len(odd := np.flatnonzero(depths != 2)):
            raise SeqgrainError(
                f"alignment {odd[0] + 1} has {depths[odd[0]]} rows, so it has no one target and "
                "query; choose two with read_alignments(..., species=[...])"
            )
        return Sequences(self.blocks.ungapped(place))

    def on_query_strand(self) -> AlignedPairs:
        """A copy in which each pair of nucleotides shows its query's own strand."""
        if self.alphabet != alphabets.DNA:
            return self
        return AlignedPairs(self.blocks.on_query_strand(), self.left_out)

    def encoder(
        self, path: PathLike, format: str | None, threads: int | None
    ) -> Encoder[AlignedPairs]:
        """For seqgrain's own use: what `Writer` needs to write alignments to a path."""
        default: AlignedFormat = "stockholm" if self.blocks.has_inserts else "maf"
        return AlignedEncoder(choose_format(path, format, ALIGNED_FORMATS, default))

    def to_dict(self) -> dict[str, Any]:
        """One entry for each row, with its coordinates if the file gave them."""
        depths = self.blocks.depths()
        names = [own or ("",) * depth for own, depth in zip(self.names, depths, strict=True)]
        columns = {
            "alignment": np.repeat(np.arange(len(self)), depths),
            "name": [name for own in names for name in own],
            "row": [row for rows in self for row in rows],
        }
        if locations := [location for own in self.locations for location in own]:
            for title in "start", "end", "strand":
                columns[title] = [getattr(location, title) for location in locations]
        return columns

    def _repr_html_(self) -> str:
        rows = int(self.blocks.depths().sum())
        return as_html(self[:NOTEBOOK_ROWS].to_dict(), NOTEBOOK_ROWS, rows)


def check_rows_suffice(alignment: object, rows: Sequence[object]) -> None:
    """Refuses another library's alignment whose rows alone would give a wrong count."""
    if any(map(foreign.is_mapped_read, rows[:1])):
        raise SeqgrainError("mapped reads are not the rows of an alignment; pass their file's path")
    if foreign.needs_its_file(alignment, rows):
        raise SeqgrainError(
            "this alignment has reversed rows or insert columns, which its rows do not show; pass "
            "its file's path, or its rows as str to count them as they are"
        )


class AlignedEncoder(Encoder[AlignedPairs]):
    def __init__(self, format: AlignedFormat):
        self._format, self._written, self._all_pairs = format, 0, True
        self._header = b"##maf version=1\n" if format == "maf" else b""

    def encode(self, batch: AlignedPairs) -> Iterator[bytes]:
        self._all_pairs &= bool((batch.blocks.depths() == 2).all())
        if self._format == "fasta" and self._written + len(batch) > 1 and not self._all_pairs:
            raise SeqgrainError(
                "FASTA holds pairs or one multiple alignment; save these as MAF or Stockholm"
            )
        yield self._header
        self._header = b""
        step = max(1, len(batch) * BATCH_BYTES // max(1, batch.blocks.letters))
        for start in range(0, len(batch), step):
            yield batch.blocks.encode(
                self._format,
                start=start,
                stop=start + step,
                written=self._written,
                nucleotides=batch.alphabet == alphabets.DNA,
            )
        self._written += len(batch)
