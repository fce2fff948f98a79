"""How often the true classes are found, and how much data that takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Integers
from .._work import Progress
from ..choices import Background, Criterion, Folds, Preset
from ..data.process import Process, pair_indices
from ..errors import SeqgrainError, real_number
from ..fitting.criteria import choose_classes, likelihoods, price
from ..fitting.result import MatrixFit
from ..fitting.substitution_types import all_partitions
from .replicates import CRITERIA, SIZES, Setting, as_process, checked_sizes, rate_interval
from .result import Study

if TYPE_CHECKING:
    from concurrent.futures import Executor

# A search for the size that shows a difference doubles from the essay's smallest corpus to this.
FIRST_DETECTION_LETTERS, MAX_DETECTION_LETTERS = 1500, 10_000_000


def _together(labels: Integers) -> NDArray[np.bool_]:
    """Whether each two types share a class."""
    return np.asarray(labels[..., :, None] == labels[..., None, :])


def _recovery_rows(
    setting: Setting, pairs: int, corpora: int, criteria: Sequence[Criterion]
) -> list[dict[str, Any]]:
    evidence, truth, rows = setting.evidence(pairs, corpora, criteria), setting.true_labels, []
    for criterion in criteria:
        labels = choose_classes(evidence, setting.types, criterion)
        together, belong = _together(labels), _together(truth)
        rows.append(
            {"criterion": criterion, "pairs": pairs}
            | rate_interval(int((together == belong).all((1, 2)).sum()), corpora)
            | {"splits": float((belong & ~together).any((1, 2)).mean())}
            | {"merges": float((together & ~belong).any((1, 2)).mean())}
        )
    return rows


def study_recovery(
    process: Process | MatrixFit | Preset = "two-class",
    sizes: Sequence[int] = SIZES,
    criteria: Criterion | Sequence[Criterion] | None = None,
    corpora: int = 200,
    *,
    length: int = 60,
    background: Background = "observed",
    overdispersion: bool = True,
    folds: Folds = 5,
    seed: int = 0,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Study:
    """How often each criterion chooses the process's own classes, by the pairs in a corpus.

    Args:
        process: A `Process`, a preset's name, or a fit, which stands for the process that it found.
        sizes: The numbers of pairs in a corpus.
        criteria: By default all four, or "bic" and "aic" for more than four letters.
        corpora: How many corpora to simulate at each size.
        length: The letters in each target.
        background: The letter frequencies of unrelated sequences: those "observed", or "uniform".
        overdispersion: Allows for columns that are not independent. Turn it off only to study the
            plain method.
        folds: For the criterion "cv": a number, or "loo".
        seed: One seed gives one result.
        executor: Runs the corpora as separate jobs, in other processes or on a cluster.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The "rate" with its 95% interval; "splits", how often a true class is divided; and "merges",
        how often two are joined.

    Raises:
        SeqgrainError: If an option is out of range, or the fit is asymmetric.

    Examples:
        >>> sg.study_recovery(sizes=[400], criteria="bic", corpora=50).table["rate"][0] > 0.8
        True
    """
    setting, sizes, rows = (
        Setting(
            as_process(process), length, background, overdispersion, folds, seed, executor, threads
        ),
        checked_sizes(sizes),
        [],
    )
    criteria = [criteria] if isinstance(criteria, str) else criteria
    names = tuple(criteria or (CRITERIA if setting.types.enumerable else ("bic", "aic")))
    with Progress(progress, "simulating", "pairs", sum(sizes) * corpora) as advance:
        for pairs in sizes:
            rows += _recovery_rows(setting, pairs, corpora, names)
            advance(pairs * corpora)
    truth = setting.types.partition(setting.true_labels)
    code = f" ({truth.code})" if setting.types.enumerable else ""
    title = f"Finding the {len(truth)} true classes{code}, in {corpora:,} corpora"
    return Study.from_rows(title, "share of corpora", rows)


def study_spurious_gain(
    process: Process | MatrixFit | Preset = "two-class",
    sizes: Sequence[int] = SIZES,
    corpora: int = 200,
    *,
    length: int = 60,
    background: Background = "observed",
    overdispersion: bool = True,
    folds: Folds = 5,
    seed: int = 0,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Study:
    """What the best split of a true class gains in likelihood, beside what AIC and BIC charge.

    Args:
        process: A `Process`, a preset's name, or a fit, which stands for the process that it found.
        sizes: The numbers of pairs in a corpus.
        corpora: How many corpora to simulate at each size.
        length: The letters in each target.
        background: The letter frequencies of unrelated sequences: those "observed", or "uniform".
        overdispersion: Allows for columns that are not independent. Turn it off only to study the
            plain method.
        folds: For the criterion "cv": a number, or "loo".
        seed: One seed gives one result.
        executor: Runs the corpora as separate jobs, in other processes or on a cluster.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The median "bits" over the corpora, with the 10th and 90th percentiles as "low" and "high".

    Raises:
        SeqgrainError: If there are more than four letters, or no class can be split.

    Examples:
        >>> sg.study_spurious_gain(sizes=[100], corpora=20).table["quantity"]
        ['best spurious split', "BIC's price", "AIC's price"]
    """
    setting, rows = (
        Setting(
            as_process(process), length, background, overdispersion, folds, seed, executor, threads
        ),
        [],
    )
    if not setting.types.enumerable:
        raise SeqgrainError("spurious splits are studied on alphabets of up to four letters")
    every, truth = all_partitions(setting.types.count), setting.true_labels
    finer = (_together(every) <= _together(truth)).all((1, 2))
    splits = finer & (every.max(1) == len(set(truth.tolist())))
    if not splits.any():
        raise SeqgrainError("every pair has a class of its own, so there is nothing to split")
    for pairs in checked_sizes(sizes):
        evidence = setting.evidence(pairs, corpora, ("bic",))
        found = likelihoods(evidence)
        true = found[:, (_together(every) == _together(truth)).all((1, 2))]
        for name, values in (
            ("best spurious split", (found[:, splits] - true).max(1) / evidence.design_effect),
            ("BIC's price", price(evidence, "bic")),
            ("AIC's price", price(evidence, "aic")),
        ):
            low, middle, high = np.quantile(values, [0.1, 0.5, 0.9]).tolist()
            rows.append(
                {"quantity": name, "pairs": pairs, "bits": middle, "low": low, "high": high}
            )
    return Study.from_rows(
        f"The best of {splits.sum()} spurious splits, in {corpora:,} corpora", "bits", rows
    )


def study_detection(
    process: Process | MatrixFit | Preset = "two-class",
    substitutions: Sequence[str] = ("AT", "CG"),
    difference: float = 0.5,
    power: float = 0.5,
    criterion: Criterion = "bic",
    corpora: int = 200,
    *,
    length: int = 60,
    background: Background = "observed",
    overdispersion: bool = True,
    folds: Folds = 5,
    seed: int = 0,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Study:
    """The corpus size at which making some substitutions `difference` bits dearer is seen.

    It is seen when the criterion finds exactly the new classes. Sizes double until then.

    Args:
        process: A `Process`, a preset's name, or a fit, which stands for the process that it found.
        substitutions: The pairs to make dearer.
        difference: By how many bits.
        power: The share of corpora on which it must be seen.
        criterion: What compares the ways to group the pairs: "bic"; "aic", which keeps more
            classes; "cv", for cross-validation; or "pooling", which joins scores that lie close.
        corpora: How many corpora to simulate at each size.
        length: The letters in each target.
        background: The letter frequencies of unrelated sequences: those "observed", or "uniform".
        overdispersion: Allows for columns that are not independent. Turn it off only to study the
            plain method.
        folds: For the criterion "cv": a number, or "loo".
        seed: One seed gives one result.
        executor: Runs the corpora as separate jobs, in other processes or on a cluster.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The rate at each size. Its `answer` is the interpolated number of pairs, or None if ten
        million letters are too few.

    Raises:
        SeqgrainError: If an option is out of range, or a pair is not in the alphabet.

    Examples:
        >>> sg.study_detection(difference=2, corpora=50).answer < 400
        True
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
    setting = Setting(
        replace(base, weights=named),
        length,
        background,
        overdispersion,
        folds,
        seed,
        executor,
        threads,
    )
    rows: list[dict[str, Any]] = []
    pairs, answer = max(1, FIRST_DETECTION_LETTERS // max(setting.length, 1)), None
    with Progress(progress, "simulating", "pairs") as advance:
        while answer is None and (
            not rows or pairs * (setting.length + 1) <= MAX_DETECTION_LETTERS
        ):
            rows += _recovery_rows(setting, pairs, corpora, (criterion,))
            rates = [row["rate"] for row in rows[-2:]]
            if rates[-1] >= power:
                answer = round(pairs * 2 ** np.interp(power, rates, [-1, 0][-len(rates) :]))
            advance(pairs * corpora)
            pairs *= 2
    found = f"from about {answer:,} pairs" if answer else f"not by {rows[-1]['pairs']:,} pairs"
    title = (
        f"{difference:g} bit on {', '.join(substitutions)} is seen {power:.0%} of the time {found}"
    )
    return replace(Study.from_rows(title, "share of corpora", rows), answer=answer)
