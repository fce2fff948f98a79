"""Model files: NumPy archives of one array and a JSON header. They never hold a pickle."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _native
from ..errors import SeqgrainError
from ..files.formats import PathLike, choose_format, shown
from ..files.output import write_files
from . import transitions

# The version that each kind is saved in. Every earlier one is migrated as it is opened.
VERSIONS = {"chain": 1, "strand-model": 2}
# A chain of order 13, the largest model, compresses to less than this.
MAX_BYTES = 1000 << 20


class Saved(NamedTuple):
    kind: str
    values: NDArray[Any]
    header: dict[str, Any]


def check_name(path: PathLike) -> None:
    choose_format(path, None, ["npz"], "npz")


def save(path: PathLike, kind: str, values: NDArray[Any], header: dict[str, Any]) -> None:
    text = json.dumps({"format": f"seqgrain-{kind}", "version": VERSIONS[kind], **header})
    check_name(path)
    file = io.BytesIO()
    np.savez_compressed(file, header=np.frombuffer(text.encode(), np.uint8), values=values)
    write_files({path: file.getvalue()})


@contextmanager
def opened(path: PathLike) -> Iterator[Saved]:
    """Any failure to build the model inside the block counts as damage."""
    newer, file = None, io.BytesIO(_native.read_bytes(path, limit=MAX_BYTES))
    try:
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            kind, version = header.pop("format").removeprefix("seqgrain-"), header.pop("version")
            if version not in range(1, VERSIONS.get(kind, 1) + 1):
                newer = version
                raise SeqgrainError
            if (kind, version) == ("strand-model", 1):
                header["transitions"] = transitions.VERSION_1
            yield Saved(kind, archive["values"], header)
    except Exception as error:  # Zip, zlib, NumPy and JSON each raise their own kinds.
        if newer is not None:
            raise SeqgrainError(
                f"{shown(path)}: has format version {newer}; upgrade seqgrain to read it"
            ) from None
        raise SeqgrainError(
            f"{shown(path)}: is damaged, or is not the model wanted ({error})"
        ) from None
