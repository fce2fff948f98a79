"""A fit in words and tables: as text, as HTML and as JSON."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

import numpy as np

from .. import _native
from .._tables import Columns, counted, square
from ..data.alphabets import DNA, for_reading
from ..reports import document
from ..reports.document import Picture, Section
from .findings import Findings
from .priors import ENOUGH
from .ranking import TIE_BITS

# A summary lists this many models after the best, or all that tie with it, up to a screenful.
RUNNERS_UP, MOST_MODELS = 4, 12
# With fewer than this, a class's score is not known to within half a bit.
FEW_SUBSTITUTIONS = 50

Parts = list[str | Columns]


def _first_few(items: Sequence[object], most: int, separator: str, conjunction: str) -> str:
    listed = separator.join(map(str, items[:most]))
    return f"{listed}{conjunction} {len(items) - most} more" if len(items) > most else listed


def _weighted(count: float, noun: str) -> str:
    """A small weighted count keeps its fraction."""
    return counted(count, noun) if count >= ENOUGH or count == 1 else f"{round(count, 1):g} {noun}s"


def _interval(low: float, high: float) -> str:
    if math.isinf(low):
        return f"at most {high:.2f}"
    if math.isinf(high):
        return f"at least {low:.2f}" if low else "unknown"
    return f"{low:.2f} to {high:.2f}"


def _file_names(fit: Findings) -> str:
    return ", ".join(PurePath(path).name for path in fit.source.split(", "))


def _verdict(fit: Findings) -> Section:
    counts, verdict = fit.counts, fit.verdict
    parts: Parts = [
        f"{str(verdict)[0].upper()}{str(verdict)[1:]}."
        if verdict
        else "There is no standard matrix to compare with, or too little data to hold any out."
    ]
    if verdict and verdict.keep:
        parts.append(f"Next: align with `seqgrain align -m {verdict.keep}`, or fit more data.")
    else:
        parts.append(
            "Next: save it with -o (fit.matrix.save), and align with `seqgrain align -m FILE`. For "
            f"sequences far from {counts.identity:.0%} identity, add --identity (matrix.rescale)."
        )
    if (changes := counts.columns - counts.table.trace()) < FEW_SUBSTITUTIONS:
        parts.append(
            f"This is very little evidence: only {counted(float(changes), 'substitution')}, so the "
            "scores are rough and rest partly on pseudocounts."
        )
    seen = counts.table.sum(0) + counts.table.sum(1)
    for verb, is_so in ("not", seen < 0.5), ("seldom", (seen >= 0.5) & (seen < ENOUGH)):
        if letters := [letter for letter, own in zip(counts.alphabet, is_so, strict=True) if own]:
            parts.append(
                f"{', '.join(letters)} {'was' if len(letters) == 1 else 'were'} {verb} seen, and "
                "so given ordinary scores."
            )
    if counts.gaps.count < ENOUGH:
        parts.append(
            f"The data says little about gaps: it has {round(counts.gaps.count, 1):g}. The gap "
            "costs lean on values usual at this identity; untrimmed alignments would give your "
            "own."
        )
    return Section("Verdict", parts)


def biology(fit: Findings) -> dict[str, float | None]:
    """The rates are for each aligned pair of letters. None stands for a ratio of nothing."""
    table, gaps, columns = fit.counts.table, fit.counts.gaps, fit.counts.columns
    found: dict[str, float | None] = {"identity": fit.counts.identity}
    if fit.counts.alphabet == DNA:
        transitions = float(np.roll(table, 2, 0).trace())
        transversions = columns - table.trace() - transitions
        found["gc"] = float((table[1:3].sum() + table[:, 1:3].sum()) / (2 * columns))
        found["ts_tv"] = float(transitions / transversions) if transversions >= 0.5 else None
    return found | {
        "insertion_rate": gaps.insertions / columns,
        "deletion_rate": gaps.deletions / columns,
        "mean_gap_length": gaps.letters / gaps.count if gaps.count >= 0.5 else None,
    }


def _data(fit: Findings) -> Section:
    counts, facts, choice = fit.counts, biology(fit), fit.choice
    wording = {
        "identity": "Identity {:.1%}",
        "gc": "GC {:.1%}",
        "ts_tv": "transition/transversion ratio {:.2f}",
        "insertion_rate": "insertions {:.2%} of aligned letters",
        "deletion_rate": "deletions {:.2%}",
        "mean_gap_length": "mean gap length {:.1f}",
    }
    known = (wording[name].format(value) for name, value in facts.items() if value is not None)
    place = f"{_file_names(fit)}: " if fit.source else ""
    parts: Parts = [f"{'; '.join(known)}.", f"{place}{counts.describe()}."]
    if counts.gaps.missing >= 0.5:
        parts.append(
            f"Gaps of more than {_native.LONGEST_GAP} letters were taken for missing sequence: "
            f"{counted(counts.gaps.missing, 'letter')} in all."
        )
    if fit.training:
        parts.append(f"Training {fit.training}.")
    cause = "The alignments cover the same sites, so they" if choice.units.are_sites else "They"
    parts.append(
        f"{cause} are worth {counts.columns / choice.design_effect:,.0f} independent pairs of "
        f"letters (a design effect of {choice.design_effect:.2f})."
    )
    return Section("Data", parts)


def _classes(fit: Findings) -> Section:
    if terms := fit.uncertainty.terms:
        bits, errors = zip(*terms.values(), strict=True)
        return Section(
            "Terms, in bits", [{"term": list(terms), "score": bits, "standard error": errors}]
        )
    table, partition = fit.pair_table(), fit.partition
    rows = {row[0]: dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)}

    def mean_score(pairs: Sequence[str]) -> float:
        return float(np.mean([rows[pair]["score"] for pair in pairs]))

    classes = sorted(partition.classes, key=lambda pairs: -mean_score(pairs))
    parts: Parts = [
        {
            "pairs": [_first_few(pairs, 12, " ", " and") for pairs in classes],
            "count": [round(sum(rows[pair]["count"] for pair in pairs)) for pairs in classes],
            "mean score" if fit.estimate.shrinkage else "score": list(map(mean_score, classes)),
        }
    ]
    if partition.is_short:
        order = [pair for pairs in classes for pair in pairs] + table["pair"][
            len(partition.pairs) :
        ]
        intervals = [_interval(rows[pair]["low"], rows[pair]["high"]) for pair in order]
        parts += [
            "Each pair's interval holds even if its class is wrong:",
            {
                "pair": order,
                "score": [rows[pair]["score"] for pair in order],
                "95% interval": intervals,
            },
        ]
    return Section(
        f"{counted(len(partition), 'class', 'es')} of substitution, scored in bits", parts
    )


def _matrix(fit: Findings) -> Section:
    matrix, intervals = fit.estimate.matrix, fit.gap_intervals
    order = for_reading(matrix.alphabet)
    letters = "".join(matrix.alphabet[place] for place in order)
    parts: Parts = [square(letters, matrix.scores[np.ix_(order, order)])]
    if fit.choice.types.symmetry == "asymmetric":
        parts.insert(
            0, "Rows are the target's (reference) letters, and columns the query's (read)."
        )
    kinds = [("Gap", "", matrix.gaps, fit.counts.gaps.count)]
    if "insertion_open" in intervals:
        kinds = [
            ("Deletion", "", matrix.gaps, fit.counts.gaps.deletions),
            ("Insertion", "insertion_", matrix.insertion_gaps, fit.counts.gaps.insertions),
        ]
    for title, prefix, costs, count in kinds:
        opening, extending = (_interval(*intervals[prefix + name]) for name in ("open", "extend"))
        parts.append(
            f"{title} costs: open {costs.open:g} ({opening}), extend {costs.extend:g} "
            f"({extending}), from {_weighted(count, title.lower())}."
        )
    if weight := fit.estimate.shrinkage:
        parts.append(f"The scores and gap costs are {weight:.0%} BLOSUM62 and the rest the fit.")
    if fit.boundaries:
        near = _first_few(fit.boundaries, 2, "; ", ", and")
        parts.append(f"Some alignments could flip with another sample: {near}.")
    return Section("Matrix, in bits", parts)


def _ranking(fit: Findings) -> Section:
    ranking, method, terms = (
        fit.choice.ranking,
        fit.choice.method,
        " + ".join(fit.uncertainty.terms),
    )
    shown = ranking[: min(MOST_MODELS, max(1 + RUNNERS_UP, len(ranking.ties) + 1))]
    if terms and all(row.name != terms for row in shown):
        shown += [row for row in ranking[:] if row.name == terms]
    parts: Parts = [
        f"Chosen by {method}.",
        {
            "model": [row.label for row in shown],
            "bits behind": [row.behind for row in shown],
            "tied": [row.tied for row in shown],
        },
    ]
    if ranking.ties:
        parts.append(
            f"The data cannot separate the best {len(ranking.ties)} models: they are tied, "
            f"within {TIE_BITS:g} bits."
        )
    if method.criterion == "pooling":
        parts.append("Pooling does not rank models, so these are ranked by BIC.")
    return Section(f"The best of {len(ranking)} models", parts)


def sections(fit: Findings) -> list[Section]:
    return [_verdict(fit), _data(fit), _classes(fit), _matrix(fit), _ranking(fit)]


def page(fit: Findings, png: bytes) -> str:
    picture = Picture(png, "The matrix, each pair's score and the ranking")
    appendix = {"Every pair": fit.pair_table(), "Counts": fit.counts.to_dict()}
    if fit.verdict:
        appendix["The fit beside the standard matrices"] = fit.verdict.to_dict()
    title = f"Scoring matrix for {_file_names(fit)}" if fit.source else "Scoring matrix"
    verdict, data, *rest = sections(fit)
    return document.page(title, [verdict, data, picture, *rest], appendix)


def _for_json(intervals: dict[str, tuple[float, float]]) -> dict[str, list[float | None]]:
    """JSON has no infinity."""
    return {
        name: [None if math.isinf(end) else end for end in own] for name, own in intervals.items()
    }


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
        "insertion_open": matrix.insertion_open,
        "insertion_extend": matrix.insertion_extend,
        "intervals": _for_json(fit.intervals),
        "gap_intervals": _for_json(fit.gap_intervals),
        **biology(fit),
        "long_gap_letters": counts.gaps.missing,
        "terms": fit.uncertainty.terms,
        "shrinkage": fit.estimate.shrinkage,
        "verdict": fit.verdict and asdict(fit.verdict) | {"keep": fit.verdict.keep},
        "boundaries": [asdict(boundary) for boundary in fit.boundaries[:MOST_MODELS]],
        "training": fit.training and asdict(fit.training),
        "ranking": [
            {"name": row.name, "behind": row.behind} for row in fit.choice.ranking[:MOST_MODELS]
        ],
    }
