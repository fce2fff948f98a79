"""Reads that come in pairs. Mates point towards each other, so they have opposite strands."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats, Integers
from .._work import Workers
from ..data.reading_sequences import Borrowed
from ..errors import SeqgrainError
from .evidence import Mask

# Two reads of one gene are worth this much of their sum, as a read twice as long would be.
TWO_READS = 0.86
NO_READS = _native.Records.join([])


@dataclass(frozen=True)
class Fragments:
    """Reads, some of which are beside their mates.

    Attributes:
        numbers: For each read, 1 or 2 if it is of a pair, even one whose other read is not here.
        starts: The index of each read whose mate comes next.
    """

    reads: Borrowed
    numbers: NDArray[np.uint8]
    starts: Integers

    @classmethod
    def single(cls, reads: Borrowed) -> Fragments:
        return cls(reads, np.zeros(len(reads), np.uint8), np.zeros(0, np.int64))

    @classmethod
    def by_name(
        cls, reads: Borrowed, before: _native.Records = NO_READS, after: _native.Records = NO_READS
    ) -> Fragments:
        """`before` and `after` are the reads' neighbours, where they are one batch of many."""
        if isinstance(reads.texts, tuple):
            return cls.single(reads)
        return cls(reads, **reads.texts.pairing(before=before, after=after))

    @classmethod
    def interleaved(cls, reads: Borrowed) -> Fragments:
        if len(reads) % 2:
            last = reads.records.describe(len(reads) - 1)
            raise SeqgrainError(f"{last}: has no mate, so the reads are not interleaved pairs")
        numbers = np.tile(np.array([1, 2], np.uint8), len(reads) // 2)
        return cls(reads, numbers, np.arange(0, len(reads), 2))

    @classmethod
    def of_both(cls, reads: Borrowed, mates: Borrowed) -> Fragments:
        places = np.arange(min(len(reads), len(mates)))
        order = np.column_stack([places, len(reads) + places]).ravel()
        both = _native.Records.join([reads.records, mates.records]).select(order)
        pairs = cls.interleaved(Borrowed(both, reads.left_out + mates.left_out))
        if len(reads) != len(mates):
            pairs.check_names()
            extra = max(reads, mates, key=len).records.describe(len(places))
            raise SeqgrainError(f"{extra}: has no mate; there must be as many mates as reads")
        return pairs

    @classmethod
    def of(cls, reads: Borrowed, mates: Borrowed | None) -> Fragments:
        return cls.by_name(reads) if mates is None else cls.of_both(reads, mates)

    def __len__(self) -> int:
        return len(self.reads)

    @property
    def firsts(self) -> Integers:
        """The index of each pair's first read, which a file may have put after its mate."""
        return np.asarray(self.starts + (self.numbers[self.starts] == 2))

    @property
    def seconds(self) -> Integers:
        return 2 * self.starts + 1 - self.firsts

    @property
    def is_paired(self) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[self.starts] = mask[self.starts + 1] = True
        return mask

    @property
    def is_second(self) -> Mask:
        return np.asarray(self.is_paired & (self.numbers == 2))

    def check_names(self) -> None:
        if len(self.starts):
            self.reads.records.check_mates(self.starts)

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
