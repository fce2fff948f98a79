import itertools
from dataclasses import replace

import numpy as np
import pytest
import seqgrain as sg
from helpers import AMINO_ACIDS, EXAMPLES, cli

PAIRS = list(itertools.combinations(range(4), 2))
CODES = [
    c
    for c in itertools.product(range(6), repeat=6)
    if all(c[i] <= max(c[:i], default=-1) + 1 for i in range(6))
]
SKEWED = sg.Process(weights={"AG": 8, "CT": 8}, frequencies=[0.35, 0.15, 0.15, 0.35])


def tables(pairs):
    found = np.zeros((len(pairs), 4, 4))
    for table, rows in zip(found, pairs, strict=True):
        for a, b in zip(*rows, strict=True):
            if "-" not in a + b:
                table["ACGT".index(a), "ACGT".index(b)] += 1
    return found


def six(table):
    return np.array([table[a, b] + table[b, a] for a, b in PAIRS])


def reference_scores(units, criterion, background, overdispersion, folds=5):
    """Every partition's score, straight from the formulas."""
    table = units.sum(0)
    columns, matches, totals = table.sum(), table.trace(), six(table)
    shares = (
        (table.sum(0) + table.sum(1)) / (2 * columns)
        if background == "observed"
        else np.full(4, 0.25)
    )
    chances, counts = six(np.outer(shares, shares)), np.array([six(unit) for unit in units])
    residuals = counts - counts.sum(1, keepdims=True) * totals / totals.sum()
    effect = (
        max(1, len(units) / (len(units) - 1) * (residuals**2 / totals).sum() / 5)
        if overdispersion
        else 1
    )
    scores = {}
    for code in CODES:
        seen, sizes = np.bincount(code, totals), np.bincount(code)
        likelihood = (seen * np.log2(seen / (columns * np.bincount(code, chances)))).sum()
        if background == "uniform":
            likelihood = (
                matches * np.log2(matches / (4 * columns))
                + (seen * np.log2(seen / (2 * sizes * columns))).sum()
            )
        price = {"aic": 1 / np.log(2), "bic": np.log2(columns / effect) / 2, "cv": 0}[criterion]
        score = likelihood / effect - len(sizes) * price
        if criterion == "cv":
            score = 0
            for test in (units[fold::folds].sum(0) for fold in range(folds)):
                train = np.bincount(code, six(table - test) + 0.5)
                odds = train / ((columns - test.sum() + 3.5) * np.bincount(code, chances))
                score += (np.bincount(code, six(test)) * np.log2(odds)).sum()
        scores["".join(map(str, code))] = score
    return scores


@pytest.mark.parametrize("overdispersion", [False, True])
@pytest.mark.parametrize("background", ["observed", "uniform"])
@pytest.mark.parametrize("criterion", ["bic", "aic", "cv"])
def test_all_203_scores_equal_numpy(criterion, background, overdispersion):
    pairs = [*sg.simulate_pairs(40, 100, SKEWED), *sg.simulate_pairs(20, 100, sg.Process(0.7))]
    expected = reference_scores(tables(pairs), criterion, background, overdispersion)
    fit = sg.fit_matrix(pairs, criterion, background, overdispersion)
    assert (fit.design_effect > 1.2) == overdispersion and len(expected) == 203
    assert {row.name: row.behind for row in fit.ranking} == pytest.approx(
        {code: max(expected.values()) - score for code, score in expected.items()}
    )
    assert criterion == "cv" or fit.ranking[0].score == pytest.approx(max(expected.values()))
    assert fit.partition.code == max(expected, key=expected.get)


def test_leave_one_out():
    pairs = sg.simulate_pairs(24, 200)
    expected = reference_scores(tables(pairs), "cv", "observed", False, folds=24)
    assert {
        row.name: row.score for row in sg.fit_matrix(pairs, "cv", folds="loo").ranking
    } == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "columns", "chosen", "runner_up", "behind"),
    [
        ("danRer10.hg38.net.axt", 133_987, "012010", "012310", 6.1),
        ("gallwasp_COI_ATrich.afa", 17_240, "011010", "011210", 5.6),
        ("brown.afa", 2_238, "010010", "012212", 0.1),
        ("hayasaka.afa", 5_372, "012213", "012313", 0.01),
    ],
)
def test_real_alignments(data, name, columns, chosen, runner_up, behind):
    # The reference figures are for the rows as they are stored, without their strands.
    fit = sg.fit_matrix(list(sg.read_alignments(data / "dna_aligned" / name)))
    assert sg.fit_matrix(data / "dna_aligned" / name).partition == fit.partition
    assert (round(fit.columns), fit.partition.code, fit.ranking[1].name) == (
        columns,
        chosen,
        runner_up,
    )
    assert fit.ranking[1].behind == pytest.approx(behind, abs=0.05)
    assert fit.ranking[1].tied == (behind < 1) == ("tied, within" in str(fit))
    if name.endswith("axt"):
        assert fit.counts.table[0].tolist() == [29047, 2978, 5309, 4347]
        assert fit.pair_estimates()[0] == pytest.approx(
            [-1.402, -0.470, -1.578, -1.334, -0.514, -1.410], abs=0.001
        )


@pytest.mark.parametrize("process", ["two-class", SKEWED])
def test_two_classes_are_found_and_intervals_cover(process):
    fits = [
        sg.fit_matrix(sg.simulate_pairs(400, process=process, seed=seed)) for seed in range(400)
    ]
    assert (
        np.mean([fit.partition.classes == (("AC", "AT", "CG", "GT"), ("AG", "CT")) for fit in fits])
        >= 0.97
    )
    joint = sg.Process.named(process).joint
    for pair, (a, b) in ("AG", (0, 2)), ("AC", (0, 1)):
        truth = np.log2(joint[a, b] / joint[a].sum() / joint[b].sum())
        assert (
            0.91
            <= np.mean([fit.intervals[pair][0] < truth < fit.intervals[pair][1] for fit in fits])
            <= 0.99
        )


def test_two_classes_are_found_on_trees_of_twelve_taxa():
    def taxa(random):
        rows = [random.integers(4, size=898)]
        while len(rows) < 12:
            parent = rows.pop(random.integers(len(rows)))
            for rate in np.minimum(random.exponential(0.05, 2), 0.5):
                rows.append(
                    parent ^ random.choice(4, 898, p=[1 - rate, 0.1 * rate, 0.8 * rate, 0.1 * rate])
                )
        return ["".join(np.array(list("ACGT"))[row]) for row in rows]

    codes = [sg.fit_matrix(taxa(np.random.default_rng(seed))).partition.code for seed in range(200)]
    assert codes.count("010010") >= 180


def test_the_matrix_is_the_log_odds_of_a_distribution():
    fit = sg.fit_matrix(
        sg.simulate_pairs(
            3000,
            200,
            sg.Process(
                weights={"AG": 8, "CT": 8},
                frequencies=[3, 2, 2, 3],
                insertion_length=2,
                deletion_length=2,
            ),
        )
    )
    assert np.exp2(fit.matrix.scores) @ fit.frequencies == pytest.approx(1, abs=0.001)
    assert (fit.matrix.scores == fit.matrix.scores.round(3)).all()
    assert (fit.matrix.gap_open, fit.matrix.gap_extend) == pytest.approx(
        (-np.log2(0.02 * 0.5 / 0.98), 1), abs=0.08
    )


@pytest.mark.parametrize("criterion", ["bic", "aic", "cv", "pooling"])
@pytest.mark.parametrize(
    "rows", [("ACGTTGCAAGCTTAGCCATGGATCCGTAACG",) * 2, ("A" * 40, "A" * 39 + "G"), ("A" * 90,) * 2]
)
def test_tiny_data_gives_finite_scores_and_says_so(rows, criterion):
    fit = sg.fit_matrix([rows], criterion)
    assert np.isfinite([fit.matrix.scores, fit.errors]).all()
    assert "very little evidence" in str(fit)


def test_symmetries():
    table = np.full((4, 4), 1000) + 90_000 * np.eye(4)
    table[2, 0] = 9000
    counts = sg.SubstitutionCounts.from_table(table)
    lopsided = sg.fit_matrix(counts, symmetry="asymmetric", background="uniform")
    assert lopsided.partition.classes[1:] == (("GA",),)
    assert lopsided.matrix["G", "A"] - lopsided.matrix["A", "G"] == pytest.approx(
        np.log2(9), abs=0.002
    )
    scores = sg.fit_matrix(counts, symmetry="strand").matrix.scores
    assert (scores == scores[::-1, ::-1]).all() and scores[0, 2] > scores[0, 1]


def test_a_fit_near_a_gap_boundary_says_so():
    def near(rate):
        process = sg.Process(weights={"AG": 8, "CT": 8}, insertion_rate=rate, deletion_rate=rate)
        return [
            sorted(found.substitutions)
            for found in sg.fit_matrix(sg.simulate_pairs(2000, process=process)).boundaries
        ]

    # Two transversions cost 9.29 bits, as do two gaps of 5.57 with the match that they win.
    assert near(0.0215) == [["AC", "CA"]]
    assert near(0.035) == []


def gapped_like(matrix, process):
    rate, length = matrix.gap_chances.open, 1 / (1 - matrix.gap_chances.extend)
    return replace(
        process,
        insertion_rate=rate,
        deletion_rate=rate,
        insertion_length=length,
        deletion_length=length,
    )


def test_the_verdict_keeps_the_matrix_that_made_the_data():
    blosum = sg.ScoringMatrix.load("BLOSUM62")
    odds = np.exp2(
        blosum.bits_per_unit * np.array([[blosum[a, b] for b in AMINO_ACIDS] for a in AMINO_ACIDS])
    )
    shares = np.linalg.solve(odds, np.ones(20))
    fit = sg.fit_matrix(
        sg.simulate_pairs(
            100,
            200,
            gapped_like(blosum, sg.Process.from_joint(odds * np.outer(shares, shares), "protein")),
        )
    )
    assert str(fit.verdict).startswith("keep BLOSUM62") and fit.shrinkage > 0.7
    blastn = sg.ScoringMatrix.simple()
    process = gapped_like(blastn, sg.Process(2 ** (2 * blastn.bits_per_unit) / 4))
    assert sg.fit_matrix(sg.simulate_pairs(400, process=process)).verdict.keep == "+2/-3"
    other_gaps = replace(process, insertion_rate=0.05, insertion_length=4)
    assert sg.fit_matrix(sg.simulate_pairs(400, process=other_gaps)).verdict.keep is None
    assert sg.fit_matrix(EXAMPLES / "hayasaka.afa").verdict.keep is None


def planted(classes):
    pairs = map("".join, itertools.combinations(AMINO_ACIDS, 2))
    levels = np.random.default_rng(classes).permutation(190) % classes
    return sg.Process(0.5, dict(zip(pairs, 2.0 ** (0.5 * levels), strict=True)), alphabet="protein")


@pytest.mark.parametrize("classes", [3, 5, 8])
def test_planted_protein_classes_are_found(classes):
    fits = [
        sg.fit_matrix(sg.simulate_pairs(1000, 1020, planted(classes), seed=seed), shrink=0)
        for seed in range(20)
    ]
    assert sum(len(fit.partition) == classes for fit in fits) >= 19
    fit = sg.fit_matrix(fits[0].counts)
    assert fit.shrinkage <= 0.05 and fit.verdict.keep is None
    assert len(sg.fit_matrix(fits[0].counts, "cv").partition) >= classes


def test_a_custom_alphabet():
    process = sg.Process(0.7, {"01": 9, "23": 9}, alphabet="01234")
    classes = sg.fit_matrix(
        sg.simulate_pairs(500, process=process), alphabet="01234"
    ).partition.classes
    assert len(classes) == 2 and classes[0] == ("01", "23")


def test_a_pfam_seed_fits_from_the_shell(data):
    assert "BLOSUM62" in cli("fit", data / "protein/pfam/Pkinase.sto", "-o", "kinase.json")
    assert sg.ScoringMatrix.load("kinase.json")["W", "W"] > 3


def test_additive_terms_are_recovered_and_beat_the_partitions():
    terms = {"transition": ["AG", "CT"], "has_c": ["AC", "CG", "CT"]}
    counts = sg.SubstitutionCounts.from_table(1e6 * sg.Process.named("additive").joint)
    fit = sg.fit_terms(counts, terms, background="uniform")
    assert [score for score, _ in fit.terms.values()] == pytest.approx([-4.415, 3, -0.5], abs=0.001)
    assert [row.name for row in fit.ranking[:2]] == ["base + transition + has_c", "012032"]
    assert fit.ranking[1].behind == pytest.approx(np.log2(1e6) / 2)
    assert sg.fit_terms(counts, ["transition", "has_c"], background="uniform").matrix == fit.matrix


@pytest.mark.parametrize("criterion", ["bic", "aic", "cv"])
def test_one_term_scores_as_its_partition_does(criterion):
    fit = sg.fit_terms(sg.simulate_pairs(300), ["transition"], criterion)
    scores = {row.name: row.score for row in fit.ranking}
    assert scores["base + transition"] == pytest.approx(scores["010010"])
    assert fit.errors == pytest.approx(sg.fit_matrix(fit.counts).errors, rel=0.06)


def test_numeric_terms(data):
    fit = sg.fit_terms(
        data / "protein/pfam/Pkinase.sto",
        {
            "hydrophobicity": None,
            "volume": None,
            "order": dict(zip(AMINO_ACIDS, range(20), strict=True)),
        },
    )
    for name in "hydrophobicity", "volume":
        assert fit.terms[name][0] < -5 * fit.terms[name][1]


def test_terms_that_cannot_be_told_apart():
    with pytest.raises(
        sg.SeqgrainError, match="'transversion' cannot be told apart from 'transition'"
    ):
        sg.fit_terms(
            sg.simulate_pairs(50), {"transition": None, "transversion": ["AC", "AT", "CG", "GT"]}
        )


def test_every_balifam_family_fits(data):
    for path in (data / "protein/balifam").iterdir():
        assert np.isfinite(sg.fit_matrix(path).matrix.scores).all()
