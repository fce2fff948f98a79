"""Alignments from any source, whole or in batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import _native
from ..errors import SeqgrainError, whole_number
from ..files import sources
from ..files.background import BATCH_BYTES, in_background
from ..files.formats import PathLike
from ..files.left_out import LeftOut
from ..files.sources import AlignmentSource, Files, InMemory, SequenceSource, Source
from .aligned import AlignedPairs, check_rows_suffice
from .reading_sequences import read_sequences


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `read_alignments`, checked.

    Attributes:
        unaligned: Takes rows of any length, for a caller who wants only their letters.
    """

    species: Sequence[str] = ()
    pairs: bool = False
    reference: SequenceSource | None = None
    primary_only: bool = True
    min_mapq: int | None = None
    unaligned: bool = False

    def __post_init__(self) -> None:
        given = self.species
        species = tuple(given.split(",") if isinstance(given, str) else given or ())
        if len(species) == 1 or len(set(species)) < len(species):
            raise SeqgrainError(f"name two different species or more to compare, not {[*species]}")
        if self.min_mapq is not None:
            whole_number("min_mapq", self.min_mapq, 0, 255)
        object.__setattr__(self, "species", species)
        if self.reference is not None:
            object.__setattr__(self, "reference", sources.resolve(self.reference))

    @property
    def for_files(self) -> list[str]:
        """The names of the options given that only a file can follow."""
        given = {
            "species": bool(self.species),
            "reference": self.reference is not None,
            "min_mapq": self.min_mapq is not None,
        }
        return [name for name, is_given in given.items() if is_given]

    def with_reference_loaded(self) -> ReadOptions:
        """So that it is read once for all the files, as a pipe must be."""
        if self.reference is None:
            return self
        return replace(self, reference=read_sequences(self.reference))

    def check_species(self, met: set[str], files: Files) -> None:
        """A species may be missing from some files, but not from all."""
        for species in self.species:
            if species not in met:
                others = ", ".join(sorted(met)) or "none"
                raise SeqgrainError(f'{files}: has no rows of "{species}"; it has {others}')


def file_batches(
    path: PathLike, options: ReadOptions, threads: int | None, species_met: set[str]
) -> Iterator[AlignedPairs]:
    """One batch or more. At its end, adds the file's species to `species_met`."""
    genome = None if options.reference is None else read_sequences(options.reference).records
    # Secondary alignments have a MAPQ of 0, so whoever asks for them wants those too.
    min_mapq = int(options.primary_only) if options.min_mapq is None else options.min_mapq

    def read() -> Iterator[AlignedPairs]:
        reader = _native.AlignmentReader(
            path,
            species=options.species,
            pairs=bool(options.pairs),
            primary_only=bool(options.primary_only),
            min_mapq=min_mapq,
            unaligned=options.unaligned,
            reference=None if genome is None else _native.Reference(genome),
            read_ahead=threads != 1,
        )
        is_first = True
        while True:
            batch = AlignedPairs(reader.read(size=BATCH_BYTES), LeftOut(reader.take_left_out()))
            if len(batch) or batch.left_out or is_first:
                yield batch
            if not len(batch):
                return species_met.update(reader.species_met())
            is_first = False

    return in_background(read(), threads)


def batches_of(source: Source, options: ReadOptions, threads: int | None) -> Iterator[AlignedPairs]:
    if not isinstance(source, Files):
        yield _in_memory(source, options)
        return
    options, left_out = options.with_reference_loaded(), source.left_out
    species_met: set[str] = set()
    for path in source.paths:
        for batch in file_batches(path, options, threads, species_met):
            yield replace(batch, left_out=batch.left_out + left_out)
            left_out = LeftOut()
    options.check_species(species_met, source)


def _in_memory(source: Source, options: ReadOptions) -> AlignedPairs:
    if options.for_files:
        raise SeqgrainError(f"{options.for_files[0]} applies to files, not to alignments in memory")
    if isinstance(source, AlignedPairs):
        return source
    if not isinstance(source, InMemory):
        source = sources.collection(source)
    items = source.items
    if items and hasattr(items[0], "rows"):
        items = tuple(getattr(item, "rows", item) for item in items)
    if items and isinstance(items[0], np.ndarray) and items[0].dtype.kind in "iuf":
        raise SeqgrainError("for a table of counts, use SubstitutionCounts.from_table")
    if not items or sources.as_text(items[0]) is None:
        return AlignedPairs.from_rows(items)
    check_rows_suffice(source.whole, items)
    rows = sources.texts_of(items, "row")
    if options.pairs and len(rows) % 2:
        raise SeqgrainError(f"{len(rows)} rows cannot be consecutive pairs")
    blocks = list(zip(rows[::2], rows[1::2], strict=True)) if options.pairs else [rows]
    return AlignedPairs(_native.Blocks.of(blocks, source.names))


def stream_alignments(
    source: AlignmentSource,
    *,
    species: Sequence[str] = (),
    pairs: bool = False,
    reference: SequenceSource | None = None,
    primary_only: bool = True,
    min_mapq: int | None = None,
    threads: int | None = None,
) -> Iterator[AlignedPairs]:
    """Reads alignments in batches of about 2 MB, as `read_alignments` would read them whole.

    Args:
        source: As for `read_alignments`.
        species: Keeps only these rows, in this order. "hg38" also names "hg38.chr1".
        pairs: FASTA records are consecutive pairs, not one multiple alignment.
        reference: The genome, for SAM and PAF whose tags do not spell it out.
        primary_only: Leaves out secondary alignments, duplicates and reads that failed QC.
        min_mapq: Leaves out reads mapped less surely: 1 by default, or 0 without `primary_only`.
        threads: Unless this is 1, the files are decompressed and parsed while you work.

    Returns:
        One batch or more, each with its own part of the account in `left_out`.

    Raises:
        SeqgrainError: When a bad record is reached. The message names its file and the cause.

    Examples:
        >>> sum(len(batch) for batch in sg.stream_alignments("examples/hayasaka.afa"))
        1
    """
    options = ReadOptions(species, pairs, reference, primary_only, min_mapq)
    return batches_of(sources.resolve(source), options, threads)


def read_alignments(
    source: AlignmentSource,
    *,
    species: Sequence[str] = (),
    pairs: bool = False,
    reference: SequenceSource | None = None,
    primary_only: bool = True,
    min_mapq: int | None = None,
) -> AlignedPairs:
    """Reads aligned FASTA, MAF, AXT, SAM, BAM, PAF, Stockholm, Clustal or PHYLIP.

    Args:
        source: A file, a folder, a pattern or a list of those, compressed or not; the rows of one
            alignment; or a collection of alignments.
        species: Keeps only these rows, in this order. "hg38" also names "hg38.chr1".
        pairs: FASTA records are consecutive pairs, not one multiple alignment.
        reference: The genome, for SAM and PAF whose tags do not spell it out.
        primary_only: Leaves out secondary alignments, duplicates and reads that failed QC.
        min_mapq: Leaves out reads mapped less surely: 1 by default, or 0 without `primary_only`.

    Returns:
        The alignments, with their names and coordinates.

    Raises:
        SeqgrainError: If a file is missing or damaged. The message names the record and the cause.

    Examples:
        >>> sg.read_alignments([("AC-T", "ACGT")]).targets[0]
        'ACT'
    """
    options = ReadOptions(species, pairs, reference, primary_only, min_mapq)
    return AlignedPairs.join(batches_of(sources.resolve(source), options, threads=1))
