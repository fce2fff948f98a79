"""The experiments of the essay "The classes held-out pairs cannot rule out", and one more."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.process import Process
from .accuracy import alignments_right, study_accuracy
from .recovery import study_detection, study_recovery, study_spurious_gain
from .replicates import Setting, StudyOptions
from .result import Study

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The essay aligns with free matches and this linear gap cost, in bits.
GAP = 3.0
TESTS = 200
DIVERGENCES = 0.10, 0.25


def _accuracy(
    process: str, title: str, models: dict[str, str], corpora: int, options: StudyOptions
) -> Study:
    """One curve for each model at each divergence of the test pairs."""
    rows: list[dict[str, Any]] = []
    for divergence in DIVERGENCES:
        tests = replace(Process.named(process), survival=1 - divergence)
        table = study_accuracy(
            process,
            (100, 400, 1600),
            list(models),
            corpora,
            terms=["transition", "has_c"],
            test_process=tests,
            gap=GAP,
            **options,
        ).table
        for values in zip(*table.values(), strict=True):
            row = dict(zip(table, values, strict=True))
            rows.append(row | {"model": f"{models[row['model']]}, {divergence:.0%} diverged"})
    return Study.from_rows(title, f"alignments right of {TESTS}", rows)


def _boundary(corpora: int, options: StudyOptions) -> Study:
    """Scales the true costs until a transition and the cheaper transversion beat two gaps."""
    setting, rows = Setting(Process.named("three-class"), **options), []
    truth = setting.true_scores[setting.cells.places]
    for divergence in DIVERGENCES:
        tests = replace(setting.process, survival=1 - divergence), TESTS
        for total in 5.8, 5.9, 5.99, 6.01, 6.1, 6.2, 6.3, 6.4:
            scores = np.tile(truth * total / -truth[:2].sum(), (corpora, 1))
            right = alignments_right(setting, scores, tests, GAP)
            rows.append(
                {"tests": f"{divergence:.0%} diverged", "transition + transversion, bits": total}
                | right
            )
    return Study.from_rows(
        "The boundary effect: two gaps cost 6 bits", f"alignments right of {TESTS}", rows
    )


def study_essay(corpora: int = 16, **options: Unpack[StudyOptions]) -> dict[str, Study]:
    """Every experiment, by name, with the essay's plain method. It drew 16 corpora a cell."""
    plain: StudyOptions = {"background": "uniform", "overdispersion": False, **options}
    both, kept = (
        {"bic": "BIC", "cv": "cross-validation"},
        {"012210": "class kept", "010010": "class merged"},
    )
    additive = {"terms": "two terms", "bic": "BIC's partition"}
    return {
        "two-class-recovery": study_recovery("two-class", corpora=corpora, **plain),
        "spurious-gain": study_spurious_gain("two-class", corpora=corpora, **plain),
        "three-class-recovery": study_recovery("three-class", corpora=corpora, **plain),
        "half-bit-detection": study_detection("two-class", corpora=corpora, **plain),
        "two-class-alignments": _accuracy(
            "two-class", "Aligning with spurious classes", both, corpora, plain
        ),
        "three-class-alignments": _accuracy(
            "three-class", "Aligning without a half-bit class", kept, corpora, plain
        ),
        "boundary": _boundary(corpora, plain),
        "additive-recovery": study_recovery("additive", criteria=["bic"], corpora=corpora, **plain),
        "additive-alignments": _accuracy(
            "additive", "Aligning when costs are additive", additive, corpora, plain
        ),
    }
