"""What `orient` learns from a library, on simulated ones whose strands are known."""

import json
from pathlib import Path

import numpy as np
import pytest
import seqgrain as sg
from helpers import cli, fasta, genes, random_text, reverse_complement
from seqgrain.strands import stretches

FIRST, SECOND = "TGGCCAACATGTGGTGCGGTCTGAC", "GATGTAATCGACCCCATAGGCTAC"


@pytest.fixture(scope="module")
def model():
    return sg.fit_strand_model(genes(200, 1))


def miscopied(random, text, rate):
    edits = {0: lambda _: "", 1: lambda own: own + "ACGT"[random.integers(4)]}
    kinds = random.integers(round(3 / rate), size=len(text))
    return "".join(
        edits[kind](own) if kind < 2 else "ACGT"[random.integers(4)] if kind == 2 else own
        for own, kind in zip(text, kinds, strict=True)
    )


def palindrome(random):
    half = random_text(random, 40)
    return half + reverse_complement(half)


def library(count, seed, start="", end="", sense=0.5, inserts=None):
    """Half of the inserts are coding, and the rest say nothing of their strand."""
    random = np.random.default_rng(seed)
    inserts = inserts or [
        gene[100:400] if random.random() < 0.5 else palindrome(random)
        for gene in genes(count, seed + 10)
    ]
    truth = np.where(random.random(count) < sense, 1, -1)
    reads = [start + insert + end for insert in inserts]
    reads = [
        read if strand > 0 else reverse_complement(read)
        for read, strand in zip(reads, truth, strict=True)
    ]
    return [miscopied(random, read, 0.04) for read in reads], truth


def joined(*libraries, shuffled=False):
    reads = [read for own, _ in libraries for read in own]
    truth = np.concatenate([own for _, own in libraries])
    order = np.random.default_rng(0).permutation(len(reads)) if shuffled else range(len(reads))
    return [reads[at] for at in order], truth[list(order)]


def right_and_wrong(calls, truth):
    return (calls.strand == truth).mean(), (calls.strand == -truth).mean()


def test_primers_are_learnt_with_no_kit_named(model):
    reads, truth = library(400, 1, FIRST, SECOND)
    calls, alone = sg.orient(reads, model), sg.orient(reads, model, adapt=False)
    right, wrong = right_and_wrong(calls, truth)
    assert right > 0.95 and wrong < 0.003 and right_and_wrong(alone, truth)[0] < 0.6
    (learnt,) = calls.libraries
    assert FIRST in learnt.primer_5 and reverse_complement(SECOND) in learnt.primer_3
    assert (learnt.tail_share, learnt.orientation) == (0, "mixed")
    assert (calls.sequence_log_odds == alone.sequence_log_odds).all() and not alone.libraries
    parts = calls.sequence_log_odds + calls.tail_log_odds + calls.library_log_odds
    assert np.allclose(parts, calls.log_odds)


def test_an_adapter_on_both_strands_teaches_nothing(model):
    reads, _ = library(400, 2)
    calls = sg.orient([FIRST + read for read in reads], model)
    assert calls.libraries[0].primer_share == 0 and not calls.library_log_odds.any()


def test_an_adapter_that_looks_coding_is_not_a_direction(model):
    random, adapter = np.random.default_rng(0), genes(1, 50)[0][101:191]
    reads = [adapter + palindrome(random) + palindrome(random) for _ in range(600)]
    assert np.median(sg.orient(reads, model, adapt=False).log_odds) > 1
    assert not sg.orient(reads, model).library_log_odds.any()
    assert sg.infer_strandedness(reads, model=model).verdict == "unknown"


def test_poly_g_is_not_evidence():
    reads = [text[:-3] + "TAT" for text in sg.simulate_pairs(20, 100).targets]
    assert (
        sg.orient([read + "G" * 50 for read in reads]).log_odds == sg.orient(reads).log_odds
    ).all()


def test_short_tails_count_where_the_library_has_them(model):
    reads, truth = library(400, 3, end="A" * 8)
    calls = sg.orient(reads, model)
    assert calls.libraries[0].tail_share > 0.6
    right, wrong = right_and_wrong(calls, truth)
    assert right > 0.9 > right_and_wrong(sg.orient(reads, model, adapt=False), truth)[0]
    assert wrong < 0.01


@pytest.mark.parametrize(("sense", "found"), [(1, "sense"), (0, "antisense"), (0.75, "mixed")])
def test_a_library_that_runs_one_way_is_recognised(model, sense, found):
    reads, truth = library(400, 4, sense=sense)
    calls = sg.orient(reads, model)
    right, wrong = right_and_wrong(calls, truth)
    assert calls.libraries[0].orientation == found and wrong < 0.02
    assert (right > 0.95) == (found != "mixed")


def test_an_oriented_library_keeps_a_clearly_antisense_read(model):
    reads, _ = library(400, 4, sense=1)
    reads[200] = reverse_complement(genes(1, 99)[0])
    assert sg.orient(reads, model).strand[200] != 1


def test_few_reads_and_chains_get_the_model_alone(model):
    reads, _ = library(400, 1, FIRST, SECOND)
    for some, own in (reads[:49], model), (reads, sg.fit_markov(genes(50, 1), 3)):
        assert (sg.orient(some, own).log_odds == sg.orient(some, own, adapt=False).log_odds).all()


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"sense": 1}, {"sense": 0}),
        ({"sense": 1}, {}),
        ({"start": FIRST, "end": SECOND}, {"end": "A" * 25}),
        ({"start": FIRST}, {"end": reverse_complement(FIRST)}),
    ],
)
def test_two_libraries_in_one_file_come_out_no_worse(model, first, second, shuffled):
    reads, truth = joined(library(400, 5, **first), library(250, 6, **second), shuffled=shuffled)
    right, wrong = right_and_wrong(sg.orient(reads, model), truth)
    right_alone, wrong_alone = right_and_wrong(sg.orient(reads, model, adapt=False), truth)
    assert right >= right_alone - 0.01 and wrong <= wrong_alone + 0.005


def test_the_join_is_found(model):
    reads, truth = joined(library(500, 5, sense=1), library(150, 6, sense=0))
    calls = sg.orient(reads, model)
    before, *_, after = calls.libraries
    assert (before.orientation, after.orientation) == ("sense", "antisense")
    assert 480 < before.stop <= 500 <= after.start < 520 and right_and_wrong(calls, truth)[0] > 0.9


@pytest.mark.parametrize("sense", [0.5, 1])
@pytest.mark.parametrize("start", ["", FIRST, "C" + "T" * 10 + "G", "C" + "T" * 20 + "G"])
def test_one_gene_does_not_teach_the_models_mistake_about_it(model, sense, start):
    pieces = [gene[at : at + 45] for gene in genes(40, 7) for at in (100, 300)]
    piece = min(pieces, key=lambda own: abs(sg.orient([own], model).log_odds[0] - 2))
    random = np.random.default_rng(0)
    gene = random_text(random, 150) + reverse_complement(piece) + random_text(random, 150)
    reads, _ = library(300, 8, start, sense=sense, inserts=[gene] * 300)
    assert (sg.orient(reads, model).log_odds == sg.orient(reads, model, adapt=False).log_odds).all()


def test_the_words_of_abundant_genes_are_not_primers(model):
    random, family = np.random.default_rng(0), genes(12, 3)
    starts = random.integers(0, 350, 600)
    inserts = [family[at % 12][start : start + 450] for at, start in enumerate(starts)]
    reads, _ = library(600, 1, end="A" * 25, inserts=inserts)
    (learnt,) = sg.orient(reads, model).libraries
    assert learnt.tail_share > 0.9 and not learnt.primer_share


def test_threads_files_and_batches_change_nothing(model, monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_SIZE", 100_000)
    reads, _ = joined(library(500, 1, FIRST, SECOND), library(400, 2, sense=1))
    whole = sg.orient(reads, model)
    assert (whole.log_odds == sg.orient(reads, model, threads=1).log_odds).all()
    assert {own.orientation for own in whole.libraries} >= {"mixed", "sense"}
    assert [own.start for own in whole.libraries[1:]] == [own.stop for own in whole.libraries[:-1]]

    from seqgrain.cli import main

    model.save("model.npz")
    cuts = [0, 1, 1, 130, 131, 700, 900]
    files = [fasta(f"{n}.fa", reads[cuts[n] : cuts[n + 1]]).name for n in range(len(cuts) - 1)]
    options = ["-m", "model.npz", "-o", "out.fa", "--table", "calls.tsv"]
    main(["orient", *files, *options], standalone_mode=False)
    table = np.loadtxt("calls.tsv", skiprows=1, usecols=(1, 3))
    assert (table[:, 0] == whole.strand).all() and np.allclose(
        table[:, 1], whole.log_odds, atol=0.01
    )


def test_the_summary_says_what_was_learnt_and_what_would_help(model):
    model.save("model.npz")
    for reads, has_primers in (
        (library(200, 1, FIRST, SECOND)[0], True),
        (library(200, 2)[0], False),
    ):
        cli("orient", fasta("r.fa", reads), "-m", "model.npz", "-o", "o.fa", "--summary", "s.json")
        summary, calls = json.loads(Path("s.json").read_text()), sg.orient(reads, model)
        assert summary == calls.summary()
        assert (summary["reads"], summary["antisense"]) == (200, (calls.strand < 0).sum())
        assert bool(summary["libraries"][0]["primer_share"]) == has_primers
        assert any("trimmed" in line for line in summary["advice"]) != has_primers
    assert "end it in .json" in cli(
        "orient", "r.fa", "-o", "o.fa", "--summary", "s.tsv", fails=True
    )


def test_non_coding_rna_is_left_alone_unless_it_has_primers(data):
    inserts = list(sg.read_sequences(data / "transcripts/mouse_lnc.train.fa.gz")[::8])
    reads = sg.Sequences.from_strings(inserts).reverse_complement(slice(None, None, 2))
    calls = sg.orient(reads)
    truth = np.where(np.arange(len(reads)) % 2, 1, -1)
    assert calls.libraries[0].non_coding and right_and_wrong(calls, truth)[1] < 0.03
    assert calls.reasons.count("non-coding library") == (calls.strand == 0).sum()
    assert (sg.orient(reads, adapt=False).strand != 0).mean() > 0.3

    reads, truth = library(len(inserts), 1, FIRST, SECOND, inserts=inserts)
    assert right_and_wrong(sg.orient(reads), truth)[0] > 0.98


@pytest.mark.parametrize(
    ("name", "kind"), [("zebrafish", "fish"), ("ecoli", "prokaryote"), ("rrna_16S", "rRNA")]
)
def test_the_kind_of_library_is_found(data, name, kind):
    learnt = sg.orient(sg.read_sequences(data / f"transcripts/{name}.train.fa.gz")[::4]).libraries
    assert [(own.kind, own.orientation) for own in learnt] == [(kind, "sense")]
