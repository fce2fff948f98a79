"""A fit against the published matrices, on held-out data."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .._arrays import Floats
from .._tables import Tabular
from ..data.alphabets import DNA, PROTEIN
from ..matrices.matrix import ScoringMatrix

FOLDS = 5
# A gain smaller than this, in bits a column, is not worth a new matrix however certain it is.
WORTHWHILE_GAIN = 0.002
# BLOSUM62 is published in half bits.
BLOSUM62_BITS = 0.5
_NAMES = {DNA: ("+2/-3", "HOXD70"), PROTEIN: ("BLOSUM62", "BLOSUM45", "BLOSUM80", "PAM250")}

# Fits a table of scores to a stack of units' tables.
Fitter = Callable[[Floats], Floats]


@cache
def standard(name: str) -> ScoringMatrix:
    return (
        ScoringMatrix(DNA, 5 * np.eye(4) - 3, 7, 2) if name == "+2/-3" else ScoringMatrix.load(name)
    )


@dataclass(frozen=True, repr=False)
class Verdict(Tabular):
    """How well the fit predicts held-out columns, beside each standard matrix at its best scale.

    Attributes:
        bits: For the fit and each standard, the held-out information in bits a column.
        rival: The usual standard, unless another is clearly better.
        gain: The fit's lead over the rival, and `error` its standard error.
        keep: The standard to keep, or None where the fit is clearly better.
    """

    bits: dict[str, float]
    rival: str
    gain: float
    error: float

    @property
    def keep(self) -> str | None:
        return None if self.gain > max(2 * self.error, WORTHWHILE_GAIN) else self.rival

    def __str__(self) -> str:
        gain = f"{self.gain:+.3f} ± {self.error:.3f} bit a column"
        if self.keep:
            return f"keep {self.keep}: on held-out columns the fit is not clearly better ({gain})"
        return f"use the fit: on held-out columns it beats {self.rival} ({gain})"

    def __repr__(self) -> str:
        return f"<Verdict: {self}>"

    def to_dict(self) -> dict[str, Any]:
        return {"matrix": list(self.bits), "held-out bits a column": list(self.bits.values())}


def splits(units: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Each fold's training units and test units."""
    folds = np.arange(len(units)) % FOLDS
    for fold in range(min(FOLDS, len(units))):
        yield units[folds != fold], units[folds == fold]


def information(scores: Floats, train: Floats) -> Floats:
    """What each pair tells of its second letter. Rows are normalised, so no matrix gains by
    promising more than a probability of 1, nor loses by its assumed letter frequencies."""
    shares = train.sum((0, 1)) + train.sum((0, 2)) + 1
    return np.asarray(scores - np.log2(np.exp2(scores) @ (shares / shares.sum()))[..., None])


def at_own_scale(name: str) -> Floats:
    matrix = standard(name)
    return (BLOSUM62_BITS if name == "BLOSUM62" else matrix.bits_per_unit) * matrix._core


def at_best_scale(name: str, train: Floats) -> Floats:
    scaled = np.geomspace(0.25, 4, 81)[:, None, None] * at_own_scale(name)
    return np.asarray(scaled[(information(scaled, train) * train.sum(0)).sum((1, 2)).argmax()])


def held_out(units: Floats, fit: Callable[[Floats], list[Floats]]) -> Floats:
    """For each unit and each table that `fit` gives, the unit's information in bits."""
    parts = [
        np.einsum("uab,mab->um", test, information(np.array(fit(train)), train))
        for train, test in splits(units)
    ]
    return np.concatenate(parts)


def lead(bits: Floats, other: Floats, sizes: Floats) -> tuple[float, float]:
    """One model's lead over another in bits a column, and its standard error."""
    gain = (bits - other).sum() / sizes.sum()
    spread = ((bits - other - gain * sizes) ** 2).sum() * len(sizes) / (len(sizes) - 1)
    return float(gain), math.sqrt(spread) / float(sizes.sum())


def unit_sizes(units: Floats) -> Floats:
    """In the order of `held_out`."""
    return np.concatenate([test.sum((1, 2)) for _, test in splits(units)])


def judge(letters: str, units: Floats, fit: Fitter) -> Verdict | None:
    """None where the alphabet has no standards, or nothing can be held out."""
    names, units = _NAMES.get(letters), units[units.any((1, 2))]
    if not names or len(units) < 2:
        return None
    bits = held_out(
        units, lambda train: [fit(train), *(at_best_scale(name, train) for name in names)]
    )
    # A scale chosen on few columns can do worse than the published one.
    published = held_out(units, lambda _: [at_own_scale(name) for name in names])
    bits[:, 1:] = np.where(published.sum(0) > bits[:, 1:].sum(0), published, bits[:, 1:])
    sizes = unit_sizes(units)
    means = (bits.sum(0) / sizes.sum()).tolist()
    rival = int(np.argmax(means[1:]))
    gain, error = lead(bits[:, 1 + rival], bits[:, 1], sizes)
    if gain <= 2 * error:
        rival = 0
    gain, error = lead(bits[:, 0], bits[:, 1 + rival], sizes)
    return Verdict(dict(zip(("fit", *names), means, strict=True)), names[rival], gain, error)
