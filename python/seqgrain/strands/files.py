"""Model files: NumPy archives of one array and a JSON header. They never hold a pickle."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._output import PathLike, replacing
from ..errors import SeqgrainError

VERSION = 1


def save(path: PathLike, kind: str, values: NDArray[Any], **header: Any) -> None:
    text = json.dumps({"format": f"seqgrain-{kind}", "version": VERSION, **header})
    with replacing(path) as file:
        np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), values=values)


@contextmanager
def opened(path: PathLike) -> Iterator[tuple[str, NDArray[Any], dict[str, Any]]]:
    """The kind, array and header of a model. Any failure to build it counts as damage."""
    version = VERSION
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            kind, version = header.pop("format").removeprefix("seqgrain-"), header.pop("version")
            if version != VERSION:
                raise SeqgrainError
            yield kind, archive["values"], header
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise SeqgrainError(f"{path}: {error.strerror}") from None
    except Exception as error:  # Zip, zlib, NumPy and JSON each raise their own kinds.
        if version != VERSION:
            raise SeqgrainError(
                f"{path}: has format version {version}; upgrade seqgrain to read it"
            ) from None
        raise SeqgrainError(f"{path}: is damaged, or is not the model wanted ({error})") from None
