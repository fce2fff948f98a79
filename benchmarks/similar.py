"""Alignment of similar DNA beside the fastest exact aligners, from lists of str, on one thread.

Each cell is also timed with AVX2, and in the release at SEQGRAIN_RELEASED if that names a folder.
"""

import os
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import edlib
import seqgrain as sg
from pywfa import WavefrontAligner
from rapidfuzz.distance import Levenshtein
from seqgrain.choices import Mode

from .harness import SCRATCH, at_most, compare, data, judge, peak_megabytes, run, seconds
from .workloads import Pairs, edited_pairs

# A mismatch costs 2, and a gap of k letters 3 + k.
COSTS = sg.ScoringMatrix.simple(match=0, mismatch=-2, gap_open=4, gap_extend=1)
EDITS = sg.ScoringMatrix.simple(match=0, mismatch=-1, gap_open=1, gap_extend=1)
COUNTS = {150: 5000, 1000: 1000, 10_000: 50, 100_000: 3, 1_000_000: 1}
DISTANCES = 0.001, 0.01, 0.05, 0.15
# The targets that are above 2x, by length and divergence.
TARGETS = {(100_000, 0.01): 5, (100_000, 0.05): 20, (1_000_000, 0.01): 20, (1_000_000, 0.05): 100}
PYLORI = "dna_unaligned/H_pylori26695_{0}slice.fasta", "dna_unaligned/H_pyloriJ99_{0}slice.fasta"
REAL = {
    "E. coli": ["long_pairs/ecoli.fa.gz"],
    "S. aureus": ["long_pairs/saureus.fa.gz"],
    "H. pylori B": [name.format("B") for name in PYLORI],
    "H. pylori E": [name.format("E") for name in PYLORI],
    "ape mitochondria": ["dna_unaligned/MT-human.fa", "dna_unaligned/MT-orang.fa"],
}
# Uses only what the first release had.
TIMER = """import pickle, sys, time, seqgrain as sg
work, table, gaps, mode, cigars = pickle.load(open(sys.argv[1], "rb"))
matrix, times = sg.ScoringMatrix("ACGT", table, *gaps), []
while sum(times) < 0.3:
    start = time.perf_counter()
    hits = sg.align_pairs(*work, matrix, mode, traceback=cigars, threads=1)
    assert not cigars or hits.cigars
    times.append(time.perf_counter() - start)
print(min(times))"""

Peer = Callable[[Pairs, bool], list[float]]


def ours(work: Pairs, cigars: bool, matrix: sg.ScoringMatrix, mode: Mode = "global") -> Any:
    hits = sg.align_pairs(*work, matrix, mode, traceback=cigars, threads=1)
    assert not cigars or hits.cigars
    return hits.scores


def timer(work: Pairs, cigars: bool, matrix: sg.ScoringMatrix, mode: Mode) -> list[object]:
    """A command that prints our time in a process of its own."""
    job = work, matrix.scores.tolist(), (matrix.gap_open, matrix.gap_extend), mode, cigars
    (SCRATCH / "job").write_bytes(pickle.dumps(job))
    return [sys.executable, "-c", TIMER, SCRATCH / "job"]


def wavefront(work: Pairs, cigars: bool, memory_mode: str, **costs: Any) -> list[float]:
    scope = "full" if cigars else "score"
    aligner = WavefrontAligner(span="end-to-end", scope=scope, memory_mode=memory_mode, **costs)
    scores = []
    for target, query in zip(*work, strict=True):
        scores.append(aligner.wavefront_align(query, target))
        assert not cigars or aligner.cigarstring
    return scores


def wavefronts(loss: float, **costs: Any) -> dict[str, Peer]:
    # Full memory grows as the square of the loss, and would take gigabytes.
    modes = ["biwfa"] if loss > 20_000 else ["high", "biwfa"]
    return {f"pywfa {mode}": partial(wavefront, memory_mode=mode, **costs) for mode in modes}


def affine_peers(loss: float) -> dict[str, Peer]:
    return wavefronts(loss, mismatch=2, gap_opening=3, gap_extension=1)


def edit_peers(loss: float) -> dict[str, Peer]:
    def by_edlib(work: Pairs, cigars: bool) -> list[float]:
        align = partial(edlib.align, task="path" if cigars else "distance")
        return [align(query, target)["editDistance"] for target, query in zip(*work, strict=True)]

    def by_rapidfuzz(work: Pairs, cigars: bool) -> list[float]:
        pairs, editops, distance = (
            zip(*work, strict=True),
            Levenshtein.editops,
            Levenshtein.distance,
        )
        if cigars:
            return [len(editops(query, target, score_hint=31)) for target, query in pairs]
        return [distance(query, target, score_hint=31) for target, query in pairs]

    # Beyond this, bit vectors are many times faster than a wavefront.
    quadratic = wavefronts(loss, distance="levenshtein") if loss < 60_000 else {}
    return {"edlib": by_edlib, "rapidfuzz": by_rapidfuzz, **quadratic}


def fastest(peers: dict[str, Peer], work: Pairs, cigars: bool, right: Any) -> tuple[float, str]:
    """Each peer must give the right scores, whatever their sign."""
    times = []
    for name, peer in peers.items():
        found: list[float] = []
        first = seconds(lambda: found.extend(peer(work, cigars)), 1)  # noqa: B023
        assert list(map(abs, found)) == abs(right).tolist(), name
        times.append((first if first > 1 else seconds(partial(peer, work, cigars)), name))
    return min(times)


def race(name: str, work: Pairs, matrix: sg.ScoringMatrix, target: float) -> None:
    """A peer takes no matrix, so it has the simple costs unless the job is edit distance."""
    right = ours(work, False, EDITS if matrix is EDITS else COSTS)
    peers = (edit_peers if matrix is EDITS else affine_peers)(-right.min())
    for cigars in False, True:
        label = f"{name}, {'CIGARs' if cigars else 'scores'}"
        theirs, peer = fastest(peers, work, cigars, right)
        own = seconds(partial(ours, work, cigars, matrix), 1 if theirs > 30 else 3)
        compare(label, own, peer, theirs, target)
        command = timer(work, cigars, matrix, "global")
        compare(
            "  with AVX2", float(run("env", "SEQGRAIN_SIMD=avx2", *command)), peer, theirs, None
        )
        if matrix is COSTS and len(work[0][0]) < 500_000:
            beside_release(command, 1)


def beside_release(command: list[object], target: float) -> None:
    if folder := os.environ.get("SEQGRAIN_RELEASED"):
        own, released = (float(run("env", f"PYTHONPATH={path}", *command)) for path in ("", folder))
        compare("  beside the release", own, "seqgrain", released, target)


def real_pairs(*names: str) -> Iterator[tuple[str, Pairs]]:
    for name in names or REAL:
        # The peers know nothing of ambiguity codes, so those are left out.
        texts = sg.read_sequences(list(map(data, REAL[name])))
        target, query = (re.sub("[^ACGT]", "", text) for text in texts)
        yield name, ([target], [query])


def lambda_reads() -> Pairs:
    blocks = sg.read_alignments(data("reads/lambda.sam.gz"))
    rows = [[row.replace("-", "").upper() for row in block] for block in blocks]
    return [target for target, _ in rows], [query for _, query in rows]


def grid(matrix: sg.ScoringMatrix, targets: dict[tuple[int, float], int], usual: int) -> None:
    for length, count in COUNTS.items():
        for apart in DISTANCES:
            name, target = f"{length:,} nt, {apart:.1%}", targets.get((length, apart), usual)
            race(name, edited_pairs(count, length, apart), matrix, target)
        work = edited_pairs(count, length, 0.01, long_indels=3)
        race(f"{length:,} nt, 1.0%, long indels", work, matrix, usual)
    for name, work in [*real_pairs(), ("lambda reads", lambda_reads())]:
        race(name, work, matrix, usual)


def simple() -> None:
    grid(COSTS, TARGETS, 2)


def edits() -> None:
    grid(EDITS, {}, 1)


def fitted() -> None:
    first, second = (
        data(f"dna_unaligned/H_pylori_{name}.fa.gz") for name in ("G27", "SJM180_contigs")
    )
    matrix = sg.train_matrix(first, second).matrix
    for (length, apart), target in TARGETS.items():
        work = edited_pairs(COUNTS[length], length, apart, substitutions=0.8)
        race(f"fitted, {length:,} nt, {apart:.1%}", work, matrix, target / 2)
    for name, work in real_pairs("E. coli", "S. aureus"):
        race(f"fitted, {name}", work, matrix, 0.5)


def inside() -> None:
    for count, length, around in (20, 10_000, 12_000), (2, 2000, 1_000_000):
        for apart in 0.01, 0.05:
            work = edited_pairs(count, length, apart, flanks=around - length)
            for cigars in False, True:
                own = seconds(partial(ours, work, cigars, COSTS, "semiglobal")) / count
                name = f"{length:,} in {around:,}, {apart:.0%}, {'CIGARs' if cigars else 'scores'}"
                judge(name, f"{own * 1e3:10.2f} ms a pair", None)
                beside_release(timer(work, cigars, COSTS, "semiglobal"), 10)


def single() -> None:
    def scores(work: Pairs) -> object:
        return [sg.align(t, q, COSTS, traceback=False).score for t, q in zip(*work, strict=True)]

    def paths(work: Pairs) -> object:
        return [sg.align(t, q, COSTS).cigar for t, q in zip(*work, strict=True)]

    for apart in DISTANCES:
        work = edited_pairs(COUNTS[150], 150, apart)
        for cigars in False, True:
            theirs, peer = fastest(affine_peers(0), work, cigars, ours(work, False, COSTS))
            name = f"one call each, 150 nt, {apart:.1%}, {'CIGARs' if cigars else 'scores'}"
            compare(name, seconds(partial(paths if cigars else scores, work)), peer, theirs, 1)


def growth() -> None:
    for apart in DISTANCES:
        works = edited_pairs(10, 100_000, apart), edited_pairs(1, 1_000_000, apart)
        if apart <= 0.05:
            short, long = (seconds(partial(ours, work, True, COSTS)) for work in works)
            at_most(f"time at 1 Mb over 100 kb, {apart:.1%}", 10 * long / short, 12, "times")
        peak = peak_megabytes(*timer(works[1], True, COSTS, "global"))
        at_most(f"memory at 1 Mb, {apart:.1%}", peak, 300, "MB")
    own = seconds(partial(ours, edited_pairs(1, 5_000_000, 0.01), True, COSTS))
    judge("5 Mb, 1.0%, CIGARs", f"{own * 1e3:10.2f} ms", None)


def main() -> None:
    for part in simple, fitted, edits, inside, single, growth:
        print(f"### {part.__name__}")
        part()
