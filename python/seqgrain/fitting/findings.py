"""The values that the steps of a fit hand on, gathered for its result and its reports."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._arrays import Floats
from .._tables import counted
from ..matrices.gaps import GapCosts
from .choosing import Choice
from .counts import GapKind, SubstitutionCounts
from .estimating import Estimate
from .judging import Boundary, Verdict, find_boundaries, judge
from .missing_information import Feedback
from .pairing import Sampling
from .partition import Partition
from .uncertainty import Uncertainty


@dataclass(frozen=True)
class Training:
    """How `train_matrix` went.

    Attributes:
        converged: Whether the counts had settled when it stopped.
        iterations: The rounds that it took.
        pairs: The number of pairs that it was given.
        unrelated: The indices of the pairs left out, as more likely unrelated than related.
        reversed: The number of pairs that matched on opposite strands.
        overhang: The number of letters left out at the ends of related pairs.
        sampling: How the pairs were made, if two sources were not paired already.
        in_step: Whether the input was taken as already paired.
    """

    converged: bool
    iterations: int
    pairs: int
    unrelated: tuple[int, ...]
    reversed: int
    overhang: int
    sampling: Sampling | None = None
    in_step: bool = False

    def __str__(self) -> str:
        paired = "took the records as already paired; " if self.in_step else ""
        return (
            f"{f'found the records unpaired, so {self.sampling}; ' if self.sampling else paired}"
            f"{'converged' if self.converged else 'did NOT converge'} in "
            f"{counted(self.iterations, 'iteration')}; left out {len(self.unrelated):,} of "
            f"{counted(self.pairs, 'pair')} as unrelated and "
            f"{counted(self.overhang, 'overhanging letter')}; "
            f"{counted(self.reversed, 'pair')} matched on opposite strands"
        )


@dataclass(frozen=True, eq=False)
class Findings:
    """Errors and verdict are worked out when first asked for, as a loop over fits seldom does."""

    counts: SubstitutionCounts
    choice: Choice
    estimate: Estimate
    training: Training | None = None
    source: str = ""
    feedback: Feedback | None = None

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.counts, self.choice, self.estimate, self.feedback)

    @cached_property
    def partition(self) -> Partition:
        return self.choice.types.partition(self.choice.model.labels)

    @cached_property
    def verdict(self) -> Verdict | None:
        return judge(self.counts, self.choice, self.estimate)

    @cached_property
    def boundaries(self) -> tuple[Boundary, ...]:
        return find_boundaries(self.counts, self.estimate, self.uncertainty.errors)

    def pair_estimates(self) -> tuple[Floats, Floats]:
        """Each pair scored on its own, and the half-width of its 95% interval."""
        own, places = self.uncertainty.pairs, self.choice.types.places
        return own.value[places], np.maximum(own.high - own.value, own.value - own.low)[places]

    @property
    def gap_intervals(self) -> dict[str, tuple[float, float]]:
        matrix, found = self.estimate.matrix, {}
        kinds: list[tuple[str, GapKind, GapCosts]] = [("", "deletion", matrix.gaps)]
        if self.choice.counted_as("insertion"):
            kinds.append(("insertion_", "insertion", matrix.insertion_gaps))
        for prefix, kind, costs in kinds:
            own = self.uncertainty.gaps(self.choice.counted_as(kind)).holding(
                np.array([costs.open, costs.extend])
            )
            for name, low, high in zip(("open", "extend"), own.low, own.high, strict=True):
                found[prefix + name] = float(low), float(high)
        return found

    def pair_table(self) -> dict[str, Any]:
        """A row for each pair, matches last."""
        letters, types, table = self.counts.alphabet, self.choice.types, self.counts.table
        rows, columns = types.places
        places = [*rows, *range(len(letters))], [*columns, *range(len(letters))]
        if types.symmetry != "asymmetric":
            table = table + table.T - np.diag(table.diagonal())
        scores = self.estimate.matrix.scores
        bounds = self.uncertainty.pairs.holding(scores)
        return {
            "pair": [*types.pairs, *(2 * letter for letter in letters)],
            "class": [*self.partition.code, *["match"] * len(letters)],
            "count": table[places].tolist(),
            "score": scores[places].tolist(),
            "low": bounds.low[places].tolist(),
            "high": bounds.high[places].tolist(),
        }

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        table = self.pair_table()
        return dict(zip(table["pair"], zip(table["low"], table["high"], strict=True), strict=True))
