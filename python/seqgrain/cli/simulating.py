"""`seqgrain simulate` and `seqgrain study`."""

from pathlib import Path
from typing import Any

import click

import seqgrain as sg

from .. import choices
from . import options
from .options import FILE, SOURCE, check_paths, say


def _weights(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, float] | None:
    parts = [part.partition("=") for part in options.split(context, option, values)]
    return {name.upper(): click.FLOAT(value, option) for name, _, value in parts} or None


@click.command(cls=options.Command)
@click.option("-n", "--pairs", type=int, default=400, help="How many.")
@click.option("--length", type=int, default=60, help="The letters in each target.")
@click.option(
    "--process",
    type=options.choice(choices.Preset),
    default="two-class",
    help="The preset that the next options change.",
)
@click.option("--survival", type=float, help="The share of aligned letters that match.")
@click.option("--weights", multiple=True, callback=_weights, help="As in AG=8,CT=8; others are 1.")
@click.option("--frequencies", multiple=True, callback=_weights, help="As in A=3,C=2,G=2,T=3.")
@click.option("--insertion-rate", type=float, help="The insertions that start at each letter.")
@click.option("--deletion-rate", type=float, help="The deletions that start at each letter.")
@click.option("--insertion-length", type=float, help="The mean length of an insertion.")
@click.option("--deletion-length", type=float, help="The mean length of a deletion.")
@click.option(
    "--format",
    type=options.choice(choices.AlignedFormat),
    help="By default the output's suffix decides, or else maf.",
)
@click.option("--targets", type=FILE, help="Also write the targets here, unaligned.")
@click.option("--queries", type=FILE, help="Also write the queries here, unaligned.")
@options.output
@options.seed
@options.running
def simulate(
    pairs: int,
    length: int,
    process: choices.Preset,
    format: str | None,
    targets: Path | None,
    queries: Path | None,
    output: Path,
    seed: int,
    threads: int | None,
    progress: bool | None,
    **changes: Any,
) -> None:
    """Simulate pairs of DNA sequences, with their true alignments."""
    from dataclasses import replace

    check_paths([], [output, targets, queries])
    changed = replace(
        sg.Process.named(process),
        **{name: value for name, value in changes.items() if value is not None},
    )
    made = sg.simulate_pairs(pairs, length, changed, seed=seed, threads=threads, progress=progress)
    sides = [(path, side) for path, side in ((targets, "targets"), (queries, "queries")) if path]
    sg.stream(
        [made],
        lambda batch: (batch, *(getattr(batch, side) for _, side in sides)),
        sg.Writer(output, format, threads=threads),
        *(path for path, _ in sides),
        threads=threads,
        progress=False,
    )


@click.command(cls=options.Command)
@click.argument("alignments", type=SOURCE, nargs=-1)
@click.option(
    "--corpora", type=int, help="For each cell of a table: by default 200, or the essay's 16."
)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the tables and figures.",
)
@options.reading
@options.seed
@options.running
def study(
    alignments: tuple[Path, ...], corpora: int | None, output: Path | None, **keywords: Any
) -> None:
    """Measure how far a choice of classes can be trusted.

    With ALIGNMENTS, it simulates from their fit, at sizes around their own. Without, it reruns
    the experiments of the partition essay, and the additive one.
    """
    from .._tables import as_tsv
    from ..files.output import write_files

    reading = {
        name: keywords.pop(name)
        for name in ("alphabet", "species", "pairs", "reference", "primary_only", "min_mapq")
    }
    if not alignments and any(
        reading[name] for name in ("alphabet", "species", "pairs", "reference")
    ):
        raise click.UsageError("--alphabet, --species, --pairs and --reference need ALIGNMENTS")
    if output:
        from ..reports.plots import png

        output.mkdir(parents=True, exist_ok=True)
    if alignments:
        fit = sg.fit_matrix(options.files(*alignments), threads=keywords["threads"], **reading)
        own = max(8, round(fit.columns / fit.design_effect / 60))
        sizes = [size for size in (own // 4, own, 4 * own, 16 * own) if size <= 100_000] or [
            100_000
        ]
        say(f"{fit.counts.describe()}.")
        say(f"Your data is worth about {own:,} simulated pairs of 60 letters.")
        studies = {
            "recovery": sg.study_recovery(
                fit, sizes, ["bic"], 200 if corpora is None else corpora, **keywords
            )
        }
    else:
        studies = sg.study_essay(16 if corpora is None else corpora, **keywords)
    write_files({"-": "\n\n".join(map(str, studies.values())) + "\n"})
    for name, result in studies.items() if output else ():
        write_files(
            {
                f"{output}/{name}.tsv": as_tsv(result.table),
                f"{output}/{name}.png": png(result.plot()),
            }
        )


COMMANDS = simulate, study
