"""The hits of a search."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from .. import _native
from .._arrays import Floats, Integers, frozen
from .._tables import counted
from ..data.reading_sequences import Paired
from ..errors import SeqgrainError
from ..files.formats import PathLike
from ..files.writer import Encoder
from .encoders import Hits, Identities, search_encoder, search_format
from .results import Alignments

# A square table with more cells than this would take gigabytes.
MOST_TABLE_CELLS = 100_000_000


@dataclass(frozen=True, eq=False, repr=False)
class SearchHits(Alignments):
    """Alignments in order of their queries, and for each query from the highest score down.

    Beside the formats of `Alignments`, they are saved in BLAST's tabular format, "blast", and as
    the table of `identity_table`, "identities". In identities and mismatches, a degenerate letter
    matches those that it stands for.

    Attributes:
        has_evalues: Whether the search was local, under scores that have local statistics.
        is_one_set: Whether the targets were searched against each other.

    Examples:
        >>> hits = sg.search({"a": "GATTACA", "b": "GATACA"}, ["GATTACA"], "+2/-3", mode="global")
        >>> hits.to_dict()["target"], hits.mismatches.tolist()
        (['a', 'b'], [0, 1])
        >>> hits.save("hits.m8")
    """

    _hits: _native.Hits
    _sides: Paired
    has_evalues: bool = field(kw_only=True)
    is_one_set: bool = field(kw_only=True)

    def __repr__(self) -> str:
        queries, targets = len(self._sides.queries), counted(len(self._sides.targets), "target")
        return f"<SearchHits: {counted(len(self), 'hit')} of {queries:,} queried, in {targets}>"

    @cached_property
    def target_indices(self) -> Integers:
        """Each hit's place among the targets, counted from 0."""
        return frozen(self._hits.target_indices(), np.int64)

    @cached_property
    def query_indices(self) -> Integers:
        """Each hit's place among the queries."""
        return frozen(self._hits.query_indices(), np.int64)

    @cached_property
    def mismatches(self) -> Integers:
        """Each hit's columns that are not matches, gaps included."""
        return frozen(self._hits.mismatches(), np.int64)

    @cached_property
    def evalues(self) -> Floats:
        """The hits as good that random targets would give the query, on average."""
        return self._significance("evalues")

    @cached_property
    def bit_scores(self) -> Floats:
        """The scores on a scale that is the same for every matrix."""
        return self._significance("bits")

    @cached_property
    def missed_queries(self) -> Integers:
        """The places of the queries that are in none of these hits."""
        is_missed = np.ones(len(self._sides.queries), bool)
        is_missed[self.query_indices] = False
        if self.is_one_set:
            is_missed[self.target_indices] = False
        return frozen(np.flatnonzero(is_missed), np.int64)

    def _significance(self, name: Literal["evalues", "bits"]) -> Floats:
        if not self.has_evalues:
            raise SeqgrainError(
                "only a local search has E-values and bit scores, and only under scores that have "
                "local statistics"
            )
        return frozen(self._hits.significance()[name])

    def identity_table(self) -> Floats:
        """The identity of each query, in rows, with each target.

        Returns:
            NaN where a pair has no hit. For one set it is symmetric, with 1 on the diagonal.

        Raises:
            SeqgrainError: If it would have more than 100 million cells.
        """
        shape = len(self._sides.queries), len(self._sides.targets)
        if shape[0] * shape[1] > MOST_TABLE_CELLS:
            raise SeqgrainError(
                f"a table of {shape[0]:,} by {shape[1]:,} identities is beyond the limit of "
                f"{MOST_TABLE_CELLS:,} cells; list the hits instead"
            )
        table = np.full(shape, np.nan)
        table[self.query_indices, self.target_indices] = self.identities
        if self.is_one_set:
            table[self.target_indices, self.query_indices] = self.identities
            np.fill_diagonal(table, 1)
        return table

    def named_identities(self) -> Identities:
        """For seqgrain's own use: `identity_table`, with the names of its rows and columns."""
        sides = self._sides.targets, self._sides.queries
        targets, queries = (side.named_records.names() for side in sides)
        return Identities(targets, queries, self.identity_table())

    @cached_property
    def _places(self) -> tuple[Integers, Integers]:
        return self.target_indices, self.query_indices

    def _select(self, places: Integers) -> SearchHits:
        return replace(self, _hits=self._hits.select(places))

    def encoder(self, path: PathLike, format: str | None, threads: int | None) -> Encoder[Hits]:
        """For seqgrain's own use: what `Writer` needs to write hits to a path."""
        return search_encoder(
            path,
            search_format(path, format),
            threads,
            nucleotides=self.nucleotides,
            evalues=self.has_evalues,
        )

    def to_dict(self) -> dict[str, Any]:
        """The columns of `seqgrain search`. A side without names gives its indices instead."""
        columns = {"target": self.target_indices, "query": self.query_indices} | super().to_dict()
        columns["mismatches"] = self.mismatches
        return columns | (
            {"evalue": self.evalues, "bit_score": self.bit_scores} if self.has_evalues else {}
        )
