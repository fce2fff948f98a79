"""Rebuilds the bundled strand model: python -m scripts.build_strand_model FOLDER

FOLDER is the public data that the benchmarks use. scripts/strand_model/corpus.py names the files
that are read, and docs/strand-models.md credits them.
"""

import sys
from dataclasses import replace
from pathlib import Path

from seqgrain.strands.bundled import BUNDLED, BundledModel, Expert
from seqgrain.strands.coding import Strengths

from .strand_model import calibrating, experts, gate
from .strand_model.corpus import Corpus


def uncalibrated(corpus: Corpus) -> BundledModel:
    return BundledModel(
        gate=gate.fit_gate(corpus),
        experts={name: Expert(experts.emissions(corpus, name)) for name in experts.EXPERTS},
        marker_words=gate.marker_words(corpus),
        strengths=Strengths(noise=(), thresholds=(), non_coding=()),
    )


def train(corpus: Corpus) -> BundledModel:
    """A trial model is calibrated on the clusters that it has not seen. The last sees them all."""
    seen, held_out = corpus.split()
    trial, model = calibrating.calibrated(uncalibrated(seen), held_out), uncalibrated(corpus)
    return replace(
        model,
        experts={
            name: replace(expert, calibration=trial.experts[name].calibration)
            for name, expert in model.experts.items()
        },
        strengths=trial.strengths,
    )


if __name__ == "__main__":
    train(Corpus.read(Path(sys.argv[1]))).save(BUNDLED)
    print(f"Saved {BUNDLED.stat().st_size / 1e6:.1f} MB to {BUNDLED}")
