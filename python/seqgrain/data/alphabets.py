"""The letters of nucleotides and proteins, and their ambiguity codes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..errors import SeqgrainError

DNA = "ACGT"
PROTEIN = "ACDEFGHIKLMNPQRSTVWY"
# Dayhoff's order: cysteine, small, acid and amide, basic, aliphatic, aromatic.
PROTEIN_BY_CHEMISTRY = "CSTPAGNDEQHRKMILVFYW"
MAX_LETTERS = 64

# What each code stands for. N comes first because the batch kernel takes five codes.
_AMBIGUITY = {
    DNA: {"N": "ACGT", "R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
    | {"B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG"},
    PROTEIN: {"X": PROTEIN, "B": "DN", "Z": "EQ", "J": "IL", "U": "X", "O": "X"},
}
# Other ways to write the unknown letter, N or X.
UNKNOWN_MARKS = {DNA: "X?*", PROTEIN: "?*"}
_NAMED = {"dna": DNA, "rna": DNA, "protein": PROTEIN}


def checked_letters(letters: Iterable[str]) -> str:
    """Distinct printable ASCII letters, in upper case."""
    listed = list(letters)
    for letter in listed:
        if not (isinstance(letter, str) and len(letter) == 1 and "!" <= letter <= "~"):
            raise SeqgrainError(f"{letter!r} cannot be a letter: use printable ASCII characters")
    text = "".join(listed).upper()
    if len(set(text)) < len(text) or not 1 <= len(text) <= MAX_LETTERS:
        raise SeqgrainError(f"an alphabet needs 1 to {MAX_LETTERS} distinct letters, not {text!r}")
    return text


def standard_part(letters: str) -> str | None:
    """DNA or PROTEIN if the letters are that alphabet, with or without its ambiguity codes."""
    for standard, own in (DNA, letters.replace("U", "T")), (PROTEIN, letters):
        if set(standard) <= set(own) <= {*standard, *_AMBIGUITY[standard], *"X*-"}:
            return standard
    return None


def for_reading(letters: str) -> list[int]:
    """The places of the letters, in the order in which to show them."""
    return [
        letters.index(letter)
        for letter in (PROTEIN_BY_CHEMISTRY if letters == PROTEIN else letters)
    ]


def ambiguity(letters: str) -> dict[str, str]:
    return _AMBIGUITY.get(letters, {})


def resolve(alphabet: str) -> str:
    """The letters of "dna", "rna", "protein", or an alphabet spelled out."""
    letters = _NAMED.get(alphabet.lower()) or checked_letters(alphabet)
    if len(letters) < 2 or set(letters) & set("-.~"):
        raise SeqgrainError(f"an alphabet needs two letters or more, and no gaps: {alphabet!r}")
    standard = standard_part(letters)
    return standard if standard and len(standard) == len(letters) else letters


def spellings(letters: str) -> list[str]:
    """The ways to write each letter, then all the ways to write an unknown one."""
    own = ["TU" if (letters, letter) == (DNA, "T") else letter for letter in letters]
    return [*own, "".join(ambiguity(letters)) + UNKNOWN_MARKS.get(letters, "?")]


def guess(sample: bytes) -> str:
    """PROTEIN if enough letters could be nothing else, or few are plain nucleotides."""
    counts = np.bincount(np.frombuffer(sample.upper(), np.uint8), minlength=256)
    total = counts[ord("A") : ord("Z") + 1].sum() - counts[ord("N")] - counts[ord("X")]
    foreign, plain = counts[list(b"EFILPQ")].sum(), counts[list(b"ACGTU")].sum()
    return PROTEIN if foreign > 0.02 * total and plain < 0.7 * total else DNA


def in_order(table: Any, letters: str) -> Any:
    """Reorders a table that carries its own letters, as pandas' and Biopython's do."""
    own = getattr(table, "alphabet", None)
    axes: tuple[Any, Any] = (
        (own, own) if own else (getattr(table, "index", None), getattr(table, "columns", None))
    )
    if not all(
        isinstance(axis, Iterable) and all(isinstance(name, str) for name in axis) for axis in axes
    ):
        return table
    rows, columns = ([name.upper() for name in axis] for axis in axes)
    if not set(letters) <= set(rows) & set(columns):
        raise SeqgrainError(
            f"the table is labelled {''.join(columns)}, which lacks some of {letters}"
        )
    return np.asarray(table)[np.ix_([*map(rows.index, letters)], [*map(columns.index, letters)])]
