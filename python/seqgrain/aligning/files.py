"""Aligns files record by record, in flat memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..data.reading_sequences import (
    Borrowed,
    Paired,
    SequenceFiles,
    only_sequence,
    stream_sequences,
)
from ..data.sequences import Sequences
from ..errors import SeqgrainError
from ..files.background import BATCH_BYTES, in_background
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import Files
from ..files.writer import Writer, stream
from .results import Alignments

Side = Literal["target", "query"]
_HINT = "to use one sequence in every pair, pass --one-target or --one-query"


@dataclass
class Totals:
    pairs: int = 0
    unproven: int = 0
    reversed: int = 0
    left_out: LeftOut = NOTHING


def _check_counts(targets: Files, queries: Files) -> None:
    """Refuses files with unequal record counts before any work, if they can be read twice."""
    if targets.can_be_reread and queries.can_be_reread:
        first, second = (
            sum(map(len, stream_sequences(files, threads=1))) for files in (targets, queries)
        )
        if first != second:
            raise SeqgrainError(
                f"unequal record counts: {targets} has {first:,} and {queries} has {second:,}; "
                f"{_HINT}"
            )


def _borrowed(batch: Sequences) -> Borrowed:
    return Borrowed(batch.records, batch.left_out)


def _in_step(targets: Files, queries: Files, threads: int | None) -> Iterator[Paired]:
    """Either side may be much the longer, so each is limited in bytes."""
    partners = SequenceFiles(queries, threads)
    for batch in SequenceFiles(targets, threads):
        done, left_out = 0, batch.left_out
        while done < len(batch) or left_out:
            own = partners.read(4 * BATCH_BYTES, len(batch) - done) if len(batch) else batch[:0]
            if len(batch) and not len(own):
                raise SeqgrainError(f"unequal record counts: {queries} ends first; {_HINT}")
            part = batch[done : done + len(own)]
            yield Paired(Borrowed(part.records, left_out), _borrowed(own))
            done, left_out = done + len(own), NOTHING
    if len(rest := partners.read(most=1)):
        raise SeqgrainError(f"unequal record counts: {targets} ends first; {_HINT}")
    yield Paired(_borrowed(rest[:0]), _borrowed(rest))


def _with_one(one: Files, many: Files, single: Side, threads: int | None) -> Iterator[Paired]:
    sequence = only_sequence(one)
    shared = Borrowed(sequence.records, sequence.left_out, bare=True)
    for batch in map(_borrowed, SequenceFiles(many, threads)):
        yield Paired(shared, batch) if single == "target" else Paired(batch, shared)
        shared = Borrowed(sequence.records, bare=True)


def align_files(
    targets: Files,
    queries: Files,
    align: Callable[[Borrowed, Borrowed], Alignments],
    output: Writer,
    *,
    single: Side | None,
    threads: int | None,
    progress: bool | None,
) -> Totals:
    """`single` is the side, if any, whose one record is in every pair."""
    totals = Totals()

    def batches() -> Iterator[Paired]:
        if single is None:
            _check_counts(targets, queries)
            found = _in_step(targets, queries, threads)
        else:
            one, many = (targets, queries) if single == "target" else (queries, targets)
            found = _with_one(one, many, single, threads)
        for batch in in_background(found, threads):
            totals.left_out += batch.left_out
            if len(batch):
                yield batch
        if not totals.pairs:
            raise SeqgrainError(f"{queries if single == 'target' else targets}: holds no sequences")

    def step(batch: Paired) -> Alignments:
        hits = align(batch.targets, batch.queries)
        totals.pairs += len(hits)
        totals.unproven += int((~hits.optimal).sum())
        totals.reversed += hits.strands.count("-") if hits.stranded else 0
        return hits

    stream(batches(), step, output, progress=progress)
    return totals
