"""How the codon model passes between its states."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from .. import _native
from ..errors import SeqgrainError, real_number


@dataclass(frozen=True)
class Transitions:
    """Everything in a `StrandModel` but its emissions and calibration.

    The states are a 5' UTR, three codon phases and a 3' UTR. Each pair of chances is for reads with
    few errors and with many.

    Attributes:
        start: The chance of starting in each state.
        enter_after_start: Of entering the coding part after a start codon.
        enter_elsewhere: Of entering it after any other three letters.
        leave_after_stop: Of leaving it after a stop codon.
        leave_elsewhere: Of leaving it after any other. Errors both make and hide such codons.
        repeat_phase: Of the frame shift that an inserted letter makes.
        skip_phase: Of the frame shift that a deleted letter makes.
        null_prior: The prior odds that a read is random sequence, in nats.
    """

    start: Sequence[float]
    enter_after_start: Sequence[float]
    enter_elsewhere: Sequence[float]
    leave_after_stop: Sequence[float]
    leave_elsewhere: Sequence[float]
    repeat_phase: Sequence[float]
    skip_phase: Sequence[float]
    null_prior: float

    def __post_init__(self) -> None:
        real_number("null_prior", self.null_prior, -100, 100)
        for name in (field.name for field in fields(self) if field.name != "null_prior"):
            chances = tuple(real_number(name, chance, 0, 1) for chance in getattr(self, name))
            if len(chances) != (size := _native.CODON_STATES if name == "start" else 2):
                raise SeqgrainError(f"{name} needs {size} chances, not {len(chances)}")
            object.__setattr__(self, name, chances)


# Files of format version 1 hold no transitions, and were all trained with these, so they must never
# change. The frame shifts are 12.5% and 17.5% of error rates of 0.5% and 10%, plus 0.0001, in
# single precision.
VERSION_1: Mapping[str, Any] = {
    "start": (0.2, 0.15, 0.15, 0.15, 0.35),
    "enter_after_start": (0.5, 0.25),
    "enter_elsewhere": (1e-4, 1.5e-3),
    "leave_after_stop": (0.95, 0.2),
    "leave_elsewhere": (5e-5, 6e-4),
    "repeat_phase": (0.000725, 0.0126),
    "skip_phase": (0.000975, 0.0176),
    "null_prior": -6.0,
}
# What new models are trained with.
FOR_TRAINING = Transitions(**VERSION_1)
