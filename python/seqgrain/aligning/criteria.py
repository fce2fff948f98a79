"""What a search's hit must be to be kept."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats
from ..matrices.matrix import ScoringMatrix


@dataclass(frozen=True)
class Criteria:
    """The compiled code reads these by name.

    Attributes:
        least_scores: One for each query.
        compatible: Which codes of a target, in rows, match which of a query.
    """

    top: int | None
    least_scores: Floats
    min_identity: float | None
    max_mismatches: int | None
    compatible: NDArray[np.bool_]

    @classmethod
    def none(cls, matrix: ScoringMatrix, queries: int) -> Criteria:
        """Keeps every hit."""
        return cls(None, np.full(queries, -np.inf), None, None, matrix.coding.compatible)
