"""The inputs of the benchmarks."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import seqgrain as sg
from numpy.typing import NDArray

from .harness import SCRATCH

Pairs = tuple[list[str], list[str]]
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
# 10% substitutions, 80% of them transitions, and 2% indels that extend with chance 0.3.
DNA = sg.Process(0.9, {"AG": 8, "CT": 8}, None, 0.01, 0.01, 1 / 0.7, 1 / 0.7)
PROTEIN = replace(DNA, survival=0.5, weights={}, alphabet=AMINO_ACIDS)


def dna_matrix(
    match: float, transition: float, transversion: float, gaps: tuple[int, int]
) -> sg.ScoringMatrix:
    kinds = np.array([[0, 2, 1, 2], [2, 0, 2, 1], [1, 2, 0, 2], [2, 1, 2, 0]])
    return sg.ScoringMatrix(
        "ACGT", np.array([match, transition, transversion])[kinds], gaps[0], gaps[1]
    )


FINE, COARSE = dna_matrix(185, -164, -464, (800, 300)), dna_matrix(2, -2, -5, (8, 3))


def pairs(count: int, length: int, process: sg.Process = DNA, seed: int = 1) -> Pairs:
    made = sg.simulate_pairs(count, length, process, seed=seed)
    return list(made.targets), list(made.queries)


def edited_pairs(
    count: int,
    length: int,
    apart: float,
    substitutions: float = 1 / 3,
    long_indels: int = 0,
    flanks: int = 0,
) -> Pairs:
    """Random targets, and copies in which each letter is edited with chance `apart`.

    Other edits are insertions and deletions of one letter, in equal shares. A long indel has 0.5%
    to 5% of the letters, up to 5,000. `flanks` more letters are added around each target.
    """
    random = np.random.default_rng(length + 7)
    made: Pairs = [], []

    def letters(size: int) -> NDArray[np.uint8]:
        return random.integers(4, size=size, dtype=np.uint8)

    for _ in range(count):
        target, draw = letters(length), random.random(length) / apart
        changed = np.where(
            draw < substitutions, (target + random.integers(1, 4, length)) % 4, target
        )
        copies = np.select(
            [draw < substitutions, draw < (1 + substitutions) / 2, draw < 1], [1, 0, 2], 1
        )
        query = np.repeat(changed, copies)
        query[np.cumsum(copies)[copies == 2] - 1] = letters(int(np.sum(copies == 2)))
        for number in range(long_indels):
            size = 1 + int(min(length, 100_000) * random.uniform(0.005, 0.05))
            at = random.integers(len(query) - size)
            query = (
                np.delete(query, slice(at, at + size))
                if number % 2
                else np.insert(query, at, letters(size))
            )
        around = np.insert(letters(flanks), random.integers(flanks + 1), target)
        for side, codes in zip(made, (around, query), strict=True):
            side.append(np.frombuffer(b"ACGT", np.uint8)[codes].tobytes().decode())
    return made


def maf(megabytes: float) -> Path:
    """Pairwise blocks of about 100 columns."""
    if not (path := SCRATCH / f"{megabytes}.maf").exists():
        sg.simulate_pairs(int(megabytes * 1e6 / 264), 99, DNA).save(path)
    return path


def fasta(megabytes: float, length: int = 1000, width: int = 80) -> Path:
    """Random sequences, wrapped."""
    if not (path := SCRATCH / f"{megabytes}-{length}.fa").exists():
        random, letters = np.random.default_rng(1), np.frombuffer(b"ACGT", np.uint8)
        with path.open("wb") as file:
            for number in range(max(1, int(megabytes * 1e6 / length))):
                text = letters[random.integers(4, size=length, dtype=np.uint8)].tobytes()
                lines = (text[at : at + width] for at in range(0, length, width))
                file.write(b">r%d\n%b\n" % (number, b"\n".join(lines)))
    return path
