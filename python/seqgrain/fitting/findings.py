"""The values that the steps of a fit hand on, gathered for its result and its reports."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._arrays import Floats
from .._tables import counted
from .choosing import Choice
from .counts import SubstitutionCounts
from .estimating import Estimate, standard_error
from .evidence import PSEUDOCOUNT
from .judging import Boundary, Verdict, find_boundaries, judge
from .partition import Partition

# The normal quantile of a 95% interval.
Z_95 = 1.96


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
    """

    converged: bool
    iterations: int
    pairs: int
    unrelated: tuple[int, ...]
    reversed: int
    overhang: int

    def __str__(self) -> str:
        return (
            f"{'converged' if self.converged else 'did NOT converge'} in "
            f"{counted(self.iterations, 'iteration')}; left out {len(self.unrelated):,} of "
            f"{counted(self.pairs, 'pair')} as unrelated and "
            f"{counted(self.overhang, 'overhanging letter')}; "
            f"{counted(self.reversed, 'pair')} matched on opposite strands"
        )


@dataclass(frozen=True, eq=False)
class Findings:
    """The judging is done when it is first asked for, since a loop over fits seldom needs it."""

    counts: SubstitutionCounts
    choice: Choice
    estimate: Estimate
    training: Training | None = None
    source: str = ""

    @cached_property
    def partition(self) -> Partition:
        return self.choice.types.partition(self.choice.model.labels)

    @cached_property
    def verdict(self) -> Verdict | None:
        return judge(self.counts, self.choice, self.estimate)

    @cached_property
    def boundaries(self) -> tuple[Boundary, ...]:
        return find_boundaries(self.counts, self.estimate)

    def pair_estimates(self) -> tuple[Floats, Floats]:
        """Each pair scored on its own, and the half-width of its 95% interval."""
        types, evidence = self.choice.types, self.choice.evidence
        observed, order = np.maximum(evidence.observed[0], PSEUDOCOUNT), types.index[types.places]
        errors = standard_error(observed, self.counts.columns, self.choice.design_effect)
        return np.log2(observed / evidence.expected[0])[order], Z_95 * errors[order]

    def pair_table(self) -> dict[str, Any]:
        """A row for each pair, matches last."""
        letters, types, table = self.counts.alphabet, self.choice.types, self.counts.table
        rows, columns = types.places
        places = [*rows, *range(len(letters))], [*columns, *range(len(letters))]
        if types.symmetry != "asymmetric":
            table = table + table.T - np.diag(table.diagonal())
        scores, half_widths = (
            self.estimate.matrix.scores[places],
            Z_95 * self.estimate.errors[places],
        )
        return {
            "pair": [*types.pairs, *(2 * letter for letter in letters)],
            "class": [*self.partition.code, *["match"] * len(letters)],
            "count": table[places].tolist(),
            "score": scores.tolist(),
            "low": (scores - half_widths).tolist(),
            "high": (scores + half_widths).tolist(),
        }

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        table = self.pair_table()
        return dict(zip(table["pair"], zip(table["low"], table["high"], strict=True), strict=True))
