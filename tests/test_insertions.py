"""Matrices in which insertions and deletions cost differently."""

import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import seqgrain as sg
from helpers import cli, fasta, tool

APART = sg.ScoringMatrix("ACGT", 12 * np.eye(4) - 7, 15, 6, insertion_open=22, insertion_extend=2)
LOPSIDED = sg.Process(
    insertion_rate=0.03, insertion_length=1.2, deletion_rate=0.005, deletion_length=4
)


@pytest.mark.parametrize("mode", ["global", "local"])
def test_scores_equal_biopythons(mode):
    made, aligner = sg.simulate_pairs(100, 150, LOPSIDED), APART.to_biopython(mode)
    expected = list(map(aligner.score, made.targets, made.queries, strict=True))
    assert sg.align_pairs(made.targets, made.queries, APART, mode).scores.tolist() == expected


def test_which_is_which():
    assert sg.align("ACGTTTACG", "ACGACG", APART).score == 30 - 15 - 2 * 6
    assert sg.align("ACGACG", "ACGTTTACG", APART).score == 30 - 22 - 2 * 2


def test_a_file_of_last_train_scores_as_lastal_does(data):
    *sides, matrix = (
        data / f"faults/last_indel{end}" for end in ("_target.fa", "_query.fa", ".train")
    )
    tool("lastdb", "db", sides[0])
    theirs = re.search(r"^a score=(\d+)", tool("lastal", "-p", matrix, "db", sides[1]), re.M)[1]
    assert cli("align", *sides, "-m", matrix).splitlines()[1].split()[2] == theirs == "992"
    assert sg.ScoringMatrix.load(matrix, 9, 2).insertion_gaps == sg.GapCosts(9, 2)


def test_they_are_saved_and_others_stay_at_version_1():
    for matrix, version in (APART, 2), (sg.ScoringMatrix.simple(), 1):
        matrix.save("m.json")
        assert json.loads(Path("m.json").read_text())["version"] == version
        assert sg.ScoringMatrix.load("m.json") == pickle.loads(pickle.dumps(matrix)) == matrix
    assert replace(sg.ScoringMatrix.simple(), gap_open=9).insertion_open == 9
    assert replace(APART, gap_open=9).insertion_open == 22


def test_each_export_carries_them_or_says_that_it_cannot():
    assert APART.save("m.mat").matrix == APART
    assert sg.ScoringMatrix.load("m.mat").insertion_gaps == APART.insertion_gaps
    made = sg.simulate_pairs(1, 400, LOPSIDED)
    tool("lastdb", "db", fasta("t.fa", made.targets))
    found = tool("lastal", "-p", "m.mat", "db", fasta("q.fa", made.queries))
    assert (
        f"a score={sg.align(made.targets[0], made.queries[0], APART, 'local').score:.0f} " in found
    )
    for format in "ncbi", "emboss", "parasail", "lastz", "minimap2":
        export = APART.export(format)
        assert "both have the mean" in export.loss and not export.matrix.separate_insertions
    with pytest.warns(sg.SeqgrainWarning, match="both have the mean"):
        APART.to_parasail()


@pytest.mark.parametrize("fit", [sg.fit_matrix, sg.train_matrix])
def test_asymmetric_fits_learn_them(fit):
    made = sg.simulate_pairs(1500, 300, LOPSIDED)
    found = fit(made, symmetry="asymmetric")
    insertion = sg.GapChances.from_costs(found.matrix.insertion_gaps, fitted=True)
    deletion = found.matrix.gap_chances
    # An insertion goes on by its own chance of 1 in 6, or because another follows it at once.
    assert (insertion.open, insertion.extend) == pytest.approx((0.03, 1 - 5 / 6 * 0.97), rel=0.12)
    assert (deletion.open, deletion.extend) == pytest.approx((0.005, 0.75), rel=0.12)
    low, high = found.gap_intervals["insertion_open"]
    assert low < found.matrix.insertion_open < high < low + 0.2 and "Insertion costs" in str(found)
    farther = found.matrix.rescale(0.8)
    assert farther.gap_open - farther.insertion_open == pytest.approx(
        found.matrix.gap_open - found.matrix.insertion_open, abs=0.2
    )
    assert fit(made).matrix.separate_insertions is None


def test_posterior_alignment_tells_them_apart():
    pair, swapped = (
        ("ACGTTTTACG", "ACGACG"),
        sg.ScoringMatrix("ACGT", APART.scores, 22, 2, insertion_open=15, insertion_extend=6),
    )
    odds = sg.align_posterior(*pair, APART).log_odds
    assert sg.align_posterior(*pair[::-1], swapped).log_odds == pytest.approx(odds)
    assert sg.align_posterior(*pair, swapped).log_odds > odds + 0.3
