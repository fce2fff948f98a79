"""Unaligned sequences."""

from __future__ import annotations

import operator
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np

from .. import _native
from .._arrays import Integers
from .._output import PathLike, writing
from .._tables import NOTEBOOK_ROWS, Tabular, as_html
from ..errors import SeqgrainError, SeqgrainWarning
from . import alphabets
from .sources import is_one_sequence, items_in, paths_in
from .streaming import ALL, BATCH_BYTES, batches, interruptible

Texts = tuple[str | bytes, ...] | _native.Records
# A path, a list of Path objects, Sequences, or any iterable of str, bytes, Seq or SeqRecord.
SequenceSource = PathLike | Iterable[Any]


@dataclass(frozen=True, eq=False, repr=False)
class Sequences(Sequence[str], Tabular):
    """Sequences in one buffer. Indexing gives upper-case str; slices and index arrays select."""

    _records: _native.Records

    @classmethod
    def from_strings(cls, sequences: Iterable[Any], names: Iterable[str] = ()) -> Sequences:
        texts, names = _native.plain_texts(items_in(sequences)), list(names)
        if names and len(names) != len(texts):
            raise SeqgrainError(f"{len(names)} names for {len(texts)} sequences")
        return cls(_native.Records.of(texts, names))

    def __len__(self) -> int:
        return len(self._records)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | np.ndarray[Any, Any]) -> Sequences: ...
    def __getitem__(self, index: Any) -> str | Sequences:
        if isinstance(index, int | np.integer):
            return self._records.text(range(len(self))[operator.index(index)])
        return Sequences(self._records.select(selected(index, len(self))))

    def __iter__(self) -> Iterator[str]:
        return map(self._records.text, range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequences) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"<Sequences: {len(self):,} with {self._records.letters:,} letters>"

    @cached_property
    def names(self) -> list[str]:
        """The first word of each header, or numbers from 1 where there are no headers."""
        return self._records.names() or [str(number + 1) for number in range(len(self))]

    @cached_property
    def headers(self) -> list[str]:
        return self._records.headers() or self.names

    @property
    def lengths(self) -> Integers:
        return self._records.lengths()

    def field(self, key: str) -> list[str]:
        """The value of `key=value` or `key:value` in each header, such as its gene."""
        pattern = re.compile(rf"(?:^|[\s\[]){re.escape(key)}[=:]([^\s\]]+)")
        found = [pattern.search(header) for header in self.headers]
        if None in found:
            raise SeqgrainError(f"the header {self.headers[found.index(None)]!r} has no {key}=")
        return [match[1] for match in found if match]

    def save(self, path: PathLike, *, threads: int | None = None) -> None:
        """Writes FASTQ if there are qualities, and FASTA if not."""
        named = (
            self._records
            if self._records.headers()
            else _native.Records.of(self._records, self.names)
        )
        with writing(path, threads) as write:
            write(_native.format_oriented(named, np.ones(len(self), np.int8), True, True))

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.names, "sequence": list(self)}

    def _repr_html_(self) -> str:
        return as_html(self[:NOTEBOOK_ROWS].to_dict(), rows=len(self))


def selected(index: Any, size: int) -> Integers:
    """The places that a slice, a mask or a list of indices picks."""
    if isinstance(index, str):
        raise TypeError("index by number; `names.index(name)` finds a name's")
    return np.arange(*index.indices(size)) if isinstance(index, slice) else np.arange(size)[index]


def open_sequences(path: PathLike, overlap: int | None = None) -> _native.SequenceReader:
    return interruptible(lambda: _native.SequenceReader(path, overlap))


def stream_sequences(
    path: PathLike, threads: int | None, overlap: int | None = None, size: int = BATCH_BYTES
) -> Iterator[_native.Records]:
    """With `overlap`, a long FASTA record comes in pieces that share that many letters."""
    reader = open_sequences(path, overlap)
    return batches(lambda: reader.read(size, ALL), threads)


def read_sequences(source: SequenceSource) -> Sequences:
    """Reads FASTA or FASTQ, plain or compressed, from a path, a list of Paths or `-`."""
    if isinstance(source, Sequences):
        return source
    if paths := paths_in(source):
        parts = [part for path in paths for part in stream_sequences(path, 1)]
        return Sequences(parts[0] if len(parts) == 1 else _native.Records.join(parts))
    return Sequences(
        _native.Records.of(
            texts_of(source), [str(name) for name in source] if isinstance(source, Mapping) else []
        )
    )


def texts_of(source: SequenceSource) -> Texts:
    """A source as native calls take it. Strings in memory are not copied."""
    if isinstance(source, Sequences) or paths_in(source):
        return read_sequences(source)._records
    return _native.plain_texts((source,) if is_one_sequence(source) else items_in(source))


def paired_texts(targets: Any, queries: Any) -> tuple[Texts, Texts]:
    """Two sources of one size, or a bare sequence on either side to serve every pair.

    A str is such a sequence, unless it names a file or has a dot or a slash in it.
    """
    bare = [
        not ("." in side or "/" in side or os.path.isfile(side))
        if isinstance(side, str)
        else is_one_sequence(side)
        for side in (targets, queries)
    ]
    first, second = (
        _native.plain_texts((side,)) if is_bare else texts_of(side)
        for side, is_bare in zip((targets, queries), bare, strict=True)
    )
    if len(first) != len(second) and not any(bare):
        raise SeqgrainError(
            f"unequal numbers of sequences: {len(first)} targets and {len(second)} queries; "
            "to use one sequence in every pair, pass it bare (--one-target, --one-query)"
        )
    return first, second


def text_at(texts: Texts, index: int) -> str | bytes:
    """The sequence of a pair, from either side of `paired_texts`."""
    index = min(index, len(texts) - 1)
    return texts[index] if isinstance(texts, tuple) else texts.text(index)


def names_of(texts: Texts) -> list[str]:
    """Empty for sequences without headers."""
    return [] if isinstance(texts, tuple) else texts.names()


def guess_alphabet(*sides: Texts) -> str:
    """From the start of the first sequences."""
    texts = (text_at(side, index)[:2000] for side in sides for index in range(min(len(side), 20)))
    return alphabets.guess(
        b"".join(text.encode() if isinstance(text, str) else text for text in texts)
    )


def expect_alphabet(texts: Texts, letters: str, what: str) -> None:
    """Warns of a clear mix-up between nucleotides and proteins, whose letters overlap."""
    first = text_at(texts, 0)[:200] if len(texts) else ""
    kinds = {alphabets.DNA: "nucleotides", alphabets.PROTEIN: "proteins"}
    if letters in kinds and len(first) >= 50 and (found := guess_alphabet(texts)) != letters:
        warnings.warn(
            f"{what} is for {kinds[letters]}, but these sequences look like {kinds[found]}",
            SeqgrainWarning,
            stacklevel=3,
        )
