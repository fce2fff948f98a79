"""How well fitted matrices align fresh pairs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from .. import _native
from .._arrays import Floats
from .._work import Progress, spread, workers
from ..data import alphabets
from ..data.process import Process
from ..errors import SeqgrainError, real_number, whole_number
from ..fitting.counts import Gaps
from ..fitting.criteria import choose
from ..fitting.evidence import CRITERIA, Evidence, class_odds
from ..fitting.properties import Terms, design_matrix
from ..fitting.result import Z_95, MatrixFit
from ..fitting.terms import TermModel
from .replicates import Setting, StudyOptions, as_process, checked_sizes, jobs
from .result import Study

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Scores are given to 0.001 bit, as in a fit.
UNITS = 1000


def _fitted_scores(setting: Setting, evidence: Evidence, model: str, terms: Terms | None) -> Floats:
    """For each corpus, each cell's score."""
    cells = setting.cells
    if model == "terms":
        return np.log2(
            TermModel(design_matrix(terms, cells)[1])(evidence.observed, evidence.expected)
        )
    if model in CRITERIA:
        labels = choose(evidence, cells, model)
    elif len(model) == cells.count:
        labels = np.unique(list(model), return_inverse=True)[1]
    else:
        raise SeqgrainError(
            f'a model is one of {", ".join(CRITERIA)}, "terms" or a partition code, not {model!r}'
        )
    return np.log2(class_odds(labels, evidence.observed, evidence.expected))


def _count_right(
    tests: tuple[Process, int, int],
    truth: Floats,
    gaps: tuple[float, float],
    seed: int,
    threads: int | None,
    job: tuple[int, Floats],
) -> list[int]:
    (process, pairs, length), (first, tables) = tests, job
    spellings = alphabets.spellings(process.letters)[:-1]

    def scoring(table: Floats) -> _native.Scoring:
        whole = np.rint(UNITS * table).ravel().tolist()
        return _native.Scoring(
            spellings, len(table), whole, [round(UNITS * cost) for cost in gaps], UNITS
        )

    simulator = process._simulator(pairs, length)
    return simulator.alignments_right(
        scoring(truth), list(map(scoring, tables)), seed, first, workers(threads)
    )


def alignments_right(
    setting: Setting, scores: Floats, tests: tuple[Process, int], gap: float | None
) -> dict[str, float]:
    """The mean number right, and its 95% interval. `scores` has a row for each corpus."""
    truth, process = setting.true_scores, setting.process
    if gap is None:
        letters = (
            process.insertion_rate * process.insertion_length
            + process.deletion_rate * process.deletion_length
        )
        gaps = Gaps(
            1e6 * process.insertion_rate, 1e6 * process.deletion_rate, 1e6 * letters, 1e6
        ).costs()
    else:
        gaps = (real_number("gap", gap, 0),) * 2
        np.fill_diagonal(truth, 0)
    tables = np.pad(scores, ((0, 0), (0, 1)))[:, setting.cells.index] + np.diag(truth.diagonal())
    work = partial(
        _count_right, (*tests, setting.length), truth, gaps, setting.seed, setting.threads
    )
    parts = spread(
        setting.executor, work, [(first, tables[first:last]) for first, last in jobs(len(scores))]
    )
    right = np.concatenate(list(parts))
    mean, reach = float(right.mean()), Z_95 * float(right.std()) / math.sqrt(max(len(right) - 1, 1))
    return {"right": mean, "low": mean - reach, "high": min(mean + reach, float(tests[1]))}


def study_accuracy(
    process: Process | MatrixFit | str = "two-class",
    sizes: Sequence[int] = (25, 100, 400, 1600),
    models: Sequence[str] = ("bic", "aic"),
    corpora: int = 100,
    *,
    terms: Terms | None = None,
    tests: int = 200,
    test_process: Process | str | None = None,
    gap: float | None = None,
    **options: Unpack[StudyOptions],
) -> Study:
    """How many fresh pairs a fitted matrix aligns right: optimally under the process's own scores.

    Args:
        models: Criteria, partition codes, or "terms" for the additive model of `terms`.
        tests: The pairs aligned for each corpus, drawn from `test_process` if that is given.
        gap: Align with free matches and this linear gap cost in bits. By default matches and
            gaps have the process's true scores, so that only the substitutions are fitted.

    The column "rmse" is the root mean square error of the fitted scores, in bits.
    """
    setting, sizes, rows = Setting(as_process(process), **options), checked_sizes(sizes), []
    testing = Process.named(test_process or setting.process), whole_number("tests", tests, 1)
    models = [models] if isinstance(models, str) else list(models)
    if testing[0].letters != setting.process.letters or not models:
        raise SeqgrainError(
            "give a model, and a test process with the same alphabet as the process"
        )
    with Progress(
        setting.progress, "aligning", "corpora", len(sizes) * len(models) * corpora
    ) as tell:
        for pairs in sizes:
            evidence = setting.evidence(
                pairs, corpora, ("bic", *(name for name in models if name in CRITERIA))
            )
            for model in models:
                scores = _fitted_scores(setting, evidence, model, terms)
                rmse = math.sqrt(((scores - setting.true_scores[setting.cells.places]) ** 2).mean())
                right = alignments_right(setting, scores, testing, gap)
                rows.append({"model": model, "pairs": pairs} | right | {"rmse": rmse})
                tell(corpora)
    title = f"Test alignments right, of {tests}, over {corpora:,} corpora"
    return Study.from_rows(title, f"alignments right of {tests}", rows)
