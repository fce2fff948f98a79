"""The result of a fit."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Floats
from .._tables import Tabular, counted
from ..data.process import Process
from ..files.formats import PathLike
from ..matrices.boundaries import chains, margins
from ..matrices.matrix import ScoringMatrix
from .counts import SubstitutionCounts
from .estimate import standard_error
from .evidence import PSEUDOCOUNT, Method
from .partition import Cells, Partition
from .ranking import Candidate, Ranking
from .standards import Verdict, judge

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Z_95 = 1.96


@dataclass(frozen=True)
class Boundary:
    """Substitutions that score about the same as a shift by one letter with two gaps.

    `margin` is how many bits the substitutions are ahead, and `error` its standard error.
    """

    substitutions: tuple[str, ...]
    margin: float
    error: float

    def __str__(self) -> str:
        pairs = " + ".join(self.substitutions)
        return f"{pairs} against two gaps ({self.margin:+.2f} ± {self.error:.2f} bits)"


@dataclass(frozen=True)
class Training:
    """How `train_matrix` went.

    Attributes:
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


@dataclass(frozen=True, eq=False, repr=False)
class MatrixFit(Tabular):
    """A scoring matrix in bits, and the evidence for it.

    Attributes:
        partition: The classes of pairs that share a score.
        ranking: Every model considered, best first.
        errors: The standard error of each score in `matrix`.
        design_effect: How many columns carry one independent column's evidence.
        shrinkage: For proteins, the weight of BLOSUM62 in `matrix`.
        terms: From `fit_terms`, each term's coefficient in bits and its standard error.
        training: From `train_matrix`, how it went.
    """

    partition: Partition
    matrix: ScoringMatrix
    ranking: Ranking
    errors: Floats
    counts: SubstitutionCounts
    frequencies: Floats
    method: Method
    design_effect: float
    _cells: Cells
    _refit: Callable[[Floats], Floats]
    # The scores before any shrinkage, which keep the classes.
    _bare_scores: Floats
    shrinkage: float = 0.0
    terms: dict[str, tuple[float, float]] = field(default_factory=dict)
    training: Training | None = None
    source: str = ""

    @property
    def columns(self) -> float:
        return self.counts.columns

    @property
    def converged(self) -> bool:
        return self.training is None or self.training.converged

    @property
    def ties(self) -> list[Candidate]:
        return self.ranking.ties

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The 95% interval of each score, given the chosen model."""
        table = self.to_dict()
        return dict(zip(table["pair"], zip(table["low"], table["high"], strict=True), strict=True))

    @cached_property
    def verdict(self) -> Verdict | None:
        """Whether the fit beats the standard matrices, where the alphabet has any."""
        return judge(self.counts.alphabet, self.counts.unit_tables, self._refit)

    @cached_property
    def boundaries(self) -> tuple[Boundary, ...]:
        """The sums of scores within two standard errors of a gap alternative, closest first.

        Another sample could put these on the other side, and flip the alignments that hold them.
        """
        letters, scores, gaps = self.counts.alphabet, self.matrix.scores, self.counts.gaps
        gap_variance = (
            (1 - self.shrinkage) ** 2 / (gaps.insertions + gaps.deletions + 0.5) / math.log(2) ** 2
        )
        if gaps.letters < 0.5:
            return ()
        found: dict[tuple[float, ...], Boundary] = {}
        every = [chain for group in chains(len(letters)) for chain in group.tolist()]
        widest = 2 * math.sqrt(4 * gap_variance + 11 * self.errors.max() ** 2)
        for chain, margin in zip(
            every, margins(scores, self.matrix.gap_open).tolist(), strict=True
        ):
            if abs(margin) > widest:
                continue
            steps = list(itertools.pairwise(chain))
            # Substitutions of one class share their error.
            shared: dict[float, float] = {}
            for step in steps:
                shared[scores[step]] = shared.get(scores[step], 0) + self.errors[step]
            parts = [*shared.values(), *(self.errors[code, code] for code in chain[1:-1])]
            error = math.sqrt(4 * gap_variance + sum(part**2 for part in parts))
            if abs(margin) <= 2 * error:
                pairs = tuple(letters[a] + letters[b] for a, b in steps)
                found.setdefault(
                    tuple(sorted(scores[step] for step in steps)), Boundary(pairs, margin, error)
                )
        return tuple(
            sorted(found.values(), key=lambda boundary: abs(boundary.margin) / boundary.error)
        )

    def pair_estimates(self) -> tuple[Floats, Floats]:
        """Each of `partition.pairs` scored on its own, and the half-width of its 95% interval."""
        cells = self._cells
        observed = np.maximum(cells.sum(self.counts.table), PSEUDOCOUNT)
        expected = cells.sum(np.outer(self.frequencies, self.frequencies)) * self.columns
        reach, order = (
            Z_95 * standard_error(observed, self.columns, self.design_effect),
            cells.index[cells.places],
        )
        return np.log2(observed / expected)[order], reach[order]

    def process(self) -> Process:
        """A symmetric process that makes pairs like the data, for `simulate_pairs` and studies."""
        gaps, shares = self.counts.gaps, self.frequencies
        odds = np.exp2(self._bare_scores)
        length, places = min(1000, 1 / (1 - gaps.extend_probability)), max(gaps.openings, 1)
        rates = {
            "insertion_rate": min(0.5, gaps.insertions / places),
            "deletion_rate": min(0.5, gaps.deletions / places),
        }
        # Weights are the odds themselves, so that the fit's classes are exactly the process's.
        odds = (odds + odds.T) / 2
        changes = odds * np.outer(shares, shares) * (1 - np.eye(len(shares)))
        changes *= min(1.0, (0.999 * shares / changes.sum(1)).min())
        weights = dict(zip(self._cells.pairs, odds[self._cells.places].tolist(), strict=True))
        return Process(
            float(1 - changes.sum()),
            weights,
            tuple(shares.tolist()),
            **rates,
            insertion_length=length,
            deletion_length=length,
            alphabet=self.counts.alphabet,
        )

    def to_dict(self) -> dict[str, Any]:
        """A row for each pair, matches last."""
        letters, (rows, columns) = self.counts.alphabet, self._cells.places
        places = [*rows, *range(len(letters))], [*columns, *range(len(letters))]
        table = self.counts.table
        if self._cells.symmetry != "asymmetric":
            table = table + table.T - np.diag(table.diagonal())
        scores, reach = self.matrix.scores[places], Z_95 * self.errors[places]
        return {
            "pair": [*self._cells.pairs, *(2 * letter for letter in letters)],
            "class": [*self.partition.code, *["match"] * len(letters)],
            "count": table[places].tolist(),
            "score": scores.tolist(),
            "low": (scores - reach).tolist(),
            "high": (scores + reach).tolist(),
        }

    def __repr__(self) -> str:
        code = self.partition.code if self.partition.is_short else self.partition.code[:9] + "..."
        tied = f", tied with {len(self.ties) - 1} more" if self.ties else ""
        return (
            f"<MatrixFit: {counted(len(self.partition), 'class', 'es')} ({code}{tied}) from "
            f"{self.columns:,.0f} columns>"
        )

    def __str__(self) -> str:
        from ..reports import summary

        return summary.text(self)

    def _repr_html_(self) -> str:
        from ..reports import summary

        return summary.html(self)

    def plot(self) -> Figure:
        """The matrix, each pair's score with its interval and class, and the ranking."""
        from ..reports import plots

        return plots.fit_figure(self)

    def report(self, path: PathLike | None = None) -> str:
        """One self-contained HTML page, also written to `path` if that is given."""
        from ..reports import page

        return page.fit_page(self, path)
