"""The second step of a fit: from counts to a chosen model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import criteria
from .counts import GapKind, SubstitutionCounts
from .evidence import Evidence, Method, evidence_of
from .models import ClassModel, TermModel
from .ranking import Entry, Ranking
from .substitution_types import SubstitutionTypes
from .units import Units


@dataclass(frozen=True, eq=False)
class Choice:
    """A model, and the evidence on which it was chosen or is ranked."""

    model: ClassModel | TermModel
    types: SubstitutionTypes
    method: Method
    evidence: Evidence
    units: Units

    @property
    def design_effect(self) -> float:
        return float(self.evidence.design_effect[0])

    def counted_as(self, kind: GapKind) -> GapKind | None:
        """Only an asymmetric fit counts the two kinds of gap apart."""
        return kind if self.types.symmetry == "asymmetric" else None

    @cached_property
    def ranking(self) -> Ranking:
        """Every partition considered, and the model of terms if there is one."""
        criterion, shared = self.method.criterion, self._shared_likelihood()
        offset = shared / (1 if criterion == "cv" else self.design_effect)
        found = criteria.candidates(self.evidence, self.types, criterion)
        entries = [
            Entry(labels, likelihood + shared, score + offset)
            for labels, likelihood, score in zip(
                found.labels, found.likelihoods.tolist(), found.scores.tolist(), strict=True
            )
        ]
        if isinstance(model := self.model, TermModel):
            observed, expected = self.evidence.observed[0], self.evidence.expected[0]
            likelihood = float(observed @ np.log2(model.odds(observed, expected)))
            if criterion == "cv":
                score = criteria.held_out_likelihood(self.evidence, model.odds).item()
            else:
                penalty = len(model.names) * criteria.price(self.evidence, criterion).item()
                score = likelihood / self.design_effect - penalty
            entries.append(Entry(model.labels, likelihood + shared, score + offset, model.names))
        return Ranking(self.types, entries)

    def _shared_likelihood(self) -> float:
        """The term that makes a uniform model's likelihood that of all its columns."""
        if self.method.background != "uniform":
            return 0.0
        columns, changes = self.evidence.columns.item(), self.evidence.observed.sum()
        matches, size = max(columns - changes, 1e-300), len(self.types.letters)
        return float(matches * np.log2(matches / (size * columns)) - changes * np.log2(size**2))


def choose(
    counts: SubstitutionCounts,
    types: SubstitutionTypes,
    method: Method,
    threads: int | None,
    terms: TermModel | None = None,
) -> Choice:
    """The best classes or, if the user gave them, the `terms`."""
    evidence, units = evidence_of(counts, types, method, threads)
    if terms:
        return Choice(terms, types, method, evidence, units)
    labels = criteria.choose_classes(evidence, types, method.criterion)[0]
    naming = None if types.enumerable else evidence.design_effect.item()
    return Choice(ClassModel(labels, naming), types, method, evidence, units)
