"""`seqgrain fit`, `seqgrain train` and `seqgrain export`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import seqgrain as sg

from .. import choices
from . import options
from .options import FILE, SOURCE, check_paths, say

if TYPE_CHECKING:
    from ..files.formats import PathLike
    from ..files.sources import Files
    from ..fitting.result import MatrixFit


def _folds(_context: click.Context, _option: click.Parameter, value: str) -> int | str:
    return int(value) if value.isdecimal() else value


_shared = options.together(
    click.option("-o", "--output", type=FILE, help="Save the matrix here."),
    click.option(
        "--format",
        type=options.choice(choices.MatrixFormat),
        help="Of the saved matrix; all but ours are rounded. By default the suffix decides.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the summary."),
    click.option("--report", type=FILE, help="Write a self-contained HTML page here."),
    click.option(
        "--symmetry",
        type=options.choice(choices.Symmetry),
        default="symmetric",
        help="strand suits genomes, and asymmetric suits sequencing errors.",
    ),
    options.identity,
    options.running,
    options.reading,
    options.study_option(
        "--criterion",
        type=options.choice(choices.Criterion),
        default="bic",
        help="What compares the ways to group the pairs.",
    ),
    options.study_option(
        "--background",
        type=options.choice(choices.Background),
        default="observed",
        help="The letter frequencies of unrelated sequences.",
    ),
    options.study_option(
        "--overdispersion/--no-overdispersion",
        default=True,
        help="Allow for columns that are not independent.",
    ),
    options.study_option("--folds", default="5", callback=_folds, help="For cv: a number, or loo."),
    options.study_option("--shrink", type=float, help="For proteins, the weight of BLOSUM62."),
    options.study_option("--seed", type=int, default=0, help="For the resamples of pooling."),
)


def _save(matrix: sg.ScoringMatrix, output: Path, format: choices.MatrixFormat | None) -> None:
    if export := matrix.save(output, format):
        say(f"Exported for {export.format}: {export.loss}.")


def _run(
    work: Callable[..., MatrixFit],
    inputs: list[Files],
    output: Path | None,
    format: choices.MatrixFormat | None,
    as_json: bool,
    report: Path | None,
    identity: float | None,
    **keywords: Any,
) -> None:
    import json

    from ..files.output import is_standard_output, write_files
    from ..fitting.describing import record
    from ..matrices.matrix import matrix_format

    check_paths([*inputs, keywords["reference"]], [output, report])
    if report:
        from ..reports.document import check_page_name

        check_page_name(report)
    if format not in (None, "seqgrain") and not output:
        raise click.UsageError("--format needs -o, to say where the matrix goes")
    if identity is not None and not output:
        raise click.UsageError("--identity needs -o, to say where the rescaled matrix goes")
    format = matrix_format(output or "-", format)
    found = work(**keywords)
    text = json.dumps(record(found.findings), indent=2) if as_json else str(found)
    contents: dict[PathLike, str | bytes] = {}
    matrix = found.matrix if identity is None else found.matrix.rescale(identity)
    export = None if format == "seqgrain" else matrix.export(format)
    if output:
        contents[output] = export.file_text if export else matrix.to_json()
    if report:
        contents[report] = found.report()
    takes_standard_output = any(map(is_standard_output, contents))
    write_files(contents if takes_standard_output else contents | {"-": text + "\n"})
    if takes_standard_output:
        say(text)
    if identity is not None:
        say(f"The saved matrix is rescaled to {identity:.1%} identity.")
    if export:
        say(f"Exported for {export.format}: {export.loss}.")


@click.command(cls=options.Command)
@click.argument("alignments", type=SOURCE, nargs=-1, required=True)
@_shared
@click.option(
    "--terms",
    multiple=True,
    callback=options.split,
    help="Fit an additive model of these properties, as in transition,has_c.",
)
def fit(alignments: tuple[Path, ...], terms: list[str], **keywords: Any) -> None:
    """Fit a scoring matrix to alignments.

    ALIGNMENTS are aligned FASTA, MAF, AXT, SAM, BAM, PAF, Stockholm, Clustal or PHYLIP.
    """

    files = options.files(*alignments)

    def work(symmetry: choices.Symmetry, seed: int, **rest: Any) -> MatrixFit:
        if not terms:
            return sg.fit_matrix(files, symmetry=symmetry, seed=seed, **rest)
        if symmetry != "symmetric":
            raise click.UsageError("--terms fits symmetric models only")
        return sg.fit_terms(files, terms, **rest)

    _run(work, [files], **keywords)


@click.command(cls=options.Command)
@click.argument("paths", metavar="TARGETS [QUERIES]...", type=SOURCE, nargs=-1, required=True)
@_shared
@options.one_side
@click.option("--max-iterations", type=int, default=100, help="The most rounds of training.")
def train(paths: tuple[Path, ...], one_target: bool, one_query: bool, **keywords: Any) -> None:
    """Learn a scoring matrix from unaligned sequences.

    Two files may be two assemblies, a genome and its reads, or pairs in which record n of one goes
    with record n of the other; the summary says which it found. Otherwise each file is a set of
    homologues, or alignments to realign. With --one-target or --one-query, the other side may be
    several files.
    """
    from ..data.reading_sequences import Borrowed, holds_sequences, only_sequence

    single = options.single_side(one_target, one_query)
    sides = [options.files(*paths)]
    if single or len(paths) == 2:
        targets, queries = options.two_sides(paths, single)
        if single or holds_sequences(targets) or holds_sequences(queries):
            sides = [targets, queries]

    def work(**rest: Any) -> MatrixFit:
        sources: list[Any] = list(sides)
        if single:
            one = only_sequence(sides[single == "query"])
            sources[single == "query"] = Borrowed(one.records, one.left_out, bare=True)
        return sg.train_matrix(*sources, **rest)

    _run(work, sides, **keywords)


@click.command(cls=options.Command)
@click.argument("matrix")
@click.option(
    "--format",
    type=options.choice(choices.MatrixFormat),
    help="By default the output's suffix decides.",
)
@options.gap_costs
@options.identity
@options.output
def export(
    matrix: str,
    format: choices.MatrixFormat | None,
    gap_open: float | None,
    gap_extend: float | None,
    identity: float | None,
    output: Path,
) -> None:
    """Convert a MATRIX, by file or by name, for another tool."""
    from ..files.formats import format_of

    if not (format or format_of(output)):
        raise click.UsageError("give --format, or an output whose suffix names one")
    check_paths([matrix], [output])
    scores = sg.ScoringMatrix.load(matrix, gap_open, gap_extend)
    _save(scores if identity is None else scores.rescale(identity), output, format)


COMMANDS = fit, train, export
