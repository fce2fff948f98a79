"""Orients a file of reads, in flat memory."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np

from .. import _native
from .._output import PathLike, writing
from .._work import Progress, workers
from ..data.alphabets import DNA
from ..data.sequences import expect_alphabet, read_sequences, stream_sequences
from .orienting import NUMBERS, REASONS, Model, call_strands


def orient_file(
    path: PathLike,
    output: PathLike,
    model: Model,
    *,
    undecided: PathLike | None,
    table: PathLike | None,
    pool: bool,
    confidence: float,
    threads: int | None,
    progress: bool | None,
) -> Counter[int]:
    """Returns the number of reads of each strand. Pooling holds all the reads at once."""
    totals: Counter[int] = Counter()
    with ExitStack() as stack:
        write = stack.enter_context(writing(output, threads))
        write_undecided, write_table = (
            stack.enter_context(writing(extra, threads)) if extra else None
            for extra in (undecided, table)
        )
        tell = stack.enter_context(Progress(progress, "orienting", "reads"))
        batches: Iterable[_native.Records] = (
            [read_sequences(path)._records] if pool else stream_sequences(path, threads)
        )
        if write_table:
            write_table("\t".join(["read", "strand", *NUMBERS, "reason\n"]).encode())
        for records in batches:
            if not totals:
                expect_alphabet(records, DNA, "orienting")
            calls = call_strands(records, model, pool, confidence, workers(threads, tell))
            write(_native.format_oriented(records, calls.strand, True, not undecided))
            if write_undecided:
                write_undecided(_native.format_oriented(records, calls.strand, False, True))
            if write_table:
                numbers = [getattr(calls, name) for name in NUMBERS]
                write_table(
                    _native.format_calls(records, calls.strand, numbers, calls._reasons, REASONS)
                )
            totals.update(dict(enumerate(np.bincount(calls.strand + 1).tolist(), -1)))
    return totals
