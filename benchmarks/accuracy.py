"""How right the fits and the alignments are, on simulated pairs and on protein families."""

import itertools
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import seqgrain as sg

from .harness import at_least, at_most, data, judge
from .workloads import AMINO_ACIDS, DNA

# Two sequences, and the pairs of their positions that the reference trusts.
Case = tuple[str, str, set[tuple[int, int]]]
BLOSUM62 = sg.ScoringMatrix.load("BLOSUM62", 11, 1)


def trusted_pairs(rows: Sequence[str]) -> set[tuple[int, int]]:
    places = (itertools.accumulate(map(str.isalpha, row)) for row in rows)
    return {
        (i, j) for i, j, a, b in zip(*places, *rows, strict=True) if a.isupper() and b.isupper()
    }


def family(path: Path) -> list[Case]:
    """Up to 30 pairs. Case marks the trusted columns, so the file is read here as it is."""
    rows = ["".join(record.splitlines()[1:]) for record in path.read_text().split(">")[1:]]
    pairs = list(itertools.combinations(rows, 2))
    random.Random(0).shuffle(pairs)
    bare = {row: "".join(filter(str.isalpha, row)) for row in rows}
    return [(bare[a], bare[b], trusted_pairs((a, b))) for a, b in pairs[:30]]


def recall(families: list[list[Case]], align: Callable[[str, str], sg.Alignment]) -> np.ndarray:
    return np.array(
        [
            np.mean(
                [len(trusted_pairs(align(a, b).rows) & truth) / len(truth) for a, b, truth in own]
            )
            for own in families
        ]
    )


def proteins() -> None:
    paths = sorted(data("protein/balifam").iterdir())
    families = list(map(family, paths))
    base = recall(families, partial(sg.align, matrix=BLOSUM62))
    judge("balifam recall, optimal", f"{base.mean():10.3f}", None)
    at_least(
        "balifam recall, posterior",
        recall(families, partial(sg.align_posterior, matrix=BLOSUM62)).mean(),
        0.855,
        "",
    )

    def change(train: list[int]) -> np.ndarray:
        test = [index for index in range(len(paths)) if index not in train]
        matrix = sg.fit_matrix([paths[index] for index in train]).matrix
        return np.asarray(
            recall([families[index] for index in test], partial(sg.align, matrix=matrix))
            - base[test]
        )

    folds = np.concatenate(
        [change([i for i in range(len(paths)) if i % 5 != fold]) for fold in range(5)]
    )
    error = folds.std(ddof=1) / math.sqrt(len(folds))
    judge(
        "fit against BLOSUM62, five folds",
        f"{folds.mean():+10.4f} +- {error:.4f}",
        bool(folds.mean() > -2 * error),
    )
    singles = [change([index]) for index in range(len(paths))]
    worst = min(singles, key=lambda changes: float(changes.mean()))
    error = worst.std(ddof=1) / math.sqrt(len(worst))
    detail = f"{np.mean(singles):+10.4f} on average; at worst {worst.mean():+.4f} +- {error:.4f}"
    judge("fit against BLOSUM62, one family", detail, bool(worst.mean() > -2 * error))
    for classes in 3, 5, 8:
        levels = 2.0 ** (0.5 * (np.random.default_rng(classes).permutation(190) % classes))
        weights = dict(
            zip(map("".join, itertools.combinations(AMINO_ACIDS, 2)), levels, strict=True)
        )
        process = sg.Process(0.5, weights, alphabet="protein")
        fits = (
            sg.fit_matrix(sg.simulate_pairs(1000, 1020, process, seed=seed), shrink=0)
            for seed in range(200)
        )
        at_least(
            f"{classes} planted protein classes found",
            float(np.mean([len(fit.partition) == classes for fit in fits])),
            0.95,
            "",
        )


def training() -> None:
    for (name, base), survival in itertools.product(
        [("essay", sg.Process.named("two-class")), ("affine", DNA)], [0.9, 0.75]
    ):
        process, label = (
            replace(base, survival=survival),
            f"{name} gaps, {1 - survival:.0%} diverged",
        )
        made = [sg.simulate_pairs(400, process=process, seed=seed) for seed in range(300)]
        fits = [sg.train_matrix(pairs.targets, pairs.queries) for pairs in made]
        bias = np.mean([fit.matrix.scores for fit in fits], 0) - np.log2(16 * process.joint)
        at_most(f"{label}: score bias", float(np.abs(bias).max()), 0.03, "bit")
        rate = np.mean([fit.counts.gaps.open_probability for fit in fits]) / process.deletion_rate
        at_most(f"{label}: gap rate bias", 100 * abs(float(rate) - 1), 5, "%")
        at_least(
            f"{label}: classes found",
            float(np.mean([fit.partition.code == "010010" for fit in fits])),
            0.95,
            "",
        )


def main() -> None:
    training()
    proteins()
