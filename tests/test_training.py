import json
from dataclasses import replace

import numpy as np
import pytest
import seqgrain as sg
from helpers import cli, fasta, random_text, reverse_complement, simple

TWO_CLASS = sg.Process.named("two-class")


@pytest.mark.parametrize("survival", [0.9, 0.75])
def test_training_is_unbiased_and_finds_the_classes(survival):
    process = replace(
        TWO_CLASS,
        survival=survival,
        insertion_rate=0.01,
        deletion_rate=0.01,
        insertion_length=1.43,
        deletion_length=1.43,
    )
    made = (sg.simulate_pairs(400, process=process, seed=seed) for seed in range(100))
    fits = [sg.train_matrix(pairs.targets, pairs.queries) for pairs in made]
    assert np.mean([fit.matrix.scores for fit in fits], 0) == pytest.approx(
        np.log2(16 * process.joint), abs=0.03
    )
    assert np.mean([fit.counts.gaps.open_probability for fit in fits]) == pytest.approx(
        0.01, rel=0.05
    )
    assert np.mean([fit.counts.gaps.extend_probability for fit in fits]) == pytest.approx(
        0.3, abs=0.02
    )
    assert sum(fit.partition.code == "010010" for fit in fits) >= 95
    assert all(fit.converged for fit in fits)


@pytest.mark.parametrize("both", [False, True])
def test_overhangs_strands_and_unrelated_pairs_do_not_bias_it(both):
    random, made = np.random.default_rng(0), sg.simulate_pairs(600, 200, seed=1)
    clean = sg.train_matrix(made)

    def flanked(text):
        return (
            random_text(random, random.integers(90))
            + text
            + random_text(random, random.integers(90))
        )

    targets = [flanked(text) for text in made.targets]
    queries = [flanked(text) if both else text for text in made.queries]
    added = (
        sum(map(len, targets + queries)) - made.targets.lengths.sum() - made.queries.lengths.sum()
    )
    queries[:100] = map(reverse_complement, queries[:100])
    junk = [random_text(random, 250) for _ in range(60)]
    fit = sg.train_matrix(targets + junk[:30], queries + junk[30:])
    assert fit.matrix.scores == pytest.approx(clean.matrix.scores, abs=0.03)
    assert fit.matrix.gap_open == pytest.approx(clean.matrix.gap_open, abs=0.07)
    assert (fit.training.unrelated, fit.training.reversed) == (tuple(range(600, 630)), 100)
    assert fit.training.overhang == pytest.approx(added, rel=0.02)


def test_reads_are_found_in_a_long_target_and_keep_their_direction():
    random = np.random.default_rng(0)
    genome, reads = random_text(random, 30_000), []
    for start in range(0, 28_000, 700):
        read = (
            genome[start : start + 2000]
            if start % 1400
            else reverse_complement(genome[start : start + 2000])
        )
        reads.append(
            "".join("A" if letter == "G" and random.random() < 0.2 else letter for letter in read)
        )
    fit = sg.train_matrix(genome, reads, symmetry="asymmetric")
    assert fit.partition.classes[1:] == (("GA",),) and fit.training.reversed == 20


def test_it_always_stops_and_says_how():
    text = "ACGTTGCAAGCTTAGCCATGGATCCGTAAC"
    for pairs in [text], [text] * 9:
        fit = sg.train_matrix(pairs, pairs)
        assert np.isfinite(fit.matrix.scores).all() and "very little evidence" in str(fit)
    assert "did NOT converge" in str(sg.train_matrix(sg.simulate_pairs(50), max_iterations=1))
    with pytest.raises(sg.SeqgrainError, match="none of the 20 pairs looks related"):
        sg.train_matrix(
            sg.simulate_pairs(20, 200).targets, sg.simulate_pairs(20, 200, seed=1).targets
        )
    with pytest.raises(sg.SeqgrainError, match="queries, record 2: '!' at position 2"):
        sg.train_matrix([text, text], [text, "A!"])


def test_every_kind_of_source_from_the_shell():
    made = sg.simulate_pairs(200)
    made.save("pairs.maf")
    fasta("t.fa", made.targets)
    fasta("q.fa", made.queries)
    fasta("one.fa", [row.replace("-", "") for rows in made for row in rows])
    found = [
        json.loads(cli("train", *files, "--json"))
        for files in (["t.fa", "q.fa"], ["pairs.maf"], ["one.fa", "--pairs"])
    ]
    assert found[0] == found[1] == found[2]
    assert found[0]["partition"] == "010010" and found[0]["training"]["converged"]


def test_mitochondria_score_near_last_train(data):
    files = data / "dna_unaligned/humanMito.fa", data / "dna_unaligned/mouseMito.fa"
    matrix = sg.train_matrix(*files, symmetry="strand").matrix
    units = 4.56 * np.log(2)
    assert [units * matrix[pair] for pair in ("AA", "CC", "AG", "AC", "AT", "CG")] == pytest.approx(
        [4, 6, -3, -5, -6, -10], abs=1.2
    )


def test_posterior_confidence_is_calibrated_and_beats_the_optimum():
    made = sg.simulate_pairs(
        300, 100, replace(TWO_CLASS, survival=0.7, insertion_length=2, deletion_length=2)
    )
    matrix, claims, right, optimal = sg.fit_matrix(made).matrix, [], [], 0

    def columns(rows):
        return list(
            zip(
                *(np.cumsum(letters := np.array(list(row)) != "-") * letters for row in rows),
                strict=True,
            )
        )

    for rows, target, query in zip(made, made.targets, made.queries, strict=True):
        hit, best, truth = (
            sg.align_posterior(target, query, matrix),
            sg.align(target, query, matrix),
            set(columns(rows)),
        )
        assert hit.score <= best.score + 1e-9 and [row.replace("-", "") for row in hit.rows] == [
            target,
            query,
        ]
        claims += zip(
            hit.confidence, (column in truth for column in columns(hit.rows)), strict=True
        )
        right += [column for column in truth.intersection(columns(hit.rows)) if all(column)]
        optimal += sum(map(all, truth.intersection(columns(best.rows))))
    confidence, correct = np.array(claims).T
    for low, high in (0, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1):
        band = (low < confidence) & (confidence <= high)
        assert correct[band].mean() == pytest.approx(confidence[band].mean(), abs=0.04)
    assert len(right) > optimal


def test_a_long_posterior_agrees_with_its_parts():
    made, anchor = sg.simulate_pairs(6, 1500), random_text(np.random.default_rng(0), 60)
    targets, queries = (
        [anchor + text + anchor for text in side] for side in (made.targets, made.queries)
    )
    matrix = sg.fit_matrix(made).matrix
    parts = [sg.align_posterior(*pair, matrix) for pair in zip(targets, queries, strict=True)]
    whole = sg.align_posterior("".join(targets), "".join(queries), matrix)
    assert whole.log_odds == pytest.approx(sum(part.log_odds for part in parts), abs=0.5)
    assert whole.confidence.sum() == pytest.approx(
        sum(part.confidence.sum() for part in parts), abs=0.5
    )


@pytest.mark.parametrize("order", [1, -1])
def test_one_long_sequence_serves_reads_of_both_strands(order):
    made = sg.simulate_pairs(1, 1_200_000)
    reads = [made.queries[0][start : start + 1000] for start in range(0, 1_000_000, 20_000)]
    reads[:20] = map(reverse_complement, reads[:20])
    fit = sg.train_matrix(*[made.targets[0], reads][::order])
    assert (fit.training.unrelated, fit.training.reversed) == ((), 20)
    assert fit.partition.code == "010010" and fit.columns > 47_000
    with pytest.raises(sg.SeqgrainError, match="beyond the limit"):
        sg.train_matrix(*["ACGT" * 2_500_001, reads][::order])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("letters", [(900, 0), (3000, 0), (1500, 1500), (450, 450)])
def test_training_steps_over_a_huge_gap_or_an_unrelated_stretch(letters, order):
    made, random = sg.simulate_pairs(20, 3000), np.random.default_rng(0)
    sides = [
        [side[at] + random_text(random, extra) + side[at + 1] for at in range(0, 20, 2)]
        for side, extra in zip((made.targets, made.queries), letters, strict=True)
    ]
    fit, plain = sg.train_matrix(*sides[::order]), sg.train_matrix(made.targets, made.queries)
    assert fit.training.unrelated == () and fit.columns == pytest.approx(plain.columns, rel=0.02)
    assert fit.matrix.scores == pytest.approx(plain.matrix.scores, abs=0.1)
    assert fit.matrix.gap_open == pytest.approx(plain.matrix.gap_open, abs=0.2)


def test_homologues_sorted_by_subfamily_are_paired_within_them_too():
    first, second = sg.simulate_pairs(1, 300, sg.Process(0.7))[0]
    fit = sg.train_matrix([row.replace("-", "") for row in [first] * 20 + [second] * 20])
    assert fit.training.pairs == 20 and 0.78 < fit.counts.table.trace() / fit.columns < 0.95


def test_pairs_that_share_only_a_tail_get_a_warning():
    texts = [text + "A" * 30 for text in sg.simulate_pairs(60, 500).targets]
    with pytest.warns(sg.SeqgrainWarning, match="of the letters align"):
        sg.train_matrix(texts[:30], texts[30:])


def test_tandem_repeats_do_not_invent_differences():
    random = np.random.default_rng(0)
    copies = np.tile(list(random_text(random, 171)), 300)
    changed = random.random(len(copies)) < 0.03
    target = "".join(np.where(changed, random.choice(list("ACGT"), len(copies)), copies))
    fit = sg.train_matrix(target, [target[at : at + 1000] for at in range(0, 50_000, 500)])
    assert fit.counts.table.trace() == pytest.approx(fit.columns, abs=5) and fit.columns > 70_000
    assert fit.counts.gap_columns < 5


def test_posterior_doubts_which_copy_of_a_repeat_was_lost():
    unit = random_text(np.random.default_rng(0), 171)
    for pair in (unit * 6, unit * 5), (unit * 5, unit * 6):
        hit = sg.align_posterior(*pair, simple())
        assert np.median(hit.confidence) < 0.8


def test_posterior_takes_pairs_of_any_low_score():
    made = sg.simulate_pairs(2, 4000)
    matrix = sg.fit_matrix(made).matrix
    whole, part = made.targets[0], made.targets[0][:300]
    for pair in (whole, part), (part, whole), made.targets:
        hit = sg.align_posterior(*pair, matrix)
        assert sg.align(*pair, matrix).score - 20 < hit.log_odds < -1100


def test_posterior_survives_long_gaps_and_empty_sequences():
    random = np.random.default_rng(0)
    left, middle, right = (
        random_text(random, 300),
        random_text(random, 3000),
        random_text(random, 300),
    )
    for pair in (left + right, left + middle + right), (left + middle + right, left + right):
        hit = sg.align_posterior(*pair, simple(gap_open=7, gap_extend=2))
        assert [row.replace("-", "") for row in hit.rows] == list(pair)
        assert np.isfinite(hit.log_odds) and hit.confidence[:200].min() > 0.5
    assert sg.align_posterior("", "ACG", simple()).confidence.tolist() == [1, 1, 1]
