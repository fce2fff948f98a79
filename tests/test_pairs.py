"""Mates share a call, and show whether a library is stranded."""

import json
import re
from pathlib import Path

import numpy as np
import pysam
import pytest
import seqgrain as sg
from helpers import cli, genes, random_text, reverse_complement, write


@pytest.fixture(scope="module")
def model():
    return sg.fit_strand_model(genes(200, 1))


def pairs(count, sense, seed=0, gene_count=400):
    random, pool = np.random.default_rng(seed), genes(gene_count, 5)
    starts = random.integers(60, 350, count)
    pieces = [pool[at % len(pool)][start : start + 300] for at, start in enumerate(starts)]
    truth = np.where(random.random(count) < sense, 1, -1)
    pieces = [
        own if strand > 0 else reverse_complement(own)
        for own, strand in zip(pieces, truth, strict=True)
    ]
    return [own[:100] for own in pieces], [reverse_complement(own)[:90] for own in pieces], truth


def fastq(name, records):
    return write(
        name, "".join(f"@{header}\n{text}\n+\n{'I' * len(text)}\n" for header, text in records)
    )


def records(name):
    lines = Path(name).read_text().splitlines()
    return [(header[1:], text) for header, text in zip(lines[::4], lines[1::4], strict=True)]


def test_a_pair_has_one_call_from_both_its_reads(model):
    first, second, truth = pairs(40, 0.5)
    calls = sg.orient(first, model, mates=second)
    assert len(calls) == 40 and (calls.strand == truth).mean() > 0.9
    assert np.allclose(sg.orient(second, model, mates=first).log_odds, -calls.log_odds, rtol=0.05)
    blind = sg.orient(["N" * 100] * 40, model, mates=second)
    assert (np.sign(blind.log_odds) == truth).mean() > 0.9
    reads, mates = calls.apply(first, second)
    assert list(reads) == np.where(calls.strand < 0, second, first).tolist()
    assert list(mates) == np.where(calls.strand < 0, first, second).tolist()


def test_mates_that_cover_the_same_letters_count_once(model):
    first, _, _ = pairs(20, 0.5)
    both = sg.orient(first, model, mates=map(reverse_complement, first))
    assert np.allclose(both.log_odds, sg.orient(first, model).log_odds, rtol=0.02)


@pytest.mark.parametrize("style", ["r{}/{}", "r{} {}:N:0:ACGT", "r{}", "SRR1.{}.{}"])
def test_mates_are_swapped_and_never_separated(model, style):
    model.save("m.npz")
    first, second, _ = pairs(30, 0.5)
    first[3], second[3] = "ACG", "N"
    strand = sg.orient(first, model, mates=second).strand
    assert set(strand) == {1, 0, -1}

    def named(texts, mate):
        return [(style.format(number, mate), text) for number, text in enumerate(texts)]

    expected = [
        named(np.where(strand < 0, second, first), 1),
        named(np.where(strand < 0, first, second), 2),
    ]
    fastq("1.fq", named(first, 1)), fastq("2.fq", named(second, 2))
    options = "-m", "m.npz", "-o", "a.fq", "--undecided", "c.fq"
    cli(
        "orient",
        "1.fq",
        "--mates",
        "2.fq",
        *options,
        "--mates-output",
        "b.fq",
        "--undecided-mates",
        "d.fq",
    )
    for name, own, decided in zip("abcd", expected * 2, (True, True, False, False), strict=True):
        assert records(f"{name}.fq") == [
            one for at, one in enumerate(own) if (strand[at] != 0) == decided
        ]

    # Interleaved, they are known by their names, even where a file ends between two mates.
    both = [one for pair in zip(named(first, 1), named(second, 2), strict=True) for one in pair]
    cli("orient", fastq("x.fq", both[:7]), fastq("y.fq", both[7:]), "-m", "m.npz", "-o", "both.fq")
    assert [records("both.fq")[mate::2] for mate in (0, 1)] == expected

    cli("orient", "1.fq", "--mates", "2.fq", "-m", "m.npz", "-o", "pairs.bam")
    found = list(pysam.AlignmentFile("pairs.bam", check_sq=False))
    assert [read.flag for read in found] == [77, 141] * 30
    assert [(read.query_name, read.query_sequence) for read in found[::2]] == [
        (
            re.sub("[./]1$| .*", "", style.format(number, 1))
            if "{}" in style[3:]
            else f"r{number}",
            text,
        )
        for number, (_, text) in enumerate(expected[0])
    ]
    cli("orient", "pairs.bam", "-m", "m.npz", "-o", "again.fq")
    assert [text for _, text in records("again.fq")] == [text for _, text in records("both.fq")]


@pytest.mark.parametrize(
    "names", [["transcript/0", "transcript/1", "transcript/2"], ["a"] * 3, ["SRR1.1", "SRR1.2"]]
)
@pytest.mark.parametrize("cut", [0, 1, 2])
def test_numbered_reads_are_not_mates(model, names, cut):
    model.save("m.npz")
    texts = genes(6 + len(names), 3)
    both = [*zip([*"uvw", *names, *"xyz"], map(reverse_complement, texts), strict=True)]
    files = fastq("x.fq", both[: 3 + cut]), fastq("y.fq", both[3 + cut :])
    cli("orient", *files, "-m", "m.npz", "-o", "o.bam")
    found = [
        (read.query_name, read.flag, read.query_sequence)
        for read in pysam.AlignmentFile("o.bam", check_sq=False)
    ]
    assert found == [(name, 4, text) for (name, _), text in zip(both, texts, strict=True)]


def test_a_second_read_may_come_first(model):
    first, second, _ = pairs(1, 1)
    reads = sg.read_sequences(fastq("r.fq", [("a/2", second[0]), ("a/1", first[0])]))
    calls = sg.orient(reads, model)
    assert calls.strand.tolist() == [-1, 1] and calls.apply(reads) == reads


def test_every_route_gives_one_summary_of_pairs(model):
    model.save("m.npz")
    files = [
        fastq(f"{mate}.fq", [(f"r{at}/{mate}", text) for at, text in enumerate(texts)])
        for mate, texts in enumerate(pairs(60, 0.5)[:2], 1)
    ]
    cli("orient", files[0], "--mates", files[1], "-m", "m.npz", "-o", "o.fq", "--summary", "s.json")
    calls = sg.orient(files[0], model, mates=files[1])
    assert json.loads(Path("s.json").read_text()) == calls.summary()
    assert [sg.orient("o.fq", model).summary()[key] for key in ("reads", "pairs")] == [120, 60]
    with pytest.raises(sg.SeqgrainError, match="give the mates too"):
        calls.apply(files[0])


def test_mates_that_do_not_match_are_refused():
    fastq("1.fq", [("a/1", "ACGT"), ("b/1", "ACGT")])
    for mates, message in (
        ([("b/2", "ACGT")], '2.fq, record 1 ("b/2") are not mates'),
        ([("a/2", "ACGT")], '1.fq, record 2 ("b/1"): has no mate'),
        ([("a/2", "ACGT"), ("b/2", "A"), ("c/2", "A")], '2.fq, record 3 ("c/2"): has no mate'),
        ([("b/2", "ACGT"), ("a/2", "ACGT")], '2.fq, record 1 ("b/2") are not mates'),
    ):
        assert message in cli(
            "orient", "1.fq", "--mates", fastq("2.fq", mates), "-o", "o.fq", fails=True
        )
    fastq("2.fq", [("a/2", "ACGT"), ("b/2", "ACGT")])
    assert "its mate is not beside it" in cli("orient", "1.fq", "2.fq", "-o", "o.fq", fails=True)
    assert "not interleaved" in cli(
        "orient", fastq("3.fq", [("a", "A")]), "--layout", "interleaved", fails=True
    )
    assert not Path("o.fq").exists()


@pytest.mark.parametrize(
    ("sense", "verdict", "options"),
    [
        (0.97, "forward", ["--libType ISF", "-s 1", "--rna-strandness FR"]),
        (0.03, "reverse", ["--libType ISR", "-s 2", "--rna-strandness RF"]),
        (0.5, "unstranded", ["--libType IU", "-s 0", ""]),
        (0.7, "unknown", []),
    ],
)
def test_strandedness_and_the_options_that_match(model, sense, verdict, options):
    first, second, _ = pairs(1500, sense)
    found = sg.infer_strandedness(first, second, model=model)
    assert (found.verdict, [*found.options.values()], found.fragments) == (verdict, options, 1500)
    assert found.sense_share == pytest.approx(sense, abs=0.05)
    assert sg.infer_strandedness(first, model=model).verdict == verdict


def test_strandedness_of_single_reads_and_of_mates_apart(model):
    model.save("m.npz")
    first, second, _ = pairs(300, 0)
    files = [
        fastq(f"{mate}.fq", [(f"r{at}/{mate}", text) for at, text in enumerate(texts)])
        for mate, texts in ((1, first), (2, second))
    ]
    assert cli("strandedness", *files, "-m", "m.npz").splitlines()[0] == "reverse"
    single = json.loads(cli("strandedness", files[1], "-m", "m.npz", "--json"))
    assert single["options"] == {
        "salmon": "--libType SF",
        "featureCounts": "-s 1",
        "HISAT2": "--rna-strandness F",
    }
    apart = sg.infer_strandedness(files, model=model)
    assert (apart.verdict, apart.paired) == ("reverse", True)


def test_strandedness_is_unknown_without_enough_genes(model):
    random = np.random.default_rng(0)
    assert (
        sg.infer_strandedness([random_text(random, 100) for _ in range(5000)]).verdict == "unknown"
    )
    assert (
        sg.infer_strandedness(*pairs(1000, 1, gene_count=2)[:2], model=model).verdict == "unknown"
    )
    assert sg.infer_strandedness([]).verdict == "unknown"
    assert cli("strandedness", write("empty.fq", "")).startswith("unknown")


def test_strandedness_reads_only_the_start_of_a_file():
    write("r.fa", ">r\n" + "\n>r\n".join(["ACGT" * 25] * 300_000) + "\n>bad\n$$$\n")
    assert sg.infer_strandedness("r.fa").fragments < 100_000
