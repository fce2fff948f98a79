import itertools
import re
from collections import Counter

import numpy as np
import pytest
import seqgrain as sg
from helpers import fasta, write
from hypothesis import given
from hypothesis import strategies as st


def brute_force(rows):
    """The table, then gaps, gap letters, and the columns skipped for a gap and for ambiguity."""
    table, gaps, skipped, paired = np.zeros((4, 4)), np.zeros(2), np.zeros(2), 0
    depths = [sum(letter in "ACGT" for letter in column) for column in zip(*rows, strict=True)]
    present = [row for row in rows if row.strip("-")] if len(rows) > 2 else rows
    for first, second in itertools.combinations(present, 2):
        kinds = ""
        for a, b, depth in zip(first, second, depths, strict=True):
            if a in "ACGT" and b in "ACGT":
                table["ACGT".index(a), "ACGT".index(b)] += 1 / (depth - 1)
            if "-" in a + b:
                kinds += "" if a == b else "I" if a == "-" else "D"
            else:
                kinds += "N" if "N" in a + b else "M"
        inside = re.findall("I+|D+", kinds.strip("ID"))
        gaps += len(inside), len("".join(inside))
        skipped += np.array([len(re.findall("[ID]", kinds)), kinds.count("N")]) / (len(present) - 1)
        paired += len(re.findall("[MN]", kinds))
    if len(rows) > 2:
        table, gaps = (table + table.T) / 2, gaps * table.sum() / max(paired, 1)
    return table, [*gaps, *skipped]


@given(
    st.integers(2, 5),
    st.integers(0, 200),
    st.sampled_from(["ACGT-", "AC----", "ACGTN-"]),
    st.integers(0, 99),
)
def test_counts_equal_brute_force(depth, width, letters, seed):
    rows = [
        "".join(row) for row in np.random.default_rng(seed).choice(list(letters), (depth, width))
    ]
    counts, (table, rest) = sg.count_substitutions([rows]), brute_force(rows)
    assert counts.table == pytest.approx(table)
    gaps = counts.gaps
    assert [
        gaps.insertions + gaps.deletions,
        gaps.letters,
        counts.gap_columns,
        counts.ambiguous_columns,
    ] == pytest.approx(rest)


def test_a_gap_goes_on_across_columns_that_neither_row_has():
    for width in range(55, 135):
        gaps = sg.count_substitutions([("AC" + "-" * width + "CA", "A-" + "-" * width + "-A")]).gaps
        assert (gaps.insertions, gaps.deletions, gaps.letters) == (0, 1, 2)


def test_parts_add_up_to_the_whole():
    made = sg.simulate_pairs(6000)
    parts = [sg.count_substitutions(made[a:b]) for a, b in [(0, 7), (7, 3000), (3000, 6000)]]
    assert sum(parts) == sg.count_substitutions(made)
    assert len(sum(parts).unit_tables) == 2520


def test_files_stream_to_the_same_counts():
    made = sg.simulate_pairs(40_000)
    made.save("many.maf")
    assert (
        sg.count_substitutions("many.maf", threads=1)
        == sg.count_substitutions("many.maf")
        == sg.count_substitutions(made)
    )


def test_groups_are_units():
    made = sg.simulate_pairs(30)
    counts = sg.count_substitutions(made, groups=[index % 3 for index in range(30)])
    assert counts.unit_tables[1].tolist() == sg.count_substitutions(made[1::3]).table.tolist()
    with pytest.raises(sg.SeqgrainError, match="one group"):
        sg.fit_matrix(made, groups=[0] * 30)
    with pytest.raises(sg.SeqgrainError, match="alignment 1 is nan"):
        sg.fit_matrix(made, groups=np.full(30, np.nan))
    many = sg.simulate_pairs(6000)
    assert sg.count_substitutions(many, groups=range(6000)) == sg.count_substitutions(many)
    with pytest.raises(sg.SeqgrainError, match="alignment 3: 'J'"):
        sg.count_substitutions([("AC", "AC")] * 2 + [("AJ", "AC")], groups="aba", alphabet="dna")


def test_gap_partners_do_not_fall_in_step_with_fragments():
    row = sg.simulate_pairs(1, 900).targets[0]
    pieces = [("-" * at + row[at : at + 90]).ljust(900, "-") for at in range(0, 900, 90)]
    counts = sg.count_substitutions(pieces * 12)
    assert counts.gaps.openings == pytest.approx(counts.columns, rel=0.2)


def test_simulation_follows_its_process():
    process = sg.Process(
        0.8, {"AG": 5, "CT": 2}, {"A": 4, "C": 1, "G": 2, "T": 3}, 0.01, 0.03, 3, 2
    )
    made = sg.simulate_pairs(2000, 500, process, seed=1)
    counts, shares = sg.count_substitutions(made), np.array([0.4, 0.1, 0.2, 0.3])
    changes = np.outer(shares, shares) * [[0, 1, 5, 1], [1, 0, 1, 2], [5, 1, 0, 1], [1, 2, 1, 0]]
    changes *= 0.2 / changes.sum()
    assert counts.table / counts.columns == pytest.approx(
        changes + np.diag(shares - changes.sum(1)), abs=0.0015
    )
    assert set(made.targets.lengths) == {500}
    letters = Counter("".join(row[0] + row[1].replace("-", "_") for row in made))
    starts = 1e6 / (1 + 0.03)
    assert (letters["-"], letters["_"]) == pytest.approx(
        (0.01 * 3 * starts, 0.03 * 2 * starts), rel=0.04
    )


def test_the_presets_have_the_essays_costs():
    for name, costs in [
        ("two-class", [4.644, 1.644, 4.644, 4.644, 1.644, 4.644]),
        ("three-class", [4.601, 1.601, 5.101, 5.101, 1.601, 4.601]),
        ("additive", [4.915, 1.415, 4.415, 4.915, 1.915, 4.415]),
    ]:
        assert -np.log2(16 * sg.Process.named(name).joint[np.triu_indices(4, 1)]) == pytest.approx(
            costs, abs=0.001
        )
    assert sg.count_substitutions(sg.simulate_pairs(3200)).columns == pytest.approx(
        188_160, abs=250
    )


def test_a_seed_gives_one_result():
    assert sg.simulate_pairs(5000, seed=3, threads=1) == sg.simulate_pairs(5000, seed=3, threads=2)
    assert sg.simulate_pairs(5, seed=3) != sg.simulate_pairs(5, seed=4)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (lambda: [("AC", "AC"), ("ACG", "AC")], "alignment 2: the rows differ in length"),
        (lambda: fasta("f", ["ACGT", "ACG"]), "f: the rows differ .* unaligned"),
        (lambda: fasta("f", sg.simulate_pairs(4, 300).targets), "f: the sequences look unaligned"),
        (lambda: write("f", "@r\nACGT\n+\nIIII\n"), "FASTQ holds unaligned reads"),
        (lambda: [("A-N", "-CA")], "no usable columns"),
        (lambda: fasta("f", ["ACGT"]), "no usable columns"),
        (lambda: [], "no usable columns"),
        (lambda: fasta("f", ["ACGT", "AC7T"]), "f, alignment 1: '7' at position 3 of row 2"),
        (lambda: "missing.maf", "missing.maf: No such file"),
    ],
)
def test_errors_name_their_cause(source, message):
    with pytest.raises(sg.SeqgrainError, match=message):
        sg.fit_matrix(source())


def test_a_gap_over_a_hundred_letters_is_missing_sequence():
    for length, start in itertools.product((99, 100, 101, 300), (1, 40, 64)):
        row = "C" * start + "-" * length + "CC-C"
        gaps = sg.count_substitutions([(row, "C" * len(row))]).gaps
        expected = (2, length + 1, 0) if length <= 100 else (1, 1, length)
        assert (gaps.insertions, gaps.letters, gaps.missing) == expected


def test_reads_of_both_strands_fall_in_the_same_windows():
    genome = sg.simulate_pairs(1, 640).targets[0]
    lines = [
        f"r\t{flag}\tg\t{start + 1}\t60\t{cigar}\t*\t0\t0\t{read}\t*\n"
        for flag in (0, 16)
        for start, cigar, read in [
            (64, "128M", genome[64:192]),
            (64, "64M256N64M", genome[64:128] + genome[384:448]),
        ]
    ]
    sites = sg.count_substitutions(write("x.sam", "".join(lines)), reference={"g": genome}).by_site
    assert sorted(size for size in sites.sum((1, 2)) if size) == [128, 128, 256]
