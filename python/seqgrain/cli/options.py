"""Options and checks that several commands share."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from ..errors import SeqgrainError

F = TypeVar("F", bound=Callable[..., Any])
FILE = click.Path(dir_okay=False, allow_dash=True, readable=False, path_type=Path)


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def split(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """Lets a list be given by repeating an option, or with commas."""
    return [part.strip() for value in values for part in value.split(",")]


output = click.option("-o", "--output", type=FILE, default="-", help="Where to write.")
seed = click.option("--seed", type=int, default=0, help="One seed gives one result.")
running = together(
    click.option("-t", "--threads", type=click.IntRange(1), help="All cores by default."),
    click.option("--progress/--no-progress", default=None, help="By default, on a terminal."),
)
reading = together(
    click.option(
        "--alphabet", help="dna, protein or the letters; judged from the data by default."
    ),
    click.option(
        "--species", multiple=True, callback=split, help="Compare only these rows, as in hg38,mm10."
    ),
    click.option("--pairs", is_flag=True, help="FASTA records are consecutive pairs."),
    click.option("--reference", type=FILE, help="The genome, for SAM or PAF that needs it."),
    click.option("--primary-only/--all-alignments", default=True, help="Of mapped reads."),
)
one_side = together(
    click.option("--one-target", is_flag=True, help="Pair every query with the one target."),
    click.option("--one-query", is_flag=True, help="Pair every target with the one query."),
)
gap_costs = together(
    click.option("--gap-open", type=float, help="The cost of a gap's first letter."),
    click.option("--gap-extend", type=float, help="The cost of each further letter."),
)


def check_paths(inputs: Iterable[Path | str | None], outputs: Iterable[Path | None]) -> None:
    """Refuses, before any work, an output that would replace an input or another output."""
    given = [Path(path) for path in inputs if path]
    if given.count(Path("-")) > 1:
        raise SeqgrainError("only one input can be standard input")
    taken = {os.path.realpath(path): "an input" for path in given if path.is_file()}
    for path in filter(None, outputs):
        if Path("-") in given and path.is_file() and os.path.samestat(os.fstat(0), path.stat()):
            taken[os.path.realpath(path)] = "an input"
        real = "-" if path == Path("-") else os.path.realpath(path)
        if real in taken and real != os.devnull:
            raise SeqgrainError(
                f"{path}: is also {taken[real]}; choose another name for this output"
            )
        if real != "-" and not path.parent.is_dir():
            raise SeqgrainError(f"{path}: cannot be written: there is no folder {path.parent}")
        taken[real] = "another output"


def single_side(one_target: bool, one_query: bool) -> int | None:
    """0 or 1 if the targets' or the queries' one record serves every pair."""
    if one_target and one_query:
        raise click.UsageError("choose one of --one-target and --one-query")
    return 0 if one_target else 1 if one_query else None


def say(message: str) -> None:
    click.echo(message, err=True)
