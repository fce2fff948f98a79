"""The codon-aware strand model."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats, Integers, frozen
from .._work import Progress, Workers, workers
from ..data.reading_sequences import Texts
from ..errors import SeqgrainError
from ..files.formats import PathLike
from ..files.sources import SequenceSource
from . import files
from .calibration import Calibration, family_ranks, imitation_reads, training_sequences
from .kmers import count_kmers

BUNDLED = Path(__file__).with_name("bundled.npz")
# One family in this many is held out to calibrate, at these rates of sequencing error.
HELD_OUT = 8
CALIBRATION_ERRORS = [0.0, 0.05, 0.1]
LETTERS_PER_STEP = 5_000
MAX_STEPS = 6_000


@dataclass(frozen=True, eq=False, repr=False)
class StrandModel:
    """A mixture of codon-phase HMMs that tells a read from its reverse complement.

    `log_odds` holds the emissions in nats, by 5-mer, state and component.
    """

    log_odds: NDArray[np.float32]
    calibration: Calibration
    training_letters: int

    def __post_init__(self) -> None:
        if self.log_odds.shape != _native.CODON_SHAPE or not np.isfinite(self.log_odds).all():
            raise SeqgrainError("the emissions are not those of a strand model")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.log_odds, self.calibration, self.training_letters)

    def __repr__(self) -> str:
        return (
            f"<StrandModel: {self.training_letters:,} letters, temperature "
            f"{self.calibration.temperature:.3g}>"
        )

    def save(self, path: PathLike) -> None:
        header = {
            "calibration": asdict(self.calibration),
            "training_letters": self.training_letters,
        }
        files.save(path, "strand-model", self.log_odds, **header)

    @classmethod
    def load(cls, path: PathLike) -> StrandModel:
        with files.opened(path) as saved:
            return cls._restore(*saved)

    @classmethod
    def _restore(cls, kind: str, values: NDArray[Any], header: dict[str, Any]) -> StrandModel:
        if kind != "strand-model":
            raise SeqgrainError("it holds a Markov chain or something else, not a codon model")
        return cls(
            frozen(values, np.float32),
            Calibration(**header["calibration"]),
            int(header["training_letters"]),
        )

    @cached_property
    def _model(self) -> _native.CodonModel:
        return _native.CodonModel(self.log_odds.ravel())

    def _evidence(self, texts: Texts, how: Workers) -> tuple[Floats, Floats, Integers]:
        """For each read: its sequence's log-odds, its tail's, and the words scored."""
        log_odds, words = self._model.score(texts, how)
        return self.calibration(log_odds, words), _native.tail_log_odds(texts, how), words

    def _calibrated(self, log_odds: Floats, words: Integers) -> Floats:
        return log_odds


@cache
def bundled_model() -> StrandModel:
    return StrandModel.load(BUNDLED)


def fit_strand_model(
    source: SequenceSource,
    *,
    groups: Sequence[Hashable] | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> StrandModel:
    """Trains on sense transcripts, which need no annotation. A megabase or more works well.

    `groups` gives each transcript a label, such as its gene. The probabilities are
    calibrated on an eighth of the groups, with a model trained on the rest.
    """
    sequences = training_sequences(source)
    if not count_kmers(sequences, 5, threads=threads, progress=False).total:
        raise SeqgrainError("nothing to train on: no sequence has five letters of ACGT in a row")
    ranks = family_ranks(sequences, groups, seed, threads)
    held = ranks % HELD_OUT == 1
    parts = [sequences[~held], sequences] if held.any() else [sequences]
    steps = min(MAX_STEPS, 20 + sequences.records.letters // LETTERS_PER_STEP)
    with Progress(progress, "training", "steps", steps * len(parts)) as tell:
        *trial, values = (
            _native.train_codon_model(part.records, steps, seed, workers(threads, tell))
            for part in parts
        )
    calibration = Calibration()
    if trial:
        reads = imitation_reads(sequences[held], CALIBRATION_ERRORS, seed)
        log_odds, _ = _native.CodonModel(trial[0]).score(reads, workers(threads))
        calibration = Calibration.fit(log_odds, len(set(ranks[held].tolist())))
    return StrandModel(
        frozen(values.reshape(_native.CODON_SHAPE), np.float32),
        calibration,
        sequences.records.letters,
    )
