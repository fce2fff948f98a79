"""`seqgrain fit`, `seqgrain train` and `seqgrain export`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import seqgrain as sg

from . import options
from .options import FILE, check_paths, say

if TYPE_CHECKING:
    from ..fitting.result import MatrixFit

_EXPORTS = ["ncbi", "emboss", "parasail", "last", "lastz", "minimap2"]


def _folds(_context: click.Context, _option: click.Parameter, value: str) -> int | str:
    return int(value) if value.isdecimal() else value


_shared = options.together(
    click.option("-o", "--output", type=FILE, help="Save the matrix here."),
    click.option(
        "--format",
        type=click.Choice(["seqgrain", *_EXPORTS]),
        default="seqgrain",
        help="Of the saved matrix; all but ours are rounded.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the summary."),
    click.option("--report", type=FILE, help="Write a self-contained HTML page here."),
    click.option("--criterion", type=click.Choice(["bic", "aic", "cv", "pooling"]), default="bic"),
    click.option("--background", type=click.Choice(["observed", "uniform"]), default="observed"),
    click.option(
        "--overdispersion/--no-overdispersion",
        default=True,
        help="Allow for columns that are not independent.",
    ),
    click.option(
        "--symmetry",
        type=click.Choice(["symmetric", "strand", "asymmetric"]),
        default="symmetric",
        help="strand suits genomes, and asymmetric suits sequencing errors.",
    ),
    click.option("--folds", default="5", callback=_folds, help="For cv: a number, or loo."),
    click.option("--shrink", type=float, help="For proteins, the weight of BLOSUM62."),
    options.reading,
    options.seed,
    options.running,
)


def _save(matrix: sg.ScoringMatrix, output: Path, format: str) -> None:
    if export := matrix.save(output, format):
        say(f"Exported for {format}: {export.loss}.")


def _run(
    work: Callable[..., MatrixFit],
    inputs: list[Path | None],
    output: Path | None,
    format: str,
    as_json: bool,
    report: Path | None,
    **keywords: Any,
) -> None:
    import json

    from .._output import write_text
    from ..errors import optional_module
    from ..reports import summary

    check_paths([*inputs, keywords["reference"]], [output, report])
    if report:
        optional_module("matplotlib", "--report", "matplotlib")
    if format != "seqgrain" and not output:
        raise click.UsageError("--format needs -o, to say where the matrix goes")
    found = work(**keywords)
    text = json.dumps(summary.record(found), indent=2) if as_json else summary.text(found)
    if output:
        _save(found.matrix, output, format)
    if report:
        found.report(report)
    if Path("-") in (output, report):
        say(text)
    else:
        write_text("-", text + "\n")


@click.command()
@click.argument("alignments", type=FILE, nargs=-1, required=True)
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

    def work(symmetry: str, seed: int, **rest: Any) -> MatrixFit:
        if not terms:
            return sg.fit_matrix(list(alignments), symmetry=symmetry, seed=seed, **rest)
        if symmetry != "symmetric":
            raise click.UsageError("--terms fits symmetric models only")
        return sg.fit_terms(list(alignments), terms, **rest)

    _run(work, list(alignments), **keywords)


@click.command()
@click.argument("targets", type=FILE)
@click.argument("queries", type=FILE, required=False)
@_shared
@options.one_side
@click.option("--max-iterations", type=int, default=100)
def train(
    targets: Path, queries: Path | None, one_target: bool, one_query: bool, **keywords: Any
) -> None:
    """Learn a scoring matrix from unaligned pairs.

    Record n of TARGETS is paired with record n of QUERIES. A single file is a set of homologues,
    or alignments to realign.
    """
    from ..aligning.files import only_record

    def work(**rest: Any) -> MatrixFit:
        sides: list[Any] = [targets, queries]
        if (single := options.single_side(one_target, one_query)) is not None:
            if not queries:
                raise click.UsageError("--one-target and --one-query need two files")
            sides[single] = only_record(sides[single]).text(0).encode()
        return sg.train_matrix(*sides, **rest)

    _run(work, [targets, queries], **keywords)


@click.command()
@click.argument("matrix")
@click.option("--format", type=click.Choice(["seqgrain", *_EXPORTS]), required=True)
@options.gap_costs
@options.output
def export(
    matrix: str, format: str, gap_open: float | None, gap_extend: float | None, output: Path
) -> None:
    """Convert a MATRIX, by file or by name, for another tool."""
    check_paths([matrix], [output])
    _save(sg.ScoringMatrix.load(matrix, gap_open, gap_extend), output, format)


COMMANDS = fit, train, export
