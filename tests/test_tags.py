"""Unaligned SAM and BAM, and tags that depend on the strand. pysam is the judge."""

import array
from pathlib import Path

import numpy as np
import pysam
import pytest
import seqgrain as sg
from helpers import cli, random_text, reverse_complement, stranded, tool, write

HEADER = {
    "HD": {"VN": "1.6", "SO": "unknown", "pb": "5.0.0"},
    "RG": [{"ID": "run1", "PL": "ONT", "DS": "basecall_model=x y"}],
    "PG": [{"ID": "basecaller", "PN": "dorado"}],
}
PLAIN_TAGS = [
    ("RG", "run1"),
    ("qs", 14.25),
    ("ns", 4_000_000_000),
    ("ts", -10),
    ("fn", "a file TS:A:+ or:A:+"),
    ("em", array.array("B")),
    ("pa", array.array("i", [5, -1, 70_000])),
    ("sf", array.array("f", [0.1, 3e-9])),
]


@pytest.fixture
def chain():
    sg.fit_markov(stranded(300), 2).save("chain.npz")
    return "-m", "chain.npz"


def modified(random, name, text):
    """A read with two modifications of some Cs, one of some As, and one of any letter."""
    read = pysam.AlignedSegment()
    read.query_name, read.flag, read.query_sequence = name, 4, text
    read.query_qualities = array.array("B", random.integers(2, 50, len(text)))
    groups, count = [], 0
    for head, total, each in (
        ("C+mh?", text.count("C"), 2),
        ("A+17596.", text.count("A"), 1),
        ("N+n?", len(text), 1),
    ):
        places = np.flatnonzero(random.random(total) < 0.1)
        groups.append(",".join([head, *map(str, np.diff(places, prepend=-1) - 1)]) + ";")
        count += each * len(places)
    chances = array.array("B", random.integers(0, 256, count))
    read.set_tags([*PLAIN_TAGS, ("MM", "".join(groups)), ("ML", chances), ("MN", len(text))])
    return read


def bam(name, reads, header=HEADER):
    with pysam.AlignmentFile(name, "wb", header=header) as file:
        for read in reads:
            file.write(read)
    return name


def read_back(name):
    return list(pysam.AlignmentFile(name, check_sq=False))


def on_the_other_strand(read):
    return {
        (reverse_complement(base), 1 - strand, kind): [
            (read.query_length - 1 - place, chance) for place, chance in reversed(places)
        ]
        for (base, strand, kind), places in read.modified_bases.items()
    }


@pytest.mark.parametrize("output", ["out.bam", "out.sam", "out.fq"])
def test_every_tag_is_kept_and_stays_true(chain, output):
    random = np.random.default_rng(1)
    texts = [
        text if at % 2 else reverse_complement(text) for at, text in enumerate(stranded(20, seed=1))
    ]
    reads = [modified(random, f"r{at}", text) for at, text in enumerate(texts)]
    reads[0].is_qcfail = reads[1].is_duplicate = True
    cli("orient", bam("in.bam", reads), *chain, "-o", output)
    if output == "out.sam":
        tool("samtools", "view", "--no-PG", "out.sam", "-o", output := "converted.bam")
    if output == "out.fq":
        tool("samtools", "import", "-T", "*", "out.fq", "-o", output := "imported.bam")
    else:
        header = pysam.AlignmentFile(output, check_sq=False).header.to_dict()
        assert header["HD"] == HEADER["HD"]
        assert header["RG"] == HEADER["RG"] and header["PG"][0] == HEADER["PG"][0]
        assert (header["PG"][1]["PN"], header["PG"][1]["PP"]) == ("seqgrain", "basecaller")
        assert [read.flag for read in read_back(output)] == [read.flag for read in reads]
    for at, (old, new) in enumerate(zip(read_back("in.bam"), read_back(output), strict=True)):
        assert new.get_tags()[: len(PLAIN_TAGS)] == old.get_tags()[: len(PLAIN_TAGS)]
        if at % 2:
            assert new.to_string().split("\t")[9:] == old.to_string().split("\t")[9:]
        else:
            assert new.query_sequence == reverse_complement(old.query_sequence)
            assert new.query_qualities == old.query_qualities[::-1]
            assert new.modified_bases == on_the_other_strand(old)


def test_turning_twice_restores_the_tags():
    random = np.random.default_rng(2)
    reads = [modified(random, f"r{at}", random_text(random, 40 + at)) for at in range(100)]
    sequences = sg.read_sequences(bam("in.bam", reads))
    assert sequences.reverse_complement().headers != sequences.headers
    assert sequences.reverse_complement().reverse_complement().headers == sequences.headers


@pytest.mark.parametrize("name", ["mm_tags.fq", "unaligned.bam"])
def test_modified_bases_of_a_real_transcript(data, name):
    cli("orient", data / "faults" / name, "-o", "out.bam")
    assert read_back("out.bam")[0].modified_bases == {("G", 1, "m"): [(203, 240), (230, 250)]}
    assert sg.count_kmers(data / "faults" / name, 1).total == 240


def test_tags_that_no_longer_fit_are_refused(chain):
    text = reverse_complement(stranded(1)[0])
    for tags, message in (
        ("MM:Z:C+m,900;\tML:B:C,1", "does not fit its 600 letters"),
        ("MM:Z:C+m,1;\tML:B:C,1\tMN:i:640", "its MN tag"),
        ("MM:Z:C+m,1,1;\tML:B:C,1", "ML tag has 1 values"),
        ("qs:i:high", "has a tag that SAM and BAM cannot hold"),
    ):
        said = cli(
            "orient", write("r.fa", f">r1\t{tags}\n{text}\n"), *chain, "-o", "o.bam", fails=True
        )
        assert 'r.fa, record 1 ("r1")' in said and message in said
    assert not Path("o.bam").exists()


def test_reads_can_be_marked_and_a_move_table_always_is(chain):
    text = stranded(1)[0]
    turned = reverse_complement(text)
    write("r.fa", f">a ch=1 é\n{text}\n>b\tor:A:+\n{turned}\n>c\nAC\n>d\tmv:B:c,5,1,0\n{turned}\n")
    cli("orient", "r.fa", *chain, "--mark", "-o", "marked.bam")
    assert [read.get_tag("or") for read in read_back("marked.bam")] == ["+", "-", "?", "-"]
    assert read_back("marked.bam")[0].get_tag("CO") == "ch=1 %C3%A9"
    headers = cli("orient", "r.fa", *chain).splitlines()[::2]
    assert headers == [">a ch=1 é", ">b\tor:A:-", ">c", ">d\tmv:B:c,5,1,0\tor:A:-"]
    cli("orient", "marked.bam", *chain, "--mark", "-o", "again.bam")
    assert [read.get_tag("or") for read in read_back("again.bam")] == ["+", "-", "?", "-"]


def test_an_empty_array_does_not_stop_a_fit():
    write("r.sam", "r\t0\tt\t1\t9\t3M\t*\t0\t0\tAAC\t*\tML:B:C\tNM:i:0\tMD:Z:3\n")
    assert sg.count_substitutions("r.sam").columns == 3


def test_the_read_groups_of_every_file_reach_the_header(chain):
    random = np.random.default_rng(3)
    other = {"RG": [{"ID": "run2"}], "PG": HEADER["PG"]}
    files = bam("a.bam", [modified(random, "a", "ACGT" * 20)]), bam("b.bam", [], other)
    cli("orient", *files, *chain, "-o", "once.bam")
    cli("orient", "once.bam", *chain, "-o", "twice.bam")
    header = pysam.AlignmentFile("twice.bam", check_sq=False).header.to_dict()
    assert [group["ID"] for group in header["RG"]] == ["run1", "run2"]
    assert len({program["ID"] for program in header["PG"]}) == len(header["PG"]) == 3
    cli("orient", "b.bam", *chain, "-o", "empty.bam")
    assert read_back("empty.bam") == []


def test_an_aligned_read_loses_only_the_tags_of_its_alignment():
    write("r.sam", "r\t16\tt\t1\t9\t3M\t*\t0\t0\tAAC\tABC\tNM:i:0\tCB:Z:x\tOQ:Z:DEF\tMD:Z:3\n")
    reads = sg.read_sequences("r.sam")
    assert (reads[0], reads.headers) == ("GTT", ["r\tCB:Z:x\tOQ:Z:FED"])
    assert str(reads.left_out) == "2 marks (tag of an alignment)"
