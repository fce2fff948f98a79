"""`seqgrain kmers` and `seqgrain fit-strands`."""

from pathlib import Path
from typing import Any

import click

import seqgrain as sg

from .. import choices
from . import options
from .options import FILE, SOURCE, also_left_out, check_paths, say


@click.command(cls=options.Command)
@click.argument("sequences", type=SOURCE, nargs=-1, required=True)
@click.option("-k", type=int, default=7, help="From 1 to 14.")
@click.option("--canonical", is_flag=True, help="Count each k-mer with its reverse complement.")
@options.output
@options.running
def kmers(sequences: tuple[Path, ...], output: Path, **keywords: Any) -> None:
    """Count the k-mers of FASTA, FASTQ, SAM or BAM, and list those seen."""
    from .._tables import counted
    from ..files.formats import choose_dialect

    files = options.files(*sequences)
    check_paths([files], [output])
    dialect = choose_dialect(output)
    counts = sg.count_kmers(files, **keywords)
    counts.save(output, dialect, threads=keywords["threads"])
    say(f"Counted {counted(counts.total, f'{counts.k}-mer')}.{also_left_out(counts.left_out)}")


@click.command("fit-strands", cls=options.Command)
@click.argument("transcripts", type=SOURCE, nargs=-1, required=True)
@click.option("-o", "--output", type=FILE, required=True, help="Save the model here.")
@click.option(
    "--group-by",
    metavar="KEY",
    help="Hold out together the transcripts with one KEY=value in their headers.",
)
@options.chain_option(
    "--chain", is_flag=True, help="Fit a Markov chain, as the next options imply."
)
@options.chain_option(
    "--select", is_flag=True, help="Choose the order and pseudocount on held-out data."
)
@options.chain_option("--order", type=int, help="6 by default.")
@options.chain_option("--pseudocount", type=float, help="0.01 by default, or 25 to interpolate.")
@options.chain_option(
    "--smoothing",
    type=options.choice(choices.Smoothing),
    help="How the pseudocount is used; add by default.",
)
@options.chain_option("--error-rate", type=float, help="Train on copies with sequencing errors.")
@options.seed
@options.running
def fit_strands(
    transcripts: tuple[Path, ...],
    output: Path,
    group_by: str | None,
    chain: bool,
    select: bool,
    seed: int,
    threads: int | None,
    progress: bool | None,
    **for_chain: Any,
) -> None:
    """Train a model for `orient` on sense TRANSCRIPTS: by default, the codon model."""
    from ..files.formats import shown
    from ..files.output import is_standard_output
    from ..strands.files import check_name

    files = options.files(*transcripts)
    check_paths([files], [output])
    check_name(output)
    sequences = sg.read_sequences(files)
    shared: dict[str, Any] = {
        "groups": sequences.field(group_by) if group_by else None,
        "seed": seed,
        "threads": threads,
        "progress": progress,
    }
    given = {name: value for name, value in for_chain.items() if value is not None}
    model: sg.MarkovChain | sg.StrandModel
    if select:
        given = {
            name + "s": [value] for name, value in given.items() if name in ("order", "pseudocount")
        } | {name: value for name, value in given.items() if name in ("smoothing", "error_rate")}
        selection = sg.select_markov(sequences, **given, **shared)
        model = selection.chain
        click.echo(selection, err=is_standard_output(output))
    elif chain or given:
        model = sg.fit_markov(sequences, **given, **shared)
    else:
        model = sg.fit_strand_model(sequences, **shared)
    model.save(output)
    say(f"Saved {repr(model).strip('<>')} to {shown(output)}.{also_left_out(sequences.left_out)}")


COMMANDS = kmers, fit_strands
