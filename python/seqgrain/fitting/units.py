"""The parts of the data that count as independent evidence."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import _native
from .._arrays import Floats
from .counts import SubstitutionCounts, extra, tables

# A design effect has a standard error of sqrt(2 / degrees of freedom). Windows of the reference are
# the units when theirs is greater by this many of those, which chance does about once in fifty.
CLEAR_ERRORS = 2.3


@dataclass(frozen=True, eq=False)
class Units:
    """The counts of each independent part.

    Attributes:
        tables: Each unit's letter pairs.
        are_sites: Whether they are windows of the reference.
    """

    counts: SubstitutionCounts
    tables: Floats
    are_sites: bool = False

    @cached_property
    def bins(self) -> Floats:
        """All the counts of each unit that has any letters. Gaps whose place is not known are
        shared out as the letters are."""
        extras = len(_native.TALLY_EXTRAS)
        bins = np.pad(self.tables.reshape(len(self.tables), -1), ((0, 0), (0, extras)))
        if not self.are_sites:
            bins[:] = self.counts.unit_bins
        bins = bins[self.tables.any((1, 2))]
        sizes = tables(bins).sum((1, 2))
        unplaced = np.maximum(self.counts.by_alignment.totals - bins.sum(0), 0)
        bins[:, -extras:] += np.outer(sizes / sizes.sum(), unplaced[-extras:])
        return bins

    @property
    def has_placed_gaps(self) -> bool:
        return not self.are_sites and bool(
            extra(self.counts.unit_bins, "inserted_letters").any()
            or extra(self.counts.unit_bins, "deleted_letters").any()
        )


def is_clearly_greater(effect: float, other: float, site_tables: Floats) -> bool:
    """Whether the design effect of the windows exceeds the `other` by more than chance would."""
    changes = site_tables * (1 - np.eye(4))
    kinds = np.count_nonzero(np.triu(changes.sum(0) + changes.sum(0).T))
    freedom = (np.count_nonzero(site_tables.any((1, 2))) - 1) * (kinds - 1)
    return bool(freedom > 0 and effect > other * (1 + CLEAR_ERRORS * math.sqrt(2 / freedom)))
