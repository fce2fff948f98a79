"""Substitution types: the sets of letter pairs that a symmetry ties together."""

import itertools
from dataclasses import dataclass
from functools import cache, cached_property
from typing import get_args

import numpy as np

from .. import _native
from .._arrays import Floats, Integers, frozen
from ..choices import Symmetry
from ..data.alphabets import DNA
from ..errors import SeqgrainError, one_of
from .partition import Partition


@dataclass(frozen=True, eq=False)
class SubstitutionTypes:
    """The pairs of one type, such as AG and GA, always score alike. A class is a set of types.

    Attributes:
        pairs: The pairs that a partition names: "AG" for both orders unless asymmetric.
        index: The type of each pair of letters. Matches have the number after the last type.
    """

    letters: str
    symmetry: Symmetry
    pairs: tuple[str, ...]
    index: Integers

    @cached_property
    def count(self) -> int:
        return int(self.index[0, 0])

    @property
    def enumerable(self) -> bool:
        """Whether they are few enough for every partition to be scored."""
        return self.count <= _native.MAX_ENUMERATED_TYPES

    @cached_property
    def places(self) -> tuple[list[int], list[int]]:
        """The row and column of each of `pairs`, for indexing a matrix."""
        rows, columns = ([self.letters.index(pair[side]) for pair in self.pairs] for side in (0, 1))
        return rows, columns

    def partition(self, labels: Integers) -> Partition:
        """From a class label for each type."""
        return Partition.of(self.pairs, labels[self.index[self.places]].tolist())

    @cached_property
    def _runs(self) -> tuple[Integers, Integers]:
        order = np.argsort(self.index, axis=None)
        return order, np.searchsorted(self.index.ravel()[order], np.arange(self.count + 1))

    def sum(self, tables: Floats) -> Floats:
        """The total of each type, and then of the matches, over the last two axes."""
        order, starts = self._runs
        return np.add.reduceat(tables.reshape(*tables.shape[:-2], -1)[..., order], starts, axis=-1)

    def symmetrised(self, tables: Floats) -> Floats:
        if self.symmetry == "strand":
            tables = (tables + tables[..., ::-1, ::-1]) / 2
        return tables if self.symmetry == "asymmetric" else (tables + tables.swapaxes(-1, -2)) / 2


@cache
def types_of(letters: str, symmetry: Symmetry = "symmetric") -> SubstitutionTypes:
    if one_of("symmetry", symmetry, get_args(Symmetry)) == "strand" and letters != DNA:
        raise SeqgrainError("only nucleotides have strands")
    ordered = symmetry == "asymmetric"
    pairing = itertools.permutations if ordered else itertools.combinations
    places = list(pairing(range(len(letters)), 2))
    index, count = np.full((len(letters),) * 2, -1), 0
    for a, b in places:
        if index[a, b] < 0:
            index[a, b] = index[(a, b) if ordered else (b, a)] = count
            if symmetry == "strand":
                index[3 - a, 3 - b] = index[3 - b, 3 - a] = count
            count += 1
    np.fill_diagonal(index, count)
    pairs = tuple(letters[a] + letters[b] for a, b in places)
    return SubstitutionTypes(letters, symmetry, pairs, frozen(index, np.int64))


@cache
def all_partitions(types: int) -> Integers:
    """A row of class labels for each partition, in the order in which they are scored."""
    return frozen([list(code) for code in _native.partition_codes(types)], np.int64)
