"""`seqgrain align`."""

from pathlib import Path
from typing import Any

import click

import seqgrain as sg

from . import options
from .options import FILE, check_paths, say


def _format_of(output: Path) -> str:
    from .._output import FASTA_SUFFIXES, plain_suffix

    suffix = plain_suffix(output)
    if suffix in (".maf", ".axt", ".csv"):
        raise click.UsageError(f"cannot write {suffix}; choose a --format")
    return (
        "fasta" if suffix in FASTA_SUFFIXES else {".paf": "paf", ".sam": "sam"}.get(suffix, "table")
    )


@click.command()
@click.argument("targets", type=FILE)
@click.argument("queries", type=FILE)
@click.option(
    "-m", "--matrix", required=True, help="A file, or a name such as BLOSUM62, HOXD70 or NUC.4.4."
)
@options.gap_costs
@click.option("--mode", type=click.Choice(["global", "local", "semiglobal"]), default="global")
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
    type=click.Choice(["table", "scores", "paf", "sam", "fasta"]),
    help="By default the output's suffix decides, or else table. scores skips the traceback.",
)
@options.output
@options.running
def align(
    targets: Path,
    queries: Path,
    matrix: str,
    gap_open: float | None,
    gap_extend: float | None,
    mode: str,
    free_ends: list[str],
    one_target: bool,
    one_query: bool,
    format: str | None,
    output: Path,
    **keywords: Any,
) -> None:
    """Align record n of TARGETS with record n of QUERIES."""
    from .._tables import counted
    from ..aligning.files import align_files
    from ..aligning.optimal import end_bits

    check_paths([targets, queries, matrix], [output])
    pairs, unproven = align_files(
        (targets, queries),
        output,
        sg.ScoringMatrix.load(matrix, gap_open, gap_extend),
        ends=end_bits(mode, free_ends),
        format=format or _format_of(output),
        single=options.single_side(one_target, one_query),
        **keywords,
    )
    proof = f"{unproven:,} not proven optimal in this band" if unproven else "proven optimal"
    say(f"Aligned {counted(pairs, 'pair')} with {sg.simd_level()}; {proof}.")


COMMANDS = (align,)
