"""The arrays that results hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def frozen(values: Any, dtype: Any = np.float64) -> NDArray[Any]:
    """A read-only view, so that a frozen result stays as it was made."""
    view: NDArray[Any] = np.asarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view
