"""A fit from end to end: count, choose, estimate, and leave the judging until it is asked for."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, get_args

from ..choices import Background, Criterion, Folds, Symmetry, TermCriterion
from ..data.reading_alignments import ReadOptions
from ..errors import one_of
from ..files.sources import AlignmentSource, SequenceSource
from .choosing import choose
from .counting import CountOptions, usable_counts
from .counts import SubstitutionCounts
from .estimating import estimate
from .evidence import Method
from .findings import Findings
from .properties import Terms, term_model
from .result import MatrixFit
from .substitution_types import types_of

if TYPE_CHECKING:
    from concurrent.futures import Executor


def fit_matrix(
    source: AlignmentSource | SubstitutionCounts,
    criterion: Criterion = "bic",
    background: Background = "observed",
    overdispersion: bool = True,
    *,
    symmetry: Symmetry = "symmetric",
    folds: Folds = 5,
    shrink: float | None = None,
    alphabet: str | None = None,
    groups: Sequence[Hashable] | None = None,
    species: Sequence[str] = (),
    pairs: bool = False,
    reference: SequenceSource | None = None,
    primary_only: bool = True,
    min_mapq: int | None = None,
    executor: Executor | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> MatrixFit:
    """Fits scores and gap costs, with no more distinct scores than the evidence supports.

    Args:
        source: Alignments, as for `read_alignments`, or their counts.
        criterion: What compares the ways to group the pairs: "bic"; "aic", which keeps more
            classes; "cv", for cross-validation; or "pooling", which joins scores that lie close.
        background: The letter frequencies of unrelated sequences: those "observed", or "uniform".
        overdispersion: Allows for columns that are not independent. Turn it off only to study the
            plain method.
        symmetry: Which pairs must score alike. "symmetric" ties AG to GA; "strand" also ties it to
            its complement TC, as suits genomes; "asymmetric" ties none, as suits sequencing errors.
        folds: For "cv": a number, or "loo" to leave out one alignment at a time.
        shrink: For proteins, the weight of BLOSUM62, from 0 to 1. By default held-out data decides.
        alphabet: "dna", "protein" or the letters. By default it is judged from the first rows.
        groups: A label for each alignment. Those with one label are one unit of evidence. The files
            are then read whole.
        species: Keeps only these rows, in this order. "hg38" also names "hg38.chr1".
        pairs: FASTA records are consecutive pairs, not one multiple alignment.
        reference: The genome, for SAM and PAF whose tags do not spell it out.
        primary_only: Leaves out secondary alignments, duplicates and reads that failed QC.
        min_mapq: Leaves out reads mapped less surely: 1 by default, or 0 without `primary_only`.
        executor: Counts each file as a separate job, in other processes or on a cluster.
        seed: For the resamples of "pooling".
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The matrix, with its classes, intervals and verdict.

    Raises:
        SeqgrainError: If the input is bad, has no aligned letters, or looks unaligned.

    Examples:
        >>> fit = sg.fit_matrix(sg.simulate_pairs(400))
        >>> fit.partition.classes
        (('AC', 'AT', 'CG', 'GT'), ('AG', 'CT'))
        >>> sg.align("GATTACA", "GACTACA", fit.matrix).cigar
        '2=1X4='
    """
    method = Method(criterion, background, overdispersion, folds, seed)
    reading = ReadOptions(species, pairs, reference, primary_only, min_mapq)
    found = usable_counts(
        source, CountOptions(reading, alphabet, groups, executor, threads, progress)
    )
    counts = found.counts
    choice = choose(counts, types_of(counts.alphabet, symmetry), method, threads)
    return MatrixFit(Findings(counts, choice, estimate(counts, choice, shrink), source=found.name))


def fit_terms(
    source: AlignmentSource | SubstitutionCounts,
    terms: Terms | None = None,
    criterion: TermCriterion = "bic",
    background: Background = "observed",
    overdispersion: bool = True,
    *,
    folds: Folds = 5,
    shrink: float | None = None,
    alphabet: str | None = None,
    groups: Sequence[Hashable] | None = None,
    species: Sequence[str] = (),
    pairs: bool = False,
    reference: SequenceSource | None = None,
    primary_only: bool = True,
    min_mapq: int | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> MatrixFit:
    """Fits each substitution's score as a base plus terms, and ranks that among the partitions.

    Args:
        source: Alignments, as for `read_alignments`, or their counts.
        terms: The names of built-in properties. Or a mapping from each name to one of: a list of
            pairs; a number for each pair; a number for each letter, whose absolute difference is
            then the term; or None for the built-in. By default, "transition" for nucleotides and
            all the built-in ones for proteins.
        criterion: What ranks the model among the partitions: "bic", "aic" or "cv".
        background: The letter frequencies of unrelated sequences: those "observed", or "uniform".
        overdispersion: Allows for columns that are not independent. Turn it off only to study the
            plain method.
        folds: For "cv": a number, or "loo" to leave out one alignment at a time.
        shrink: For proteins, the weight of BLOSUM62, from 0 to 1. By default held-out data decides.
        alphabet: "dna", "protein" or the letters. By default it is judged from the first rows.
        groups: A label for each alignment. Those with one label are one unit of evidence. The files
            are then read whole.
        species: Keeps only these rows, in this order. "hg38" also names "hg38.chr1".
        pairs: FASTA records are consecutive pairs, not one multiple alignment.
        reference: The genome, for SAM and PAF whose tags do not spell it out.
        primary_only: Leaves out secondary alignments, duplicates and reads that failed QC.
        min_mapq: Leaves out reads mapped less surely: 1 by default, or 0 without `primary_only`.
        executor: Counts each file as a separate job, in other processes or on a cluster.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The additive matrix, whichever model ranks first, with the coefficients in `terms`.

    Raises:
        SeqgrainError: If the input is bad, or two terms cannot be told apart.

    Examples:
        >>> fit = sg.fit_terms(sg.simulate_pairs(2000, process="additive"), ["transition", "has_c"])
        >>> fit.ranking[0].name
        'base + transition + has_c'
    """
    one_of("criterion", criterion, get_args(TermCriterion))
    method = Method(criterion, background, overdispersion, folds)
    reading = ReadOptions(species, pairs, reference, primary_only, min_mapq)
    found = usable_counts(
        source, CountOptions(reading, alphabet, groups, executor, threads, progress)
    )
    counts, types = found.counts, types_of(found.counts.alphabet)
    choice = choose(counts, types, method, threads, term_model(terms, types))
    return MatrixFit(Findings(counts, choice, estimate(counts, choice, shrink), source=found.name))
