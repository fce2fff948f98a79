"""Calls the strand of each read."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats, frozen
from .._tables import Tabular
from .._work import Progress, Workers, workers
from ..data.alphabets import DNA
from ..data.reading_sequences import Borrowed, Texts
from ..errors import SeqgrainError, real_number
from ..files.formats import Dialect, PathLike, choose_dialect, table_header
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import SequenceSource
from ..files.writer import Encoder, Writable
from . import files
from .codon import StrandModel, bundled_model
from .markov import MarkovChain

Model = MarkovChain | StrandModel
REASONS = "", "too short", "weak evidence", "conflicting evidence"
TOO_SHORT, WEAK, CONFLICTING = 1, 2, 3
NUMBERS = "probability", "log_odds", "sequence_log_odds", "tail_log_odds", "pool_log_odds"
# Two kinds of evidence conflict if they oppose each other with this many bits each.
CONFLICT_BITS = 2.0


@dataclass(frozen=True, eq=False, repr=False)
class StrandCalls(Tabular, Writable):
    """An entry for each read in each array.

    Attributes:
        strand: +1 for sense, -1 for antisense, 0 for undecided.
        probability: Of sense, calibrated.
        log_odds: In bits; the sum of the evidence from the sequence, from a poly(A) tail and
            from overlapping reads. A chain's are its raw log S/R.
    """

    strand: NDArray[np.int8]
    probability: Floats
    log_odds: Floats
    sequence_log_odds: Floats
    tail_log_odds: Floats
    pool_log_odds: Floats
    _reasons: NDArray[np.uint8]
    _names: _native.Records | None = None
    left_out: LeftOut = NOTHING

    def __len__(self) -> int:
        return len(self.strand)

    def __repr__(self) -> str:
        sense, antisense, undecided = ((self.strand == strand).sum() for strand in (1, -1, 0))
        return f"<StrandCalls: {sense:,} sense, {antisense:,} antisense, {undecided:,} undecided>"

    @property
    def reasons(self) -> list[str]:
        """Why each read is undecided, or "" if it is not."""
        return [REASONS[code] for code in self._reasons.tolist()]

    def to_dict(self) -> dict[str, Any]:
        """The columns of `seqgrain orient --table`, with names where the reads have them."""
        numbers = {name: getattr(self, name) for name in ("strand", *NUMBERS)}
        names = {"read": self._names.names()} if self._names else {}
        return names | numbers | {"reason": self.reasons}

    def encoder(
        self, path: PathLike, format: str | None, threads: int | None
    ) -> Encoder[StrandCalls]:
        """What `Writer` uses to write calls to a path."""
        return _CallTable(choose_dialect(path, format))


class _CallTable(Encoder[StrandCalls]):
    def __init__(self, dialect: Dialect):
        self._dialect, self._written = dialect, 0
        self._header = table_header(("read", "strand", *NUMBERS, "reason"), dialect)

    def encode(self, batch: StrandCalls) -> Iterator[bytes]:
        numbered = (str(self._written + index + 1) for index in range(len(batch)))
        yield self._header + _native.format_calls(
            self._dialect,
            names=batch._names or _native.Records.of(("",) * len(batch), list(numbered)),
            strands=batch.strand,
            numbers=[getattr(batch, name) for name in NUMBERS],
            reason_indices=batch._reasons,
            reasons=REASONS,
        )
        self._header, self._written = b"", self._written + len(batch)


def load_model(path: PathLike) -> Model:
    """A saved `MarkovChain` or `StrandModel`."""
    with files.opened(path) as saved:
        return MarkovChain._restore(*saved) if saved[0] == "chain" else StrandModel._restore(*saved)


def resolve_model(model: Model | PathLike | None) -> Model:
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if not isinstance(model, Model | None):
        raise SeqgrainError(f"a model is a MarkovChain, a StrandModel or a path, not {model!r}")
    return bundled_model() if model is None else model


def call_strands(
    texts: Texts, model: Model, pool: bool, confidence: float, how: Workers
) -> StrandCalls:
    sequence, tail, words = model._evidence(texts, how)
    heard = _native.pool_log_odds(texts, sequence + tail, how) if pool else np.zeros(len(words))
    log_odds = sequence + tail + heard
    bits = model._calibrated(log_odds, words)
    doubt = 1 / (1 + np.exp2(np.minimum(np.abs(bits), 1000)))
    strand = np.sign(bits).astype(np.int8) * (1 - doubt >= confidence)
    reasons = np.zeros(len(strand), np.uint8)
    unsure = np.flatnonzero(strand == 0)
    parts = np.array([sequence[unsure], tail[unsure], heard[unsure]])
    conflict = (parts.max(0) > CONFLICT_BITS) & (parts.min(0) < -CONFLICT_BITS)
    reasons[unsure] = np.select([words[unsure] == 0, conflict], [TOO_SHORT, CONFLICTING], WEAK)
    probability = np.where(bits > 0, 1 - doubt, doubt)
    return StrandCalls(
        frozen(strand, np.int8),
        frozen(probability),
        frozen(log_odds),
        frozen(sequence),
        frozen(tail),
        frozen(heard),
        frozen(reasons, np.uint8),
    )


def orient(
    reads: SequenceSource,
    model: Model | PathLike | None = None,
    pool: bool = False,
    *,
    confidence: float = 0.9,
    threads: int | None = None,
    progress: bool | None = None,
) -> StrandCalls:
    """Tells each RNA or cDNA read from its reverse complement.

    Args:
        model: A chain, a strand model or a saved one; by default the bundled model.
        pool: Let overlapping reads share evidence. This can overrule a true antisense read.
        confidence: A read less sure than this is undecided; 0.5 calls every read that it can.
    """
    confidence = real_number("confidence", confidence, 0.5, 1)
    found, model = Borrowed.of(reads).only_letters(), resolve_model(model)
    found.expect(DNA, "orienting")
    texts = found.texts
    with Progress(progress, "orienting", "reads", len(texts)) as tell:
        calls = call_strands(texts, model, pool, confidence, workers(threads, tell))
    names = None if isinstance(texts, tuple) or not texts.has_names else texts.names_only()
    return replace(calls, _names=names, left_out=found.left_out)
