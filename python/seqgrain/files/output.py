"""Files that are written whole or not at all, and compressed if their names say so."""

import os
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from .. import _native
from .._work import workers
from ..errors import SeqgrainError
from .formats import Compression, PathLike, compression_of, shown

# Smaller writes are gathered to this size, so that they compress well and on every thread.
COMPRESSED_PART = 2 << 20


def is_standard_output(path: PathLike) -> bool:
    """Whether writing here is writing to standard output, as with `-` or /dev/stdout."""
    with suppress(OSError):
        return os.fspath(path) == "-" or os.path.samestat(os.stat(path), os.fstat(1))
    return False


class _TextOutput:
    """Stands in for standard output where that takes only text, as in a notebook."""

    def write(self, data: memoryview) -> int:
        sys.stdout.write(bytes(data).decode(errors="replace"))
        return len(data)


class Output:
    """One file. It is written under a hidden name, and takes its own at `commit`."""

    def __init__(self, path: PathLike, threads: int | None = None):
        self.path = path
        self.compression: Compression | None = compression_of(path)
        self._workers, self._pending = workers(threads), bytearray()
        self._file: IO[bytes] | None = None
        self._final = Path(os.path.realpath(path))
        self._draft: Path | None = None

    def open(self) -> None:
        with self._named_errors():
            if os.fspath(self.path) == "-":
                if sys.stdout is None:
                    raise OSError(0, "it is closed")
                sys.stdout.flush()
            elif is_standard_output(self.path):
                self._file = open(1, "wb", buffering=0, closefd=False)  # noqa: SIM115
            elif os.fspath(self.path).startswith(("/dev/std", "/dev/fd/")) or (
                os.path.exists(self.path) and not os.path.isfile(self.path)
            ):
                # Devices and pipes can only be written in place.
                self._file = open(self.path, "ab", buffering=0)  # noqa: SIM115
            else:
                name = f".{self._final.name[:50]}.{os.urandom(6).hex()}.part"
                self._draft = self._final.with_name(name)
                self._file = open(self._draft, "xb", buffering=0)  # noqa: SIM115

    def write(self, data: bytes) -> None:
        if self.compression is None:
            return self._write_all(data)
        self._pending += data
        if len(self._pending) >= COMPRESSED_PART:
            self._write_pending(self.compression)

    def close(self) -> None:
        """Writes what is left. After this, only the renaming can fail."""
        if self.compression is not None:
            self._write_pending(self.compression)
            self._write_all(_native.compressed_ending(self.compression))
        with self._named_errors():
            if self._file:
                self._file.close()

    def commit(self) -> None:
        with self._named_errors():
            if self._draft:
                if self._final.exists():
                    self._draft.chmod(self._final.stat().st_mode & 0o777)
                self._draft.replace(self._final)

    def discard(self) -> None:
        """Removes the draft, if it has not been committed."""
        with suppress(OSError):
            if self._file:
                self._file.close()
        with suppress(OSError):
            if self._draft:
                self._draft.unlink()

    def _write_pending(self, compression: Compression) -> None:
        self._write_all(_native.compress(bytes(self._pending), compression, self._workers))
        self._pending.clear()

    def _write_all(self, data: bytes) -> None:
        """A write may take only part of its bytes, or none if the pipe is full and non-blocking."""
        standard: Any = getattr(sys.stdout, "buffer", _TextOutput())
        file: Any = self._file or getattr(standard, "raw", standard)
        rest = memoryview(data)
        with self._named_errors():
            while rest:
                if (written := file.write(rest)) is None:
                    select.select([], [file], [])
                rest = rest[written or 0 :]

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            name = "standard output" if os.fspath(self.path) == "-" else shown(self.path)
            raise SeqgrainError(f"{name}: cannot be written: {error.strerror}") from error


@contextmanager
def together(*outputs: Output) -> Iterator[None]:
    """Opens the outputs, and puts them in place only if all of them are completed."""
    try:
        for output in outputs:
            output.open()
        yield
        for output in outputs:
            output.close()
        for output in outputs:
            output.commit()
    finally:
        for output in outputs:
            output.discard()


def write_files(contents: dict[PathLike, str | bytes]) -> None:
    """Writes all of these files, or none."""
    outputs = [Output(path) for path in contents]
    with together(*outputs):
        for output, content in zip(outputs, contents.values(), strict=True):
            output.write(content.encode(errors="replace") if isinstance(content, str) else content)
