"""Cross-validation, for choosing classes, choosing shrinkage and judging a fit."""

from collections.abc import Callable

import numpy as np

from .._arrays import Floats


def cross_validate(units: Floats, folds: int, score: Callable[[Floats, Floats], Floats]) -> Floats:
    """What `score` gives each unit when its fold is held out. Units are dealt to folds in turn.

    Args:
        units: Counts of any shape, with the units along the first axis.
        score: Takes the sum of the other folds, and the units of this one. Gives a result for each
            of those units.
    """
    total, found = units.sum(0), None
    for fold in range(min(folds, len(units))):
        held_out = units[fold::folds]
        # Rounding can leave a count just below zero.
        scores = score(np.maximum(total - held_out.sum(0), 0), held_out)
        found = np.empty((len(units), *scores.shape[1:])) if found is None else found
        found[fold::folds] = scores
    assert found is not None, "there is at least one unit"
    return found
