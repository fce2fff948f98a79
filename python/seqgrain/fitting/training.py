"""Learns a matrix from unaligned sequences."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..choices import Background, Criterion, Folds, Symmetry
from ..data import alphabets
from ..data.reading_alignments import ReadOptions
from ..data.reading_sequences import Paired, guess_alphabet
from ..errors import SeqgrainError, SeqgrainWarning, whole_number
from ..files import sources
from ..files.sources import AlignmentSource, SequenceSource
from .baum_welch import LEAST_ALIGNED, Learnt, aligned_share, learn
from .choosing import choose
from .estimating import estimate
from .evidence import Method
from .findings import Findings, Training
from .genomes import pair_up
from .pairing import Pairing, pairs_within, without_stops
from .result import MatrixFit
from .substitution_types import types_of

# Chance aligns less than this share of the letters of unrelated pairs.
CHANCE_SHARE = 0.005


def train_matrix(
    targets: AlignmentSource,
    queries: SequenceSource | None = None,
    criterion: Criterion = "bic",
    *,
    alphabet: str | None = None,
    symmetry: Symmetry = "symmetric",
    max_iterations: int = 100,
    background: Background = "observed",
    overdispersion: bool = True,
    folds: Folds = 5,
    shrink: float | None = None,
    species: Sequence[str] = (),
    pairs: bool = False,
    reference: SequenceSource | None = None,
    primary_only: bool = True,
    min_mapq: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> MatrixFit:
    """Learns scores and gap costs from unaligned sequences, and chooses classes as in `fit_matrix`.

    It sums over all the plausible alignments of each pair. Overhanging ends and unrelated pairs
    are left out. Two sources of nucleotides that are not paired record by record, such as two
    assemblies or a genome and its reads, are sampled and searched. `fit.training` says what it did.

    Args:
        targets: A genome, the first sequence of each pair, or one bare sequence to serve every
            pair. Without `queries`, it is homologues to pair off, or alignments to realign.
        queries: Another genome, reads, the second sequence of each pair, or one bare sequence.
        criterion: What compares the ways to group the pairs: "bic"; "aic", which keeps more
            classes; "cv", for cross-validation; or "pooling", which joins scores that lie close.
        alphabet: "dna", "protein" or the letters. By default it is judged from the first rows.
        symmetry: Which pairs must score alike. "symmetric" ties AG to GA; "strand" also ties it to
            its complement TC, as suits genomes; "asymmetric" ties none, as suits sequencing errors.
        max_iterations: The most rounds to run.
        background: The letter frequencies of unrelated sequences: those "observed", or "uniform".
        overdispersion: Allows for columns that are not independent. Turn it off only to study the
            plain method.
        folds: For "cv": a number, or "loo" to leave out one alignment at a time.
        shrink: For proteins, the weight of BLOSUM62, from 0 to 1. By default held-out data decides.
        species: Keeps only these rows, in this order. "hg38" also names "hg38.chr1".
        pairs: FASTA records are consecutive pairs, not one multiple alignment.
        reference: The genome, for SAM and PAF whose tags do not spell it out.
        primary_only: Leaves out secondary alignments, duplicates and reads that failed QC.
        min_mapq: Leaves out reads mapped less surely: 1 by default, or 0 without `primary_only`.
        seed: For the resamples of "pooling".
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The matrix, with its classes, intervals and verdict.

    Raises:
        SeqgrainError: If the input is bad, or nothing in it looks related.

    Examples:
        >>> made = sg.simulate_pairs(400)
        >>> fit = sg.train_matrix(made.targets, made.queries)
        >>> fit.converged, len(fit.partition)
        (True, 2)
    """
    whole_number("max_iterations", max_iterations, 1)
    method = Method(criterion, background, overdispersion, folds, seed)
    reading = ReadOptions(species, pairs, reference, primary_only, min_mapq)
    if queries is None:
        source = sources.resolve(targets)
        pairing, name = pairs_within(source, reading), sources.name_of(source)
    elif reading.for_files or reading.pairs:
        raise SeqgrainError(
            "species, pairs, reference and min_mapq apply to one source, not to two"
        )
    else:
        pairing, name = pair_up(targets, queries, alphabet, threads, progress), ""
    sides = pairing.sides
    letters = (
        alphabets.resolve(alphabet) if alphabet else guess_alphabet(sides.targets, sides.queries)
    )
    if letters == alphabets.PROTEIN:
        sides = Paired(without_stops(sides.targets), without_stops(sides.queries))
    types = types_of(letters, symmetry)

    learnt = learn(
        sides,
        types,
        starts=pairing.starts,
        max_iterations=max_iterations,
        threads=threads,
        progress=progress,
    )
    _refuse_if_unrelated(learnt, sides, name)
    training = _account(learnt, pairing, one_source=queries is None)
    counts = replace(learnt.counts, left_out_of_files=sides.left_out)
    choice = choose(counts, types, method, threads)
    return MatrixFit(
        Findings(counts, choice, estimate(counts, choice, shrink), training, name, learnt.feedback)
    )


def _refuse_if_unrelated(learnt: Learnt, sides: Paired, name: str) -> None:
    """Among many unrelated pairs a few always look related, and a fit to those would be noise."""
    place, related = f"{name}: " if name else "", len(np.unique(learnt.related["pair"]))
    if not related:
        which = (
            f"none of the {len(sides):,} pairs looks"
            if len(sides) > 1
            else "the pair does not look"
        )
        raise SeqgrainError(f"{place}no usable columns: {which} related")
    letters = np.minimum(sides.targets.lengths, sides.queries.lengths).sum()
    if learnt.counts.columns < CHANCE_SHARE * letters:
        raise SeqgrainError(
            f"{place}the pairs look unrelated: only {learnt.counts.columns:,.0f} of {letters:,} "
            "letters align; for a genome and its reads, give just two sources, with all the reads "
            "in one file or folder"
        )


def _account(learnt: Learnt, pairing: Pairing, *, one_source: bool) -> Training:
    """It warns if most of the data was left out."""
    sides, sampling = pairing.sides, pairing.sampling
    guides, counts, pairs = learnt.related, learnt.counts, len(sides)
    related, firsts = np.unique(guides["pair"], return_index=True)
    target_lengths, query_lengths = guides["target_length"][firsts], guides["query_length"][firsts]
    # The rest of a sequence that serves every pair is not overhang.
    offered = (target_lengths if len(sides.targets) == pairs else guides["target_letters"]).sum()
    offered += (query_lengths if len(sides.queries) == pairs else guides["query_letters"]).sum()
    aligned = 2 * (counts.columns + counts.ambiguous_columns) + counts.gap_columns
    unrelated = tuple(np.setdiff1d(np.arange(pairs), related).tolist())
    if len(unrelated) > pairs / 2:
        question = (
            "are all the sequences homologues"
            if one_source or sampling
            else "are they in the same order"
        )
        message = f"{len(unrelated):,} of {pairs:,} pairs look unrelated; {question}?"
        warnings.warn(message, SeqgrainWarning, stacklevel=3)
    elif (share := aligned_share(counts.columns, guides)) < LEAST_ALIGNED:
        message = (
            f"only {share:.0%} of the letters align; the pairs may share no more than a tail, an "
            "adapter or a repeat"
        )
        warnings.warn(message, SeqgrainWarning, stacklevel=3)
    return Training(
        converged=learnt.converged,
        iterations=learnt.iterations,
        pairs=pairs,
        unrelated=unrelated,
        reversed=int(guides["reversed"][firsts].sum()),
        overhang=max(0, round(offered - aligned)),
        sampling=sampling,
        in_step=pairing.in_step,
    )
