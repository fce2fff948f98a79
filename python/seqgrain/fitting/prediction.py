"""How well a table of scores predicts held-out counts, and the published tables to compare with."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from .._arrays import Floats
from ..matrices.matrix import ScoringMatrix, as_matrix
from .cross_validation import cross_validate

# The usual number, as for the criterion cv.
FOLDS = 5
# BLOSUM62 is published in half bits.
BLOSUM62_BITS = 0.5


class Lead(NamedTuple):
    """One model's gain over another in bits a column, and its standard error."""

    gain: float
    error: float


@cache
def in_bits(name: str) -> ScoringMatrix:
    """A published matrix's ordinary letters and gap costs, at the scale that its user gets."""
    matrix = as_matrix(name)
    scale = BLOSUM62_BITS if name == "BLOSUM62" else matrix.bits_per_unit
    gaps = matrix.gaps.times(scale)
    return ScoringMatrix(matrix.coding.letters, scale * matrix.coding.core, gaps.open, gaps.extend)


def information(scores: Floats, table: Floats) -> Floats:
    """What each pair tells of its second letter, under the letter frequencies of `table`.

    Rows are normalised, so no matrix gains by promising more than a probability of 1, nor loses by
    the letter frequencies that it assumes.
    """
    seen = table.sum(0) + table.sum(1) + 1
    return np.asarray(scores - np.log2(np.exp2(scores) @ (seen / seen.sum()))[..., None])


def unit_bits(fold: Floats, scores: list[Floats], rest: Floats) -> Floats:
    """Each unit's information under each table of scores, by the letter frequencies of `rest`."""
    return np.asarray(np.einsum("uab,mab->um", fold, information(np.array(scores), rest)))


def held_out_bits(units: Floats, fit: Callable[[Floats], list[Floats]]) -> Floats:
    """For each unit, its information under each table of scores that `fit` makes from the rest."""
    return cross_validate(units, FOLDS, lambda rest, fold: unit_bits(fold, fit(rest), rest))


def lead(bits: Floats, other: Floats, sizes: Floats) -> Lead:
    """From each unit's bits under two models, and its columns."""
    gain = (bits - other).sum() / sizes.sum()
    spread = ((bits - other - gain * sizes) ** 2).sum() * len(sizes) / (len(sizes) - 1)
    return Lead(float(gain), math.sqrt(spread) / float(sizes.sum()))
