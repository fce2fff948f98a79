"""The experiments of the essay "The classes held-out pairs cannot rule out", and one more."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..choices import Background, Folds, Preset
from ..data.process import Process
from .accuracy import Trial, alignments_right, study_accuracy
from .recovery import study_detection, study_recovery, study_spurious_gain
from .replicates import Setting
from .result import Study

if TYPE_CHECKING:
    from concurrent.futures import Executor

# The essay aligns this many test pairs at these divergences, with free matches and this linear gap
# cost in bits.
TESTS, DIVERGENCES, GAP = 200, (0.10, 0.25), 3.0


def _accuracy(process: Preset, title: str, models: dict[str, str], shared: dict[str, Any]) -> Study:
    """One curve for each model at each divergence of the test pairs."""
    rows: list[dict[str, Any]] = []
    for divergence in DIVERGENCES:
        table = study_accuracy(
            process,
            sizes=(100, 400, 1600),
            models=list(models),
            terms=["transition", "has_c"],
            test_process=replace(Process.named(process), survival=1 - divergence),
            gap=GAP,
            **shared,
        ).table
        for values in zip(*table.values(), strict=True):
            row = dict(zip(table, values, strict=True))
            rows.append(row | {"model": f"{models[row['model']]}, {divergence:.0%} diverged"})
    return Study.from_rows(title, f"alignments right of {TESTS}", rows)


def _boundary(setting: Setting, corpora: int) -> Study:
    """Scales the true costs until a transition and the cheaper transversion beat two gaps."""
    truth, rows = setting.true_scores[setting.types.places], []
    for divergence in DIVERGENCES:
        trial = Trial(replace(setting.process, survival=1 - divergence), TESTS, GAP)
        for total in 5.8, 5.9, 5.99, 6.01, 6.1, 6.2, 6.3, 6.4:
            scores = np.tile(truth * total / -truth[:2].sum(), (corpora, 1))
            row = {"tests": f"{divergence:.0%} diverged", "transition + transversion, bits": total}
            rows.append(row | alignments_right(setting, scores, trial))
    title = "The boundary effect: two gaps cost 6 bits"
    return Study.from_rows(title, f"alignments right of {TESTS}", rows)


def study_essay(
    corpora: int = 16,
    *,
    length: int = 60,
    background: Background = "uniform",
    overdispersion: bool = False,
    folds: Folds = 5,
    seed: int = 0,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> dict[str, Study]:
    """Reruns every experiment of the partition essay. The defaults are its own plain method.

    Args:
        corpora: How many corpora to simulate at each size.
        length: The letters in each target.
        background: The letter frequencies of unrelated sequences: those "observed", or "uniform".
        overdispersion: Allows for columns that are not independent.
        folds: For the criterion "cv": a number, or "loo".
        seed: One seed gives one result.
        executor: Runs the corpora as separate jobs, in other processes or on a cluster.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        Each experiment by name.

    Raises:
        SeqgrainError: If an option is out of range.

    Examples:
        >>> next(iter(sg.study_essay(corpora=2)))
        'two-class-recovery'
    """
    drawing: dict[str, Any] = {
        "length": length,
        "background": background,
        "overdispersion": overdispersion,
        "folds": folds,
        "seed": seed,
        "executor": executor,
        "threads": threads,
    }
    shared: dict[str, Any] = drawing | {"corpora": corpora, "progress": progress}
    accuracy = partial(_accuracy, shared=shared)
    both = {"bic": "BIC", "cv": "cross-validation"}
    kept = {"012210": "class kept", "010010": "class merged"}
    additive = {"terms": "two terms", "bic": "BIC's partition"}
    return {
        "two-class-recovery": study_recovery("two-class", **shared),
        "spurious-gain": study_spurious_gain("two-class", **shared),
        "three-class-recovery": study_recovery("three-class", **shared),
        "half-bit-detection": study_detection("two-class", **shared),
        "two-class-alignments": accuracy("two-class", "Aligning with spurious classes", both),
        "three-class-alignments": accuracy(
            "three-class", "Aligning without a half-bit class", kept
        ),
        "boundary": _boundary(Setting(Process.named("three-class"), **drawing), corpora),
        "additive-recovery": study_recovery("additive", criteria=["bic"], **shared),
        "additive-alignments": accuracy("additive", "Aligning when costs are additive", additive),
    }
