"""How well fitted matrices align fresh pairs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import _native
from .._arrays import Floats
from .._work import Progress, spread, workers
from ..choices import Background, Folds, Preset
from ..data import alphabets
from ..data.process import Process, simulator_of
from ..errors import SeqgrainError, real_number, whole_number
from ..fitting.counts import Gaps
from ..fitting.criteria import choose_classes
from ..fitting.evidence import Evidence
from ..fitting.models import class_odds
from ..fitting.properties import Terms, term_model
from ..fitting.result import MatrixFit
from ..fitting.uncertainty import Z_95
from ..matrices.coding import Coding
from ..matrices.gaps import GapCosts
from ..matrices.matrix import DECIMALS
from .replicates import CRITERIA, Setting, as_process, checked_sizes, jobs
from .result import Study

if TYPE_CHECKING:
    from concurrent.futures import Executor

# A process's gap costs are those of a fit to this many columns, where pseudocounts vanish.
_MANY_COLUMNS = 1e6


@dataclass(frozen=True)
class Trial:
    """The fresh pairs that each fitted matrix aligns. `study_accuracy` describes `gap`."""

    process: Process
    pairs: int
    gap: float | None


class _Job(NamedTuple):
    first: int
    tables: Floats


def _fitted_scores(setting: Setting, evidence: Evidence, model: str, terms: Terms | None) -> Floats:
    """For each corpus, each type's score."""
    types = setting.types
    if model == "terms":
        return np.log2(term_model(terms, types).odds(evidence.observed, evidence.expected))
    if model in CRITERIA:
        labels = choose_classes(evidence, types, model)
    elif len(model) == types.count:
        labels = np.unique(list(model), return_inverse=True)[1]
    else:
        raise SeqgrainError(
            f'a model is one of {", ".join(CRITERIA)}, "terms" or a partition code, not {model!r}'
        )
    return np.log2(class_odds(labels, evidence.observed, evidence.expected))


def _true_gap_costs(process: Process) -> GapCosts:
    insertions = _MANY_COLUMNS * process.insertion_rate
    deletions = _MANY_COLUMNS * process.deletion_rate
    letters = insertions * process.insertion_length + deletions * process.deletion_length
    return Gaps(insertions, deletions, letters, openings=_MANY_COLUMNS).chances.costs()


def _count_right(
    job: _Job, *, setting: Setting, trial: Trial, truth: Floats, gaps: GapCosts
) -> list[int]:
    letters = trial.process.letters
    spellings = alphabets.spellings(letters)[:-1]

    def compiled(table: Floats) -> _native.Scoring:
        return Coding(letters, spellings, table).compiled(
            deletion=gaps, insertion=gaps, decimals=DECIMALS
        )

    return simulator_of(trial.process, pairs=trial.pairs, length=setting.length).alignments_right(
        workers(setting.threads),
        truth=compiled(truth),
        matrices=[compiled(table) for table in job.tables],
        seed=setting.seed,
        first=job.first,
    )


def alignments_right(setting: Setting, scores: Floats, trial: Trial) -> dict[str, float]:
    """The mean number right, and its 95% interval. `scores` has a row for each corpus."""
    truth = setting.true_scores
    if trial.gap is None:
        gaps = _true_gap_costs(setting.process)
    else:
        gaps = GapCosts(open=real_number("gap", trial.gap, 0), extend=trial.gap)
        np.fill_diagonal(truth, 0)
    tables = np.pad(scores, ((0, 0), (0, 1)))[:, setting.types.index] + np.diag(truth.diagonal())
    work = partial(_count_right, setting=setting.for_jobs(), trial=trial, truth=truth, gaps=gaps)
    parts = [_Job(part.start, tables[part.start : part.stop]) for part in jobs(len(scores))]
    right = np.concatenate(list(spread(setting.executor, work, parts)))
    mean, half_width = (
        float(right.mean()),
        Z_95 * float(right.std()) / math.sqrt(max(len(right) - 1, 1)),
    )
    return {
        "right": mean,
        "low": mean - half_width,
        "high": min(mean + half_width, float(trial.pairs)),
    }


def study_accuracy(
    process: Process | MatrixFit | Preset = "two-class",
    sizes: Sequence[int] = (25, 100, 400, 1600),
    models: Sequence[str] = ("bic", "aic"),
    corpora: int = 100,
    *,
    terms: Terms | None = None,
    tests: int = 200,
    test_process: Process | Preset | None = None,
    gap: float | None = None,
    length: int = 60,
    background: Background = "observed",
    overdispersion: bool = True,
    folds: Folds = 5,
    seed: int = 0,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Study:
    """How many fresh pairs a fitted matrix aligns right: optimally under the process's own scores.

    Args:
        process: A `Process`, a preset's name, or a fit, which stands for the process that it found.
        sizes: The numbers of pairs in a corpus.
        models: Criteria, partition codes, or "terms" for the additive model of `terms`.
        corpora: How many corpora to simulate at each size.
        terms: As for `fit_terms`.
        tests: The fresh pairs to align for each corpus.
        test_process: What draws them, if not `process`.
        gap: Aligns with free matches and this linear gap cost in bits. By default matches and
            gaps have the process's true scores, so that only the substitutions are fitted.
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
        The number "right" with its 95% interval, and "rmse", the root mean square error of the
        fitted scores in bits.

    Raises:
        SeqgrainError: If a model is unknown, or the two processes differ in alphabet.

    Examples:
        >>> sg.study_accuracy(sizes=[400], models=["bic"], corpora=5).table["right"][0] > 190
        True
    """
    setting = Setting(
        as_process(process), length, background, overdispersion, folds, seed, executor, threads
    )
    trial = Trial(
        Process.named(test_process or setting.process), whole_number("tests", tests, 1), gap
    )
    models, sizes, rows = (
        [models] if isinstance(models, str) else list(models),
        checked_sizes(sizes),
        [],
    )
    if trial.process.letters != setting.process.letters or not models:
        raise SeqgrainError(
            "give a model, and a test process with the same alphabet as the process"
        )
    with Progress(progress, "aligning", "corpora", len(sizes) * len(models) * corpora) as advance:
        for pairs in sizes:
            evidence = setting.evidence(
                pairs, corpora, [name for name in CRITERIA if name in models]
            )
            for model in models:
                scores = _fitted_scores(setting, evidence, model, terms)
                rmse = math.sqrt(((scores - setting.true_scores[setting.types.places]) ** 2).mean())
                right = alignments_right(setting, scores, trial)
                rows.append({"model": model, "pairs": pairs} | right | {"rmse": rmse})
                advance(corpora)
    title = f"Test alignments right, of {tests}, over {corpora:,} corpora"
    return Study.from_rows(title, f"alignments right of {tests}", rows)
