"""One alignment, and a batch of them."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats, Integers, frozen, selected
from .._tables import Tabular, counted
from ..data.aligned import AlignedPairs
from ..data.reading_sequences import Borrowed
from ..errors import SeqgrainError
from ..files.background import ALL
from ..files.formats import PathLike
from ..files.left_out import LeftOut
from ..files.writer import Encoder, Writable
from .encoders import Hits, hit_encoder, hit_format

_SPANS = "target_start", "target_end", "query_start", "query_end"
_LINE = 60


@dataclass(frozen=True, repr=False)
class Alignment:
    """An alignment of `target[target_start:target_end]` with `query[query_start:query_end]`.

    The CIGAR uses =, X, I and D, with the target as the reference. `optimal` is True when no
    alignment can score more. Without traceback, only `score` and `optimal` are known.
    """

    # The score, whether it is optimal, the CIGAR, the four coordinates, the matches and the
    # columns. A plain tuple is the quickest thing for a single `align` call to make.
    _hit: tuple[float, bool, str, int, int, int, int, int, int]
    _target: str | bytes = field(compare=False)
    _query: str | bytes = field(compare=False)
    _traced: bool

    @property
    def score(self) -> float:
        return self._hit[0]

    @property
    def optimal(self) -> bool:
        return self._hit[1]

    @property
    def cigar(self) -> str:
        _require_traceback(self._traced)
        return self._hit[2]

    def _number(self, index: int) -> int:
        _require_traceback(self._traced)
        return self._hit[3:][index]

    @property
    def target_start(self) -> int:
        return self._number(0)

    @property
    def target_end(self) -> int:
        return self._number(1)

    @property
    def query_start(self) -> int:
        return self._number(2)

    @property
    def query_end(self) -> int:
        return self._number(3)

    @property
    def identity(self) -> float:
        """Matches over all columns, gaps included."""
        return self._number(4) / max(self._number(5), 1)

    @property
    def rows(self) -> tuple[str, str]:
        """The aligned parts in upper case, with gaps."""
        target, query = self._target[self.target_start :], self._query[self.query_start :]
        return _native.gapped_rows(self.cigar, target, query)

    def to_dict(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in _native.TABLE_HEADER[2 : 10 if self._traced else 4]
        }

    def __repr__(self) -> str:
        parts = [f"score={self.score:.10g}"]
        if self._traced:
            cigar = self.cigar if len(self.cigar) <= 40 else self.cigar[:37] + "..."
            parts.append(f"cigar={cigar!r}")
        return f"<{type(self).__name__}: {', '.join(parts)}, optimal={self.optimal}>"

    def __str__(self) -> str:
        """The rows, sixty columns to a line, with positions counted from 1."""
        if not self._traced:
            return repr(self)
        proof = "" if self.optimal else ", not proven optimal"
        lines = [f"score {self.score:.10g}, identity {self.identity:.1%}{proof}"]
        runs = re.findall(r"(\d+)(.)", self.cigar)
        marks = "".join({"=": "|", "X": "."}.get(op, " ") * int(length) for length, op in runs)
        rows, done = self.rows, [self.target_start, self.query_start]
        digits = len(str(max(self.target_end, self.query_end)))
        for start in range(0, len(marks), _LINE):
            lines.append("")
            for side, name in enumerate(("target", "query ")):
                part = rows[side][start : start + _LINE]
                first, done[side] = done[side] + 1, done[side] + len(part) - part.count("-")
                lines.append(f"{name} {first:{digits}} {part} {done[side]}")
            lines.insert(-1, (" " * (digits + 8) + marks[start : start + _LINE]).rstrip())
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        lines = str(self).splitlines()
        shown = [*lines[:81], "..."] if len(lines) > 81 else lines
        return "<pre>" + escape("\n".join(shown)) + "</pre>"


@dataclass(frozen=True, repr=False)
class PosteriorAlignment(Alignment):
    """The alignment with the most pairs expected to be right.

    Attributes:
        confidence: For each column, the probability that its letters pair or, in a gap, that
            its letter pairs with nothing.
        log_odds: In bits, that the sequences are related, summed over all alignments.
    """

    confidence: Floats = field(compare=False)
    log_odds: float

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"log_odds": self.log_odds, "confidence": self.confidence}


@dataclass(frozen=True, eq=False, repr=False)
class Alignments(Sequence[Alignment], Tabular, Writable):
    """The alignments of a batch, by column. An index makes one `Alignment`; a mask, a list."""

    _hits: _native.Hits
    _sides: tuple[Borrowed, Borrowed]
    _traced: bool
    _nucleotides: bool

    def __len__(self) -> int:
        return len(self._hits)

    @overload
    def __getitem__(self, index: int) -> Alignment: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> list[Alignment]: ...
    def __getitem__(self, index: Any) -> Alignment | list[Alignment]:
        if not isinstance(index, int | np.integer):
            return [self[at] for at in selected(index, len(self)).tolist()]
        at = range(len(self))[operator.index(index)]
        target, query = (side.text(at) for side in self._sides)
        return Alignment(self._hits.hit(at), target, query, self._traced)

    def __repr__(self) -> str:
        return f"<Alignments: {counted(len(self), 'pair')}, {self.optimal.sum():,} proven optimal>"

    @cached_property
    def scores(self) -> Floats:
        return frozen(self._hits.scores())

    @cached_property
    def optimal(self) -> NDArray[np.bool_]:
        return frozen(self._hits.optimal(), bool)

    @cached_property
    def cigars(self) -> list[str]:
        _require_traceback(self._traced)
        return self._hits.cigars()

    @cached_property
    def _numbers(self) -> Integers:
        _require_traceback(self._traced)
        return frozen(self._hits.numbers().reshape(-1, 6), np.int64)

    @property
    def coordinates(self) -> Integers:
        """For each pair: the target's start and end, then the query's."""
        return self._numbers[:, :4]

    @property
    def identities(self) -> Floats:
        return frozen(self._numbers[:, 4] / np.maximum(self._numbers[:, 5], 1))

    def to_pairs(self) -> AlignedPairs:
        """The gapped rows, to count or to save."""
        _require_traceback(self._traced)
        targets, queries = (side.records for side in self._sides)
        run = _native.HitRun(self._hits, targets=targets, queries=queries, start=0, size=ALL)
        return AlignedPairs(run.blocks(), self.left_out)

    @property
    def left_out(self) -> LeftOut:
        """What the files of the sequences held beside them."""
        return self._sides[0].left_out + self._sides[1].left_out

    def runs(self, size: int) -> Iterator[_native.HitRun]:
        """For writers: the alignments in runs that each make about `size` bytes of text."""
        (targets, queries), start = (side.named_records for side in self._sides), 0
        while start < len(self):
            run = _native.HitRun(
                self._hits, targets=targets, queries=queries, start=start, size=size
            )
            start += len(run)
            yield run

    def encoder(self, path: PathLike, format: str | None, threads: int | None) -> Encoder[Hits]:
        """What `Writer` uses to write alignments to a path."""
        chosen = hit_format(path, format, "table" if self._traced else "scores")
        _require_traceback(self._traced or chosen == "scores")
        return hit_encoder(path, chosen, self._nucleotides, threads)

    def to_dict(self) -> dict[str, Any]:
        """The columns of `seqgrain align`, with names where the sequences have them."""
        columns: dict[str, Any] = {}
        for title, side in zip(("target", "query"), self._sides, strict=True):
            if names := side.names:
                columns[title] = names * len(self) if side.bare else names
        columns |= {"score": self.scores, "optimal": self.optimal}
        if self._traced:
            columns |= dict(zip(_SPANS, self.coordinates.T, strict=True))
            columns |= {"identity": self.identities, "cigar": self.cigars}
        return columns


def _require_traceback(traced: bool) -> None:
    if not traced:
        raise SeqgrainError("only scores were computed; align with traceback=True")
