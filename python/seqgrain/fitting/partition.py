"""Cells, which always score alike, and partitions of the cells into classes."""

from __future__ import annotations

import itertools
import string
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .. import _native
from .._arrays import Floats, Integers, frozen
from ..data.alphabets import DNA
from ..errors import SeqgrainError, one_of

CLASS_SYMBOLS = string.digits + string.ascii_lowercase + string.ascii_uppercase
SYMMETRIES = "symmetric", "strand", "asymmetric"


@dataclass(frozen=True)
class Partition:
    """A grouping of pairs into classes that each have one score.

    `code` has a symbol for each of `pairs`, with classes numbered by first appearance.
    """

    pairs: tuple[str, ...]
    code: str

    @classmethod
    def of(cls, pairs: tuple[str, ...], labels: Iterable[Any]) -> Partition:
        """Pairs with equal labels share a class. Beyond 62 classes, symbols leave ASCII."""
        numbers: dict[Any, int] = {}
        order = [numbers.setdefault(label, len(numbers)) for label in labels]
        return cls(
            pairs,
            "".join(CLASS_SYMBOLS[n] if n < len(CLASS_SYMBOLS) else chr(0x100 + n) for n in order),
        )

    @property
    def classes(self) -> tuple[tuple[str, ...], ...]:
        members: dict[str, list[str]] = {}
        for pair, symbol in zip(self.pairs, self.code, strict=True):
            members.setdefault(symbol, []).append(pair)
        return tuple(map(tuple, members.values()))

    @property
    def is_short(self) -> bool:
        """Whether the code is short enough to read, as any for four letters is."""
        return len(self.code) <= 12

    def __len__(self) -> int:
        return len(set(self.code))

    def __repr__(self) -> str:
        return f"Partition({self.code!r})"

    def __str__(self) -> str:
        return " | ".join(map(" ".join, self.classes))


@dataclass(frozen=True, eq=False)
class Cells:
    """The sets of letter pairs that a symmetry ties together.

    Attributes:
        pairs: The pairs that a partition names: "AG" for both orders unless asymmetric.
        index: The cell of each pair of letters. Matches have the number after the last cell.
    """

    letters: str
    symmetry: str
    pairs: tuple[str, ...]
    index: Integers

    @property
    def count(self) -> int:
        return int(self.index[0, 0])

    @property
    def enumerable(self) -> bool:
        return self.count <= _native.MAX_ENUMERATED_CELLS

    @property
    def places(self) -> tuple[list[int], list[int]]:
        """The row and column of each of `pairs`, for indexing a matrix."""
        rows, columns = ([self.letters.index(pair[side]) for pair in self.pairs] for side in (0, 1))
        return rows, columns

    def partition(self, labels: Any) -> Partition:
        """From a label for each cell."""
        return Partition.of(self.pairs, np.asarray(labels)[self.index[self.places]].tolist())

    def sum(self, tables: Floats) -> Floats:
        """The total of each cell, and then of the matches, over the last two axes."""
        flat, order = tables.reshape(*tables.shape[:-2], -1), np.argsort(self.index, axis=None)
        starts = np.searchsorted(self.index.ravel()[order], np.arange(self.count + 1))
        return np.add.reduceat(flat[..., order], starts, axis=-1)

    def symmetrised(self, table: Floats) -> Floats:
        if self.symmetry == "strand":
            table = (table + table[::-1, ::-1]) / 2
        return table if self.symmetry == "asymmetric" else (table + table.T) / 2


@cache
def cells_of(letters: str, symmetry: str = "symmetric") -> Cells:
    if one_of("symmetry", symmetry, SYMMETRIES) == "strand" and letters != DNA:
        raise SeqgrainError("only nucleotides have strands")
    ordered = symmetry == "asymmetric"
    places = list(
        (itertools.permutations if ordered else itertools.combinations)(range(len(letters)), 2)
    )
    index, count = np.full((len(letters),) * 2, -1), 0
    for a, b in places:
        if index[a, b] < 0:
            index[a, b] = index[(a, b) if ordered else (b, a)] = count
            if symmetry == "strand":
                index[3 - a, 3 - b] = index[3 - b, 3 - a] = count
            count += 1
    np.fill_diagonal(index, count)
    return Cells(
        letters,
        symmetry,
        tuple(letters[a] + letters[b] for a, b in places),
        frozen(index, np.int64),
    )


@cache
def all_partitions(cells: int) -> Integers:
    """A row of labels for each partition, in the order of the native scores."""
    return frozen([list(code) for code in _native.partition_codes(cells)], np.int64)
