import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import seqgrain as sg
from helpers import EXAMPLES, cli, fasta, simple, tool, write

MITOCHONDRIA = EXAMPLES / "MT-human.fa", EXAMPLES / "MT-orang.fa"


@pytest.fixture
def files():
    simple().save("m.json")
    return (
        fasta("t.fa", ["TTACGGTACCGTA", "AAAA"]),
        write("q.fq", "@a\nACGGTACGGUAC\n+\nABCDEFGHIJKL\n@b\nCC\n+\nII\n"),
        "-m",
        "m.json",
    )


def test_the_main_job():
    summary = cli("fit", EXAMPLES / "hayasaka.afa", "-o", "primates.json")
    assert all(
        part in summary for part in ("5,372 weighted pairs", "AC | AG CT | AT | CG GT", "Gap costs")
    )
    header, row = (
        line.split("\t") for line in cli("align", *MITOCHONDRIA, "-m", "primates.json").splitlines()
    )
    found, aligner = (
        dict(zip(header, row, strict=True)),
        sg.ScoringMatrix.load("primates.json").to_biopython(),
    )
    assert float(found["score"]) == pytest.approx(
        aligner.score(*(sg.read_sequences(path)[0] for path in MITOCHONDRIA))
    )
    assert found["optimal"] == "true"


def test_simulate_pipes_into_fit():
    for format in "maf", "fasta":
        made = cli(
            "simulate",
            "-n",
            2000,
            "--process",
            "three-class",
            "--format",
            format,
            "--targets",
            "t.fa",
        )
        found = json.loads(cli("fit", "-", "--json", input=made))
        assert found["partition"] == "012210" and found["columns"] == pytest.approx(
            117_600, abs=200
        )
    assert len(sg.read_sequences("t.fa")) == 2000
    assert "transition" in cli("fit", "-", "--terms", "transition,has_c", input=made)


def test_formats(files):
    local = *files, "--mode", "local", "--strand", "+"
    assert cli("align", *local).splitlines()[1] == "s0\ta\t17\ttrue\t2\t13\t0\t11\t0.9091\t7=1X3="
    assert cli("align", *local, "--format", "scores").splitlines()[1:] == [
        "s0\ta\t17\ttrue",
        "s1\tb\t0\ttrue",
    ]
    assert cli("align", *local, "--format", "paf").split("\t")[:12] == [
        "a",
        "12",
        "0",
        "11",
        "+",
        "s0",
        "13",
        "2",
        "13",
        "10",
        "11",
        "255",
    ]
    cli("align", *local, "-o", "out.fa")
    assert sg.read_alignments("out.fa")[0] == ("ACGGTACCGTA", "ACGGTACGGUA")


@pytest.mark.parametrize("mode", ["global", "local", "semiglobal"])
def test_samtools_reads_our_sam_and_agrees(files, mode):
    cli("align", *files, "--mode", mode, "--strand", "+", "-o", "out.sam")
    ours, theirs = tool("samtools", "view", "out.sam"), tool("samtools", "calmd", "out.sam", "t.fa")
    assert ours.split("\t")[9:11] == ["ACGGTACGGTAC", "ABCDEFGHIJKL"]
    assert f"\t{ours.split()[11]}\t" in theirs and len(ours.splitlines()) == 2


@pytest.mark.parametrize("mode", ["global", "local"])
def test_sam_spells_out_the_target(mode):
    made = sg.simulate_pairs(100, 80, sg.Process(0.7, {}, None, 0.05, 0.05, 2, 2))
    sides = fasta("t.fa", made.targets), fasta("q.fa", made.queries)
    simple().save("m.json")
    cli("align", *sides, "-m", "m.json", "--mode", mode, "-o", "out.sam")
    hits = sg.align_pairs(*sides, simple(), mode, strand="both")
    assert sg.read_alignments("out.sam") == hits.to_pairs().on_query_strand()
    assert hits[hits.scores > 0] == [hit for hit in hits if hit.score > 0]
    assert list(hits.to_dict()) == cli("align", *sides, "-m", "m.json").split("\n")[0].split()
    Path("bare.sam").write_text(re.sub(r"\tMD:Z:\S+", "", ours := Path("out.sam").read_text()))
    theirs = tool("samtools", "calmd", "bare.sam", "t.fa")
    assert re.findall(r"MD:Z:\S+", ours) == re.findall(r"MD:Z:\S+", theirs)


def test_sam_refuses_two_targets_of_one_name():
    twins = write("twins.fa", ">a\nACGT\n>a\nTTGG\n")
    assert "name of its own" in cli(
        "align", twins, twins, "-m", "HOXD70", "-o", "x.sam", fails=True
    )


def test_options_that_cannot_apply_are_refused():
    assert "criterion cv" in cli("fit", EXAMPLES / "hayasaka.afa", "--folds", 10, fails=True)
    assert "proteins" in cli("fit", EXAMPLES / "hayasaka.afa", "--shrink", 0.5, fails=True)


def test_unequal_record_counts(files):
    fasta("one.fa", ["ACGT"])
    assert "one.fa has 1 and q.fq has 2" in cli("align", "one.fa", *files[1:], fails=True)
    assert "ends first" in cli("align", "-", *files[1:], input=">a\nAC\n", fails=True)
    assert len(cli("align", "one.fa", *files[1:], "--one-target").splitlines()) == 3


def test_a_bad_letter_names_file_record_and_position(files):
    fasta("t.fa", ["ACGT", "ACJT"])
    assert "t.fa, record 2 (\"s1\"): 'J' at position 3" in cli("align", *files, fails=True)


def test_help_imports_no_numpy():
    script = (
        "import sys, seqgrain.cli; print(sorted({'numpy', 'tqdm', 'matplotlib'} & "
        "set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_missing_extra_says_how_to_install_it():
    script = "import sys; sys.modules['matplotlib'] = None; from seqgrain.cli import main; main()"
    words = "fit", EXAMPLES / "hayasaka.afa", "--report", "r.html"
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert done.returncode == 1 and "pip install matplotlib" in done.stderr
    assert not Path("r.html").exists()
