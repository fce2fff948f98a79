"""The aligner beside parasail's fastest right routine, from lists of str, on one thread."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import parasail
import seqgrain as sg
from seqgrain.choices import Mode

from .harness import at_least, at_most, compare, peak_megabytes, seconds
from .workloads import COARSE, DNA, FINE, PROTEIN, Pairs, pairs

PREFIXES = {"global": "nw", "local": "sw", "semiglobal": "sg_dx"}


def peer(
    work: Pairs, matrix: sg.ScoringMatrix, mode: Mode, cigars: bool, right: list[float]
) -> tuple[str, float]:
    """Tries each routine on a sample, and times the fastest that gets every score right."""
    table = parasail.matrix_create(matrix.alphabet, 0, 0)
    for (row, column), score in np.ndenumerate(matrix.scores):
        table.set_value(row, column, int(score))
    gaps = int(matrix.gap_open), int(matrix.gap_extend)

    def scores(routine: Callable[..., Any], count: int) -> list[float]:
        found = []
        for target, query in zip(work[0][:count], work[1][:count], strict=True):
            result = routine(query, target, *gaps, table)
            if result.saturated:
                return []
            found.append((result.cigar.decode if cigars else None, result.score)[1])
        return found

    names = [
        f"{PREFIXES[mode]}{'_trace' * cigars}_{layout}_{bits}"
        for layout in ("scan", "striped", "diag")
        for bits in (16, 32)
    ]
    sample = max(1, len(right) // 20)
    fair = [name for name in names if scores(getattr(parasail, name), sample) == right[:sample]]
    for name in sorted(
        fair, key=lambda name: seconds(partial(scores, getattr(parasail, name), sample), 1)
    ):
        if scores(getattr(parasail, name), len(right)) == right:
            return name, seconds(partial(scores, getattr(parasail, name), len(right)), 2)
    raise AssertionError("no routine of parasail agrees")


def batch(work: Pairs, matrix: sg.ScoringMatrix, mode: Mode, cigars: bool, threads: int = 1) -> Any:
    hits = sg.align_pairs(*work, matrix, mode, traceback=cigars, threads=threads)
    return hits.scores, hits.cigars if cigars else None


def one_by_one(work: Pairs, matrix: sg.ScoringMatrix, mode: Mode, cigars: bool) -> Any:
    hits = (
        sg.align(target, query, matrix, mode, traceback=cigars)
        for target, query in zip(*work, strict=True)
    )
    return [(hit.score, hit.cigar if cigars else None) for hit in hits]


def race(
    name: str,
    work: Pairs,
    matrix: sg.ScoringMatrix,
    mode: Mode,
    target: float | None,
    single: float | None = None,
) -> None:
    right = batch(work, matrix, mode, False)[0].tolist()
    for cigars in False, True:
        label, theirs = (
            f"{name}, {'CIGAR' if cigars else 'score'}",
            peer(work, matrix, mode, cigars, right),
        )
        compare(label, seconds(partial(batch, work, matrix, mode, cigars)), *theirs, target)
        if single:
            compare(
                f"{label}, one call each",
                seconds(partial(one_by_one, work, matrix, mode, cigars)),
                *theirs,
                single,
            )


def standard() -> None:
    unrelated = pairs(300, 1000)[0], pairs(300, 1000, seed=2)[0]
    for scale, matrix in ("fine", FINE), ("coarse", COARSE):
        race(f"20,000 x 60 nt, {scale}", pairs(20_000, 60), matrix, "global", 10, 1)
        race(f"2,000 x 1 kb, {scale}", pairs(2000, 1000), matrix, "global", 10, 2)
        race(f"20 x 10 kb, {scale}", pairs(20, 10_000), matrix, "global", 5, 2)
        race(f"300 unrelated 1 kb, {scale}", unrelated, matrix, "global", 1)
    for mode in "global", "local":
        race(
            f"2,000 x 300 aa, {mode}",
            pairs(2000, 300, PROTEIN),
            sg.ScoringMatrix.load("BLOSUM62"),
            mode,
            2,
        )


def shapes() -> None:
    parts = [pairs(8, length, seed=length) for length in range(30, 2000, 9)]
    race(
        "mixed 30 nt to 2 kb",
        ([t for p in parts for t in p[0]], [q for p in parts for q in p[1]]),
        FINE,
        "global",
        None,
    )
    race("1 kb, 25% diverged", pairs(500, 1000, replace(DNA, survival=0.75)), FINE, "global", None)
    race("150 nt, local", pairs(10_000, 150), COARSE, "local", None)
    race("1 kb, local", pairs(500, 1000), COARSE, "local", None)
    targets, queries = pairs(2000, 1000)
    race(
        "150 nt in 1 kb, semiglobal",
        (targets, [query[400:550] for query in queries]),
        COARSE,
        "semiglobal",
        None,
    )
    proteins = pairs(2000, 300, PROTEIN)[0]
    race(
        "one protein against many, local",
        (proteins, proteins[:1] * 2000),
        sg.ScoringMatrix.load("BLOSUM62"),
        "local",
        None,
    )


def threads_and_memory() -> None:
    for count, length in (200_000, 60), (10_000, 1000), (40, 10_000):
        work = pairs(count, length)
        for cigars in False, True:
            one, two = (
                seconds(partial(batch, work, FINE, "global", cigars, threads), 7)
                for threads in (1, 2)
            )
            at_least(
                f"two threads, {length} nt, {'CIGAR' if cigars else 'score'}",
                one / two,
                1.7,
                "x one",
            )
    script = """import seqgrain as sg
from seqgrain.choices import Mode
pair = sg.simulate_pairs(1, 200_000, sg.Process(0.96, {"AG": 8, "CT": 8}, None, 0.005, 0.005))
assert sg.align(pair.targets[0], pair.queries[0], sg.ScoringMatrix.load("HOXD70")).optimal"""
    at_most(
        "200 kb, 5% apart, with traceback", peak_megabytes(sys.executable, "-c", script), 500, "MB"
    )


def main() -> None:
    standard()
    shapes()
    threads_and_memory()
