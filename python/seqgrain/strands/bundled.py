"""The model that ships with seqgrain: words of marker genes, and an expert for each kind of RNA."""

import json
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats, Integers
from .._work import Workers
from ..data.reading_sequences import Borrowed
from .calibration import Calibration
from .coding import Strengths
from .evidence import Mask, ReadEvidence, per_length
from .kinds import Gate
from .transitions import FOR_TRAINING

BUNDLED = Path(__file__).with_name("bundled.npz")
# What a read's marker words are worth when they just settle it, and at most, in bits.
MARKER_BITS, MOST_MARKER_BITS = 10.0, 30.0


def marker_bits(marker_words: Integers, words: Integers) -> Floats:
    """The log-odds of a read of a marker gene, and 0 for any other."""
    strength = marker_words / np.sqrt(words + 100)
    bits = np.clip(MARKER_BITS * strength, -MOST_MARKER_BITS, MOST_MARKER_BITS)
    return np.where(np.abs(strength) >= 1, bits, 0)


def _without_poly_g(reads: Borrowed) -> Borrowed:
    trimmed = _native.without_poly_g(reads.texts)
    return reads if trimmed is None else Borrowed(trimmed)


class Survey(NamedTuple):
    """What the words of a sample show, before any read is scored.

    Attributes:
        kind_shares: The make-up of its library.
        markers: The `marker_bits` of each read.
    """

    kind_shares: Floats
    markers: Floats


@dataclass(frozen=True, eq=False)
class Expert:
    """A codon model for one kind of RNA."""

    log_odds: NDArray[np.float16]
    calibration: Calibration = field(default_factory=Calibration)

    @cached_property
    def compiled(self) -> _native.CodonModel:
        return _native.CodonModel(self.log_odds.astype(np.float32).ravel(), FOR_TRAINING)


@dataclass(frozen=True, eq=False)
class BundledModel:
    """scripts/build_strand_model.py makes it.

    Attributes:
        marker_words: Sorted. They are on the sense strand of rRNA, ITS, COI and mitochondria.
        strengths: What coding and non-coding reads give.
    """

    gate: Gate
    experts: dict[str, Expert]
    marker_words: NDArray[np.uint32]
    strengths: Strengths

    @cached_property
    def profiler(self) -> _native.Profiler:
        return _native.Profiler(weights=self.gate.weights.ravel(), marker_words=self.marker_words)

    def survey(self, sample: Borrowed, how: Workers) -> Survey:
        found = self.profiler.profiles(_without_poly_g(sample).texts, how)
        markers = marker_bits(found["marker_words"], found["words"])
        likelihoods = self.gate.likelihoods(found["weights"], found["words"])
        return Survey(self.gate.kind_shares(likelihoods, float((markers != 0).mean())), markers)

    def evidence(self, reads: Borrowed, how: Workers, kind_shares: Floats | None) -> ReadEvidence:
        """Calibrated. Each read is scored by one expert, unless its marker words settle it."""
        reads = _without_poly_g(reads)
        found = self.profiler.profiles(reads.texts, how)
        words, noisy = found["words"], np.full(len(reads), 0.5)
        sequence = marker_bits(found["marker_words"], words)
        is_marker: Mask = sequence != 0
        strength, rest = np.zeros(len(reads)), np.flatnonzero(~is_marker)
        likelihoods = self.gate.likelihoods(found["weights"][rest], words[rest])
        chosen = self.gate.choose(likelihoods, kind_shares)
        for place, name in enumerate(self.gate.names):
            if len(own := rest[chosen == place]):
                expert = self.experts[name]
                read = expert.compiled.score(reads.select(own).texts, how)
                raw = per_length(read["log_odds"], read["words"])
                sequence[own] = expert.calibration(raw)
                strength[own] = np.abs(raw)
                words[own], noisy[own] = read["words"], read["noisy"]
        return ReadEvidence(
            sequence=sequence, words=words, noisy=noisy, strength=strength, is_marker=is_marker
        )

    def save(self, path: Path) -> None:
        header = {
            "unit": self.gate.unit,
            "kinds": self.gate.experts,
            "calibrations": {name: asdict(own.calibration) for name, own in self.experts.items()},
            "strengths": asdict(self.strengths),
        }
        # The experts hardly compress, and every command would wait for them.
        np.savez(
            path,
            header=np.frombuffer(json.dumps(header).encode(), np.uint8),
            gate=self.gate.weights,
            marker_words=self.marker_words,
            experts=np.array([expert.log_odds for expert in self.experts.values()]),
        )

    @classmethod
    def load(cls, path: Path) -> BundledModel:
        with np.load(path) as archive:
            header = json.loads(archive["header"].tobytes())
            experts = zip(header["calibrations"].items(), archive["experts"], strict=True)
            return cls(
                gate=Gate(archive["gate"], header["unit"], tuple(header["kinds"])),
                experts={name: Expert(odds, Calibration(**own)) for (name, own), odds in experts},
                marker_words=archive["marker_words"],
                strengths=Strengths(**header["strengths"]),
            )


@cache
def bundled_model() -> BundledModel:
    return BundledModel.load(BUNDLED)
