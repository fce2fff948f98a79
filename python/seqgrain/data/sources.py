"""Tells files from data in memory, and refuses what would be misread as either."""

import io
import os
from collections.abc import Iterable, Mapping
from typing import Any

from .._output import PathLike
from ..errors import SeqgrainError


def paths_in(source: object) -> list[PathLike] | None:
    """The files that a source names, or None if it is in memory. A list of str is sequences."""
    if (
        isinstance(source, str)
        and len(source) > 19
        and source.isalpha()
        and not os.path.exists(source)
    ):
        raise SeqgrainError(f"{source[:20]}...: no such file; put a single sequence in a list")
    if isinstance(source, str | os.PathLike):
        return [source]
    if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        return list(source)
    return None


def source_name(source: object) -> str:
    """The first few files of a source, or "" if it is in memory."""
    names = [str(path) for path in paths_in(source) or ()]
    return ", ".join([*names[:3], "..."] if len(names) > 3 else names)


def describe_source(source: object) -> str:
    """The start of a message about a source."""
    return f"{name}: " if (name := source_name(source)) else ""


def is_one_sequence(source: object) -> bool:
    if isinstance(source, str | bytes | bytearray):
        return True
    return any(kind.__name__ in ("Seq", "MutableSeq", "SeqRecord") for kind in type(source).__mro__)


def items_in(source: Any) -> tuple[Any, ...]:
    """The items of a collection in memory. Those of a mapping are its values."""
    kind = type(source).__name__
    if isinstance(source, io.IOBase):
        raise SeqgrainError("pass the file's path, not an open file")
    if hasattr(type(source), "columns") and hasattr(source, "shape"):
        raise SeqgrainError(f"pass one column, not the whole {kind}")
    if not isinstance(source, Iterable) or isinstance(source, set | frozenset):
        raise SeqgrainError(f"expected a path or an ordered collection, not a {kind}")
    items = tuple(source.values() if isinstance(source, Mapping) else source)
    first = items[0] if items else None
    is_name = isinstance(first, str) and not first.isalpha() and os.path.isfile(first)
    if is_name or isinstance(first, os.PathLike):
        raise SeqgrainError(
            f"{first} is a file, not a sequence; give files as a list of pathlib.Path"
        )
    return items
