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


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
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
        fasta("other.fa", ["AACC" * 500_000]),
        fasta("wide.fa", ["ACGT" * 2_400_000]),
        fasta("mid.fa", ["AC" * 50_000]),
    )
    cap = {"preexec_fn": limit(resource.RLIMIT_AS, 2 << 30), "timeout": 60}
    for words, message in [
        (["kmers", "long.fa", "-k", 31], "limit of 14"),
        (["fit-strands", "long.fa", "--order", 20, "-o", "x"], "from 0 to 13"),
        (["simulate", "-n", 10**9], "beyond the limit"),
        (["align", "long.fa", "other.fa", "-m", "HOXD70"], "beyond the limit"),
        (["align", "mid.fa", "wide.fa", "-m", "HOXD70"], "beyond the limit"),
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


def test_a_short_write_is_completed_or_reported():
    reads, unbuffered = fasta("reads.fa", stranded(3000)), os.environ | {"PYTHONUNBUFFERED": "1"}
    command = [*SEQGRAIN, "orient", reads]
    with open("capped.fa", "wb") as file:
        cap = limit(resource.RLIMIT_FSIZE, 100_000)
        done = subprocess.run(
            command, stdout=file, stderr=subprocess.PIPE, env=unbuffered, preexec_fn=cap
        )
    assert done.returncode == 1 and b"standard output: cannot be written" in done.stderr
    for blocking in True, False:
        source, sink = os.pipe()
        os.set_blocking(sink, blocking)
        with (
            subprocess.Popen(command, stdout=sink, env=unbuffered) as process,
            open(source, "rb") as pipe,
        ):
            os.close(sink)
            start = pipe.read(10)
            # Stopping a process that waits on a full pipe cuts its write short.
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            process.send_signal(signal.SIGCONT)
            assert (start + pipe.read()).count(b">") == 3000


def test_a_closed_standard_output_is_an_error():
    assert "closed" in cli(
        "kmers", fasta("x.fa", ["ACGT"]), fails=True, preexec_fn=lambda: os.close(1)
    )


def test_a_full_disk_names_the_output_that_failed():
    reads = fasta("reads.fa", stranded(300))
    for output, table in ("out.fa", "/dev/full"), ("/dev/full", "out.tsv"):
        error = cli("orient", reads, "-o", output, "--table", table, fails=True)
        assert "/dev/full: cannot be written" in error and left() == {}


def test_a_latin_1_file_name():
    name = os.fsdecode(b"caf\xe9")
    sg.simulate_pairs(30).save(f"{name}.maf")
    assert "caf\ufffd.maf" in cli(
        "fit", f"{name}.maf", "-o", f"{name}.json", "--report", f"{name}.html"
    )
    cli("fit-strands", fasta(f"{name}.fa", stranded(20)), "--chain", "-o", f"{name}.npz")
    cli("orient", f"{name}.fa", "-m", f"{name}.npz", "--undecided", f"{name}.2.fa")
    assert "No such file" in cli("kmers", f"{name}.fq", fails=True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_large_output_and_a_huge_record_under_a_memory_cap():
    cap = {"preexec_fn": limit(resource.RLIMIT_AS, 3 << 29), "timeout": 120}
    # The rows come to 1.6 GB.
    files = fasta("t.fa", stranded(1, 100_000)), fasta("q.fa", stranded(8000, 4))
    cli(
        "align",
        *files,
        "--one-target",
        "-m",
        "HOXD70",
        "--format",
        "fasta",
        "-o",
        os.devnull,
        **cap,
    )
    huge = fasta("huge.fa", ["ACGT" * 25_000_000])
    assert "beyond the limit" in cli("orient", huge, fails=True, **cap)
