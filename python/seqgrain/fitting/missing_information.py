"""How much less certain expected counts are than counts of known alignments.

A change in the data moves the expected counts, which moves the model, which moves them again. If
one round passes on a change by the matrix J, all the rounds together multiply it by the inverse of
I - J. This is the supplemented EM algorithm of Meng and Rubin.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import _native
from .._arrays import Floats
from .counts import extra, tables
from .substitution_types import SubstitutionTypes

# Beyond this many types, as in proteins, they are dealt into so many sets that move together.
MOST_SETS = 12
# The relative step of the finite differences, and the most of a change that a round passes on.
STEP, MOST_FEEDBACK = 0.05, 0.99


@dataclass(frozen=True, eq=False)
class Feedback:
    """What the rounds of training do to a change in the counts.

    Attributes:
        sets: A row for each set of counts that is moved as one, with 1 for its members.
        jacobian: The relative change in each set, for a relative change in each, in one round.
        next_step: The relative change in each set that one more round would make.
    """

    sets: Floats
    jacobian: Floats
    next_step: Floats

    @classmethod
    def measure(
        cls,
        totals: Floats,
        sampled: Floats,
        types: SubstitutionTypes,
        one_round: Callable[[Floats], Floats],
    ) -> Feedback:
        """`one_round` gives the counts expected under the model that some counts imply, in a
        sample of the data. `sampled` is what that sample gave to `totals`."""
        sets, kinds = np.zeros((0, len(totals))), min(types.count, MOST_SETS)
        for kind in range(kinds):
            members = (types.index % kinds == kind) & (types.index < types.count)
            sets = np.vstack([sets, np.pad(members.ravel(), (0, len(_native.TALLY_EXTRAS)))])
        for names in ("insertions", "deletions"), ("inserted_letters", "deleted_letters"):
            places = np.arange(len(totals), dtype=float)
            sets = np.vstack([sets, np.isin(places, [extra(places, name) for name in names])])

        def logs(counts: Floats) -> Floats:
            return np.asarray(np.log(sets @ counts + 1e-9))

        base = logs(one_round(totals))
        # Fewer gaps, or more letters in them, is always a possible count.
        steps = [*[STEP] * kinds, -STEP, STEP]
        columns = [
            (logs(one_round(totals * np.exp(step * own))) - base) / step
            for own, step in zip(sets, steps, strict=True)
        ]
        jacobian = np.column_stack(columns)
        np.fill_diagonal(jacobian, np.minimum(jacobian.diagonal(), MOST_FEEDBACK))
        jacobian *= min(1.0, MOST_FEEDBACK / max(np.abs(np.linalg.eigvals(jacobian)).max(), 1e-9))
        return cls(sets, jacobian, next_step=base - logs(sampled))

    def _further(self, changes: Floats) -> Floats:
        """The relative change in each set that later rounds add to these."""
        settled = np.linalg.solve(np.eye(len(self.sets)) - self.jacobian, changes.T).T
        return np.asarray(settled - changes)

    def amplified(self, totals: Floats, replicates: Floats) -> Floats:
        """What training would make of data whose first round gives each of the `replicates`."""
        sizes = tables(replicates).sum((1, 2), keepdims=True)[:, 0] / tables(totals).sum()
        own = np.log((replicates / sizes + 1e-9) / (totals + 1e-9))
        shared = np.log((replicates @ self.sets.T / sizes + 1e-9) / (self.sets @ totals + 1e-9))
        gains = (1 / (1 - self.jacobian.diagonal()) - 1) * (self.sets.sum(1) > 4)
        further = self._further(shared) @ self.sets + (own - shared @ self.sets) * (
            gains @ self.sets
        )
        return np.asarray(replicates * np.exp(np.clip(further, -5, 5)))

    def drift(self) -> Floats:
        """The relative change in each count that further rounds would still make."""
        return np.asarray((self.next_step + self._further(self.next_step)) @ self.sets)

    def gains(self) -> Floats:
        """How many times training multiplies a change in each count alone."""
        return np.asarray(np.maximum((1 / (1 - self.jacobian.diagonal())) @ self.sets, 1))
