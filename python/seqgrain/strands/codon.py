"""The codon-aware strand model."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import frozen
from .._work import Progress, Workers, workers
from ..data.reading_sequences import Borrowed
from ..errors import SeqgrainError
from ..files.formats import PathLike
from ..files.sources import SequenceSource
from . import files
from .calibration import Calibration, family_ranks, imitation_reads, training_sequences
from .evidence import ReadEvidence, per_length
from .kmers import count_kmers
from .transitions import FOR_TRAINING, Transitions

# One family in this many is held out to calibrate, at these rates of sequencing error.
HELD_OUT = 8
CALIBRATION_ERRORS = [0.0, 0.05, 0.1]
SHAPE = _native.CODON_WORDS, _native.CODON_STATES, _native.CODON_COMPONENTS
# Tuning takes a step for so many letters, so that a small set is not overfitted, and stops at a
# number that bounds its time.
LETTERS_PER_STEP = 5_000
MAX_STEPS = 6_000


@dataclass(frozen=True, eq=False, repr=False)
class StrandModel:
    """A mixture of codon-phase HMMs that tells a read from its reverse complement.

    Attributes:
        log_odds: The emissions in nats, by 5-mer, state and component.
        calibration: What turns its odds into honest probabilities.
        training_letters: How many letters it was trained on.
        transitions: How it passes between its states.
    """

    log_odds: NDArray[np.float32]
    calibration: Calibration
    training_letters: int
    transitions: Transitions = FOR_TRAINING

    def __post_init__(self) -> None:
        if self.log_odds.shape != SHAPE or not np.isfinite(self.log_odds).all():
            raise SeqgrainError("the emissions are not those of a strand model")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (
            self.log_odds,
            self.calibration,
            self.training_letters,
            self.transitions,
        )

    def __repr__(self) -> str:
        return (
            f"<StrandModel: {self.training_letters:,} letters, temperature "
            f"{self.calibration.temperature:.3g}>"
        )

    def save(self, path: PathLike) -> None:
        """Writes an `.npz` file that `load`, `load_model` and `orient` read."""
        header = {
            "transitions": asdict(self.transitions),
            "calibration": asdict(self.calibration),
            "training_letters": self.training_letters,
        }
        files.save(path, "strand-model", self.log_odds, header)

    @classmethod
    def load(cls, path: PathLike) -> StrandModel:
        """Reads what `save` wrote, in this version of seqgrain or an earlier one."""
        with files.opened(path) as saved:
            return restore_strand_model(saved)

    @cached_property
    def _compiled(self) -> _native.CodonModel:
        return _native.CodonModel(self.log_odds.ravel(), self.transitions)

    def evidence(self, reads: Borrowed, how: Workers) -> ReadEvidence:
        """For seqgrain's own use: what it says of each read, already calibrated."""
        found = self._compiled.score(reads.texts, how)
        return ReadEvidence(
            sequence=self.calibration(found["log_odds"], found["words"]),
            words=found["words"],
            noisy=found["noisy"],
            strength=np.abs(per_length(found["log_odds"], found["words"])),
            is_marker=np.zeros(len(reads), bool),
        )


def restore_strand_model(saved: files.Saved) -> StrandModel:
    if saved.kind != "strand-model":
        raise SeqgrainError("it holds a Markov chain or something else, not a codon model")
    return StrandModel(
        frozen(saved.values, np.float32),
        Calibration(**saved.header["calibration"]),
        int(saved.header["training_letters"]),
        Transitions(**saved.header["transitions"]),
    )


def tuning_steps(letters: int) -> int:
    return min(MAX_STEPS, 20 + letters // LETTERS_PER_STEP)


def fit_strand_model(
    source: SequenceSource,
    *,
    groups: Sequence[Hashable] | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> StrandModel:
    """Trains on sense transcripts, which need no annotation. A megabase or more works well.

    The probabilities are calibrated on an eighth of the groups, with a model trained on the rest.

    Args:
        source: The transcripts, as for `read_sequences`.
        groups: A label for each sequence, such as its gene. A group is held out whole. By default,
            sequences that share much of their text are one group.
        seed: One seed gives one result.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        A model for `orient`.

    Raises:
        SeqgrainError: If the input is bad, or is not nucleotides.

    Examples:
        >>> sg.fit_strand_model("examples/reads.fa").save("model.npz")
    """
    sequences = training_sequences(source)
    if not count_kmers(sequences, 5, threads=threads, progress=False).total:
        raise SeqgrainError("nothing to train on: no sequence has five letters of ACGT in a row")
    ranks = family_ranks(sequences, groups, seed, threads)
    held = ranks % HELD_OUT == 1
    parts = [sequences[~held], sequences] if held.any() else [sequences]
    steps = tuning_steps(sequences.records.letters)
    with Progress(progress, "training", "steps", steps * len(parts)) as advance:
        *trial, values = (
            _native.train_codon_model(
                part.records,
                workers(threads, advance),
                transitions=FOR_TRAINING,
                steps=steps,
                seed=seed,
            )
            for part in parts
        )
    calibration = Calibration()
    if trial:
        reads = imitation_reads(sequences[held], CALIBRATION_ERRORS, seed)
        log_odds = _native.CodonModel(trial[0], FOR_TRAINING).score(reads, workers(threads))[
            "log_odds"
        ]
        calibration = Calibration.fit(log_odds, len(set(ranks[held].tolist())))
    return StrandModel(
        frozen(values.reshape(SHAPE), np.float32),
        calibration,
        sequences.records.letters,
    )
