"""The text of a rounded matrix, as each other tool takes it."""

import numpy as np

from .._arrays import Floats
from ..choices import ExportFormat
from ..data.alphabets import DNA
from ..errors import SeqgrainError
from .coding import Coding
from .gaps import GapCosts
from .log_odds import implies_frequencies, scale_of

# minimap2's default -z and -s, for its default match score of 2.
_MINIMAP2_MATCH, _MINIMAP2_DROPS, _MINIMAP2_LEAST_SCORE = 2, (400, 200), 80
# LASTZ's default thresholds, which suit HOXD70, and the bits in one of that matrix's units.
_LASTZ_THRESHOLDS = {"hsp_threshold": 3000, "gapped_threshold": 3000, "x_drop": 910, "y_drop": 9400}
_HOXD70_BITS = 0.015
# LAST 1447 computed E-values for summed gap odds up to 0.17, and failed from 0.29.
_LAST_GAP_ODDS = 0.15
# Chance gives about one such alignment between two sequences of a million letters.
_LAST_THRESHOLD_BITS = 40


def note(format: ExportFormat, coding: Coding, *, merged_gaps: bool) -> str:
    """What else a user of that tool must know, if anything."""
    notes = []
    if merged_gaps:
        notes.append("insertions and deletions cannot cost differently here, so both have the mean")
    if format == "minimap2" and coding.score("A", "G") != coding.score("A", "C"):
        notes.append("-b needs minimap2 2.27, and the format minimap2-legacy does without it")
    if format == "lastz" and _depends_on_strand(coding):
        notes.append("LASTZ applies the scores along the target's strand")
    return "; ".join(notes)


def text(
    format: ExportFormat, coding: Coding, gaps: GapCosts, insertions: GapCosts | None, loss: str
) -> str:
    """A file or, for minimap2, a line of options."""
    if format.startswith("minimap2"):
        return _minimap2_options(coding, gaps)
    lines = [f"# seqgrain export, version 1: {loss}"]
    symbols, table = _with_catch_all(coding)
    if format == "lastz":
        # With more query letters than ACGTN, LASTZ takes the file for another kind of alphabet.
        lines += _lastz_settings(coding, gaps)
        symbols, table = symbols[:5], table[:5, :5]
    else:
        lines += _last_options(coding, gaps, insertions) if format == "last" else []
        lines.append(f"# gap_open {gaps.open:.10g} gap_extend {gaps.extend:.10g}")
    width = 1 + max(len(f"{score:.10g}") for score in table.flat)
    lines.append(" " + "".join(symbol.rjust(width) for symbol in symbols))
    for symbol, row in zip(symbols, table, strict=True):
        lines.append(symbol + "".join(f"{score:{width}.10g}" for score in row))
    return "\n".join(lines) + "\n"


def _with_catch_all(coding: Coding) -> tuple[str, Floats]:
    """Every symbol and its scores, with `*` last, where parasail looks for other letters'."""
    symbols, table = coding.symbols, coding.table
    if "*" not in symbols:
        symbols, table = symbols + "*", np.pad(table, (0, 1), constant_values=table.min())
    order = sorted(range(len(symbols)), key=lambda index: symbols[index] == "*")
    return "".join(symbols[index] for index in order), table[np.ix_(order, order)]


def _depends_on_strand(coding: Coding) -> bool:
    return coding.letters == DNA and not np.array_equal(coding.core, coding.core[::-1, ::-1])


def _last_options(coding: Coding, gaps: GapCosts, insertions: GapCosts | None) -> list[str]:
    options = [f"-a {gaps.open - gaps.extend:.0f} -b {gaps.extend:.0f}"]
    if insertions:
        options.append(f"-A {insertions.open - insertions.extend:.0f} -B {insertions.extend:.0f}")
    if _depends_on_strand(coding):
        options.append("-S 1")
    thresholds = (_last_threshold(coding.core, own) for own in (gaps, insertions or gaps))
    if threshold := next(filter(None, thresholds), None):
        options.append(f"-e {threshold:.0f}")
    return [f"#last {option}" for option in options]


def _last_threshold(core: Floats, gaps: GapCosts) -> float | None:
    """A least score, where LAST could not compute E-values and so would refuse to run.

    It needs the scores to imply letter frequencies, and gaps to be rare by their costs.
    """
    if (scale := scale_of(core)) is None:
        return float(_LAST_THRESHOLD_BITS / 2 * max(core.max(), 1))
    gap_odds = 2 ** (-scale * gaps.open) / (1 - 2 ** (-scale * gaps.extend))
    has_frequencies = all(implies_frequencies(side, scale) for side in (core, core.T))
    return None if has_frequencies and gap_odds < _LAST_GAP_ODDS else _LAST_THRESHOLD_BITS / scale


def _lastz_settings(coding: Coding, gaps: GapCosts) -> list[str]:
    """The thresholds are as many bits as the defaults are under HOXD70."""
    if coding.letters != DNA:
        raise SeqgrainError("LASTZ aligns nucleotides only")
    units = _HOXD70_BITS / (scale_of(coding.core) or _HOXD70_BITS)
    settings = {
        "gap_open_penalty": gaps.open - gaps.extend,
        "gap_extend_penalty": gaps.extend,
        "fill_score": coding.score("N", "N"),
    } | {name: usual * units for name, usual in _LASTZ_THRESHOLDS.items()}
    # By default an extension also crosses a gap of 300 letters.
    settings["y_drop"] = max(settings["y_drop"], gaps.open + 299 * gaps.extend)
    return [f"{name} = {value:.0f}" for name, value in settings.items()]


def _minimap2_options(coding: Coding, gaps: GapCosts) -> str:
    """Both of minimap2's gap costs are set alike, which leaves one affine cost."""
    existence, extension = int(gaps.open - gaps.extend), int(gaps.extend)
    match, transversion, transition, unknown = (int(abs(coding.score("A", b))) for b in "ACGN")
    options = [f"-A {match} -B {transversion}"]
    if transition != transversion:
        options.append(f"-b {transition}")
    options.append(f"-O {existence},{existence} -E {extension},{extension} --score-N {unknown}")
    # Its thresholds are in the units of the scores.
    units = match / _MINIMAP2_MATCH
    drops = ",".join(str(round(usual * units)) for usual in _MINIMAP2_DROPS)
    return " ".join([*options, f"-z {drops} -s {round(_MINIMAP2_LEAST_SCORE * units)}"])
