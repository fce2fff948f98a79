"""`seqgrain align`."""

from pathlib import Path
from typing import Any

import click

import seqgrain as sg

from .. import choices
from . import options, scoring
from .options import SOURCE, also_left_out, check_paths, say


@click.command(cls=options.Command)
@click.argument("paths", metavar="TARGETS QUERIES...", type=SOURCE, nargs=-1, required=True)
@scoring.options
@click.option(
    "--mode",
    type=options.choice(choices.Mode),
    default="global",
    help="Both sequences whole, their best parts, or the whole query inside the target.",
)
@scoring.free_ends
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
    strand: choices.Strand | None,
    mode: choices.Mode,
    free_ends: list[choices.FreeEnd],
    one_target: bool,
    one_query: bool,
    format: str | None,
    output: Path,
    band: int | None,
    threads: int | None,
    progress: bool | None,
    **scores: Any,
) -> None:
    """Align record n of TARGETS with record n of QUERIES.

    Each is FASTA, FASTQ, SAM or BAM. Several files of queries count as one; with --one-query, the
    last file is the query and those before it are the targets.
    """
    from .._tables import counted
    from ..aligning.encoders import hit_format
    from ..aligning.files import align_files
    from ..data.alphabets import DNA
    from ..data.reading_sequences import Borrowed

    choice = scoring.MatrixChoice(**scores)
    single = options.single_side(one_target, one_query)
    targets, queries = options.two_sides(paths, single)
    check_paths([targets, queries, choice.matrix], [output])
    format = hit_format(output, format)

    def align_batch(first: Borrowed, second: Borrowed) -> sg.Alignments:
        matrix = choice.suited_to(first, second)
        return sg.align_pairs(
            first,
            second,
            matrix,
            mode,
            band,
            traceback=format != "scores",
            free_ends=free_ends,
            strand=strand or ("both" if matrix.coding.letters == DNA else "+"),
            threads=threads,
            progress=False,
        )

    if choice.matrix:
        choice.suited_to()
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
    turned = f"; {totals.reversed:,} on the minus strand" if totals.reversed else ""
    say(f"Aligned {pairs} under {choice}, with {sg.simd_level()}{turned}; {proof}.{left_out}")


COMMANDS = (align,)
