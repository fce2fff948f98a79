"""Held-out reads, and honest probabilities from overconfident odds."""

import math
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from .._work import checked_seed, workers
from ..data.alphabets import DNA
from ..data.reading_sequences import Borrowed, guess_alphabet
from ..data.sequences import Sequences
from ..errors import SeqgrainError, SeqgrainWarning, real_number
from ..files.sources import SequenceSource

# The lengths of the reads that models are calibrated and compared on: those of an EST.
SHORTEST_READ, LONGEST_READ = 300, 500
# The odds of a call at 99% confidence.
SURE_BITS = math.log2(99)
# The share of held-out calls at 99% confidence that may be wrong. It is under 1% because the
# held-out genes are a sample, and new data differs from them.
SURE_ERROR = 0.005
KNEES = 2.0, 2.5, 3.0, 4.0, 5.0, 8.0, 16.0


@dataclass(frozen=True)
class Calibration:
    """Odds in bits are divided by `temperature`, and beyond `knee` grow only logarithmically.

    A long read repeats the model's mistakes as well as its evidence, so the temperature of one
    longer than those calibrated on rises as the square root of its length.

    Attributes:
        temperature: How many times too confident the raw odds are.
        knee: In bits.
    """

    temperature: float = 10.0
    knee: float = 8.0

    def __post_init__(self) -> None:
        real_number("temperature", self.temperature, 1e-3)
        real_number("knee", self.knee, 1e-3)

    def __call__(self, log_odds: Floats, words: Integers | int = 0) -> Floats:
        temperature = self.temperature * np.sqrt(np.maximum(words, LONGEST_READ) / LONGEST_READ)
        size = self.knee * np.arcsinh(np.abs(log_odds) / (temperature * self.knee))
        return np.asarray(np.copysign(size, log_odds))

    @classmethod
    def fit(cls, log_odds: Floats, families: int) -> Calibration:
        """From the odds of held-out sense reads, cut from this many independent families."""
        if not log_odds.any():
            return cls()
        if families >= 10 and (error := (log_odds < 0).mean()) > 0.42:
            message = f"the model errs on {error:.0%} of held-out reads; is the data all sense?"
            warnings.warn(message, SeqgrainWarning, stacklevel=3)
        # A thousand quantiles stand for all the reads.
        sample = np.quantile(log_odds, (np.arange(1000) + 0.5) / 1000)
        # As in Platt scaling, the labels are softened, the more so the fewer the families.
        softening = 1 / (10 * families + 2)

        def loss(calibration: Calibration) -> float:
            bits = calibration(sample)
            return float((np.logaddexp2(0, -bits) + softening * bits).sum())

        def is_safe(calibration: Calibration) -> bool:
            sure = log_odds[np.abs(calibration(log_odds)) >= SURE_BITS]
            return bool((sure < 0).sum() <= SURE_ERROR * len(sure))

        candidates = [cls(t, knee) for t in np.geomspace(1, 300, 80).tolist() for knee in KNEES]
        return next(filter(is_safe, sorted(candidates, key=loss)), cls(300.0, 0.1))


def training_sequences(source: SequenceSource) -> Sequences:
    found = Borrowed.of(source).only_letters()
    sequences = Sequences(found.records, found.left_out)
    if not sequences.records.letters or guess_alphabet(found) != DNA:
        raise SeqgrainError(
            "training needs nucleotide sequences, and these are empty or look like proteins"
        )
    return sequences


def family_ranks(
    sequences: Sequences, groups: Sequence[Hashable] | None, seed: int, threads: int | None
) -> Integers:
    """For each sequence, its family's place in a seeded random order.

    Without labels, a family is sequences that share much of their text, as isoforms do.
    """
    labels = _native.families(sequences.records, workers(threads)) if groups is None else groups
    if len(labels) != len(sequences):
        raise SeqgrainError(f"{len(labels)} group labels for {len(sequences)} sequences")
    numbers: dict[Hashable, int] = {}
    families = [numbers.setdefault(label, len(numbers)) for label in labels]
    keys = np.random.PCG64(checked_seed(seed)).random_raw(len(numbers))
    return np.argsort(keys)[families].astype(np.int64)


def imitation_reads(sequences: Sequences, rates: list[float], seed: int) -> _native.Records:
    count = min(30_000, max(200, 12 * len(sequences), sequences.records.letters // 200))
    return _native.windows(
        sequences.records,
        count=count,
        shortest=SHORTEST_READ,
        longest=LONGEST_READ,
        rates=rates,
        seed=seed,
    )
