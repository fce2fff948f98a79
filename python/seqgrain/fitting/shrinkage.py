"""Pulls a protein fit towards BLOSUM62, as far as held-out data asks."""

from collections.abc import Callable

import numpy as np

from .._arrays import Floats
from ..matrices.gaps import GapCosts
from .prediction import held_out_bits, in_bits, lead

PRIOR = "BLOSUM62"
# A small fit does worse on new families than its own held-out columns suggest, so the prior is
# always worth at least this many columns. It was chosen on the balifam families.
PRIOR_COLUMNS = 1000
_WEIGHTS = np.linspace(0, 1, 21)


def blend(scores: Floats, weight: float) -> Floats:
    return (1 - weight) * scores + weight * in_bits(PRIOR).scores if weight else scores


def blend_gaps(costs: GapCosts, weight: float) -> GapCosts:
    if not weight:
        return costs
    own, prior = costs.times(1 - weight), in_bits(PRIOR).gaps.times(weight)
    return GapCosts(own.open + prior.open, own.extend + prior.extend)


def choose_weight(units: Floats, fit: Callable[[Floats], Floats]) -> float:
    """The most weight on the prior that predicts within a standard error of the best.

    That is Breiman's one-standard-error rule. `fit` gives the scores of a sum of the `units`.
    """
    units = units[units.any((1, 2))]
    if len(units) < 2:
        return 1.0

    def blends(table: Floats) -> list[Floats]:
        scores = fit(table)
        return [blend(scores, weight) for weight in _WEIGHTS]

    bits, sizes = held_out_bits(units, blends), units.sum((1, 2))
    leads = [lead(bits[:, bits.sum(0).argmax()], column, sizes) for column in bits.T]
    chosen = max(w for w, best in zip(_WEIGHTS, leads, strict=True) if best.gain <= best.error)
    return round(max(float(chosen), PRIOR_COLUMNS / (PRIOR_COLUMNS + float(sizes.sum()))), 2)
