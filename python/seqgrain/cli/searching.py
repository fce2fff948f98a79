"""`seqgrain search`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import seqgrain as sg

from .. import choices
from . import options, scoring
from .options import SOURCE, also_left_out, check_paths, say


@click.command(cls=options.Command)
@click.argument("paths", metavar="TARGETS [QUERIES]...", type=SOURCE, nargs=-1, required=True)
@scoring.options
@click.option(
    "--mode",
    type=options.choice(choices.Mode),
    help="Both sequences whole, their best parts, or the whole query inside the target.  "
    "[default: local, or global for a table of identities]",
)
@scoring.free_ends
@click.option(
    "--top",
    type=click.IntRange(1, 2**62),
    help="The most hits for each query.  [default: 10, or all for a table of identities]",
)
@click.option("--all", "keeps_all", is_flag=True, help="Keep every hit that passes the filters.")
@click.option("--max-evalue", type=float, default=10, help="For local hits.")
@click.option("--no-evalues", is_flag=True, help="Keep local hits whatever their E-value.")
@click.option("--min-identity", type=float, help="A share of the hit's columns, such as 0.97.")
@click.option(
    "--max-mismatches",
    type=click.IntRange(0, 2**32 - 1),
    help="Gap letters count too. A degenerate letter that matches does not.",
)
@click.option(
    "--format",
    type=options.choice(choices.SearchFormat),
    help="By default the output's suffix decides, or else table. blast is BLAST's tabular format, "
    "and identities a table of all against all.",
)
@options.output
@options.running
def search(
    paths: tuple[Path, ...],
    strand: choices.Strand | None,
    mode: choices.Mode | None,
    free_ends: list[choices.FreeEnd],
    top: int | None,
    keeps_all: bool,
    max_evalue: float,
    no_evalues: bool,
    min_identity: float | None,
    max_mismatches: int | None,
    format: str | None,
    output: Path,
    threads: int | None,
    progress: bool | None,
    **scores: Any,
) -> None:
    """Find each of the QUERIES' best hits among all the TARGETS.

    It is exact, and gives one hit for each pair. Without QUERIES, the targets are searched against
    each other, each pair once. The targets are held in memory, and the queries are streamed.
    """
    import numpy as np

    from .._tables import counted
    from ..aligning.encoders import search_format
    from ..data.reading_sequences import Borrowed

    if keeps_all and top:
        raise click.UsageError("give either --top or --all")
    choice = scoring.MatrixChoice(**scores)
    target_files, query_files = (
        options.files(paths[0]),
        options.files(*paths[1:]) if paths[1:] else None,
    )
    check_paths([target_files, query_files, choice.matrix], [output])
    format = search_format(output, format)
    is_square = format == "identities"
    top = top or (None if keeps_all or is_square else 10)
    if choice.matrix:
        choice.suited_to()
    targets = Borrowed.of(target_files)
    if not len(targets):
        raise sg.SeqgrainError(f"{target_files}: holds no sequences")
    left_out, queries, hits, missed, full = targets.left_out, 0, 0, 0, 0

    def batches() -> Iterator[Borrowed | None]:
        nonlocal left_out
        if query_files is None:
            yield None
            return
        for batch in sg.stream_sequences(query_files, threads=threads):
            left_out += batch.left_out
            if len(batch):
                yield Borrowed(batch.records)
        if not queries:
            raise sg.SeqgrainError(f"{query_files}: holds no sequences")

    with sg.Writer(output, format, threads=threads) as writer:
        for batch in batches():
            found = sg.search(
                targets,
                batch,
                choice.suited_to(targets, *([batch] if batch else [])),
                mode or ("global" if is_square else "local"),
                top,
                None if no_evalues else max_evalue,
                min_identity,
                strand or "both",
                max_mismatches=max_mismatches,
                free_ends=free_ends,
                threads=threads,
                progress=progress,
            )
            writer.write(found)
            queries, hits = queries + len(batch or targets), hits + len(found)
            missed += len(found.missed_queries)
            full += int((np.bincount(found.query_indices) >= top).sum()) if top else 0
    among = f" in {counted(len(targets), 'target')}" if query_files else ""
    cut = f", and {full:,} reached --top {top} and may have more" if full else ""
    say(
        f"Found {counted(hits, 'hit')} of {counted(queries, 'sequence')}{among}, under {choice}; "
        f"{missed:,} had none{cut}.{also_left_out(left_out)}"
    )


COMMANDS = (search,)
