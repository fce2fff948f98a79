"""Reads that come in pairs. Mates point towards each other, so they have opposite strands."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from .._work import Workers
from ..data.reading_sequences import Borrowed, SequenceFiles
from ..data.sequences import Sequences
from ..errors import SeqgrainError
from ..files.background import ALL
from ..files.sources import Files
from .evidence import Mask

# Two reads of one gene are worth this much of their sum, as a read twice as long would be.
TWO_READS = 0.86
# Mates that are apart are sought among this many reads.
REMEMBERED = 100_000


@dataclass(frozen=True)
class Fragments:
    """Reads, some of which are followed by their mates.

    Attributes:
        starts: The index of the first read of each pair.
    """

    reads: Borrowed
    starts: Integers

    @classmethod
    def by_name(cls, reads: Borrowed) -> Fragments:
        texts = reads.texts
        return cls(
            reads, np.zeros(0, np.int64) if isinstance(texts, tuple) else texts.pair_starts()
        )

    @classmethod
    def interleaved(cls, reads: Borrowed) -> Fragments:
        if len(reads) % 2:
            last = reads.records.describe(len(reads) - 1)
            raise SeqgrainError(f"{last}: has no mate, so the reads are not interleaved pairs")
        return cls(reads, np.arange(0, len(reads), 2))

    @classmethod
    def of_both(cls, reads: Borrowed, mates: Borrowed) -> Fragments:
        if len(reads) != len(mates):
            extra = max(reads, mates, key=len).records.describe(min(len(reads), len(mates)))
            raise SeqgrainError(f"{extra}: has no mate; there must be as many mates as reads")
        order = np.arange(2 * len(reads)).reshape(2, -1).T.ravel()
        both = _native.Records.join([reads.records, mates.records]).select(order)
        return cls.interleaved(Borrowed(both, reads.left_out + mates.left_out))

    def __len__(self) -> int:
        return len(self.reads)

    @property
    def is_second(self) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[self.starts + 1] = True
        return mask

    @property
    def is_paired(self) -> Mask:
        mask = self.is_second
        mask[self.starts] = True
        return mask

    def as_first_reads(self) -> Borrowed:
        """With each second read turned to run the way of its mate."""
        return turned(self.reads, self.is_second)

    def shares(self, how: Workers) -> Floats:
        """For each pair, the part of the sum of its reads' evidence that is not a repetition."""
        if not len(self.starts):
            return np.zeros(0)
        overlaps = _native.mate_overlaps(self.reads.texts, self.starts, how)
        return TWO_READS / (1 + (2 * TWO_READS - 1) * overlaps)


def turned(reads: Borrowed, mask: Mask) -> Borrowed:
    """Only the letters, for scoring."""
    return Borrowed(_native.Records.of(reads.texts, []).turned(mask)) if mask.any() else reads


def _borrowed(sequences: Sequences) -> Borrowed:
    return Borrowed(sequences.records, sequences.left_out)


def from_two_files(reads: Files, mates: Files, threads: int | None) -> Iterator[Fragments]:
    """Batches of pairs, from files that list them in one order."""
    partners = SequenceFiles(mates, threads, tags=True)

    def next_mates(count: int) -> Borrowed:
        parts = [partners.read(ALL, most=count)]
        while len(parts[-1]) and (missing := count - sum(map(len, parts))):
            parts.append(partners.read(ALL, most=missing))
        return _borrowed(Sequences.join(parts))

    for batch in SequenceFiles(reads, threads, tags=True):
        if len(batch) or batch.left_out:
            found = next_mates(len(batch)) if len(batch) else Borrowed(())
            yield Fragments.of_both(_borrowed(batch), found)
    yield Fragments.of_both(Borrowed(()), next_mates(1))


def from_one_stream(batches: Iterable[Sequences], *, interleaved: bool) -> Iterator[Fragments]:
    """The same reads, with no pair divided between two batches.

    Args:
        interleaved: Whether all are pairs, whatever their names.
    """
    paired = Fragments.interleaved if interleaved else Fragments.by_name
    held = None
    for batch in batches:
        if held is not None:
            border = Sequences.join([held[-1:], batch[:1]]).records
            if len(held) % 2 if interleaved else len(border.pair_starts()):
                rest = Sequences(held[:-1].records, held.left_out)
                held, batch = rest, Sequences.join([held[-1:], batch])
            yield paired(_borrowed(held))
        held = batch
    if held is not None:
        yield paired(_borrowed(held))


def refusing_separated_mates(batches: Iterable[Fragments]) -> Iterator[Fragments]:
    """Mates that are not side by side would get calls of their own, and stop being a pair."""
    seen: dict[int, set[str]] = {1: set(), 2: set()}
    for batch in batches:
        records = batch.reads.records
        numbers = records.mate_numbers() * ~batch.is_paired
        for number, names in seen.items():
            lone, others = np.flatnonzero(numbers == number), seen[3 - number]
            if len(lone) and (len(names) < REMEMBERED or others):
                own = [name.removesuffix(f"/{number}") for name in records.select(lone).names()]
                if apart := [at for at, name in zip(lone, own, strict=True) if name in others]:
                    raise SeqgrainError(
                        f"{records.describe(int(apart[0]))}: its mate is not beside it. Give a "
                        "file of mates with --mates, or bring those of a BAM file together with "
                        "`samtools collate`"
                    )
                names.update(own if len(names) < REMEMBERED else ())
        yield batch
