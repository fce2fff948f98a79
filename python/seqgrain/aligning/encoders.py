"""The formats in which the aligner's results are written."""

import csv
import io
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, get_args, runtime_checkable

import numpy as np

from .. import _native
from .._arrays import Floats
from .._tables import counted
from .._work import workers
from ..choices import AlignedFormat, Dialect, HitFormat, SearchFormat
from ..data.aligned import AlignedEncoder, AlignedPairs
from ..errors import SeqgrainError, SeqgrainWarning
from ..files.background import BATCH_BYTES
from ..files.formats import PathLike, choose_format, format_of, table_header
from ..files.writer import Encoder

HIT_FORMATS: tuple[HitFormat, ...] = get_args(HitFormat)
# The columns of a table that need no traceback.
SCORE_COLUMNS = "target", "query", "score", "optimal"


class Hits(Protocol):
    """What the encoders need of a batch of alignments."""

    def runs(self, size: int) -> Iterator[_native.HitRun]: ...
    def pairwise(self) -> Iterator[str]: ...


class Identities(NamedTuple):
    """A table with a row for each query and a column for each target."""

    targets: list[str]
    queries: list[str]
    table: Floats


@runtime_checkable
class _Searched(Protocol):
    def named_identities(self) -> Identities: ...


def _dialect(path: PathLike) -> Dialect:
    return "csv" if format_of(path) == "csv" else "tsv"


def search_format(path: PathLike, format: str | None) -> SearchFormat:
    choices: tuple[SearchFormat, ...] = get_args(SearchFormat)
    return choose_format(path, format, choices, "table", {"tsv": "table", "csv": "table"})


def search_encoder(
    path: PathLike, format: SearchFormat, threads: int | None, *, nucleotides: bool, evalues: bool
) -> Encoder[Hits]:
    if format == "table":
        more = _native.SEARCH_HEADER[: None if evalues else 1]
        return _Table(_dialect(path), threads, traceback=True, strand=True, more=more)
    if format == "blast":
        return _Blast(threads)
    if format == "identities":
        return _Identities(_dialect(path))
    return hit_encoder(path, format, threads, nucleotides=nucleotides, stranded=True)


def hit_format(path: PathLike, format: str | None, table: HitFormat = "table") -> HitFormat:
    return choose_format(path, format, HIT_FORMATS, table, {"tsv": table, "csv": table})


def hit_encoder(
    path: PathLike, format: HitFormat, threads: int | None, *, nucleotides: bool, stranded: bool
) -> Encoder[Hits]:
    if format == "table" or format == "scores":
        return _Table(
            _dialect(path),
            threads,
            traceback=format == "table",
            strand=stranded,
        )
    if format == "pairwise":
        return _Pairwise()
    if format == "paf":
        return _Paf(nucleotides, threads)
    if format == "sam" or format == "bam":
        if not nucleotides:
            raise SeqgrainError(
                "SAM is for nucleotides, and this matrix is not; choose another format"
            )
        return _Sam(format == "bam", threads)
    return _Rows(format)


class _Table(Encoder[Hits]):
    def __init__(
        self,
        dialect: Dialect,
        threads: int | None,
        *,
        traceback: bool,
        strand: bool,
        more: Sequence[str] = (),
    ):
        self._dialect, self._workers = dialect, workers(threads)
        self._traceback, self._strand = traceback, strand
        titles = _native.TABLE_HEADER if traceback else SCORE_COLUMNS
        self._header = table_header([*titles, "strand", *more] if strand else titles, dialect)

    def encode(self, batch: Hits) -> Iterator[bytes]:
        yield self._header
        self._header = b""
        for run in batch.runs(BATCH_BYTES):
            yield run.table(
                self._dialect, self._workers, traceback=self._traceback, strand=self._strand
            )


class _Blast(Encoder[Hits]):
    def __init__(self, threads: int | None):
        self._workers = workers(threads)

    def encode(self, batch: Hits) -> Iterator[bytes]:
        return (run.blast(self._workers) for run in batch.runs(BATCH_BYTES))


class _Identities(Encoder[Hits]):
    """A pair with no hit has an empty cell."""

    def __init__(self, dialect: Dialect):
        self._delimiter, self._has_header = "," if dialect == "csv" else "\t", False

    def encode(self, batch: Hits) -> Iterator[bytes]:
        assert isinstance(batch, _Searched)
        targets, queries, table = batch.named_identities()
        if not self._has_header:
            self._has_header = True
            yield self._line(["", *targets])
        cells = np.array([f"{step / 10_000:.4f}" for step in range(10_001)] + [""], object)
        for name, row in zip(queries, table, strict=True):
            steps = np.nan_to_num(np.floor(row * 10_000 + 0.5), nan=-1).astype(np.int64)
            yield self._line([name, *cells[steps]])

    def _line(self, cells: list[str]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self._delimiter, lineterminator="\n").writerow(cells)
        return text.getvalue().encode()


class _Pairwise(Encoder[Hits]):
    def encode(self, batch: Hits) -> Iterator[bytes]:
        return (text.encode() for text in batch.pairwise())


class _Paf(Encoder[Hits]):
    def __init__(self, nucleotides: bool, threads: int | None):
        self._nucleotides, self._workers = nucleotides, workers(threads)

    def encode(self, batch: Hits) -> Iterator[bytes]:
        for run in batch.runs(BATCH_BYTES):
            yield run.paf(self._workers, nucleotides=self._nucleotides)


class _Rows(Encoder[Hits]):
    def __init__(self, format: AlignedFormat):
        self._encoder = AlignedEncoder(format)

    def encode(self, batch: Hits) -> Iterator[bytes]:
        for run in batch.runs(BATCH_BYTES):
            yield from self._encoder.encode(AlignedPairs(run.blocks()))


class _Sam(Encoder[Hits]):
    """The header lists every target, so the records wait for it in a temporary file."""

    def __init__(self, binary: bool, threads: int | None):
        self.needs_gzip, self._workers = binary, workers(threads)
        self._writer = _native.SamWriter(binary=binary)
        self._records = tempfile.TemporaryFile()  # noqa: SIM115

    def encode(self, batch: Hits) -> Iterator[bytes]:
        try:
            for run in batch.runs(BATCH_BYTES):
                self._records.write(self._writer.records(run, self._workers))
            self._records.flush()
        except OSError as error:
            raise SeqgrainError(
                f"{tempfile.gettempdir()}: a temporary file for SAM cannot be written: "
                f"{error.strerror}; set TMPDIR to a folder with room"
            ) from error
        return iter(())

    def finish(self) -> Iterator[bytes]:
        yield self._writer.header()
        with self._records:
            self._records.seek(0)
            while part := self._records.read(BATCH_BYTES):
                yield part
        if respelled := self._writer.respelled:
            message = (
                f"in {counted(respelled, 'record')}, a name has characters that SAM cannot hold; "
                "each is written as % and its code in hex"
            )
            warnings.warn(message, SeqgrainWarning, stacklevel=2)
