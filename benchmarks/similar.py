"""Global alignment of similar DNA under simple costs, beside WFA2's exact modes."""

from dataclasses import replace
from functools import partial

import seqgrain as sg
from pywfa import WavefrontAligner

from .harness import compare, seconds
from .workloads import DNA, Pairs, pairs

# A mismatch costs 2, and a gap of k letters 3 + k.
COSTS = sg.ScoringMatrix.simple(match=0, mismatch=-2, gap_open=4, gap_extend=1)
# The targets that are above 2x, by length and divergence.
TARGETS = {(100_000, 0.01): 5, (100_000, 0.05): 20}


def ours(work: Pairs, cigars: bool) -> list[float]:
    hits = sg.align_pairs(*work, COSTS, traceback=cigars, threads=1)
    assert not cigars or hits.cigars
    return list(hits.scores.tolist())


def theirs(work: Pairs, cigars: bool, memory_mode: str) -> list[float]:
    aligner = WavefrontAligner(
        mismatch=2,
        gap_opening=3,
        gap_extension=1,
        span="end-to-end",
        scope="full" if cigars else "score",
        memory_mode=memory_mode,
    )
    scores = []
    for target, query in zip(*work, strict=True):
        scores.append(aligner.wavefront_align(query, target))
        assert not cigars or aligner.cigarstring
    return scores


def main() -> None:
    for count, length in (5000, 150), (500, 1000), (10, 10_000), (1, 100_000):
        for apart in 0.001, 0.01, 0.05, 0.15:
            process = replace(
                DNA, survival=1 - 0.8 * apart, insertion_rate=apart / 10, deletion_rate=apart / 10
            )
            work = pairs(count, length, process)
            # Full memory would take gigabytes for long, distant pairs.
            modes = ["biwfa"] if length * apart > 5000 else ["high", "biwfa"]
            assert ours(work, False) == theirs(work, False, modes[0])
            for cigars in False, True:
                peer = min(
                    seconds(partial(theirs, work, cigars, mode), 1 + (length < 100_000))
                    for mode in modes
                )
                name = f"{count:,} x {length:,}, {apart:.1%}, {'CIGARs' if cigars else 'scores'}"
                compare(
                    name,
                    seconds(partial(ours, work, cigars), 2),
                    "pywfa",
                    peer,
                    TARGETS.get((length, apart), 2),
                )
