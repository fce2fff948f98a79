"""Orients files of reads, in flat memory."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..choices import SequenceFormat
from ..data.sequences import Sequences
from ..errors import SeqgrainError
from ..files.formats import PathLike
from ..files.writer import Writable, Writer, stream
from .calls import StrandCalls, oriented
from .deciding import Caller
from .evidence import Mask
from .inputs import Inputs, refusing_separated_mates
from .pairs import Fragments
from .stretches import Weigher
from .summary import Summary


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
    summary = Summary(libraries=weigher.libraries, is_pooled=caller.pool)
    paths = {name: path for name, path in outputs._asdict().items() if path}

    def step(batch: _Called) -> tuple[Writable, ...]:
        calls, is_second = batch.calls, batch.fragments.is_second
        if (outputs.mates or outputs.undecided_mates) and not batch.fragments.is_paired.all():
            lone = batch.fragments.reads.records.describe(int(batch.fragments.is_paired.argmin()))
            raise SeqgrainError(
                f"{lone}: has no mate, so two outputs would be out of step; use one"
            )
        summary.count(calls.strand, calls.reason_codes, calls.read_counts)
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
