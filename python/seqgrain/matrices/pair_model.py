"""The pair HMM that training and posterior alignment share."""

from dataclasses import dataclass

from .._arrays import Floats
from .gaps import GapChances


@dataclass(frozen=True)
class PairModel:
    """The parameters of the model, which the compiled code reads by name.

    Attributes:
        odds: Of each pair of codes, related against unrelated; rows are the target's.
        overhang: The chance that an end of the alignment is not an end of both sequences.
        half_width: How far the band reaches from the guide alignment.
    """

    odds: Floats
    insertion: GapChances
    deletion: GapChances
    overhang: float
    half_width: int
