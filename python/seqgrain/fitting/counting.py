"""Counts the alignments of a source."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from .. import _native
from .._work import Progress, spread, workers
from ..data import alphabets
from ..data.aligned import AlignedPairs
from ..data.reading_alignments import ReadOptions, batches_of, file_batches
from ..errors import SeqgrainError
from ..files import sources
from ..files.formats import PathLike, shown_input
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import AlignmentSource, Files, SequenceSource, Source
from .counts import SubstitutionCounts

if TYPE_CHECKING:
    from concurrent.futures import Executor


# Rows whose identity leads chance by less than this share of the way to 100% are refused as
# unrelated, once there are this many columns. Proteins at 15% identity still pass.
LEAST_LEAD, FEWEST_COLUMNS_TO_REFUSE = 0.05, 50


@dataclass(frozen=True)
class CountOptions:
    """The keywords of `count_substitutions`."""

    reading: ReadOptions
    alphabet: str | None
    groups: Sequence[Hashable] | None
    executor: Executor | None
    threads: int | None
    progress: bool | None

    @property
    def given(self) -> list[str]:
        """The names of those that cannot apply to counts already made."""
        own = {
            "alphabet": self.alphabet,
            "groups": self.groups is not None,
            "executor": self.executor,
            "pairs": self.reading.pairs,
            "primary_only": not self.reading.primary_only,
        }
        return [name for name, value in own.items() if value] + self.reading.for_files


class NamedCounts(NamedTuple):
    counts: SubstitutionCounts
    name: str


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
        batches, place = file_batches(part, options, threads, species_met), f"{shown_input(part)}, "
    with Progress(progress, "counting", "letters") as advance:
        for batch in batches:
            lone = int((batch.blocks.depths() < 2).sum())
            left_out += batch.left_out + LeftOut({"records": {"only one row": lone}})
            if not len(batch):
                continue
            letters = letters or batch.alphabet
            done = total.alignments if total else 0
            tallies = _native.count_blocks(
                batch.blocks,
                workers(threads),
                spellings=alphabets.spellings(letters),
                groups=members,
                place=place,
                first=done,
            )
            counts = SubstitutionCounts.from_tallies(letters, tallies, grouped=members is not None)
            total = total + counts if total else counts
            advance(batch.blocks.letters)
    return _Part(total, left_out, species_met)


def count_substitutions(
    source: AlignmentSource,
    *,
    alphabet: str | None = None,
    groups: Sequence[Hashable] | None = None,
    species: Sequence[str] = (),
    pairs: bool = False,
    reference: SequenceSource | None = None,
    primary_only: bool = True,
    min_mapq: int | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> SubstitutionCounts:
    """Counts the aligned letters and gaps of files, in flat memory, or of alignments in memory.

    Args:
        source: Alignments, as for `read_alignments`.
        alphabet: "dna", "protein" or the letters. By default it is judged from the first rows.
        groups: A label for each alignment. Those with one label are one unit of evidence. The files
            are then read whole.
        species: Keeps only these rows, in this order. "hg38" also names "hg38.chr1".
        pairs: FASTA records are consecutive pairs, not one multiple alignment.
        reference: The genome, for SAM and PAF whose tags do not spell it out.
        primary_only: Leaves out secondary alignments, duplicates and reads that failed QC.
        min_mapq: Leaves out reads mapped less surely: 1 by default, or 0 without `primary_only`.
        executor: Counts each file as a separate job, in other processes or on a cluster.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        Counts, which can be added together and given to `fit_matrix`.

    Raises:
        SeqgrainError: If the input is bad, or holds no alignments.

    Examples:
        >>> sg.count_substitutions([("AC-T", "ACGT"), ("GG", "GA")]).columns
        5
    """
    reading = ReadOptions(species, pairs, reference, primary_only, min_mapq)
    return _count(
        sources.resolve(source),
        CountOptions(reading, alphabet, groups, executor, threads, progress),
    )


def _count(found: Source, how: CountOptions) -> SubstitutionCounts:
    letters = alphabets.resolve(how.alphabet) if how.alphabet else None
    options, groups, executor = how.reading, how.groups, how.executor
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
        parts = [whole := AlignedPairs.join(batches_of(found, options, how.threads))]
        members, options = None if groups is None else _members(groups, len(whole)), ReadOptions()
    work = partial(
        _count_part,
        options=options,
        letters=letters,
        members=members,
        threads=how.threads,
        progress=how.progress,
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


def _chance_identity(counts: SubstitutionCounts) -> float:
    table = counts.table
    return float((((table.sum(0) + table.sum(1)) / (2 * table.sum())) ** 2).sum())


def usable_counts(source: AlignmentSource | SubstitutionCounts, how: CountOptions) -> NamedCounts:
    """The counts of a source, checked to be those of real alignments, and its name."""
    if isinstance(source, SubstitutionCounts):
        if how.given:
            raise SeqgrainError(
                f"{how.given[0]} applies when counting; pass it to count_substitutions"
            )
        if not source.columns:
            raise SeqgrainError(nothing_usable(source.left_out))
        if (
            source.columns >= FEWEST_COLUMNS_TO_REFUSE
            and source.identity < _chance_identity(source) - LEAST_LEAD
        ):
            raise SeqgrainError(
                f"these counts have {source.identity:.0%} identity, which is less than chance "
                "gives; are the rows and columns in the same order?"
            )
        return NamedCounts(source, "")
    found = sources.resolve(source)
    counts, place = _count(found, how), sources.describe(found)
    columns = counts.columns
    if not columns:
        raise SeqgrainError(f"{place}{nothing_usable(counts.left_out)}")
    # Rows that are unaligned or unrelated match about as often as chance says.
    chance = _chance_identity(counts)
    # A small family of distant proteins has gaps, and gets the benefit of its noise.
    noise = 0.0 if counts.gap_columns else math.sqrt(chance * abs(1 - chance) / columns)
    margin = LEAST_LEAD * (1 - chance) + noise
    identity = counts.identity
    if columns >= FEWEST_COLUMNS_TO_REFUSE and identity < min(chance + margin, 0.95):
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
    return NamedCounts(counts, sources.name_of(found))
