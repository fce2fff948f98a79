"""Learns a library from a sample of its reads."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import _native
from .._arrays import Floats
from .._work import Workers
from ..data.reading_sequences import Borrowed
from .adaptation import TELLING_BITS, Adaptation, Model, own_evidence
from .agreement import agreement
from .bundled import BundledModel
from .coding import doubted, is_non_coding, noise_index
from .evidence import ReadEvidence
from .genes import Genes
from .library import ENOUGH_GENES, FEWEST_READS, Library
from .primers import CommonEnds, learn_primers
from .tails import has_long_tails, learn_tails

# Primers are used if they are nearly sure to be right this often.
RELIABLE_PRIMERS = 0.9
# A library runs one way if about this share of its reads does, and nearly surely the second.
ONE_DIRECTION, SURE_DIRECTION = 0.92, 0.75
# A library's direction alone never makes a call 99% sure.
MOST_PRIOR_BITS = 6.0
# The noise index of reads with about 2% errors.
NOISY_INDEX = 0.3
# The strand, its agreement with primers, and having primers, a tail and strong evidence.
READ_TRAITS = 5
# What is learnt is rounded, since the last digits of a sum depend on the CPU.
DIGITS = 4


class Lesson(NamedTuple):
    """What a sample taught.

    Attributes:
        traits: A row for each read of the sample, of numbers from 0 to 1. Their means are the same
            all along one library, so a change in them shows where two were joined.
        weights: How much each read counts.
    """

    adaptation: Adaptation
    library: Library
    traits: Floats
    weights: Floats


def learn(sample: Borrowed, model: Model, how: Workers) -> Lesson:
    """The library's `start` and `stop` are left for the caller to set."""
    kind_shares, kind, markers = None, None, np.zeros(len(sample))
    if isinstance(model, BundledModel):
        survey = model.survey(sample, how)
        kind_shares, markers = survey.kind_shares.round(DIGITS), survey.markers
        shares = model.gate.by_expert(kind_shares)
        kind = model.gate.names[shares.argmax()] if shares.max() >= 0.6 else "mixed"

    # Marker genes need no help, and would teach nothing that holds for the other reads.
    is_marker = markers != 0
    others = np.flatnonzero(~is_marker & (sample.lengths >= _native.END_WORD))
    adaptation, library = Adaptation(), Library()
    traits, weights = np.zeros((len(sample), READ_TRAITS)), np.ones(len(sample))
    if len(others) >= FEWEST_READS:
        reads = sample.select(others)
        genes, common = Genes.of(reads), CommonEnds.of(reads)
        if genes.count + is_marker.sum() < ENOUGH_GENES:
            kind_shares, kind = None, None
        found = own_evidence(common.inserts(reads), model, kind_shares, how)
        adaptation, library, traits[others], weights[others] = _learn_evidence(
            reads, found, genes, common, model, how
        )
    elif is_marker.any():
        library = Library(orientation=_orientation(float((markers[is_marker] > 0).mean())))
    return Lesson(
        adaptation=replace(adaptation, kind_shares=kind_shares),
        library=replace(library, kind=kind),
        traits=np.column_stack([traits, is_marker]),
        weights=weights,
    )


def _orientation(sense_share: float) -> str:
    if max(sense_share, 1 - sense_share) < ONE_DIRECTION:
        return "mixed"
    return "sense" if sense_share > 0.5 else "antisense"


def _learn_evidence(
    reads: Borrowed,
    found: ReadEvidence,
    genes: Genes,
    common: CommonEnds,
    model: Model,
    how: Workers,
) -> Lesson:
    """Coding, tails, primers and direction, each judged by the evidence learnt before it."""
    doubt = model.strengths.doubt(found, genes.weights) if isinstance(model, BundledModel) else None
    sequence = doubted(found.sequence, doubt or 0)

    runs = _native.end_runs(reads.texts, how)
    tails = learn_tails(runs, sequence, genes)
    tail = tails(runs)
    has_tail = (np.abs(tail) >= TELLING_BITS) & (bool(tails.share) or has_long_tails(runs, genes))
    weights = genes.weights_with_tails(has_tail)

    # Words are gathered freely, with more weight on abundant genes, and then checked strictly.
    primers, held_out = learn_primers(common, sequence + tail, genes, np.sqrt(weights))
    votes = np.sign(held_out) * (np.abs(held_out) >= TELLING_BITS)
    check = agreement(votes=votes, sequence=sequence, ends=tail, weights=weights)
    primer_bits = max(check.bits(at_least=RELIABLE_PRIMERS), 0)
    if primer_bits:
        # Once that is settled, each gene's further reads show how rare the exceptions are.
        closer = agreement(votes=votes, sequence=sequence, ends=tail, weights=np.sqrt(weights))
        primer_bits = max(primer_bits, closer.bits(at_least=RELIABLE_PRIMERS))
    else:
        check = agreement(votes=0 * votes, sequence=sequence, ends=tail, weights=weights)

    without_primers = check.trust * sequence + tail
    bits = without_primers + np.clip(held_out, -primer_bits, primer_bits)
    direction = agreement(votes=np.ones(len(reads)), sequence=0 * bits, ends=bits, weights=weights)
    prior = direction.bits(at_least=SURE_DIRECTION) * (
        _orientation(direction.reliability) != "mixed"
    )

    adaptation = Adaptation(
        tails=replace(tails, bits=tails.bits.round(DIGITS)),
        primers=replace(primers, most_bits=round(primer_bits, DIGITS)) if primer_bits else None,
        doubt=round(doubt or 0, DIGITS),
        trust=check.trust,
        prior=round(float(np.clip(prior, -MOST_PRIOR_BITS, MOST_PRIOR_BITS)), DIGITS),
    )
    shows_noise = found.is_strong.sum() >= 10 and not doubt
    shows_direction = prior or weights @ (np.abs(bits) >= TELLING_BITS) >= ENOUGH_GENES
    library = Library(
        noisy=noise_index(found, genes.weights) >= NOISY_INDEX if shows_noise else None,
        non_coding=None if doubt is None else is_non_coding(doubt),
        tail_share=None if tails.share is None else round(tails.share, 3),
        primer_share=round(float(np.abs(votes).mean()), 3) if primer_bits else 0.0,
        primer_5=primers.spelled(1) if primer_bits else "",
        primer_3=primers.spelled(-1) if primer_bits else "",
        orientation=_orientation(direction.reliability if prior else 0.5)
        if shows_direction
        else None,
    )
    lean = np.tanh(without_primers / 3)
    traits = [(1 + lean) / 2, (1 + lean * votes) / 2, np.abs(votes), has_tail, found.is_strong]
    return Lesson(adaptation, library, np.column_stack(traits), weights)
