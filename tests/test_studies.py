from pathlib import Path

import numpy as np
import pytest
import seqgrain as sg
from helpers import EXAMPLES, cli

PLAIN = {"background": "uniform", "overdispersion": False}


@pytest.mark.parametrize(
    ("process", "pairs", "rates"),
    [("two-class", 100, [0.976, 0.41, 0.27, 0.93]), ("three-class", 400, [0.58, 0.56, 0.45, 0.31])],
)
def test_recovery_rates_are_the_known_ones(process, pairs, rates):
    table = sg.study_recovery(process, [pairs], corpora=1000, **PLAIN).table
    assert table["criterion"] == ["bic", "aic", "cv", "pooling"]
    assert table["rate"] == pytest.approx(rates, abs=0.055)
    assert all(
        low < rate < high
        for low, rate, high in zip(table["low"], table["rate"], table["high"], strict=True)
    )


def test_a_spurious_split_gains_the_same_at_every_size():
    assert sg.study_spurious_gain(sizes=[50, 800], corpora=1000, **PLAIN).table["bits"][
        :2
    ] == pytest.approx([1.7, 1.7], abs=0.2)


def test_a_half_bit_class_is_seen_near_400_pairs():
    assert 280 < sg.study_detection(corpora=500, **PLAIN).answer < 420


def test_merging_a_class_costs_alignments():
    tests = sg.Process(0.75, sg.Process.named("three-class").weights)
    table = sg.study_accuracy(
        "three-class", [1600], ["010010", "012210"], 50, test_process=tests, gap=3, **PLAIN
    ).table
    assert table["right"] == pytest.approx([192.2, 200], abs=1.5)


def test_additive_terms_need_less_data():
    table = sg.study_accuracy(
        "additive", [400], ["bic", "terms"], 300, terms=["transition", "has_c"], gap=3, **PLAIN
    ).table
    assert table["rmse"] == pytest.approx([0.139, 0.064], abs=0.015)
    assert table["right"][0] < table["right"][1]


def test_a_fit_can_be_studied():
    fit = sg.fit_matrix(EXAMPLES / "hayasaka.afa")
    study = sg.study_recovery(fit, [20, 5000], ["bic"], 40)
    assert fit.partition.code in study.title
    assert study.table["rate"][0] < 0.5 < 0.9 < study.table["rate"][1]
    assert sg.study_accuracy(fit, [500], ["bic"], 5).table["right"][0] > 190


def test_threads_never_change_a_study():
    assert (
        sg.study_recovery(sizes=[30], threads=1).table
        == sg.study_recovery(sizes=[30], threads=2).table
    )


def test_the_command_writes_every_table_and_figure():
    assert "two gaps cost 6 bits" in cli("study", "--corpora", 4, "-o", "out")
    assert len(list(Path("out").glob("*.tsv"))) == len(list(Path("out").glob("*.png"))) == 9
    assert "012213" in cli("study", EXAMPLES / "hayasaka.afa", "--corpora", 10)


def test_a_study_of_a_fit_has_its_classes():
    pairs = sg.simulate_pairs(40, 200, sg.Process(0.5, {"IL": 9, "DE": 9}, alphabet="protein"))
    fit = sg.fit_matrix(pairs, shrink=0.5)
    assert f"the {len(fit.partition)} true classes" in str(sg.study_recovery(fit, [10], ["bic"], 2))
    table = np.full((4, 4), 1000) + 90_000 * np.eye(4) + 5000 * np.eye(4, k=3)
    lopsided = sg.fit_matrix(sg.SubstitutionCounts.from_table(table), symmetry="asymmetric")
    with pytest.raises(sg.SeqgrainError, match="asymmetric"):
        sg.study_recovery(lopsided)


def test_a_fit_that_is_blosum62_does_not_beat_it():
    pairs = sg.simulate_pairs(30, 60, sg.Process(0.5, alphabet="protein"))
    verdict = sg.fit_matrix(pairs, shrink=1).verdict
    assert verdict.keep and verdict.bits["fit"] <= verdict.bits["BLOSUM62"] + 1e-12
