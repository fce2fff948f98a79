"""Sequences from any source, whole or in batches."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .. import _native
from .._arrays import Integers
from ..errors import SeqgrainError, SeqgrainWarning
from ..files import foreign, sources
from ..files.background import ALL, BATCH_BYTES, in_background
from ..files.formats import PathLike, format_of
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import Files, InMemory, SequenceSource, Text
from . import alphabets
from .sequences import Sequences

# Sequences as the compiled code takes them.
Texts = tuple[Text, ...] | _native.Records


def _header_alone(path: PathLike) -> _native.Records:
    reader = _native.SequenceReader(path, overlap=None, tags=True, read_ahead=False)
    return reader.read(size=1, most=1).select(np.zeros(0, np.int64))


class SequenceFiles:
    """Reads several files as one. With `overlap`, a long FASTA record comes in pieces that share
    that many letters. With `tags`, reads from SAM and BAM keep theirs, and their files' headers."""

    def __init__(
        self, files: Files, threads: int | None, overlap: int | None = None, tags: bool = False
    ):
        self._readers = (
            _native.SequenceReader(path, overlap=overlap, tags=tags, read_ahead=threads != 1)
            for path in files.paths
        )
        self._reader: _native.SequenceReader | None = None
        self._left_out = files.left_out
        # A header is written before the first read, so it must hold every file's read groups.
        later = files.paths[1:] if tags and files.can_be_reread else ()
        self._with_headers = [path for path in later if format_of(path) in ("sam", "bam")]

    def read(self, size: int = BATCH_BYTES, most: int = ALL) -> Sequences:
        """At most `most` records, and only until they reach `size` bytes. Empty at the end."""
        records, left_out, self._left_out = _native.Records.join([]), self._left_out, NOTHING
        while not len(records) and (reader := self._reader or next(self._readers, None)):
            records = reader.read(size=size, most=most)
            left_out += LeftOut(reader.take_left_out())
            self._reader = reader if len(records) else None
        if self._with_headers:
            records = _native.Records.join([records, *map(_header_alone, self._with_headers)])
            self._with_headers = []
        return Sequences(records, left_out)

    def __iter__(self) -> Iterator[Sequences]:
        """A batch is empty only if it is the only one, or is needed to finish the account."""
        yield (batch := self.read())
        while len(batch):
            batch = self.read()
            if len(batch) or batch.left_out:
                yield batch


def stream_sequences(source: SequenceSource, *, threads: int | None = None) -> Iterator[Sequences]:
    """Reads sequences in batches of about 2 MB, so that a file of any size fits in memory.

    Args:
        source: As for `read_sequences`.
        threads: Unless this is 1, the files are decompressed and parsed while you work.

    Returns:
        One batch or more, each with its own part of the account in `left_out`.

    Raises:
        SeqgrainError: When a bad record is reached. The message names its file and the cause.

    Examples:
        >>> sum(len(reads) for reads in sg.stream_sequences("examples/reads.fa"))
        3
    """
    found = sources.resolve(source)
    if isinstance(found, Files):
        return in_background(iter(SequenceFiles(found, threads, tags=True)), threads)
    return iter([read_sequences(found)])


def read_sequences(source: SequenceSource) -> Sequences:
    """Reads FASTA or FASTQ, or the reads of SAM or BAM as they were sequenced.

    Args:
        source: A file, a folder, a pattern or a list of those, compressed or not; or sequences in
            memory, as strings or another library's records.

    Returns:
        The sequences, with their headers and any qualities. SAM tags follow the name in a header.

    Raises:
        SeqgrainError: If a file is missing or damaged. The message names the record and the cause.

    Examples:
        >>> len(sg.read_sequences("examples/reads.fa"))
        3
    """
    found = sources.resolve(source)
    if isinstance(found, Files):
        return Sequences.join(stream_sequences(found, threads=1))
    if isinstance(found, InMemory):
        headers = list(map(foreign.header_of, found.items, found.names, strict=False))
        texts, qualities = sources.texts_of(found.items), foreign.qualities_of(found.items)
        return Sequences(_native.Records.of(texts, headers, qualities))
    if not isinstance(found, Sequences):
        raise SeqgrainError(f"expected sequences, not {type(found).__name__}")
    return found


@dataclass(frozen=True)
class Borrowed(sources.Loaded):
    """The sequences of a source, ready for the compiled code. Strings in memory are not copied.

    Attributes:
        bare: Whether it is one sequence that was given outside any collection.
    """

    texts: Texts
    left_out: LeftOut = NOTHING
    bare: bool = False

    @classmethod
    def of(cls, source: object, *, takes_bare: bool = False) -> Borrowed:
        if isinstance(source, Borrowed):
            return source
        found = sources.resolve(source, takes_bare=takes_bare)
        bare = isinstance(found, InMemory) and found.bare
        if isinstance(found, InMemory) and not found.names:
            return cls(sources.texts_of(found.items), bare=bare)
        sequences = read_sequences(found)
        return cls(sequences.records, sequences.left_out, bare)

    def __len__(self) -> int:
        return len(self.texts)

    def text(self, index: int) -> Text:
        """The sequence of a pair. A single one serves every pair."""
        texts, index = self.texts, min(index, len(self) - 1)
        return texts[index] if isinstance(texts, tuple) else texts.text(index)

    @property
    def names(self) -> list[str]:
        """Empty for sequences without headers."""
        return [] if isinstance(self.texts, tuple) else self.texts.names()

    @property
    def lengths(self) -> Integers:
        texts = self.texts
        return (
            np.fromiter(map(len, texts), np.int64) if isinstance(texts, tuple) else texts.lengths()
        )

    @property
    def records(self) -> _native.Records:
        texts = self.texts
        return _native.Records.of(texts, []) if isinstance(texts, tuple) else texts

    @property
    def named_records(self) -> _native.Records:
        """Numbered from 1 where they have no names."""
        if not isinstance(self.texts, tuple) and self.texts.has_names:
            return self.texts
        return _native.Records.of(self.texts, [str(number + 1) for number in range(len(self))])

    def select(self, places: Integers) -> Borrowed:
        is_a_run = len(places) > 0 and bool((np.diff(places) == 1).all())
        if self.bare or (is_a_run and len(places) == len(self)):
            return self
        if isinstance(texts := self.texts, tuple):
            if is_a_run:
                return Borrowed(texts[places[0] : places[-1] + 1])
            return Borrowed(tuple(texts[place] for place in places.tolist()))
        return Borrowed(texts.select(places))

    def only_letters(self) -> Borrowed:
        """By the rule for files, for work that would take any symbol for an unknown letter."""
        if (cleaned := _native.only_letters(self.texts)) is None:
            return self
        for text in self.texts if isinstance(self.texts, tuple) else ():
            if isinstance(text, str) and "." in text and sources.is_path(text):
                raise SeqgrainError(f"{text[:200]} is a path; give all paths or all sequences")
        return Borrowed(cleaned.records, self.left_out + LeftOut(cleaned.left_out), self.bare)

    def expect(self, letters: str, what: str) -> None:
        """Warns of a clear mix-up between nucleotides and proteins, whose letters overlap."""
        first = self.text(0)[:200] if len(self) else ""
        kinds = {alphabets.DNA: "nucleotides", alphabets.PROTEIN: "proteins"}
        if letters in kinds and len(first) >= 50 and (found := guess_alphabet(self)) != letters:
            warnings.warn(
                f"{what} is for {kinds[letters]}, but these sequences look like {kinds[found]}",
                SeqgrainWarning,
                stacklevel=3,
            )


@dataclass(frozen=True)
class Paired:
    """Targets with their queries. A bare side serves every pair."""

    targets: Borrowed
    queries: Borrowed

    @classmethod
    def of(cls, targets: object, queries: object) -> Paired:
        first, second = Borrowed.of(targets, takes_bare=True), Borrowed.of(queries, takes_bare=True)
        if len(first) != len(second) and not (first.bare or second.bare):
            raise SeqgrainError(
                f"unequal numbers of sequences: {len(first)} targets and {len(second)} queries; "
                "to use one sequence in every pair, pass it bare (--one-target, --one-query)"
            )
        return cls(first, second)

    def __len__(self) -> int:
        return len(self.queries if self.targets.bare else self.targets)

    @property
    def left_out(self) -> LeftOut:
        return self.targets.left_out + self.queries.left_out

    def select(self, places: Integers) -> Paired:
        return Paired(self.targets.select(places), self.queries.select(places))


def holds_sequences(files: Files) -> bool:
    """Whether the first file is FASTA or FASTQ. A pipe is taken to be, unseen."""
    return not files.can_be_reread or _native.file_format(files.paths[0]) in ("FASTA", "FASTQ")


def only_sequence(files: Files) -> Sequences:
    """The one sequence that is to serve every pair."""
    found: list[Sequences] = []
    for batch in stream_sequences(files, threads=1):
        if sum(map(len, found := [*found, batch])) > 1:
            break
    if sum(map(len, found)) != 1:
        raise SeqgrainError(f"{files}: must hold exactly one sequence, to serve every pair")
    return Sequences.join(found)


def guess_alphabet(*sides: Borrowed) -> str:
    """From the start of the first sequences."""
    texts = (side.text(index)[:2000] for side in sides for index in range(min(len(side), 20)))
    return alphabets.guess(
        b"".join(text.encode() if isinstance(text, str) else text for text in texts)
    )
