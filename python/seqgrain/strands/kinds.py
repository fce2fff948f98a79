"""Tells what kind of RNA a read is from its composition, to choose an expert for it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, Integers

GENERAL = "general"
# A read goes to a specialist only if it is this likely to be of that kind. When a library is
# mostly of one kind, that is nearly every read of it.
SPECIALIST_CHANCE = 0.7
# With no library to go by: the share of the general expert's kinds, and of any other.
GENERAL_SHARE, SPECIALIST_SHARE = 0.25, 0.04
# No kind of gene is ruled out, since a library may hold a few reads of anything.
LEAST_SHARE = 0.002
# Sequence with no structure at all resembles these. Most of their reads have marker words, so their
# experts get hardly any reads except in a library that has such words.
MARKER_EXPERTS = "rRNA", "ITS"


def reliance(words: NDArray[Any]) -> NDArray[Any]:
    """How far to rely on each word of a read. However long it is, they are worth only so much."""
    return np.asarray(1 / (words + 400))


@dataclass(frozen=True, eq=False)
class Gate:
    """A linear classifier of reads, which gives both strands the same answer.

    Attributes:
        weights: By word and kind.
        unit: What a weight of 1 is worth, in nats.
        experts: For each kind, the name of its expert.
    """

    weights: NDArray[np.int8]
    unit: float
    experts: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        """Each expert once, the general one first."""
        return list(dict.fromkeys([GENERAL, *self.experts]))

    def likelihoods(self, sums: NDArray[np.float32], words: Integers) -> Floats:
        """By read and kind, against the read's likeliest."""
        logits = sums * (self.unit * reliance(words))[:, None]
        return np.asarray(np.exp(np.maximum(logits - logits.max(1, keepdims=True), -60)))

    def by_expert(self, by_kind: Floats) -> Floats:
        """Sums the last axis over each expert's kinds."""
        return np.asarray(by_kind @ np.equal.outer(self.experts, self.names))

    def kind_shares(self, likelihoods: Floats, marker_share: float) -> Floats:
        """The make-up that best explains a library's reads, by expectation-maximisation."""
        is_marker = np.isin(self.experts, MARKER_EXPERTS)
        shares = np.full(len(self.experts), 1 / len(self.experts))
        for _ in range(30):
            shares = shares * (likelihoods.T @ (1 / (likelihoods @ shares))) / len(likelihoods)
            shares = np.where(is_marker, np.minimum(shares, 3 * marker_share), shares + 1e-9)
        return np.asarray(shares / shares.sum() + LEAST_SHARE * ~is_marker)

    def choose(self, likelihoods: Floats, kind_shares: Floats | None) -> Integers:
        """For each read, its expert's place in `names`."""
        if kind_shares is None:
            is_general, is_marker = (
                np.isin(self.experts, own) for own in (GENERAL, MARKER_EXPERTS)
            )
            kind_shares = np.select(
                [is_general, is_marker], [GENERAL_SHARE, 1e-4], SPECIALIST_SHARE
            )
        chances = self.by_expert(likelihoods * kind_shares)
        is_likely = chances.max(1) >= SPECIALIST_CHANCE * chances.sum(1)
        return np.asarray(chances.argmax(1) * is_likely)
