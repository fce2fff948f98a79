"""Counting, simulation, selection, the study and training, beside their peers."""

import itertools
import sys
from functools import partial

import numpy as np
import seqgrain as sg
from Bio import AlignIO
from seqgrain.fitting.criteria import choose_classes
from seqgrain.fitting.evidence import Evidence
from seqgrain.fitting.substitution_types import types_of

from .harness import SCRATCH, SEQGRAIN, at_most, compare, data, peak_megabytes, run, seconds
from .workloads import DNA, maf

PAIRS = list(itertools.combinations(range(4), 2))
CODES = [
    code
    for code in itertools.product(range(6), repeat=6)
    if all(code[i] <= max(code[:i], default=-1) + 1 for i in range(6))
]


def numpy_pairs(count: int, length: int, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The two-class process, vectorised. It stops at arrays of codes and masks, not rows."""
    targets = random.integers(4, size=(count, length), dtype=np.uint8)
    draws = random.random((count, length), dtype=np.float32)
    queries = targets ^ ((draws < 0.09).view(np.uint8) << 1) ^ ((draws >= 0.08) & (draws < 0.1))
    gaps = random.random((count, length), dtype=np.float32)
    inserted = gaps > 0.98
    return (
        targets,
        queries,
        gaps < 0.02,
        inserted,
        random.integers(4, size=inserted.sum(), dtype=np.uint8),
    )


def numpy_loop(table: np.ndarray) -> int:
    """Plain BIC, one partition at a time."""
    counts, columns, scores = (
        np.array([table[a, b] + table[b, a] for a, b in PAIRS]),
        table.sum(),
        [],
    )
    for code in CODES:
        totals, sizes = np.bincount(code, counts), np.bincount(code)
        scores.append(
            (totals * np.log2(totals / (2 * sizes * columns))).sum()
            - len(sizes) / 2 * np.log2(columns)
        )
    return int(np.argmax(scores))


def counting() -> None:
    path = maf(200)
    theirs = seconds(lambda: sum(1 for _ in AlignIO.parse(path, "maf")), 1)
    compare(
        "fit a 200 MB MAF",
        seconds(partial(sg.fit_matrix, path, threads=1)),
        "AlignIO, reading only",
        theirs,
        30,
    )
    compare(
        "the same, from the shell",
        seconds(partial(run, *SEQGRAIN, "fit", path, "-t", 1)),
        "AlignIO, reading only",
        theirs,
        30,
    )
    at_most("the same, peak memory", peak_megabytes(*SEQGRAIN, "fit", path), 150, "MB")
    for count, length in (200_000, 60), (20_000, 1000):
        theirs = seconds(partial(numpy_pairs, count, length, np.random.default_rng(1)))
        ours = seconds(partial(sg.simulate_pairs, count, length, threads=1))
        compare(f"simulate {count:,} x {length}", ours, "vectorised NumPy", theirs, 3)


def selection() -> None:
    counts = [sg.count_substitutions(sg.simulate_pairs(400, seed=seed)) for seed in range(100)]
    fit = partial(sg.fit_matrix, background="uniform", overdispersion=False, threads=1)
    codes = [fit(one).partition.code for one in counts]
    assert codes == ["".join(map(str, CODES[numpy_loop(one.table)])) for one in counts]
    at_most(
        "seqgrain study, 16 corpora a cell",
        seconds(partial(run, *SEQGRAIN, "study", "-t", 1)),
        5,
        "s",
    )


def scoring() -> None:
    """BIC over all 203 partitions. NumPy scores each of the 63 possible classes once, and sums
    them by one matrix product."""
    subsets = (np.arange(1, 64)[:, None] >> np.arange(6) & 1).astype(float)
    uses = np.zeros((63, len(CODES)))
    for column, code in enumerate(CODES):
        for label in set(code):
            uses[sum(1 << at for at in range(6) if code[at] == label) - 1, column] = 1

    def numpy_product(evidence: Evidence) -> np.ndarray:
        seen, chance = evidence.observed @ subsets.T, evidence.expected @ subsets.T
        gains = seen * np.log2(np.maximum(seen, 0.5) / chance) / evidence.design_effect[:, None]
        prices = np.log2(evidence.columns / evidence.design_effect)[:, None] / 2
        return np.asarray(((gains - prices) @ uses).argmax(1))

    types, random = types_of("ACGT"), np.random.default_rng(0)
    for corpora, target in (1, 1), (10_000, 3):
        evidence = Evidence(
            columns=np.full(corpora, 24_000.0),
            design_effect=np.ones(corpora),
            observed=random.poisson([120, 960, 85, 85, 960, 120], (corpora, 6)).astype(float),
            expected=np.full((corpora, 6), 3000.0),
            folds=np.zeros((corpora, 0, 7)),
            errors=np.zeros((corpora, 0)),
        )
        ours = partial(choose_classes, evidence, types, "bic")
        assert ours().tolist() == [list(CODES[best]) for best in numpy_product(evidence)]
        theirs = seconds(partial(numpy_product, evidence))
        compare(
            f"score 203 partitions of {corpora:,}",
            seconds(ours),
            "one matrix product",
            theirs,
            target,
        )


def training() -> None:
    made, files = (
        sg.simulate_pairs(2000, 1000, DNA, seed=1),
        (SCRATCH / "targets.fa", SCRATCH / "queries.fa"),
    )
    made.targets.save(files[0])
    made.queries.save(files[1])
    reads = data("reads/sample_reference.fasta"), SCRATCH / "reads.fq"
    # Given the wrapped original, LAST trains on the first read alone and still exits with 0.
    sg.read_sequences(data("reads/sample_reads.fastq.gz")).save(reads[1])
    for name, (targets, queries), theirs, ours, target in [
        ("train on 2,000 x 1 kb", files, [], [], 10),
        (
            "train on the lambda reads",
            reads,
            ["-Q0"],
            ["--one-target", "--symmetry", "asymmetric"],
            None,
        ),
    ]:
        run("lastdb", "db", targets)
        peer = seconds(partial(run, "last-train", "-P1", *theirs, "db", queries), 1)
        own = seconds(partial(run, *SEQGRAIN, "train", targets, queries, "-t", 1, *ours))
        compare(name, own, "last-train", peer, target)


def main() -> None:
    counting()
    selection()
    scoring()
    training()
    theirs = seconds(partial(run, sys.executable, "-c", "import numpy"), 10)
    at_most(
        "seqgrain --help",
        seconds(partial(run, *SEQGRAIN, "--help"), 10) / theirs,
        1.5,
        "x importing NumPy",
    )
