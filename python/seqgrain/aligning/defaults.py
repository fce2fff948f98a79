"""The matrix that the commands use when they are given none."""

from ..data.alphabets import DNA, PROTEIN
from ..matrices.matrix import ScoringMatrix

# The defaults of blastn and blastp.
DEFAULT_NAMES = {DNA: "+2/-3", PROTEIN: "BLOSUM62"}


def default_matrix(
    letters: str,
    *,
    match: float | None,
    mismatch: float | None,
    gap_open: float | None,
    gap_extend: float | None,
) -> tuple[ScoringMatrix, str]:
    """The matrix, and its name. What is not given is blastn's, or for proteins blastp's."""
    if match is None and mismatch is None:
        name = DEFAULT_NAMES[letters]
        return ScoringMatrix.load(name, gap_open, gap_extend), name
    usual = ScoringMatrix.simple()
    match = usual["A", "A"] if match is None else match
    mismatch = usual["A", "C"] if mismatch is None else mismatch
    matrix = ScoringMatrix.simple(
        match,
        mismatch,
        gap_open=usual.gap_open if gap_open is None else gap_open,
        gap_extend=usual.gap_extend if gap_extend is None else gap_extend,
        alphabet=letters,
    )
    return matrix, f"{match:+g}/{mismatch:+g}"
