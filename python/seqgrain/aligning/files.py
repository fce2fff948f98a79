"""Aligns two files record by record, in flat memory."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial

from .. import _native
from .._about import __version__
from .._output import PathLike, Write, writing
from .._work import Progress, workers
from ..data import alphabets
from ..data.sequences import expect_alphabet, open_sequences, stream_sequences
from ..data.streaming import ALL, BATCH_BYTES, batches, interruptible
from ..errors import SeqgrainError
from ..matrices.matrix import ScoringMatrix

Batch = tuple[_native.Records, _native.Records]
_HINT = "to use one sequence in every pair, pass --one-target or --one-query"


def count_pairs(paths: tuple[PathLike, PathLike]) -> int | None:
    """Refuses files with unequal record counts before any work. Pipes can be read only once."""
    if not all(os.path.isfile(path) for path in paths):
        return None
    first, second = (sum(map(len, stream_sequences(path, 1))) for path in paths)
    if first != second:
        raise SeqgrainError(
            f"unequal record counts: {paths[0]} has {first:,} and {paths[1]} has "
            f"{second:,}; {_HINT}"
        )
    return first


def only_record(path: PathLike) -> _native.Records:
    records = interruptible(partial(open_sequences(path).read, ALL, 2))
    if len(records) != 1:
        raise SeqgrainError(f"{path}: must hold exactly one sequence, to serve every pair")
    return records


def pair_batches(
    paths: tuple[PathLike, PathLike], single: int | None, threads: int | None
) -> Iterator[Batch]:
    """`single` is the side, if any, whose one record is in every pair."""
    if single is not None:
        one = only_record(paths[single])
        for many in stream_sequences(paths[1 - single], threads):
            yield (many, one) if single else (one, many)
        return
    readers = [open_sequences(path) for path in paths]

    def paired() -> Iterator[Batch]:
        """Either side may be much the longer, so each is limited in bytes."""
        while len(targets := readers[0].read(BATCH_BYTES, ALL)):
            done = 0
            while done < len(targets):
                queries = readers[1].read(4 * BATCH_BYTES, len(targets) - done)
                if not len(queries):
                    raise SeqgrainError(f"unequal record counts: {paths[1]} ends first; {_HINT}")
                yield targets.slice(done, done := done + len(queries)), queries
        if len(readers[1].read(ALL, 1)):
            raise SeqgrainError(f"unequal record counts: {paths[0]} ends first; {_HINT}")

    source = paired()
    yield from filter(None, batches(lambda: next(source, ()), threads))


class _Sam:
    """SAM lists every target first, so the records wait in a temporary file."""

    def __init__(self) -> None:
        # Each target's length, and a hash of its letters.
        self.targets: dict[str, tuple[int, int]] = {}
        self.body = tempfile.TemporaryFile()  # noqa: SIM115

    def add(self, batch: Batch, text: bytes) -> None:
        for index, name in enumerate(batch[0].names()):
            letters = batch[0].text(index)
            mark = len(letters), hash(letters)
            if letters and (not name or self.targets.setdefault(name, mark) != mark):
                raise SeqgrainError(
                    f"SAM needs a name of its own for each target, and {name!r} is not"
                )
        if long := [name for name in batch[1].names() if len(name) > 254 or name.startswith("@")]:
            raise SeqgrainError(f"SAM cannot hold the query name {long[0][:40]!r}")
        self.body.write(text)

    def finish(self, write: Write) -> None:
        lines = [
            "@HD\tVN:1.6\tSO:unsorted",
            *(f"@SQ\tSN:{name}\tLN:{n}" for name, (n, _) in self.targets.items()),
        ]
        write("\n".join([*lines, f"@PG\tID:seqgrain\tPN:seqgrain\tVN:{__version__}\n"]).encode())
        with self.body:
            self.body.seek(0)
            while text := self.body.read(BATCH_BYTES):
                write(text)


def align_files(
    paths: tuple[PathLike, PathLike],
    output: PathLike,
    matrix: ScoringMatrix,
    *,
    ends: int,
    band: int | None,
    format: str,
    single: int | None,
    threads: int | None,
    progress: bool | None,
) -> tuple[int, int]:
    """Returns the number of pairs, and of those not proven optimal."""
    if format == "sam" and matrix._letters != alphabets.DNA:
        raise SeqgrainError("SAM is for nucleotides, and this matrix is not; choose another format")
    total = count_pairs(paths) if single is None else None
    columns = _native.TABLE_HEADER[: {"table": 10, "scores": 4}.get(format, 0)]
    header = ("\t".join(columns) + "\n").encode() if columns else b""
    sam = _Sam() if format == "sam" else None
    pairs = unproven = 0
    with writing(output, threads) as write, Progress(progress, "aligning", "pairs", total) as tell:
        for batch in pair_batches(paths, single, threads):
            if not pairs and matrix._letters == alphabets.PROTEIN:
                expect_alphabet(batch[0], matrix._letters, "the matrix")
            hits = matrix._scoring.align_all(
                batch, ends, band, format != "scores", workers(threads, tell)
            )
            text = hits.format(*batch, format, workers(threads))
            if sam:
                sam.add(batch, text)
            else:
                write(text if pairs else header + text)
            pairs, unproven = pairs + len(hits), unproven + int((~hits.optimal()).sum())
        if not pairs:
            raise SeqgrainError(f"{paths[single == 0]}: holds no sequences")
        if sam:
            sam.finish(write)
    return pairs, unproven
