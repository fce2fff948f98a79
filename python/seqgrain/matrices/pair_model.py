"""The pair HMM that training and posterior alignment share."""

from typing import NamedTuple


class PairModel(NamedTuple):
    """The fields of the native `pairhmm::Model`, which says what each means."""

    odds: list[float]
    open: list[float]
    extend: list[float]
    overhang: float
    reach: int
