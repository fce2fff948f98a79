"""The arrays that results hold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
# Picks some items of a batch: a slice, a mask, or their indices.
Selection = slice | Sequence[int] | NDArray[np.bool_] | NDArray[np.integer[Any]]


def frozen(values: Any, dtype: Any = np.float64) -> NDArray[Any]:
    """A read-only view, so that a frozen result stays as it was made."""
    view: NDArray[Any] = np.asarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view


def selected(index: Selection, size: int) -> Integers:
    """The places that a selection picks."""
    if isinstance(index, str):
        raise TypeError("index by number; `names.index(name)` finds a name's")
    if isinstance(index, slice):
        return np.arange(*index.indices(size))
    return np.arange(size)[index if isinstance(index, np.ndarray) else list(index)]
