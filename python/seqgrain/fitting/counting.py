"""Counts the alignments of a source."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from .. import _native
from .._work import Progress, spread, workers
from ..data import alphabets
from ..data.aligned import AlignedPairs
from ..data.reading_alignments import ReadOptions, batches_of, file_batches
from ..errors import SeqgrainError
from ..files import sources
from ..files.formats import PathLike, shown
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import AlignmentSource, Files, SequenceSource
from .counts import SubstitutionCounts

if TYPE_CHECKING:
    from concurrent.futures import Executor


@dataclass(frozen=True)
class _Part:
    """What one file gave. `counts` is None if it has no alignments."""

    counts: SubstitutionCounts | None
    left_out: LeftOut
    species_met: set[str]


def _count_part(
    part: PathLike | AlignedPairs,
    *,
    options: ReadOptions,
    letters: str | None,
    members: list[list[int]] | None,
    threads: int | None,
    progress: bool | None,
) -> _Part:
    """`members` lists each group's alignments, where those are in memory."""
    total, left_out = None, NOTHING
    species_met: set[str] = set()
    batches: Iterable[AlignedPairs]
    if isinstance(part, AlignedPairs):
        batches, place = [part], ""
    else:
        batches, place = file_batches(part, options, threads, species_met), f"{shown(part)}, "
    with Progress(progress, "counting", "letters") as tell:
        for batch in batches:
            lone = int((batch.blocks.depths() < 2).sum())
            left_out += batch.left_out + LeftOut({"records": {"only one row": lone}})
            if not len(batch):
                continue
            letters = letters or batch.alphabet
            done = total.alignments if total else 0
            tallies = _native.count_blocks(
                batch.blocks, alphabets.spellings(letters), members, place, done, workers(threads)
            )
            counts = SubstitutionCounts._from_native(letters, tallies, members is not None)
            total = total + counts if total else counts
            tell(batch.blocks.letters)
    return _Part(total, left_out, species_met)


def count_substitutions(
    source: AlignmentSource,
    *,
    alphabet: str | None = None,
    groups: Sequence[Hashable] | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    species: Sequence[str] = (),
    pairs: bool = False,
    reference: SequenceSource | None = None,
    primary_only: bool = True,
    min_mapq: int | None = None,
) -> SubstitutionCounts:
    """Counts the aligned letters and gaps of files, in flat memory, or of alignments in memory.

    Args:
        alphabet: "dna", "protein" or the letters. By default it is judged from the first rows.
        groups: A label for each alignment. Alignments with one label are one unit of evidence.
            The files are then read whole.
        executor: Counts each file as a separate job.
    """
    letters = alphabets.resolve(alphabet) if alphabet else None
    found = sources.resolve(source)
    options = ReadOptions(species, pairs, reference, primary_only, min_mapq)
    parts: Sequence[PathLike | AlignedPairs]
    members, left_out = None, NOTHING
    if isinstance(found, Files) and groups is None:
        parts, left_out = found.paths, found.left_out
        # Workers elsewhere read the reference's files for themselves, if it is in files.
        if not (
            executor and isinstance(options.reference, Files) and options.reference.can_be_reread
        ):
            options = options.with_reference_loaded()
    else:
        parts = [whole := AlignedPairs.join(batches_of(found, options, threads))]
        members, options = None if groups is None else _members(groups, len(whole)), ReadOptions()
    work = partial(
        _count_part,
        options=options,
        letters=letters,
        members=members,
        threads=threads,
        progress=progress,
    )
    total = None
    species_met: set[str] = set()
    for part, result in zip(parts, spread(executor, work, parts), strict=True):
        counts, left_out = result.counts, left_out + result.left_out
        species_met |= result.species_met
        if counts and total and counts.alphabet != total.alphabet:
            raise SeqgrainError(
                f"{part}: has the letters {counts.alphabet}, but the files before it "
                f"have {total.alphabet}"
            )
        if counts:
            total = total + counts if total else counts
    if total is None and not left_out.records:
        raise SeqgrainError(f"{sources.describe(found)}no usable columns: there are no alignments")
    if isinstance(found, Files) and (total or species_met):
        options.check_species(species_met, found)
    if total is None:
        raise SeqgrainError(f"{sources.describe(found)}{nothing_usable(left_out)}")
    return replace(total, left_out_of_files=left_out)


def nothing_usable(left_out: LeftOut) -> str:
    """Why there is nothing to count, and what would help."""
    advice = {
        "unmapped": "map the reads first, or learn from them and a reference with `seqgrain train`",
        "low MAPQ": "--min-mapq 0 (min_mapq=0) keeps reads of any MAPQ",
        "secondary": "--all-alignments (primary_only=False) keeps secondary alignments",
        "duplicate": "--all-alignments (primary_only=False) keeps duplicates",
        "failed QC": "--all-alignments (primary_only=False) keeps reads that failed QC",
        "only one row": "an alignment needs two rows",
    }
    commonest = max(left_out.records, key=left_out.records.__getitem__, default="")
    return f"no usable columns: left out {left_out}" + (
        f"; {advice[commonest]}" if commonest in advice else ""
    )


def _members(groups: Sequence[Hashable], alignments: int) -> list[list[int]]:
    if len(groups) != alignments:
        raise SeqgrainError(f"{len(groups)} group labels for {alignments} alignments")
    members: dict[Hashable, list[int]] = {}
    for index, label in enumerate(groups):
        if label != label:
            raise SeqgrainError(f"the group label of alignment {index + 1} is {label}")
        members.setdefault(label, []).append(index)
    return list(members.values())


def usable_counts(source: Any, **options: Any) -> tuple[SubstitutionCounts, str]:
    """The counts of a source, checked to be those of real alignments, and its name."""
    if isinstance(source, SubstitutionCounts):
        if given := [
            name for name, value in options.items() if value and name not in ("threads", "progress")
        ]:
            raise SeqgrainError(f"{given[0]} applies when counting; pass it to count_substitutions")
        if not source.columns:
            raise SeqgrainError(nothing_usable(source.left_out))
        return source, ""
    found = sources.resolve(source)
    counts, place = count_substitutions(found, **options), sources.describe(found)
    table, columns = counts.table, counts.columns
    if not columns:
        raise SeqgrainError(f"{place}{nothing_usable(counts.left_out)}")
    # Rows that are unaligned or unrelated match about as often as chance says.
    chance = float((((table.sum(0) + table.sum(1)) / (2 * columns)) ** 2).sum())
    doubt = 0.05 * (1 - chance) + math.sqrt(chance * abs(1 - chance) / columns)
    identity = table.trace() / columns
    if columns >= 50 and identity < min(chance + doubt, 0.95):
        agreement = f"{identity:.0%} identity where chance gives {chance:.0%}"
        if counts.gap_columns:
            raise SeqgrainError(
                f"{place}the rows look unrelated, with {agreement}; are these the right rows, and "
                "for mapped reads the right reference?"
            )
        raise SeqgrainError(
            f"{place}the sequences look unaligned: no gaps, and {agreement}. `seqgrain train` "
            "(train_matrix) learns from unaligned sequences"
        )
    return counts, place.removesuffix(": ")
