"""Orients files of reads, in flat memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..choices import SequenceFormat
from ..data.reading_sequences import Borrowed, read_sequences, stream_sequences
from ..data.sequences import Sequences
from ..files.background import in_background
from ..files.formats import PathLike
from ..files.sources import Files
from ..files.writer import Writable, Writer, stream
from .calls import StrandCalls, oriented
from .deciding import Caller
from .evidence import Mask
from .pairs import Fragments, from_one_stream, from_two_files, refusing_separated_mates
from .stretches import Weigher
from .summary import Summary


class Inputs(NamedTuple):
    reads: Files
    mates: Files | None = None
    interleaved: bool = False

    def batches(self, threads: int | None) -> Iterator[Fragments]:
        if self.mates:
            return in_background(from_two_files(self.reads, self.mates, threads), threads)
        batches = stream_sequences(self.reads, threads=threads)
        return from_one_stream(batches, interleaved=self.interleaved)

    def whole(self) -> Iterator[Fragments]:
        if self.mates:
            return iter([Fragments.of_both(Borrowed.of(self.reads), Borrowed.of(self.mates))])
        return from_one_stream([read_sequences(self.reads)], interleaved=self.interleaved)


class Outputs(NamedTuple):
    """Mates with no file of their own follow their reads, and undecided reads stay in place."""

    reads: PathLike
    mates: PathLike | None
    undecided: PathLike | None
    undecided_mates: PathLike | None
    table: PathLike | None
    summary: PathLike | None


@dataclass(frozen=True)
class _Called:
    fragments: Fragments
    calls: StrandCalls

    def __len__(self) -> int:
        return len(self.calls)


def orient_files(
    inputs: Inputs,
    outputs: Outputs,
    caller: Caller,
    *,
    adapt: bool,
    mark: bool,
    format: SequenceFormat | None,
    threads: int | None,
    progress: bool | None,
) -> Summary:
    """Pooling holds all the reads at once."""
    weigher = Weigher[Fragments](caller.model, adapt, caller.how)
    summary = Summary(libraries=weigher.libraries)
    paths = {name: path for name, path in outputs._asdict().items() if path}

    def step(batch: _Called) -> tuple[Writable, ...]:
        calls, is_second = batch.calls, batch.fragments.is_second
        summary.count(calls.strand[~is_second], calls.reason_codes[~is_second])
        summary.pairs += int(is_second.sum())
        summary.left_out += calls.left_out
        reads = oriented(batch.fragments, calls.strand, mark=mark)
        apart = (calls.strand == 0) & bool(outputs.undecided)
        own_file = is_second & np.where(apart, bool(outputs.undecided_mates), bool(outputs.mates))
        masks = {
            "reads": ~apart & ~own_file,
            "mates": ~apart & own_file,
            "undecided": apart & ~own_file,
            "undecided_mates": apart & own_file,
        }
        others: dict[str, Writable] = {"table": calls, "summary": summary}
        return tuple(_some(reads, masks[name]) if name in masks else others[name] for name in paths)

    writers = [
        Writer(path, None if name in ("table", "summary") else format, threads=threads)
        for name, path in paths.items()
    ]
    checked = map(_of_letters, inputs.whole() if caller.pool else inputs.batches(threads))
    batches = refusing_separated_mates(checked)
    called = (_Called(*found) for found in caller.called(batches, weigher))
    stream(called, step, *writers, threads=threads, progress=progress)
    return summary


def _of_letters(fragments: Fragments) -> Fragments:
    """The readers have dropped gaps and the like. This refuses any other symbol."""
    fragments.reads.only_letters()
    return fragments


def _some(reads: Sequences, mask: Mask) -> Sequences:
    return reads if mask.all() else reads[mask]
