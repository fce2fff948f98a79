"""Matrices for other tools, which mostly want small integers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._arrays import Floats
from .._tables import counted
from ..data.alphabets import DNA, PROTEIN
from ..errors import SeqgrainError, one_of
from .boundaries import margins
from .scores import Scores


@dataclass(frozen=True)
class _Tool:
    # The range in which the best score is sought.
    best_score: tuple[float, float]
    max_open: float = np.inf
    max_extend: float = np.inf
    # Whether a gap of k costs a + b k, with a at least 0 and b at least 1.
    existence: bool = True
    decimals: int = 0


_TOOLS = {
    "ncbi": _Tool((3, 100), existence=False),
    "emboss": _Tool((3, 100), max_open=100, max_extend=10, existence=False, decimals=3),
    "parasail": _Tool((3, 30)),
    "last": _Tool((3, 30)),
    "lastz": _Tool((85, 115)),
    "minimap2": _Tool((1, 6), max_open=60),
}
FORMATS = tuple(_TOOLS)


@dataclass(frozen=True)
class Export:
    """A matrix rounded for another tool, and what the rounding lost.

    Attributes:
        matrix: The numbers that the tool gets, with gap costs in our convention.
        scale: What the original was multiplied by.
        max_error: The most that a score or gap cost moved, in the original's units.
        merged: How many distinct scores became equal to another. Equal ones always stay equal.
        crossed: How many choices between substitutions and gaps changed.
        text: The file or, for minimap2, the options.
    """

    format: str
    matrix: Scores
    scale: float
    max_error: float
    merged: int
    crossed: int
    text: str = ""

    @property
    def loss(self) -> str:
        return (
            f"scaled by {self.scale:.6g}; rounding moved a score by at most {self.max_error:.3g}, "
            f"merged {counted(self.merged, 'score')} and changed "
            f"{counted(self.crossed, 'choice')} between substitutions and gaps"
        )

    def __repr__(self) -> str:
        return f"<Export for {self.format}: {self.loss}>"


def export(matrix: Scores, format: str) -> Export:
    tool = _TOOLS[one_of("format", format, _TOOLS)]
    if tool.existence and matrix.gap_open < matrix.gap_extend:
        raise SeqgrainError(f"{format} cannot open a gap for less than it costs to extend one")
    wanted = _three_scores(matrix) if format == "minimap2" else matrix
    scale, rounded = _best_rounding(wanted, tool)
    if format == "ncbi":
        # EMBOSS reads this format too, so stay within its limits if that loses no decision.
        small_scale, small = _best_rounding(wanted, replace(_TOOLS["emboss"], decimals=0))
        lost = _losses(matrix, small._core, small.gap_open, small.gap_extend, small_scale)
        if not lost.crossed and not lost.merged:
            scale, rounded = small_scale, small
    losses = _losses(matrix, rounded._core, rounded.gap_open, rounded.gap_extend, scale)
    found = Export(format, rounded, scale, **losses._asdict())
    return replace(found, text=_options(rounded) if format == "minimap2" else _file(found))


def _three_scores(matrix: Scores) -> Scores:
    """The nearest matrix with one match, one transition and one transversion."""
    if matrix._letters != DNA:
        raise SeqgrainError("minimap2 aligns nucleotides only")
    kinds = np.array([[0, 2, 1, 2], [2, 0, 2, 1], [1, 2, 0, 2], [2, 1, 2, 0]])
    means = np.array([matrix._core[kinds == kind].mean() for kind in range(3)])
    return Scores(DNA, means[kinds], matrix.gap_open, matrix.gap_extend)


class _Losses(NamedTuple):
    crossed: int
    merged: int
    max_error: float


def _losses(
    matrix: Scores, core: Floats, opening: float, extending: float, scale: float
) -> _Losses:
    sides = np.sign(margins(matrix._core, matrix.gap_open)) != np.sign(margins(core, opening))
    merged = len(np.unique(matrix._core)) - len(np.unique(core))
    before = np.append(matrix._core, [matrix.gap_open, matrix.gap_extend])
    error = np.abs(np.append(core, [opening, extending]) / scale - before).max()
    return _Losses(int(sides.sum()), max(merged, 0), float(error))


def _best_rounding(matrix: Scores, tool: _Tool) -> tuple[float, Scores]:
    """The scale that crosses fewest boundaries, then merges fewest scores, then errs least."""
    size = matrix._core.max() if matrix._core.max() > 0 else np.abs(matrix._core).max() or 1.0
    low, high = (score / size for score in tool.best_score)
    gaps = np.array([matrix.gap_open, matrix.gap_extend])
    with np.errstate(divide="ignore"):
        limit = (np.array([tool.max_open, tool.max_extend]) / gaps).min()
    low, high = min(low, limit / 2), min(high, limit)
    whole = np.arange(np.ceil(low), np.floor(high) + 1)[:50]
    fits = limit >= 1 and size <= 127 and tool.best_score[0] < 50
    as_it_is = [1.0] if fits and matrix.decimals in range(tool.decimals + 1) else []

    def rounding(scale: float) -> tuple[Floats, float, float]:
        extending = max(np.round(gaps[1] * scale, tool.decimals), float(tool.existence))
        opening = max(np.round(gaps[0] * scale, tool.decimals), extending * tool.existence)
        return np.round(matrix._core * scale, tool.decimals), opening, extending

    def badness(scale: float) -> tuple[int, int, float]:
        crossed, merged, error = _losses(matrix, *rounding(scale), scale)
        return crossed, merged, round(error / size, 9)

    scales = [*as_it_is, *whole, *np.geomspace(low, high, 400)]
    scale = float(scales[0] if not any(badness(scales[0])) else min(scales, key=badness))
    return scale, Scores(
        matrix.alphabet, np.round(matrix.scores * scale, tool.decimals) + 0.0, *rounding(scale)[1:]
    )


def labelled(matrix: Scores, *, star: bool) -> tuple[str, Floats]:
    """The letters with every ambiguity code, and their scores. `*` is the catch-all, and last."""
    letters, table = matrix._coded.letters, matrix._coded.table
    if "*" not in letters:
        letters, table = letters + "*", np.pad(table, (0, 1), constant_values=table.min())
    order = [index for index, letter in enumerate(letters) if letter != "*"]
    if star:
        order.append(letters.index("*"))
    return "".join(letters[index] for index in order), table[np.ix_(order, order)]


def _file(found: Export) -> str:
    matrix = found.matrix
    opening, extending = matrix.gap_open, matrix.gap_extend
    lines = [f"# seqgrain export, version 1: {found.loss}"]
    if found.format == "last":
        lines.append(f"#last -a {opening - extending:.0f} -b {extending:.0f}")
    elif found.format == "lastz":
        if matrix._letters == PROTEIN:
            raise SeqgrainError("LASTZ aligns nucleotides only")
        lines += [
            f"gap_open_penalty = {opening - extending:.0f}",
            f"gap_extend_penalty = {extending:.0f}",
        ]
    else:
        lines.append(f"# gap_open {opening:.10g} gap_extend {extending:.10g}")
    letters, table = labelled(matrix, star=found.format != "lastz")
    if found.format == "lastz":
        # With more query letters than these, LASTZ takes the file for another kind of alphabet.
        letters, table = letters[:5], table[:5, :5]
    width = 1 + max(len(f"{score:.10g}") for score in table.flat)
    lines.append(" " + "".join(letter.rjust(width) for letter in letters))
    for letter, row in zip(letters, table, strict=True):
        lines.append(letter + "".join(f"{score:{width}.10g}" for score in row))
    return "\n".join(lines) + "\n"


def _options(matrix: Scores) -> str:
    """Both of minimap2's gap costs are set alike, which leaves one affine cost."""
    existence, extension = int(matrix.gap_open - matrix.gap_extend), int(matrix.gap_extend)
    match, transversion, transition = (int(abs(matrix["A", letter])) for letter in "ACG")
    if matrix["A", "G"] > 0 or matrix["A", "C"] > 0:
        raise SeqgrainError("minimap2 cannot reward a mismatch")
    return (
        f"-A {match} -B {transversion} -b {transition} -O {existence},{existence} "
        f"-E {extension},{extension} --score-N {max(0, -int(matrix['N', 'N']))}"
    )
