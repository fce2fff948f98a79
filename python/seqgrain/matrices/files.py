"""Our own matrix file, and matrices by name or from NCBI, EMBOSS, LAST and LASTZ files."""

import json
import os
import re
from collections.abc import Iterable

import numpy as np

from .. import _native
from ..data import alphabets
from ..errors import SeqgrainError
from ..files.formats import PathLike, format_of, shown
from . import tool_files
from .gaps import GapCosts
from .tool_files import Parsed

FORMAT = "seqgrain-matrix"
# Version 2 adds the costs of insertions. A matrix that has none of its own is saved as version 1.
VERSION = 2
MAX_BYTES = 1 << 20

# Chiaromonte, Yap and Miller (2002).
_HOXD70 = [
    [91, -114, -31, -123],
    [-114, 100, -125, -31],
    [-31, -125, 100, -114],
    [-123, -31, -114, 91],
]
# The defaults of blastp, LASTZ, EMBOSS and blastn, as the costs of a first and a further letter.
_USUAL_GAPS = {
    "BLOSUM62": (11, 1),
    "HOXD70": (430, 30),
    "NUC.4.4": (10, 0.5),
    "EDNAFULL": (10, 0.5),
    "+2/-3": (7, 2),
}
_ALIASES = {"EBLOSUM62": "BLOSUM62", "GONNET1992": "GONNET"}


def to_json(matrix: Parsed) -> str:
    rows = ",\n    ".join(map(json.dumps, matrix.scores.tolist()))
    head = {
        "format": FORMAT,
        "version": VERSION if matrix.insertions else 1,
        "alphabet": matrix.letters,
    }
    head |= {
        "gap_open": matrix.gap_open,
        "gap_extend": matrix.gap_extend,
        "fitted_gaps": matrix.fitted_gaps,
    }
    if own := matrix.insertions:
        head |= {"insertion_open": own.open, "insertion_extend": own.extend}
    return f'{json.dumps(head, indent=2)[:-2]},\n  "scores": [\n    {rows}\n  ]\n}}\n'


def read(source: PathLike) -> Parsed:
    if isinstance(source, str) and source != "-" and not os.path.exists(source):
        return _published(source)
    text = _native.read_bytes(source, limit=MAX_BYTES).decode(errors="replace")
    try:
        if text.lstrip().startswith("{"):
            return _from_json(text)
        found = tool_files.parse(text, named_for_lastz=format_of(source) == "lastz")
    except SeqgrainError as error:
        raise SeqgrainError(f"{shown(source)}: {error}") from None
    return _with_usual_gaps(found)


def from_table(alphabet: Iterable[str], table: object) -> Parsed:
    """From another library's labelled table."""
    return _with_usual_gaps(Parsed(alphabets.checked_letters(alphabet), np.array(table, float)))


def _with_usual_gaps(found: Parsed) -> Parsed:
    """A copy of a published matrix has that one's usual gap costs."""
    if found.gap_open is None:
        for known in map(_published, filter(lambda name: name[0].isalpha(), _USUAL_GAPS)):
            if known.letters == found.letters and np.array_equal(known.scores, found.scores):
                return known
    return found


def _published(source: str) -> Parsed:
    name = _ALIASES.get(source.upper(), source.upper())
    gaps = _USUAL_GAPS.get(name, (None, None))
    if name == "HOXD70":
        return Parsed("ACGT", np.array(_HOXD70, float), *gaps)
    if simple := re.fullmatch(r"\+(\d+(?:\.\d+)?)/(-\d+(?:\.\d+)?)", name):
        return Parsed(alphabets.DNA, np.where(np.eye(4), float(simple[1]), float(simple[2])), *gaps)
    from scoring_matrices import ScoringMatrix

    if name not in ScoringMatrix.BUILTIN_MATRICES:
        raise SeqgrainError(
            f"{shown(source)}: no such file, and no published matrix of that name "
            "(such as BLOSUM62, PAM250, NUC.4.4, HOXD70 or +2/-3)"
        )
    found = ScoringMatrix.from_name(name)
    # The library holds single precision; the published numbers have fewer digits than that.
    rows = [[float(f"{score:.6g}") for score in found[row]] for row in range(len(found.alphabet))]
    return Parsed(found.alphabet, np.array(rows), *gaps)


def _from_json(text: str) -> Parsed:
    try:
        saved = json.loads(text)
        if saved["format"] != FORMAT:
            raise KeyError("format")
        if saved["version"] in range(1, VERSION + 1):
            is_first = saved["version"] == 1
            return Parsed(
                letters=str(saved["alphabet"]),
                scores=np.array(saved["scores"], float),
                gap_open=saved["gap_open"],
                gap_extend=saved["gap_extend"],
                fitted_gaps=bool(saved["fitted_gaps"]),
                insertions=None
                if is_first
                else GapCosts(saved["insertion_open"], saved["insertion_extend"]),
            )
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise SeqgrainError(f"is damaged, or is not a seqgrain matrix ({error})") from None
    raise SeqgrainError(f"has format version {saved['version']}; upgrade seqgrain to read it")
