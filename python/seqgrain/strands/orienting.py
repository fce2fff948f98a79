"""Calls the strand of each read."""

import os
from dataclasses import replace

from .._work import Progress, workers
from ..data.reading_sequences import Borrowed
from ..errors import SeqgrainError, real_number
from ..files.formats import PathLike, names_data, shown
from ..files.sources import SequenceSource
from . import files
from .adaptation import Model
from .bundled import bundled_model
from .calls import StrandCalls
from .codon import StrandModel, restore_strand_model
from .deciding import Caller
from .markov import MarkovChain, restore_chain
from .pairs import Fragments
from .stretches import Weigher


def load_model(path: PathLike) -> MarkovChain | StrandModel:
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


def resolve_model(model: MarkovChain | StrandModel | PathLike | None) -> Model:
    if isinstance(model, str | os.PathLike):
        if names_data(model):
            raise SeqgrainError(f"{shown(model)}: is not a model; pass second reads as mates=")
        return load_model(model)
    if not isinstance(model, MarkovChain | StrandModel | None):
        raise SeqgrainError(f"a model is a MarkovChain, a StrandModel or a path, not {model!r}")
    return bundled_model() if model is None else model


def orient(
    reads: SequenceSource,
    model: MarkovChain | StrandModel | PathLike | None = None,
    pool: bool = False,
    *,
    mates: SequenceSource | None = None,
    adapt: bool = True,
    confidence: float = 0.9,
    threads: int | None = None,
    progress: bool | None = None,
) -> StrandCalls:
    """Tells each RNA, cDNA or amplicon read from its reverse complement.

    Args:
        reads: As for `read_sequences`. Neighbours that are named as mates share their evidence.
        model: A chain, a strand model or a saved one; by default the bundled model.
        pool: Let overlapping reads share evidence. This can overrule a true antisense read.
        mates: The second read of each pair. There is then a call for each pair: its first read's.
        adapt: Learn the library's kind, primers, tails and direction from a sample of its reads.
            Without this, no read's call depends on the others. A chain never adapts.
        confidence: A read less sure than this is undecided; 0.5 calls every read that it can.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        Each read's strand, its probability and the evidence, and what was learnt.

    Raises:
        SeqgrainError: If the input or the model's file is bad, or the mates do not match the reads.

    Examples:
        >>> reads = sg.read_sequences("examples/reads.fa")
        >>> sense = sg.orient(reads).apply(reads)
        >>> bool((sg.orient(sense).strand >= 0).all())
        True
    """
    confidence = real_number("confidence", confidence, 0.5, 1)
    second = None if mates is None else Borrowed.of(mates).only_letters()
    fragments = Fragments.of(Borrowed.of(reads).only_letters(), second)
    with Progress(progress, "orienting", "reads", len(fragments)) as advance:
        caller = Caller(
            model=resolve_model(model),
            pool=pool,
            confidence=confidence,
            how=workers(threads, advance),
        )
        weigher = Weigher[Fragments](caller.model, adapt, caller.how)
        ((_, calls),) = caller.called([fragments], weigher)
    chosen = calls if mates is None else calls[::2]
    return replace(chosen, left_out=calls.left_out, libraries=tuple(weigher.libraries))
