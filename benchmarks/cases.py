"""Every public function and command as a job of about n letters, with its peer if it has one.

`python -m benchmarks.cases NAME N SIDE` prints the seconds that one side takes, so that each
measurement of memory has a process to itself.
"""

import math
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import seqgrain as sg

from .harness import SCRATCH, SEQGRAIN, run, seconds
from .workloads import COARSE, DNA, fasta, maf, pairs

Job = Callable[[], object]
Sides = tuple[Job, Job | None]


def shell(*words: object) -> Job:
    return partial(run, *SEQGRAIN, *words)


def reads(n: int) -> Path:
    return fasta(n / 1e6)


def with_parasail(work: tuple[list[str], list[str]]) -> Job:
    def job() -> object:
        import parasail

        settings = COARSE.to_parasail()
        return [
            parasail.nw_trace_scan_32(*pair, *settings).cigar.decode
            for pair in zip(*work, strict=True)
        ]

    return job


def with_alignio(path: Path) -> Job:
    def job() -> object:
        from Bio import AlignIO

        return sum(1 for _ in AlignIO.parse(path, "maf"))

    return job


def with_needletail(path: Path) -> Job:
    def job() -> object:
        import needletail

        return [record.seq for record in needletail.parse_fastx_file(str(path))]

    return job


def with_kmc(path: Path) -> Job:
    return partial(run, "kmc", "-hp", "-b", "-ci1", "-cs4000000000", "-k7", "-fm", path, "kmc", ".")


def with_last(files: tuple[Path, Path]) -> Job:
    return lambda: (run("lastdb", "db", files[0]), run("last-train", "-P0", "db", files[1]))


def pair_files(n: int) -> tuple[Path, Path]:
    made, files = (
        sg.simulate_pairs(max(1, n // 1000), 1000, DNA),
        (SCRATCH / "t.fa", SCRATCH / "q.fa"),
    )
    made.targets.save(files[0])
    made.queries.save(files[1])
    return files


def align(n: int) -> Sides:
    """The band grows with the length, so the job is the square of it."""
    work = pairs(1, math.isqrt(n))
    return partial(sg.align, work[0][0], work[1][0], COARSE), with_parasail(work)


def align_pairs(n: int) -> Sides:
    work = pairs(n // 1000, 1000)
    return lambda: sg.align_pairs(*work, COARSE).cigars, with_parasail(work)


def align_posterior(n: int) -> Sides:
    [target], [query] = pairs(1, n)
    return partial(sg.align_posterior, target, query, COARSE), None


def align_command(n: int) -> Sides:
    files = pair_files(n)
    COARSE.save(SCRATCH / "m")
    return shell("align", "--strand", "+", *files, "-m", "m", "-o", "out"), with_parasail(
        pairs(n // 1000, 1000)
    )


def simulate(n: int) -> Sides:
    def peer() -> object:
        from .fitting import numpy_pairs

        return numpy_pairs(n // 100, 100, np.random.default_rng(0))

    return partial(sg.simulate_pairs, n // 100, 100), peer


def on_maf(work: Callable[[Path], object]) -> Callable[[int], Sides]:
    return lambda n: (partial(work, maf(n / 1e6)), with_alignio(maf(n / 1e6)))


def on_reads(
    work: Callable[[Path], object], peer: Callable[[Path], Job] | None = None
) -> Callable[[int], Sides]:
    return lambda n: (partial(work, reads(n)), peer(reads(n)) if peer else None)


def on_pairs(work: Callable[..., object]) -> Callable[[int], Sides]:
    return lambda n: (partial(work, *(files := pair_files(n))), with_last(files))


def study(work: Callable[..., object]) -> Callable[[int], Sides]:
    return lambda n: (partial(work, corpora=max(1, n // 400_000)), None)


# Each job, and its large size. The small one is a hundredth of that.
CASES: dict[str, tuple[Callable[[int], Sides], int]] = {
    "read_sequences": (on_reads(sg.read_sequences, with_needletail), 20_000_000),
    "read_alignments": (on_maf(sg.read_alignments), 20_000_000),
    "simulate_pairs": (simulate, 20_000_000),
    "count_substitutions": (on_maf(sg.count_substitutions), 20_000_000),
    "fit_matrix": (on_maf(sg.fit_matrix), 20_000_000),
    "fit_terms": (on_maf(sg.fit_terms), 20_000_000),
    "fit.report": (lambda n: (sg.fit_matrix(maf(n / 1e6)).report, None), 2_000_000),
    "train_matrix": (on_pairs(sg.train_matrix), 1_000_000),
    "align": (align, 100_000_000),
    "align_pairs": (align_pairs, 2_000_000),
    "align_posterior": (align_posterior, 10_000),
    "count_kmers": (on_reads(partial(sg.count_kmers, k=7), with_kmc), 20_000_000),
    "fit_markov": (on_reads(sg.fit_markov), 20_000_000),
    "select_markov": (on_reads(sg.select_markov), 2_000_000),
    "fit_strand_model": (on_reads(sg.fit_strand_model), 1_000_000),
    "orient": (on_reads(sg.orient), 20_000_000),
    "orient, pooled": (on_reads(partial(sg.orient, pool=True)), 20_000_000),
    "orient, pooled, one gene": (
        lambda n: (partial(sg.orient, pairs(1, 1000)[0] * (n // 1000), pool=True), None),
        20_000_000,
    ),
    "study_recovery": (study(sg.study_recovery), 40_000_000),
    "study_spurious_gain": (study(sg.study_spurious_gain), 40_000_000),
    "study_detection": (study(sg.study_detection), 40_000_000),
    "study_accuracy": (study(sg.study_accuracy), 40_000_000),
    "seqgrain fit": (on_maf(lambda path: shell("fit", path)()), 20_000_000),
    "seqgrain train": (on_pairs(lambda *files: shell("train", *files)()), 1_000_000),
    "seqgrain align": (align_command, 2_000_000),
    "seqgrain simulate": (
        lambda n: (shell("simulate", "-n", n // 60, "-o", "out"), None),
        20_000_000,
    ),
    "seqgrain study": (study(lambda corpora: shell("study", "--corpora", corpora)()), 6_400_000),
    "seqgrain export": (lambda n: (shell("export", "BLOSUM62", "--format", "last"), None), 100),
    "seqgrain kmers": (
        on_reads(lambda path: shell("kmers", path, "-o", "out")(), with_kmc),
        20_000_000,
    ),
    "seqgrain fit-strands": (
        on_reads(lambda path: shell("fit-strands", path, "-o", "out")()),
        1_000_000,
    ),
    "seqgrain orient": (
        on_reads(lambda path: shell("orient", path, "-o", "out")()),
        20_000_000,
    ),
}

# The strand models are trained on random letters here, which they rightly complain of.
warnings.simplefilter("ignore", sg.SeqgrainWarning)

if __name__ == "__main__":
    job = CASES[sys.argv[1]][0](int(sys.argv[2]))[int(sys.argv[3])]
    first = seconds(job, 1) if job else math.nan
    print(min(first, seconds(job, 2 if first < 1 else 1)) if job and first < 10 else first)
