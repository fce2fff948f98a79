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
        real = "-" if path == Path("-") else os.path.realpath(path)
        if real in taken and real != os.devnull:
            raise SeqgrainError(
                f"{path}: is also {taken[real]}; choose another name for this output"
            )
        if real != "-" and not path.parent.is_dir():
            raise SeqgrainError(f"{path}: cannot be written: there is no folder {path.parent}")
        taken[real] = "another output"


def say(message: str) -> None:
    click.echo(message, err=True)
