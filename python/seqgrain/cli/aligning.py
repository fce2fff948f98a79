"""`seqgrain align`."""

from functools import partial
from pathlib import Path

import click

import seqgrain as sg

from .. import choices
from . import options
from .options import SOURCE, also_left_out, check_paths, say


@click.command(cls=options.Command)
@click.argument("paths", metavar="TARGETS QUERIES...", type=SOURCE, nargs=-1, required=True)
@click.option(
    "-m", "--matrix", required=True, help="A file, or a name such as BLOSUM62, HOXD70 or +2/-3."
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
    help="By default the output's suffix decides, or else table. scores skips the traceback.",
)
@options.output
@options.running
def align(
    paths: tuple[Path, ...],
    matrix: str,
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
    from ..aligning.encoders import hit_format
    from ..aligning.files import align_files

    single = options.single_side(one_target, one_query)
    targets, queries = options.two_sides(paths, single)
    check_paths([targets, queries, matrix], [output])
    format = hit_format(output, format)
    align_batch = partial(
        sg.align_pairs,
        matrix=options.load_matrix(matrix, gap_open, gap_extend, identity),
        mode=mode,
        band=band,
        traceback=format != "scores",
        free_ends=free_ends,
        threads=threads,
        progress=False,
    )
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
    say(f"Aligned {pairs} with {sg.simd_level()}; {proof}.{left_out}")


COMMANDS = (align,)
