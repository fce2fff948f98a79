"""Rounds a matrix to what another tool can hold, at the scale that loses least."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple

import numpy as np

from .._arrays import Floats
from .._tables import counted
from ..choices import ExportFormat
from ..data.alphabets import DNA, ambiguity
from ..errors import SeqgrainError
from .boundaries import margins
from .coding import Coding
from .gaps import GapCosts
from .log_odds import scale_of


@dataclass(frozen=True)
class _Tool:
    """What a tool can hold.

    Attributes:
        best_score: The range in which the best score is sought.
        keeps_small: Whether scores that already suit it are left at their own scale.
        existence: Whether a gap of k costs a + b k, with b at least 1.
        is_minimap2: Whether a and every mismatch must cost at least 1.
    """

    best_score: tuple[float, float]
    max_open: float = np.inf
    max_extend: float = np.inf
    keeps_small: bool = True
    existence: bool = True
    is_minimap2: bool = False
    decimals: int = 0


# EMBOSS resets gap costs above 100 and 10. minimap2's two pairs of costs must sum to at most 127.
# LASTZ's own matrices have their best score at 100. The rest are faster with small scores.
_MINIMAP2 = _Tool((1, 6), max_open=60, is_minimap2=True)
_TOOLS: dict[ExportFormat, _Tool] = {
    "ncbi": _Tool((3, 100), existence=False),
    "emboss": _Tool((3, 100), max_open=100, max_extend=10, existence=False, decimals=3),
    "parasail": _Tool((3, 30)),
    "last": _Tool((3, 30)),
    "lastz": _Tool((85, 115), keeps_small=False),
    "minimap2": _MINIMAP2,
    "minimap2-legacy": _MINIMAP2,
}
# Each pair of nucleotides as a match (0), a transition (1) or a transversion (2).
_KINDS = np.array([[0, 2, 1, 2], [2, 0, 2, 1], [1, 2, 0, 2], [2, 1, 2, 0]])


class Losses(NamedTuple):
    """In order of importance. `Export` says what each means."""

    crossed: int
    merged: int
    max_error: float

    def describe(self, scale: float) -> str:
        return (
            f"scaled by {scale:.6g}; rounding moved a score by at most {self.max_error:.3g}, "
            f"merged {counted(self.merged, 'score')} and changed "
            f"{counted(self.crossed, 'choice')} between substitutions and gaps"
        )


@dataclass(frozen=True)
class Rounded:
    alphabet: str
    scores: Floats
    gaps: GapCosts
    insertions: GapCosts | None
    scale: float
    losses: Losses


def round_for(
    format: ExportFormat,
    *,
    alphabet: str,
    scores: Floats,
    coding: Coding,
    gaps: GapCosts,
    insertions: GapCosts | None,
) -> Rounded:
    tool, core = _TOOLS[format], coding.core
    kinds = [gaps, insertions] if insertions else [gaps]
    if tool.existence and any(own.open < own.extend for own in kinds):
        raise SeqgrainError(f"{format} cannot open a gap for less than it costs to extend one")
    wanted = _minimap2_scores(coding, format == "minimap2") if tool.is_minimap2 else core
    scale = _best_scale(wanted, kinds, tool)
    if format == "ncbi":
        # EMBOSS reads this format too, so stay within its limits if that loses no decision.
        small = _best_scale(core, kinds, replace(_TOOLS["emboss"], decimals=0))
        lost = _losses(core, _rounded(core, gaps, tool, small)[0], kinds, tool, small)
        scale = scale if lost.crossed or lost.merged else small
    new_core, new_gaps = _rounded(wanted, gaps, tool, scale)
    if tool.is_minimap2:
        # Every ambiguous letter has one score there, which cannot be positive.
        unknown = np.clip(np.round(new_core.mean() - 1e-9), -2 * new_gaps.open, 0)
        alphabet = DNA + "".join(ambiguity(DNA))
        table = np.pad(new_core, (0, len(alphabet) - len(DNA)), constant_values=unknown)
    else:
        table = np.round(scores * scale, tool.decimals)
    losses = _losses(core, new_core, kinds, tool, scale)
    new_insertions = insertions and _rounded(core, insertions, tool, scale)[1]
    return Rounded(alphabet, table + 0.0, new_gaps, new_insertions, scale, losses)


def _minimap2_scores(coding: Coding, keeps_transitions: bool) -> Floats:
    """The nearest scores with one match and one mismatch, or with transitions apart."""
    if coding.letters != DNA:
        raise SeqgrainError("minimap2 aligns nucleotides only")
    scores = np.array([coding.core[kind == _KINDS].mean() for kind in range(3)])[_KINDS]
    if not keeps_transitions and np.ptp(mismatches := coding.core[_KINDS > 0]):
        # The odds of any mismatch are the mean of the odds of each.
        scale = scale_of(coding.core)
        merged = np.log2(np.exp2(scale * mismatches).mean()) / scale if scale else mismatches.mean()
        scores[_KINDS > 0] = merged
    if scores[0, 0] <= 0:
        raise SeqgrainError("minimap2 needs a positive score for a match")
    return np.asarray(scores)


def _rounded(core: Floats, gaps: GapCosts, tool: _Tool, scale: float) -> tuple[Floats, GapCosts]:
    extending = max(np.round(gaps.extend * scale, tool.decimals), float(tool.existence))
    least = extending * tool.existence + tool.is_minimap2
    opening = max(np.round(gaps.open * scale, tool.decimals), least)
    core = np.round(core * scale, tool.decimals)
    if tool.is_minimap2:
        # minimap2 reads a cost of 0 as "unset", and cannot hold a mismatch below two gaps, which
        # an optimal alignment would never use.
        core = np.where(_KINDS == 0, np.maximum(core, 1), np.clip(core, -2 * opening, -1))
    return core, GapCosts(float(opening), float(extending))


def _losses(
    core: Floats, new: Floats, kinds: Sequence[GapCosts], tool: _Tool, scale: float
) -> Losses:
    """`kinds` holds the gap costs, and then those of insertions if they have their own."""
    before = np.array([(own.open, own.extend) for own in kinds])
    after = np.array([astuple(_rounded(core, own, tool, scale)[1]) for own in kinds])
    # A shift by one letter takes one gap of each kind, so their mean cost decides it.
    sides = np.sign(margins(core, before[:, 0].mean())) != np.sign(margins(new, after[:, 0].mean()))
    merged = len(np.unique(core)) - len(np.unique(new))
    error = np.abs(np.append(new, after) / scale - np.append(core, before)).max()
    return Losses(int(sides.sum()), max(merged, 0), float(error))


def _best_scale(core: Floats, kinds: Sequence[GapCosts], tool: _Tool) -> float:
    """The scale that crosses fewest boundaries, then merges fewest scores, then errs least."""
    gaps = kinds[0]
    size = core.max() if core.max() > 0 else np.abs(core).max() or 1.0
    low, high = (score / size for score in tool.best_score)
    with np.errstate(divide="ignore"):
        limit = np.divide([tool.max_open, tool.max_extend], [gaps.open, gaps.extend]).min()
    low, high = min(low, limit / 2), min(high, limit)

    def badness(scale: float) -> Losses:
        lost = _losses(core, _rounded(core, gaps, tool, scale)[0], kinds, tool, scale)
        return lost._replace(max_error=round(lost.max_error / size, 9))

    # Scores up to 127 fit the one-byte tables of the fastest aligners.
    if tool.keeps_small and limit >= 1 and size <= 127 and not any(badness(1.0)):
        return 1.0
    whole = np.arange(np.ceil(low), np.floor(high) + 1)[:50]
    return float(min([*whole, *np.geomspace(low, high, 400)], key=badness))
