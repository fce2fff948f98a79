"""Standard errors and 95% intervals, from a jackknife over the independent units."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._arrays import Floats, frozen
from .choosing import Choice
from .counts import GapKind, Gaps, SubstitutionCounts, extra, tables
from .estimating import Estimate, scores_of, with_fixed_classes
from .evidence import PSEUDOCOUNT, background_frequencies, chances_of
from .missing_information import Feedback
from .models import TermModel
from .priors import ENOUGH

# The normal quantile of a 95% interval.
Z_95 = 1.96
# The units are dealt into this many groups, and each is left out in turn. An error is then known
# to about 11%.
GROUPS = 40
# Fewer stretches than this say less about the noise than independent columns do.
FEWEST_STRETCHES = 5
# Something never seen may still occur this often, at 95% confidence: the rule of three.
UNSEEN_COUNT = 3
# A trained score is only bounded if training multiplies its noise this many times, and its count
# could then be zero.
LOOSE_GAIN = 3


def t_95(freedom: int) -> float:
    """The quantile of Student's t for a 95% interval, by Fisher's series beyond two degrees."""
    if freedom <= 2:
        return 12.71 if freedom == 1 else 4.30
    return Z_95 + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3 + 1.590 / freedom**4


@dataclass(frozen=True, eq=False)
class Bounds:
    """Estimates, each with its interval. A side that the data does not bound is infinite."""

    value: Floats
    low: Floats
    high: Floats

    def holding(self, fitted: Floats) -> Bounds:
        """Widened to hold the fitted values, which a class or a prior may have moved."""
        return Bounds(self.value, np.minimum(self.low, fitted), np.maximum(self.high, fitted))


@dataclass(frozen=True, eq=False)
class Uncertainty:
    counts: SubstitutionCounts
    choice: Choice
    estimate: Estimate
    feedback: Feedback | None

    @cached_property
    def _replicates(self) -> Floats:
        """The counts without each group in turn."""
        units, totals = self.choice.units, self.counts.by_alignment.totals
        fewest = 2 if self.counts.grouped or units.are_sites else FEWEST_STRETCHES
        if self.choice.method.overdispersion and len(units.bins) >= fewest:
            groups = min(GROUPS, len(units.bins))
            left_out = np.array([units.bins[group::groups].sum(0) for group in range(groups)])
        else:
            # Independent columns would give each group Poisson noise.
            noise = np.random.default_rng(0).standard_normal((GROUPS, len(totals)))
            noise -= noise.mean(0)
            # Where the counts are few enough, their noise can be exactly uncorrelated.
            noise = np.linalg.qr(noise)[0] if len(totals) < GROUPS else noise
            noise /= noise.std(0, ddof=1)
            left_out = totals / GROUPS + noise * np.sqrt(totals / GROUPS)
        replicates = np.maximum(totals - left_out, 0)
        return self.feedback.amplified(totals, replicates) if self.feedback else replicates

    def _error(self, values: Floats) -> Floats:
        """From a value for each replicate."""
        return np.asarray(np.sqrt((len(values) - 1) * values.var(0)))

    @property
    def _quantile(self) -> float:
        return t_95(len(self._replicates) - 1)

    def _poisson_error(self, count: Floats | float) -> Floats:
        """In bits, of the logarithm of a count."""
        return np.asarray(
            np.sqrt(self.choice.design_effect / np.maximum(count, PSEUDOCOUNT)) / math.log(2)
        )

    def _tied_counts(self, tables: Floats) -> tuple[Floats, Floats]:
        """For each pair of letters, the count of its type and what unrelated letters would give."""
        types = self.choice.types
        frequencies = background_frequencies(tables, types, self.choice.method.background)
        unrelated = (
            frequencies[..., :, None]
            * frequencies[..., None, :]
            * tables.sum((-1, -2), keepdims=True)
        )
        is_match = np.eye(len(types.letters), dtype=bool)
        observed, expected = (
            np.where(is_match, types.symmetrised(own), types.sum(own)[..., types.index])
            for own in (tables, unrelated)
        )
        return observed, np.maximum(expected, 1e-300)

    @cached_property
    def errors(self) -> Floats:
        """Of each fitted score, given the classes."""
        choice = with_fixed_classes(self.choice)
        found = self._error(
            np.array([scores_of(table, choice) for table in tables(self._replicates)])
        )
        return frozen((1 - self.estimate.shrinkage) * found)

    @cached_property
    def pairs(self) -> Bounds:
        """Each pair scored on its own, which holds whether or not its class is right."""
        observed, expected = self._tied_counts(self.counts.table)
        scores = np.log2(np.maximum(observed, PSEUDOCOUNT) / expected)
        each_observed, each_expected = self._tied_counts(tables(self._replicates))
        errors = self._error(
            np.log2(np.maximum(each_observed, 1e-3 * observed + 1e-9) / each_expected)
        )
        # A handful of counts cannot show its own spread.
        is_rare = (observed < ENOUGH * self.choice.design_effect) & ~np.eye(len(scores), dtype=bool)
        least, is_bound = self._poisson_error(observed), observed < PSEUDOCOUNT
        gains = tables(self.feedback.gains()) if self.feedback else np.ones_like(scores)
        errors = np.where(is_rare, np.clip(errors, least, 2 * gains * least), errors)
        below = above = self._quantile * errors
        if self.feedback:
            drift = tables(self.feedback.drift()) / math.log(2)
            below, above = below + np.maximum(-drift, 0), above + np.maximum(drift, 0)
            is_loose = (gains > LOOSE_GAIN) & (below * math.log(2) > 1)
            above, is_bound = (
                np.where(is_loose, np.log2(1 + above * math.log(2)), above),
                is_bound | is_loose,
            )
        unseen = np.log2(UNSEEN_COUNT * self.choice.design_effect / expected)
        high = np.where(observed < PSEUDOCOUNT, unseen, scores + above)
        return Bounds(scores, np.where(is_bound, -np.inf, scores - below), high)

    def gaps(self, kind: GapKind | None) -> Bounds:
        """The opening cost, then the extension cost, from the counted gaps alone."""

        def costs(gaps: Gaps) -> list[float]:
            found = gaps.chances.costs()
            return [found.open, found.extend]

        gaps, units = Gaps.of(self.counts.by_alignment.totals, kind), self.choice.units
        # The gaps of one kind stand for both sequences, so they appear twice.
        copies = 2 if kind else 1
        own = np.array(costs(gaps))
        if gaps.count < PSEUDOCOUNT:
            most = copies * UNSEEN_COUNT * self.choice.design_effect
            least = -math.log2(min(most / (2 * gaps.openings + 1), 1))
            return Bounds(own, np.array([least, 0.0]), np.full(2, np.inf))
        errors = self._error(
            np.array([costs(Gaps.of(totals, kind)) for totals in self._replicates])
        )
        if gaps.count < copies * ENOUGH or not units.has_placed_gaps:
            # The errors that a geometric length gives, unless the jackknife saw more.
            extend, error = gaps.extend_probability, self._poisson_error(gaps.count / copies)
            counted = error * np.array([math.sqrt(1 + extend), (1 - extend) / math.sqrt(extend)])
            gain = float(extra(self.feedback.gains(), "insertions")) if self.feedback else 1.0
            errors = np.maximum(errors, gain * counted)
        half_width = self._quantile * errors
        low, high = np.maximum(own - half_width, 0), own + half_width
        if gaps.letters - gaps.count < PSEUDOCOUNT:
            high[1] = np.inf
        return Bounds(own, low, high)

    @cached_property
    def terms(self) -> dict[str, tuple[float, float]]:
        """Each term's coefficient and its standard error."""
        model, types = self.choice.model, self.choice.types
        if not isinstance(model, TermModel):
            return {}
        every = np.concatenate([self.counts.table[None], tables(self._replicates)])
        frequencies = background_frequencies(every, types, self.choice.method.background)
        expected = chances_of(frequencies, types) * np.maximum(every.sum((1, 2)), 1)[:, None]
        values = model.solve(types.sum(every)[:, :-1], expected)
        each = zip(values[0].tolist(), self._error(values[1:]).tolist(), strict=True)
        return dict(zip(model.names, each, strict=True))
