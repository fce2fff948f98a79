"""Matrices for other tools, which mostly want small integers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._arrays import Floats
from .._tables import counted
from ..data.alphabets import DNA, ambiguity
from ..errors import SeqgrainError, one_of
from .boundaries import margins
from .log_odds import implies_frequencies, scale_of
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
    # The least that a may be.
    least_existence: int = 0


_TOOLS = {
    "ncbi": _Tool((3, 100), existence=False),
    "emboss": _Tool((3, 100), max_open=100, max_extend=10, existence=False, decimals=3),
    "parasail": _Tool((3, 30)),
    "last": _Tool((3, 30)),
    "lastz": _Tool((85, 115)),
    "minimap2": _Tool((1, 6), max_open=60, least_existence=1),
    "minimap2-legacy": _Tool((1, 6), max_open=60, least_existence=1),
}
# minimap2's default -z and -s, for its default match score of 2.
_MINIMAP2_MATCH, _MINIMAP2_DROPS, _MINIMAP2_LEAST_SCORE = 2, (400, 200), 80
# LASTZ's default thresholds, which suit HOXD70, and the bits in one of that matrix's units.
_LASTZ_THRESHOLDS = {"hsp_threshold": 3000, "gapped_threshold": 3000, "x_drop": 910, "y_drop": 9400}
_HOXD70_BITS = 0.015
# LAST 1447 computed E-values for summed gap odds up to 0.17, and failed from 0.29.
_LAST_GAP_ODDS = 0.15
# Chance gives about one such alignment between two sequences of a million letters.
_LAST_THRESHOLD_BITS = 40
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
        note: What else a user of that tool must know, if anything.
    """

    format: str
    matrix: Scores
    scale: float
    max_error: float
    merged: int
    crossed: int
    text: str = ""
    note: str = ""

    @property
    def loss(self) -> str:
        return (
            f"scaled by {self.scale:.6g}; rounding moved a score by at most {self.max_error:.3g}, "
            f"merged {counted(self.merged, 'score')} and changed "
            f"{counted(self.crossed, 'choice')} between substitutions and gaps"
        ) + (f"; {self.note}" if self.note else "")

    def __repr__(self) -> str:
        return f"<Export for {self.format}: {self.loss}>"


def export(matrix: Scores, format: str) -> Export:
    tool = _TOOLS[one_of("format", format, _TOOLS)]
    if tool.existence and matrix.gap_open < matrix.gap_extend:
        raise SeqgrainError(f"{format} cannot open a gap for less than it costs to extend one")
    for_minimap2 = format.startswith("minimap2")
    wanted = _minimap2_scores(matrix, transitions=format == "minimap2") if for_minimap2 else matrix
    scale, rounded = _best_rounding(wanted, tool)
    if format == "ncbi":
        # EMBOSS reads this format too, so stay within its limits if that loses no decision.
        small_scale, small = _best_rounding(wanted, replace(_TOOLS["emboss"], decimals=0))
        lost = _losses(matrix, small._core, small.gap_open, small.gap_extend, small_scale)
        if not lost.crossed and not lost.merged:
            scale, rounded = small_scale, small
    losses = _losses(matrix, rounded._core, rounded.gap_open, rounded.gap_extend, scale)
    found = Export(format, rounded, scale, **losses._asdict())
    if for_minimap2:
        options = _options(rounded)
        note = "-b needs minimap2 2.27, and the format minimap2-legacy does without it"
        return replace(found, text=options, note=note if " -b " in options else "")
    if format == "lastz" and _depends_on_strand(rounded):
        found = replace(found, note="LASTZ applies the scores along the target's strand")
    return replace(found, text=_file(found))


def _depends_on_strand(matrix: Scores) -> bool:
    return matrix._letters == DNA and not np.array_equal(matrix._core, matrix._core[::-1, ::-1])


def _minimap2_scores(matrix: Scores, *, transitions: bool) -> Scores:
    """The nearest matrix with one match and one mismatch, or with transitions apart."""
    if matrix._letters != DNA:
        raise SeqgrainError("minimap2 aligns nucleotides only")
    kinds = np.array([[0, 2, 1, 2], [2, 0, 2, 1], [1, 2, 0, 2], [2, 1, 2, 0]])
    scores = np.array([matrix._core[kinds == kind].mean() for kind in range(3)])[kinds]
    if not transitions and np.ptp(mismatches := matrix._core[kinds > 0]):
        # The odds of any mismatch are the mean of the odds of each.
        scale = scale_of(matrix._core)
        merged = np.log2(np.exp2(scale * mismatches).mean()) / scale if scale else mismatches.mean()
        scores[kinds > 0] = merged
    if scores[0, 0] <= 0:
        raise SeqgrainError("minimap2 needs a positive score for a match")
    return Scores(DNA, scores, matrix.gap_open, matrix.gap_extend)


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
        least = extending * tool.existence + tool.least_existence
        opening = max(np.round(gaps[0] * scale, tool.decimals), least)
        core = np.round(matrix._core * scale, tool.decimals)
        if tool.least_existence:
            # minimap2 reads a cost of 0 as "unset", and cannot hold a mismatch below two gaps,
            # which an optimal alignment would never use.
            core = np.where(np.eye(len(core)), np.maximum(core, 1), np.clip(core, -2 * opening, -1))
        return core, opening, extending

    def badness(scale: float) -> tuple[int, int, float]:
        crossed, merged, error = _losses(matrix, *rounding(scale), scale)
        return crossed, merged, round(error / size, 9)

    scales = [*as_it_is, *whole, *np.geomspace(low, high, 400)]
    scale = float(scales[0] if not any(badness(scales[0])) else min(scales, key=badness))
    core, opening, extending = rounding(scale)
    if tool.least_existence:
        # Every ambiguous letter has one score there, which cannot be positive.
        unknown = np.clip(np.round(core.mean() - 1e-9), -2 * opening, 0)
        codes = "".join(ambiguity(DNA))
        table = np.pad(core, (0, len(codes)), constant_values=unknown) + 0.0
        return scale, Scores(DNA + codes, table, opening, extending)
    table = np.round(matrix.scores * scale, tool.decimals) + 0.0
    return scale, Scores(matrix.alphabet, table, opening, extending)


def labelled(matrix: Scores, *, star: bool) -> tuple[str, Floats]:
    """The letters with every ambiguity code, and their scores. `*` is the catch-all, and last."""
    letters, table = matrix._coded.letters, matrix._coded.table
    if "*" not in letters:
        letters, table = letters + "*", np.pad(table, (0, 1), constant_values=table.min())
    order = [index for index, letter in enumerate(letters) if letter != "*"]
    if star:
        order.append(letters.index("*"))
    return "".join(letters[index] for index in order), table[np.ix_(order, order)]


def _last_threshold(matrix: Scores) -> float | None:
    """A least score, where LAST could not compute E-values and so would refuse to run.

    It needs the scores to imply letter frequencies, and gaps to be rare by their costs.
    """
    core = matrix._core
    if (scale := scale_of(core)) is None:
        return _LAST_THRESHOLD_BITS / 2 * max(core.max(), 1)
    gap_odds = 2 ** (-scale * matrix.gap_open) / (1 - 2 ** (-scale * matrix.gap_extend))
    if gap_odds < _LAST_GAP_ODDS and all(
        implies_frequencies(side, scale) for side in (core, core.T)
    ):
        return None
    return _LAST_THRESHOLD_BITS / scale


def _lastz_thresholds(matrix: Scores) -> dict[str, float]:
    """As many bits as the defaults are under HOXD70."""
    units = _HOXD70_BITS / (scale_of(matrix._core) or _HOXD70_BITS)
    scaled = {name: usual * units for name, usual in _LASTZ_THRESHOLDS.items()}
    # By default an extension also crosses a gap of 300 letters.
    return scaled | {"y_drop": max(scaled["y_drop"], matrix.gap_open + 299 * matrix.gap_extend)}


def _file(found: Export) -> str:
    matrix = found.matrix
    opening, extending = matrix.gap_open, matrix.gap_extend
    lines = [f"# seqgrain export, version 1: {found.loss}"]
    if found.format == "last":
        lines.append(f"#last -a {opening - extending:.0f} -b {extending:.0f}")
        if _depends_on_strand(matrix):
            lines.append("#last -S 1")
        if threshold := _last_threshold(matrix):
            lines.append(f"#last -e {threshold:.0f}")
    elif found.format == "lastz":
        if matrix._letters != DNA:
            raise SeqgrainError("LASTZ aligns nucleotides only")
        lines += [
            f"gap_open_penalty = {opening - extending:.0f}",
            f"gap_extend_penalty = {extending:.0f}",
            f"fill_score = {matrix['N', 'N']:.0f}",
        ]
        lines += [f"{name} = {value:.0f}" for name, value in _lastz_thresholds(matrix).items()]
    if found.format != "lastz":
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
    # Its thresholds are in the units of the scores.
    drop, inversion_drop = (round(usual * match / _MINIMAP2_MATCH) for usual in _MINIMAP2_DROPS)
    return (
        f"-A {match} -B {transversion} {f'-b {transition} ' * (transition != transversion)}"
        f"-O {existence},{existence} -E {extension},{extension} --score-N {-int(matrix['N', 'N'])} "
        f"-z {drop},{inversion_drop} -s {round(_MINIMAP2_LEAST_SCORE * match / _MINIMAP2_MATCH)}"
    )
