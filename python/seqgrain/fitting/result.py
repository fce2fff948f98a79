"""The result of a fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Floats
from .._tables import Tabular, counted
from ..data.process import MOST_GAP_LENGTH, MOST_GAP_RATE, Process
from ..files.formats import PathLike
from ..files.output import write_files
from ..matrices.matrix import ScoringMatrix
from ..reports import document
from . import describing
from .counts import SubstitutionCounts
from .evidence import Method
from .findings import Findings, Training
from .judging import Boundary, Verdict
from .partition import Partition
from .ranking import Candidate, Ranking

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class MatrixFit(Tabular):
    """A scoring matrix in bits, and the evidence for it. Printing it gives a summary.

    Attributes:
        findings: The values behind the properties below, for seqgrain's own use.
    """

    findings: Findings

    @property
    def matrix(self) -> ScoringMatrix:
        """The scores and gap costs, to 0.001 bit."""
        return self.findings.estimate.matrix

    @property
    def partition(self) -> Partition:
        """The classes of pairs that share a score."""
        return self.findings.partition

    @property
    def ranking(self) -> Ranking:
        """Every model considered, best first."""
        return self.findings.choice.ranking

    @property
    def ties(self) -> list[Candidate]:
        """The models that fit about as well as the best, that one included; empty if none does."""
        return self.ranking.ties

    @property
    def verdict(self) -> Verdict | None:
        """Whether the fit beats the standard matrices, where the alphabet has any."""
        return self.findings.verdict

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The 95% interval of each pair's score, which holds even if its class is wrong.

        Where the data gives only an upper bound, the lower end is `-inf`.
        """
        return self.findings.intervals

    @property
    def gap_intervals(self) -> dict[str, tuple[float, float]]:
        """The same for the gap costs, "open" and "extend". An unbounded upper end is `inf`.

        An asymmetric fit also has "insertion_open" and "insertion_extend".
        """
        return self.findings.gap_intervals

    @property
    def errors(self) -> Floats:
        """The standard error of each score in `matrix`, if the chosen classes are right."""
        return self.findings.uncertainty.errors

    @property
    def boundaries(self) -> tuple[Boundary, ...]:
        """The sums of scores within two standard errors of a gap alternative, closest first.

        Another sample could put these on the other side, and flip the alignments that hold them.
        """
        return self.findings.boundaries

    @property
    def counts(self) -> SubstitutionCounts:
        """The letters and gaps that were counted, and what was left out."""
        return self.findings.counts

    @property
    def columns(self) -> float:
        """The number of aligned pairs of letters, weighted as `SubstitutionCounts` describes."""
        return self.counts.columns

    @property
    def design_effect(self) -> float:
        """How many of those carry the evidence of one independent pair."""
        return self.findings.choice.design_effect

    @property
    def frequencies(self) -> Floats:
        """The letter frequencies of the background."""
        return self.findings.estimate.frequencies

    @property
    def method(self) -> Method:
        """How the classes were chosen."""
        return self.findings.choice.method

    @property
    def shrinkage(self) -> float:
        """For proteins, the weight of BLOSUM62 in `matrix`."""
        return self.findings.estimate.shrinkage

    @property
    def terms(self) -> dict[str, tuple[float, float]]:
        """From `fit_terms`, each term's coefficient in bits and its standard error."""
        return self.findings.uncertainty.terms

    @property
    def training(self) -> Training | None:
        """From `train_matrix`, how it went."""
        return self.findings.training

    @property
    def converged(self) -> bool:
        """False only if `train_matrix` ran out of iterations."""
        return self.training is None or self.training.converged

    @property
    def source(self) -> str:
        """The first few files that were fitted, or "" for data in memory."""
        return self.findings.source

    def pair_estimates(self) -> tuple[Floats, Floats]:
        """Each of `partition.pairs` scored on its own, and the half-width of its 95% interval."""
        return self.findings.pair_estimates()

    def process(self) -> Process:
        """A symmetric process that makes pairs like the data, for `simulate_pairs` and studies."""
        gaps, frequencies, types = self.counts.gaps, self.frequencies, self.findings.choice.types
        length, places = (
            min(MOST_GAP_LENGTH, 1 / (1 - gaps.extend_probability)),
            max(gaps.openings, 1),
        )
        # The weights are the odds themselves, so that the fit's classes are exactly the process's.
        odds = np.exp2(self.findings.estimate.bare_scores)
        odds = (odds + odds.T) / 2
        changes = odds * np.outer(frequencies, frequencies) * (1 - np.eye(len(frequencies)))
        changes *= min(1.0, (0.999 * frequencies / changes.sum(1)).min())
        return Process(
            survival=float(1 - changes.sum()),
            weights=dict(zip(types.pairs, odds[types.places].tolist(), strict=True)),
            frequencies=tuple(frequencies.tolist()),
            insertion_rate=min(MOST_GAP_RATE, gaps.insertions / places),
            deletion_rate=min(MOST_GAP_RATE, gaps.deletions / places),
            insertion_length=length,
            deletion_length=length,
            alphabet=self.counts.alphabet,
        )

    def to_dict(self) -> dict[str, Any]:
        """A row for each pair, matches last: its class, count, score and interval."""
        return self.findings.pair_table()

    def __repr__(self) -> str:
        noun = "weighted pairs" if self.counts.is_weighted else "columns"
        classes = f" ({self.partition})" if self.partition.is_short else ""
        tied = f", tied with {len(self.ties) - 1} more" if self.ties else ""
        return (
            f"<MatrixFit: {counted(len(self.partition), 'class', 'es')}{classes}{tied}, from "
            f"{self.columns:,.0f} {noun}>"
        )

    def __str__(self) -> str:
        return document.text(describing.sections(self.findings))

    def _repr_html_(self) -> str:
        return document.html(describing.sections(self.findings))

    def plot(self) -> Figure:
        """Draws the matrix, each pair's score with its interval and class, and the ranking.

        Returns:
            A matplotlib figure, which `savefig` saves.

        Raises:
            SeqgrainError: If matplotlib is not installed.
        """
        from .figure import fit_figure

        return fit_figure(self.findings)

    def report(self, path: PathLike | None = None) -> str:
        """Makes one self-contained HTML page, with the summary and the figure.

        Args:
            path: Where to write it, if anywhere.

        Returns:
            The page.

        Raises:
            SeqgrainError: If matplotlib is not installed, or the file cannot be written.
        """
        from ..reports.plots import png

        page = describing.page(self.findings, png(self.plot()))
        if path is not None:
            document.check_page_name(path)
            write_files({path: page})
        return page
