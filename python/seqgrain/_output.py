"""Files that are written whole or not at all."""

import importlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from . import _native
from ._work import workers
from .errors import SeqgrainError

PathLike = str | os.PathLike[str]
Write = Callable[[bytes], object]
FASTA_SUFFIXES = (".fa", ".afa", ".fasta", ".fna", ".faa")
COMPRESSED = (".gz", ".bgz", ".bz2", ".xz", ".zst")


def plain_suffix(path: PathLike) -> str:
    """The suffix that names the format, as `.fq` in `reads.fq.gz`."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSED else name).suffix


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. `-` is standard output."""
    if os.fspath(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    final = Path(os.path.realpath(path))
    draft = final.with_name(f".{final.name[:50]}.{os.urandom(6).hex()}.part")
    # Devices and pipes can only be written in place.
    direct = os.fspath(path).startswith(("/dev/std", "/dev/fd/")) or (
        os.path.exists(path) and not os.path.isfile(path)
    )
    try:
        with open(path, "ab") if direct else open(draft, "xb") as file:
            yield file
        if not direct:
            if final.exists():
                draft.chmod(final.stat().st_mode & 0o777)
            draft.replace(final)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SeqgrainError(f"{path}: cannot be written: {error.strerror}") from error
    finally:
        if os.path.exists(draft):
            draft.unlink()


@contextmanager
def writing(path: PathLike, threads: int | None = None) -> Iterator[Write]:
    """A function that writes to `path` as `replacing` does, compressed if its name says so."""
    suffix = Path(path).suffix.lower()
    if suffix in (".zst", ".bgz", ".bam"):
        raise SeqgrainError(f"{path}: cannot write {suffix}; use .gz, .bz2, .xz or plain text")
    with replacing(path) as file:
        if suffix == ".gz":
            yield lambda text: text and file.write(_native.gzip(text, workers(threads)))
            file.write(_native.gzip(b"", workers(threads)))
        elif suffix in (".bz2", ".xz"):
            with importlib.import_module({".bz2": "bz2", ".xz": "lzma"}[suffix]).open(
                file, "wb"
            ) as packed:
                yield packed.write
        else:
            yield file.write


def write_text(path: PathLike, text: str) -> None:
    with writing(path) as write:
        write(text.encode(errors="replace"))
