"""The same process of change, run for longer or shorter, as Dayhoff's PAM matrices are."""

import math
from dataclasses import dataclass

import numpy as np

from .._arrays import Floats
from ..errors import SeqgrainError, real_number
from .log_odds import implied_frequencies

# Closer to chance than this, every score is near zero. Closer to 1, mismatches are beyond counting.
LEAST_LEAD, MOST_IDENTITY = 0.03, 0.9999
# A process with a negative rate would give a negative chance at short distances. No change gets
# less than this share of what its chance would be if it simply grew with time.
LEAST_SHARE = 0.05
# Scores that were equal stay so if none then moves by more bits than this, a usual standard error.
TIE_BITS = 0.1


@dataclass(frozen=True)
class Rescaled:
    """Scores in bits, and how many times as long the process ran."""

    scores: Floats
    time: float


def rescaled(bits: Floats, identity: float) -> Rescaled:
    if real_number("identity", identity, 0) > 1:
        raise SeqgrainError(f"identity is a share of 1: for {identity:g}%, give {identity / 100:g}")
    joint = np.outer(implied_frequencies(bits.T, 1), implied_frequencies(bits, 1)) * np.exp2(bits)
    rows = joint.sum(1) / joint.sum()
    changes = joint / joint.sum(1, keepdims=True)
    values, vectors = np.linalg.eig(changes)
    # A negative eigenvalue has no logarithm. It stands for a change that is already saturated.
    rates = np.log(np.where(values.real > 1e-6, values, 1e-6).astype(complex))
    if np.linalg.cond(vectors) > 1e10:
        raise SeqgrainError("these scores do not come from a steady process, so cannot be rescaled")
    inverse = np.linalg.inv(vectors)

    def joint_after(time: float) -> Floats:
        after = ((vectors * np.exp(time * rates)) @ inverse).real
        after = np.maximum(after, LEAST_SHARE * min(time, 1 / time) * changes)
        return np.asarray(rows[:, None] * after / after.sum(1, keepdims=True))

    shortest, longest = 1e-7, 1e7
    saturated = ((vectors * (np.abs(values) > 1 - 1e-9)) @ inverse).real
    least = float(rows @ saturated.diagonal()) + LEAST_LEAD
    if not least <= identity <= MOST_IDENTITY:
        raise SeqgrainError(
            f"an identity of {identity:g} is out of reach: these scores can serve {least:.2f} to "
            f"{MOST_IDENTITY:g}, since unrelated sequences already have {least - LEAST_LEAD:.2f}"
        )
    for _ in range(60):
        time = math.sqrt(shortest * longest)
        shortest, longest = (
            (time, longest) if joint_after(time).trace() > identity else (shortest, time)
        )
    joint = joint_after(time)
    if (bits == bits.T).all():
        joint = (joint + joint.T) / 2
    unrelated = np.outer(joint.sum(1), joint.sum(0))
    scores = np.log2(joint / unrelated)
    if (bits == bits.T).all():
        scores = (scores + scores.T) / 2
    for is_match in True, False:
        kind = np.eye(len(bits), dtype=bool) == is_match
        for old in np.unique(bits[kind]):
            tied = kind & (bits == old)
            shared = math.log2(joint[tied].sum() / unrelated[tied].sum())
            if np.abs(scores[tied] - shared).max() <= TIE_BITS:
                scores[tied] = shared
    return Rescaled(scores, time)
