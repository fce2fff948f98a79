"""The places where an optimal alignment flips between substitutions and gaps.

A target `abc` and a query `bcd` align as three substitutions or, shifted by one, as two matches
and two gaps. A chain is such a run of letters, `abcd`.
"""

import itertools
from functools import cache

import numpy as np

from .._arrays import Floats, Integers


@cache
def chains(letters: int) -> list[Integers]:
    """For one, two and (in small alphabets) three substitutions, every chain of codes."""
    found = []
    for length in (2, 3, 4) if letters <= 6 else (2, 3):
        every = np.array(list(itertools.product(range(letters), repeat=length)))
        found.append(every[(np.diff(every) != 0).all(1)])
    return found


def margins(scores: Floats, gap_open: float) -> Floats:
    """For each chain, how much its substitutions outscore the two gaps."""
    parts = []
    for chain in chains(len(scores)):
        substitutions = scores[chain[:, :-1], chain[:, 1:]].sum(1)
        parts.append(substitutions - scores.diagonal()[chain[:, 1:-1]].sum(1) + 2 * gap_open)
    return np.round(np.concatenate(parts), 9)
