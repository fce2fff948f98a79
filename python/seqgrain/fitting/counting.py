"""Counts the alignments of a source."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from .. import _native
from .._output import PathLike
from .._work import Progress, spread, workers
from ..data import alphabets
from ..data.aligned import (
    AlignmentSource,
    ReadOptions,
    check_species,
    read_alignments,
    stream_alignments,
)
from ..data.sources import describe_source, paths_in
from ..errors import SeqgrainError
from .counts import SubstitutionCounts

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack

SAMPLE_BYTES = 1 << 18


def _count_batches(
    batches: Iterable[_native.Blocks],
    place: str,
    letters: str | None,
    threads: int | None,
    progress: bool | None,
    members: list[list[int]] | None,
) -> SubstitutionCounts | None:
    """`members` lists each group's alignments, where there is only one batch."""
    total = None
    with Progress(progress, "counting", "letters") as tell:
        for blocks in batches:
            letters = letters or alphabets.guess(blocks.sample(SAMPLE_BYTES))
            done = total.alignments if total else 0
            tallies = _native.count_blocks(
                blocks, alphabets.spellings(letters), members, place, done, workers(threads)
            )
            counts = SubstitutionCounts._from_native(letters, tallies, members is not None)
            total = total + counts if total else counts
            tell(blocks.letters)
    return total


def _count_part(
    part: PathLike | _native.Blocks, options: ReadOptions, **how: Any
) -> tuple[SubstitutionCounts | None, list[dict[str, str]]]:
    """The counts, and the wanted species that the part lacks."""
    absent: list[dict[str, str]] = []
    if isinstance(part, _native.Blocks):
        return _count_batches([part], "", **how), absent
    return _count_batches(
        stream_alignments(part, how["threads"], absent, **options), f"{part}, ", **how
    ), absent


def count_substitutions(
    source: AlignmentSource,
    *,
    alphabet: str | None = None,
    groups: Sequence[Hashable] | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ReadOptions],
) -> SubstitutionCounts:
    """Counts the aligned letters and gaps of files, in flat memory, or of alignments in memory.

    Args:
        alphabet: "dna", "protein" or the letters. By default it is judged from the first rows.
        groups: A label for each alignment. Alignments with one label are one unit of evidence.
            The files are then read whole.
        executor: Counts each file as a separate job.
        options: The keywords of `read_alignments`.
    """
    if unknown := set(options) - set(ReadOptions.__annotations__):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    letters = alphabets.resolve(alphabet) if alphabet else None
    paths = paths_in(source) if groups is None else None
    parts: list[Any] = paths or [read_alignments(source, **options)._blocks]
    members = None if groups is None else _members(groups, len(parts[0]))
    work = partial(
        _count_part,
        options=options,
        letters=letters,
        threads=threads,
        progress=progress,
        members=members,
    )
    total, absent = None, []
    for part, (counts, lacking) in zip(parts, spread(executor, work, parts), strict=True):
        absent += lacking
        if counts and total and counts.alphabet != total.alphabet:
            raise SeqgrainError(
                f"{part}: has the letters {counts.alphabet}, but the files before it "
                f"have {total.alphabet}"
            )
        if counts:
            total = total + counts if total else counts
    check_species(absent)
    if total is None:
        raise SeqgrainError(f"{describe_source(source)}no usable columns: there are no alignments")
    return total


def _members(groups: Sequence[Hashable], alignments: int) -> list[list[int]]:
    if len(groups) != alignments:
        raise SeqgrainError(f"{len(groups)} group labels for {alignments} alignments")
    members: dict[Hashable, list[int]] = {}
    for index, label in enumerate(groups):
        if label != label:
            raise SeqgrainError(f"the group label of alignment {index + 1} is {label}")
        members.setdefault(label, []).append(index)
    return list(members.values())


def usable_counts(source: Any, **options: Any) -> SubstitutionCounts:
    """The counts of a source, checked to be those of real alignments."""
    if isinstance(source, SubstitutionCounts):
        counts = source
        if given := [
            name for name, value in options.items() if value and name not in ("threads", "progress")
        ]:
            raise SeqgrainError(f"{given[0]} applies when counting; pass it to count_substitutions")
    else:
        counts = count_substitutions(source, **options)
    place, table, columns = describe_source(source), counts.table, counts.columns
    if not columns:
        raise SeqgrainError(
            f"{place}no usable columns ({counts.describe()}); an alignment needs two rows"
        )
    # Unaligned sequences of one length match about as often as chance says.
    chance = float((((table.sum(0) + table.sum(1)) / (2 * columns)) ** 2).sum())
    doubt = 0.05 * (1 - chance) + math.sqrt(chance * abs(1 - chance) / columns)
    identity = table.trace() / columns
    if (
        counts is not source
        and not counts.gap_columns
        and columns >= 50
        and identity < min(chance + doubt, 0.95)
    ):
        raise SeqgrainError(
            f"{place}the sequences look unaligned: no gaps, and {identity:.0%} identity "
            f"where chance gives {chance:.0%}. `seqgrain train` (train_matrix) learns from "
            "unaligned sequences"
        )
    return counts
