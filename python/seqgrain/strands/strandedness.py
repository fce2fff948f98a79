"""Whether an RNA-seq library is stranded, and which way, from its reads alone."""

from dataclasses import asdict, dataclass, replace
from html import escape
from typing import Any, Literal

import numpy as np

from .. import _native
from .._arrays import Floats
from .._work import workers
from ..data.alphabets import DNA
from ..data.reading_sequences import Borrowed
from ..data.sequences import Sequences
from ..files import sources
from ..files.formats import PathLike
from ..files.left_out import NOTHING, LeftOut
from ..files.sources import Files, SequenceSource
from .adaptation import Adaptation, weigh
from .bundled import BundledModel
from .codon import StrandModel
from .deciding import Caller
from .evidence import Mask
from .genes import Genes
from .inputs import Inputs
from .learning import learn
from .library import FEWEST_READS
from .markov import MarkovChain
from .orienting import resolve_model
from .pairs import Fragments, turned
from .primers import CommonEnds
from .stretches import ALLOWANCE, spread_out
from .tails import WITHOUT_TAILS

Direction = Literal["forward", "reverse", "unstranded", "unknown"]

# Only the first reads are looked at: this many letters, with an allowance for each read.
MOST_LETTERS = 16_000_000
SAMPLE_READS = 2000
CONFIDENCE = 0.9
# For each verdict, where the share of sense calls must lie, and where all its interval must.
RANGES: dict[Direction, tuple[tuple[float, float], tuple[float, float]]] = {
    "forward": ((0.8, 1), (2 / 3, 1)),
    "reverse": ((0, 0.2), (0, 1 / 3)),
    "unstranded": ((0.4, 0.6), (1 / 3, 2 / 3)),
}
STANDARD_ERRORS = 3
# The reads of one gene count as this many at most.
READS_OF_A_GENE = 3
# Marker genes are left out if this many other genes have calls: the probes that deplete rRNA are
# antisense to it, and can get into the library.
GENES_WITHOUT_MARKERS = 200
# The reads must be called this many times as often as the same reads written backwards.
ABOVE_CHANCE = 1.5


@dataclass(frozen=True)
class Strandedness:
    """The result of `infer_strandedness`.

    Attributes:
        verdict: "forward" if first reads are sense, "reverse" if they are antisense, as in dUTP
            libraries, "unstranded", or "unknown".
        sense_share: Of the calls, with no gene counting for more than three. It includes the
            model's errors, so it understates how specific a library is. None without calls.
        interval: Where that share lies, within three standard errors.
        fragments: The pairs, or single reads, that were looked at.
        called: Those whose strand could be told.
        paired: Whether the reads are in pairs.
        reason: Why the verdict is "unknown", or "".
        left_out: What the files held beside the reads that were looked at.
    """

    verdict: Direction
    sense_share: float | None
    interval: tuple[float, float]
    fragments: int
    called: int
    paired: bool
    reason: str = ""
    left_out: LeftOut = NOTHING

    @property
    def options(self) -> dict[str, str]:
        """What to pass to salmon, featureCounts and HISAT2. Empty if the verdict is "unknown"."""
        if self.verdict == "unknown":
            return {}
        salmon, count, hisat2 = {
            "forward": ("SF", 1, "FR"),
            "reverse": ("SR", 2, "RF"),
            "unstranded": ("U", 0, ""),
        }[self.verdict]
        return {
            "salmon": f"--libType {'I' * self.paired}{salmon}",
            "featureCounts": f"-s {count}",
            "HISAT2": hisat2 and f"--rna-strandness {hisat2[: 1 + self.paired]}",
        }

    def __str__(self) -> str:
        noun, which = ("pairs", "first reads") if self.paired else ("reads", "them")
        lines = [self.verdict, f"{self.called:,} of {self.fragments:,} {noun} were called."]
        if self.sense_share is not None:
            low, high = self.interval
            lines[1] += f" {self.sense_share:.0%} of {which} are sense ({low:.0%} to {high:.0%})."
        lines += [f"{tool}: {option or 'no option'}" for tool, option in self.options.items()]
        lines += [f"Left out {self.left_out}."] * bool(self.left_out)
        return "\n".join([*lines, self.reason] if self.reason else lines)

    def to_dict(self) -> dict[str, Any]:
        """The attributes and `options`, as `seqgrain strandedness --json` prints them."""
        return asdict(self) | {"left_out": self.left_out.counts, "options": self.options}

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


def _first_fragments(
    reads: SequenceSource, mates: SequenceSource | None, threads: int | None
) -> Fragments:
    first, second = sources.resolve(reads), None if mates is None else sources.resolve(mates)
    if isinstance(first, Files) and isinstance(second, Files | None):
        batches = Inputs(first, second).batches(threads)
    else:
        both = Fragments.of(Borrowed.of(first), None if second is None else Borrowed.of(second))
        batches = iter([both])
    parts, numbers, starts, count, room = [], [], [], 0, MOST_LETTERS
    for batch in batches:
        sizes = np.cumsum(batch.reads.lengths + ALLOWANCE)
        taken = min(int(np.searchsorted(sizes, room)) + 1, len(batch))
        taken += int(taken - 1 in batch.starts)
        parts.append(Sequences(batch.reads.select(np.arange(taken)).records, batch.reads.left_out))
        numbers.append(batch.numbers[:taken])
        starts.append(batch.starts[batch.starts < taken] + count)
        count, room = count + taken, room - int(sizes[taken - 1] if taken else 0)
        if room <= 0:
            break
    kept = Borrowed.of(Sequences.join(parts)).only_letters()
    return Fragments(kept, np.concatenate(numbers), np.concatenate(starts))


def _sample(reads: Borrowed) -> Borrowed:
    return reads.select(spread_out(0, len(reads), min(len(reads), SAMPLE_READS)))


def _prepared(reads: Borrowed, caller: Caller) -> tuple[Borrowed, Adaptation]:
    """The reads without their adapters, and how to weigh them: by their sequence alone."""
    sample, alone = _sample(reads), Adaptation(tails=WITHOUT_TAILS)
    if len(sample) < FEWEST_READS:
        return reads, alone
    is_marker = np.zeros(len(sample), bool)
    if isinstance(caller.model, BundledModel):
        is_marker = caller.model.survey(sample, caller.how).markers != 0
    others = sample.select(np.flatnonzero(~is_marker))
    inserts = CommonEnds.of(others).inserts(reads) if is_marker.mean() < 0.5 else reads
    if isinstance(caller.model, MarkovChain):
        return inserts, alone
    learnt = learn(_sample(inserts), caller.model, caller.how).adaptation
    return inserts, replace(alone, kind_shares=learnt.kind_shares, doubt=learnt.doubt)


def _interval(share: float, count: float) -> tuple[float, float]:
    """Wilson's."""
    square = STANDARD_ERRORS**2
    middle = (count * share + square / 2) / (count + square)
    half = STANDARD_ERRORS * np.sqrt(count * share * (1 - share) + square / 4) / (count + square)
    return max(float(middle - half), 0), min(float(middle + half), 1)


def _is_above_chance(sample: Borrowed, caller: Caller, adaptation: Adaptation) -> bool:
    """Backwards, a read has the same composition and no meaning."""
    texts = [sample.text(index) for index in range(len(sample))]

    def count_calls(reads: Borrowed) -> int:
        """Marker words never come by chance, and count double."""
        evidence = weigh(reads, caller.model, adaptation, caller.how)
        strand = caller.calls(Fragments.single(reads), evidence).strand
        return int(np.count_nonzero(strand) + evidence.is_marker.sum())

    backwards = Borrowed(tuple(text[::-1] for text in texts))
    return count_calls(sample) > ABOVE_CHANCE * count_calls(backwards)


def _gene_weights(reads: Borrowed, is_marker: Mask) -> Floats:
    """Reads of one gene repeat one mistake, so each gene counts little. Marker reads make none."""
    others = Genes.of(reads.select(np.flatnonzero(~is_marker)))
    weights = np.full(len(reads), float(others.count < GENES_WITHOUT_MARKERS))
    weights[~is_marker] = np.minimum(READS_OF_A_GENE * others.weights, 1)
    return weights


def infer_strandedness(
    reads: SequenceSource,
    mates: SequenceSource | None = None,
    *,
    model: MarkovChain | StrandModel | PathLike | None = None,
    threads: int | None = None,
) -> Strandedness:
    """Tells whether an RNA-seq library is forward, reverse or unstranded, with no reference.

    It reads only the start of a large file: some 40,000 pairs of 100 letters.

    Args:
        reads: As for `read_sequences`: single reads, first reads, or both reads of each pair if
            their names or SAM flags say which is which.
        mates: The second read of each pair. Their names are not compared with the reads'.
        model: As for `orient`.
        threads: All cores by default. The result does not depend on it.

    Returns:
        The verdict, its evidence, and the matching options of salmon, featureCounts and HISAT2.

    Raises:
        SeqgrainError: If the input is bad, or there are not as many mates as reads.

    Examples:
        >>> sg.infer_strandedness("examples/reads.fa").verdict  # three reads are too few
        'unknown'
    """
    how = workers(threads)
    caller = Caller(model=resolve_model(model), pool=False, confidence=CONFIDENCE, how=how)
    fragments = _first_fragments(reads, mates, threads)
    _native.check_read_lengths(fragments.reads.texts)
    fragments.reads.expect(DNA, "strandedness")
    # In a sorted BAM file mates are apart. A file of second reads alone is taken as single reads.
    has_both = bool((fragments.numbers == 1).any() and (fragments.numbers == 2).any())
    as_first_reads = turned(fragments.reads, (fragments.numbers == 2) & has_both)
    texts, adaptation = _prepared(as_first_reads, caller)
    evidence = weigh(texts, caller.model, adaptation, how)
    strand = caller.calls(fragments, evidence).strand
    called = np.flatnonzero((strand != 0) & ~fragments.is_second)
    found = Strandedness(
        verdict="unknown",
        sense_share=None,
        interval=(0.0, 1.0),
        fragments=len(fragments) - len(fragments.starts),
        called=len(called),
        paired=has_both,
        reason="Too few genes were called. More reads, or longer ones, would help.",
        left_out=fragments.reads.left_out,
    )
    if not len(called):
        return found
    weights = _gene_weights(texts.select(called), evidence.is_marker[called])
    share = float(weights @ (strand[called] > 0) / weights.sum())
    low, high = _interval(share, weights.sum())
    found = replace(found, sense_share=share, interval=(low, high))
    if not _is_above_chance(_sample(texts), caller, adaptation):
        return replace(found, reason="The calls are no more than chance gives. Is this coding RNA?")
    for verdict, ((least, most), (lowest, highest)) in RANGES.items():
        if least <= share <= most and lowest <= low and high <= highest:
            return replace(found, verdict=verdict, reason="")
    if high - low < 0.2:
        return replace(found, reason="The library seems partly stranded, or is two libraries.")
    return found
