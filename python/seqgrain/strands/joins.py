"""Finds where one library ends and another begins, in a file that joins them."""

import numpy as np

from .._arrays import Floats

# A change counts if the mean of a trait moves this far, and by this many standard errors.
LEAST_CHANGE, SIGNIFICANCE = 0.12, 5.5
# Places that fit within this many nats of the best may be the join too.
MARGIN = 6.0
RUN = 40
# Each side of a join must have about this many reads that count.
FEWEST_ON_A_SIDE = 8


def _variances(deviations: Floats, weights: Floats) -> Floats:
    """In a sorted file, neighbours are alike. So the variance is also taken from the steps between
    runs of rows, leaving out the two largest, which a join may have made."""
    variances = weights @ deviations**2 / weights.sum()
    starts = np.arange(0, len(weights), RUN)
    if len(starts) >= 8:
        sizes = np.add.reduceat(weights, starts)[:, None]
        means = np.add.reduceat(weights[:, None] * deviations, starts) / sizes
        steps = np.diff(means, axis=0) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1])
        variances = np.maximum(variances, np.sort(steps, axis=0)[:-2].mean(0))
    return np.asarray(variances + 0.01)


def find_join(traits: Floats, weights: Floats) -> tuple[int, int] | None:
    """The first and last row before which the traits may change most clearly, if they do."""
    total, before = weights.sum(), np.cumsum(weights)[:-1, None]
    deviations = traits - weights @ traits / total
    variances = _variances(deviations, weights)
    sums = np.cumsum(weights[:, None] * deviations, 0)[:-1]
    balance = before * (total - before) / total
    # Twice the gain in log-likelihood, from giving each side a mean of its own.
    gains = sums**2 / (balance * variances) * (np.abs(sums / balance) >= LEAST_CHANGE)
    gains *= balance >= FEWEST_ON_A_SIDE
    if gains.max() < SIGNIFICANCE**2:
        return None
    gain = gains.sum(1)
    places = np.flatnonzero(gain >= gain.max() - 2 * MARGIN) + 1
    return int(places[0]), int(places[-1])
