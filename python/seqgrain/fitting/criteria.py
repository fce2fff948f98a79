"""The criteria that choose among partitions, for a fit's one corpus or a study's many."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from ..choices import Criterion
from .cross_validation import cross_validate
from .evidence import PSEUDOCOUNT, Evidence
from .models import class_odds, sorted_partitions
from .substitution_types import SubstitutionTypes, all_partitions

# Pooling joins scores that lie within this many standard errors, as its essay does.
POOLING_ERRORS = 2
# Cross-validation holds a score for each partition, fold and corpus: about this many at a time.
SCORES_AT_A_TIME = 1 << 22


@dataclass(frozen=True)
class _Corpora:
    """The fields of `Corpora` in rust/core/src/substitutions/partitions.rs."""

    tested: Floats
    observed: Floats
    expected: Floats
    scales: Floats
    prices: Floats


@dataclass(frozen=True)
class Candidates:
    """The partitions considered for one corpus, a row each. The numbers are in bits."""

    labels: Integers
    likelihoods: Floats
    scores: Floats


def choose_classes(evidence: Evidence, types: SubstitutionTypes, criterion: Criterion) -> Integers:
    """For each corpus, the class label of each type."""
    if criterion == "pooling":
        return _pooled(evidence)
    if not types.enumerable:
        each = (candidates(evidence[at : at + 1], types, criterion) for at in range(len(evidence)))
        return np.array([found.labels[found.scores.argmax()] for found in each])
    every = all_partitions(types.count)
    if criterion != "cv":
        return every[_native.best_partition(_penalised(evidence, criterion))]
    step = max(1, SCORES_AT_A_TIME // (len(every) * evidence.folds.shape[1]))
    parts = (evidence[first : first + step] for first in range(0, len(evidence), step))
    best: Integers = np.concatenate([_enumerated_held_out(part).argmax(1) for part in parts])
    return every[best]


def candidates(evidence: Evidence, types: SubstitutionTypes, criterion: Criterion) -> Candidates:
    """For one corpus. Pooling gives no scores, so BIC scores its alternatives."""
    if types.enumerable:
        scores = (
            _enumerated_held_out(evidence)[0]
            if criterion == "cv"
            else _native.partition_scores(_penalised(evidence, criterion))
        )
        return Candidates(all_partitions(types.count), likelihoods(evidence)[0], scores)
    observed, expected, effect = (
        evidence.observed[0],
        evidence.expected[0],
        evidence.design_effect[0],
    )
    labels = sorted_partitions(observed, expected, 0.0 if criterion == "cv" else effect)
    found = (observed * np.log2(class_odds(labels, observed, expected))).sum(1)
    if criterion == "cv":
        return Candidates(labels, found, held_out_likelihood(evidence, _odds_of_sorted))
    # There are so many partitions of many types that one will fit noise, so each pays to be named.
    classes = np.array([len(set(row)) for row in labels.tolist()])
    naming = [_naming_cost(row) for row in labels]
    return Candidates(labels, found, found / effect - classes * price(evidence, criterion) - naming)


def price(evidence: Evidence, criterion: Criterion) -> Floats:
    """The bits that a parameter costs under Akaike's criterion, or else under Schwarz's (BIC)."""
    if criterion == "aic":
        return np.full(len(evidence), math.log2(math.e))
    return np.log2(np.maximum(evidence.columns / evidence.design_effect, 2)) / 2


def likelihoods(evidence: Evidence) -> Floats:
    """For each corpus, every partition's log-likelihood, up to a term that they all share."""
    return _unpenalised(evidence.observed, evidence.observed, evidence.expected)


def held_out_likelihood(evidence: Evidence, odds: Callable[[Floats, Floats], Floats]) -> Floats:
    """For one corpus. `odds(observed, expected)` fits a model, or several along a first axis."""

    def score(tested: Floats, observed: Floats, expected: Floats) -> Floats:
        return np.asarray(np.log2(odds(observed[0], expected[0])) @ tested[0])

    return _held_out(evidence, score)


def _held_out(evidence: Evidence, score: Callable[[Floats, Floats, Floats], Floats]) -> Floats:
    """The sum over folds of `score(tested, observed, expected)`."""
    chances = evidence.expected / evidence.columns[:, None]

    def score_fold(rest: Floats, fold: Floats) -> Floats:
        rest = rest + PSEUDOCOUNT
        return score(fold[0, :, :-1], rest[:, :-1], chances * rest.sum(1, keepdims=True))[None]

    folds = evidence.folds.swapaxes(0, 1)
    return np.asarray(cross_validate(folds, len(folds), score_fold).sum(0))


def _enumerated_held_out(evidence: Evidence) -> Floats:
    return _held_out(evidence, _unpenalised)


def _unpenalised(tested: Floats, observed: Floats, expected: Floats) -> Floats:
    tested, observed, expected = map(np.ascontiguousarray, (tested, observed, expected))
    corpora = _Corpora(
        tested, observed, expected, scales=np.ones(len(tested)), prices=np.zeros(len(tested))
    )
    return _native.partition_scores(corpora).reshape(len(tested), -1)


def _penalised(evidence: Evidence, criterion: Criterion) -> _Corpora:
    """Each column is worth one over the design effect."""
    return _Corpora(
        tested=evidence.observed,
        observed=evidence.observed,
        expected=evidence.expected,
        scales=1 / evidence.design_effect,
        prices=price(evidence, criterion),
    )


def _odds_of_sorted(observed: Floats, expected: Floats) -> Floats:
    return class_odds(sorted_partitions(observed, expected, 0.0), observed, expected)


def _naming_cost(labels: Integers) -> float:
    """The bits that it takes to say which types are in which class."""
    sizes = np.unique(labels, return_counts=True)[1]
    types, classes = len(labels), len(sizes)
    nats = math.lgamma(types + classes) - math.lgamma(classes) - math.lgamma(classes + 1)
    return (nats - sum(math.lgamma(size + 1) for size in sizes)) / math.log(2)


def _pooled(evidence: Evidence) -> Integers:
    """Single-linkage clustering of the types whose scores lie close, for their errors."""
    scores = np.log2(np.maximum(evidence.observed, PSEUDOCOUNT) / evidence.expected)
    variances = evidence.errors**2
    limits = POOLING_ERRORS**2 * (variances[:, :, None] + variances[:, None])
    links = ((scores[:, :, None] - scores[:, None]) ** 2 <= limits + 1e-18).astype(np.float32)
    for _ in range(scores.shape[1].bit_length()):
        links = np.minimum(links @ links, 1)
    return np.asarray(links.argmax(2), dtype=np.int64)
