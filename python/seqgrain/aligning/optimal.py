"""Optimal alignments, of one pair or of many."""

from collections.abc import Iterable
from functools import cache
from typing import get_args

from .. import _native
from .._work import Progress, workers
from ..choices import FreeEnd, Mode, Strand
from ..data.alphabets import DNA, PROTEIN
from ..data.reading_sequences import Borrowed, Paired
from ..errors import SeqgrainError, one_of, whole_number
from ..files.sources import SequenceLike, SequenceSource, text_of
from ..matrices.matrix import MatrixLike, ScoringMatrix, as_matrix
from .results import Alignment, Alignments


@cache
def compiled_mode(mode: Mode, free_ends: tuple[str, ...]) -> _native.Mode:
    free = {one_of("a free end", end, get_args(FreeEnd)) for end in free_ends}
    inside_target = one_of("mode", mode, get_args(Mode)) == "semiglobal"
    return _native.Mode(
        local=mode == "local",
        target_start=inside_target or "target_start" in free,
        target_end=inside_target or "target_end" in free,
        query_start="query_start" in free,
        query_end="query_end" in free,
    )


def listed_ends(free_ends: FreeEnd | Iterable[FreeEnd]) -> tuple[FreeEnd, ...]:
    return (free_ends,) if isinstance(free_ends, str) else tuple(free_ends)


def check_strand(strand: Strand, matrix: ScoringMatrix) -> None:
    if one_of("strand", strand, get_args(Strand)) != "+" and matrix.coding.letters != DNA:
        raise SeqgrainError("only nucleotides have strands, and this matrix is not for them")


def _mode(mode: Mode, free_ends: FreeEnd | Iterable[FreeEnd]) -> _native.Mode:
    return compiled_mode(mode, listed_ends(free_ends))


_GLOBAL = _mode("global", ())


def align(
    target: SequenceLike,
    query: SequenceLike,
    matrix: MatrixLike,
    mode: Mode = "global",
    band: int | None = None,
    traceback: bool = True,
    *,
    free_ends: FreeEnd | Iterable[FreeEnd] = (),
    strand: Strand = "+",
) -> Alignment:
    """Finds the best alignment of two sequences.

    Args:
        target: The first sequence, which a CIGAR takes as the reference.
        query: The second sequence.
        matrix: A `ScoringMatrix`, a name such as "BLOSUM62" or "+2/-3", a path, or a Biopython
            array.
        mode: "global" aligns both sequences whole, "local" their best parts, and "semiglobal" the
            whole query inside the target.
        band: A fixed half-width, in letters. By default the band is whatever proves the result
            optimal.
        traceback: False gives only the score, which is faster.
        free_ends: The ends at which gaps cost nothing: any of "target_start", "target_end",
            "query_start" and "query_end".
        strand: The query as it is given, "+"; its reverse complement, "-"; or the better of "both".

    Returns:
        The score, the CIGAR and the aligned rows. Printing it shows them.

    Raises:
        SeqgrainError: If a letter is not in the matrix, or the pair is too large.

    Examples:
        >>> hit = sg.align("HEAGAWGHEE", "PAWHEAE", "BLOSUM62", mode="local")
        >>> hit.score, hit.rows
        (17.0, ('HEA', 'HEA'))
    """
    if type(target) is not str or type(query) is not str:
        target, query = text_of(target, "the target"), text_of(query, "the query")
    if strand != "+":
        pair = Borrowed((target,)), Borrowed((query,))
        return align_pairs(
            *pair, matrix, mode, band, traceback, free_ends=free_ends, strand=strand
        )[0]
    band = None if band is None else whole_number("band", band, 0)
    ends = _GLOBAL if mode == "global" and free_ends == () else _mode(mode, free_ends)
    hit = as_matrix(matrix).compiled.align(target, query, ends, band, traceback)
    return Alignment(hit, target, query, traceback)


def align_pairs(
    targets: SequenceSource,
    queries: SequenceSource,
    matrix: MatrixLike,
    mode: Mode = "global",
    band: int | None = None,
    traceback: bool = True,
    *,
    free_ends: FreeEnd | Iterable[FreeEnd] = (),
    strand: Strand = "+",
    threads: int | None = None,
    progress: bool | None = None,
) -> Alignments:
    """Aligns each target with its query, as `align` does, but many times faster.

    Args:
        targets: Files or a collection of sequences, or one bare sequence to serve every pair.
        queries: The same, with as many sequences as `targets` unless one side is bare.
        matrix: A `ScoringMatrix`, a name such as "BLOSUM62" or "+2/-3", a path, or a Biopython
            array.
        mode: "global" aligns both sequences whole, "local" their best parts, and "semiglobal" the
            whole query inside the target.
        band: A fixed half-width, in letters. By default the band is whatever proves the result
            optimal.
        traceback: False gives only the score, which is faster.
        free_ends: The ends at which gaps cost nothing: any of "target_start", "target_end",
            "query_start" and "query_end".
        strand: The query as it is given, "+"; its reverse complement, "-"; or the better of "both".
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The alignments, in order.

    Raises:
        SeqgrainError: If the sides differ in number, a letter is not in the matrix, or a pair is
            too large.

    Examples:
        >>> hits = sg.align_pairs("GATTACA", ["GATTACA", "GATACA"], "+2/-3")
        >>> hits.scores.tolist(), hits.cigars
        ([14.0, 5.0], ['7=', '2=1D4='])
    """
    scores, ends = as_matrix(matrix), _mode(mode, free_ends)
    check_strand(strand, scores)
    sides = Paired.of(targets, queries)
    if scores.coding.letters == PROTEIN:
        sides.targets.expect(PROTEIN, "the matrix")
    with Progress(progress, "aligning", "pairs", len(sides)) as advance:
        hits = scores.compiled.align_all(
            sides.targets.texts,
            sides.queries.texts,
            workers(threads, advance),
            mode=ends,
            band=None if band is None else whole_number("band", band, 0),
            traceback=traceback,
            strand=strand,
        )
    return Alignments(
        hits, sides, traceback, nucleotides=scores.coding.letters == DNA, stranded=strand != "+"
    )
