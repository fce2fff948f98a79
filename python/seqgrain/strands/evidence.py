"""What a model says of each read, before a call is made."""

from typing import NamedTuple

from .._arrays import Floats, Integers


class ReadEvidence(NamedTuple):
    """An entry for each read.

    Attributes:
        sequence: The log-odds of sense from its letters, in bits.
        tail: The same from a poly(A) tail.
        words: The number of its words that were scored.
    """

    sequence: Floats
    tail: Floats
    words: Integers
