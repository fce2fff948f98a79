import gzip
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import seqgrain as sg
from helpers import SEQGRAIN, cli, fasta, stranded, write

resource = pytest.importorskip("resource")


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def left():
    return {path.name: path.read_text() for path in Path().iterdir() if "out" in path.name}


def test_bad_input_leaves_the_old_output():
    packed = gzip.compress(fasta("reads.fa", stranded(9000)).read_bytes(), 1)
    write("out.fa", "good")
    assert "cut off" in cli(
        "orient", write("cut.gz", packed[:-100]), "-o", "out.fa", "--table", "out.tsv", fails=True
    )
    assert left() == {"out.fa": "good"}


def test_a_full_disk_leaves_the_old_output():
    write("out.maf", "good")
    assert "cannot be written" in cli(
        "simulate", "-o", "out.maf", fails=True, preexec_fn=limit(resource.RLIMIT_FSIZE, 4096)
    )
    assert left() == {"out.maf": "good"}


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_input_is_silent_leaves_the_old_output(sent):
    write("out.fa", "good")
    with subprocess.Popen(
        [*SEQGRAIN, "orient", "-", "-o", "out.fa"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdin.write(fasta("reads.fa", stranded(9000)).read_bytes())
        process.stdin.flush()
        process.send_signal(sent)
        assert process.wait(30) != 0 and b"Traceback" not in process.stderr.read()
    assert left()["out.fa"] == "good" and (sent == signal.SIGKILL or len(left()) == 1)


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [*SEQGRAIN, "simulate", "-n", "50000"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""


def test_an_output_cannot_be_an_input():
    before = fasta("reads.fa", stranded(3)).read_text()
    os.symlink("reads.fa", "link.fa")
    for command in "orient", "fit", "kmers":
        assert "is also an input" in cli(command, "reads.fa", "-o", "link.fa", fails=True)
    assert "another output" in cli("orient", "reads.fa", "-o", "x", "--table", "./x", fails=True)
    assert Path("reads.fa").read_text() == before


def test_links_and_permissions_survive():
    write("private.maf", "old").chmod(0o600)
    os.symlink("private.maf", "link.maf")
    sg.simulate_pairs(2).save("link.maf")
    assert Path("link.maf").is_symlink() and Path("private.maf").stat().st_mode & 0o777 == 0o600
    assert len(sg.read_alignments("private.maf")) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_input_beyond_the_limits_is_refused_under_a_memory_cap():
    (
        fasta("long.fa", ["ACGT" * 500_000]),
        fasta("wide.fa", ["ACGT" * 2_400_000]),
        fasta("mid.fa", ["AC" * 50_000]),
    )
    cap = {"preexec_fn": limit(resource.RLIMIT_AS, 2 << 30), "timeout": 60}
    for words, message in [
        (["kmers", "long.fa", "-k", 31], "limit of 14"),
        (["fit-strands", "long.fa", "--order", 20, "-o", "x"], "from 0 to 13"),
        (["simulate", "-n", 10**9], "beyond the limit"),
        (["align", "long.fa", "long.fa", "-m", "HOXD70"], "beyond the limit"),
        (["align", "mid.fa", "wide.fa", "-m", "HOXD70"], "the limit is 4"),
        (["kmers", "/dev/zero"], "not a text file"),
    ]:
        assert message in cli(*words, fails=True, **cap)


LONG_CALLS = {
    "align": lambda long: sg.align(long[0], long[1], sg.ScoringMatrix.load("HOXD70")),
    "align_pairs": lambda long: sg.align_pairs(
        list(long) * 99, long[0], sg.ScoringMatrix.load("HOXD70"), "local"
    ),
    "study": lambda long: sg.study_recovery(sizes=[500_000], corpora=10_000),
    "train": lambda long: sg.train_matrix([long[0][:30_000]] * 999, [long[1][:30_000]] * 999),
    "kmers": lambda long: sg.count_kmers(list(long) * 200_000, 11),
    "orient": lambda long: sg.orient(list(long) * 20_000),
    "strand model": lambda long: sg.fit_strand_model(list(long) * 60),
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_stops_a_long_call(name):
    """Each would run for ten seconds to hours. How soon it stops is measured in benchmarks/."""
    long = sg.simulate_pairs(2, 600_000).targets
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            LONG_CALLS[name](long)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert sg.count_kmers(["ACGT"], 1).total == 4
