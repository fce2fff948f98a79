"""`seqgrain align`."""

from pathlib import Path

import click

import seqgrain as sg

from .. import choices
from . import options
from .options import SOURCE, also_left_out, check_paths, say


@click.command(cls=options.Command)
@click.argument("paths", metavar="TARGETS QUERIES...", type=SOURCE, nargs=-1, required=True)
@click.option(
    "-m",
    "--matrix",
    help="A file, or a name such as HOXD70.  [default: +2/-3, or BLOSUM62 for proteins]",
)
@click.option("--match", type=float, help="In place of a matrix, the score of a match.")
@click.option("--mismatch", type=float, help="The score of a mismatch, such as -3.")
@click.option(
    "--strand",
    type=options.choice(choices.Strand),
    help="The strands of each query to try.  [default: both, or + for proteins]",
)
@options.gap_costs
@options.identity
@click.option(
    "--mode",
    type=options.choice(choices.Mode),
    default="global",
    help="Both sequences whole, their best parts, or the whole query inside the target.",
)
@click.option(
    "--free-ends",
    multiple=True,
    callback=options.split,
    help="Any of target_start, target_end, query_start and query_end.",
)
@click.option(
    "--band",
    type=click.IntRange(0, 2**62),
    help="A fixed half-width. By default the band is whatever proves the result optimal.",
)
@options.one_side
@click.option(
    "--format",
    type=options.choice(choices.HitFormat),
    help="By default the output's suffix decides, or else table. pairwise is for reading, and "
    "scores skips the traceback.",
)
@options.output
@options.running
def align(
    paths: tuple[Path, ...],
    matrix: str | None,
    match: float | None,
    mismatch: float | None,
    strand: choices.Strand | None,
    gap_open: float | None,
    gap_extend: float | None,
    identity: float | None,
    mode: choices.Mode,
    free_ends: list[choices.FreeEnd],
    one_target: bool,
    one_query: bool,
    format: str | None,
    output: Path,
    band: int | None,
    threads: int | None,
    progress: bool | None,
) -> None:
    """Align record n of TARGETS with record n of QUERIES.

    Each is FASTA, FASTQ, SAM or BAM. Several files of queries count as one; with --one-query, the
    last file is the query and those before it are the targets.
    """
    from .._tables import counted
    from ..aligning.defaults import default_matrix
    from ..aligning.encoders import hit_format
    from ..aligning.files import align_files
    from ..data.alphabets import DNA
    from ..data.reading_sequences import Borrowed, guess_alphabet
    from ..files.formats import shown

    if matrix and (match is not None or mismatch is not None):
        raise click.UsageError("give either --matrix, or --match and --mismatch")
    single = options.single_side(one_target, one_query)
    targets, queries = options.two_sides(paths, single)
    check_paths([targets, queries, matrix], [output])
    format = hit_format(output, format)
    chosen: list[tuple[sg.ScoringMatrix, str]] = []

    def choose(scores: sg.ScoringMatrix, name: str) -> None:
        chosen.append(
            (scores, name)
            if identity is None
            else (scores.rescale(identity), f"{name} at {identity:.0%} identity")
        )

    def align_batch(first: Borrowed, second: Borrowed) -> sg.Alignments:
        # A pipe can be read only once, so a default matrix waits for the first batch.
        if not chosen:
            choose(
                *default_matrix(
                    guess_alphabet(first, second),
                    match=match,
                    mismatch=mismatch,
                    gap_open=gap_open,
                    gap_extend=gap_extend,
                )
            )
        scores = chosen[0][0]
        return sg.align_pairs(
            first,
            second,
            scores,
            mode,
            band,
            traceback=format != "scores",
            free_ends=free_ends,
            strand=strand or ("both" if scores.coding.letters == DNA else "+"),
            threads=threads,
            progress=False,
        )

    if matrix:
        choose(sg.ScoringMatrix.load(matrix, gap_open, gap_extend), shown(matrix))
    writer = sg.Writer(output, format, threads=threads)
    totals = align_files(
        targets, queries, align_batch, writer, single=single, threads=threads, progress=progress
    )
    proof = (
        f"{totals.unproven:,} not proven optimal in this band"
        if totals.unproven
        else "proven optimal"
    )
    pairs, left_out = counted(totals.pairs, "pair"), also_left_out(totals.left_out)
    scores, name = chosen[0]
    gaps = (
        ""
        if scores.separate_insertions
        else f" and gap costs {scores.gap_open:g}, {scores.gap_extend:g}"
    )
    turned = f"; {totals.reversed:,} on the minus strand" if totals.reversed else ""
    say(f"Aligned {pairs} under {name}{gaps}, with {sg.simd_level()}{turned}; {proof}.{left_out}")


COMMANDS = (align,)
