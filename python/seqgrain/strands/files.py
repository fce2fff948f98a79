"""Model files: NumPy archives of one array and a JSON header. They never hold a pickle."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from ..errors import SeqgrainError
from ..files.formats import PathLike, choose_format, shown
from ..files.output import write_files

VERSION = 1
# A chain of order 13, the largest model, compresses to less than this.
MAX_BYTES = 1000 << 20


def check_name(path: PathLike) -> None:
    choose_format(path, None, ["npz"], "npz")


def save(path: PathLike, kind: str, values: NDArray[Any], **header: Any) -> None:
    text = json.dumps({"format": f"seqgrain-{kind}", "version": VERSION, **header})
    check_name(path)
    file = io.BytesIO()
    np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), values=values)
    write_files({path: file.getvalue()})


@contextmanager
def opened(path: PathLike) -> Iterator[tuple[str, NDArray[Any], dict[str, Any]]]:
    """The kind, array and header of a model. Any failure to build it counts as damage."""
    version, file = VERSION, io.BytesIO(_native.read_bytes(path, limit=MAX_BYTES))
    try:
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            kind, version = header.pop("format").removeprefix("seqgrain-"), header.pop("version")
            if version != VERSION:
                raise SeqgrainError
            yield kind, archive["values"], header
    except Exception as error:  # Zip, zlib, NumPy and JSON each raise their own kinds.
        if version != VERSION:
            raise SeqgrainError(
                f"{shown(path)}: has format version {version}; upgrade seqgrain to read it"
            ) from None
        raise SeqgrainError(
            f"{shown(path)}: is damaged, or is not the model wanted ({error})"
        ) from None
