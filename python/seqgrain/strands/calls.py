"""The calls of `orient`, and the reads turned by them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats, Selection, frozen, selected
from .._tables import Tabular
from ..choices import Dialect
from ..data.reading_sequences import Borrowed, read_sequences
from ..data.sequences import Sequences
from ..errors import SeqgrainError
from ..files.formats import PathLike, choose_dialect, table_header
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import SequenceSource
from ..files.writer import Encoder, Writable
from .library import Library
from .pairs import Fragments
from .summary import REASONS, Summary

PARTS = "sequence_log_odds", "tail_log_odds", "pool_log_odds", "library_log_odds"
NUMBERS = "probability", "log_odds", *PARTS


@dataclass(frozen=True, eq=False, repr=False)
class StrandCalls(Tabular, Writable):
    """The calls of `orient`, with an entry for each read in each array.

    A slice or a mask gives the calls of those reads. They are saved as "tsv" or "csv".

    Attributes:
        strand: +1 for sense, -1 for antisense, 0 for undecided.
        probability: Of sense, calibrated.
        log_odds: In bits; the sum of the next four. A chain's are its raw log S/R.
        sequence_log_odds: The model's own part, from the sequence. The bundled model is not asked
            about a read whose ends settle it, and gives 0.
        tail_log_odds: The part from a poly(A) tail, which is not sought if primers are enough.
        pool_log_odds: The part from overlapping reads.
        library_log_odds: The part from primers and from the library's direction, less any of the
            model's part that the library gives reason to doubt.
        reason_codes: For seqgrain's own use; see `reasons`.
        read_counts: For seqgrain's own use: 1 for a single read, 2 for a pair's first read, and 0
            for its second.
        name_records: For seqgrain's own use; `to_dict` has the names.
        left_out: What the reads' files held beside them.
        libraries: What was learnt, for each run of reads that are alike.
    """

    strand: NDArray[np.int8]
    probability: Floats
    log_odds: Floats
    sequence_log_odds: Floats
    tail_log_odds: Floats
    pool_log_odds: Floats
    library_log_odds: Floats
    reason_codes: NDArray[np.uint8]
    read_counts: NDArray[np.uint8]
    name_records: _native.Records | None = None
    left_out: LeftOut = NOTHING
    libraries: tuple[Library, ...] = ()

    def __len__(self) -> int:
        return len(self.strand)

    def __getitem__(self, index: Selection) -> StrandCalls:
        if isinstance(index, int | np.integer):
            raise TypeError("select calls by a slice or a mask; for one read, use calls.strand[i]")
        places, names = selected(index, len(self)), self.name_records
        arrays = {
            name: getattr(self, name)
            for name in ("strand", *NUMBERS, "reason_codes", "read_counts")
        }
        chosen: dict[str, Any] = {
            name: frozen(array[places], array.dtype) for name, array in arrays.items()
        }
        return StrandCalls(**chosen, name_records=names.select(places) if names else None)

    def __repr__(self) -> str:
        sense, antisense, undecided = ((self.strand == strand).sum() for strand in (1, -1, 0))
        learnt = f"; {self.libraries[0]}" if len(self.libraries) == 1 else ""
        counts = f"{sense:,} sense, {antisense:,} antisense, {undecided:,} undecided"
        return f"<StrandCalls: {counts}{learnt}>"

    @property
    def reasons(self) -> list[str]:
        """Why each read is undecided, or "" if it is not."""
        return [REASONS[code] for code in self.reason_codes.tolist()]

    def summary(self) -> dict[str, Any]:
        """What was called and learnt, with any advice, as `seqgrain orient --summary` writes it."""
        summary = Summary(self.libraries, self.left_out, is_pooled=bool(self.pool_log_odds.any()))
        summary.count(self.strand, self.reason_codes, self.read_counts)
        return summary.to_dict()

    @overload
    def apply(self, reads: SequenceSource, *, mark: bool = False) -> Sequences: ...
    @overload
    def apply(
        self, reads: SequenceSource, mates: SequenceSource, *, mark: bool = False
    ) -> tuple[Sequences, Sequences]: ...
    def apply(
        self, reads: SequenceSource, mates: SequenceSource | None = None, *, mark: bool = False
    ) -> Sequences | tuple[Sequences, Sequences]:
        """Turns the antisense reads, with their qualities and tags, and swaps antisense pairs.

        Args:
            reads: Those that were called.
            mates: As given to `orient`.
            mark: Adds the tag `or:A:` with `+` for sense, `-` for antisense and `?` for undecided.

        Returns:
            All the reads in their order, or the reads and their mates.

        Raises:
            SeqgrainError: If these do not match the calls or each other, or a tag does not fit.
        """
        first = Borrowed.of(read_sequences(reads))
        if len(first) != len(self):
            raise SeqgrainError(f"{len(first):,} reads for {len(self):,} calls")
        if mates is None:
            fragments = Fragments.by_name(first)
            if (self.read_counts[~fragments.is_paired] == 2).any():
                raise SeqgrainError("these are calls of pairs, so give the mates too")
            return oriented(fragments, self.strand, mark=mark)
        pairs = Fragments.of_both(first, Borrowed.of(read_sequences(mates)))
        pairs.check_names()
        both = oriented(pairs, np.repeat(self.strand, 2), mark=mark)
        return both[::2], both[1::2]

    def to_dict(self) -> dict[str, Any]:
        """The columns of `seqgrain orient --table`, with names where the reads have them."""
        numbers = {name: getattr(self, name) for name in ("strand", *NUMBERS)}
        names = {"read": self.name_records.names()} if self.name_records else {}
        return names | numbers | {"reason": self.reasons}

    def encoder(
        self, path: PathLike, format: str | None, threads: int | None
    ) -> Encoder[StrandCalls]:
        """For seqgrain's own use: what `Writer` needs to write calls to a path."""
        return _CallTable(choose_dialect(path, format))


def oriented(fragments: Fragments, strand: NDArray[np.int8], *, mark: bool) -> Sequences:
    """A pair goes by the `strand` of its first read."""
    strand, is_paired = strand.copy(), fragments.is_paired
    strand[fragments.seconds] = strand[fragments.firsts]
    records = fragments.reads.named_records if mark else fragments.reads.records
    if len(starts := fragments.starts):
        numbers = (fragments.numbers * is_paired).astype(np.uint8)
        records = records.as_pairs(numbers=numbers, swapped=starts[strand[starts] < 0])
    records = records.turned((strand < 0) & ~is_paired)
    marks = strand if mark else (strand * ~is_paired).astype(np.int8)
    return Sequences(records.marked(marks, always=mark), fragments.reads.left_out)


class _CallTable(Encoder[StrandCalls]):
    def __init__(self, dialect: Dialect):
        self._dialect, self._written = dialect, 0
        self._header = table_header(("read", "strand", *NUMBERS, "reason"), dialect)

    def encode(self, batch: StrandCalls) -> Iterator[bytes]:
        numbered = (str(self._written + index + 1) for index in range(len(batch)))
        yield self._header + _native.format_calls(
            self._dialect,
            names=batch.name_records or _native.Records.of(("",) * len(batch), list(numbered)),
            strands=batch.strand,
            numbers=[getattr(batch, name) for name in NUMBERS],
            reason_indices=batch.reason_codes,
            reasons=REASONS,
        )
        self._header, self._written = b"", self._written + len(batch)
