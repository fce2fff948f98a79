"""The pairs to train on, and their choice from families of homologues."""

from dataclasses import dataclass, replace

import numpy as np

from .._arrays import Integers
from .._tables import counted
from ..data.aligned import AlignedPairs
from ..data.reading_alignments import ReadOptions, batches_of
from ..data.reading_sequences import Borrowed, Paired, read_sequences
from ..data.sequences import Sequences
from ..errors import SeqgrainError
from ..files import sources
from ..files.left_out import LeftOut
from ..files.sources import InMemory, Source


@dataclass(frozen=True)
class Sampling:
    """How `train_matrix` made pairs of two sources that were not paired.

    Attributes:
        side: The source that was cut into pieces: "targets" or "queries".
        letters: All the letters of that source.
        sampled_letters: Those in the sample.
        pieces: The pieces in the sample.
        placed: Those that were found in the other source. Each is one pair.
    """

    side: str
    letters: int
    sampled_letters: int
    pieces: int
    placed: int

    def __str__(self) -> str:
        other = "targets" if self.side == "queries" else "queries"
        return (
            f"sampled {self.sampled_letters:,} of the {self.side}' {self.letters:,} letters, and "
            f"found {self.placed:,} of those {counted(self.pieces, 'piece')} in the {other}"
        )


@dataclass(frozen=True)
class Pairing:
    """Pairs to train on.

    Attributes:
        starts: If the targets are parts of one source, where in it each starts.
        in_step: Whether the input was paired already.
    """

    sides: Paired
    sampling: Sampling | None = None
    starts: list[int] | None = None
    in_step: bool = False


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


def pairs_within(source: Source, options: ReadOptions) -> Pairing:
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
    sides = Paired.of(replace(rows[first], left_out=rows.left_out + unpaired), rows[second])
    return Pairing(sides, in_step=bool((depths == 2).all()))


def without_stops(proteins: Borrowed) -> Borrowed:
    """A final `*` marks a translation's stop codon, and is no residue."""
    records = proteins.records
    trimmed = records.without_stops()
    stops = LeftOut({"marks": {"final stop": records.letters - trimmed.letters}})
    return Borrowed(trimmed, proteins.left_out + stops, proteins.bare) if stops else proteins
