import gzip
from collections import Counter

import numpy as np
import pytest
import seqgrain as sg
from helpers import cli, fasta, random_text, reverse_complement, tool, write
from hypothesis import given
from hypothesis import strategies as st


def seen(counts):
    table = counts.to_dict()
    return dict(zip(table["kmer"], table["count"].tolist(), strict=True))


def test_two_gzip_members():
    path = write("two.gz", gzip.compress(b">a\nACG\nTA\n") + gzip.compress(b">b\nacNgt\n"))
    assert len(sg.read_sequences(path)) == 2
    assert seen(sg.count_kmers(path, 2)) == {"AC": 2, "CG": 1, "GT": 2, "TA": 1}
    assert cli("kmers", path, "-k", 2, "--canonical") == "kmer\tcount\nAC\t4\nCG\t1\nTA\t1\n"
    assert sg.count_kmers(path, 2, canonical=True)["gu"] == 4


@given(
    st.lists(st.text("ACGTacguN", max_size=150), max_size=4),
    st.integers(1, 10),
    st.booleans(),
    st.integers(1, 3),
)
def test_counts_equal_brute_force(texts, k, canonical, threads):
    words = [
        text.upper().replace("U", "T")[at : at + k]
        for text in texts
        for at in range(len(text) - k + 1)
    ]
    expected = Counter(
        min(word, reverse_complement(word)) if canonical else word
        for word in words
        if "N" not in word
    )
    assert seen(sg.count_kmers(texts, k, canonical, threads=threads)) == expected


@pytest.mark.parametrize("k", [1, 7, 11])
def test_a_record_longer_than_a_batch(k):
    text = random_text(np.random.default_rng(0), 50_021) * 100 + "A" * 70_000
    counts = sg.count_kmers(fasta("long.fa", [text, text[:99]]), k)
    assert counts == sg.count_kmers([text], k) + sg.count_kmers([text[:99]], k)
    assert counts.total == len(text) + 99 - 2 * (k - 1) and counts["A" * k] >= 69_990


@pytest.mark.parametrize("k", [7, 12])
def test_counts_equal_jellyfish(data, k):
    path = data / "dna_unaligned/H_pylori26695_Eslice.fasta"
    tool("jellyfish", "count", "-m", k, "-s", "1M", "-C", "-o", "counts.jf", path)
    rows = map(str.split, tool("jellyfish", "dump", "-c", "counts.jf").splitlines())
    assert seen(sg.count_kmers(path, k, canonical=True)) == {
        word: int(count) for word, count in rows
    }


def test_limits():
    assert sg.count_kmers(["ACGTACGTACGTACG"], 14)["CGTACGTACGTACG"] == 1
    with pytest.raises(sg.SeqgrainError, match="KMC"):
        sg.count_kmers(["ACGT"], 15)
    with pytest.raises(sg.SeqgrainError, match="different kinds"):
        sg.count_kmers(["ACGT"], 2) + sg.count_kmers(["ACGT"], 2, canonical=True)
