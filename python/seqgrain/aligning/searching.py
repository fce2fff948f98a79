"""Each query's best hits among many targets."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from .. import _native
from .._work import Progress, spread, workers
from ..choices import FreeEnd, Mode, Strand
from ..data.alphabets import DNA, PROTEIN
from ..data.reading_sequences import Borrowed, Paired, Texts
from ..errors import SeqgrainError, real_number, whole_number
from ..files.left_out import NOTHING
from ..files.sources import SequenceSource
from ..matrices.matrix import MatrixLike, ScoringMatrix, as_matrix
from .criteria import Criteria
from .hits import SearchHits
from .optimal import check_strand, compiled_mode, listed_ends
from .search_space import SearchSpace

if TYPE_CHECKING:
    from concurrent.futures import Executor

USUAL_EVALUE = 10
# An executor gets the queries in at most this many jobs, since each job carries the targets.
MOST_JOBS = 32


@dataclass(frozen=True)
class _Job:
    """All that a search needs, in a form that can be sent to another process."""

    targets: Texts
    queries: Texts | None
    matrix: ScoringMatrix
    mode: Mode
    free_ends: tuple[FreeEnd, ...]
    strand: Strand
    criteria: Criteria
    threads: int | None

    def run(self, queries: range, advance: Callable[[int], None] | None = None) -> _native.Hits:
        return _native.search(
            self.targets,
            self.queries,
            workers(self.threads, advance),
            start=queries.start,
            stop=queries.stop,
            scoring=self.matrix.compiled,
            mode=compiled_mode(self.mode, self.free_ends),
            strand=self.strand,
            traceback=True,
            criteria=self.criteria,
        )

    def pairs(self, queries: range) -> int:
        """For a progress bar."""
        if self.queries is not None:
            return len(queries) * len(self.targets)
        return len(queries) * (2 * len(self.targets) - queries.start - queries.stop - 1) // 2


def search(
    targets: SequenceSource,
    queries: SequenceSource | None,
    matrix: MatrixLike,
    mode: Mode = "local",
    top: int | None = 10,
    max_evalue: float | None = USUAL_EVALUE,
    min_identity: float | None = None,
    strand: Strand = "both",
    *,
    max_mismatches: int | None = None,
    free_ends: FreeEnd | Iterable[FreeEnd] = (),
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> SearchHits:
    """Finds each query's best hits among all the targets.

    It is exact: every pair is aligned, or ruled out by a proven bound. A pair's one hit is its
    optimal alignment, on the better strand. Equal scores go in the order of the targets.

    Args:
        targets: Files, a collection of sequences, or one bare sequence.
        queries: The same. With None, the targets are searched against each other, each pair once:
            the query is the earlier sequence, or in semiglobal mode the shorter, and a pair is kept
            if it is among the best of either.
        matrix: A `ScoringMatrix`, a name such as "BLOSUM62" or "+2/-3", a path, or a Biopython
            array.
        mode: "global" aligns both sequences whole, "local" their best parts, and "semiglobal" the
            whole query inside the target.
        top: The most hits for each query, among those that pass the filters. None keeps them all.
        max_evalue: In local mode, the highest E-value that is kept, or None for no limit.
        min_identity: The lowest share of a hit's columns that must be matches, such as 0.97.
        strand: For nucleotides, the query as it is given, "+"; its reverse complement, "-"; or the
            better of "both".
        max_mismatches: The most columns that are not matches, gaps included. A degenerate letter
            matches those that it stands for, but a target's N matches only N.
        free_ends: The ends at which gaps cost nothing: any of "target_start", "target_end",
            "query_start" and "query_end".
        executor: Runs parts of the queries as separate jobs, in other processes or on a cluster.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The hits, by query and then best first.

    Raises:
        SeqgrainError: If a letter is not in the matrix, a pair is too large, or E-values are asked
            for under scores that have no local statistics.

    Examples:
        >>> hits = sg.search(["TTTTTTTT", "CCTGTAATCGG"], "GATTRCA", "+2/-3", "semiglobal", top=1)
        >>> hits.target_indices.tolist(), hits.strands, hits.mismatches.tolist()
        ([1], ['-'], [0])
    """
    scores, ends = as_matrix(matrix), listed_ends(free_ends)
    compiled_mode(mode, ends)
    nucleotides = scores.coding.letters == DNA
    strand = "+" if strand == "both" and not nucleotides else strand
    check_strand(strand, scores)
    if mode != "local" and max_evalue not in (None, USUAL_EVALUE):
        raise SeqgrainError("only local alignments have E-values; filter by identity or mismatches")
    max_evalue = None if max_evalue == np.inf else max_evalue
    first = Borrowed.of(targets, takes_bare=True)
    second = (
        replace(first, left_out=NOTHING)
        if queries is None
        else Borrowed.of(queries, takes_bare=True)
    )
    if scores.coding.letters == PROTEIN:
        for side in [first] if queries is None else [first, second]:
            side.expect(PROTEIN, "the matrix")
    criteria = replace(
        Criteria.none(scores, len(second)),
        top=None if top is None else whole_number("top", top, 1),
        min_identity=None
        if min_identity is None
        else real_number("min_identity", min_identity, 0, 1),
        max_mismatches=None
        if max_mismatches is None
        else whole_number("max_mismatches", max_mismatches, 0, 2**32 - 1),
    )
    space, measure = None, partial(SearchSpace.of, first, second, scores, strand, threads)
    if mode == "local" and max_evalue is None:
        with suppress(SeqgrainError):
            space = measure()
    elif mode == "local" and max_evalue is not None:
        space, max_evalue = measure(), real_number("max_evalue", max_evalue, 0)
        criteria = replace(criteria, least_scores=space.least_scores(max_evalue))
    job = _Job(
        first.texts,
        None if queries is None else second.texts,
        scores,
        mode,
        ends,
        strand,
        criteria,
        threads,
    )
    hits = _run(job, len(second), executor, progress)
    if space:
        found = hits.scores()
        evalues = space.evalues(found, hits.query_indices())
        hits = hits.with_significance(evalues=evalues, bits=space.gumbel.bits(found))
        if max_evalue is not None and (evalues > max_evalue).any():
            hits = hits.select(np.flatnonzero(evalues <= max_evalue))
    return SearchHits(
        hits,
        Paired(first, second),
        True,
        nucleotides=nucleotides,
        stranded=True,
        has_evalues=space is not None,
        is_one_set=queries is None,
    )


def _run(job: _Job, queries: int, executor: Executor | None, progress: bool | None) -> _native.Hits:
    with Progress(progress, "searching", "pairs", job.pairs(range(queries))) as advance:
        if executor is None:
            return job.run(range(queries), advance)
        size = max(1, -(-queries // MOST_JOBS))
        parts = [range(start, min(start + size, queries)) for start in range(0, queries, size)]
        found = []
        for part, hits in zip(parts, spread(executor, job.run, parts), strict=True):
            found.append(hits)
            advance(job.pairs(part))
    hits = _native.Hits.join(found)
    return _best_of_either(hits, job.criteria.top) if job.queries is None else hits


def _best_of_either(hits: _native.Hits, top: int | None) -> _native.Hits:
    """A sequence of one set has hits in several jobs, each of which kept only its own best."""
    if top is None:
        return hits
    queries, targets = hits.query_indices(), hits.target_indices()
    owners = np.concatenate([queries, targets])
    order = np.lexsort((*np.tile([targets, queries, -hits.scores()], 2), owners))
    ranks = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return hits.select(np.unique(order[ranks < top] % max(len(hits), 1)))
