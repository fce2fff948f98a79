"""The scale and letter frequencies that a table of scores implies."""

from collections.abc import Callable

import numpy as np

from .._arrays import Floats


def _solved(scores: Floats, scale: float) -> Floats:
    """The frequencies of the columns' letters under which each row's odds average 1."""
    solved = np.linalg.lstsq(np.exp2(scale * scores), np.ones(len(scores)), rcond=None)
    return solved[0].astype(np.float64)


def implies_frequencies(scores: Floats, scale: float) -> bool:
    found = _solved(scores, scale)
    return bool(found.min() > 0 and abs(found.sum() - 1) < 1e-6)


def implied_frequencies(scores: Floats, scale: float) -> Floats:
    """Of the columns' letters. Where the scores imply none, they are taken to be equal."""
    found = _solved(scores, scale)
    return np.asarray(
        found / found.sum() if found.min() > 0 else np.full(len(found), 1 / len(found))
    )


def scale_of(scores: Floats) -> float | None:
    """The factor that makes the scores log-odds in bits, or None if there is none.

    It is the one at which the implied frequencies sum to 1. Where those are not all positive, it
    is the one at which the odds average 1 under equal frequencies.
    """
    if (top := scores.max()) <= 0:
        return None

    def root(is_above: Callable[[float], object]) -> float | None:
        # A best score of 30 bits or of 0.05 bit is beyond any real matrix.
        scales = np.geomspace(30, 0.05, 30) / top
        below = next((scale for scale in scales if not is_above(scale)), None)
        if below is None or below == scales[0]:
            return None
        above = below * scales[0] / scales[1]
        for _ in range(40):
            middle = (below + above) / 2
            below, above = (below, middle) if is_above(middle) else (middle, above)
        return float(below)

    scale = root(lambda scale: _solved(scores, scale).sum() < 1)
    if not scale or _solved(scores, scale).min() <= 0:
        scale = root(lambda scale: np.exp2(scale * scores).mean() > 1)
    return scale
