"""Timing, peak memory, and the lines that report them."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MISSED: list[str] = []
SCRATCH = Path(tempfile.mkdtemp(prefix="seqgrain-benchmarks-"))
atexit.register(shutil.rmtree, SCRATCH)
SEQGRAIN = sys.executable, "-m", "seqgrain"


def data(name: str) -> Path:
    if "SEQGRAIN_DATA" not in os.environ:
        sys.exit("This section needs the public data; set SEQGRAIN_DATA to its folder.")
    return Path(os.environ["SEQGRAIN_DATA"], name)


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best wall time. Quick work is repeated for at least a fifth of a second."""
    times: list[float] = []
    while len(times) < repeats or (repeats > 1 and sum(times) < 0.2):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command: object) -> str:
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, cwd=SCRATCH
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def peak_megabytes(*command: object) -> float:
    """By GNU time, since a child of this process would start with this process's peak."""
    run("time", "-f", "%M", "-o", SCRATCH / "peak", *command)
    return int((SCRATCH / "peak").read_text()) / 1024


def judge(name: str, detail: str, met: bool | None) -> None:
    print(f"{name:46} {detail}{'  MISSED' * (met is False)}", flush=True)
    if met is False:
        MISSED.append(name)


def compare(name: str, ours: float, peer: str, theirs: float, target: float | None) -> None:
    detail = f"{ours * 1e3:10.2f} ms  {peer:24} {theirs * 1e3:10.1f} ms {theirs / ours:7.1f}x"
    judge(
        name,
        detail + (f"  (target {target:g}x)" if target else ""),
        theirs / ours >= target if target else None,
    )


def at_most(name: str, value: float, limit: float, unit: str) -> None:
    judge(name, f"{value:10.2f} {unit}  (at most {limit:.3g})", value <= limit)


def at_least(name: str, value: float, limit: float, unit: str) -> None:
    judge(name, f"{value:10.3f} {unit}  (at least {limit:.3g})", value >= limit)
