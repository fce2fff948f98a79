"""Ordinary values for what the data barely shows: rare letters, and gaps."""

import math

import numpy as np

from .._arrays import Floats
from ..matrices.gaps import GapChances
from .counts import GapKind, Gaps, tables

# With this many observations, an estimate is good to about a third of a bit and stands alone.
ENOUGH = 20
# In neutral DNA there is about one indel for every ten substitutions, half of them in each
# sequence, and their mean length is about four. The cap is the chance usual for distant proteins.
OPENS_PER_SUBSTITUTION, USUAL_EXTEND, MOST_USUAL_OPEN = 0.05, 0.75, 0.02


def trust(seen: Floats | float) -> Floats:
    """The weight of an estimate from so many observations: 0 for none, rising smoothly to 1."""
    return np.asarray(1 - (1 - np.minimum(seen, ENOUGH) / ENOUGH) ** 2)


def with_ordinary_matches(scores: Floats, seen: Floats) -> Floats:
    """A letter seldom `seen` matches itself as the other letters do, not as a rarity."""
    if seen.min() >= ENOUGH:
        return scores
    weights, matches = trust(seen), scores.diagonal()
    ordinary = float(np.average(matches, weights=seen + 1e-9))
    # One letter alone matches at 0 bits, which would leave nothing to align by.
    ordinary = max(ordinary, 1.0)
    return scores + np.diag((1 - weights) * (ordinary - matches))


def gap_chances(totals: Floats, kind: GapKind | None = None) -> GapChances:
    """The counted chances or, where gaps are few, those usual at this divergence.

    Few gaps more often mean that they were trimmed away than that they cannot happen.
    """
    gaps = Gaps.of(totals, kind)
    if gaps.count >= ENOUGH:
        return gaps.chances
    table, weight = tables(totals), float(trust(gaps.count))
    changed = (table.sum() - table.trace() + 0.5) / (table.sum() + 1)
    # Jukes and Cantor's distance.
    most = 1 - 1 / len(table)
    distance = -most * math.log(max(1 - changed / most, 0.01))
    usual = min(OPENS_PER_SUBSTITUTION * distance, MOST_USUAL_OPEN)
    return GapChances(
        open=gaps.open_probability**weight * usual ** (1 - weight),
        extend=weight * gaps.extend_probability + (1 - weight) * USUAL_EXTEND,
    )
