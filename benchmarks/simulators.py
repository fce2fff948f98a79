"""Data with a known truth, from INDELible, ART and pbsim."""

from pathlib import Path

import numpy as np
import seqgrain as sg

from .harness import SCRATCH, run

Rows = tuple[str, ...]
K80 = "[submodel] K80 6"
INDELS = "[indelmodel] NB 0.6 1 [indelrate] 0.05"
PBSIM_MODEL = "/usr/share/pbsim/models/model_qc_clr"


def two_taxa(distance: float) -> str:
    return f"(A:{distance / 2:.6f},B:{distance / 2:.6f});"


def random_tree(taxa: int, branch: float, seed: int) -> str:
    random, parts = np.random.default_rng(seed), [f"T{number}" for number in range(taxa)]
    while len(parts) > 1:
        pair = [parts.pop(random.integers(len(parts))) for _ in range(2)]
        parts.append(
            "(" + ",".join(f"{part}:{random.exponential(branch):.6f}" for part in pair) + ")"
        )
    return parts[0] + ";"


def indelible(model: str, tree: str, length: int, replicates: int, seed: int = 1) -> list[Rows]:
    """True alignments. In `model`, nucleotides are in the order T, C, A, G."""
    kind = "AMINOACID" if "WAG" in model else "NUCLEOTIDE"
    (SCRATCH / "control.txt").write_text(
        f"[TYPE] {kind} 1\n[SETTINGS] [output] FASTA [randomseed] {seed}\n[MODEL] m {model}\n"
        f"[TREE] t {tree}\n[PARTITIONS] p [t m {length}]\n[EVOLVE] p {replicates} out\n"
    )
    run("indelible")
    lines = (SCRATCH / "out_TRUE.fas").read_text().split()
    rows, taxa = lines[1::2], tree.count(",") + 1
    return [tuple(rows[first : first + taxa]) for first in range(0, len(rows), taxa)]


def saved(sequence: str, name: str) -> Path:
    sg.Sequences.from_strings([sequence], ["genome"]).save(path := SCRATCH / name)
    return path


def art(genome: str, depth: int, seed: int) -> Path:
    """Illumina reads, as SAM with their true places. The FASTQ is beside it."""
    source = saved(genome, "art.fa")
    run(
        "art_illumina",
        "-ss",
        "HS25",
        "-sam",
        "-na",
        "-l",
        150,
        "-f",
        depth,
        "-rs",
        seed,
        "-i",
        source,
        "-o",
        "art",
    )
    return SCRATCH / "art.sam"


def mapped(reads: Path, genome: str) -> Path:
    """ART's reads, mapped by minimap2 to another genome than the one that they came from."""
    files = saved(genome, "genome.fa"), reads.with_suffix(".fq")
    run("minimap2", "-ax", "sr", "--MD", "-o", "mapped.sam", *files)
    return SCRATCH / "mapped.sam"


def pbsim(genome: str, depth: int, seed: int) -> Path:
    """Noisy long reads, as MAF."""
    options = "--length-mean", 800, "--length-sd", 200, "--accuracy-mean", 0.85, "--seed", seed
    run("pbsim", "--depth", depth, "--model_qc", PBSIM_MODEL, *options, saved(genome, "pb.fa"))
    return SCRATCH / "sd_0001.maf"
