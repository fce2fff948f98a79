"""Pulls a protein fit towards BLOSUM62, as far as held-out data asks."""

import numpy as np

from .._arrays import Floats
from .counts import SubstitutionCounts
from .standards import BLOSUM62_BITS, Fitter, at_own_scale, held_out, lead, standard, unit_sizes

PRIOR = "BLOSUM62"
# A small fit does worse on new families than its own held-out columns suggest, so the prior is
# always worth at least this many columns.
PRIOR_COLUMNS = 1000
_WEIGHTS = np.linspace(0, 1, 21)


def blend(scores: Floats, weight: float) -> Floats:
    return (1 - weight) * scores + weight * at_own_scale(PRIOR)


def blend_gaps(costs: tuple[float, float], weight: float) -> tuple[float, float]:
    prior = standard(PRIOR)
    return (
        (1 - weight) * costs[0] + weight * BLOSUM62_BITS * prior.gap_open,
        (1 - weight) * costs[1] + weight * BLOSUM62_BITS * prior.gap_extend,
    )


def choose_weight(counts: SubstitutionCounts, fit: Fitter) -> float:
    """The most weight on the prior that predicts within a standard error of the best."""
    units = counts.unit_tables
    units = units[units.any((1, 2))]
    if len(units) < 2:
        return 1.0

    def blends(train: Floats) -> list[Floats]:
        scores = fit(train)
        return [blend(scores, weight) for weight in _WEIGHTS]

    bits, sizes = held_out(units, blends), unit_sizes(units)
    leads = [lead(bits[:, bits.sum(0).argmax()], column, sizes) for column in bits.T]
    chosen = max(
        weight for weight, (gain, error) in zip(_WEIGHTS, leads, strict=True) if gain <= error
    )
    return round(max(float(chosen), PRIOR_COLUMNS / (PRIOR_COLUMNS + counts.columns)), 2)
