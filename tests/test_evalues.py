"""E-values against the hits of shuffled sequences, and bit scores against BLAST's."""

import numpy as np
import pytest
import seqgrain as sg
from helpers import fasta, tool


def shuffled(texts, seed):
    random = np.random.default_rng(seed)
    return [random.permutation(np.frombuffer(text.encode(), np.uint8)).tobytes() for text in texts]


def assert_calibrated(targets, queries, matrix):
    evalues = sg.search(targets, queries, matrix, top=None, max_evalue=1).evalues
    for limit in 1, 0.01:
        assert 0.5 < (evalues <= limit).sum() / (limit * len(queries)) < 2


def test_blosum62_on_shuffled_proteins(data):
    proteins = list(sg.read_sequences(data / "protein/uniprot_sample.fa.gz"))
    matrix = sg.ScoringMatrix.load("BLOSUM62", 12, 1)
    assert_calibrated(shuffled(proteins[:128], 1), shuffled(proteins[1000:], 2), matrix)


def test_blastns_scores_on_random_dna():
    random = np.random.default_rng(1)
    targets, queries = (
        ["".join(random.choice(list("ACGT"), random.integers(*sizes))) for _ in range(count)]
        for count, sizes in [(64, (200, 1500)), (5000, (50, 400))]
    )
    assert_calibrated(targets, queries, "+2/-3")


@pytest.mark.parametrize("is_fitted", [True, False])
def test_at_rich_barcodes(data, is_fitted):
    barcodes = list(sg.read_sequences(data / "dna_unaligned/gallwasp_COI_ATrich.fa"))
    fit = sg.fit_matrix(data / "dna_aligned/gallwasp_COI_ATrich.afa")
    queries = [text[:200] for text in shuffled(barcodes * 125, 2)]
    assert_calibrated(
        [text[:400] for text in shuffled(barcodes * 2, 1)],
        queries,
        fit.matrix if is_fitted else "+2/-3",
    )


def test_bit_scores_are_blastps(data):
    proteins = list(sg.read_sequences(data / "protein/uniprot_sample.fa.gz"))[:1000]
    targets, queries = fasta("targets.fa", proteins), fasta("queries.fa", proteins[:20])
    words = ["-comp_based_stats", 0, "-outfmt", "6 score bitscore"]
    theirs = np.loadtxt(tool("blastp", "-subject", targets, "-query", queries, *words).splitlines())
    hits = sg.search(targets, queries, sg.ScoringMatrix.load("BLOSUM62", 12, 1))
    by_score = dict(zip(hits.scores, hits.bit_scores, strict=True))
    ratios = [by_score[score] / bits for score, bits in theirs if score in by_score]
    assert len(ratios) > 100
    assert ratios == pytest.approx(np.ones(len(ratios)), abs=0.05)


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ((5, -1, 7, 2), "not below zero"),
        ((0, -1, 1, 1), "above zero"),
        ((2, -1, 1, 0.5), "so cheap"),
    ],
)
def test_scores_without_statistics_get_a_message_and_no_number(scores, cause):
    matrix = sg.ScoringMatrix.simple(*scores[:2], gap_open=scores[2], gap_extend=scores[3])
    with pytest.raises(sg.SeqgrainError, match=f"no local statistics.*{cause}.*max_evalue=None"):
        sg.search(["ACGTACGT"], ["ACGT"], matrix)
    hits = sg.search(["ACGTACGT"], ["ACGT"], matrix, max_evalue=None)
    assert "evalue" not in hits.to_dict()
    with pytest.raises(sg.SeqgrainError, match="local statistics"):
        hits.evalues  # noqa: B018
