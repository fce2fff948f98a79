"""The two kinds of model for the odds of the substitution types: classes, and sums of terms."""

from dataclasses import dataclass

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from .evidence import PSEUDOCOUNT
from .partition import CLASS_SYMBOLS

# Newton's method takes under ten steps unless a term is heading for infinity.
MOST_NEWTON_STEPS = 200


def class_totals(labels: Integers, values: Floats) -> Floats:
    """For each type, the sum of `values` over its class. Leading axes broadcast."""
    labels, values = np.broadcast_arrays(labels, values)
    size = labels.shape[-1]
    keys = labels + size * np.arange(labels.size // size).reshape(*labels.shape[:-1], 1)
    return np.asarray(np.bincount(keys.ravel(), values.ravel(), labels.size)[keys], np.float64)


def class_odds(labels: Integers, observed: Floats, expected: Floats) -> Floats:
    """Each type's odds under a partition. A class never seen gets half a count."""
    return np.maximum(class_totals(labels, observed), PSEUDOCOUNT) / class_totals(labels, expected)


def sorted_partitions(observed: Floats, expected: Floats, naming: float) -> Integers:
    """For many types, the best partition for each number of classes.

    `naming` weighs the cost of naming a partition against its likelihood.
    """
    found = _native.sorted_partitions(
        observed=observed.tolist(),
        expected=expected.tolist(),
        naming=naming,
        most=len(CLASS_SYMBOLS),
    )
    return np.array(found)


@dataclass(frozen=True)
class ClassModel:
    """One score for each class.

    Attributes:
        naming: If set, a fit to part of the data finds as many classes afresh. Among many types
            there are too many ways to fit noise for the same classes to be a fair test.
    """

    labels: Integers
    naming: float | None = None

    def odds(self, observed: Floats, expected: Floats) -> Floats:
        labels = self.labels
        if self.naming is not None:
            options = sorted_partitions(observed, expected, self.naming)
            labels = options[min(len(set(labels.tolist())), len(options)) - 1]
        return class_odds(labels, observed, expected)


@dataclass(frozen=True)
class TermModel:
    """A log-linear model. Leading axes of its data are separate corpora.

    Attributes:
        design: A row for each type, and a column for each of `names`.
    """

    names: list[str]
    design: Floats

    @property
    def labels(self) -> Integers:
        """Types with the same terms make one class."""
        return np.unique(self.design, axis=0, return_inverse=True)[1].ravel()

    def solve(self, observed: Floats, expected: Floats) -> Floats:
        """The coefficients in bits: Poisson regression with `expected` as the offset."""
        spans = np.abs(self.design).max(0)
        design = self.design / spans
        # Where a type was never seen, half a count spread over all keeps every term finite.
        spread = PSEUDOCOUNT * expected / expected.sum(-1, keepdims=True)
        observed = observed + spread * (observed.min(-1, keepdims=True) < PSEUDOCOUNT)
        nats = np.zeros((*observed.shape[:-1], design.shape[1]))
        nats[..., 0] = np.log(observed.sum(-1) / expected.sum(-1))
        for _ in range(MOST_NEWTON_STEPS):
            means = expected * np.exp(nats @ design.T)
            information = np.einsum("...c,ci,cj->...ij", means, design, design)
            covariance = np.linalg.pinv(information, hermitian=True)
            step = np.einsum("...ij,...j->...i", covariance, (observed - means) @ design)
            largest_change = np.abs(step @ design.T).max(-1, keepdims=True)
            nats += step / np.maximum(largest_change, 1)
            if largest_change.max() < 1e-9:
                break
        return np.asarray(nats / (spans * np.log(2)))

    def odds(self, observed: Floats, expected: Floats) -> Floats:
        return np.asarray(np.exp2(self.solve(observed, expected) @ self.design.T))
