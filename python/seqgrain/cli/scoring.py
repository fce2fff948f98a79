"""The options by which the aligning commands are given their scores."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import click

import seqgrain as sg

from .. import choices
from .options import choice, gap_costs, identity, split, together

if TYPE_CHECKING:
    from ..data.reading_sequences import Borrowed

options = together(
    click.option(
        "-m",
        "--matrix",
        help="A file, or a name such as HOXD70.  [default: +2/-3, or BLOSUM62 for proteins]",
    ),
    click.option("--match", type=float, help="In place of a matrix, the score of a match."),
    click.option("--mismatch", type=float, help="The score of a mismatch, such as -3."),
    click.option(
        "--strand",
        type=choice(choices.Strand),
        help="The strands of each query to try.  [default: both, or + for proteins]",
    ),
    gap_costs,
    identity,
)
free_ends = click.option(
    "--free-ends",
    multiple=True,
    callback=split,
    help="Any of target_start, target_end, query_start and query_end.",
)


@dataclass
class MatrixChoice:
    """A pipe can be read only once, so a default matrix waits for the first sequences."""

    matrix: str | None
    match: float | None
    mismatch: float | None
    gap_open: float | None
    gap_extend: float | None
    identity: float | None
    _chosen: sg.ScoringMatrix | None = field(default=None, init=False)
    _name: str = field(default="", init=False)

    def __post_init__(self) -> None:
        if self.matrix and (self.match is not None or self.mismatch is not None):
            raise click.UsageError("give either --matrix, or --match and --mismatch")

    def suited_to(self, *sides: Borrowed) -> sg.ScoringMatrix:
        """The same matrix on every call."""
        from ..aligning.defaults import default_matrix
        from ..data.reading_sequences import guess_alphabet
        from ..files.formats import shown

        if self._chosen is not None:
            return self._chosen
        if self.matrix:
            scores = sg.ScoringMatrix.load(self.matrix, self.gap_open, self.gap_extend)
            name = shown(self.matrix)
        else:
            scores, name = default_matrix(
                guess_alphabet(*sides),
                match=self.match,
                mismatch=self.mismatch,
                gap_open=self.gap_open,
                gap_extend=self.gap_extend,
            )
        if self.identity is not None:
            scores, name = scores.rescale(self.identity), f"{name} at {self.identity:.0%} identity"
        if not scores.separate_insertions:
            name += f" and gap costs {scores.gap_open:g}, {scores.gap_extend:g}"
        self._chosen, self._name = scores, name
        return scores

    def __str__(self) -> str:
        return self._name
