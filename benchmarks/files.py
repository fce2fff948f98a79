"""Compressed files from the shell, on two threads, where reading is most of the work."""

import json
from functools import partial
from pathlib import Path

import seqgrain as sg

from .harness import SCRATCH, SEQGRAIN, at_most, compare, data, peak_megabytes, run, seconds

# Their FASTQ comes to 1 GB.
PAIRS = 1_500_000


def simulated_reads() -> tuple[Path, Path]:
    """Illumina pairs of H. pylori by ART: as ordinary gzip, and mapped by minimap2."""
    sg.read_sequences(data("dna_unaligned/H_pylori_G27.fa.gz")).save(SCRATCH / "genome.fa")
    steps = [
        f"art_illumina -ss HS25 -i genome.fa -l 150 -c {PAIRS} -p -m 400 -s 30 -rs 1 -na -o mate",
        "minimap2 -t2 -ax sr --MD genome.fa mate1.fq mate2.fq | samtools sort -o reads.bam",
        "cat mate1.fq mate2.fq | pigz > reads.fq.gz",
        "rm mate1.fq mate2.fq",
    ]
    run("bash", "-eo", "pipefail", "-c", "\n".join(steps))
    return SCRATCH / "reads.fq.gz", SCRATCH / "reads.bam"


def main() -> None:
    fastq, bam = simulated_reads()
    fit = *SEQGRAIN, "fit", bam, "-t", 2
    used = json.loads(run(*fit, "--json"))["alignments"]
    assert used == int(run("samtools", "view", "-c", "-q", 1, "-F", "0x704", bam))
    # samtools counts the threads that it adds to its main one, and either count may be faster.
    theirs = min(seconds(partial(run, "samtools", "stats", f"-@{more}", bam)) for more in (1, 2))
    compare(
        "seqgrain fit, 3 million reads in BAM",
        seconds(partial(run, *fit)),
        "samtools stats",
        theirs,
        2,
    )
    at_most("the same, peak memory", peak_megabytes(*fit), 150, "MB")

    kmers = *SEQGRAIN, "kmers", fastq, "-k", 7, "-t", 2, "-o", "ours.tsv"
    kmc = "kmc", "-hp", "-t2", "-b", "-ci1", "-cs4000000000", "-k7", "-fq", fastq, "kmc", "."
    ours, theirs = seconds(partial(run, *kmers)), seconds(partial(run, *kmc))
    run("kmc_tools", "-hp", "transform", "kmc", "dump", "-s", "kmc.tsv")
    assert (SCRATCH / "ours.tsv").read_text().split()[2:] == (
        SCRATCH / "kmc.tsv"
    ).read_text().split()
    compare("seqgrain kmers, 7-mers of 1 GB in gzip", ours, "KMC", theirs, 1.5)
    at_most("the same, peak memory", peak_megabytes(*kmers), 150, "MB")
