"""The matrix files of NCBI, EMBOSS, LAST and LASTZ, each read as its own tool reads it."""

import re
from dataclasses import dataclass, replace

import numpy as np

from .._arrays import Floats
from ..data import alphabets
from ..errors import SeqgrainError
from .gaps import GapCosts
from .log_odds import implied_frequencies, scale_of

_NUMBER = r"([-+]?\d+(?:\.\d*)?(?:e[-+]?\d+)?)"


@dataclass(frozen=True)
class Parsed:
    """What a file says. A gap cost that it does not settle is None.

    Attributes:
        insertions: Their costs, if those differ from the costs of deletions.
    """

    letters: str
    scores: Floats
    gap_open: float | None = None
    gap_extend: float | None = None
    fitted_gaps: bool = False
    insertions: GapCosts | None = None


def parse(text: str, *, named_for_lastz: bool) -> Parsed:
    lines = text.splitlines()
    table = _table(lines)
    settings = {
        match[1]: match[2]
        for line in lines
        if (match := re.fullmatch(r"\s*(\w+)\s*=\s*(.*?)\s*", line.partition("#")[0]))
    }
    if settings or named_for_lastz:
        return _as_lastz(table, settings)
    if options := [line[5:] for line in map(str.strip, lines) if re.match(r"#last\s", line)]:
        return _as_last(table, " ".join(options))
    # Our exports for tools that take gap costs as options state them in a comment.
    if stated := re.search(rf"^\s*# gap_open {_NUMBER} gap_extend {_NUMBER}", text, re.MULTILINE):
        return replace(table, gap_open=float(stated[1]), gap_extend=float(stated[2]))
    return table


def _table(lines: list[str]) -> Parsed:
    columns: list[str] = []
    rows: dict[str, list[float]] = {}
    for number, line in enumerate(lines, 1):
        words = line.partition("#")[0].upper().split()
        if not words or "=" in line.partition("#")[0]:
            continue
        found = repr(line[:40]) if line.expandtabs().isprintable() else "binary data"
        if not columns:
            if any(len(word) != 1 for word in words):
                raise SeqgrainError(f"line {number}: expected the matrix's letters, found {found}")
            columns = words
            continue
        unlabelled = len(words) == len(columns) > len(rows) and words[0] not in columns
        label = columns[len(rows)] if unlabelled else words.pop(0)
        if label not in columns or label in rows or len(words) != len(columns):
            raise SeqgrainError(
                f"line {number}: expected a new letter and {len(columns)} scores, found {found}"
            )
        try:
            rows[label] = [float(word) for word in words]
        except ValueError as error:
            raise SeqgrainError(f"line {number}: {error}") from None
    if missing := [letter for letter in columns if letter not in rows] or not columns:
        raise SeqgrainError(
            f"has no row for {missing}; is it cut off?" if columns else "holds no matrix"
        )
    return Parsed("".join(columns), np.array([rows[letter] for letter in columns]))


def _filled(table: Parsed, letters: str, score: float) -> Parsed:
    """With one score for every pair that holds one of these letters, if it is new."""
    new = "".join(letter for letter in letters if letter not in table.letters)
    scores = np.pad(table.scores, (0, len(new)), constant_values=score)
    return replace(table, letters=table.letters + new, scores=scores)


def _as_lastz(table: Parsed, settings: dict[str, str]) -> Parsed:
    """LASTZ charges O + E k for a gap of k, and has a default for each setting."""

    def number(names: tuple[str, ...], default: float) -> float:
        name = next((name for name in reversed(settings) if name in names), None)
        if name is None:
            return default
        if not (found := re.fullmatch(rf"(?:\w+:)*{_NUMBER}", settings[name])):
            raise SeqgrainError(f"{name} must be a number, not {settings[name]!r}")
        return float(found[1])

    existence = number(("gap_open_penalty", "O"), 400)
    extension = number(("gap_extend_penalty", "E"), 30)
    if alphabets.standard_part(table.letters) == alphabets.DNA:
        codes = "".join(alphabets.ambiguity(alphabets.DNA))
        table = _filled(table, codes, number(("fill_score", "fill"), -100))
        if settings.get("bad_score", "").upper().startswith("X:"):
            table = _filled(table, "X", number(("bad_score",), -1000))
    return replace(table, gap_open=existence + extension, gap_extend=extension)


def _as_last(table: Parsed, options: str) -> Parsed:
    """LAST charges a + b k for a deletion of k and A + B k for an insertion."""

    def option(flag: str, default: float) -> float:
        found = re.findall(rf"(?:^|\s)-{flag}\s*{_NUMBER}", options)
        return float(found[-1]) if found else default

    standard = alphabets.standard_part(table.letters)
    is_protein = standard == alphabets.PROTEIN
    existence, extension = option("a", 11 if is_protein else 7), option("b", 2 if is_protein else 1)
    if standard:
        table = _with_last_ambiguity(table, standard, int(option("X", 0)))
    insertions = GapCosts(option("A", existence) + option("B", extension), option("B", extension))
    own = None if insertions == GapCosts(existence + extension, extension) else insertions
    return replace(table, gap_open=existence + extension, gap_extend=extension, insertions=own)


def _with_last_ambiguity(table: Parsed, standard: str, ambiguous_sides: int) -> Parsed:
    """LAST scores a code that has no row by the mean odds of the letters that it stands for.

    It gives N, or X in proteins, the lowest score, except on the sides that its option -X names:
    1 is the target, 2 the query and 3 both.
    """
    own = table.letters.replace("U", "T") if standard == alphabets.DNA else table.letters
    meanings = alphabets.ambiguity(standard)
    new = [code for code in meanings if code not in own and set(meanings[code]) <= set(standard)]
    places = [own.index(letter) for letter in standard]
    core = table.scores[np.ix_(places, places)]
    if not new or (scale := scale_of(core)) is None:
        return table
    filled, unknown = _filled(table, "".join(new), table.scores.min()), next(iter(meanings))
    codes = [*standard, *new]
    members = np.array([[a in meanings.get(code, code) for a in standard] for code in codes])
    rows, columns = (
        (shares := members * implied_frequencies(side, scale)) / shares.sum(1, keepdims=True)
        for side in (core.T, core)
    )
    mixed = np.round(np.log2(rows @ np.exp2(scale * core) @ columns.T) / scale) + 0.0
    if unknown in new and not ambiguous_sides & 1:
        mixed[codes.index(unknown)] = table.scores.min()
    if unknown in new and not ambiguous_sides & 2:
        mixed[:, codes.index(unknown)] = table.scores.min()
    mixed[: len(standard), : len(standard)] = core
    places += range(len(own), len(own) + len(new))
    filled.scores[np.ix_(places, places)] = mixed
    return filled
