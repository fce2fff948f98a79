"""How often the true classes are found, and how much data that takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._work import Progress
from ..data.process import Process, pair_indices
from ..errors import SeqgrainError, real_number
from ..fitting.criteria import choose, same_partition
from ..fitting.evidence import CRITERIA
from ..fitting.partition import all_partitions
from ..fitting.result import MatrixFit
from .replicates import SIZES, Setting, StudyOptions, as_process, checked_sizes, rate_interval
from .result import Study

if TYPE_CHECKING:
    from typing_extensions import Unpack

MAX_DETECTION_LETTERS = 10_000_000


def _recovery_rows(
    setting: Setting, pairs: int, corpora: int, criteria: tuple[str, ...]
) -> list[dict[str, Any]]:
    evidence, truth, rows = setting.evidence(pairs, corpora, criteria), setting.true_labels, []
    for criterion in criteria:
        labels = choose(evidence, setting.cells, criterion)
        together, belong = labels[:, :, None] == labels[:, None], truth[:, None] == truth
        rows.append(
            {"criterion": criterion, "pairs": pairs}
            | rate_interval(int(same_partition(labels, truth).sum()), corpora)
            | {"splits": float((belong & ~together).any((1, 2)).mean())}
            | {"merges": float((together & ~belong).any((1, 2)).mean())}
        )
    return rows


def study_recovery(
    process: Process | MatrixFit | str = "two-class",
    sizes: Sequence[int] = SIZES,
    criteria: Sequence[str] | None = None,
    corpora: int = 200,
    **options: Unpack[StudyOptions],
) -> Study:
    """How often each criterion chooses the process's own classes, by the pairs in a corpus.

    "splits" is how often it divides a true class, and "merges" how often it joins two.
    A fit stands for the process that it found.
    """
    setting, sizes, rows = Setting(as_process(process), **options), checked_sizes(sizes), []
    criteria = [criteria] if isinstance(criteria, str) else criteria
    names = tuple(criteria or (CRITERIA if setting.cells.enumerable else ("bic", "aic")))
    with Progress(setting.progress, "simulating", "pairs", sum(sizes) * corpora) as tell:
        for pairs in sizes:
            rows += _recovery_rows(setting, pairs, corpora, names)
            tell(pairs * corpora)
    truth = setting.cells.partition(setting.true_labels)
    code = f" ({truth.code})" if setting.cells.enumerable else ""
    title = f"Finding the {len(truth)} true classes{code}, in {corpora:,} corpora"
    return Study.from_rows(title, "share of corpora", rows)


def study_spurious_gain(
    process: Process | MatrixFit | str = "two-class",
    sizes: Sequence[int] = SIZES,
    corpora: int = 200,
    **options: Unpack[StudyOptions],
) -> Study:
    """What the best split of a true class gains in likelihood, beside what AIC and BIC charge.

    The gain is the median over corpora; "low" and "high" are its 10th and 90th percentiles.
    """
    setting, rows = Setting(as_process(process), **options), []
    if not setting.cells.enumerable:
        raise SeqgrainError("spurious splits are studied on alphabets of up to four letters")
    every, truth = all_partitions(setting.cells.count), setting.true_labels
    finer = ((every[:, :, None] == every[:, None]) <= (truth[:, None] == truth)).all((1, 2))
    splits = finer & (every.max(1) == len(set(truth.tolist())))
    if not splits.any():
        raise SeqgrainError("every pair has a class of its own, so there is nothing to split")
    for pairs in checked_sizes(sizes):
        evidence = setting.evidence(pairs, corpora, ("bic",))
        true = evidence.likelihood[:, same_partition(every, truth)]
        gains = (evidence.likelihood[:, splits] - true).max(1) / evidence.design_effect[:, 0]
        price = np.log2(evidence.columns / evidence.design_effect) / 2
        for name, values in (
            ("best spurious split", gains),
            ("BIC's price", price),
            ("AIC's price", np.log2([np.e])),
        ):
            low, middle, high = np.quantile(values, [0.1, 0.5, 0.9]).tolist()
            rows.append(
                {"quantity": name, "pairs": pairs, "bits": middle, "low": low, "high": high}
            )
    return Study.from_rows(
        f"The best of {splits.sum()} spurious splits, in {corpora:,} corpora", "bits", rows
    )


def study_detection(
    process: Process | MatrixFit | str = "two-class",
    substitutions: Sequence[str] = ("AT", "CG"),
    difference: float = 0.5,
    power: float = 0.5,
    criterion: str = "bic",
    corpora: int = 200,
    **options: Unpack[StudyOptions],
) -> Study:
    """The corpus size at which making some substitutions `difference` bits dearer is seen.

    It is seen when the criterion finds exactly the new classes on a share `power` of corpora.
    Sizes double until then, and `answer` is interpolated; None means not within 10 million letters.
    """
    base, power = as_process(process), real_number("power", power, 0.01, 0.999)
    weights = {
        frozenset(pair_indices(base.letters, pair)): weight for pair, weight in base.weights.items()
    }
    for key in {frozenset(pair_indices(base.letters, pair)) for pair in substitutions}:
        weights[key] = weights.get(key, 1) * 2 ** -real_number("difference", difference, -20, 20)
    named = {
        "".join(base.letters[code] for code in sorted(key)): weight
        for key, weight in weights.items()
    }
    setting = Setting(replace(base, weights=named), **options)
    rows: list[dict[str, Any]] = []
    pairs, answer = max(1, 1500 // max(setting.length, 1)), None
    with Progress(setting.progress, "simulating", "pairs") as tell:
        while answer is None and (
            not rows or pairs * (setting.length + 1) <= MAX_DETECTION_LETTERS
        ):
            rows += _recovery_rows(setting, pairs, corpora, (criterion,))
            rates = [row["rate"] for row in rows[-2:]]
            if rates[-1] >= power:
                answer = round(pairs * 2 ** np.interp(power, rates, [-1, 0][-len(rates) :]))
            tell(pairs * corpora)
            pairs *= 2
    found = f"from about {answer:,} pairs" if answer else f"not by {rows[-1]['pairs']:,} pairs"
    title = (
        f"{difference:g} bit on {', '.join(substitutions)} is seen {power:.0%} of the time {found}"
    )
    return replace(Study.from_rows(title, "share of corpora", rows), answer=answer)
