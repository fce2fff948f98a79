import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import parasail
import pytest
import seqgrain as sg
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from helpers import AMINO_ACIDS, biopython, random_text, rescore, simple
from seqgrain import _native

pytestmark = pytest.mark.filterwarnings("ignore:two gaps cost")


def cheap_opens():
    with pytest.warns(sg.SeqgrainWarning):
        return simple(2, -3, 1, 3)


B62 = sg.ScoringMatrix.load("BLOSUM62", gap_open=11, gap_extend=1)
ENDS = "target_start", "target_end", "query_start", "query_end"


@pytest.mark.parametrize(
    ("target", "query", "matrix", "score", "cigar"),
    [
        ("mkw", "MKW", B62, 21, "3="),
        ("MKUW", "MKUW", B62, 20, "4="),
        ("A" * 140, "A" * 70, simple(1, -1, 1, 1), 0, "70D70="),
        ("ACGT" * 25_000, "ACGT" * 25_000, simple(), 200_000, "100000="),
        ("ACGT" * 100, "ACGT" * 100, simple(100), 40_000, "400="),
        ("CCCCAAAGGGG", "CCCCGGGG", cheap_opens(), 9, None),
        ("CCCCAAAGGGG", "CCCCGGGG", simple(), 9, "4=3D4="),
        ("GGCATC", "GCATC", simple(), 5, "1D5="),
        ("TTA", "ATGGCG", simple(), -11, None),
        ("AAAACGTCGTCG", "CGTCGTCGTTTT", simple(), 0, None),
        ("WC", "KKKKKK", B62, -20, None),
        ("", "ACG", simple(), -7, "3I"),
        ("", "", simple(), 0, ""),
        ("ACA", "GCC", sg.ScoringMatrix.load("HOXD70", gap_open=430, gap_extend=30), -45, "1X1=1X"),
        ("ACGU", "acgt", simple(), 8, "4="),
        ("ANRA", "AAAA", simple(), 2 - 2 - 1 + 2, "1=2X1="),
    ],
    ids=lambda value: str(value)[:12],
)
def test_known_answers(target, query, matrix, score, cigar):
    for hit in (
        sg.align(target, query, matrix),
        sg.align_pairs([target] * 5, [query] * 5, matrix)[3],
    ):
        assert (hit.score, hit.optimal) == (score, True)
        assert cigar in (None, hit.cigar)
        assert [row.replace("-", "") for row in hit.rows] == [target.upper(), query.upper()]


@pytest.mark.parametrize("convert", [np.int32, np.int64, np.float32, np.ndarray.tolist])
@pytest.mark.parametrize("alphabet", ["ACGT", tuple("ACGT")])
def test_array_types(convert, alphabet):
    assert (
        sg.align("ACGT", "ACTT", sg.ScoringMatrix(alphabet, convert(5 * np.eye(4) - 3), 5, 1)).score
        == 3
    )


def test_a_fixed_band_says_whether_it_is_proven():
    hit = sg.align("AAAACGTCGTCG", "CGTCGTCGTTTT", simple(), band=0)
    assert (hit.score, hit.optimal) == (-31, False)
    assert sg.align("ACGTACGT", "ACGTACGT", simple(), band=0).optimal


@pytest.mark.parametrize("seed", range(60))
def test_scores_are_biopythons_and_cigars_rescore(seed):
    random = np.random.default_rng(seed)
    letters = ["ACGT", "ACGT", AMINO_ACIDS, "01+"][seed % 4]
    scale, decimals = [(1, 0), (1, 3), (1, 17), (1e7, 0), (1e-9, 30)][seed % 5]
    scores = scale * (random.normal(-2, 1.5, (len(letters),) * 2) + 5 * np.eye(len(letters)))
    gaps = np.round(scale * random.uniform(0, [9, 3]), decimals) * (1e12 if seed % 13 == 0 else 1)
    matrix = sg.ScoringMatrix(letters, scores.round(decimals), *gaps)
    process = sg.Process(0.8, alphabet=letters, insertion_length=4, deletion_length=4)
    made = sg.simulate_pairs(36, int(random.choice([20, 150, 400])), process, seed=seed)
    targets = [*made.targets, letters[:2] * 60, random_text(random, 90, letters)]
    queries = [*made.queries, letters[:2] * 41, random_text(random, 130, letters)]
    free = [end for end in ENDS if random.random() < 0.5]
    for mode, ends in ("global", ()), ("local", ()), ("semiglobal", ()), ("global", free):
        hits, oracle = (
            sg.align_pairs(targets, queries, matrix, mode, free_ends=ends),
            biopython(matrix, mode, ends),
        )
        close = {"rel": 1e-9, "abs": 1e-9 * scale}
        assert hits.scores == pytest.approx(
            list(map(oracle.score, targets, queries, strict=True)), **close
        )
        for target, query, hit in list(zip(targets, queries, hits, strict=True))[-6:]:
            assert rescore(hit, target, query, matrix) == pytest.approx(hit.score, **close)
            assert sg.align(target, query, matrix, mode, free_ends=ends) == hit


@pytest.mark.parametrize("level", _native.simd_levels()[1][1:])
def test_every_simd_level_gives_the_same_results(level):
    script = """import seqgrain as sg, test_align
for seed in range(10): test_align.test_scores_are_biopythons_and_cigars_rescore(seed)
pairs = sg.simulate_pairs(50, 200, seed=1)
print(sg.simd_level(), sg.train_matrix(pairs).counts.table.tolist())
print(sg.orient(pairs.targets).log_odds.tolist())
print(sg.count_substitutions(pairs).gaps, sg.count_kmers(pairs.queries, 2).counts)"""

    def run(name):
        env = os.environ | {"SEQGRAIN_SIMD": name, "PYTHONPATH": str(Path(__file__).parent)}
        return subprocess.check_output(
            [sys.executable, "-W", "ignore", "-c", script], env=env, text=True
        ).split(" ", 1)

    assert run(level) == [level, run("")[1]]


def test_long_pairs_score_as_parasail_does():
    made = sg.simulate_pairs(2, 12_000, sg.Process(0.85, insertion_length=8, deletion_length=8))
    table = parasail.matrix_create("ACGT", 2, -3)
    for target, query in zip(made.targets, made.queries, strict=True):
        for mode, routine in ("global", parasail.nw_scan_32), ("local", parasail.sw_scan_32):
            hit = sg.align(target, query, simple(), mode)
            assert (
                hit.score
                == routine(query, target, 5, 1, table).score
                == rescore(hit, target, query, simple())
            )


def test_kinds_of_input():
    kinds = ["ACGT", b"ACGT", bytearray(b"acgt"), Seq("ACGT"), SeqRecord(Seq("ACGT"))]
    assert {sg.align(kind, "ACT", simple()).rows for kind in kinds} == {("ACGT", "AC-T")}
    for many in kinds, sg.Sequences.from_strings(kinds), iter(kinds), np.array(["ACGT"] * 5):
        assert sg.align_pairs(many, Seq("ACT"), simple()).cigars == ["2=1D1="] * 5
    assert len(sg.align_pairs([], [], simple())) == 0


def test_a_result_can_be_read():
    hits = sg.align_pairs(["TTACGGTACC"], ["ACGTACG"], simple(gap_open=2), "semiglobal")
    assert hits.coordinates.tolist() == [[2, 9, 0, 7]]
    assert str(hits[0]).splitlines() == [
        "score 8, identity 75.0%",
        "",
        "target 3 ACGGTAC- 9",
        "         || ||||",
        "query  1 AC-GTACG 7",
    ]
    assert hits.to_dict()["identity"].tolist() == [0.75]
    assert list(hits.to_pairs()) == [("ACGGTAC-", "AC-GTACG")]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sg.align("ACGT", "ACZT", simple()), "the query: 'Z' at position 3"),
        (
            lambda: sg.align_pairs(["A", "Aé"], ["A", "A"], simple()),
            "targets, record 2: 'é' at position 2",
        ),
        (lambda: sg.align_pairs(["A"], ["A", "C"], simple()), "1 targets and 2 queries"),
        (lambda: sg.align("A" * 2_000_000, "C" * 2_000_000, simple()), "beyond the limit"),
        (lambda: sg.align("A", "A", simple(), band=-1), "band"),
        (lambda: sg.align("A", "A", simple(), mode="glocal"), "glocal"),
        (lambda: sg.align("AAA", "AAA", simple(1e308)), "overflows"),
        (lambda: sg.align("A", "A", simple(), traceback=False).cigar, "traceback=True"),
    ],
)
def test_errors_name_their_cause(call, message):
    with pytest.raises(sg.SeqgrainError, match=message):
        call()
