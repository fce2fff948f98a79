"""Long, similar pairs: the ones that are cut into pieces."""

import re

import edlib
import numpy as np
import parasail
import pytest
import seqgrain as sg

COSTS = sg.ScoringMatrix.simple(match=0, mismatch=-2, gap_open=4, gap_extend=1)
EDITS = sg.ScoringMatrix.simple(match=0, mismatch=-1, gap_open=1, gap_extend=1)
WHOLE_TABLE = 10**9


def similar(length, apart, seed=1):
    process = sg.Process(1 - 0.8 * apart, {"AG": 4, "CT": 4}, None, apart / 10, apart / 10)
    pair = sg.simulate_pairs(1, length, process, seed=seed)
    return pair.targets[0], pair.queries[0]


def loss_of(cigar):
    runs = [(int(length), op) for length, op in re.findall(r"(\d+)(.)", cigar)]
    return sum({"=": 0, "X": 2 * length}.get(op, 3 + length) for length, op in runs)


@pytest.mark.parametrize("name", ["ecoli", "saureus"])
def test_real_strains_get_the_alignment_of_a_band_that_is_proven(data, name):
    target, query = (text.upper() for text in sg.read_sequences(data / f"long_pairs/{name}.fa.gz"))
    hit = sg.align(target, query, COSTS)
    assert hit == sg.align(target, query, COSTS, band=4000)
    assert hit.optimal
    assert hit.score == -loss_of(hit.cigar)
    assert [row.replace("-", "") for row in hit.rows] == [target, query]


def test_five_megabases_align_on_either_strand():
    target, query = similar(5_000_000, 0.01)
    hit = sg.align(target, query, COSTS)
    assert hit.optimal
    assert hit.score == -loss_of(hit.cigar)
    assert 0.985 < hit.identity < 0.995
    turned = query[::-1].translate(str.maketrans("ACGT", "TGCA"))
    other = sg.align(target, turned, COSTS, strand="both")
    assert (other.strand, other.cigar, other.optimal) == ("-", hit.cigar, True)


@pytest.mark.parametrize("apart", [0.3, 0.9])
def test_a_hopeless_pair_is_refused_with_the_reason(apart):
    with pytest.raises(sg.SeqgrainError, match=r"differ too much.*beyond the limit.*set a band"):
        sg.align(*similar(3_000_000, apart), COSTS)


def test_a_band_lets_a_hopeless_pair_through_unproven():
    assert not sg.align(*similar(2_000_000, 0.9), COSTS, band=5, traceback=False).optimal


@pytest.mark.parametrize("mode", ["global", "semiglobal", "local"])
@pytest.mark.parametrize("name", ["HOXD70", "+2/-3"])
def test_repeats_and_long_gaps_give_the_whole_tables_alignment(mode, name):
    target, query = similar(12_000, 0.02)
    satellite = "ACGGT" * 200
    target = target[:3000] + satellite + target[3000:] + target[5000:6000]
    query = query[:3000] + satellite[35:] + query[3000:7000] + "N" * 30 + query[7900:]
    assert sg.align(target, query, name, mode) == sg.align(target, query, name, mode, WHOLE_TABLE)


def test_a_read_finds_its_best_copy_in_a_long_target():
    genome, _ = similar(200_000, 0)
    copy, read = similar(1500, 0.04, seed=2)
    nearly = copy[:700] + "A" + copy[700:]
    target = genome[:50_000] + nearly + genome[50_000:150_000] + copy + genome[150_000:]
    hit = sg.align(target, read, "+2/-3", "semiglobal")
    table = parasail.matrix_create("ACGT", 2, -3)
    assert hit.score == parasail.sg_dx_scan_32(read, target, 7, 2, table).score
    assert hit.target_start > 150_000


@pytest.mark.parametrize("apart", [0.01, 0.2])
def test_edit_distance_is_edlibs(apart):
    target, query = similar(30_000, apart)
    hit = sg.align(target, query, EDITS)
    assert hit.score == -edlib.align(query, target)["editDistance"]
    assert hit.score == -np.sum([a != b for a, b in zip(*hit.rows, strict=True)])
