"""k-mers, chains and orientation beside their peers, on one thread."""

import os
from functools import partial
from pathlib import Path

import needletail
import numpy as np
import pykmertools
import seqgrain as sg

from .harness import SCRATCH, SEQGRAIN, at_most, compare, data, judge, peak_megabytes, run, seconds
from .workloads import fasta

ORIENT = *SEQGRAIN, "orient", "-t", 1


def kmertools(path: Path, k: int) -> np.ndarray:
    """At its best: one call for each long record."""
    computer = pykmertools.OligoComputer(k)
    rows = [
        computer.vectorise_one(record.seq, norm=False, mins=False)
        for record in needletail.parse_fastx_file(str(path))
    ]
    return np.asarray(np.sum(rows, axis=0))


def numpy_log_odds(reads: list[str], table: np.ndarray) -> np.ndarray:
    """An order-6 chain on both strands, vectorised over blocks that fit the cache."""
    lookup, sums = bytes.maketrans(b"ACGT", bytes(range(4))), []
    for first in range(0, len(reads), 200):
        block = reads[first : first + 200]
        codes = np.frombuffer("".join(block).encode().translate(lookup), np.uint8).reshape(
            len(block), -1
        )
        two = codes[:, :-1] << 2 | codes[:, 1:]
        four = (two[:, :-2] << 4 | two[:, 2:]).astype(np.uint16)
        sums.append(table.take(four[:, :-3] << 6 | four[:, 3:]).sum(1))
    return np.concatenate(sums)


def counting() -> None:
    path = fasta(200, 900_000)
    assert (kmertools(path, 7) == sg.count_kmers(path, 7).counts).all()
    for k, target in (7, 3), (12, 2):
        kmc = partial(
            run,
            "kmc",
            "-hp",
            "-t1",
            "-b",
            "-ci1",
            "-cs4000000000",
            f"-k{k}",
            "-fm",
            path,
            "kmc",
            ".",
        )
        ours, theirs = seconds(partial(sg.count_kmers, path, k, threads=1)), seconds(kmc)
        compare(f"{k}-mers of 200 MB", ours, "KMC", theirs, target)
        if k == 7:
            compare(
                "the same",
                ours,
                "needletail + pykmertools",
                seconds(partial(kmertools, path, k)),
                2,
            )
        shell = partial(run, *SEQGRAIN, "kmers", path, "-k", k, "-t", 1, "-o", "kmers.tsv")
        dump = seconds(
            partial(run, "kmc_tools", "-hp", "-t1", "transform", "kmc", "dump", "kmc.tsv"), 1
        )
        compare(
            "the same as a table, from the shell",
            seconds(shell),
            "KMC and its dump",
            theirs + dump,
            None,
        )


def orienting() -> None:
    train = data("transcripts/mouse.train.fa.gz")
    chain = sg.fit_markov(train)
    chain.save(SCRATCH / "chain.npz")
    # Windows of unseen genes, as users' reads would be.
    genes = [
        text for text in sg.read_sequences(data("transcripts/mouse.test.fa.gz")) if len(text) > 400
    ]
    starts = np.random.default_rng(1).integers(1 << 30, size=500_000).tolist()
    reads = [
        (gene := genes[at % len(genes)])[
            (start := at // len(genes) % (len(gene) - 400)) : start + 400
        ]
        for at in starts
    ]
    bits = np.log2(chain.table).reshape((4,) * 7)
    table = (bits - np.flip(bits).T).ravel()
    assert np.allclose(numpy_log_odds(reads[:1000], table), sg.orient(reads[:1000], chain).log_odds)
    ours = seconds(partial(sg.orient, reads, chain, threads=1))
    compare(
        "chain scoring, 200 Mb",
        ours,
        "vectorised NumPy",
        seconds(partial(numpy_log_odds, reads, table)),
        3,
    )

    sg.read_sequences(reads).save(SCRATCH / "reads.fa")
    for name, model in ("a chain", ["-m", "chain.npz"]), ("the bundled model", []):
        took = seconds(partial(run, *ORIENT, "reads.fa", "-o", "ours.fa", *model))
        judge(f"seqgrain orient, 200 Mb of mRNA, {name}", f"{took * 1e3:10.2f} ms", None)
    train_seconds = seconds(partial(sg.fit_strand_model, train, threads=1), 1)
    at_most(
        f"train the codon model on {sg.read_sequences(train).lengths.sum() / 1e6:.1f} Mb",
        train_seconds,
        60,
        "s",
    )


def beside(name: str, reads: str, peer: str, theirs: list[object], target: float) -> None:
    """The peer's command ends with the option for its output. A new file is made each time, and
    then none, since on a virtual machine writing it can be most of our time."""
    output = SCRATCH / f"oriented{Path(reads).suffix}"

    def timed(*command: object, repeats: int) -> float:
        def once() -> float:
            output.unlink(missing_ok=True)
            return seconds(partial(run, *command), 1)

        return min(once() for _ in range(repeats))

    peers = timed(*theirs, output, repeats=1)
    print(f"    {peer} called {len(sg.read_sequences(output)):,} reads")
    print(f"    we called {(sg.orient(SCRATCH / reads).strand != 0).sum():,}")
    compare(name, timed(*ORIENT, reads, "-o", output, repeats=3), peer, peers, target)
    ours, peers = (
        timed(*ORIENT, reads, "-o", os.devnull, repeats=3),
        timed(*theirs, os.devnull, repeats=1),
    )
    compare("the same, with the output discarded", ours, peer, peers, None)


def marker_genes() -> None:
    references = sg.read_sequences(data("transcripts/rrna_16S.train.fa.gz"))[::2]
    references.save(SCRATCH / "16S.fa")
    for name, source, copies in (
        ("V4 amplicons", "amplicon_16S_V4", 1500),
        ("whole 16S", "rrna_16S", 2000),
    ):
        some = sg.read_sequences(data(f"transcripts/{source}.test.fa.gz"))
        sg.Sequences.join([some, some.reverse_complement()] * (copies // 2)).save(
            SCRATCH / "reads.fa"
        )
        vsearch = [
            "vsearch",
            "--orient",
            "reads.fa",
            "--db",
            "16S.fa",
            "--threads",
            1,
            "--fastaout",
        ]
        label = f"{name}, {copies * some.lengths.sum() / 1e6:.0f} Mb"
        beside(label, "reads.fa", "vsearch --orient", vsearch, 5)


def raw_cdna() -> None:
    """pychopper is at its fastest: edlib, a fixed cut-off, and no report."""
    some, copies = sg.read_sequences(data("raw_reads/cdna_pcs109_sirv.fq.gz")), 240
    sg.Sequences.join([some] * copies).save(SCRATCH / "reads.fq")
    quiet = "-r", os.devnull, "-S", os.devnull
    pychopper = ["pychopper", "-m", "edlib", "-q", 0.35, "-t", 1, *quiet, "reads.fq"]
    beside(
        f"raw cDNA, {copies * some.lengths.sum() / 1e6:.0f} Mb",
        "reads.fq",
        "pychopper",
        pychopper,
        50,
    )


def strandedness() -> None:
    for mate in 1, 2:
        some = sg.read_sequences(data(f"raw_reads/pombe_reverse_R{mate}.fq.gz"))
        sg.Sequences.join([some] * 1000).save(SCRATCH / f"R{mate}.fq.gz")
    took = seconds(partial(run, *SEQGRAIN, "strandedness", "R1.fq.gz", "R2.fq.gz", "-t", 1))
    at_most(f"seqgrain strandedness, {1000 * len(some):,} pairs", took, 2, "s")


def memory() -> None:
    sg.fit_markov(data("transcripts/worm.train.fa.gz")).save(SCRATCH / "chain.npz")
    for command in ["kmers"], ["orient", "-m", "chain.npz"], ["orient"]:
        small, large = (
            peak_megabytes(*SEQGRAIN, *command, fasta(size), "-o", "out") for size in (100, 1000)
        )
        at_most(
            f"{' '.join(command)}: 1 GB, against {small:.0f} MB for 100 MB",
            large,
            1.15 * small,
            "MB",
        )


def main() -> None:
    counting()
    orienting()
    marker_genes()
    raw_cdna()
    strandedness()
    memory()
