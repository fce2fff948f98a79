"""What a fit claims about itself, on hard files and on INDELible's simulations."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
import seqgrain as sg
from helpers import EXAMPLES, cli, tool, write


def summary(fit):
    return " ".join(str(fit).split())


def indelible(model, tree, length, replicates):
    write(
        "control.txt",
        f"[TYPE] NUCLEOTIDE 1 [SETTINGS] [output] FASTA [randomseed] 5 [MODEL] m {model}\n"
        f"[TREE] t {tree} [PARTITIONS] p [t m {length}] [EVOLVE] p {replicates} out\n",
    )
    tool("indelible")
    rows, taxa = Path("out_TRUE.fas").read_text().split()[1::2], tree.count(",") + 1
    return [tuple(rows[first : first + taxa]) for first in range(0, len(rows), taxa)]


@pytest.mark.parametrize("fit", [sg.fit_matrix, sg.train_matrix])
def test_intervals_cover_the_scores_of_k80(fit):
    # Kimura's chances of a transversion and a transition, at distance 0.3 with kappa 6.
    transversion = (1 - math.exp(-0.15)) / 4
    transition = (1 + math.exp(-0.15) - 2 * math.exp(-0.525)) / 4
    chances = {"AC": transversion, "AG": transition, "TT": 1 - transition - 2 * transversion}
    model = "[submodel] K80 6 [indelmodel] NB 0.5 1 [indelrate] 0.05"
    made = indelible(model, "(A:0.15,B:0.15);", 200, 25 * 200)
    found = [fit(made[first : first + 25]).intervals for first in range(0, len(made), 25)]
    for pair, chance in chances.items():
        covered = [own[pair][0] < math.log2(4 * chance) < own[pair][1] for own in found]
        assert 0.9 <= np.mean(covered) <= 0.99, pair


def test_a_pairs_interval_holds_when_its_class_is_wrong():
    process = sg.Process(weights={"AG": 8, "CT": 8, "AC": 1.25})
    fits = [
        sg.fit_matrix(sg.simulate_pairs(400, process=process, seed=seed)) for seed in range(200)
    ]
    truth = math.log2(16 * process.joint[0, 1])
    assert np.mean([len(fit.partition) == 2 for fit in fits]) > 0.6
    assert (
        0.9
        <= np.mean([fit.intervals["AC"][0] < truth < fit.intervals["AC"][1] for fit in fits])
        <= 0.99
    )


def test_gap_intervals_cover():
    process = sg.Process(insertion_length=3, deletion_length=3)
    truth = sg.count_substitutions(
        sg.simulate_pairs(200, 20_000, process, seed=999)
    ).gaps.chances.costs()
    found = [
        sg.fit_matrix(sg.simulate_pairs(1, 5000, process, seed=seed)).gap_intervals
        for seed in range(300)
    ]
    for name in "open", "extend":
        assert (
            0.9
            <= np.mean([own[name][0] < getattr(truth, name) < own[name][1] for own in found])
            <= 0.99
        )


def test_the_same_sites_count_once(data):
    path = data / "faults/same_sites.maf.gz"
    for fit in (
        sg.fit_matrix(path),
        sg.fit_matrix(list(sg.read_alignments(path))),
        sg.train_matrix(path),
    ):
        assert len(fit.partition) == 2 and "same sites" in summary(fit)
        assert fit.columns / fit.design_effect == pytest.approx(2000, rel=0.2)


def test_fragments_count_as_their_whole_rows(data):
    rows = sg.read_alignments(data / "faults/fragments.afa.gz")[0]
    whole, cut = sg.fit_matrix(EXAMPLES / "hayasaka.afa"), sg.fit_matrix(rows)
    assert cut.columns == pytest.approx(whole.columns) and cut.partition == whole.partition
    padded = sg.fit_matrix([*rows, *["-" * len(rows[0])] * 50])
    assert padded.counts == cut.counts


def test_a_letter_never_seen(data):
    fit = sg.fit_matrix(data / "faults/no_c.afa.gz")
    assert fit.matrix["T", "T"] < fit.matrix["C", "C"] < fit.matrix["G", "G"]
    assert "C was not seen" in summary(fit) and fit.intervals["AC"][0] == -math.inf


@pytest.mark.parametrize("name", ["faults/trimmed.afa.gz", "dna_aligned/brown.afa"])
def test_gap_columns_removed(data, name):
    fit = sg.fit_matrix(data / name)
    assert fit.matrix.gap_open == pytest.approx(8.2, abs=0.7)
    assert "says little about gaps" in summary(fit) and fit.gap_intervals["open"][1] == math.inf
    assert json.loads(cli("fit", data / name, "--json"))["gap_intervals"]["open"][1] is None


def test_missing_genes_are_not_gaps(data):
    fit = sg.fit_matrix(data / "faults/supermatrix.afa.gz")
    assert fit.matrix.gap_extend == pytest.approx(0.34, abs=0.03)
    assert "taken for missing sequence" in summary(fit)


def test_distant_pairs(data):
    fit = sg.train_matrix(data / "faults/distant_target.fa.gz", data / "faults/distant_query.fa.gz")
    assert fit.matrix.gap_open == pytest.approx(7.70, abs=0.1)
    assert fit.matrix.gap_extend == pytest.approx(0.35, abs=0.02)
    assert fit.training.overhang < 2000


def test_close_genomes_are_not_told_to_keep_hoxd70(data):
    files = (data / f"dna_unaligned/H_pylori{strain}_Eslice.fasta" for strain in ("26695", "J99"))
    verdict = sg.train_matrix(*files).verdict
    assert verdict.keep is None and verdict.bits["HOXD70"] < verdict.bits["+2/-3"]


def test_halves_of_the_protein_columns_agree(data):
    random, halves = np.random.default_rng(0), ([], [])
    for path in sorted((data / "protein/balifam").iterdir()):
        table = np.array([list(row) for row in sg.read_alignments(path)[0]])
        first = random.random(table.shape[1]) < 0.5
        for half, columns in zip(halves, (first, ~first), strict=True):
            half.append(tuple(map("".join, table[:, columns])))
    one, other = (sg.fit_matrix(half).intervals for half in halves)
    assert sum(one[pair][0] > other[pair][1] or other[pair][0] > one[pair][1] for pair in one) <= 5


@pytest.mark.parametrize("rounds", [5, 10, 20])
def test_a_score_that_the_data_cannot_fix_is_a_bound(data, rounds):
    genome = sg.read_sequences(data / "reads/sample_reference.fasta")[0]
    fit = sg.train_matrix(genome, data / "reads/sample_reads.fastq.gz", max_iterations=rounds)
    assert fit.intervals["AT"][0] == -math.inf and "at most" in summary(fit)
    assert fit.intervals["AG"][1] - fit.intervals["AG"][0] < 1


def k80_matrix(distance, opening):
    transversion = (1 - math.exp(-distance / 2)) / 4
    transition = (1 + math.exp(-distance / 2) - 2 * math.exp(-1.75 * distance)) / 4
    row = [1 - transition - 2 * transversion, transversion, transition, transversion]
    costs = sg.GapChances(opening, 0.6).costs()
    scores = np.log2([4 * np.roll(row, shift) for shift in range(4)])
    return sg.ScoringMatrix("ACGT", scores, costs.open, costs.extend, fitted_gaps=True), row[0]


@pytest.mark.parametrize(("before", "after"), [(0.03, 0.45), (0.45, 0.03), (0.2, 0.2)])
def test_rescaling_follows_kimuras_formulas(before, after):
    expected, identity = k80_matrix(after, after / 20)
    found = k80_matrix(before, before / 20)[0].rescale(identity)
    assert found.scores == pytest.approx(expected.scores, abs=0.001)
    assert (found.gap_open, found.gap_extend) == pytest.approx(
        (expected.gap_open, expected.gap_extend), abs=0.001
    )
    assert len(np.unique(found.scores)) == 3


@pytest.mark.parametrize("identity", [0.35, 0.6, 0.9, 0.99])
@pytest.mark.parametrize("name", ["BLOSUM62", "PAM250", "HOXD70", "+2/-3", "NUC.4.4", "reads"])
def test_any_log_odds_matrix_reaches_the_identity(name, identity):
    table = 100 + 9000 * np.eye(4) + np.diag([700, 0, 50], 1)
    reads = sg.fit_matrix(sg.SubstitutionCounts.from_table(table), symmetry="asymmetric").matrix
    odds = np.exp2(
        (reads if name == "reads" else sg.ScoringMatrix.load(name)).rescale(identity).scores
    )
    rows, columns = (np.linalg.solve(side, np.ones(len(odds))) for side in (odds.T, odds))
    assert (rows * columns) @ odds.diagonal() == pytest.approx(identity, abs=0.01)


def test_an_identity_out_of_reach():
    for identity, message in (0.2, "out of reach"), (1, "out of reach"), (70, "give 0.7"):
        with pytest.raises(sg.SeqgrainError, match=message):
            sg.ScoringMatrix.simple().rescale(identity)


def test_identity_from_the_shell():
    cli("fit", EXAMPLES / "hayasaka.afa", "--identity", 0.9, "-o", "fit.json")
    assert sg.ScoringMatrix.load("fit.json") == sg.fit_matrix(
        EXAMPLES / "hayasaka.afa"
    ).matrix.rescale(0.9)
    cli("export", "HOXD70", "--identity", 0.9, "-o", "close.json")
    files = EXAMPLES / "MT-human.fa", EXAMPLES / "MT-orang.fa"
    assert cli("align", *files, "-m", "HOXD70", "--identity", 0.9) == cli(
        "align", *files, "-m", "close.json"
    )


def test_the_summary_speaks_to_a_biologist():
    rows = "AACCGGTTAC-GTAACGT" * 20, "AGCCGATTCCAGTAACGT" * 20
    text = summary(sg.fit_matrix([rows], symmetry="asymmetric"))
    assert text.startswith("Verdict") and text.index("Next:") < text.index("Identity")
    assert "Identity 82.4%; GC 50.0%; transition/transversion ratio 2.00; insertions 5.88%" in text
    assert "Rows are the target's" in text
    fit = sg.fit_matrix(EXAMPLES / "hayasaka.afa")
    assert "column" not in summary(fit) and fit.partition.code not in summary(fit)
    assert "<title>Scoring matrix for hayasaka.afa</title>" in fit.report()
    proteins = sg.fit_matrix(sg.simulate_pairs(50, process=sg.Process(0.5, alphabet="protein")))
    assert "C S T P A G N D E Q H R K M I L V F Y W" in summary(proteins)


@pytest.mark.parametrize("symmetry", ["symmetric", "asymmetric"])
@pytest.mark.parametrize("lengths", [(20, 19), (100, 90), (19, 20)])
def test_training_on_a_homopolymer_has_a_summary(lengths, symmetry):
    fit = sg.train_matrix(["A" * lengths[0]], ["A" * lengths[1]], symmetry=symmetry)
    assert "very little evidence" in summary(fit)
    assert not np.isnan(list((fit.intervals | fit.gap_intervals).values())).any()


def test_a_bare_table_has_multinomial_intervals():
    fit = sg.fit_matrix(sg.SubstitutionCounts.from_table(10_000 * np.eye(4) + 200))
    widths = [high - low for pair, (low, high) in fit.intervals.items() if pair[0] != pair[1]]
    assert widths == pytest.approx([2 * 2.023 / math.sqrt(400) / math.log(2)] * 6, rel=0.03)


def test_tables_that_are_not_counts_of_alignments_are_refused():
    with pytest.raises(sg.SeqgrainError, match="holds frequencies"):
        sg.SubstitutionCounts.from_table((1000 * np.eye(4) + 20) / 4320)
    with pytest.raises(sg.SeqgrainError, match="less than chance"):
        sg.fit_matrix(sg.SubstitutionCounts.from_table(100 - 100 * np.eye(4)))
