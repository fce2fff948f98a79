"""Our own matrix file, and matrices by name or from NCBI, EMBOSS, LAST and LASTZ files."""

import json
import os
import re
from typing import Any

from .. import _native
from ..errors import SeqgrainError
from ..files.formats import PathLike
from .scores import Scores

FORMAT = "seqgrain-matrix"
VERSION = 1
MAX_BYTES = 1 << 20

# The letters, the scores, the two gap costs where they are stated, and whether those were fitted.
Parsed = tuple[str, Any, tuple[float | None, float | None], bool]

# Chiaromonte, Yap and Miller (2002).
_HOXD70 = [
    [91, -114, -31, -123],
    [-114, 100, -125, -31],
    [-31, -125, 100, -114],
    [-123, -31, -114, 91],
]
_USUAL_GAPS = {
    "BLOSUM62": (11, 1),
    "HOXD70": (430, 30),
    "NUC.4.4": (10, 0.5),
    "EDNAFULL": (10, 0.5),
}
_ALIASES = {"EBLOSUM62": "BLOSUM62", "GONNET1992": "GONNET"}


def to_json(matrix: Scores) -> str:
    rows = ",\n    ".join(map(json.dumps, matrix.scores.tolist()))
    head = {"format": FORMAT, "version": VERSION, "alphabet": matrix.alphabet}
    head |= {
        "gap_open": matrix.gap_open,
        "gap_extend": matrix.gap_extend,
        "fitted_gaps": matrix.fitted_gaps,
    }
    return f'{json.dumps(head, indent=2)[:-2]},\n  "scores": [\n    {rows}\n  ]\n}}\n'


def read(source: PathLike) -> Parsed:
    if isinstance(source, str) and source != "-" and not os.path.exists(source):
        return _published(source)
    text = _native.read_bytes(source, limit=MAX_BYTES).decode(errors="replace")
    try:
        return _from_json(text) if text.lstrip().startswith("{") else _from_table(text)
    except SeqgrainError as error:
        raise SeqgrainError(f"{source}: {error}") from None


def _published(source: str) -> Parsed:
    name = _ALIASES.get(source.upper(), source.upper())
    gaps = _USUAL_GAPS.get(name, (None, None))
    if name == "HOXD70":
        return "ACGT", _HOXD70, gaps, False
    from scoring_matrices import ScoringMatrix

    if name not in ScoringMatrix.BUILTIN_MATRICES:
        raise SeqgrainError(
            f"{source}: no such file, and no published matrix of that name "
            "(such as BLOSUM62, PAM250, NUC.4.4 or HOXD70)"
        )
    found = ScoringMatrix.from_name(name)
    # The library holds single precision; the published numbers have fewer digits than that.
    rows = [[float(f"{score:.6g}") for score in found[row]] for row in range(len(found.alphabet))]
    return found.alphabet, rows, gaps, False


def _from_json(text: str) -> Parsed:
    try:
        saved = json.loads(text)
        if saved["format"] != FORMAT:
            raise KeyError("format")
        if saved["version"] == VERSION:
            return (
                str(saved["alphabet"]),
                saved["scores"],
                (saved["gap_open"], saved["gap_extend"]),
                bool(saved["fitted_gaps"]),
            )
    except (ValueError, KeyError, RecursionError) as error:
        raise SeqgrainError(f"is damaged, or is not a seqgrain matrix ({error})") from None
    raise SeqgrainError(f"has format version {saved['version']}; upgrade seqgrain to read it")


def _stated_gaps(text: str) -> tuple[float | None, float | None]:
    """LAST and LASTZ charge a + b k for a gap of k, so their first letter costs a + b."""

    def last(pattern: str) -> float | None:
        found = re.findall(pattern + r"(\d+(?:\.\d+)?)", text, re.MULTILINE | re.IGNORECASE)
        return float(found[-1]) if found else None

    existence = last(r"^[ \t]*(?:#last\b.*?(?-i: -a) *|gap_open_penalty *= *)")
    extension = last(r"^[ \t]*(?:#last\b.*?(?-i: -b) *|gap_extend_penalty *= *)")
    if existence is not None and extension is not None:
        return existence + extension, extension
    return last(r"^# gap_open "), last(r"^# gap_open .* gap_extend ")


def _from_table(text: str) -> Parsed:
    lines = text.splitlines()
    columns: list[str] = []
    rows: dict[str, list[float]] = {}
    for number, line in enumerate(lines, 1):
        words = line.partition("#")[0].upper().split()
        if not words or "=" in line.partition("#")[0]:
            continue
        if not columns:
            if any(len(word) != 1 for word in words):
                raise SeqgrainError(
                    f"line {number}: expected the matrix's letters, found {line[:40]!r}"
                )
            columns = words
            continue
        unlabelled = len(words) == len(columns) > len(rows) and words[0] not in columns
        label = columns[len(rows)] if unlabelled else words.pop(0)
        if label not in columns or label in rows or len(words) != len(columns):
            raise SeqgrainError(
                f"line {number}: expected a new letter and {len(columns)} scores, found "
                f"{line[:40]!r}"
            )
        try:
            rows[label] = [float(word) for word in words]
        except ValueError as error:
            raise SeqgrainError(f"line {number}: {error}") from None
    if missing := [letter for letter in columns if letter not in rows] or not columns:
        raise SeqgrainError(
            f"has no row for {missing}; is it cut off?" if columns else "holds no matrix"
        )
    found = "".join(columns), [rows[letter] for letter in columns]
    gaps = _stated_gaps("\n".join(lines))
    if gaps == (None, None):
        gaps = next(
            (usual for name, usual in _USUAL_GAPS.items() if _published(name)[:2] == found), gaps
        )
    return *found, gaps, False
