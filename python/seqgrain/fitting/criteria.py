"""The criteria that choose among partitions. Each works on many corpora at once."""

import math

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from ..errors import SeqgrainError
from .evidence import Evidence, class_odds
from .partition import CLASS_SYMBOLS, Cells, all_partitions


def penalised(
    likelihood: Floats, parameters: Integers, evidence: Evidence, criterion: str
) -> Floats:
    """AIC or BIC in bits, higher being better, for columns worth 1 / design effect each."""
    effective = np.maximum(evidence.columns / evidence.design_effect, 2)
    price = 1 / math.log(2) if criterion == "aic" else np.log2(effective) / 2
    return np.asarray(likelihood / evidence.design_effect - parameters * price)


def enumerated_scores(evidence: Evidence, cells: Cells, criterion: str) -> Floats:
    """The score of every partition. Pooling gives no scores, so BIC ranks its alternatives."""
    if criterion == "cv":
        return evidence.held_out
    return penalised(
        evidence.likelihood, all_partitions(cells.count).max(1) + 1, evidence, criterion
    )


def sorted_partitions(observed: Floats, expected: Floats, naming: float) -> Integers:
    """The best partition for each number of classes."""
    return np.array(
        _native.best_partitions(observed.tolist(), expected.tolist(), naming, len(CLASS_SYMBOLS))
    )


def naming_cost(labels: Integers) -> float:
    """The bits that it takes to say which cells are in which class."""
    sizes = np.unique(labels, return_counts=True)[1]
    cells, classes = len(labels), len(sizes)
    nats = math.lgamma(cells + classes) - math.lgamma(classes) - math.lgamma(classes + 1)
    return (nats - sum(math.lgamma(size + 1) for size in sizes)) / math.log(2)


def named_scores(labels: Integers, evidence: Evidence, criterion: str) -> tuple[Floats, Floats]:
    """The likelihoods and scores of partitions of many cells, for one corpus.

    There are so many such partitions that one will fit noise, so each pays to be named.
    """
    likelihood = (
        evidence.observed * np.log2(class_odds(labels, evidence.observed, evidence.expected))
    ).sum(1)
    classes = np.array([len(set(row)) for row in labels.tolist()])
    scores = penalised(likelihood, classes, evidence, criterion)[0]
    return likelihood, scores - [naming_cost(row) for row in labels]


def pooled(evidence: Evidence) -> Integers:
    """Links cells whose scores lie within two standard errors, and labels the linked sets."""
    scores = np.log2(np.maximum(evidence.observed, 0.5) / evidence.expected)
    variances = evidence.errors**2
    near = (scores[:, :, None] - scores[:, None]) ** 2 <= 4 * (
        variances[:, :, None] + variances[:, None]
    ) + 1e-18
    links = near.astype(np.float32)
    for _ in range(scores.shape[1].bit_length()):
        links = np.minimum(links @ links, 1)
    return np.asarray(links.argmax(2), dtype=np.int64)


def choose(evidence: Evidence, cells: Cells, criterion: str) -> Integers:
    """For each corpus, the labels of the chosen partition."""
    if criterion == "pooling":
        return pooled(evidence)
    if cells.enumerable:
        return np.asarray(
            all_partitions(cells.count)[enumerated_scores(evidence, cells, criterion).argmax(1)]
        )
    if criterion == "cv":
        raise SeqgrainError("studies cross-validate alphabets of up to four letters; use bic")
    chosen = []
    for corpus in range(len(evidence.columns)):
        one = evidence[corpus]
        options = sorted_partitions(one.observed[0], one.expected[0], one.design_effect.item())
        chosen.append(options[named_scores(options, one, criterion)[1].argmax()])
    return np.array(chosen)


def same_partition(labels: Integers, other: Integers) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    """Whether each row of `labels` groups the cells as `other` does."""
    together = labels[:, :, None] == labels[:, None]
    return np.asarray((together == (other[:, None] == other)).all((1, 2)))
