"""What a library teaches about its reads, and the sum of a read's evidence in that light."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from .._work import Workers
from ..data.reading_sequences import Borrowed
from .bundled import BundledModel
from .coding import doubted, is_non_coding
from .codon import StrandModel
from .evidence import Mask, ReadEvidence
from .markov import MarkovChain
from .primers import Primers
from .tails import UNKNOWN_LIBRARY, TailRule

Model = BundledModel | StrandModel | MarkovChain
# Primers that are worth this much, with a tail if need be, leave the bundled model little to add.
SETTLED_BITS = 6.7
# Ends that are worth this much show that a read is one of those on which trust was measured.
TELLING_BITS = 2.0


class Evidence(NamedTuple):
    """For each read, the log-odds of sense from each source, in bits.

    Attributes:
        sequence: The model's own.
        tail: From a poly(A) tail.
        library: From primers, less any of `sequence` that the library gives reason to doubt.
        prior: From the direction of the library as a whole.
        words: How many the read has for the model to score.
        is_marker: Whether it is of a marker gene.
        is_non_coding: Whether its library was taken for non-coding RNA.
    """

    sequence: Floats
    tail: Floats
    library: Floats
    prior: Floats
    words: Integers
    is_marker: Mask
    is_non_coding: Mask


@dataclass(frozen=True, eq=False)
class Adaptation:
    """The defaults are for a read on its own.

    Attributes:
        kind_shares: The library's make-up, by the kinds of the bundled model.
        doubt: How often the sequence points the wrong way, as in non-coding RNA.
        trust: A factor on the sequence's log-odds, where tails and primers show it to be too sure.
        prior: The log-odds of sense before a read is seen.
    """

    kind_shares: Floats | None = None
    tails: TailRule = UNKNOWN_LIBRARY
    primers: Primers | None = None
    doubt: float = 0.0
    trust: float = 1.0
    prior: float = 0.0


def own_evidence(
    reads: Borrowed, model: Model, kind_shares: Floats | None, how: Workers
) -> ReadEvidence:
    if isinstance(model, BundledModel):
        return model.evidence(reads, how, kind_shares)
    return model.evidence(reads, how)


def weigh(reads: Borrowed, model: Model, adaptation: Adaptation, how: Workers) -> Evidence:
    """Each read's evidence, which depends on the other reads only through `adaptation`."""
    count, primers = len(reads), adaptation.primers
    sequence, tail, primer = np.zeros((3, count))
    words, is_marker = np.ones(count, np.int64), np.zeros(count, bool)
    settled = np.zeros(count, bool)

    def seek_tails(mask: Mask) -> None:
        some = reads.select(np.flatnonzero(mask))
        tail[mask] = adaptation.tails(_native.end_runs(some.texts, how))

    if primers:
        primer = primers(reads, how)
    if primers and isinstance(model, BundledModel):
        has_primers = np.abs(primer) >= TELLING_BITS
        seek_tails(has_primers & (np.abs(primer) < SETTLED_BITS))
        settled = has_primers & (np.abs(primer + tail) >= SETTLED_BITS)
    asked = np.flatnonzero(~settled)
    found = own_evidence(reads.select(asked), model, adaptation.kind_shares, how)
    sequence[asked], words[asked], is_marker[asked] = found.sequence, found.words, found.is_marker
    if not isinstance(model, MarkovChain):
        # Marker genes have no tails, but many have runs of their own.
        tail[is_marker] = 0
        seek_tails(~is_marker & ~settled)

    trusted = doubted(sequence, adaptation.doubt)
    # The reads without ends may be of another library, unless all run one way.
    is_measured = (np.abs(tail + primer) >= TELLING_BITS) | bool(adaptation.prior)
    trusted = trusted * np.where(is_measured, adaptation.trust, 1)
    return Evidence(
        sequence=sequence,
        tail=tail,
        library=np.where(is_marker, 0, primer + (trusted - sequence)),
        prior=np.full(count, adaptation.prior),
        words=words,
        is_marker=is_marker,
        is_non_coding=~is_marker & is_non_coding(adaptation.doubt),
    )
