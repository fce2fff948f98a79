"""From the odds of each cell to a whole table of scores."""

import math

import numpy as np

from .._arrays import Floats
from .evidence import PSEUDOCOUNT
from .partition import Cells


def score_table(
    odds: Floats, table: Floats, shares: Floats, cells: Cells, background: str
) -> Floats:
    """Log-odds in bits for every pair of letters.

    Each match takes what is left of its row. A rare letter's row may have nothing left, so a
    match never gets less than half of what was counted.
    """
    table, columns = cells.symmetrised(table), max(table.sum(), 1.0)
    joint = np.append(odds, 0)[cells.index] * np.outer(shares, shares)
    seen = np.maximum(table.diagonal(), PSEUDOCOUNT * shares) / columns
    if background == "uniform":
        matches = np.full(len(shares), seen.mean())
    else:
        matches = np.maximum(shares - (joint.sum(0) + joint.sum(1)) / 2, seen / 2)
    return np.asarray(np.log2((joint + np.diag(matches)) / np.outer(shares, shares)))


def standard_error(count: Floats, trials: Floats | float, design_effect: float) -> Floats:
    """In bits, of the logarithm of a share."""
    variance = 1 / np.maximum(count, PSEUDOCOUNT) - 1 / (np.maximum(trials, count) + 1)
    return np.asarray(np.sqrt(design_effect * variance) / math.log(2))


def error_table(errors: Floats, table: Floats, cells: Cells, design_effect: float) -> Floats:
    """The cells' standard errors as a table, with those of the matches on its diagonal."""
    table = cells.symmetrised(table)
    matches = standard_error(table.diagonal(), (table.sum(0) + table.sum(1)) / 2, design_effect)
    return np.asarray(np.append(errors, 0)[cells.index] + np.diag(matches))
