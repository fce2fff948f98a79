"""Gap costs, gap chances, and the one conversion between them."""

import math
from dataclasses import dataclass

# A fit's chance of opening is capped here, so that a pair stays the likeliest step.
MOST_FITTED_OPEN = 0.2
# The pair HMM needs some chance of a pair, and of a gap's end.
MOST_OPEN, MOST_EXTEND = 0.45, 0.99
# Keeps the pair HMM's products of chances within the range of a float.
MOST_BITS = 30


@dataclass(frozen=True)
class GapCosts:
    """A gap of k letters costs `open + (k - 1) * extend`.

    Attributes:
        open: The cost of its first letter.
        extend: The cost of each further letter.
    """

    open: float
    extend: float

    def times(self, factor: float) -> GapCosts:
        """Both costs on another scale."""
        return GapCosts(factor * self.open, factor * self.extend)

    def mean_with(self, other: GapCosts) -> GapCosts:
        """Halfway between these costs and the others."""
        return GapCosts((self.open + other.open) / 2, (self.extend + other.extend) / 2)

    def rounded(self, places: int) -> GapCosts:
        """Both costs to so many decimal places."""
        return GapCosts(round(self.open, places), round(self.extend, places))

    def after(self, time: float, *, fitted: bool) -> GapCosts:
        """Costs in bits, once the process has run `time` times as long. Gaps keep their length."""
        if fitted:
            chances = GapChances.from_costs(self, fitted=True)
            return GapChances(chances.open * time, chances.extend).costs()
        least = min(self.open, -math.log2(MOST_FITTED_OPEN))
        opening = max(self.open - math.log2(time), least)
        return GapCosts(opening, min(self.extend, opening))


@dataclass(frozen=True)
class GapChances:
    """The gap transitions of a pair HMM.

    Attributes:
        open: The chance that a gap opens in one of the two sequences.
        extend: The chance that it goes on.
    """

    open: float
    extend: float

    def costs(self) -> GapCosts:
        """In bits. A gap's first letter also pays for its closing."""
        opening = min(self.open, MOST_FITTED_OPEN)
        first = -math.log2(opening * (1 - self.extend) / (1 - 2 * opening))
        return GapCosts(first, min(first, -math.log2(self.extend)))

    @classmethod
    def from_costs(cls, bits: GapCosts, *, fitted: bool) -> GapChances:
        """The inverse of `costs` if they were `fitted`.

        Conventional costs are low, to suit the one best path, so the opening cost is read as the
        chance of a gap in either sequence. That reading was chosen on the balifam families.
        """
        odds = 2 ** -min(bits.open, MOST_BITS)
        extending = min(2 ** -min(bits.extend, MOST_BITS), MOST_EXTEND)
        opening = odds / (1 - extending + 2 * odds) if fitted else odds / 2
        return cls(min(opening, MOST_OPEN), extending)
