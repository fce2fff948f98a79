"""How well two kinds of evidence agree, which shows how far each can be trusted."""

from typing import NamedTuple

import numpy as np

from .._arrays import Floats
from .evidence import chance

# How often a vote may be right, and how likely each of those is beforehand. A primer, or the
# direction of a library, mostly either settles the strand or says nothing of it.
_ABOVE_HALF = np.array([0.62, 0.75, 0.85, 0.92, 0.96, 0.98, 0.99, 0.998])
_LIKELY = np.array([0.02, 0.02, 0.02, 0.02, 0.03, 0.03, 0.04, 0.07])
RELIABILITIES = np.concatenate([1 - _ABOVE_HALF[::-1], [0.5], _ABOVE_HALF])
RELIABILITY_PRIOR = np.concatenate([_LIKELY[::-1], [0.5], _LIKELY])
# The same for the factor by which the model's odds must shrink in a library that is strange to it.
TRUSTS = np.array([1.0, 0.7, 0.45, 0.25, 0.1, 0.0])
TRUST_PRIOR = np.array([0.9, 0.02, 0.02, 0.02, 0.02, 0.02])
NEARLY_SURE = 0.99


class Agreement(NamedTuple):
    """How far votes, and the sequence, can be relied on.

    Attributes:
        reliability: How often the votes are right.
        chances: Of each of `RELIABILITIES`.
        trust: What the sequence's log-odds must be multiplied by.
    """

    reliability: float
    chances: Floats
    trust: float

    def bits(self, *, at_least: float) -> float:
        """What a vote is worth: 0 unless it is nearly sure to be right, or wrong, so often."""
        sides = at_least <= RELIABILITIES, RELIABILITIES[::-1] >= at_least
        is_reliable = any(self.chances[side].sum() >= NEARLY_SURE for side in sides)
        return float(np.log2(self.reliability / (1 - self.reliability))) if is_reliable else 0.0


def agreement(*, votes: Floats, sequence: Floats, ends: Floats, weights: Floats) -> Agreement:
    """Weighs every reliability and trust by how well they explain the signs of the evidence.

    Args:
        votes: For each read +1, -1, or 0 for none.
        sequence: Log-odds that may be overconfident.
        ends: Log-odds that are taken as they are.
        weights: How much each read counts.
    """
    direction = np.where(votes < 0, -1, 1)
    by_sequence, by_ends = chance(np.outer(TRUSTS, direction * sequence)), chance(direction * ends)
    right, wrong = by_sequence * by_ends, (1 - by_sequence) * (1 - by_ends)
    voted = votes != 0
    logs = np.log((right + wrong)[:, ~voted] + 1e-9) @ weights[~voted] + np.log(TRUST_PRIOR)
    mixed = np.multiply.outer(RELIABILITIES, (right - wrong)[:, voted]) + wrong[:, voted]
    logs = logs + np.log(mixed + 1e-9) @ weights[voted] + np.log(RELIABILITY_PRIOR)[:, None]
    posterior = np.exp(logs - logs.max())
    posterior /= posterior.sum()
    chances = posterior.sum(1)
    return Agreement(
        reliability=float(chances @ RELIABILITIES),
        chances=chances,
        trust=float(TRUSTS[posterior.sum(0).argmax()]),
    )
