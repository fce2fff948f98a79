"""Fits a matrix whose scores are sums of terms."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._arrays import Floats
from ..errors import one_of
from ..files.sources import AlignmentSource
from .assembly import Refit, assemble
from .counting import usable_counts
from .counts import SubstitutionCounts
from .criteria import penalised
from .evidence import PSEUDOCOUNT, Method, cross_validate, weigh
from .partition import cells_of
from .properties import Terms, design_matrix
from .ranking import rank, shared_likelihood
from .result import MatrixFit


@dataclass(frozen=True)
class TermModel:
    """A log-linear model of the cells' odds. Leading axes of its data are separate corpora."""

    design: Floats

    def solve(self, observed: Floats, expected: Floats) -> tuple[Floats, Floats]:
        """The coefficients in nats and their covariance, by Newton's method on a Poisson fit."""
        spans = np.abs(self.design).max(0)
        design = self.design / spans
        # Where a cell is empty, half a count spread over all cells keeps every term finite.
        spread = PSEUDOCOUNT * expected / expected.sum(-1, keepdims=True)
        observed = observed + spread * (observed.min(-1, keepdims=True) < PSEUDOCOUNT)
        nats = np.zeros((*observed.shape[:-1], design.shape[1]))
        nats[..., 0] = np.log(observed.sum(-1) / expected.sum(-1))
        for _ in range(200):
            means = expected * np.exp(nats @ design.T)
            covariance = np.linalg.pinv(
                np.einsum("...c,ci,cj->...ij", means, design, design), hermitian=True
            )
            step = np.einsum("...ij,...j->...i", covariance, (observed - means) @ design)
            reach = np.abs(step @ design.T).max(-1, keepdims=True)
            nats += step / np.maximum(reach, 1)
            if reach.max() < 1e-9:
                break
        return nats / spans, covariance / np.outer(spans, spans)

    def __call__(self, observed: Floats, expected: Floats) -> Floats:
        return np.asarray(np.exp(self.solve(observed, expected)[0] @ self.design.T))


def fit_terms(
    source: AlignmentSource | SubstitutionCounts,
    terms: Terms | None = None,
    criterion: str = "bic",
    background: str = "observed",
    overdispersion: bool = True,
    *,
    folds: int | str = 5,
    shrink: float | None = None,
    threads: int | None = None,
    **counting: Any,
) -> MatrixFit:
    """Fits each substitution's score as a base plus terms, and ranks that among the partitions.

    `terms` lists built-in properties by name, or maps each name to one of: a list of pairs; a
    number for each pair; a number for each letter, whose absolute difference is then the term;
    or None for the built-in. The other arguments are as for `fit_matrix`.
    """
    method = Method(
        one_of("criterion", criterion, ("bic", "aic", "cv")), background, overdispersion, folds
    )
    counts, name = usable_counts(source, threads=threads, **counting)
    cells = cells_of(counts.alphabet)
    names, design = design_matrix(terms, cells)
    model, evidence = TermModel(design), weigh(counts, cells, method, threads)
    observed, effect = evidence.observed[0], evidence.design_effect.item()
    nats, covariance = model.solve(observed, evidence.expected[0])
    bits, covariance = nats / math.log(2), covariance * effect / math.log(2) ** 2

    shared = shared_likelihood(evidence, cells, method)
    likelihood = observed @ design @ bits + shared
    if criterion == "cv":
        score = cross_validate(counts, cells, evidence, method.fold_count, model) + shared
    else:
        score = penalised(likelihood, np.array(len(names)), evidence, criterion)
    labels = np.unique(design, axis=0, return_inverse=True)[1].ravel()
    ranking = rank(counts, cells, evidence, method)[0]
    ranking = ranking.with_model(" + ".join(names), len(names), labels, likelihood, score.item())

    errors = np.sqrt(np.einsum("ci,ij,cj->c", design, covariance, design))
    estimate = labels, np.exp2(design @ bits), errors
    fit = assemble(
        counts, method, evidence, ranking, Refit(model, cells, background), estimate, shrink
    )
    found = zip(bits.tolist(), np.sqrt(covariance.diagonal()).tolist(), strict=True)
    return replace(fit, terms=dict(zip(names, found, strict=True)), source=name)
