"""Every function and command at three sizes on all cores, and how soon Ctrl-C stops a call."""

import math
import os
import signal
import sys
import time
from pathlib import Path

from .cases import CASES
from .harness import SCRATCH, at_most, judge, run

# Ten times the input may take this many times as long, allowing for caches and noise.
MOST_GROWTH = 16


def measure(name: str, size: int, side: int) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the whole process, inputs in memory included."""
    command = sys.executable, "-m", "benchmarks.cases", name, size, side
    elapsed = float(run("time", "-f", "%M", "-o", SCRATCH / "peak", *command))
    return elapsed, int((SCRATCH / "peak").read_text()) / 1024


def on_one_core(name: str, size: int) -> float:
    """The peer's time over ours."""
    command = (
        "taskset",
        "-c",
        min(os.sched_getaffinity(0)),
        sys.executable,
        "-m",
        "benchmarks.cases",
    )
    theirs = float(run(*command, name, size, 1))
    return theirs if math.isnan(theirs) else theirs / float(run(*command, name, size, 0))


def sizes() -> None:
    os.environ["PYTHONPATH"] = str(Path(__file__).parent.parent)
    print(
        f"{'':46} {'small':>19} {'large':>19} {'ten times larger':>19}  peer / ours "
        "on one core, small and large"
    )
    for name, (_, large) in CASES.items():
        ours = [measure(name, size, 0) for size in (large // 100, large, 10 * large)]
        ratios = [on_one_core(name, size) for size in (large // 100, large)]
        cells = [f"{1e3 * elapsed:8.1f} ms {peak:4.0f} MB" for elapsed, peak in ours]
        cells += [f"{ratio:7.1f}x" for ratio in ratios if not math.isnan(ratio)]
        judge(name, " ".join(cells), ours[2][0] <= MOST_GROWTH * ours[1][0])


def interrupts() -> None:
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for name, (prepare, large) in CASES.items():
        if name.startswith("seqgrain"):
            continue
        job, delays = prepare(10 * large)[0], [0.0]
        for wait in 0.05, 0.3, 1.0:
            start = time.monotonic()
            try:
                signal.setitimer(signal.ITIMER_REAL, wait)
                job()
                signal.setitimer(signal.ITIMER_REAL, 0)
            except KeyboardInterrupt:
                delays.append(time.monotonic() - start - wait)
        at_most(f"Ctrl-C in {name}", max(delays), 1, "s")


def main() -> None:
    sizes()
    interrupts()
