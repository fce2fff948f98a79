"""Orients files of reads, in flat memory."""

from dataclasses import dataclass

from ..data.reading_sequences import read_sequences, stream_sequences
from ..data.sequences import Sequences
from ..files.formats import PathLike
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import Files
from ..files.writer import Writable, stream
from .orienting import Model, orient


@dataclass
class Totals:
    sense: int = 0
    flipped: int = 0
    undecided: int = 0
    left_out: LeftOut = NOTHING


def orient_files(
    files: Files,
    output: PathLike,
    model: Model,
    *,
    undecided: PathLike | None,
    table: PathLike | None,
    pool: bool,
    confidence: float,
    threads: int | None,
    progress: bool | None,
) -> Totals:
    """Pooling holds all the reads at once."""
    totals = Totals()

    def step(reads: Sequences) -> tuple[Writable, ...]:
        calls = orient(reads, model, pool, confidence=confidence, threads=threads, progress=False)
        turned, decided = reads.reverse_complement(calls.strand < 0), calls.strand != 0
        totals.sense += int((calls.strand > 0).sum())
        totals.flipped += int((calls.strand < 0).sum())
        totals.undecided += int((~decided).sum())
        totals.left_out += calls.left_out
        results = (turned[decided], turned[~decided]) if undecided else (turned,)
        return (*results, calls) if table else results

    batches = [read_sequences(files)] if pool else stream_sequences(files, threads=threads)
    outputs = [path for path in (output, undecided, table) if path]
    stream(batches, step, *outputs, threads=threads, progress=progress)
    return totals
