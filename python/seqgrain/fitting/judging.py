"""The last step of a fit: whether it beats the published matrices, and where it is fragile."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Floats
from .._tables import Tabular
from ..data.alphabets import DNA, PROTEIN
from ..matrices.boundaries import chains, margins
from ..matrices.gaps import GapChances, GapCosts
from .choosing import Choice
from .counts import GAP_KINDS, GapKind, SubstitutionCounts, extra, gaps_of_kind, tables
from .cross_validation import cross_validate
from .estimating import Estimate, gap_costs_of, scores_of
from .prediction import FOLDS, in_bits, lead, unit_bits
from .priors import trust
from .shrinkage import blend

# A gain smaller than this, in bits a column, is not worth a new matrix however certain it is.
WORTHWHILE_GAIN = 0.002
# The usual matrix for each alphabet comes first.
STANDARDS = {DNA: ("+2/-3", "HOXD70"), PROTEIN: ("BLOSUM62", "BLOSUM45", "BLOSUM80", "PAM250")}


@dataclass(frozen=True, repr=False)
class Verdict(Tabular):
    """How well the fit predicts held-out letters and gaps, beside each standard as published.

    Attributes:
        bits: For the fit and each standard, the held-out information in bits for each aligned pair
            of letters, less what the gaps cost.
        rival: The usual standard, unless another is clearly better.
        gain: The fit's lead over the rival.
        error: The standard error of that lead.
    """

    bits: dict[str, float]
    rival: str
    gain: float
    error: float

    @property
    def keep(self) -> str | None:
        """The name of the standard to keep, or None where the fit is clearly better."""
        return None if self.gain > max(2 * self.error, WORTHWHILE_GAIN) else self.rival

    def __str__(self) -> str:
        gain = f"{self.gain:+.3f} ± {self.error:.3f} bit per pair of letters"
        if self.keep:
            return f"keep {self.keep}: on held-out data the fit is not clearly better ({gain})"
        return f"use the fit: on held-out data it beats {self.rival} ({gain})"

    def __repr__(self) -> str:
        return f"<Verdict: {self}>"

    def to_dict(self) -> dict[str, Any]:
        """A row for the fit and for each standard."""
        return {"matrix": list(self.bits), "held-out bits a column": list(self.bits.values())}


def _gap_bits(bins: Floats, costs: Mapping[GapKind, GapCosts], *, fitted: bool) -> Floats:
    """The log-probability of each unit's gaps, and of its places without one."""
    bits, places, no_gap = np.zeros(len(bins)), extra(bins, "openings"), 1.0
    for kind, own in costs.items():
        chances, (gaps, letters) = (
            GapChances.from_costs(own, fitted=fitted),
            gaps_of_kind(bins, kind),
        )
        bits += gaps * math.log2(chances.open * (1 - chances.extend))
        bits += (letters - gaps) * math.log2(chances.extend)
        places, no_gap = places - gaps, no_gap - chances.open
    return np.asarray(bits + places * math.log2(no_gap))


def judge(counts: SubstitutionCounts, choice: Choice, estimate: Estimate) -> Verdict | None:
    """None where the alphabet has no standards, or nothing can be held out."""
    names, units, shrink = STANDARDS.get(counts.alphabet), choice.units.bins, estimate.shrinkage
    if not names or len(units) < 2:
        return None
    standards = [in_bits(name) for name in names]
    # Gaps that may have been trimmed away are no test of gap costs.
    gap_weight = trust(counts.gaps.count)

    def score(rest: Floats, fold: Floats) -> Floats:
        scores = [
            blend(scores_of(tables(rest), choice), shrink),
            *(own.scores for own in standards),
        ]
        gaps = [_gap_bits(fold, gap_costs_of(rest, choice, shrink), fitted=not shrink)]
        gaps += [
            _gap_bits(fold, dict.fromkeys(GAP_KINDS, own.gaps), fitted=False) for own in standards
        ]
        letters = unit_bits(tables(fold), scores, tables(rest))
        return np.asarray(letters + gap_weight * np.column_stack(gaps))

    bits, sizes = cross_validate(units, FOLDS, score), tables(units).sum((1, 2))
    by_name = dict(zip(("fit", *names), bits.T, strict=True))
    best = max(names, key=lambda name: by_name[name].sum())
    over_usual = lead(by_name[best], by_name[names[0]], sizes)
    rival = best if over_usual.gain > 2 * over_usual.error else names[0]
    found = lead(by_name["fit"], by_name[rival], sizes)
    means = {name: float(own.sum() / sizes.sum()) for name, own in by_name.items()}
    return Verdict(means, rival, found.gain, found.error)


@dataclass(frozen=True)
class Boundary:
    """Substitutions that score about the same as a shift by one letter with two gaps.

    Attributes:
        substitutions: The consecutive pairs.
        margin: How many bits they are ahead of the shift.
        error: The standard error of that margin.
    """

    substitutions: tuple[str, ...]
    margin: float
    error: float

    def __str__(self) -> str:
        pairs = " + ".join(self.substitutions)
        return f"{pairs} against two gaps ({self.margin:+.2f} ± {self.error:.2f} bits)"


def find_boundaries(
    counts: SubstitutionCounts, estimate: Estimate, errors: Floats
) -> tuple[Boundary, ...]:
    """The sums of scores within two standard errors of a gap alternative, closest first."""
    letters, gaps = counts.alphabet, counts.gaps
    if gaps.letters < 0.5:
        return ()
    scores, opened = estimate.matrix.scores, gaps.count + 0.5
    two_gaps_variance = 4 * (1 - estimate.shrinkage) ** 2 / opened / math.log(2) ** 2
    # At most, three substitutions share one error and two matches have their own.
    widest = 2 * math.sqrt(two_gaps_variance + (3**2 + 2) * errors.max() ** 2)
    every = [chain for group in chains(len(letters)) for chain in group.tolist()]
    found: dict[tuple[float, ...], Boundary] = {}
    for chain, margin in zip(
        every,
        margins(scores, (estimate.matrix.gap_open + estimate.matrix.insertion_open) / 2).tolist(),
        strict=True,
    ):
        if abs(margin) > widest:
            continue
        steps = list(itertools.pairwise(chain))
        # Substitutions of one class share their error.
        shared: dict[float, float] = {}
        for step in steps:
            shared[scores[step]] = shared.get(scores[step], 0) + errors[step]
        parts = [*shared.values(), *(errors[code, code] for code in chain[1:-1])]
        error = math.sqrt(two_gaps_variance + sum(part**2 for part in parts))
        if abs(margin) <= 2 * error:
            pairs = tuple(letters[a] + letters[b] for a, b in steps)
            key = tuple(sorted(scores[step] for step in steps))
            found.setdefault(key, Boundary(pairs, margin, error))
    return tuple(sorted(found.values(), key=lambda boundary: abs(boundary.margin) / boundary.error))
