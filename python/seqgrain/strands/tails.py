"""A poly(A) tail at a read's end, or poly(T) at its start, as evidence of its strand."""

from dataclasses import dataclass

import numpy as np

from .._arrays import Floats
from .evidence import Mask
from .genes import TAILS_OF_A_GENE, Genes
from .library import ENOUGH_GENES

# The scores of runs at which a rule gives its evidence; it is interpolated between them. Fifteen As
# at the very end score 12.5. These numbers were set by trial on training transcripts, some of them
# given noisy tails.
SCORES = np.array([0.0, 1.5, 3.5, 5.5, 8.0, 11.0, 15.0])
EDGES = np.array([0.5, 2.5, 4.5, 6.5, 9.5, 12.5])
SHORT_RUN, LONG_RUN = 2.5, 9.5
# A library has tails if this share of its reads has a run, and the second share a long one.
LEAST_SHARE, LEAST_LONG_SHARE = 0.08, 0.02
FEWEST_GENES = 3.5
MOST_BITS = 10.0


@dataclass(frozen=True, eq=False)
class TailRule:
    """What a run of each of `SCORES` is worth, in bits.

    Attributes:
        share: Of reads with a tail, beyond what chance gives. None if it was not learnt.
    """

    bits: Floats
    share: float | None = None

    def __call__(self, runs: Floats) -> Floats:
        """The evidence for sense, from the rows of `_native.end_runs`."""
        at_end, at_start = (np.interp(runs[:, end], SCORES, self.bits) for end in (0, 1))
        return np.asarray(at_end - at_start)


# For a read of no known library. Transcripts hold a few long runs of their own, so a tail alone
# never makes such a call 99% sure.
UNKNOWN_LIBRARY = TailRule(np.array([0.0, 0.0, 0.5, 1.5, 3.5, 6.0, 6.5]))
WITHOUT_TAILS = TailRule(np.array([0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 3.0]), share=0.0)


def _excess(found: Mask, by_chance: Mask, weights: Floats) -> float:
    """The share of reads that have what `found` marks, beyond chance, or 0 if that is unclear."""
    seen, expected = weights @ found, weights @ by_chance
    is_clear = seen - expected > 3 * np.sqrt(seen + expected)
    return float((seen - expected) / weights.sum() * is_clear)


def has_long_tails(runs: Floats, genes: Genes) -> bool:
    """Whether reads of several genes have runs that are too long to be the genes' own."""
    found, by_chance = runs[:, :2].max(1) >= LONG_RUN, runs[:, 2:].max(1) >= LONG_RUN
    is_widespread = genes.count_with(found) >= FEWEST_GENES
    return is_widespread and _excess(found, by_chance, np.ones(len(runs))) >= LEAST_LONG_SHARE


def learn_tails(runs: Floats, sequence: Floats, genes: Genes) -> TailRule:
    """Compares the runs where tails would be with those where they would not.

    A short run may be a gene's own, as in AT-rich barcodes. So those count only where a library
    also has long runs, or where the sequences of many genes bear them out.

    Args:
        runs: The rows of `_native.end_runs`.
        sequence: The model's log-odds for each read.
    """
    has_run, by_chance = runs[:, :2].max(1) >= SHORT_RUN, runs[:, 2:].max(1) >= SHORT_RUN
    has_long = has_long_tails(runs, genes)
    weights = np.minimum(genes.weights * (TAILS_OF_A_GENE if has_long else 1), 1)
    share = _excess(has_run, by_chance, weights)
    agreement = np.tanh(sequence / 3) * np.sign(runs[:, 0] - runs[:, 1]) * has_run
    is_borne_out = weights @ agreement > 3 * np.sqrt(weights @ agreement**2)
    if share < LEAST_SHARE or not (has_long or is_borne_out):
        has_few = max(share, _excess(has_run, by_chance, np.ones(len(runs)))) < LEAST_SHARE
        return WITHOUT_TAILS if has_few and genes.count >= ENOUGH_GENES else UNKNOWN_LIBRARY

    def counts(scores: Floats) -> Floats:
        bins = np.searchsorted(EDGES, scores, "right")
        return np.bincount(bins.ravel(), np.repeat(weights, 2), len(SCORES)).astype(float)

    # One end of each read is a transcript's 5' end, whose runs are those of chance.
    at_5_prime = counts(runs[:, 2:]) / 2
    at_3_prime = np.maximum(counts(runs[:, :2]) - at_5_prime, 0)
    log_ratios = np.log2((at_3_prime + 1) / (at_5_prime + 1))
    bits = np.maximum.accumulate(log_ratios - log_ratios[0])
    return TailRule(np.minimum(bits, MOST_BITS), share=share)
