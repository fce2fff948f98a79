"""Draws the corpora of a study and gathers their evidence."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from .._arrays import Floats, Integers
from .._work import spread, workers
from ..data import alphabets
from ..data.process import Process
from ..errors import SeqgrainError, one_of, whole_number
from ..fitting.evidence import CRITERIA, Evidence, Method
from ..fitting.partition import Cells, cells_of
from ..fitting.result import Z_95, MatrixFit

if TYPE_CHECKING:
    from concurrent.futures import Executor

SIZES = 25, 50, 100, 200, 400, 800, 1600, 3200
CORPORA_PER_JOB = 250
MAX_CORPORA = 100_000


class StudyOptions(TypedDict, total=False):
    """The keywords that every study takes. `length` is that of each target, 60 by default;
    the rest are as for `fit_matrix` and `count_substitutions`."""

    length: int
    background: str
    overdispersion: bool
    folds: int | str
    seed: int
    executor: Executor | None
    threads: int | None
    progress: bool | None


def as_process(source: Process | MatrixFit | str) -> Process:
    if not isinstance(source, MatrixFit):
        return Process.named(source)
    if (source._bare_scores != source._bare_scores.T).any():
        raise SeqgrainError("studies simulate symmetric processes, and this fit is asymmetric")
    return source.process()


def checked_sizes(sizes: Sequence[int]) -> list[int]:
    if not len(sizes):
        raise SeqgrainError("give at least one corpus size")
    return [whole_number("a corpus size", size, 1) for size in sizes]


def jobs(corpora: int) -> list[tuple[int, int]]:
    corpora = whole_number("corpora", corpora, 1, MAX_CORPORA)
    return [
        (first, min(first + CORPORA_PER_JOB, corpora))
        for first in range(0, corpora, CORPORA_PER_JOB)
    ]


@dataclass(frozen=True)
class Setting:
    """A process, and how its corpora are drawn and fitted."""

    process: Process
    length: int = 60
    background: str = "observed"
    overdispersion: bool = True
    folds: int | str = 5
    seed: int = 0
    executor: Executor | None = None
    threads: int | None = None
    progress: bool | None = None

    @property
    def cells(self) -> Cells:
        return cells_of(self.process.letters)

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
        scores = self.true_scores[self.cells.places]
        return np.asarray((np.abs(scores[:, None] - scores) < 1e-6).argmax(1), dtype=np.int64)

    def evidence(self, pairs: int, corpora: int, criteria: tuple[str, ...]) -> Evidence:
        for name in criteria:
            one_of("criterion", name, CRITERIA)
        method = Method("cv", self.background, self.overdispersion, self.folds, self.seed)
        folds, resamples, seed = method.resampling(criteria)
        resampling = folds, resamples, self.seed_for(seed, pairs)
        work = partial(
            _draw, self.process, (pairs, self.length), self.background, resampling, self.threads
        )
        parts = list(spread(self.executor, work, jobs(corpora)))
        return Evidence.from_native(
            [np.concatenate(field) for field in zip(*parts, strict=True)], method
        )

    @staticmethod
    def seed_for(seed: int, pairs: int) -> int:
        """Keeps the corpora of different sizes independent."""
        return (seed + (pairs << 32)) % 2**64


def _draw(
    process: Process,
    size: tuple[int, int],
    background: str,
    resampling: tuple[int, int, int],
    threads: int | None,
    replicates: tuple[int, int],
) -> list[Floats]:
    letters = process.letters
    shares = [1 / len(letters)] * len(letters) if background == "uniform" else None
    cells = alphabets.spellings(letters), cells_of(letters).index.ravel().tolist(), shares
    return process._simulator(*size).evidence(replicates, cells, resampling, workers(threads))


def rate_interval(successes: int, trials: int) -> dict[str, float]:
    """A rate with Wilson's 95% interval."""
    rate, pull = successes / trials, Z_95**2 / trials
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = ((rate + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return {"rate": rate, "low": max(0.0, min(low, rate)), "high": min(1.0, max(high, rate))}
