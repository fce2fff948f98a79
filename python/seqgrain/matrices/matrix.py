"""The public scoring matrix."""

from __future__ import annotations

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SeqgrainError, SeqgrainWarning, optional_module
from ..files.formats import PathLike, choose_format, shown
from ..files.output import write_files
from . import exports, files
from .exports import Export
from .scores import Scores

# The gap costs, in bits, of a loaded matrix that states none: those usual with BLOSUM62.
DEFAULT_GAP_BITS = 5.5, 0.5


class ScoringMatrix(Scores):
    """Scores for pairs of letters, with gap costs. Rows are the target's letters.

    Higher scores are better. A gap of k letters costs `gap_open + (k - 1) * gap_extend`;
    without `gap_extend`, every letter costs `gap_open`. `fitted_gaps` tells `align_posterior`
    that the costs are exact log-probabilities, as a fit's are.
    """

    def __init__(
        self,
        alphabet: Any,
        scores: Any,
        gap_open: float,
        gap_extend: float | None = None,
        fitted_gaps: bool = False,
    ):
        super().__init__(alphabet, scores, gap_open, gap_extend, fitted_gaps)
        mismatches = self.scores[~np.eye(len(self.alphabet), dtype=bool)]
        if mismatches.size and -2 * self.gap_open > mismatches.max():
            warnings.warn(
                f"two gaps cost {2 * self.gap_open:g} and so beat every mismatch (the best scores "
                f"{mismatches.max():g}); are the gap costs on the matrix's scale?",
                SeqgrainWarning,
                stacklevel=2,
            )

    @classmethod
    def load(
        cls, source: PathLike, gap_open: float | None = None, gap_extend: float | None = None
    ) -> ScoringMatrix:
        """A published matrix by name, or a seqgrain, NCBI, EMBOSS, LAST or LASTZ file.

        A gap cost not given here is the file's, converted to our convention. Failing that,
        opening costs 5.5 bits and extending 0.5, on the matrix's own scale.
        """
        found = files.read(source)
        letters, scores, fitted = found.letters, found.scores, found.fitted_gaps
        stated = found.gap_open, found.gap_extend
        gaps = [
            own if own is not None else other
            for own, other in zip((gap_open, gap_extend), stated, strict=True)
        ]
        try:
            if found.gap_conflict and None in gaps:
                raise SeqgrainError(
                    f"{found.gap_conflict}, and a matrix here has one cost for both; give gap_open "
                    "and gap_extend (--gap-open, --gap-extend)"
                )
            bare = Scores(letters, scores, 0)
            opening, extending = (
                _default_gap(bare, bits) if cost is None else cost
                for cost, bits in zip(gaps, DEFAULT_GAP_BITS, strict=True)
            )
            return cls(
                letters, scores, opening, extending, fitted and gap_open is gap_extend is None
            )
        except SeqgrainError as error:
            raise SeqgrainError(f"{shown(source)}: {error}") from None

    def save(self, path: PathLike, format: str | None = None) -> Export | None:
        """Writes our own format, which loses nothing, or rounds for another tool.

        The other formats are "ncbi", "emboss", "parasail", "last", "lastz" and "minimap2" (a line
        of options). For those, the result says what the rounding lost.
        """
        format = matrix_format(path, format)
        found = None if format == "seqgrain" else self.export(format)
        write_files({path: found.text.rstrip("\n") + "\n" if found else self.to_json()})
        return found

    def to_json(self) -> str:
        """The text of our own format."""
        return files.to_json(self)

    def export(self, format: str) -> Export:
        """The matrix rounded for one of the formats of `save`."""
        found = exports.export(self, format)
        return replace(found, matrix=ScoringMatrix(*found.matrix.__reduce__()[1]))

    def to_biopython(self, mode: str = "global") -> Any:
        """A `Bio.Align.PairwiseAligner` with these scores and gap costs, unrounded."""
        module = optional_module("Bio.Align", "to_biopython", "biopython")
        table = module.substitution_matrices.Array(
            self._coded.letters, dims=2, data=self._coded.table
        )
        return module.PairwiseAligner(
            mode=mode,
            substitution_matrix=table,
            open_gap_score=-self.gap_open,
            extend_gap_score=-self.gap_extend,
        )

    def to_parasail(self) -> tuple[int, int, Any]:
        """The last three arguments of parasail's functions, as `export("parasail")` rounds them."""
        import tempfile

        module = optional_module("parasail", "to_parasail", "parasail")
        found = self.export("parasail")
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "matrix")).write_text(found.text)
            return (
                int(found.matrix.gap_open),
                int(found.matrix.gap_extend),
                module.Matrix(str(path)),
            )


def matrix_format(path: PathLike, format: str | None) -> str:
    choices = "seqgrain", *exports.FORMATS
    return choose_format(path, format, choices, "seqgrain", {"json": "seqgrain"})


def _default_gap(matrix: Scores, bits: float) -> float:
    try:
        cost = bits / matrix.bits_per_unit
    except SeqgrainError as error:
        raise SeqgrainError(f"give gap_open and gap_extend, since {error}") from None
    return round(cost, 1 if matrix.decimals == 0 and cost < 1 else matrix.decimals or 0) or cost
