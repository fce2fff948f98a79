"""Queries on either strand, and what `seqgrain align` does by default."""

import subprocess

import numpy as np
import pytest
import seqgrain as sg
from helpers import SEQGRAIN, cli, fasta, random_text, reverse_complement, tool, write


@pytest.fixture
def reads():
    """A genome, and reads with errors and an adapter. Every second one is reversed."""
    made, random = sg.simulate_pairs(20, 200), np.random.default_rng(0)
    texts = [random_text(random, 15) + read for read in made.queries]
    texts[1::2] = map(reverse_complement, texts[1::2])
    fasta("g.fa", [genome := "".join(made.targets)])
    qualities = ("".join(chr(40 + at % 30) for at in range(len(text))) for text in texts)
    write(
        "r.fq",
        "".join(
            f"@r{n}\n{text}\n+\n{own}\n"
            for n, (text, own) in enumerate(zip(texts, qualities, strict=True))
        ),
    )
    return genome, texts


def test_the_better_strand_wins_with_coordinates_as_given(reads):
    genome, texts = reads
    hits = sg.align_pairs(genome, texts, "+2/-3", "local", strand="both")
    assert hits.strands == hits.to_dict()["strand"] == ["+", "-"] * 10
    for hit, text, places in zip(hits, texts, hits.coordinates, strict=True):
        part = text[hit.query_start : hit.query_end]
        turn = reverse_complement if hit.strand == "-" else str
        plain = sg.align(genome, turn(text), "+2/-3", "local")
        assert (hit.score, hit.rows) == (plain.score, plain.rows)
        assert hit.rows[1].replace("-", "") == turn(part)
        assert places[2:].tolist() == [hit.query_start, hit.query_end]
        assert hit == sg.align(genome, text, "+2/-3", "local", strand="both")
    assert set(sg.align_pairs(genome, texts, "+2/-3", "local").strands) == {"+"}


def test_ties_go_forward_and_errors_point_into_the_query_as_given():
    assert sg.align("ACGT", "ACGT", "+2/-3", strand="both").strand == "+"
    assert sg.align("AACC", "GGTT", "+2/-3", strand="-").cigar == "4="
    with pytest.raises(sg.SeqgrainError, match="'!' at position 2"):
        sg.align("ACGT", "A!GTAA", "+2/-3", strand="-")
    with pytest.raises(sg.SeqgrainError, match="only nucleotides have strands"):
        sg.align("MKW", "MKW", "BLOSUM62", strand="both")


def test_samtools_gets_the_reads_back_and_agrees(reads):
    cli("align", "g.fa", "r.fq", "--one-target", "--mode", "local", "-o", "x.sam")
    ours = tool("samtools", "view", "x.sam")
    assert [line.split("\t")[1] for line in ours.splitlines()] == ["0", "16"] * 10
    assert tool("samtools", "calmd", "x.sam", "g.fa").endswith(ours)
    assert tool("samtools", "fastq", "x.sam") == tool("cat", "r.fq")


def test_every_format_holds_the_same_alignments(reads):
    expected = None
    for suffix in "sam", "bam", "paf", "maf", "axt":
        cli("align", "g.fa", "r.fq", "--one-target", "--mode", "local", "-o", f"x.{suffix}")
        found = sg.read_alignments(f"x.{suffix}").on_query_strand()
        expected = expected or found
        assert found == expected, suffix
        for read, text, (_, place) in zip(found.queries, reads[1], found.locations, strict=True):
            assert read == text[place.start : place.end] or suffix == "axt"


def test_the_table_and_the_pairwise_view():
    files = fasta("t.fa", ["TTGATTACAGG"]), fasta("q.fa", ["CTGTAATCGGGG"])
    lines = cli("align", *files, "--mode", "local").splitlines()
    assert lines[0].endswith("cigar\tstrand")
    assert lines[1].split() == ["s0", "s0", "16", "true", "2", "10", "0", "8", "1.0000", "8=", "-"]
    assert cli("align", *files, "--strand", "+").splitlines()[0].endswith("cigar")
    assert cli("align", *files, "--mode", "local", "--format", "pairwise").splitlines() == [
        "target s0, query s0",
        "score 16, identity 100.0%, minus strand",
        "",
        "target  3 GATTACAG 10",
        "          ||||||||",
        "query   8 GATTACAG 1",
        "",
    ]


def test_the_default_matrix_suits_the_alphabet_and_is_named():
    def run(text, *words):
        command = [*SEQGRAIN, "align", fasta("t.fa", [text]), "-", *words]
        done = subprocess.run(command, input=f">q\n{text}\n", capture_output=True, text=True)
        return done.stdout.splitlines()[1].split()[2], done.stderr

    for text, words, score, name in [
        ("GATTACA", [], "14", "+2/-3 and gap costs 7, 2"),
        ("MKWLEF", [], "36", "BLOSUM62 and gap costs 11, 1"),
        (
            "GATTACA",
            ["--match", "1", "--mismatch", "-4", "--gap-open", "5"],
            "7",
            "+1/-4 and gap costs 5, 2",
        ),
    ]:
        found, summary = run(text, *words)
        assert found == score and name in summary
    assert "did you mean -3" in cli("align", "t.fa", "t.fa", "--mismatch", 3, fails=True)
    assert "either" in cli("align", "t.fa", "t.fa", "-m", "HOXD70", "--match", 1, fails=True)
