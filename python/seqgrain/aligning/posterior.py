"""Alignment by posterior probability, under the pair HMM that a matrix implies."""

from dataclasses import replace

import numpy as np

from .. import _native
from .._arrays import frozen
from ..errors import real_number
from ..files.sources import SequenceLike, text_of
from ..matrices.gaps import MOST_BITS, MOST_EXTEND, MOST_OPEN, GapChances
from ..matrices.matrix import MatrixLike, as_matrix
from ..matrices.pair_model import PairModel
from .results import PosteriorAlignment

# The band's reach from the optimal alignment, in letters. Most protein domains are no longer.
HALF_WIDTH = 100


def align_posterior(
    target: SequenceLike,
    query: SequenceLike,
    matrix: MatrixLike,
    *,
    open_probability: float | None = None,
    extend_probability: float | None = None,
) -> PosteriorAlignment:
    """Finds the global alignment of maximum expected accuracy, with a confidence for each column.

    This is Holmes and Durbin's decoding of a pair HMM. The scores are read as log-odds, at
    `matrix.bits_per_unit`.

    Args:
        target: The first sequence, which the CIGAR takes as the reference.
        query: The second sequence.
        matrix: A `ScoringMatrix`, a name such as "BLOSUM62" or "+2/-3", a path, or a Biopython
            array.
        open_probability: The chance that a gap opens in one of the two sequences. By default the
            matrix's gap costs give it.
        extend_probability: The chance that a gap goes on. By default the gap costs give it.

    Returns:
        The alignment, with each column's `confidence`.

    Raises:
        SeqgrainError: If the matrix is not log-odds, a letter is not in it, or the pair is too
            large.

    Examples:
        >>> hit = sg.align_posterior("GATTACAGATTACA", "GATTACAGATTACA", "+2/-3")
        >>> hit.cigar, bool(hit.confidence.min() > 0.99)
        ('14=', True)
    """
    scores = as_matrix(matrix)
    given = {}
    if open_probability is not None:
        given["open"] = real_number("open_probability", open_probability, 1e-9, MOST_OPEN)
    if extend_probability is not None:
        given["extend"] = real_number("extend_probability", extend_probability, 1e-9, MOST_EXTEND)
    deletion, insertion = (
        replace(
            GapChances.from_costs(own.times(scores.bits_per_unit), fitted=scores.fitted_gaps),
            **given,
        )
        for own in (scores.gaps, scores.insertion_gaps)
    )
    odds = np.exp2(np.clip(scores.bits_per_unit * scores.coding.table, -MOST_BITS, MOST_BITS))
    model = PairModel(
        odds, insertion=insertion, deletion=deletion, overhang=0.0, half_width=HALF_WIDTH
    )
    first, second = text_of(target, "the target"), text_of(query, "the query")
    found = _native.decode(first, second, scoring=scores.compiled, model=model)
    return PosteriorAlignment(
        found["hit"],
        first,
        second,
        True,
        confidence=frozen(found["confidence"]),
        log_odds=found["log_odds"],
    )
