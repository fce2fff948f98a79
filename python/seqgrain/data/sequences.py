"""Unaligned sequences."""

import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args, overload

import numpy as np

from .. import _native
from .._arrays import Integers, Selection, selected
from .._tables import NOTEBOOK_ROWS, Tabular, as_html
from ..choices import SequenceFormat
from ..errors import SeqgrainError
from ..files.formats import PathLike, choose_format, format_of, shown
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import Loaded, SequenceLike, collection, texts_of
from ..files.writer import Encoder, Writable


@dataclass(frozen=True, eq=False, repr=False)
class Sequences(Sequence[str], Tabular, Writable, Loaded):
    """Sequences in one buffer. Indexing gives upper-case str; slices and index arrays select.

    They are saved as "fasta", "fastq", or unaligned "sam" or "bam". Where the name says none of
    those, that is FASTQ if they have qualities.

    Attributes:
        records: The buffer, as the compiled code takes it.
        left_out: What their files held beside them.
    """

    records: _native.Records
    left_out: LeftOut = NOTHING

    @classmethod
    def from_strings(
        cls, sequences: Iterable[SequenceLike], names: Iterable[str] = ()
    ) -> Sequences:
        """Copies sequences from memory, with a name for each if `names` is given."""
        texts, names = texts_of(collection(sequences).items), list(names)
        if names and len(names) != len(texts):
            raise SeqgrainError(f"{len(names)} names for {len(texts)} sequences")
        return cls(_native.Records.of(texts, names))

    @classmethod
    def join(cls, parts: Iterable[Sequences]) -> Sequences:
        """The sequences of all the parts, in order."""
        parts = list(parts)
        if len(parts) == 1:
            return parts[0]
        records = _native.Records.join([part.records for part in parts])
        return cls(records, sum((part.left_out for part in parts), NOTHING))

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: Selection) -> Sequences: ...
    def __getitem__(self, index: int | Selection) -> str | Sequences:
        if isinstance(index, int | np.integer):
            return self.records.text(range(len(self))[operator.index(index)])
        return Sequences(self.records.select(selected(index, len(self))))

    def __iter__(self) -> Iterator[str]:
        return map(self.records.text, range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequences) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        left_out = f"; left out {self.left_out}" if self.left_out else ""
        return f"<Sequences: {len(self):,} with {self.records.letters:,} letters{left_out}>"

    @cached_property
    def names(self) -> list[str]:
        """The first word of each header, or numbers from 1 where there are no headers."""
        return self.records.names() or [str(number + 1) for number in range(len(self))]

    @cached_property
    def headers(self) -> list[str]:
        """Each record's whole header line, without its `>` or `@`."""
        return self.records.headers() or self.names

    @property
    def lengths(self) -> Integers:
        """The number of letters in each sequence."""
        return self.records.lengths()

    def field(self, key: str) -> list[str]:
        """The value of `key=value` or `key:value` in each header, such as its gene."""
        pattern = re.compile(rf"(?:^|[\s\[]){re.escape(key)}[=:]([^\s\]]+)")
        found = [pattern.search(header) for header in self.headers]
        if None in found:
            raise SeqgrainError(f"the header {self.headers[found.index(None)]!r} has no {key}=")
        return [match[1] for match in found if match]

    def reverse_complement(self, where: Selection = slice(None)) -> Sequences:
        """A copy with some or all of the sequences turned, with their qualities and tags."""
        mask = np.zeros(len(self), bool)
        mask[where] = True
        return Sequences(self.records.turned(mask), self.left_out)

    def encoder(
        self, path: PathLike, format: str | None, threads: int | None
    ) -> Encoder[Sequences]:
        """For seqgrain's own use: what `Writer` needs to write sequences to a path."""
        return _SequenceEncoder(path, format)

    def to_dict(self) -> dict[str, Any]:
        """The columns "name" and "sequence"."""
        return {"name": self.names, "sequence": list(self)}

    def _repr_html_(self) -> str:
        return as_html(self[:NOTEBOOK_ROWS].to_dict(), rows=len(self))


def sequence_format(path: PathLike, format: str | None = None) -> SequenceFormat | None:
    """None if neither the name nor `format` says."""
    choices: tuple[SequenceFormat, ...] = get_args(SequenceFormat)
    chosen = choose_format(path, format, choices, "fasta")
    return chosen if format or format_of(path) else None


class _SequenceEncoder(Encoder[Sequences]):
    def __init__(self, path: PathLike, format: str | None):
        self._path, self._written = path, 0
        self._asked = self._format = sequence_format(path, format)
        self.needs_gzip, self._needs_header = self._format == "bam", self._format in ("sam", "bam")

    def encode(self, batch: Sequences) -> Iterator[bytes]:
        if self._needs_header:
            self._needs_header = False
            yield batch.records.sam_header(binary=self._format == "bam")
        if not len(batch):
            return
        has_qualities = batch.records.has_qualities
        self._format = self._format or ("fastq" if has_qualities else "fasta")
        if has_qualities and self._format == "fasta" and not self._asked:
            raise SeqgrainError(
                f"{shown(self._path)}: some reads have qualities and earlier ones did not; to drop "
                "the qualities, name the output .fa"
            )
        yield batch.records.encode(self._format, written=self._written)
        self._written += len(batch)
