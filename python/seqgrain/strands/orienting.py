"""Calls the strand of each read."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats, Selection, frozen, selected
from .._tables import Tabular
from .._work import Progress, Workers, workers
from ..choices import Dialect
from ..data.alphabets import DNA
from ..data.reading_sequences import Borrowed, Texts
from ..errors import SeqgrainError, real_number
from ..files.formats import PathLike, choose_dialect, table_header
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import SequenceSource
from ..files.writer import Encoder, Writable
from . import files
from .codon import StrandModel, bundled_model, restore_strand_model
from .markov import MarkovChain, restore_chain

Model = MarkovChain | StrandModel
REASONS = "", "too short", "weak evidence", "conflicting evidence"
NUMBERS = "probability", "log_odds", "sequence_log_odds", "tail_log_odds", "pool_log_odds"
# Two kinds of evidence conflict if they oppose each other with this many bits each.
CONFLICT_BITS = 2.0


@dataclass(frozen=True, eq=False, repr=False)
class StrandCalls(Tabular, Writable):
    """The calls of `orient`, with an entry for each read in each array.

    A slice or a mask gives the calls of those reads. They are saved as "tsv" or "csv".

    Attributes:
        strand: +1 for sense, -1 for antisense, 0 for undecided.
        probability: Of sense, calibrated.
        log_odds: In bits; the sum of the evidence from the sequence, from a poly(A) tail and
            from overlapping reads. A chain's are its raw log S/R.
        sequence_log_odds: The part from the sequence.
        tail_log_odds: The part from a tail.
        pool_log_odds: The part from overlapping reads.
        reason_codes: For seqgrain's own use; see `reasons`.
        name_records: For seqgrain's own use; `to_dict` has the names.
        left_out: What the reads' files held beside them.
    """

    strand: NDArray[np.int8]
    probability: Floats
    log_odds: Floats
    sequence_log_odds: Floats
    tail_log_odds: Floats
    pool_log_odds: Floats
    reason_codes: NDArray[np.uint8]
    name_records: _native.Records | None = None
    left_out: LeftOut = NOTHING

    def __len__(self) -> int:
        return len(self.strand)

    def __getitem__(self, index: Selection) -> StrandCalls:
        if isinstance(index, int | np.integer):
            raise TypeError("select calls by a slice or a mask; for one read, use calls.strand[i]")
        places, names = selected(index, len(self)), self.name_records
        arrays = {name: getattr(self, name) for name in ("strand", *NUMBERS, "reason_codes")}
        chosen: dict[str, Any] = {
            name: frozen(array[places], array.dtype) for name, array in arrays.items()
        }
        return StrandCalls(**chosen, name_records=names.select(places) if names else None)

    def __repr__(self) -> str:
        sense, antisense, undecided = ((self.strand == strand).sum() for strand in (1, -1, 0))
        return f"<StrandCalls: {sense:,} sense, {antisense:,} antisense, {undecided:,} undecided>"

    @property
    def reasons(self) -> list[str]:
        """Why each read is undecided, or "" if it is not."""
        return [REASONS[code] for code in self.reason_codes.tolist()]

    def to_dict(self) -> dict[str, Any]:
        """The columns of `seqgrain orient --table`, with names where the reads have them."""
        numbers = {name: getattr(self, name) for name in ("strand", *NUMBERS)}
        names = {"read": self.name_records.names()} if self.name_records else {}
        return names | numbers | {"reason": self.reasons}

    def encoder(
        self, path: PathLike, format: str | None, threads: int | None
    ) -> Encoder[StrandCalls]:
        """For seqgrain's own use: what `Writer` needs to write calls to a path."""
        return _CallTable(choose_dialect(path, format))


class _CallTable(Encoder[StrandCalls]):
    def __init__(self, dialect: Dialect):
        self._dialect, self._written = dialect, 0
        self._header = table_header(("read", "strand", *NUMBERS, "reason"), dialect)

    def encode(self, batch: StrandCalls) -> Iterator[bytes]:
        numbered = (str(self._written + index + 1) for index in range(len(batch)))
        yield self._header + _native.format_calls(
            self._dialect,
            names=batch.name_records or _native.Records.of(("",) * len(batch), list(numbered)),
            strands=batch.strand,
            numbers=[getattr(batch, name) for name in NUMBERS],
            reason_indices=batch.reason_codes,
            reasons=REASONS,
        )
        self._header, self._written = b"", self._written + len(batch)


def load_model(path: PathLike) -> Model:
    """Reads a saved model of either kind.

    Args:
        path: A file from `save` or from `seqgrain fit-strands`, of this or any earlier version.

    Returns:
        A `MarkovChain` or a `StrandModel`.

    Raises:
        SeqgrainError: If the file is damaged, or is from a later version.

    Examples:
        >>> sg.fit_markov("examples/reads.fa", order=2).save("chain.npz")
        >>> sg.load_model("chain.npz").order
        2
    """
    with files.opened(path) as saved:
        return restore_chain(saved) if saved.kind == "chain" else restore_strand_model(saved)


def resolve_model(model: Model | PathLike | None) -> Model:
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if not isinstance(model, Model | None):
        raise SeqgrainError(f"a model is a MarkovChain, a StrandModel or a path, not {model!r}")
    return bundled_model() if model is None else model


def call_strands(
    texts: Texts, model: Model, pool: bool, confidence: float, how: Workers
) -> StrandCalls:
    sequence, tail, words = model.evidence(texts, how)
    pooled = _native.pool_log_odds(texts, sequence + tail, how) if pool else np.zeros(len(words))
    log_odds = sequence + tail + pooled
    bits = model.calibrated(log_odds, words)
    error_chance = 1 / (1 + np.exp2(np.minimum(np.abs(bits), 1000)))
    strand = np.sign(bits).astype(np.int8) * (1 - error_chance >= confidence)
    reasons = np.zeros(len(strand), np.uint8)
    unsure = np.flatnonzero(strand == 0)
    parts = np.array([sequence[unsure], tail[unsure], pooled[unsure]])
    conflict = (parts.max(0) > CONFLICT_BITS) & (parts.min(0) < -CONFLICT_BITS)
    reasons[unsure] = np.select(
        [words[unsure] == 0, conflict],
        [REASONS.index("too short"), REASONS.index("conflicting evidence")],
        REASONS.index("weak evidence"),
    )
    probability = np.where(bits > 0, 1 - error_chance, error_chance)
    return StrandCalls(
        strand=frozen(strand, np.int8),
        probability=frozen(probability),
        log_odds=frozen(log_odds),
        sequence_log_odds=frozen(sequence),
        tail_log_odds=frozen(tail),
        pool_log_odds=frozen(pooled),
        reason_codes=frozen(reasons, np.uint8),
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
        reads: As for `read_sequences`.
        model: A chain, a strand model or a saved one; by default the bundled model.
        pool: Let overlapping reads share evidence. This can overrule a true antisense read.
        confidence: A read less sure than this is undecided; 0.5 calls every read that it can.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        Each read's strand, its probability and the evidence.

    Raises:
        SeqgrainError: If the input or the model's file is bad.

    Examples:
        >>> reads = sg.read_sequences("examples/reads.fa")
        >>> calls = sg.orient(reads)
        >>> sense = reads.reverse_complement(calls.strand < 0)
        >>> bool((sg.orient(sense).strand >= 0).all())
        True
    """
    confidence = real_number("confidence", confidence, 0.5, 1)
    found, model = Borrowed.of(reads).only_letters(), resolve_model(model)
    found.expect(DNA, "orienting")
    texts = found.texts
    with Progress(progress, "orienting", "reads", len(texts)) as advance:
        calls = call_strands(texts, model, pool, confidence, workers(threads, advance))
    names = None if isinstance(texts, tuple) or not texts.has_names else texts.names_only()
    return replace(calls, name_records=names, left_out=found.left_out)
