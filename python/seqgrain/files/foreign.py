"""The sequences, records and files of other libraries. It knows them by shape, and imports none."""

import io
import os
import re
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any

from ..errors import SeqgrainError

Text = str | bytes
SEQUENCE = re.compile(r"[A-Za-z*?.~-]*")


def path_of(source: Any) -> str | None:
    """The file behind one of pysam's, whose records lack what only the whole file says."""
    if not (hasattr(type(source), "filename") and hasattr(type(source), "references")):
        return None
    return os.fsdecode(source.filename)


def _is_table(value: object) -> bool:
    return hasattr(type(value), "columns") and hasattr(value, "shape")


def items_of(source: Any) -> tuple[Any, ...]:
    """The items of a collection. Those of a mapping are its values."""
    if isinstance(source, list | tuple):
        return tuple(source)
    kind = type(source).__name__
    if isinstance(source, io.IOBase):
        raise SeqgrainError("pass the file's path, not an open file")
    if _is_table(source):
        raise SeqgrainError(f"pass one column, not the whole {kind}")
    if hasattr(source, "get_gapped_sequences"):  # Biotite's alignments iterate over columns.
        return tuple(source.get_gapped_sequences())
    try:
        items = iter(source.values() if isinstance(source, Mapping) else source)
    except TypeError:
        raise SeqgrainError(f"expected a path or an ordered collection, not a {kind}") from None
    return tuple(map(_lasting, items) if type(source).__name__ == "FastxFile" else items)


def _lasting(record: Any) -> SimpleNamespace:
    """pysam can lend one buffer to every record in turn."""
    fields = "name", "comment", "sequence", "quality"
    return SimpleNamespace(**{field: getattr(record, field) for field in fields})


def as_text(item: Any) -> Text | None:
    """The letters of one sequence. None if the item is something else."""
    if isinstance(item, str | bytes):
        return item
    if isinstance(item, bytearray):
        return bytes(item)
    is_array = getattr(item, "__array_ufunc__", None) is not None
    if is_array or isinstance(item, list | tuple | Mapping) or _is_table(item):
        return None
    if is_mapped_read(item):
        return as_text(item.get_forward_sequence())
    if hasattr(item, "textize"):  # pyhmmer's digital sequences hold codes.
        return as_text(item.textize())
    for field in "seq", "sequence":
        if (inner := getattr(item, field, None)) is not None:
            return as_text(inner)
    # Biopython, Biotite, scikit-bio and pyfaidx print a sequence as its letters.
    prints_itself = getattr(type(item), "__str__", None) is not object.__str__ and hasattr(
        item, "__len__"
    )
    if prints_itself and len(text := str(item)) == len(item) and SEQUENCE.fullmatch(text):
        return text
    return None


def is_mapped_read(item: object) -> bool:
    """One of pysam's, which it holds on its reference's strand."""
    return hasattr(item, "get_forward_sequence")


def names_of(items: Iterable[object]) -> tuple[str, ...]:
    """Empty unless every item has one."""
    names = []
    for item in items:
        found = (getattr(item, field, None) for field in ("id", "query_name", "name"))
        name = next((name for name in found if name and isinstance(name, str)), None)
        if name is None or name.startswith("<unknown"):
            return ()
        names.append(name)
    return tuple(names)


def header_of(item: object, name: str) -> str:
    """The name, with any description."""
    rest = getattr(item, "description", None) or getattr(item, "comment", None)
    if not isinstance(rest, str) or rest.startswith("<unknown"):
        return name
    return rest if rest.split()[:1] == [name] else f"{name} {rest}"


def qualities_of(items: Iterable[Any]) -> tuple[str, ...]:
    """As FASTQ writes them. Empty unless every item has them."""
    found = []
    for item in items:
        if is_mapped_read(item):
            own = item.get_forward_qualities()
        else:
            fields = (getattr(item, field, None) for field in ("qual", "quality", "qualities"))
            own = next((value for value in fields if isinstance(value, str)), None)
            own = own or getattr(item, "letter_annotations", {}).get("phred_quality")
        if own is None:
            return ()
        found.append(own if isinstance(own, str) else "".join(chr(33 + score) for score in own))
    return tuple(found)


def needs_its_file(alignment: object, rows: Iterable[object]) -> bool:
    """Whether Biopython's alignment has strands or insert columns that its rows do not show."""
    columns = getattr(alignment, "column_annotations", None) or {}
    marks = columns.get("reference_annotation") or columns.get("reference coordinate annotation")
    if "." in (marks or "") or "I" in columns.get("state", ""):
        return True
    if (places := getattr(alignment, "coordinates", None)) is not None and len(places) == 2:
        return bool((places[:, 0] > places[:, -1]).any())
    strands = [getattr(row, "annotations", {}).get("strand") for row in rows]
    return len(strands) == 2 and strands[1] == -1
