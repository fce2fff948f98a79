"""How often strand calls are wrong, on the test splits. Nothing here may be used for tuning.

Every set is called by default, after a random half of its reads is reversed. Percentages are of all
reads, except those of sure calls that are wrong.
"""

from collections.abc import Iterable

import numpy as np
import seqgrain as sg
from seqgrain._work import workers
from seqgrain.data.reading_sequences import Borrowed
from seqgrain.strands.deciding import Caller
from seqgrain.strands.pairs import Fragments
from seqgrain.strands.stretches import Weigher

from scripts.build_strand_model import uncalibrated
from scripts.strand_model import corpus
from scripts.strand_model.calibrating import calibrated

from .harness import at_least, at_most, data, judge

WINDOWED = "mouse", "human", "zebrafish", "arabidopsis"
WINDOWS = 6000
# Each group is left out of one training, all its clades together.
CLADES = (
    (*corpus.FUNGI, *corpus.ARCHAEA, *corpus.INVERTEBRATES),
    (*corpus.PLANTS, *corpus.PROTISTS, "zebrafish"),
)
LIBRARIES = {
    "pombe_reverse": "reverse",
    "candida_reverse": "reverse",
    "fly_unstranded": "unstranded",
    "arabidopsis_unstranded": "unstranded",
    "rrna_unstranded": "unstranded",
}


def transcripts(name: str, split: str = "test") -> sg.Sequences:
    return sg.read_sequences(data(f"transcripts/{name}.{split}.fa.gz"))


def windows(name: str, rate: float) -> list[str]:
    """Of 300 to 500 letters, as many from each transcript. Errors are 40% substitutions, 25%
    insertions and 35% deletions."""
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


def half_reversed(texts: Iterable[str]) -> tuple[sg.Sequences, np.ndarray]:
    """The reads, and their true strands."""
    reads = sg.Sequences.from_strings(texts)
    truth = np.random.default_rng(2).choice([1, -1], len(reads))
    return reads.reverse_complement(truth < 0), truth


def forced_error(calls: sg.StrandCalls, truth: np.ndarray) -> float:
    """With every read forced to a call."""
    return float(50 * (1 - np.sign(calls.log_odds) * truth).mean())


def report(
    name: str, calls: sg.StrandCalls, truth: np.ndarray, called: float = 0, wrong: float = 100
) -> None:
    """Sure calls may be wrong 1% of the time, give or take two standard errors."""
    is_wrong, is_sure = calls.strand * truth < 0, np.abs(calls.probability - 0.5) >= 0.49
    shares = 100 * (calls.strand != 0).mean(), 100 * is_wrong.mean()
    sure, sure_and_wrong = is_sure.sum(), (is_sure & is_wrong).sum()
    detail = (
        f"{len(calls):5} reads {shares[0]:5.1f}% called {shares[1]:5.2f}% wrong "
        f"{forced_error(calls, truth):5.1f}% forced {100 * is_sure.mean():5.1f}% sure, "
        f"{sure_and_wrong} wrong ({100 * sure_and_wrong / max(sure, 1):.2f}%)"
    )
    is_honest = sure_and_wrong <= 0.01 * sure + 2 * np.sqrt(0.01 * sure)
    judge(name, detail, bool(shares[0] >= called and shares[1] <= wrong and is_honest))


def whole_sequences() -> None:
    groups = (
        (corpus.CODING, 95, 1),
        (("rna_viruses",), 85, 2),
        ((*corpus.RRNA, "coi", "amplicon_16S_V4"), 98, 0.2),
        (corpus.ITS, 90, 1),
        (("mouse_lnc", "human_lnc", "fly_lnc"), 0, 3),
    )
    for names, called, wrong in groups:
        for name in names:
            reads, truth = half_reversed(transcripts(name))
            report(name, sg.orient(reads), truth, called, wrong)


def short_windows() -> None:
    for name in WINDOWED:
        chain = sg.fit_markov(transcripts(name, "train"))
        for rate, factor in (0, 2), (0.05, None), (0.1, 1.4):
            reads, truth = half_reversed(windows(name, rate))
            theirs, ours = sg.orient(reads, chain), sg.orient(reads)
            if not rate:
                report(f"{name}, clean, own chain", theirs, truth)
            report(f"{name}, {rate:.0%} errors, bundled", ours, truth)
            if factor:
                ratio = forced_error(theirs, truth) / forced_error(ours, truth)
                at_least(f"{name}, {rate:.0%} errors, chain / bundled", ratio, factor, "x")
            if not rate:
                sure = float(100 * (np.abs(ours.probability - 0.5) >= 0.49).mean())
                at_least(f"{name}, clean windows called surely", sure, 50, "%")
    reads, truth = half_reversed(windows("mouse_lnc", 0))
    report("mouse_lnc windows", sg.orient(reads), truth, wrong=3)
    for length in 400, 5000:
        calls = sg.orient(sg.simulate_pairs(4000, length).targets, confidence=0.99)
        sure = float(100 * (calls.strand != 0).mean())
        at_most(f"random DNA of {length} letters called surely", sure, 1, "%")


def real_reads() -> None:
    for name, called, wrong in ("cdna_pcs109_sirv", 98, 0.3), ("drna_sirv", 0, 2):
        reads = sg.read_sequences(data(f"raw_reads/{name}.fq.gz"))
        truth = np.where(np.array(reads.field("truth")) == "+", 1, -1)
        report(f"{name}, as it is", calls := sg.orient(reads), truth, called, wrong)
        print(*(f"    {library}" for library in calls.libraries), sep="\n")
    for name, pool, most in (
        ("human_drna", False, 4.2),
        ("human_drna", True, 2),
        ("sirv_cdna", False, 2),
    ):
        reads, truth = half_reversed(transcripts(name))
        report(label := name + ", pooled" * pool, calls := sg.orient(reads, pool=pool), truth)
        print(*(f"    {library}" for library in calls.libraries), sep="\n")
        at_most(f"{label}, forced error", forced_error(calls, truth), most, "%")


def strandedness() -> None:
    right = 0
    for name, truth in LIBRARIES.items():
        files = [data(f"raw_reads/{name}_R{mate}.fq.gz") for mate in (1, 2)]
        found = sg.infer_strandedness(*(sg.read_sequences(file)[:2500] for file in files))
        right += found.verdict == truth
        judge(name, " ".join(str(found).splitlines()[:2]), found.verdict in (truth, "unknown"))
    at_least("libraries with the right verdict", right, 4, "")


def unseen_clades() -> None:
    for names in CLADES:
        seen, held_out = corpus.Corpus.read(data(""), without=names).split()
        model = calibrated(uncalibrated(seen), held_out)
        caller = Caller(model=model, pool=False, confidence=0.9, how=workers(None))
        for name in names:
            reads, truth = half_reversed(transcripts(name))
            batches = [Fragments.by_name(Borrowed.of(reads))]
            ((_, calls),) = caller.called(batches, Weigher(model, True, caller.how))
            report(f"{name}, its clade left out", calls, truth, 85, 2)


def main() -> None:
    whole_sequences()
    short_windows()
    real_reads()
    strandedness()
    unseen_clades()
