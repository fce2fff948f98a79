"""`seqgrain orient` and `seqgrain strandedness`."""

from functools import partial
from pathlib import Path

import click

import seqgrain as sg

from .. import choices
from . import options
from .options import FILE, SOURCE, check_paths, say

pair_option = partial(click.option, cls=options.Sectioned, section="For pairs")
model_option = click.option(
    "-m", "--model", type=FILE, help="From fit-strands; by default the bundled model."
)


@click.command(cls=options.Command)
@click.argument("reads", type=SOURCE, nargs=-1, required=True)
@options.output
@click.option(
    "--format", type=options.choice(choices.SequenceFormat), help="By default, as the name says."
)
@model_option
@click.option(
    "--adapt/--no-adapt",
    default=True,
    help="Learn the library's kind, primers, tails and direction, or call each read alone.",
)
@click.option(
    "--confidence",
    type=click.FloatRange(0.5, 1),
    default=0.9,
    help="A read less sure than this is undecided, and is left as it is.",
)
@click.option("--undecided", type=FILE, help="Send the undecided reads here instead.")
@click.option("--mark", is_flag=True, help="Tag each read: or:A:+ sense, - flipped, ? undecided.")
@click.option("--table", type=FILE, help="Write each read's call and evidence here.")
@click.option("--summary", type=FILE, help="Write what was learnt and called here, as JSON.")
@click.option(
    "--pool",
    is_flag=True,
    help=(
        "Let overlapping reads share evidence. It holds all reads in memory, and can "
        "overrule a true antisense read."
    ),
)
@pair_option("--mates", type=SOURCE, multiple=True, help="The second read of each pair.")
@pair_option(
    "--layout",
    type=options.choice(choices.Layout),
    default="auto",
    help="Without --mates, whether mates follow their reads; auto goes by their names.",
)
@pair_option("--mates-output", type=FILE, help="By default, mates follow their reads.")
@pair_option("--undecided-mates", type=FILE, help="The same, for the undecided pairs.")
@options.running
def orient(
    reads: tuple[Path, ...],
    output: Path,
    format: choices.SequenceFormat | None,
    model: Path | None,
    adapt: bool,
    confidence: float,
    mark: bool,
    pool: bool,
    mates: tuple[Path, ...],
    layout: choices.Layout,
    mates_output: Path | None,
    threads: int | None,
    progress: bool | None,
    **other_outputs: Path | None,
) -> None:
    """Turn RNA, cDNA or amplicon READS to the sense strand. They are FASTA, FASTQ, SAM or BAM.

    The mates of an antisense pair are swapped, so that its first read is sense.
    """
    from .._work import workers
    from ..files.formats import shown
    from ..strands.deciding import Caller
    from ..strands.inputs import Inputs
    from ..strands.orienting import resolve_model
    from ..strands.reads import Outputs, orient_files

    inputs = Inputs(options.files(*reads), options.files(*mates) if mates else None, layout)
    outputs = Outputs(reads=output, mates=mates_output, **other_outputs)
    if mates and layout != "auto":
        raise click.UsageError("choose one of --mates and --layout")
    if outputs.undecided_mates and not outputs.undecided:
        raise click.UsageError("--undecided-mates needs --undecided")
    check_paths([inputs.reads, inputs.mates, model], [Path(path) for path in outputs if path])
    caller = Caller(
        model=resolve_model(model), pool=pool, confidence=confidence, how=workers(threads)
    )
    summary = orient_files(
        inputs,
        outputs,
        caller,
        adapt=adapt,
        mark=mark,
        format=format,
        threads=threads,
        progress=progress,
    )
    apart = outputs.undecided
    say(summary.describe(f"written to {shown(apart)}" if apart else "left as they were"))


@click.command(cls=options.Command)
@click.argument("reads", type=SOURCE)
@click.argument("mates", type=SOURCE, required=False)
@model_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the summary.")
@options.threads
def strandedness(
    reads: Path, mates: Path | None, model: Path | None, as_json: bool, threads: int | None
) -> None:
    """Say whether an RNA-seq library is forward, reverse or unstranded, from its READS alone.

    The first line is the verdict, or "unknown". The options that match it follow.
    """
    import json

    first, second = options.files(reads), options.files(mates) if mates else None
    check_paths([first, second, model], [])
    found = sg.infer_strandedness(first, second, model=model, threads=threads)
    click.echo(json.dumps(found.to_dict(), indent=2) if as_json else found)


COMMANDS = orient, strandedness
