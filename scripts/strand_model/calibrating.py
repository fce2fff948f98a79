"""Measures a model on clusters that it was not trained on."""

from dataclasses import replace
from itertools import product

import numpy as np
import seqgrain as sg
from seqgrain._arrays import Floats
from seqgrain._work import workers
from seqgrain.data.reading_sequences import Borrowed
from seqgrain.strands.bundled import BundledModel, marker_bits
from seqgrain.strands.calibration import Calibration
from seqgrain.strands.coding import LENGTHS, TESTS, Strengths, noise_index
from seqgrain.strands.evidence import ReadEvidence, per_length
from seqgrain.strands.kinds import GENERAL

from .corpus import CODING, MAMMALS, NON_CODING, Corpus
from .experts import EXPERTS

# Of the reads that experts are calibrated on. The longest stands for whole transcripts.
READ_LENGTHS = 70, 200, 400, 1000, 20_000
ERROR_RATES = 0.0, 0.0, 0.05, 0.1
# One or two in a hundred of these are annotated on the strand opposite a long reading frame.
DOUBTFUL = {"wheat", "rice"}
# The sets with the longest UTRs, so that no coding library is expected to give more than it can.
HARD_CODING = *MAMMALS, "zebrafish"
LIBRARY_ERROR_RATES = 0.0, 0.02, 0.06, 0.12


def calibration(model: BundledModel, held_out: Corpus, name: str) -> Calibration:
    """On the reads of an expert's own sets that marker words leave to it."""
    meant_for = CODING if name == GENERAL else EXPERTS[name].own
    sets, how = sorted(set(meant_for) - DOUBTFUL), workers(None)
    if not held_out.texts(sets):
        return Calibration()
    reads = sg.Sequences.join(
        held_out.reads(sets, count=4000, length=length, error_rate=rate, seed=seed)
        for length in READ_LENGTHS
        for seed, rate in enumerate(ERROR_RATES)
    )
    profiles = model.profiler.profiles(reads.records, how)
    left = marker_bits(profiles["marker_words"], profiles["words"]) == 0
    found = model.experts[name].compiled.score(reads[left].records, how)
    clusters = sum(len(held_out.sets.get(own, ())) for own in sets)
    return Calibration.fit(per_length(found["log_odds"], found["words"]), clusters)


def strengths(model: BundledModel, held_out: Corpus) -> Strengths:
    def evidence(sets: tuple[str, ...], length: int, rate: float) -> ReadEvidence:
        reads = held_out.reads(sets, count=12_000, length=length, error_rate=rate)
        full, how = Borrowed.of(reads[reads.lengths >= 0.7 * length]), workers(None)
        return model.evidence(full, how, model.survey(full, how).kind_shares)

    def table(sets: tuple[str, ...]) -> list[Floats]:
        cells = product(LIBRARY_ERROR_RATES, LENGTHS)
        return [evidence(sets, length, rate).strength for rate, length in cells]

    coding, non_coding = table(HARD_CODING), table((NON_CODING,))
    thresholds = [[np.quantile(cell, 1 - share) for cell in coding] for share in TESTS]
    reaching = [
        [(cell >= threshold).mean() for cell, threshold in zip(non_coding, own, strict=True)]
        for own in thresholds
    ]
    typical = [evidence(HARD_CODING, 600, rate) for rate in LIBRARY_ERROR_RATES]
    shape = len(TESTS), len(LIBRARY_ERROR_RATES), len(LENGTHS)
    return Strengths(
        noise=[round(noise_index(found, np.ones(len(found.words))), 3) for found in typical],
        thresholds=np.reshape(thresholds, shape).round(2).tolist(),
        non_coding=np.reshape(reaching, shape).round(4).tolist(),
    )


def calibrated(model: BundledModel, held_out: Corpus) -> BundledModel:
    experts = {
        name: replace(expert, calibration=calibration(model, held_out, name))
        for name, expert in model.experts.items()
    }
    return replace(model, experts=experts, strengths=strengths(model, held_out))
