"""Numbers worked by hand or by brute force, for the formulas that other tests only bound."""

import functools
import itertools
import math

import numpy as np
import pytest
import seqgrain as sg
from helpers import AMINO_ACIDS, stranded
from seqgrain.fitting.models import ClassModel
from seqgrain.fitting.prediction import information
from seqgrain.fitting.uncertainty import t_95
from seqgrain.strands.calibration import SURE_BITS


def test_copies_of_the_same_alignments_do_not_narrow_the_errors():
    pairs = list(sg.simulate_pairs(300))
    once = sg.fit_matrix(pairs)
    copied = sg.fit_matrix(pairs * 16, groups=list(range(300)) * 16)
    assert copied.design_effect == pytest.approx(16, rel=0.2)
    assert copied.errors == pytest.approx(once.errors, rel=0.25)


def test_gap_costs_by_hand():
    costs = sg.GapChances(open=0.1, extend=0.25).costs()
    assert (costs.open, costs.extend) == pytest.approx((-math.log2(0.1 * 0.75 / 0.8), 2))
    back = sg.GapChances.from_costs(costs, fitted=True)
    assert (back.open, back.extend) == pytest.approx((0.1, 0.25))
    assert sg.GapChances.from_costs(sg.GapCosts(3, 1), fitted=False) == sg.GapChances(1 / 16, 0.5)
    assert sg.GapChances(0.4, 0.5).costs() == sg.GapChances(0.2, 0.5).costs()
    rare = sg.GapChances(0.1, 0.001).costs()
    assert rare.extend == rare.open


def test_minimap2_gets_transversions_as_b_and_transitions_as_small_b():
    table = [[2, -5, -3, -5], [-5, 2, -5, -3], [-3, -5, 2, -5], [-5, -3, -5, 2]]
    text = sg.ScoringMatrix("ACGT", table, 7, 2).export("minimap2").text
    assert text == "-A 2 -B 5 -b 3 -O 5,5 -E 2,2 --score-N 3 -z 400,200 -s 80"


def protein_pairs(count):
    weights = {a + b: 30 for a, b in zip(AMINO_ACIDS[::2], AMINO_ACIDS[1::2], strict=True)}
    return sg.simulate_pairs(count, 50, sg.Process(0.6, weights, alphabet="protein"))


def test_blosum62_is_worth_a_thousand_columns_at_least():
    fit = sg.fit_matrix(protein_pairs(20))
    assert fit.shrinkage == round(1000 / (1000 + fit.columns), 2)


def test_shrinkage_blends_scores_and_gap_costs():
    counts = sg.count_substitutions(protein_pairs(200))
    bare, mixed = (sg.fit_matrix(counts, shrink=weight).matrix for weight in (0, 0.25))
    assert mixed["W", "W"] == pytest.approx(0.75 * bare["W", "W"] + 0.25 * 5.5, abs=0.002)
    assert mixed.gap_open == pytest.approx(0.75 * bare.gap_open + 0.25 * 5.5, abs=0.002)
    assert mixed.gap_extend == pytest.approx(0.75 * bare.gap_extend + 0.25 * 0.5, abs=0.002)


def test_sure_calls_are_rarely_wrong_on_the_reads_calibrated_on():
    # The few wrong reads are as extreme as the right ones, so the best fit alone leaves them sure.
    log_odds = np.repeat([60.0, -60.0], [9930, 70])
    bits = sg.Calibration.fit(log_odds, families=1000)(log_odds)
    assert SURE_BITS - 0.5 < bits.max() < SURE_BITS


def test_a_tail_against_the_sequence_is_conflicting_evidence():
    model = sg.fit_strand_model(stranded(200))
    calls = sg.orient(["T" * 30 + read for read in stranded(200, 300, seed=1)], model, adapt=False)
    opposed = (calls.sequence_log_odds > 2) & (calls.tail_log_odds < -2) & (calls.strand == 0)
    assert opposed.sum() > 5
    assert (np.array(calls.reasons) == "conflicting evidence").tolist() == opposed.tolist()


@functools.cache
def all_paths(rows, columns):
    steps = [("M", 1, 1), ("D", 1, 0), ("I", 0, 1)]
    return [
        path + state
        for state, down, across in steps
        if rows >= down and columns >= across
        for path in all_paths(rows - down, columns - across)
    ] or [""]


def pairs_of(path):
    rows = itertools.accumulate(state != "I" for state in path)
    columns = itertools.accumulate(state != "D" for state in path)
    return {(i - 1, j - 1) for state, i, j in zip(path, rows, columns, strict=True) if state == "M"}


@pytest.mark.parametrize("seed", range(12))
def test_posterior_decoding_against_every_alignment(seed):
    random = np.random.default_rng(seed)
    target, query = ("".join(random.choice(list("ACGT"), random.integers(2, 6))) for _ in range(2))
    matrix, opening, extending = (
        sg.ScoringMatrix.simple(),
        random.uniform(0.02, 0.2),
        random.uniform(0.2, 0.7),
    )

    def weight(path):
        """A gap goes on or closes. A closed gap goes on as a pair would, except into itself."""
        chance = 1.0
        for before, state in itertools.pairwise("M" + path):
            fresh = 1 - 2 * opening if state == "M" else opening
            chance *= (
                fresh
                if before == "M"
                else extending
                if state == before
                else (1 - extending) * fresh / (1 - opening)
            )
        bits = sum(matrix[target[i], query[j]] for i, j in pairs_of(path)) * matrix.bits_per_unit
        return chance * 2**bits

    weights = {path: weight(path) for path in all_paths(len(target), len(query))}
    total, posterior = sum(weights.values()), np.zeros((len(target), len(query)))
    for path, own in weights.items():
        for pair in pairs_of(path):
            posterior[pair] += own / total
    hit = sg.align_posterior(
        target, query, matrix, open_probability=opening, extend_probability=extending
    )
    found = "".join(
        "I" if a == "-" else "D" if b == "-" else "M" for a, b in zip(*hit.rows, strict=True)
    )
    expected, row, column = [], 0, 0
    for state in found:
        chances = {
            "M": lambda i, j: posterior[i, j],
            "D": lambda i, _: 1 - posterior[i].sum(),
            "I": lambda _, j: 1 - posterior[:, j].sum(),
        }
        expected.append(chances[state](row, column))
        row, column = row + (state != "I"), column + (state != "D")
    assert hit.confidence == pytest.approx(expected, abs=1e-6)
    right = {path: sum(posterior[pair] for pair in pairs_of(path)) for path in weights}
    assert right[found] == pytest.approx(max(right.values()), abs=1e-6)


def test_a_protein_partition_pays_for_its_design_effect_classes_and_name():
    pairs = list(protein_pairs(60))
    fit = sg.fit_matrix(pairs * 3, groups=list(range(60)) * 3)
    for row in fit.ranking[:4]:
        sizes, effect = list(map(len, row.partition.classes)), fit.design_effect
        ways = math.factorial(190 + len(sizes) - 1) // math.prod(
            map(math.factorial, [len(sizes) - 1, *sizes])
        )
        naming = math.log2(ways) - math.log2(math.factorial(len(sizes)))
        price = len(sizes) / 2 * math.log2(fit.columns / effect)
        assert effect > 2 and row.score == pytest.approx(
            row.log_likelihood / effect - price - naming
        )


def test_held_out_refits_keep_the_number_of_classes():
    observed, expected = np.array([10.0, 11, 100, 101, 1000, 1001, 1002]), np.ones(7)
    odds = ClassModel(np.array([0, 1, 2, 0, 1, 2, 0]), naming=0.0).odds(observed, expected)
    assert odds.tolist() == [10.5, 10.5, 100.5, 100.5, 1001, 1001, 1001]


def test_information_is_against_the_letters_of_both_sequences():
    table, scores = np.array([[4.0, 3], [0, 1]]), np.array([[1.0, -1], [-2, 2]])
    shares = np.array([12, 6]) / 18
    assert np.exp2(information(scores, table)) @ shares == pytest.approx([1, 1])


def test_small_whole_scores_are_exported_as_they_are():
    for format in "ncbi", "emboss", "parasail", "last":
        for matrix in sg.ScoringMatrix.simple(1, -1, 3, 1), sg.ScoringMatrix.simple(40, -51, 70, 9):
            assert matrix.export(format).matrix == matrix
    lopsided = sg.ScoringMatrix("ACGT", 5 * np.eye(4) - 3 + np.diag([1, 0, 0, 0]), 7, 2)
    assert "strand" in lopsided.export("lastz").note and not lopsided.export("last").note


def test_students_t_against_its_table():
    table = {1: 12.706, 2: 4.303, 3: 3.182, 5: 2.571, 10: 2.228, 39: 2.023}
    assert {freedom: t_95(freedom) for freedom in table} == pytest.approx(table, abs=0.005)
