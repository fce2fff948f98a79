"""One alignment, and a batch of them."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats, Integers, Selection, frozen, selected
from .._tables import NOTEBOOK_ROWS, Tabular, as_html, counted
from ..data.aligned import AlignedPairs
from ..data.reading_sequences import Paired
from ..errors import SeqgrainError
from ..files.background import ALL
from ..files.formats import PathLike
from ..files.left_out import LeftOut
from ..files.sources import Text
from ..files.writer import Encoder, Writable
from .encoders import Hits, hit_encoder, hit_format

_SPANS = "target_start", "target_end", "query_start", "query_end"
# The columns in a printed line, as in BLAST, and the lines that a notebook shows.
_LINE, _NOTEBOOK_LINES = 60, 81


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Alignment:
    """An alignment of `target[target_start:target_end]` with `query[query_start:query_end]`.

    On the "-" strand, it is the reverse complement of that part of the query that is aligned.
    Without traceback only `score`, `optimal` and `strand` are known, and the rest raise
    `SeqgrainError`.
    """

    _hit: _native.Hit
    _target: Text
    _query: Text
    _traced: bool

    def __init__(self, hit: _native.Hit, target: Text, query: Text, traced: bool) -> None:
        # A frozen dataclass's own would take longer than aligning a short pair.
        fields = self.__dict__
        fields["_hit"], fields["_traced"] = hit, traced
        fields["_target"], fields["_query"] = target, query

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alignment) and (self._hit, self._traced) == (
            other._hit,
            other._traced,
        )

    def __hash__(self) -> int:
        return hash((self._hit.score, self._hit.cigar))

    @property
    def _path(self) -> _native.Hit:
        _require_traceback(self._traced)
        return self._hit

    @property
    def score(self) -> float:
        """In the matrix's units."""
        return self._hit.score

    @property
    def optimal(self) -> bool:
        """Whether it is proven that no alignment scores more."""
        return self._hit.optimal

    @property
    def strand(self) -> Literal["+", "-"]:
        """The strand of the query that is aligned."""
        return "-" if self._hit.reversed else "+"

    @property
    def cigar(self) -> str:
        """Runs of =, X, I and D, with the target as the reference."""
        return (self._hit if self._traced else self._path).cigar

    @property
    def target_start(self) -> int:
        """The target's first aligned position, counted from 0."""
        return self._path.target_start

    @property
    def target_end(self) -> int:
        """The position after its last."""
        return self._path.target_end

    @property
    def query_start(self) -> int:
        """The query's first aligned position, counted from 0."""
        hit = self._path
        return len(self._query) - hit.query_end if hit.reversed else hit.query_start

    @property
    def query_end(self) -> int:
        """The position after its last."""
        hit = self._path
        return len(self._query) - hit.query_start if hit.reversed else hit.query_end

    @property
    def identity(self) -> float:
        """Matches over all columns, gaps included."""
        return self._path.identity

    @property
    def rows(self) -> tuple[str, str]:
        """The aligned parts in upper case, with gaps."""
        target, query = self._path.rows(self._target, self._query)
        return target, query

    def to_dict(self) -> dict[str, Any]:
        """The values of one line of `seqgrain align`, without the names."""
        traced = (*_SPANS, "identity", "cigar") if self._traced else ()
        return {name: getattr(self, name) for name in ("score", "optimal", *traced, "strand")}

    def __repr__(self) -> str:
        parts = [f"score={self.score:.10g}"]
        if self._traced:
            cigar = self.cigar if len(self.cigar) <= 40 else self.cigar[:37] + "..."
            parts.append(f"cigar={cigar!r}")
        if self._hit.reversed:
            parts.append("strand='-'")
        return f"<{type(self).__name__}: {', '.join(parts)}, optimal={self.optimal}>"

    def __str__(self) -> str:
        """The rows, sixty columns to a line, with positions counted from 1."""
        if not self._traced:
            return repr(self)
        proof = "" if self.optimal else ", not proven optimal"
        strand = ", minus strand" if self._hit.reversed else ""
        lines = [f"score {self.score:.10g}, identity {self.identity:.1%}{strand}{proof}"]
        runs = re.findall(r"(\d+)(.)", self.cigar)
        marks = "".join({"=": "|", "X": "."}.get(op, " ") * int(length) for length, op in runs)
        rows, done = self.rows, [self.target_start, self._hit.query_start]
        digits = len(str(max(self.target_end, self.query_end)))
        for start in range(0, len(marks), _LINE):
            lines.append("")
            for side, name in enumerate(("target", "query ")):
                part = rows[side][start : start + _LINE]
                first, done[side] = done[side] + 1, done[side] + len(part) - part.count("-")
                last = done[side]
                if side and self._hit.reversed:
                    first, last = (len(self._query) + 1 - place for place in (first, last))
                lines.append(f"{name} {first:{digits}} {part} {last}")
            lines.insert(-1, (" " * (digits + 8) + marks[start : start + _LINE]).rstrip())
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        lines = str(self).splitlines()
        shown = [*lines[:_NOTEBOOK_LINES], "..."] if len(lines) > _NOTEBOOK_LINES else lines
        return "<pre>" + escape("\n".join(shown)) + "</pre>"


@dataclass(frozen=True, eq=False, repr=False)
class PosteriorAlignment(Alignment):
    """The alignment with the most pairs expected to be right.

    Attributes:
        confidence: For each column, the probability that its letters pair or, in a gap, that
            its letter pairs with nothing.
        log_odds: In bits, that the sequences are related, summed over all alignments.
    """

    confidence: Floats
    log_odds: float

    def to_dict(self) -> dict[str, Any]:
        """The values of an `Alignment`, with `log_odds` and `confidence`."""
        return super().to_dict() | {"log_odds": self.log_odds, "confidence": self.confidence}


@dataclass(frozen=True, eq=False, repr=False)
class Alignments(Sequence[Alignment], Tabular, Writable):
    """A batch of alignments. An index gives one `Alignment`; a slice or a mask, a smaller batch.

    They are saved as a "table", as "scores" alone, as "pairwise" text to read, or as "paf", "sam",
    "bam", "maf", "axt", "fasta" or "stockholm". Where the name says none, that is a table.

    Attributes:
        nucleotides: Whether the matrix was for nucleotides, as SAM needs.
        stranded: Whether the queries' other strand was tried, so that tables show the strand.

    Examples:
        >>> hits = sg.align_pairs("GATTACA", {"same": "GATTACA", "short": "GAT"}, "+2/-3")
        >>> good = hits[hits.identities > 0.9]
        >>> good.to_dict()["query"]
        ['same']
        >>> good.save("good.sam")
    """

    _hits: _native.Hits
    _sides: Paired
    _traced: bool
    nucleotides: bool = field(kw_only=True)
    stranded: bool = field(kw_only=True)

    def __len__(self) -> int:
        return len(self._hits)

    @overload
    def __getitem__(self, index: int) -> Alignment: ...
    @overload
    def __getitem__(self, index: Selection) -> Self: ...
    def __getitem__(self, index: int | Selection) -> Alignment | Alignments:
        if not isinstance(index, int | np.integer):
            return self._select(selected(index, len(self)))
        at = range(len(self))[operator.index(index)]
        targets, queries = self._places
        target, query = self._sides.targets.text(targets[at]), self._sides.queries.text(queries[at])
        return Alignment(self._hits.hit(at), target, query, self._traced)

    def _select(self, places: Integers) -> Alignments:
        return replace(self, _hits=self._hits.select(places), _sides=self._sides.select(places))

    @cached_property
    def _places(self) -> tuple[Integers, Integers]:
        """Each alignment's place among the targets, and among the queries."""
        places, targets, queries = np.arange(len(self)), self._sides.targets, self._sides.queries
        return np.minimum(places, len(targets) - 1), np.minimum(places, len(queries) - 1)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alignments | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Alignments: {counted(len(self), 'pair')}, {self.optimal.sum():,} proven optimal>"

    @cached_property
    def scores(self) -> Floats:
        """Each alignment's score."""
        return frozen(self._hits.scores())

    @cached_property
    def optimal(self) -> NDArray[np.bool_]:
        """Whether each is proven optimal."""
        return frozen(self._hits.optimal(), bool)

    @cached_property
    def strands(self) -> list[str]:
        """Each alignment's strand of its query: "+" or "-"."""
        return ["-" if reversed else "+" for reversed in self._hits.reversed().tolist()]

    @cached_property
    def cigars(self) -> list[str]:
        """Each alignment's CIGAR."""
        _require_traceback(self._traced)
        return self._hits.cigars()

    @cached_property
    def coordinates(self) -> Integers:
        """For each pair: the target's start and end, then the query's."""
        _require_traceback(self._traced)
        spans, reversed = self._hits.spans(), self._hits.reversed()
        if reversed.any():
            lengths, start, end = (
                self._sides.queries.lengths[self._places[1]],
                spans["query_start"],
                spans["query_end"],
            )
            spans["query_start"] = np.where(reversed, lengths - end, start)
            spans["query_end"] = np.where(reversed, lengths - start, end)
        return frozen(np.column_stack([spans[name] for name in _SPANS]), np.int64)

    @cached_property
    def identities(self) -> Floats:
        """Each alignment's matches over all its columns, gaps included."""
        _require_traceback(self._traced)
        return frozen(self._hits.identities())

    @property
    def left_out(self) -> LeftOut:
        """What the files of the sequences held beside them."""
        return self._sides.left_out

    def to_pairs(self) -> AlignedPairs:
        """The gapped rows with their names and coordinates, as `fit_matrix` takes them."""
        _require_traceback(self._traced)
        targets, queries = self._sides.targets.records, self._sides.queries.records
        run = _native.HitRun(self._hits, targets=targets, queries=queries, start=0, size=ALL)
        return AlignedPairs(run.blocks(), self.left_out)

    def runs(self, size: int) -> Iterator[_native.HitRun]:
        """For seqgrain's own use: runs of alignments that each make about `size` bytes of text."""
        targets, queries = self._sides.targets.named_records, self._sides.queries.named_records
        start = 0
        while start < len(self):
            run = _native.HitRun(
                self._hits, targets=targets, queries=queries, start=start, size=size
            )
            start += len(run)
            yield run

    def pairwise(self) -> Iterator[str]:
        """Each alignment as text to read, under the names of its sequences."""
        sides = (side.named_records.names() for side in (self._sides.targets, self._sides.queries))
        targets, queries = sides
        for hit, target, query in zip(self, *self._places, strict=True):
            yield f"target {targets[target]}, query {queries[query]}\n{hit}\n\n"

    def encoder(self, path: PathLike, format: str | None, threads: int | None) -> Encoder[Hits]:
        """For seqgrain's own use: what `Writer` needs to write alignments to a path."""
        chosen = hit_format(path, format, "table" if self._traced else "scores")
        _require_traceback(self._traced or chosen == "scores")
        return hit_encoder(
            path, chosen, threads, nucleotides=self.nucleotides, stranded=self.stranded
        )

    def to_dict(self) -> dict[str, Any]:
        """The columns of `seqgrain align`, with names where the sequences have them."""
        columns: dict[str, Any] = {}
        sides = self._sides.targets, self._sides.queries
        for title, side, places in zip(("target", "query"), sides, self._places, strict=True):
            if names := side.names:
                columns[title] = [names[place] for place in places.tolist()]
        columns |= {"score": self.scores, "optimal": self.optimal}
        if self._traced:
            columns |= dict(zip(_SPANS, self.coordinates.T, strict=True))
            columns |= {"identity": self.identities, "cigar": self.cigars}
        return columns | ({"strand": self.strands} if self.stranded else {})

    def _repr_html_(self) -> str:
        return as_html(self[:NOTEBOOK_ROWS].to_dict(), rows=len(self))


def _require_traceback(traced: bool) -> None:
    if not traced:
        raise SeqgrainError("only scores were computed; align with traceback=True")
