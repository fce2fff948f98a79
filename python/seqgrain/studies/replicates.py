"""Draws the corpora of a study and gathers their evidence."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, get_args

import numpy as np

from .._arrays import Floats, Integers
from .._work import spread, workers
from ..choices import Background, Criterion, Folds, Preset
from ..data.process import Process, simulator_of
from ..errors import SeqgrainError, one_of, whole_number
from ..fitting.evidence import Evidence, Method, Resampling, resampling_for
from ..fitting.result import MatrixFit
from ..fitting.substitution_types import SubstitutionTypes, types_of
from ..fitting.uncertainty import Z_95

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from .._native import _Summaries

CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
# The essay's corpus sizes.
SIZES = 25, 50, 100, 200, 400, 800, 1600, 3200
# Enough that sending a job to another process costs little beside running it.
CORPORA_PER_JOB = 250
MAX_CORPORA = 100_000


def as_process(source: Process | MatrixFit | Preset) -> Process:
    if not isinstance(source, MatrixFit):
        return Process.named(source)
    scores = source.findings.estimate.bare_scores
    if (scores != scores.T).any():
        raise SeqgrainError("studies simulate symmetric processes, and this fit is asymmetric")
    return source.process()


def checked_sizes(sizes: Sequence[int]) -> list[int]:
    if not len(sizes):
        raise SeqgrainError("give at least one corpus size")
    return [whole_number("a corpus size", size, 1) for size in sizes]


def jobs(corpora: int) -> list[range]:
    corpora = whole_number("corpora", corpora, 1, MAX_CORPORA)
    return [
        range(first, min(first + CORPORA_PER_JOB, corpora))
        for first in range(0, corpora, CORPORA_PER_JOB)
    ]


@dataclass(frozen=True)
class Setting:
    """A process, and how its corpora are drawn and fitted."""

    process: Process
    length: int
    background: Background
    overdispersion: bool
    folds: Folds
    seed: int
    executor: Executor | None
    threads: int | None

    @property
    def types(self) -> SubstitutionTypes:
        return types_of(self.process.letters)

    @property
    def true_scores(self) -> Floats:
        """In bits, against this setting's background."""
        joint = np.maximum(self.process.joint, 1e-12)
        shares = (
            joint.sum(1) if self.background == "observed" else np.full(len(joint), 1 / len(joint))
        )
        return np.asarray(np.log2(joint / np.outer(shares, shares)))

    @property
    def true_labels(self) -> Integers:
        scores = self.true_scores[self.types.places]
        return np.asarray((np.abs(scores[:, None] - scores) < 1e-6).argmax(1), dtype=np.int64)

    def evidence(self, pairs: int, corpora: int, criteria: Sequence[Criterion]) -> Evidence:
        for name in criteria:
            one_of("criterion", name, CRITERIA)
        method = Method("cv", self.background, self.overdispersion, self.folds, self.seed)
        # Corpora of different sizes must be independent.
        seed = (self.seed + (pairs << 32)) % 2**64
        resampling = replace(resampling_for(method, criteria), seed=seed)
        work = partial(_draw, setting=self.for_jobs(), pairs=pairs, resampling=resampling)
        return Evidence.of(list(spread(self.executor, work, jobs(corpora))), self.types, method)

    def for_jobs(self) -> Setting:
        """An executor cannot be sent to its own workers."""
        return replace(self, executor=None)


def _draw(corpora: range, *, setting: Setting, pairs: int, resampling: Resampling) -> _Summaries:
    return simulator_of(setting.process, pairs=pairs, length=setting.length).summaries(
        workers(setting.threads),
        start=corpora.start,
        stop=corpora.stop,
        type_of=setting.types.index.ravel().tolist(),
        resampling=resampling,
    )


def rate_interval(successes: int, trials: int) -> dict[str, float]:
    """A rate with Wilson's 95% interval."""
    rate, pull = successes / trials, Z_95**2 / trials
    half_width = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = ((rate + pull / 2 + side * half_width) / (1 + pull) for side in (-1, 1))
    return {"rate": rate, "low": max(0.0, min(low, rate)), "high": min(1.0, max(high, rate))}
