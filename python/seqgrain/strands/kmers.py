"""Dense counts of nucleotide words."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import frozen
from .._tables import NOTEBOOK_ROWS, Tabular, as_html
from .._work import Progress, spread, workers
from ..choices import Dialect
from ..data.alphabets import DNA
from ..data.reading_sequences import Borrowed, SequenceFiles
from ..errors import SeqgrainError, whole_number
from ..files import sources
from ..files.background import in_background
from ..files.formats import PathLike, choose_dialect, table_header
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import Files, SequenceSource
from ..files.writer import Encoder, Writable

if TYPE_CHECKING:
    from concurrent.futures import Executor

_DIGITS = str.maketrans("ACGTUacgtu", "0123301233")
_ROWS_AT_A_TIME = 1 << 20


def word_index(word: str) -> int:
    """A word's place in lexicographic order."""
    if not set(word.upper()) <= set("ACGTU"):
        raise SeqgrainError(f"{word!r} has a letter other than A, C, G, T and U")
    return int("0" + word.translate(_DIGITS), 4)


@dataclass(frozen=True, eq=False, repr=False)
class KmerCounts(Tabular, Writable):
    """The count of every k-mer, in lexicographic order. `a + b` merges counts.

    `counts["ACG"]` looks one up. They are saved as "tsv" or "csv".

    Attributes:
        k: The length of the words.
        counts: The table, of length `4**k`.
        canonical: Whether a k-mer and its reverse complement are counted together, under the
            lesser. Looking up either then gives that count.
        left_out: The windows and records that were not counted.
    """

    k: int
    counts: NDArray[np.uint64]
    canonical: bool = False
    left_out: LeftOut = NOTHING

    def __post_init__(self) -> None:
        counts = np.asarray(self.counts)
        size = 4 ** whole_number("k", self.k, 1, _native.MAX_K)
        if (
            counts.shape != (size,)
            or counts.dtype.kind not in "ui"
            or (counts.dtype.kind == "i" and counts.min() < 0)
        ):
            raise SeqgrainError(f"{self.k}-mers need {size:,} whole counts, none negative")
        vars(self)["counts"] = frozen(np.ascontiguousarray(counts), np.uint64)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.k, self.counts, self.canonical, self.left_out)

    def __getitem__(self, word: str) -> int:
        if len(word) != self.k:
            raise SeqgrainError(f"{word!r} is not a {self.k}-mer")
        other = 4**self.k - 1 - word_index(word[::-1])
        return int(
            self.counts[min(word_index(word), other) if self.canonical else word_index(word)]
        )

    def __add__(self, other: KmerCounts) -> KmerCounts:
        if not isinstance(other, KmerCounts):
            return NotImplemented
        if (self.k, self.canonical) != (other.k, other.canonical):
            raise SeqgrainError(f"cannot add counts of different kinds: {self!r} and {other!r}")
        left_out = self.left_out + other.left_out
        return KmerCounts(self.k, self.counts + other.counts, self.canonical, left_out)

    def __radd__(self, other: int) -> KmerCounts:
        return self if other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        alike = isinstance(other, KmerCounts) and self.canonical == other.canonical
        return alike and np.array_equal(self.counts, getattr(other, "counts", ()))

    def __repr__(self) -> str:
        kind = "canonical " if self.canonical else ""
        left_out = f"; left out {self.left_out}" if self.left_out else ""
        return f"<KmerCounts: {self.total:,} {kind}{self.k}-mers{left_out}>"

    @property
    def total(self) -> int:
        """The number of windows counted."""
        return int(self.counts.sum())

    def _rows(self, seen: NDArray[np.intp]) -> dict[str, Any]:
        digits = seen[:, None] >> 2 * np.arange(self.k)[::-1] & 3
        words = np.frombuffer(DNA.encode(), np.uint8)[digits].view(f"S{self.k}").ravel()
        return {"kmer": words.astype(str).tolist(), "count": self.counts[seen]}

    def to_dict(self) -> dict[str, Any]:
        """The k-mers that were seen."""
        return self._rows(np.flatnonzero(self.counts))

    def _repr_html_(self) -> str:
        seen = np.flatnonzero(self.counts)
        return as_html(self._rows(seen[:NOTEBOOK_ROWS]), rows=len(seen))

    def encoder(
        self, path: PathLike, format: str | None, threads: int | None
    ) -> Encoder[KmerCounts]:
        """For seqgrain's own use: what `save` needs to write the k-mers that were seen."""
        return _KmerTable(choose_dialect(path, format))


class _KmerTable(Encoder[KmerCounts]):
    def __init__(self, dialect: Dialect):
        self._dialect = dialect

    def encode(self, batch: KmerCounts) -> Iterator[bytes]:
        yield table_header(("kmer", "count"), self._dialect)
        for first in range(0, len(batch.counts), _ROWS_AT_A_TIME):
            part = batch.counts[first : first + _ROWS_AT_A_TIME]
            yield _native.format_kmers(part, self._dialect, k=batch.k, first=first)


def _count(
    source: Files | Borrowed, k: int, canonical: bool, threads: int | None, progress: bool | None
) -> KmerCounts:
    counts, counter, left_out = np.zeros(4**k, np.uint64), _native.KmerCounter(k), NOTHING
    batches: Iterable[object] = [source]
    if isinstance(source, Files):
        batches = in_background(iter(SequenceFiles(source, threads, overlap=k - 1)), threads)
    with Progress(progress, "counting", "k-mers") as advance:
        for batch in batches:
            found, done = Borrowed.of(batch).only_letters(), counter.windows
            if not done:
                found.expect(DNA, "counting k-mers")
            counter.add(found.texts, counts, workers(threads))
            left_out += found.left_out
            advance(counter.windows - done)
    total = counter.finish(counts, canonical=canonical, workers=workers(threads))
    left_out += LeftOut({"windows": {"a letter other than ACGTU": counter.windows - total}})
    return KmerCounts(k, counts, canonical, left_out)


def count_kmers(
    source: SequenceSource,
    k: int,
    canonical: bool = False,
    *,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> KmerCounts:
    """Counts every window of k letters, skipping those with a letter other than ACGTU.

    Args:
        source: As for `read_sequences`. Files are streamed.
        k: From 1 to 14. The table takes `8 * 4**k` bytes.
        canonical: Counts each k-mer together with its reverse complement.
        executor: Counts each file as a separate job, in other processes or on a cluster.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The count of every k-mer.

    Raises:
        SeqgrainError: If the input is bad, or `k` is out of range.

    Examples:
        >>> sg.count_kmers(["ACGACG"], 3)["ACG"]
        2
    """
    if isinstance(k, numbers.Integral) and k > _native.MAX_K:
        raise SeqgrainError(
            f"k = {k} is beyond the limit of {_native.MAX_K} for a dense table; KMC and "
            "Jellyfish count longer k-mers"
        )
    k = whole_number("k", k, 1, _native.MAX_K)
    found = sources.resolve(source)
    parts: list[Files | Borrowed] = [found if isinstance(found, Files) else Borrowed.of(found)]
    if executor and isinstance(found, Files):
        first, *others = found.paths
        parts = [Files((first,), found.left_out), *(Files((path,)) for path in others)]
    work = partial(_count, k=k, canonical=canonical, threads=threads, progress=progress)
    return reduce(add, spread(executor, work, parts))
