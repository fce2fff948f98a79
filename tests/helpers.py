import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import seqgrain as sg
from Bio.Align import PairwiseAligner, substitution_matrices

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SEQGRAIN = [sys.executable, "-m", "seqgrain"]
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"


def cli(*words, fails=False, **options):
    done = subprocess.run([*SEQGRAIN, *map(str, words)], capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr and "panicked" not in done.stderr, done.stderr
    assert (done.returncode != 0) == fails, done.stderr
    return done.stderr if fails else done.stdout


def tool(name, *words):
    """Runs another program. CI installs them all, so there a missing one is a failure."""
    if not shutil.which(name) and not os.environ.get("SEQGRAIN_REQUIRE_TOOLS"):
        pytest.skip(f"needs {name}")
    return subprocess.run(
        [name, *map(str, words)], capture_output=True, text=True, check=True
    ).stdout


def write(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def fasta(name, sequences):
    return write(name, "".join(f">s{number}\n{text}\n" for number, text in enumerate(sequences)))


def reverse_complement(text):
    return text.translate(str.maketrans("ACGTacgt", "TGCAtgca"))[::-1]


def random_text(random, length, letters="ACGT"):
    return "".join(random.choice(list(letters), length))


def simple(match=2, mismatch=-3, gap_open=5, gap_extend=1):
    return sg.ScoringMatrix("ACGT", np.where(np.eye(4), match, mismatch), gap_open, gap_extend)


def biopython(matrix, mode="global", free_ends=()):
    aligner = PairwiseAligner(mode="local" if mode == "local" else "global")
    aligner.substitution_matrix = substitution_matrices.Array(
        matrix.alphabet, 2, np.array(matrix.scores)
    )
    aligner.open_gap_score, aligner.extend_gap_score = -matrix.gap_open, -matrix.gap_extend
    for end in ("target_start", "target_end") * (mode == "semiglobal") + tuple(free_ends):
        side = "left" if end.endswith("start") else "right"
        setattr(
            aligner, f"{side}_{'deletion' if end.startswith('target') else 'insertion'}_score", 0
        )
    return aligner


def rescore(hit, target, query, matrix):
    """Walks the CIGAR, checking its operations and coordinates on the way."""
    row, column, score = hit.target_start, hit.query_start, 0
    for length, op in re.findall(r"(\d+)(.)", hit.cigar):
        for step in range(int(length)):
            if op in "=X":
                assert (target[row] == query[column]) == (op == "=")
                score += matrix.scores[
                    matrix.alphabet.index(target[row]), matrix.alphabet.index(query[column])
                ]
            else:
                score -= matrix.gap_extend if step else matrix.gap_open
            row, column = row + (op != "I"), column + (op != "D")
    assert (row, column) == (hit.target_end, hit.query_end)
    return score


def stranded(count, length=600, seed=0):
    """Sequences with more A than T and more G than C, which a chain can orient."""
    process = sg.Process(frequencies=[0.3, 0.22, 0.28, 0.2])
    return list(sg.simulate_pairs(count, length, process, seed=seed).targets)


def genes(count, seed):
    """Open reading frames with a codon bias of their own, between random UTRs."""
    codons = [
        a + b + c
        for a in "ACGT"
        for b in "ACGT"
        for c in "ACGT"
        if a + b + c not in ("TAA", "TAG", "TGA")
    ]
    usage, random = np.random.default_rng(0).dirichlet(np.full(61, 3)), np.random.default_rng(seed)
    return [
        f"{random_text(random, 50)}A"
        f"TG{''.join(random.choice(codons, 200, p=usage))}TAA{random_text(random, 150)}"
        for _ in range(count)
    ]
