"""Search and training on genomes beside the specialist tools, on one thread."""

import gzip
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import parasail
import pyopal
import seqgrain as sg
from scoring_matrices import ScoringMatrix

from .harness import SCRATCH, SEQGRAIN, at_most, compare, data, judge, peak_megabytes, run, seconds

BLOSUM62 = sg.ScoringMatrix.load("BLOSUM62", 12, 1)
COMPLEMENT = str.maketrans("ACGT", "TGCA")


def saved(name: str, texts: list[str]) -> Path:
    sg.Sequences.from_strings(texts, map(str, range(len(texts)))).save(SCRATCH / name)
    return SCRATCH / name


def command(*words: object) -> Callable[[], str]:
    return partial(run, *SEQGRAIN, *words, "-t", 1)


def with_errors(text: str, rate: float, random: np.random.Generator) -> str:
    letters = np.array(list(text))
    wrong = random.random(len(letters)) < rate * 4 / 3
    return "".join(np.where(wrong, random.choice(list("ACGT"), len(letters)), letters))


def proteins() -> None:
    unknown = str.maketrans("UOJ", "XXX")
    targets = [
        text.translate(unknown) for text in sg.read_sequences(data("protein/uniprot_sample.fa.gz"))
    ]
    queries = targets[::100]

    def by_opal() -> list[list[int]]:
        aligner, database = (
            pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1),
            pyopal.Database(targets),
        )
        found = (aligner.align(query, database, algorithm="sw") for query in queries)
        return [sorted((hit.score for hit in hits), reverse=True)[:10] for hits in found]

    def by_parasail() -> None:
        for query in queries:
            profile = parasail.profile_create_sat(query, parasail.blosum62)
            sorted(parasail.sw_striped_profile_sat(profile, one, 12, 1).score for one in targets)

    def ours() -> sg.SearchHits:
        return sg.search(targets, queries, BLOSUM62, max_evalue=None, threads=1)

    assert ours().scores.reshape(-1, 10).tolist() == by_opal()
    files = saved("proteins.fa", targets), saved("queries.fa", queries)
    options = ["-q", "-T", "1", "-s", "BP62", "-m", "8", "-b", "10"]
    peers = {
        "pyopal": seconds(by_opal),
        "parasail": seconds(by_parasail, 1),
        "ssearch36": seconds(partial(run, "ssearch36", *options, *files[::-1]), 1),
    }
    own = seconds(ours)
    for name, theirs in peers.items():
        compare("50 proteins in 5,000", own, name, theirs, 3)
    compare(
        "  from the shell",
        seconds(command("search", *files)),
        "ssearch36",
        peers["ssearch36"],
        None,
    )


def ribosomal() -> list[str]:
    parts = [data(f"transcripts/rrna_16S.{split}.fa.gz") for split in ("train", "test")]
    return list(sg.read_sequences(parts))[:500]


def all_against_all() -> None:
    file = saved("16S.fa", ribosomal())
    words = "--acceptall", "--threads", 1, "--userfields", "query+target+id", "--userout", "out"
    theirs = seconds(partial(run, "vsearch", "--allpairs_global", file, *words), 1)
    search = "search", file, "--format", "identities"
    own = seconds(command(*search, "--strand", "+"), 1)
    compare("all against all of 500 16S", own, "vsearch", theirs, 10)
    compare(
        "  on both strands, against its one", seconds(command(*search), 1), "vsearch", theirs, None
    )


def amplicons() -> None:
    references, random = ribosomal(), np.random.default_rng(1)
    sources = random.integers(len(references), size=10_000)
    real = list(sg.read_sequences(data("transcripts/amplicon_16S_V4.test.fa.gz")))
    file = saved("16S.fa", references)
    for name, texts in {
        "250 nt, 1% from a reference": [
            with_errors(references[at][500:750], 0.01, random) for at in sources
        ],
        "real V4 reads": (real * 7)[:10_000],
    }.items():
        reads = saved("amplicons.fa", texts)
        words = "--db", file, "--id", 0.8, "--threads", 1, "--blast6out", "out"
        theirs = seconds(partial(run, "vsearch", "--usearch_global", reads, *words), 1)
        options = [
            "--mode",
            "semiglobal",
            "--top",
            "1",
            "--min-identity",
            "0.8",
            "--strand",
            "+",
            "--format",
            "blast",
        ]
        compare(
            f"10,000 amplicons, {name}",
            seconds(command("search", file, reads, *options), 2),
            "vsearch",
            theirs,
            1,
        )


def primer() -> None:
    random = np.random.default_rng(1)
    wanted, *flanks = ("".join(random.choice(list("ACGT"), size)) for size in [25] + [1975] * 5000)
    places = random.integers(1975, size=len(flanks))
    reads = [
        one[:at] + with_errors(wanted, 0.04, random) + one[at:]
        for one, at in zip(flanks, places, strict=True)
    ]
    table = ScoringMatrix(np.where(np.eye(4), 2, -3).tolist(), alphabet="ACGT")

    def by_opal() -> list[int]:
        aligner, database = (
            pyopal.Aligner(table, gap_open=7, gap_extend=2),
            pyopal.Database(reads, "ACGT"),
        )
        return [hit.score for hit in aligner.align(wanted, database, algorithm="hw")]

    def ours() -> sg.SearchHits:
        return sg.search(reads, wanted, "+2/-3", "semiglobal", None, strand="+", threads=1)

    assert ours().scores.tolist() == sorted(by_opal(), reverse=True)
    compare(
        "25 nt in 5,000 reads of 2 kb", seconds(ours), "pyopal, scores only", seconds(by_opal), 2
    )


def genomes() -> None:
    genome, contigs = SCRATCH / "genome.fa", SCRATCH / "contigs.fa"
    for path, name in (genome, "G27"), (contigs, "SJM180_contigs"):
        path.write_bytes(gzip.decompress(data(f"dna_unaligned/H_pylori_{name}.fa.gz").read_bytes()))

    def by_last() -> None:
        run("lastdb", "db", genome)
        options = "-P1", "--revsym", "--matsym", "--gapsym"
        (SCRATCH / "last.train").write_text(run("last-train", *options, "db", contigs))

    own = seconds(command("train", genome, contigs, "--symmetry", "strand", "-o", "own.json"))
    compare("training on H. pylori", own, "lastdb and last-train", seconds(by_last, 1), 5)
    ours, theirs = (sg.ScoringMatrix.load(SCRATCH / name) for name in ("own.json", "last.train"))
    unit = theirs.bits_per_unit
    difference = np.abs(ours.coding.core / unit - theirs.coding.core).max()
    at_most("  the most that a score differs", difference, 1, "of last-train's units")
    gaps = f"{ours.gap_open / unit:.1f}, {ours.gap_extend / unit:.1f}"
    judge("  gap costs", f"{gaps} against {theirs.gap_open:g}, {theirs.gap_extend:g}", None)


def large_genome() -> None:
    paths = SCRATCH / "large.fa", SCRATCH / "relative.fa"
    process = sg.Process(0.97, {"AG": 4, "CT": 4}, None, 0.002, 0.002)
    with paths[0].open("w") as genome, paths[1].open("w") as relative:
        genome.write(">chromosome\n")
        for part in range(100):
            pair = sg.simulate_pairs(1, 5_000_000, process, seed=part)
            genome.write(pair.targets[0] + "\n")
            relative.write(f">contig{part}\n{pair.queries[0]}\n")
    at_most(
        "training on two genomes of 500 Mb",
        peak_megabytes(*SEQGRAIN, "train", *paths, "-t", 1),
        1000,
        "MB",
    )
    judge("  its time", f"{seconds(command('train', *paths), 1):10.1f} s", None)


def main() -> None:
    for part in proteins, all_against_all, amplicons, primer, genomes, large_genome:
        part()
