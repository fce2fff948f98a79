"""How much each read of a sample counts. The reads of one gene repeat each other's evidence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from ..data.reading_sequences import Borrowed
from .evidence import Mask

# Each read has a tail of its own, but a run that looks like one may be its gene's. So the tails of
# one gene count as this many at most.
TAILS_OF_A_GENE = 10
# Up to this share of a gene's reads is too noisy to be linked to it, and looks like other genes.
STRAY_SHARE = 0.05


@dataclass(frozen=True)
class Genes:
    """Reads that overlap have one label."""

    labels: Integers

    @classmethod
    def of(cls, reads: Borrowed) -> Genes:
        return cls(_native.read_genes(reads.texts))

    @cached_property
    def weights(self) -> Floats:
        """For each read, so that each gene counts once."""
        sizes = np.bincount(self.labels)[self.labels]
        is_alone = sizes == 1
        strays = STRAY_SHARE * (~is_alone).sum() / max(int(is_alone.sum()), 1)
        return np.where(is_alone, max(1 - strays, 0.01), 1 / sizes)

    @property
    def count(self) -> float:
        return float(self.weights.sum())

    def count_with(self, mask: Mask) -> float:
        """How many have any read of the mask."""
        return float(self.weights @ np.isin(self.labels, self.labels[mask]))

    def weights_with_tails(self, has_tail: Mask) -> Floats:
        tails = np.bincount(self.labels, has_tail)[self.labels]
        return np.where(
            has_tail, TAILS_OF_A_GENE / np.maximum(tails, TAILS_OF_A_GENE), self.weights
        )

    def halves(self) -> tuple[Mask, Mask]:
        """Two sets of reads of about one size, with no gene in both."""
        by_size = np.argsort(-np.bincount(self.labels), kind="stable")
        first = np.isin(np.argsort(by_size)[self.labels] % 4, (0, 3))
        return first, ~first
