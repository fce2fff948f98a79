"""Chooses the pairs to train on from families of homologues."""

from dataclasses import replace

import numpy as np

from .._arrays import Integers
from ..data.aligned import AlignedPairs
from ..data.reading_alignments import ReadOptions, batches_of
from ..data.reading_sequences import Borrowed, Paired, read_sequences
from ..data.sequences import Sequences
from ..errors import SeqgrainError
from ..files import sources
from ..files.left_out import LeftOut
from ..files.sources import InMemory, Source


def _families(source: Source, options: ReadOptions) -> tuple[Sequences, Integers]:
    """All the sequences, and the number in each family. An alignment or a file is a family."""
    is_plain = isinstance(source, InMemory) and all(
        sources.as_text(item) is not None for item in source.items[:1]
    )
    if is_plain or isinstance(source, Sequences):
        rows = read_sequences(source)
        if options.pairs and len(rows) % 2:
            raise SeqgrainError(f"{len(rows)} sequences cannot be consecutive pairs")
        return rows, np.full(len(rows) // 2, 2) if options.pairs else np.array([len(rows)])
    batches = batches_of(source, replace(options, unaligned=True), threads=1)
    found = AlignedPairs.join(batches).on_query_strand()
    return Sequences(found.blocks.ungapped(None), found.left_out), found.blocks.depths()


def pairs_within(source: Source, options: ReadOptions) -> Paired:
    """Each family's rows paired off, so that no sequence counts twice. They are paired at random,
    since files are often sorted by subfamily."""
    rows, depths = _families(source, options)
    families = np.repeat(np.arange(len(depths)), depths)
    order = np.lexsort((np.random.PCG64(0).random_raw(len(rows)), families))
    places = np.arange(len(rows)) - np.searchsorted(families, families)
    seconds = np.flatnonzero(places % 2)
    if not len(seconds):
        left_out = f"; left out {rows.left_out}" if rows.left_out.records else ""
        raise SeqgrainError(
            f"{sources.describe(source)}training needs a pair: give two files, or one with two "
            f"sequences or more{left_out}"
        )
    first, second = np.sort([order[seconds - 1], order[seconds]], axis=0)
    unpaired = LeftOut({"rows": {"no partner": len(rows) - 2 * len(seconds)}})
    return Paired.of(replace(rows[first], left_out=rows.left_out + unpaired), rows[second])


def without_stops(proteins: Borrowed) -> Borrowed:
    """A final `*` marks a translation's stop codon, and is no residue."""
    records = proteins.records
    trimmed = records.without_stops()
    stops = LeftOut({"marks": {"final stop": records.letters - trimmed.letters}})
    return Borrowed(trimmed, proteins.left_out + stops, proteins.bare) if stops else proteins
