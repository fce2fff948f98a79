"""A fit in words and tables: as text, as HTML and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from .._tables import Columns, counted, square
from ..reports import document
from ..reports.document import Picture, Section
from .findings import Findings
from .ranking import TIE_BITS

# A summary lists this many models after the best, or all that tie with it, up to a screenful.
RUNNERS_UP, MOST_MODELS = 4, 12
# With fewer than this, a class's score is not known to within half a bit.
FEW_SUBSTITUTIONS = 50


def _first_few(items: Sequence[object], most: int, separator: str, conjunction: str) -> str:
    listed = separator.join(map(str, items[:most]))
    return f"{listed}{conjunction} {len(items) - most} more" if len(items) > most else listed


def _evidence(fit: Findings) -> list[str | Columns]:
    counts = fit.counts
    place = f"{fit.source}: " if fit.source else ""
    lines: list[str | Columns] = [f"{place}{counts.describe()}."]
    if fit.training:
        lines.append(f"Training {fit.training}.")
    changes = counts.columns - counts.table.trace()
    lines.append(
        f"Identity is {1 - changes / counts.columns:.1%}. Chosen by {fit.choice.method}; the "
        f"design effect is {fit.choice.design_effect:.2f}, so the columns are worth "
        f"{counts.columns / fit.choice.design_effect:,.0f} independent ones."
    )
    if changes < FEW_SUBSTITUTIONS:
        lines.append(
            f"This is very little evidence: only {counted(changes, 'substitution')}, so the "
            "scores are rough and rest partly on pseudocounts."
        )
    return lines


def _classes(fit: Findings) -> Section:
    if fit.estimate.terms:
        bits, errors = zip(*fit.estimate.terms.values(), strict=True)
        return Section(
            "Terms, in bits",
            [{"term": list(fit.estimate.terms), "score": bits, "standard error": errors}],
        )
    table, partition, rows = fit.pair_table(), fit.partition, []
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
    titles = "pairs", "count", "mean score" if fit.estimate.shrinkage else "score", "95% interval"
    columns = zip(*sorted(rows, key=lambda row: -row[2]), strict=True)
    code = f" ({partition.code})" if partition.is_short else ""
    heading = f"{counted(len(partition), 'class', 'es')} of substitution{code}, scored in bits"
    return Section(heading, [dict(zip(titles, columns, strict=True))])


def _ranking(fit: Findings) -> Section:
    shown = fit.choice.ranking[
        : min(MOST_MODELS, max(1 + RUNNERS_UP, len(fit.choice.ranking.ties) + 1))
    ]
    if fit.estimate.terms and all(row.name != " + ".join(fit.estimate.terms) for row in shown):
        shown += [
            row for row in fit.choice.ranking[:] if row.name == " + ".join(fit.estimate.terms)
        ]
    table: dict[str, Any] = {"model": [row.label for row in shown]}
    if fit.partition.is_short:
        table["classes"] = [str(row.partition) for row in shown]
    table |= {"bits behind": [row.behind for row in shown], "tied": [row.tied for row in shown]}
    parts: list[str | Columns] = [table]
    if fit.choice.ranking.ties:
        parts.append(
            f"The data cannot separate the best {len(fit.choice.ranking.ties)} models: "
            f"they are tied, within {TIE_BITS:g} bits."
        )
    if fit.choice.method.criterion == "pooling":
        parts.append("Pooling does not rank models, so these are ranked by BIC.")
    return Section(f"The best of {len(fit.choice.ranking)} models", parts)


def sections(fit: Findings) -> list[Section]:
    matrix, gaps = fit.estimate.matrix, fit.counts.gaps
    scores: list[str | Columns] = [square(matrix.alphabet, matrix.scores)]
    scores.append(
        f"Gap costs: open {matrix.gap_open:g}, extend {matrix.gap_extend:g}"
        + (
            f", from {counted(gaps.insertions + gaps.deletions, 'gap')}."
            if gaps.letters >= 0.5
            else "; no gaps were seen."
        )
    )
    if fit.estimate.shrinkage:
        scores.append(
            f"The scores and gap costs are {fit.estimate.shrinkage:.0%} BLOSUM62 "
            "and the rest the fit."
        )
    advice: list[str | Columns] = []
    if fit.verdict:
        advice.append(f"{str(fit.verdict)[0].upper()}{str(fit.verdict)[1:]}.")
    if fit.boundaries:
        near = _first_few(fit.boundaries, 2, "; ", ", and")
        advice.append(f"Some alignments could flip with another sample: {near}.")
    found = [
        Section("Data", _evidence(fit)),
        _classes(fit),
        Section("Matrix, in bits", scores),
        _ranking(fit),
    ]
    return [*found, Section("Verdict", advice)] if advice else found


def page(fit: Findings, png: bytes) -> str:
    picture = Picture(png, "The matrix, each pair's score and the ranking")
    appendix = {"Every pair": fit.pair_table(), "Counts": fit.counts.to_dict()}
    if fit.verdict:
        appendix["The fit beside the standard matrices"] = fit.verdict.to_dict()
    title = f"Scoring matrix for {fit.source}" if fit.source else "Scoring matrix"
    return document.page(title, [picture, *sections(fit)], appendix)


def record(fit: Findings) -> dict[str, Any]:
    """Plain values, for JSON."""
    matrix, counts = fit.estimate.matrix, fit.counts
    return {
        "version": 1,
        "partition": fit.partition.code,
        "classes": fit.partition.classes,
        "ties": [row.name for row in fit.choice.ranking.ties],
        "columns": counts.columns,
        "alignments": counts.alignments,
        "gap_columns": counts.gap_columns,
        "ambiguous_columns": counts.ambiguous_columns,
        "left_out": counts.left_out.counts,
        "method": asdict(fit.choice.method),
        "design_effect": fit.choice.design_effect,
        "alphabet": matrix.alphabet,
        "scores": matrix.scores.tolist(),
        "gap_open": matrix.gap_open,
        "gap_extend": matrix.gap_extend,
        "intervals": fit.intervals,
        "terms": fit.estimate.terms,
        "shrinkage": fit.estimate.shrinkage,
        "verdict": fit.verdict and asdict(fit.verdict) | {"keep": fit.verdict.keep},
        "boundaries": [asdict(boundary) for boundary in fit.boundaries[:MOST_MODELS]],
        "training": fit.training and asdict(fit.training),
        "ranking": [
            {"name": row.name, "behind": row.behind} for row in fit.choice.ranking[:MOST_MODELS]
        ],
    }
