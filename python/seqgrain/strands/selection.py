"""Chooses a chain's order and pseudocount on held-out sequences."""

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from .. import _native
from .._tables import Tabular, as_text
from .._work import Progress, workers
from ..choices import Measure, Smoothing
from ..data.reading_sequences import Borrowed
from ..errors import SeqgrainError, one_of, whole_number
from ..files.sources import SequenceSource
from .calibration import family_ranks, imitation_reads, training_sequences
from .kmers import KmerCounts, count_kmers
from .markov import MarkovChain, fit_markov, with_errors


@dataclass(frozen=True, eq=False, repr=False)
class MarkovSelection(Tabular):
    """The result of `select_markov`.

    Attributes:
        chain: The chosen chain, fitted to all the sequences.
        table: The candidates, best first.
    """

    chain: MarkovChain
    table: dict[str, list[Any]]

    @property
    def order(self) -> int:
        """The chosen order."""
        return self.chain.order

    @property
    def pseudocount(self) -> float:
        """The chosen pseudocount."""
        return self.chain.pseudocount

    def to_dict(self) -> dict[str, Any]:
        """A copy of `table`."""
        return dict(self.table)

    def __repr__(self) -> str:
        return (
            f"<MarkovSelection: order {self.order}, pseudocount {self.pseudocount:g}, of "
            f"{len(self.table['order'])}>"
        )

    def __str__(self) -> str:
        return as_text(
            self.table | {"pseudocount": [f"{value:g}" for value in self.table["pseudocount"]]}
        )


def select_markov(
    source: SequenceSource,
    orders: Sequence[int] = (0, 1, 2, 3, 4, 5, 6, 7, 8),
    pseudocounts: Sequence[float] = (10, 1, 0.1, 0.01, 0.001, 0.0001),
    smoothing: Smoothing = "add",
    *,
    by: Measure = "strand_error",
    folds: int = 5,
    error_rate: float = 0.0,
    groups: Sequence[Hashable] | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> MarkovSelection:
    """Cross-validates every order with every pseudocount, holding out whole groups.

    Args:
        source: Sense sequences, as for `read_sequences`.
        orders: The orders to try.
        pseudocounts: The pseudocounts to try.
        smoothing: "add" adds the pseudocount to every count; "replace" puts it in place of zeros;
            "interpolate" shares four pseudocounts as the next lower order would.
        by: What decides: "strand_error", on windows of 300 to 500 letters, or "bits_per_letter".
            The other breaks ties.
        folds: The number of parts to hold out in turn.
        error_rate: Trains on copies with this rate of sequencing errors.
        groups: A label for each sequence, such as its gene. A group is held out whole. By default,
            sequences that share much of their text are one group.
        seed: One seed gives one result.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The best chain, and the table of candidates.

    Raises:
        SeqgrainError: If the input is bad, or holds fewer than two unrelated sequences.

    Examples:
        >>> found = sg.select_markov("examples/reads.fa", orders=[1, 2], pseudocounts=[1])
        >>> sorted(found.table["order"])
        [1, 2]
    """
    one_of("by", by, measures := get_args(Measure))
    orders = [whole_number("an order", order, 0, _native.MAX_K - 1) for order in orders]
    clean = training_sequences(source)
    ranks = family_ranks(clean, groups, seed, threads)
    folds = min(whole_number("folds", folds, 2), int(ranks.max()) + 1)
    if folds < 2 or not (orders and len(pseudocounts)):
        raise SeqgrainError(
            "selection needs an order, a pseudocount and two unrelated sequences or more"
        )
    sequences = with_errors(clean, error_rate, seed)
    tests = [sequences[ranks % folds == fold] for fold in range(folds)]
    reads = [imitation_reads(test, [0.0], seed) for test in tests]
    # For each candidate: wrong calls, calls, bits and letters.
    sums = np.zeros((len(orders), len(pseudocounts), 4))
    with Progress(progress, "selecting", "folds", len(orders) * folds) as advance:
        for order, own in zip(orders, sums, strict=True):
            total = count_kmers(sequences, order + 1, threads=threads).counts
            for test, windows in zip(tests, reads, strict=True):
                held = count_kmers(test, order + 1, threads=threads).counts
                seen = np.flatnonzero(held)
                for pseudocount, row in zip(pseudocounts, own, strict=True):
                    chain = MarkovChain(KmerCounts(order + 1, total - held), pseudocount, smoothing)
                    signs = np.sign(chain.evidence(Borrowed(windows), workers(threads)).sequence)
                    bits = -(held[seen] * np.log2(chain.table.ravel()[seen])).sum()
                    row += np.array([(1 - signs).sum() / 2, len(signs), bits, held.sum()])
                advance(1)
    rows = [
        {
            "order": order,
            "pseudocount": float(pseudocount),
            "strand_error": wrong / calls,
            "bits_per_letter": bits / letters if letters else 2.0,
        }
        for (order, pseudocount), (wrong, calls, bits, letters) in zip(
            itertools.product(orders, pseudocounts), sums.reshape(-1, 4).tolist(), strict=True
        )
    ]
    rows.sort(key=lambda row: [row[name] for name in (by, *measures)])
    best = rows[0]
    chain = fit_markov(
        clean,
        int(best["order"]),
        best["pseudocount"],
        smoothing,
        error_rate=error_rate,
        groups=groups,
        seed=seed,
        threads=threads,
    )
    return MarkovSelection(chain, {name: [row[name] for row in rows] for name in best})
