"""Files of reads as batches of fragments, with no pair divided between two."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .. import _native
from ..choices import Layout
from ..data.reading_sequences import Borrowed, SequenceFiles, read_sequences, stream_sequences
from ..data.sequences import Sequences
from ..errors import SeqgrainError
from ..files.background import ALL, in_background
from ..files.sources import Files
from .pairs import NO_READS, Fragments

# Mates that are apart are sought among this many reads.
REMEMBERED = 100_000


class Inputs(NamedTuple):
    """`layout` says whether the reads are pairs, where they have no file of `mates`."""

    reads: Files
    mates: Files | None = None
    layout: Layout = "auto"

    def batches(self, threads: int | None) -> Iterator[Fragments]:
        if self.mates:
            return in_background(_from_two_files(self.reads, self.mates, threads), threads)
        return _from_one_stream(stream_sequences(self.reads, threads=threads), self.layout)

    def whole(self) -> Iterator[Fragments]:
        if self.mates:
            return iter([Fragments.of_both(Borrowed.of(self.reads), Borrowed.of(self.mates))])
        return _from_one_stream([read_sequences(self.reads)], self.layout)


def _from_two_files(reads: Files, mates: Files, threads: int | None) -> Iterator[Fragments]:
    partners = SequenceFiles(mates, threads, tags=True)

    def next_mates(count: int) -> Borrowed:
        parts = [partners.read(ALL, most=count)]
        while len(parts[-1]) and (missing := count - sum(map(len, parts))):
            parts.append(partners.read(ALL, most=missing))
        return Borrowed.of(Sequences.join(parts))

    for batch in SequenceFiles(reads, threads, tags=True):
        if len(batch) or batch.left_out:
            found = next_mates(len(batch)) if len(batch) else Borrowed(())
            yield Fragments.of_both(Borrowed.of(batch), found)
    yield Fragments.of_both(Borrowed(()), next_mates(1))


def _from_one_stream(batches: Iterable[Sequences], layout: Layout) -> Iterator[Fragments]:
    def paired(reads: Sequences, before: _native.Records, after: _native.Records) -> Fragments:
        if layout == "auto":
            return Fragments.by_name(Borrowed.of(reads), before, after)
        return (Fragments.single if layout == "single" else Fragments.interleaved)(
            Borrowed.of(reads)
        )

    held, before = None, NO_READS
    for batch in batches:
        # Two reads on each side of a border show whether it divides a pair.
        if held is None or len(held) < 3 or len(batch) < 2:
            held = batch if held is None else Sequences.join([held, batch])
            continue
        after = batch[:2].records
        is_divided = len(held) % 2 == 1 and layout == "interleaved"
        if layout == "auto":
            is_divided = len(paired(held[-1:], held[-3:-1].records, after).starts) > 0
        if is_divided:
            batch = Sequences.join([held[-1:], batch])
            held, after = Sequences(held[:-1].records, held.left_out), batch[:2].records
        yield paired(held, before, after)
        held, before = batch, held[-2:].records
    if held is not None:
        yield paired(held, before, NO_READS)


def refusing_separated_mates(batches: Iterable[Fragments]) -> Iterator[Fragments]:
    """Mates that are not side by side would get calls of their own, and stop being a pair."""
    seen: dict[int, set[str]] = {1: set(), 2: set()}
    for batch in batches:
        numbers = batch.numbers * ~batch.is_paired
        for number, names in seen.items():
            lone, others = np.flatnonzero(numbers == number), seen[3 - number]
            if len(lone) and (len(names) < REMEMBERED or others):
                records = batch.reads.records
                own = [re.sub(f"[./]{number}$", "", name) for name in records.select(lone).names()]
                if apart := [at for at, name in zip(lone, own, strict=True) if name in others]:
                    raise SeqgrainError(
                        f"{records.describe(int(apart[0]))}: its mate is not beside it. Give a "
                        "file of mates with --mates, or bring those of a BAM file together with "
                        "`samtools collate`. If these are not pairs, pass --layout single"
                    )
                names.update(own[: max(REMEMBERED - len(names), 0)])
        yield batch
