"""What was called and learnt in a whole run of `orient`, and what would help."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._tables import counted
from ..files.formats import PathLike, choose_format
from ..files.left_out import NOTHING, LeftOut
from ..files.writer import Encoder, Writable
from .library import FEWEST_READS, Library

REASONS = "", "too short", "weak evidence", "conflicting evidence", "non-coding library"
FORMAT_VERSION = 1
# Advice is given if fewer than this share are called.
FEW_CALLS = 0.7
SHOWN_LIBRARIES = 5


@dataclass
class Summary(Writable):
    """Counts are of fragments: a pair is one, and so is a read without a mate.

    Attributes:
        reasons: The number undecided for each reason.
    """

    libraries: Sequence[Library] = ()
    left_out: LeftOut = NOTHING
    is_pooled: bool = False
    pairs: int = 0
    sense: int = 0
    antisense: int = 0
    reasons: dict[str, int] = field(default_factory=lambda: dict.fromkeys(REASONS[1:], 0))

    def count(
        self,
        strand: NDArray[np.int8],
        reason_codes: NDArray[np.uint8],
        read_counts: NDArray[np.uint8],
    ) -> None:
        """The arrays are those of `StrandCalls`."""
        strand, reason_codes = strand[read_counts > 0], reason_codes[read_counts > 0]
        self.pairs += int((read_counts == 2).sum())
        self.sense += int((strand > 0).sum())
        self.antisense += int((strand < 0).sum())
        for code, reason in enumerate(REASONS[1:], 1):
            self.reasons[reason] += int((reason_codes == code).sum())

    @property
    def undecided(self) -> int:
        return sum(self.reasons.values())

    @property
    def total(self) -> int:
        return self.sense + self.antisense + self.undecided

    @property
    def advice(self) -> list[str]:
        """What would help, if few were called."""
        if self.sense + self.antisense >= FEW_CALLS * self.total:
            return []
        library = max(self.libraries, key=lambda own: own.stop - own.start, default=None)
        advice = []
        if self.reasons["too short"] > self.undecided / 2:
            return ["Most undecided reads are too short to score, or are not of ACGT and U."]
        if library is None:
            advice.append("Primers and tails are learnt only by a codon model that may adapt.")
        elif self.total < FEWEST_READS:
            advice.append(f"Give {FEWEST_READS} reads or more together, to learn their library.")
        elif not (library.primer_share or library.tail_share):
            advice.append("No primers or tails were found: if they were trimmed, orient first.")
        if library and library.non_coding:
            return [*advice, "The sequence of non-coding RNA cannot tell its strand; a genome can."]
        if not self.is_pooled:
            advice.append("Where genes have many reads, pooling (--pool) shares their evidence.")
        return [
            *advice,
            "A model trained on this organism's transcripts (fit-strands) may call more.",
            "For a stranded library of short reads, `strandedness` gives the direction of all.",
        ]

    def describe(self, undecided_place: str) -> str:
        """The lines that the command prints."""
        singles = self.total - self.pairs
        nouns = [counted(singles, "read")] * bool(singles or not self.pairs)
        nouns += [counted(self.pairs, "pair")] * bool(self.pairs)
        turned = "flipped" if not self.pairs else "flipped or swapped" if singles else "swapped"
        lines = [
            f"{' and '.join(nouns)}: {self.sense:,} sense, {self.antisense:,} {turned}, "
            f"{self.undecided:,} undecided and {undecided_place}."
            + (f" Left out {self.left_out}." if self.left_out else "")
        ]
        learnt = self.libraries if self.total + self.pairs >= FEWEST_READS else []
        for own in learnt[:SHOWN_LIBRARIES]:
            which = f"Reads {own.start + 1:,} to {own.stop:,}" if len(learnt) > 1 else "The library"
            lines.append(f"{which}: {own}.")
        if len(learnt) > SHOWN_LIBRARIES:
            lines.append(f"--summary lists all {len(learnt):,} runs of reads.")
        return "\n".join([*lines, *self.advice])

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": "seqgrain-orient-summary",
            "version": FORMAT_VERSION,
            "reads": self.total + self.pairs,
            "pairs": self.pairs,
            "sense": self.sense,
            "antisense": self.antisense,
            "undecided": self.undecided,
            "reasons": dict(self.reasons),
            "libraries": [asdict(library) for library in self.libraries],
            "advice": self.advice,
            "left_out": self.left_out.counts,
        }

    def encoder(self, path: PathLike, format: str | None, threads: int | None) -> Encoder[Summary]:
        choose_format(path, format, ["json"], "json")
        return _LastState(self)


class _LastState(Encoder[Summary]):
    """Writes the summary as it stands after the last batch."""

    def __init__(self, summary: Summary):
        self._summary = summary

    def encode(self, batch: Summary) -> Iterator[bytes]:
        return iter(())

    def finish(self) -> Iterator[bytes]:
        yield json.dumps(self._summary.to_dict(), indent=2).encode() + b"\n"
