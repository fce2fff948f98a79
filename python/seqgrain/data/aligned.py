"""Aligned sequences."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypedDict, overload

import numpy as np

from .. import _native
from .._output import FASTA_SUFFIXES, PathLike, plain_suffix, writing
from .._tables import NOTEBOOK_ROWS, Tabular, as_html, counted
from ..errors import SeqgrainError, one_of
from . import other_formats
from .sequences import Sequences, SequenceSource, read_sequences, selected
from .sources import is_one_sequence, items_in, paths_in
from .streaming import BATCH_BYTES, batches, interruptible

# A path, a list of Path objects, AlignedPairs, the rows of one alignment, or a list of those.
AlignmentSource = PathLike | Iterable[Any]


class ReadOptions(TypedDict, total=False):
    """The keywords of `read_alignments`, which every function that reads alignments takes."""

    species: Sequence[str]
    pairs: bool
    reference: SequenceSource | None
    primary_only: bool


@dataclass(frozen=True, eq=False, repr=False)
class AlignedPairs(Sequence[tuple[str, ...]], Tabular):
    """Alignments of two rows or more. Indexing gives one alignment's gapped rows."""

    _blocks: _native.Blocks

    @classmethod
    def from_rows(cls, alignments: Iterable[Iterable[Any]]) -> AlignedPairs:
        """From a tuple of rows for each alignment, such as `[("AC-T", "ACGT")]`."""
        return cls(_native.Blocks.of(alignments))

    def __len__(self) -> int:
        return len(self._blocks)

    @overload
    def __getitem__(self, index: int) -> tuple[str, ...]: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | np.ndarray[Any, Any]) -> AlignedPairs: ...
    def __getitem__(self, index: Any) -> tuple[str, ...] | AlignedPairs:
        if isinstance(index, int | np.integer):
            return tuple(self._blocks.rows(range(len(self))[operator.index(index)]))
        return AlignedPairs(self._blocks.select(selected(index, len(self)).tolist()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AlignedPairs) and list(self) == list(other)

    def __repr__(self) -> str:
        rows = self._blocks.depths().sum()
        return f"<AlignedPairs: {counted(len(self), 'alignment')}, {rows:,} rows>"

    @cached_property
    def names(self) -> list[tuple[str, ...]]:
        """The names of each alignment's rows, where it has any."""
        return [tuple(self._blocks.names(index)) for index in range(len(self))]

    @cached_property
    def targets(self) -> Sequences:
        """Each alignment's first row, without gaps."""
        return self._side(0)

    @cached_property
    def queries(self) -> Sequences:
        """Each alignment's second row, without gaps."""
        return self._side(1)

    def _side(self, place: int) -> Sequences:
        depths = self._blocks.depths()
        if len(odd := np.flatnonzero(depths != 2)):
            raise SeqgrainError(
                f"alignment {odd[0] + 1} has {depths[odd[0]]} rows, so it has no one target and "
                "query; choose two with read_alignments(..., species=[...])"
            )
        return Sequences(self._blocks.ungapped(place))

    def to_dict(self) -> dict[str, Any]:
        """One entry for each row."""
        depths = self._blocks.depths()
        names = [own or ("",) * depth for own, depth in zip(self.names, depths, strict=True)]
        return {
            "alignment": np.repeat(np.arange(len(self)), depths),
            "name": [name for own in names for name in own],
            "row": [row for rows in self for row in rows],
        }

    def _repr_html_(self) -> str:
        rows = int(self._blocks.depths().sum())
        return as_html(self[:NOTEBOOK_ROWS].to_dict(), NOTEBOOK_ROWS, rows)

    def save(
        self, path: PathLike, format: str | None = None, *, threads: int | None = None
    ) -> None:
        """Writes "maf" or aligned "fasta"; by default, FASTA only if the name suggests it."""
        default = "fasta" if plain_suffix(path) in FASTA_SUFFIXES else "maf"
        maf = one_of("format", format or default, ("maf", "fasta")) == "maf"
        if not maf and len(self) > 1 and (self._blocks.depths() != 2).any():
            raise SeqgrainError("FASTA holds pairs or one multiple alignment; save these as MAF")
        step = max(1, len(self) * BATCH_BYTES // max(1, self._blocks.letters))
        with writing(path, threads) as write:
            write(b"##maf version=1\n" if maf else b"")
            for first in range(0, len(self), step):
                write(self._blocks.format(first, first + step, maf))


def stream_alignments(
    path: PathLike,
    threads: int | None,
    absent: list[dict[str, str]],
    *,
    species: Sequence[str] = (),
    pairs: bool = False,
    reference: SequenceSource | None = None,
    primary_only: bool = True,
    unaligned: bool = False,
) -> Iterator[_native.Blocks]:
    """At its end, adds to `absent` the wanted species that the file lacks, for `check_species`."""
    species = species.split(",") if isinstance(species, str) else list(species or ())
    if len(species) == 1 or len(set(species)) < len(species):
        raise SeqgrainError(f"name two different species or more to compare, not {species}")
    genome = None if reference is None else read_sequences(reference)._records
    flags, parse = (pairs, primary_only, unaligned), partial(other_formats.parse, str(path))
    reader = interruptible(lambda: _native.AlignmentReader(path, species, flags, genome, parse))
    yield from batches(lambda: reader.read(BATCH_BYTES), threads)
    absent.append(dict(reader.absent_species()))


def check_species(absent: list[dict[str, str]]) -> None:
    """A species may be missing from some files, but not from all."""
    for species, message in absent[0].items() if absent else ():
        if all(species in other for other in absent):
            raise SeqgrainError(message)


def read_blocks(paths: list[PathLike], **options: Any) -> AlignedPairs:
    absent: list[dict[str, str]] = []
    parts = [part for path in paths for part in stream_alignments(path, 1, absent, **options)]
    check_species(absent)
    return AlignedPairs(parts[0] if len(parts) == 1 else _native.Blocks.join(parts))


def read_alignments(
    source: AlignmentSource,
    *,
    species: Sequence[str] = (),
    pairs: bool = False,
    reference: SequenceSource | None = None,
    primary_only: bool = True,
) -> AlignedPairs:
    """Reads aligned FASTA, MAF, AXT, SAM, BAM, PAF, Stockholm, Clustal or PHYLIP.

    Args:
        species: Keep only these rows, in this order. "hg38" also names "hg38.chr1".
        pairs: FASTA records are consecutive pairs, not one multiple alignment.
        reference: The genome, for SAM and PAF whose tags do not spell it out.
        primary_only: Leave out secondary and supplementary alignments of reads.
    """
    if paths := paths_in(source):
        return read_blocks(
            paths, species=species, pairs=pairs, reference=reference, primary_only=primary_only
        )
    if species or reference is not None:
        raise SeqgrainError("species and reference apply to files, not to alignments in memory")
    if isinstance(source, AlignedPairs):
        return source
    if isinstance(source, np.ndarray) and source.dtype.kind in "iuf":
        raise SeqgrainError("for a table of counts, use SubstitutionCounts.from_table")
    items = tuple(getattr(item, "rows", item) for item in items_in(source))
    if not (items and is_one_sequence(items[0])):
        return AlignedPairs.from_rows(items)
    if pairs and len(items) % 2:
        raise SeqgrainError(f"{len(items)} rows cannot be consecutive pairs")
    return AlignedPairs.from_rows(zip(items[::2], items[1::2], strict=True) if pairs else [items])
