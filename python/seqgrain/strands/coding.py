"""Recognises a library of non-coding RNA, by how few of its reads have strong evidence.

Such a read is often antisense to a gene, and then looks just like that gene reversed. No read alone
can tell, so in such a library the sequence is never enough for a call.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .._arrays import Floats
from .evidence import ReadEvidence, chance

# The lengths of read that `Strengths` has an entry for.
LENGTHS = 50, 100, 200, 400, 800, 1600, 3200
# Of the model's strong calls on mouse lncRNA, about this share is wrong, and its weak ones are
# worth this much of what they claim.
NON_CODING_DOUBT, NON_CODING_SCALE = 0.15, 0.45
# Two tests must both find few coding reads. One counts the reads that reach the strength that half
# of all coding reads do; it is hardly fooled by antisense RNA. The other takes the strength that
# three quarters reach; it is hardly fooled by a species that the model knows badly. For each, the
# doubt sets in as the share of coding reads falls from the second number to the first.
TESTS = {0.5: (0.35, 0.45), 0.75: (0.5, 0.6)}
# Reads say nothing if they are so short or noisy that most would be this weak anyway.
LEAST_MEDIAN = 14.0


def is_non_coding(doubt: float) -> bool:
    """Whether a library with this doubt is reported as non-coding."""
    return doubt > NON_CODING_DOUBT / 2


def doubted(bits: Floats, doubt: float) -> Floats:
    """The log-odds that are left in a library where strong evidence misleads so often."""
    if not doubt:
        return bits
    scale = np.interp(doubt, (0, NON_CODING_DOUBT), (1, NON_CODING_SCALE))
    error = doubt + (1 - 2 * doubt) * chance(-scale * np.abs(bits))
    return np.asarray(np.sign(bits) * np.log2((1 - error) / error))


def noise_index(found: ReadEvidence, weights: Floats) -> float:
    """From 0 to 1. Only strong reads are asked, since a non-coding read looks like a noisy one."""
    strong = weights * found.is_strong
    return float((strong @ found.noisy + 0.8) / (strong.sum() + 1))


Table = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Strengths:
    """For each of `TESTS`, tables by a library's noise and then by a read's length.

    Attributes:
        noise: The `noise_index` of each row, rising.
        thresholds: The strength that the test's share of coding reads reach.
        non_coding: The share of non-coding reads that reach it.
    """

    noise: Sequence[float]
    thresholds: Sequence[Table]
    non_coding: Sequence[Table]

    def coding_shares(self, found: ReadEvidence, weights: Floats) -> Iterator[float]:
        """Each test's estimate for the library, on the high side; 1 if the reads cannot tell."""
        noise, lengths = noise_index(found, weights), np.log(found.words + 1)

        def expected(table: Table) -> Floats:
            by_length = [np.interp(noise, self.noise, column) for column in np.transpose(table)]
            return np.interp(lengths, np.log(LENGTHS), by_length)

        weights = weights * (expected(self.thresholds[0]) >= LEAST_MEDIAN)
        for coding, thresholds, table in zip(TESTS, self.thresholds, self.non_coding, strict=True):
            non_coding = expected(table)
            span, between = weights @ (coding - non_coding), (coding + 2 * non_coding) / 3
            excess = weights @ ((found.strength >= expected(thresholds)) - non_coding)
            error = np.sqrt(weights @ (between * (1 - between)))
            yield float((excess + 1.5 * error) / span) if span > 0 else 1.0

    def doubt(self, found: ReadEvidence, weights: Floats) -> float:
        """How often the sequence of a read in this library must be taken to mislead."""
        shares = zip(self.coding_shares(found, weights), TESTS.values(), strict=True)
        return min(float(np.interp(share, ends, (NON_CODING_DOUBT, 0))) for share, ends in shares)
