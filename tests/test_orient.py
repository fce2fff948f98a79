import gzip
from pathlib import Path

import numpy as np
import pytest
import seqgrain as sg
from helpers import cli, fasta, genes, random_text, reverse_complement, stranded, write


@pytest.fixture(scope="module")
def chain():
    return sg.fit_markov(stranded(300), 2)


@pytest.mark.parametrize("bundled", [False, True])
def test_reversing_a_read_negates_its_log_odds_exactly(bundled, chain):
    random, model = np.random.default_rng(0), None if bundled else chain
    reads = [
        random_text(random, length, "ACGT" * 20 + "Nacgt") + "A" * (length % 23)
        for length in range(0, 6000, 37)
    ]
    calls = sg.orient(reads, model, adapt=False)
    turned = sg.orient(map(reverse_complement, reads), model, adapt=False)
    assert (calls.log_odds == -turned.log_odds).all()
    assert calls.log_odds.tolist() == [
        sg.orient([read], model, threads=1).log_odds[0] for read in reads
    ]


def test_short_and_weak_reads_are_undecided(chain):
    calls = sg.orient(["", "AG", "NNNNNN", "ACGGT", "AG" * 200, "CT" * 200], chain)
    assert calls.strand.tolist() == [0, 0, 0, 0, 1, -1]
    assert calls.reasons == ["too short"] * 3 + ["weak evidence", "", ""]
    assert calls.probability[:3].tolist() == [0.5] * 3
    assert sg.orient(["AG", "AGAGA"], chain, confidence=0.5).strand.tolist() == [0, 1]


def test_calls_keep_the_names_of_reads(chain):
    assert sg.orient(fasta("r.fa", ["ACGGT"]), chain).to_dict()["read"] == ["s0"]
    assert "read" not in sg.orient(["ACGGT"], chain).to_dict()


def test_an_overfitted_chain_is_not_overconfident():
    calls = sg.orient(stranded(2000, 400, seed=1), sg.fit_markov(stranded(30), 6))
    assert (calls.log_odds < -np.log2(99)).mean() > 0.03
    assert (calls.probability < 0.01).mean() < 0.002


def test_the_codon_model_learns_from_plain_transcripts():
    train, reads = genes(200, 1), [gene[100:400] for gene in genes(200, 2)]
    model = sg.fit_strand_model(train)
    assert (sg.orient(reads, model).strand == 1).mean() > 0.95
    assert (model.log_odds == sg.fit_strand_model(train, threads=1).log_odds).all()
    assert not sg.orient(
        sg.simulate_pairs(200, 10_000).targets, model, confidence=0.99
    ).strand.any()


def test_tails_count_and_random_dna_is_left_alone():
    random = sg.simulate_pairs(1000, 400).targets
    for reads in random, sg.simulate_pairs(500, 5000).targets:
        assert (np.abs(sg.orient(reads).probability - 0.5) > 0.49).mean() < 0.01
    calls = sg.orient([text + "A" * 25 + text[:40] for text in random])
    assert (calls.log_odds > 0).mean() > 0.98 and np.median(calls.tail_log_odds) > 6


def test_pooling_lends_evidence_to_overlapping_reads():
    gene, other = sg.simulate_pairs(2, 600).targets
    reads = [gene + "A" * 30, gene[:300], reverse_complement(gene[200:500]), other]
    alone, pooled = sg.orient(reads), sg.orient(reads, pool=True)
    assert np.sign(pooled.log_odds[:3]).tolist() == [1, 1, -1]
    assert pooled.pool_log_odds[1] > 0 > pooled.pool_log_odds[2] and not alone.pool_log_odds.any()
    assert pooled.log_odds[3] == alone.log_odds[3]


def test_pooling_ignores_an_adapter_on_both_strands():
    adapter, made = random_text(np.random.default_rng(0), 70), sg.simulate_pairs(200, 300).targets
    reads = [adapter + text + "A" * 20 for text in made[:100]]
    reads += [adapter + "T" * 20 + text for text in made[100:]]
    assert (np.abs(sg.orient(reads, pool=True).pool_log_odds) > 1).mean() < 0.05


def test_the_codon_model_needs_something_to_learn_from():
    with pytest.raises(sg.SeqgrainError, match="nothing to train on"):
        sg.fit_strand_model(["N" * 1000] * 20)


def test_the_bundled_model_on_real_transcripts(data):
    for name in "mouse", "arabidopsis":
        calls = sg.orient(data / f"transcripts/{name}.test.fa.gz", adapt=False)
        assert (calls.log_odds < 0).mean() < 0.015


def test_a_run_of_t_does_not_turn_an_at_rich_barcode(data):
    assert sg.orient(data / "faults/coi_tail.fa").strand.tolist() == [1, 1, 1]


def test_a_run_of_t_in_at_rich_sequence_is_not_taken_for_a_tail():
    random = np.random.default_rng(0)
    bodies = [random_text(random, 170, "AAATTTTTCG") for _ in range(40)]
    calls = sg.orient(["TACACTATATTTTATTTTTTCTTTTTG" + body for body in bodies])
    assert calls.tail_log_odds.min() > -3


def test_marker_genes_of_other_sources_are_known(data):
    """Mouse mitochondrial rRNA, and the first 16S gene of H. pylori: neither was trained on."""
    genome = sg.read_sequences(data / "dna_unaligned/H_pylori_G27.fa.gz")[0]
    both = genome + reverse_complement(genome)
    start = both.index("AGAGTTTGATCCTGGCTCAG")
    mouse = sg.read_sequences(data / "dna_unaligned/mouseMito.fa")[0]
    reads = [
        text[at : at + 250] for text in (both[start:], mouse[100:]) for at in range(0, 1200, 200)
    ]
    assert (sg.orient(reads).strand == 1).all()


def test_the_bundled_model_is_small():
    assert (Path(sg.__file__).parent / "strands/bundled.npz").stat().st_size < 4_000_000


def test_mitochondrial_genes_are_not_turned_round(data):
    """The mouse's were never trained on. All but one lie on the strand that the file has."""
    genome = sg.read_sequences(data / "dna_unaligned/mouseMito.fa")[0]
    calls = sg.orient([genome[start : start + 800] for start in range(0, 12_600, 200)], adapt=False)
    assert (calls.strand == -1).mean() < 0.05 and (calls.strand == 1).mean() > 0.5


def test_the_command_keeps_every_read_as_it_was(chain):
    chain.save("chain.npz")
    records = {
        "sense": "@=r1 kept é\n" + "AGag" * 50 + "\n+\n" + "ABCD" * 50 + "\n",
        "antisense": "@r2 turned\n" + "CUcuN" * 50 + "A\n+\n" + "ABCDE" * 50 + "!\n",
        "short": "@r3\nac\n+\nIJ\n",
    }
    flipped = "@r2 turned\nU" + "NagAG" * 50 + "\n+\n!" + "EDCBA" * 50 + "\n"
    write("reads.fq.gz", gzip.compress("".join(records.values()).encode()))
    cli("orient", "reads.fq.gz", "-m", "chain.npz", "-o", "out.fq.gz", "--table", "calls.tsv")
    assert (
        gzip.decompress(Path("out.fq.gz").read_bytes()).decode()
        == records["sense"] + flipped + records["short"]
    )
    rows = [line.split("\t") for line in Path("calls.tsv").read_text().splitlines()]
    assert [(row[0], row[1], row[-1]) for row in rows[1:]] == [
        ("'=r1", "1", ""),
        ("r2", "-1", ""),
        ("r3", "0", "too short"),
    ]
    assert (
        cli(
            "orient",
            "-",
            "-m",
            "chain.npz",
            "--undecided",
            "rest.fq",
            input="".join(records.values()),
        )
        == records["sense"] + flipped
    )
    assert Path("rest.fq").read_text() == records["short"]


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ([], sg.StrandModel),
        (["--order", 2], sg.MarkovChain),
        (["--select", "--order", 1], sg.MarkovChain),
    ],
)
def test_training_is_one_command(options, kind):
    cli("fit-strands", fasta("genes.fa", genes(40, 1)), "-o", "model.npz", *options)
    assert isinstance(sg.load_model("model.npz"), kind)
