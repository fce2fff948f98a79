"""A fit in words and tables: as text, as HTML and as JSON."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from html import escape
from typing import Any

from .._tables import Columns, as_html, as_text, counted, square
from ..fitting.ranking import TIE_BITS
from ..fitting.result import MatrixFit

RUNNERS_UP = 4
MOST_MODELS = 12
FEW_SUBSTITUTIONS = 50

# A heading, and its paragraphs and tables.
Section = tuple[str, list[str | Columns]]


def _first_few(items: Sequence[object], most: int, separator: str, conjunction: str) -> str:
    listed = separator.join(map(str, items[:most]))
    return f"{listed}{conjunction} {len(items) - most} more" if len(items) > most else listed


def _evidence(fit: MatrixFit) -> list[str | Columns]:
    counts = fit.counts
    place = f"{fit.source}: " if fit.source else ""
    lines: list[str | Columns] = [f"{place}{counts.describe()}."]
    if fit.training:
        lines.append(f"Training {fit.training}.")
    changes = counts.columns - counts.table.trace()
    lines.append(
        f"Identity is {1 - changes / counts.columns:.1%}. Chosen by {fit.method}; the "
        f"design effect is {fit.design_effect:.2f}, so the columns are worth "
        f"{counts.columns / fit.design_effect:,.0f} independent ones."
    )
    if changes < FEW_SUBSTITUTIONS:
        lines.append(
            f"This is very little evidence: only {counted(changes, 'substitution')}, so the "
            "scores are rough and rest partly on pseudocounts."
        )
    return lines


def _classes(fit: MatrixFit) -> Section:
    if fit.terms:
        bits, errors = zip(*fit.terms.values(), strict=True)
        return "Terms, in bits", [
            {"term": list(fit.terms), "score": bits, "standard error": errors}
        ]
    table, partition, rows = fit.to_dict(), fit.partition, []
    for members in partition.classes:
        own = [table["pair"].index(pair) for pair in members]
        score, low, high = (
            sum(table[name][at] for at in own) / len(own) for name in ("score", "low", "high")
        )
        listed = _first_few(members, 12, " ", " and")
        rows.append(
            (
                listed,
                round(sum(table["count"][at] for at in own)),
                score,
                f"{low:.2f} to {high:.2f}",
            )
        )
    titles = "pairs", "count", "mean score" if fit.shrinkage else "score", "95% interval"
    columns = zip(*sorted(rows, key=lambda row: -row[2]), strict=True)
    code = f" ({partition.code})" if partition.is_short else ""
    heading = f"{counted(len(partition), 'class', 'es')} of substitution{code}, scored in bits"
    return heading, [dict(zip(titles, columns, strict=True))]


def _ranking(fit: MatrixFit) -> Section:
    shown = fit.ranking[: min(MOST_MODELS, max(1 + RUNNERS_UP, len(fit.ties) + 1))]
    if fit.terms and all(row.name != " + ".join(fit.terms) for row in shown):
        shown += [row for row in fit.ranking[:] if row.name == " + ".join(fit.terms)]
    table: dict[str, Any] = {"model": [row.label for row in shown]}
    if fit.partition.is_short:
        table["classes"] = [str(row.partition) for row in shown]
    table |= {"bits behind": [row.behind for row in shown], "tied": [row.tied for row in shown]}
    parts: list[str | Columns] = [table]
    if fit.ties:
        parts.append(
            f"The data cannot separate the best {len(fit.ties)} models: they are tied, "
            f"within {TIE_BITS:g} bits."
        )
    if fit.method.criterion == "pooling":
        parts.append("Pooling does not rank models, so these are ranked by BIC.")
    return f"The best of {len(fit.ranking)} models", parts


def sections(fit: MatrixFit) -> list[Section]:
    matrix, gaps = fit.matrix, fit.counts.gaps
    scores: list[str | Columns] = [square(matrix.alphabet, matrix.scores)]
    scores.append(
        f"Gap costs: open {matrix.gap_open:g}, extend {matrix.gap_extend:g}"
        + (
            f", from {counted(gaps.insertions + gaps.deletions, 'gap')}."
            if gaps.letters >= 0.5
            else "; no gaps were seen."
        )
    )
    if fit.shrinkage:
        scores.append(
            f"The scores and gap costs are {fit.shrinkage:.0%} BLOSUM62 and the rest the fit."
        )
    advice: list[str | Columns] = []
    if fit.verdict:
        advice.append(f"{str(fit.verdict)[0].upper()}{str(fit.verdict)[1:]}.")
    if fit.boundaries:
        near = _first_few(fit.boundaries, 2, "; ", ", and")
        advice.append(f"Some alignments could flip with another sample: {near}.")
    found = [("Data", _evidence(fit)), _classes(fit), ("Matrix, in bits", scores), _ranking(fit)]
    return [*found, ("Verdict", advice)] if advice else found


def text(fit: MatrixFit) -> str:
    blocks = []
    for heading, parts in sections(fit):
        wrap = textwrap.TextWrapper(94, break_long_words=False, break_on_hyphens=False)
        body = "\n".join(
            wrap.fill(part) if isinstance(part, str) else as_text(part) for part in parts
        )
        blocks.append(f"{heading}\n{textwrap.indent(body, '  ')}")
    return "\n\n".join(blocks)


def html(fit: MatrixFit, level: int = 4) -> str:
    blocks = []
    for heading, parts in sections(fit):
        blocks.append(f"<h{level}>{escape(heading)}</h{level}>")
        blocks += [
            f"<p>{escape(part)}</p>" if isinstance(part, str) else as_html(part) for part in parts
        ]
    return "\n".join(blocks)


def record(fit: MatrixFit) -> dict[str, Any]:
    """Plain values, for JSON."""
    matrix, counts = fit.matrix, fit.counts
    return {
        "version": 1,
        "partition": fit.partition.code,
        "classes": fit.partition.classes,
        "ties": [row.name for row in fit.ties],
        "columns": counts.columns,
        "alignments": counts.alignments,
        "gap_columns": counts.gap_columns,
        "ambiguous_columns": counts.ambiguous_columns,
        "left_out": counts.left_out.counts,
        "method": asdict(fit.method),
        "design_effect": fit.design_effect,
        "alphabet": matrix.alphabet,
        "scores": matrix.scores.tolist(),
        "gap_open": matrix.gap_open,
        "gap_extend": matrix.gap_extend,
        "intervals": fit.intervals,
        "terms": fit.terms,
        "shrinkage": fit.shrinkage,
        "verdict": fit.verdict and asdict(fit.verdict) | {"keep": fit.verdict.keep},
        "boundaries": [asdict(boundary) for boundary in fit.boundaries[:MOST_MODELS]],
        "training": fit.training and asdict(fit.training),
        "ranking": [{"name": row.name, "behind": row.behind} for row in fit.ranking[:MOST_MODELS]],
    }
