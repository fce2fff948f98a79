"""Markov chains with pseudocounts."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats, frozen
from .._work import Workers, workers
from ..choices import Smoothing
from ..data.reading_sequences import Borrowed
from ..data.sequences import Sequences
from ..errors import SeqgrainError, one_of, real_number, whole_number
from ..files.formats import PathLike
from ..files.sources import SequenceLike, SequenceSource
from . import files
from .calibration import Calibration, family_ranks, imitation_reads, training_sequences
from .evidence import ReadEvidence
from .kmers import KmerCounts, count_kmers, word_index

# Each scheme's default pseudocount. The first two are the pseudocount essay's.
SMOOTHINGS: dict[Smoothing, float] = {"add": 0.01, "replace": 0.01, "interpolate": 25.0}
# One family in this many is held out to calibrate.
HELD_OUT = 5


def prior_weight(pseudocount: float, seen: float) -> float:
    """The weight that a pseudocount puts on the uniform prior, in a context seen so often.

    Args:
        pseudocount: What is added to each of the four letters' counts.
        seen: How often the context was seen.

    Returns:
        A weight from 0 to 1.

    Raises:
        SeqgrainError: If either number is negative.

    Examples:
        >>> sg.prior_weight(1, seen=12)
        0.25
    """
    added = 4 * real_number("pseudocount", pseudocount, 1e-100)
    return added / (real_number("seen", seen, 0) + added)


def pseudocount_for(weight: float, seen: float) -> float:
    """The pseudocount that puts this weight on the prior: the inverse of `prior_weight`.

    Args:
        weight: At least 0, and below 1.
        seen: How often the context was seen.

    Returns:
        What to add to each of the four letters' counts.

    Raises:
        SeqgrainError: If either number is out of range.

    Examples:
        >>> sg.pseudocount_for(0.25, seen=12)
        1.0
    """
    weight = real_number("weight", weight, 0, 1 - 1e-12)
    return real_number("seen", seen, 0) * weight / (4 * (1 - weight))


def _smoothed(counts: NDArray[Any], pseudocount: float, smoothing: Smoothing) -> Floats:
    """Next-letter probabilities, from counts with a row for each context."""
    if smoothing == "replace":
        table = np.where(counts == 0, pseudocount, counts)
    elif smoothing == "add" or len(counts) == 1:
        table = counts + pseudocount
    else:
        by_first_letter = counts.reshape(4, -1, 4)
        lower = _smoothed(by_first_letter.sum(0), pseudocount, smoothing)
        table = (by_first_letter + 4 * pseudocount * lower).reshape(-1, 4)
    table /= (table[:, 0] + table[:, 1] + table[:, 2] + table[:, 3])[:, None]
    return np.asarray(np.maximum(table, 1e-300, out=table))


@dataclass(frozen=True, eq=False, repr=False)
class MarkovChain:
    """The chance of each letter given the `order` letters before it.

    Attributes:
        counts: Of the words one letter longer than the order.
        pseudocount: As for `fit_markov`.
        smoothing: As for `fit_markov`.
        calibration: What turns its odds into honest probabilities.
    """

    counts: KmerCounts
    pseudocount: float
    smoothing: Smoothing
    calibration: Calibration = field(default_factory=Calibration)

    def __post_init__(self) -> None:
        vars(self)["pseudocount"] = real_number("pseudocount", self.pseudocount, 1e-100, 1e100)
        one_of("smoothing", self.smoothing, SMOOTHINGS)
        if self.counts.canonical:
            raise SeqgrainError("a chain needs forward counts: canonical ones have no strand")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.counts, self.pseudocount, self.smoothing, self.calibration)

    def __repr__(self) -> str:
        return (
            f"<MarkovChain: order {self.order}, {self.smoothing} {self.pseudocount:g}, "
            f"{self.counts.total:,} words, temperature {self.temperature:.3g}>"
        )

    @property
    def order(self) -> int:
        """The number of letters in a context."""
        return self.counts.k - 1

    @property
    def temperature(self) -> float:
        """How many times too confident its raw odds are."""
        return self.calibration.temperature

    @cached_property
    def table(self) -> Floats:
        """A row of four probabilities for each context, in lexicographic order."""
        return frozen(
            _smoothed(self.counts.counts.reshape(-1, 4), self.pseudocount, self.smoothing)
        )

    def probabilities(self, context: str) -> Floats:
        """The chances of A, C, G and T or U after the last `order` letters of a context."""
        if len(context) < self.order:
            raise SeqgrainError(
                f"an order-{self.order} chain needs {self.order} letters, not {context!r}"
            )
        return np.array(self.table[word_index(context[len(context) - self.order :])])

    # A lone str is typed as a sequence, though a path works too and gives an array.
    @overload
    def log_likelihood(self, sequences: SequenceLike, *, threads: int | None = None) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def log_likelihood(
        self, sequences: SequenceSource, *, threads: int | None = None
    ) -> Floats: ...
    def log_likelihood(
        self, sequences: SequenceSource, *, threads: int | None = None
    ) -> float | Floats:
        """In bits: a float for one sequence, else an array.

        A letter is scored if it and the `order` before it are all ACGTU.
        """
        found = Borrowed.of(sequences, takes_bare=True).only_letters()
        how = workers(threads)
        bits = self._scores(how, both_strands=False).score(found.texts, how)["log_odds"]
        return float(bits[0]) if found.bare else bits

    def save(self, path: PathLike) -> None:
        """Writes an `.npz` file that `load`, `load_model` and `orient` read."""
        counts = self.counts.counts
        small = counts.astype(np.min_scalar_type(counts.max()))
        header = {"pseudocount": self.pseudocount, "smoothing": self.smoothing}
        files.save(path, "chain", small, header | {"calibration": asdict(self.calibration)})

    @classmethod
    def load(cls, path: PathLike) -> MarkovChain:
        """Reads what `save` wrote, in this version of seqgrain or an earlier one."""
        with files.opened(path) as saved:
            return restore_chain(saved)

    def _scores(self, how: Workers, *, both_strands: bool) -> _native.KmerScores:
        made: dict[bool, _native.KmerScores] = vars(self).setdefault("_made", {})
        if both_strands not in made:
            values = np.log2(self.table).ravel()
            made[both_strands] = _native.KmerScores(
                k=self.counts.k, values=values, both_strands=both_strands, workers=how
            )
        return made[both_strands]

    def evidence(self, reads: Borrowed, how: Workers) -> ReadEvidence:
        """For seqgrain's own use: the raw log-odds of each read."""
        found = self._scores(how, both_strands=True).score(reads.texts, how)
        return ReadEvidence(
            sequence=found["log_odds"],
            words=found["words"],
            noisy=np.full(len(reads), 0.5),
            strength=np.zeros(len(reads)),
            is_marker=np.zeros(len(reads), bool),
        )


def restore_chain(saved: files.Saved) -> MarkovChain:
    values, header, k = saved.values, saved.header, saved.values.size.bit_length() // 2
    if saved.kind != "chain" or values.shape != (4**k,) or values.dtype.kind != "u" or k < 1:
        raise SeqgrainError("it holds a codon model or something else, not a Markov chain")
    calibration = Calibration(**header["calibration"])
    return MarkovChain(
        KmerCounts(k, values), header["pseudocount"], header["smoothing"], calibration
    )


def with_errors(sequences: Sequences, error_rate: float, seed: int) -> Sequences:
    rate = real_number("error_rate", error_rate, 0, 0.5)
    return (
        Sequences(_native.miscopies(sequences.records, rate=rate, seed=seed)) if rate else sequences
    )


def fit_markov(
    source: SequenceSource | KmerCounts,
    order: int | None = None,
    pseudocount: float | None = None,
    smoothing: Smoothing = "add",
    *,
    error_rate: float = 0.0,
    groups: Sequence[Hashable] | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> MarkovChain:
    """Fits a chain to sense sequences, and calibrates it for `orient` on a held-out fifth.

    Args:
        source: Sequences, or their forward counts, which leave nothing to calibrate on.
        order: From 0 to 13; 6 by default.
        pseudocount: 0.01 by default, or 25 when interpolating.
        smoothing: "add" adds the pseudocount to every count; "replace" puts it in place of zeros;
            "interpolate" shares four pseudocounts as the next lower order would.
        error_rate: Trains on copies with this rate of sequencing errors.
        groups: A label for each sequence, such as its gene. A group is held out whole. By default,
            sequences that share much of their text are one group.
        seed: One seed gives one result.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The chain, fitted to all the sequences.

    Raises:
        SeqgrainError: If the input is bad, or is not nucleotides.

    Examples:
        >>> sg.fit_markov(["ACACACAC"], order=1).probabilities("A").round(2).tolist()
        [0.0, 0.99, 0.0, 0.0]
    """
    default = SMOOTHINGS[one_of("smoothing", smoothing, SMOOTHINGS)]
    pseudocount = (
        default if pseudocount is None else real_number("pseudocount", pseudocount, 1e-100, 1e100)
    )
    if isinstance(source, KmerCounts):
        if order not in (None, source.k - 1) or error_rate:
            raise SeqgrainError(
                f"{source.k}-mers fit only order {source.k - 1}, with no error_rate"
            )
        return MarkovChain(source, pseudocount, smoothing)
    k = 1 + whole_number("order", 6 if order is None else order, 0, _native.MAX_K - 1)
    sequences = training_sequences(source)
    ranks = family_ranks(sequences, groups, seed, threads)
    sequences, held = with_errors(sequences, error_rate, seed), ranks % HELD_OUT == 1
    counts, calibration = (
        count_kmers(sequences[~held], k, threads=threads, progress=progress),
        Calibration(),
    )
    if held.any():
        test = sequences[held]
        rest = MarkovChain(counts, pseudocount, smoothing)
        reads = Borrowed(imitation_reads(test, [0.0], seed))
        log_odds = rest.evidence(reads, workers(threads)).sequence
        calibration = Calibration.fit(log_odds, len(set(ranks[held].tolist())))
        del rest
        counts += count_kmers(test, k, threads=threads, progress=progress)
    return MarkovChain(counts, pseudocount, smoothing, calibration)
