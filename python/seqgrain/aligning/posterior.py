"""Alignment by posterior probability, under the pair HMM that a matrix implies."""

from typing import Any

import numpy as np

from .. import _native
from .._arrays import frozen
from ..errors import real_number
from ..files.sources import text_of
from ..matrices.matrix import ScoringMatrix
from ..matrices.pair_model import PairModel
from .optimal import checked_matrix
from .results import PosteriorAlignment

# The band's reach from the optimal alignment, in letters.
REACH = 100
# Keeps the odds of eight rows within the range of a float.
MAX_BITS = 30


def align_posterior(
    target: Any,
    query: Any,
    matrix: ScoringMatrix,
    *,
    open_probability: float | None = None,
    extend_probability: float | None = None,
) -> PosteriorAlignment:
    """The global alignment of maximum expected accuracy, with a confidence for each column.

    The scores are read as log-odds at `matrix.bits_per_unit`, and the gap costs give the
    chances of opening a gap in one sequence and of extending it, unless those are given.
    """
    scale = checked_matrix(matrix).bits_per_unit
    odds = np.exp2(np.clip(scale * matrix._coded.table, -MAX_BITS, MAX_BITS))
    opening, extending = np.exp2(
        -np.minimum(scale * np.array([matrix.gap_open, matrix.gap_extend]), MAX_BITS)
    )
    if matrix.fitted_gaps:
        opening /= 1 - min(extending, 0.99) + 2 * opening
    else:
        # Conventional costs are low, to suit the one best path; here all paths count. So the
        # opening cost is read as the chance of a gap in either sequence.
        opening /= 2
    if open_probability is not None:
        opening = real_number("open_probability", open_probability, 1e-9, 0.45)
    if extend_probability is not None:
        extending = real_number("extend_probability", extend_probability, 1e-9, 0.99)
    model = PairModel(
        odds.ravel().tolist(),
        open=[min(opening, 0.45)] * 2,
        extend=[min(extending, 0.99)] * 2,
        overhang=0.0,
        reach=REACH,
    )
    first, second = text_of(target, "the target"), text_of(query, "the query")
    hit, confidence, log_odds = _native.decode(first, second, matrix._scoring, model)
    return PosteriorAlignment(hit, first, second, True, frozen(confidence), log_odds)
