"""Optimal alignments, of one pair or of many."""

from collections.abc import Iterable
from typing import Any

from .._work import Progress, workers
from ..data.alphabets import DNA, PROTEIN
from ..data.reading_sequences import paired
from ..errors import SeqgrainError, one_of, whole_number
from ..files.sources import text_of
from ..matrices.matrix import ScoringMatrix
from .results import Alignment, Alignments

# The bits that the native aligner takes.
ENDS = {"target_start": 1, "target_end": 2, "query_start": 4, "query_end": 8}
MODES = {"global": 0, "semiglobal": 3, "local": 16}


def end_bits(mode: str, free_ends: Iterable[str]) -> int:
    bits = MODES[one_of("mode", mode, MODES)]
    for end in [free_ends] if isinstance(free_ends, str) else free_ends:
        bits |= ENDS[one_of("a free end", end, ENDS)]
    return bits


def checked_band(band: int | None) -> int | None:
    return None if band is None else whole_number("band", band, 0)


def checked_matrix(matrix: ScoringMatrix) -> ScoringMatrix:
    if not isinstance(matrix, ScoringMatrix):
        found = type(matrix).__name__
        raise SeqgrainError(f"expected fit.matrix or another ScoringMatrix, not a {found}")
    return matrix


def align(
    target: Any,
    query: Any,
    matrix: ScoringMatrix,
    mode: str = "global",
    band: int | None = None,
    traceback: bool = True,
    *,
    free_ends: Iterable[str] = (),
) -> Alignment:
    """The best alignment of two sequences, each a str, bytes, Seq or SeqRecord.

    Args:
        mode: "global", "local", or "semiglobal" for the whole query inside the target.
        band: Stay within this many diagonals of those between the two corners. By default the
            band is as wide as it takes to prove the result optimal.
        traceback: False computes only the score.
        free_ends: Those of "target_start", "target_end", "query_start" and "query_end" where
            letters may stay unaligned at no cost.
    """
    ends = 0 if mode == "global" and not free_ends else end_bits(mode, free_ends)
    scoring = checked_matrix(matrix)._scoring
    if type(target) is not str or type(query) is not str:
        target, query = text_of(target, "the target"), text_of(query, "the query")
    hit = scoring.align(target, query, ends, checked_band(band), traceback)
    return Alignment(hit, target, query, traceback)


def align_pairs(
    targets: Any,
    queries: Any,
    matrix: ScoringMatrix,
    mode: str = "global",
    band: int | None = None,
    traceback: bool = True,
    *,
    free_ends: Iterable[str] = (),
    threads: int | None = None,
    progress: bool | None = None,
) -> Alignments:
    """Aligns each target with its query, as `align` does, on all cores.

    Each side is a collection of sequences or a path. A bare sequence serves every pair.
    """
    scoring, ends = checked_matrix(matrix)._scoring, end_bits(mode, free_ends)
    sides = paired(targets, queries)
    if matrix._letters == PROTEIN:
        sides[0].expect(PROTEIN, "the matrix")
    with Progress(progress, "aligning", "pairs", max(map(len, sides))) as tell:
        hits = scoring.align_all(
            (sides[0].texts, sides[1].texts),
            ends,
            checked_band(band),
            traceback,
            workers(threads, tell),
        )
    return Alignments(hits, sides, traceback, matrix._letters == DNA)
