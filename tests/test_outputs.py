"""Writers: formats by suffix, compression, SAM's tags, and the streaming driver."""

import csv
import io
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import seqgrain as sg
from helpers import EXAMPLES, SEQGRAIN, cli, fasta, simple, stranded, tool, write

PRIMATES = EXAMPLES / "hayasaka.afa"


@pytest.mark.parametrize(
    ("suffix", "program"),
    [("gz", "gzip"), ("bgz", "bgzip"), ("bz2", "bzip2"), ("xz", "xz"), ("zst", "zstd")],
)
def test_each_compression_is_read_by_its_own_tool(suffix, program):
    for reads in sg.read_sequences(stranded(4000)), sg.read_sequences([]):
        reads.save("plain.fa")
        reads.save(f"x.fa.{suffix}")
        assert tool(program, "-dc", f"x.fa.{suffix}") == Path("plain.fa").read_text()


def test_the_suffix_chooses_the_format():
    reads = write("x.fq", '@a,"b\nACGT\n+\nIIII\n')
    assert cli("orient", reads, "-o", "y.fa", "--table", "calls.csv") == ""
    assert Path("y.fa").read_text() == '>a,"b\nACGT\n'
    assert [row["read"] for row in csv.DictReader(io.StringIO(Path("calls.csv").read_text()))] == [
        'a,"b'
    ]
    cli("kmers", reads, "-k", 4, "-o", "x.csv")
    assert Path("x.csv").read_text() == "kmer,count\nACGT,1\n"
    cli("align", reads, reads, "-m", "HOXD70", "--format", "scores", "-o", "x.csv")
    assert (
        Path("x.csv").read_text()
        == 'target,query,score,optimal,strand\n"a,""b","a,""b",382,true,+\n'
    )
    cli("fit", PRIMATES, "-o", "x.mat")
    assert "#last -a" in Path("x.mat").read_text()
    cli("export", "HOXD70", "-o", "x.q")
    assert "gap_open_penalty = 400" in Path("x.q").read_text()
    for words in [
        ["orient", "y.fa", "-o", "no.fq"],
        ["orient", reads, "-o", "no.maf"],
        ["orient", reads, "--table", "no.json"],
        ["kmers", reads, "-o", "no.json"],
        ["fit", PRIMATES, "-o", "no.csv"],
        ["fit", PRIMATES, "--report", "no.pdf"],
        ["fit-strands", reads, "--chain", "-o", "no.json"],
        ["simulate", "-o", "no.sam"],
        ["align", reads, reads, "-m", "HOXD70", "-o", "no.xlsx"],
        ["align", reads, reads, "-m", "HOXD70", "--format", "sam", "-o", "no.bam"],
    ]:
        assert re.search("this name means|no qualities", cli(*words, fails=True)), words
    assert not [name for name in os.listdir() if "no." in name]


def test_every_format_of_align_reads_back_alike():
    made = sg.simulate_pairs(40, 80)
    sides = fasta("t.fa", made.targets), fasta("q.fa", made.queries)
    simple().save("m.json")
    hits = sg.align_pairs(*sides, simple(), "local")
    for suffix in "sam", "bam", "paf", "maf", "axt", "fa", "sto":
        cli("align", *sides, "-m", "m.json", "--mode", "local", "-o", f"x.{suffix}")
        found = sg.read_alignments(f"x.{suffix}")
        assert list(found) == [hit.rows for hit in hits], suffix
        if suffix not in ("fa", "sto"):
            spans = [[a.start, a.end, b.start, b.end] for a, b in found.locations]
            assert spans == hits.coordinates.tolist(), suffix
        hits.save(f"y.{suffix}")
        assert Path(f"y.{suffix}").read_bytes() == Path(f"x.{suffix}").read_bytes()
    assert tool("samtools", "view", "x.bam") == tool("samtools", "view", "x.sam")
    cli(
        "align",
        "t.fa",
        fasta("one.fa", made.queries[:1]),
        "--one-query",
        "-m",
        "m.json",
        "-o",
        "x.paf",
    )
    assert len(sg.read_alignments("x.paf")) == 40


def test_nm_and_md_are_samtools():
    targets = fasta("t.fa", ["ACGTNNACGT", "ACGTRYACNTACGT", "ACGTACGTNACGTAA"])
    queries = fasta("q.fa", ["ACGTNNACGT", "ACGTRCACGTACNT", "ACGTACGTACGTAA"])
    ours = cli("align", targets, queries, "-m", "NUC.4.4", "--format", "sam")
    assert "NM:i:2\t" in ours and "MD:Z:4N0N4\n" in ours
    bare = write("bare.sam", re.sub(r"\t(NM|MD):\S+", "", ours))
    for tag in r"NM:i:\d+", r"MD:Z:\S+":
        assert re.findall(tag, ours) == re.findall(tag, tool("samtools", "calmd", bare, targets))


@pytest.mark.parametrize("name", [b"caf\xe9", b"*", b"=", b"#x", b"@x", "é".encode(), b"c:1-9(+)"])
def test_any_name_reads_back(name):
    path = write("x.fa", b">%b\nACGTACGTAC\n" % name)
    for output in "x.sam", "x.bam", "x.paf", "x.maf", "x.sto":
        cli("align", path, path, "-m", "HOXD70", "-o", output)
        options = {"reference": path} if output[2:] in ("sam", "bam", "paf") else {}
        assert list(sg.read_alignments(output, **options)) == [("ACGTACGTAC",) * 2]
    for output in "x.sam", "x.bam":
        assert tool("samtools", "view", "-c", "-F", 4, output) == "1\n"


def test_standard_output_holds_one_thing():
    def redirected(*words):
        with open("f", "wb") as file:
            subprocess.run([*SEQGRAIN, *map(str, words)], stdout=file, check=True)
        return "f"

    for name in "/dev/stdout", "/dev/fd/1", "-", "f":
        assert json.loads(Path(redirected("fit", PRIMATES, "-o", name)).read_text())["version"]
    training = "fit-strands", fasta("x.fa", stranded(40)), "--select", "--order", 1
    assert sg.load_model(redirected(*training, "-o", "/dev/stdout")).order == 1
    assert "another output" in cli(
        "fit", PRIMATES, "-o", "-", "--report", "/dev/stdout", fails=True
    )


def test_a_stream_gives_what_the_whole_file_does():
    path = fasta("x.fa", stranded(9000))
    assert len(list(sg.stream_sequences(path))) > 1
    sg.stream(
        sg.stream_sequences(path),
        lambda reads: (reads, sg.orient(reads, adapt=False)),
        "y.fa.zst",
        "y.tsv",
    )
    assert sg.read_sequences("y.fa.zst") == sg.read_sequences(path)
    sg.orient(path, adapt=False).save("z.tsv")
    assert Path("y.tsv").read_text() == Path("z.tsv").read_text()
    sg.simulate_pairs(30_000).save("x.maf")
    with sg.Writer("y.maf") as writer:
        for batch in sg.stream_alignments("x.maf"):
            writer.write(batch)
        with pytest.raises(sg.SeqgrainError, match="expected AlignedPairs, not Sequences"):
            writer.write(batch.targets)
    assert Path("y.maf").read_text() == Path("x.maf").read_text()
