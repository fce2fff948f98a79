"""How often strand calls are wrong, on the test splits. Nothing here may be used for tuning."""

import re

import numpy as np
import seqgrain as sg

from scripts.build_strand_model import SPECIES, train

from .harness import at_least, at_most, data, judge

CODING = "mouse", "human", "zebrafish", "arabidopsis"
WINDOWS = 6000


def transcripts(name: str, split: str = "test") -> sg.Sequences:
    return sg.read_sequences(data(f"transcripts/{name}.{split}.fa.gz"))


def windows(name: str, rate: float) -> list[str]:
    """Of 300 to 500 letters, as many from each transcript. Errors are 40% substitutions, 25%
    insertions and 35% deletions. Scores negate exactly, so reversing half would change nothing."""
    random, texts, reads = (
        np.random.default_rng(1),
        [t for t in transcripts(name) if len(t) >= 300],
        [],
    )
    letters = np.frombuffer(b"ACGT", np.uint8)
    for index in range(WINDOWS):
        text = texts[index * len(texts) // WINDOWS]
        length = min(int(random.integers(300, 501)), len(text))
        start = int(random.integers(len(text) - length + 1))
        codes = np.searchsorted(
            letters, np.frombuffer(text[start : start + length].encode(), np.uint8)
        )
        kind = np.searchsorted(rate * np.array([0.4, 0.65, 1]), random.random(length), "right")
        codes = (codes + (kind == 0) * random.integers(1, 4, length)) % 4
        both = np.column_stack([random.integers(4, size=length), codes])
        reads.append(letters[both[np.column_stack([kind == 1, kind != 2])]].tobytes().decode())
    return reads


def error(calls: sg.StrandCalls) -> float:
    """In percent, with every read forced to a call."""
    return float(50 * (1 - np.sign(calls.log_odds)).mean())


def sure(calls: sg.StrandCalls) -> float:
    return float(100 * (np.abs(calls.probability - 0.5) >= 0.49).mean())


def confident(name: str, calls: sg.StrandCalls, required: bool = True) -> None:
    wrong = float(100 * (calls.probability <= 0.01).mean())
    share = 100 * wrong / max(sure(calls), 1e-9)
    detail = (
        f"{error(calls):10.2f} % wrong; {sure(calls):.1f}% sure, of which {share:.2f}% "
        f"wrong ({wrong:.2f}% of all)"
    )
    judge(name, detail, share <= 1 if required else None)


def main() -> None:
    for name in CODING:
        chain = sg.fit_markov(transcripts(name, "train"))
        for rate, factor in (0, 2), (0.05, None), (0.1, 1.4):
            reads = windows(name, rate)
            theirs, ours = sg.orient(reads, chain), sg.orient(reads)
            confident(f"{name}, {rate:.0%} errors, own chain", theirs, not rate)
            confident(f"{name}, {rate:.0%} errors, bundled", ours)
            if factor:
                at_least(
                    f"{name}, {rate:.0%} errors, chain / bundled",
                    error(theirs) / error(ours),
                    factor,
                    "x",
                )
            if not rate:
                at_least(f"{name}, clean windows called surely", sure(ours), 50, "%")
        confident(f"{name}, whole, own chain", sg.orient(transcripts(name), chain), False)
        confident(f"{name}, whole, bundled", whole := sg.orient(transcripts(name)))
        at_most(f"{name}, whole, error", error(whole), 1.5, "%")
    for name, pool, limit in (
        ("human_drna", False, 8),
        ("human_drna", True, 2),
        ("sirv_cdna", False, 2),
    ):
        confident(
            label := f"{name}{', pooled' * pool}", calls := sg.orient(transcripts(name), pool=pool)
        )
        at_most(f"{label}, error", error(calls), limit, "%")
    tailless = [re.sub(r"A{8}.{0,200}$", "", text) for text in transcripts("sirv_cdna")]
    confident("sirv_cdna without tails", sg.orient(tailless), False)
    confident("lncRNA windows", sg.orient(windows("mouse_lnc", 0)))
    confident("lncRNA, whole", sg.orient(transcripts("mouse_lnc")))
    for length in 400, 5000:
        at_most(
            f"random DNA of {length} letters called surely",
            sure(sg.orient(sg.simulate_pairs(4000, length).targets)),
            1,
            "%",
        )
    confident("rice, never trained on", sg.orient(windows("rice", 0)), False)
    for name in "zebrafish", "arabidopsis":
        model = train(data("transcripts"), tuple(other for other in SPECIES if other != name))
        confident(f"{name}, left out of training", sg.orient(windows(name, 0), model), False)
