"""What a model says of each read, before anything else is weighed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, Integers

Mask = NDArray[np.bool_]
# These were set by trial on held-out clusters of the training sets. A codon model's odds are too
# sure by this power of the read's length, and little but coding sequence has this strength.
LENGTH_POWER, STRONG = 0.22, 18.0


class ReadEvidence(NamedTuple):
    """An entry for each read.

    Attributes:
        sequence: The log-odds of sense from its letters, in bits.
        words: The number of its words that were scored.
        noisy: The chance that it has many errors, if half of all reads have.
        strength: The size of a codon model's raw odds, as `per_length` gives them.
        is_marker: Whether it is known to be of a marker gene, which settles its strand.
    """

    sequence: Floats
    words: Integers
    noisy: Floats
    strength: Floats
    is_marker: Mask

    @property
    def is_strong(self) -> Mask:
        return self.strength >= STRONG


def per_length(log_odds: Floats, words: Integers) -> Floats:
    """A codon model's raw odds, made comparable between reads of any length."""
    return np.asarray(log_odds * (400 / np.maximum(words, 50)) ** LENGTH_POWER)


def chance(bits: Floats) -> Floats:
    """The probability that has these log-odds."""
    return np.asarray(1 / (1 + np.exp2(np.minimum(-bits, 1000))))
