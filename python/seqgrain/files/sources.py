"""The one place that turns what a user passed into files, or into data in memory.

docs/formats.md states the rule for a `str`.
"""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any, Protocol, SupportsBytes

from .. import _native
from ..errors import SeqgrainError
from . import foreign
from .foreign import Text as Text
from .foreign import as_text as as_text
from .formats import COMPRESSIONS, PathLike, format_of, names_data, shown, shown_input
from .left_out import NOTHING, LeftOut

# No word that someone would choose for a file's name is longer.
LONGEST_WORD = 40
# Linux takes no longer path, and a long sequence would be slow to search for signs of one.
LONGEST_PATH = 4096
_NUCLEOTIDES = re.compile(r"[ACGTUNacgtun*?~-]*")
_SUFFIX = re.compile(r"[^.~-]\.(?![acgtun]+$)[a-z][a-z0-9]{0,5}$")


@dataclass(frozen=True)
class Files:
    """Files to read in order. `left_out` counts what was passed over in folders."""

    paths: tuple[PathLike, ...]
    left_out: LeftOut = NOTHING

    def __str__(self) -> str:
        names = [shown_input(path) for path in self.paths]
        return ", ".join([*names[:3], "..."] if len(names) > 3 else names)

    @property
    def can_be_reread(self) -> bool:
        """False if one is a pipe."""
        return all(os.fspath(path) != "-" and os.path.isfile(path) for path in self.paths)


@dataclass(frozen=True)
class InMemory:
    """The items of a collection, or one sequence that was given `bare`, outside any.

    Attributes:
        whole: The collection itself, which may say more than its items do.
    """

    items: tuple[Any, ...]
    names: tuple[str, ...] = ()
    bare: bool = False
    whole: object = None


class Loaded:
    """The base of our own containers, which need no resolving."""


Source = Files | InMemory | Loaded


class HasSeq(Protocol):
    """A record of Biopython, pyfastx or needletail."""

    @property
    def seq(self) -> object: ...


class HasSequence(Protocol):
    """A record of pysam, dnaio or pyhmmer."""

    @property
    def sequence(self) -> object: ...


class HasCode(Protocol):
    """A sequence of Biotite."""

    @property
    def code(self) -> object: ...


# One sequence. Biopython's `Seq` and scikit-bio's sequences turn into bytes.
SequenceLike = str | bytes | bytearray | SupportsBytes | HasSeq | HasSequence | HasCode
# A file, folder or pattern; several of those; or sequences in memory.
SequenceSource = PathLike | SequenceLike | Iterable[PathLike | SequenceLike] | Source
# As for sequences, where they are the rows of one alignment; or a collection of alignments.
AlignmentSource = SequenceSource | Iterable[Iterable[SequenceLike]]


def resolve(source: object, *, takes_bare: bool = False) -> Source:
    """What a source is. `takes_bare` says whether a lone `str` may be a sequence here."""
    if isinstance(source, Files | InMemory | Loaded):
        return source
    if isinstance(source, str) and _reads_as_sequence(source) and not os.path.exists(source):
        if takes_bare:
            return InMemory((source,), bare=True)
        if source.isalpha() and len(source) > 19:
            raise SeqgrainError(f"{source[:20]}...: no such file; put a single sequence in a list")
    if isinstance(source, str | os.PathLike):
        return expand([source], takes_bare)
    if path := foreign.path_of(source):
        return expand([path])
    if as_text(source) is not None:
        return InMemory((source,), foreign.names_of((source,)), bare=True)
    found = collection(source)
    if not ((items := found.items) and all(map(is_path, items))):
        if isinstance(source, Set):
            raise SeqgrainError(f"expected a path or an ordered collection, not a {_kind(source)}")
        return found
    # The order in which `Path.glob` finds files is the disk's, and differs between machines.
    unordered = isinstance(source, Set | Iterator)
    return expand(sorted(items, key=_natural_order) if unordered else items)


def collection(source: object) -> InMemory:
    """The items of a collection in memory, with their names if they have any."""
    items = foreign.items_of(source)
    return InMemory(
        items,
        tuple(map(str, source)) if isinstance(source, Mapping) else foreign.names_of(items),
        whole=source,
    )


def name_of(source: Source) -> str:
    """The first few files, or "" for data in memory."""
    return str(source) if isinstance(source, Files) else ""


def describe(source: Source) -> str:
    """The start of a message about a source."""
    return f"{source}: " if isinstance(source, Files) else ""


def _kind(value: object) -> str:
    return type(value).__name__


def _reads_as_sequence(text: str) -> bool:
    if text == "-" or any(mark in text for mark in "./\\"):
        return False
    return len(text) > LONGEST_WORD or text == text.upper() or bool(_NUCLEOTIDES.fullmatch(text))


def is_path(item: object) -> bool:
    """Whether an item of a collection is a path. Only aligned rows have dots without being one."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if len(item) > LONGEST_PATH:
        return False
    if "/" in item or os.sep in item or ("." in item and _SUFFIX.search(item)):
        return True
    if "." in item and not foreign.SEQUENCE.fullmatch(item):
        return (
            bool(format_of(item))
            or os.path.splitext(item)[1] in COMPRESSIONS
            or os.path.exists(item)
        )
    return not (item.replace("-", "A").isalpha() and _reads_as_sequence(item)) and os.path.exists(
        item
    )


def _natural_order(path: PathLike) -> list[str | int]:
    """Puts chr2 before chr10."""
    parts = re.split(r"([0-9]+)", os.fspath(path))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def expand(given: Iterable[PathLike], takes_bare: bool = False) -> Files:
    """Expands folders and patterns. A missing file is found before any is read."""
    paths: list[PathLike] = []
    passed_over = 0
    for path in given:
        name = os.fspath(path)
        if name == "-" or os.path.exists(path):
            found = [path]
        elif not (found := [*sorted(glob.glob(name, recursive=True), key=_natural_order)]):
            is_word = takes_bare and isinstance(path, str) and path.isalpha()
            hint = "; if it is a sequence, write it in upper case" if is_word else ""
            raise SeqgrainError(f"{shown(path)[:300]}: No such file or directory{hint}")
        for one in found:
            inside, others = _folder(one) if name != "-" and os.path.isdir(one) else ([one], 0)
            paths += inside
            passed_over += others
    return Files(tuple(paths), LeftOut({"files": {"not named as sequence data": passed_over}}))


def _folder(path: PathLike) -> tuple[list[PathLike], int]:
    """The files of a folder that hold data, and the number of its other entries."""
    try:
        entries = [entry for entry in os.scandir(path) if not entry.name.startswith(".")]
    except OSError as error:
        raise SeqgrainError(f"{shown(path)}: {error.strerror}") from None
    files = [entry.path for entry in entries if not entry.is_dir()]
    if not (wanted := [file for file in files if names_data(file)] or files):
        hint = f"; for those in its folders, give {os.path.join(shown(path), '*')}" * bool(entries)
        raise SeqgrainError(f"{shown(path)}: this folder holds no files{hint}")
    return [*sorted(wanted, key=_natural_order)], len(entries) - len(wanted)


def text_of(item: object, place: str) -> Text:
    """As `as_text`, but an item that is no sequence is an error at `place`."""
    if (text := as_text(item)) is None:
        is_file = isinstance(item, os.PathLike)
        hint = "; give all paths or all sequences" if is_file else ""
        raise SeqgrainError(
            f"{place}: a sequence is a str, bytes, or another library's sequence, not "
            f"{_kind(item)}{hint}"
        )
    return text


def texts_of(items: tuple[object, ...], place: str = "record") -> tuple[Text, ...]:
    """The letters of each item. Strings are not copied."""
    if _native.are_texts(items):
        return items
    return tuple(text_of(item, f"{place} {number}") for number, item in enumerate(items, 1))
