"""Options and checks that several commands share."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import click

from ..errors import SeqgrainError

if TYPE_CHECKING:
    from ..files.formats import PathLike
    from ..files.left_out import LeftOut
    from ..files.sources import Files

FILE = click.Path(dir_okay=False, allow_dash=True, readable=False, path_type=Path)
SOURCE = click.Path(allow_dash=True, readable=False, path_type=Path)


def choice(literal: object) -> click.Choice[str]:
    """The values of one of the types in choices.py."""
    return click.Choice(get_args(literal))


class Sectioned(click.Option):
    """An option that help lists under a heading of its own, after the common ones."""

    def __init__(self, *names: Any, section: str, **settings: Any):
        super().__init__(*names, **settings)
        self.section = section


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for option in self.get_params(ctx):
            if record := option.get_help_record(ctx):
                sections.setdefault(getattr(option, "section", "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


reading_option = partial(click.option, cls=Sectioned, section="Reading the input")
study_option = partial(click.option, cls=Sectioned, section="For studies of the method")
chain_option = partial(click.option, cls=Sectioned, section="For a Markov chain")


def together[F: Callable[..., Any]](*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def split(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """Lets a list be given by repeating an option, or with commas."""
    return [part.strip() for value in values for part in value.split(",")]


def files(*paths: Path) -> Files:
    """The files that paths, folders and patterns name."""
    from ..files.sources import expand

    return expand(paths)


def _reference(
    _context: click.Context, _option: click.Parameter, paths: tuple[Path, ...]
) -> Files | None:
    return files(*paths) if paths else None


output = click.option("-o", "--output", type=FILE, default="-", help="Where to write.")
seed = click.option("--seed", type=int, default=0, help="One seed gives one result.")
threads = click.option("-t", "--threads", type=click.IntRange(1), help="All cores by default.")
running = together(
    threads,
    click.option("--progress/--no-progress", default=None, help="By default, on a terminal."),
)
reading = together(
    reading_option(
        "--alphabet", help="dna, protein or the letters; judged from the data by default."
    ),
    reading_option(
        "--species", multiple=True, callback=split, help="Compare only these rows, as in hg38,mm10."
    ),
    reading_option("--pairs", is_flag=True, help="FASTA records are consecutive pairs."),
    reading_option(
        "--reference",
        type=SOURCE,
        multiple=True,
        callback=_reference,
        help="The genome, for SAM or PAF that needs it.",
    ),
    reading_option(
        "--primary-only/--all-alignments",
        default=True,
        help="Leave out or keep secondary alignments, duplicates and reads that failed QC.",
    ),
    reading_option(
        "--min-mapq",
        type=click.IntRange(0, 255),
        help="Leave out reads mapped less surely.  [default: 1, or 0 with --all-alignments]",
    ),
)
one_side = together(
    click.option("--one-target", is_flag=True, help="Pair every query with the one target."),
    click.option("--one-query", is_flag=True, help="Pair every target with the one query."),
)
identity = click.option(
    "--identity",
    type=float,
    help="Rescale the matrix for sequences of this identity, such as 0.7.",
)
gap_costs = together(
    click.option("--gap-open", type=float, help="The cost of a gap's first letter."),
    click.option("--gap-extend", type=float, help="The cost of each further letter."),
)


def _file_identity(path: PathLike, standard: int) -> object:
    """What two names of one file share. `standard` is the descriptor that `-` stands for."""
    with suppress(OSError):
        found = os.fstat(standard) if os.fspath(path) == "-" else os.stat(path)
        return found.st_dev, found.st_ino
    return os.path.realpath(path)


def check_paths(
    inputs: Iterable[Files | Path | str | None], outputs: Iterable[Path | None]
) -> None:
    """Refuses, before any work, an output that would replace an input or another output."""
    from ..files.formats import shown

    given = [path for source in inputs if source for path in getattr(source, "paths", [source])]
    if [*map(os.fspath, given)].count("-") > 1:
        raise SeqgrainError("only one input can be standard input")
    # A terminal or a socket may be both read and written.
    regular = [path for path in given if os.path.isfile(0 if os.fspath(path) == "-" else path)]
    taken = {_file_identity(path, 0): "an input" for path in regular}
    for path in filter(None, outputs):
        own, name = _file_identity(path, 1), "standard output" if path == Path("-") else shown(path)
        if own in taken and own != _file_identity(os.devnull, 1):
            raise SeqgrainError(
                f"{name}: is also {taken[own]}; choose another name for this output"
            )
        if not path.parent.is_dir():
            raise SeqgrainError(
                f"{name}: cannot be written: there is no folder {shown(path.parent)}"
            )
        taken[own] = "another output"


def single_side(one_target: bool, one_query: bool) -> Literal["target", "query"] | None:
    """The side whose one record serves every pair."""
    if one_target and one_query:
        raise click.UsageError("choose one of --one-target and --one-query")
    return "target" if one_target else "query" if one_query else None


def two_sides(paths: tuple[Path, ...], single: str | None) -> tuple[Files, Files]:
    """The targets and the queries. The side without a single record may have several files."""
    if len(paths) < 2:
        raise click.UsageError("give both TARGETS and QUERIES")
    split = -1 if single == "query" else 1
    return files(*paths[:split]), files(*paths[split:])


def also_left_out(left_out: LeftOut) -> str:
    """The end of a summary."""
    return f" Left out {left_out}." if left_out else ""


def say(message: str) -> None:
    click.echo(message, err=True)
