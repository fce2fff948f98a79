import json
import re
import warnings
from pathlib import Path

import numpy as np
import parasail
import pytest
import seqgrain as sg
from Bio.Align import substitution_matrices
from helpers import (
    AMINO_ACIDS,
    EXAMPLES,
    cli,
    fasta,
    random_text,
    reverse_complement,
    simple,
    tool,
    write,
)

load = sg.ScoringMatrix.load


@pytest.fixture(scope="module")
def fitted():
    return sg.fit_matrix(EXAMPLES / "hayasaka.afa").matrix


@pytest.fixture(scope="module")
def lopsided():
    """Asymmetric, so that a transposed export would show."""
    scores = [
        [1.9, -3.1, -1.2, -3.4],
        [-2.2, 1.7, -3.4, -1.6],
        [-1.9, -2.6, 1.8, -3.3],
        [-3.4, -1.1, -2.9, 1.85],
    ]
    return sg.ScoringMatrix("ACGT", scores, 6.3, 1.4)


@pytest.fixture(scope="module")
def pair():
    """With mismatches, an N, gaps both ways, and ends that every mode aligns."""
    random = np.random.default_rng(3)
    a, b, c, d, e = (random_text(random, 50) for _ in range(5))
    return f"{a}AC{b}TTT{c}{d}A{e}", f"{a}CT{b}{c}GG{d}N{e}"


def test_our_format_loses_nothing(fitted):
    for matrix in (
        fitted,
        sg.ScoringMatrix("xy#", np.random.default_rng(0).random((3, 3)), np.pi, 1e-7),
    ):
        matrix.save("m.json")
        assert load("m.json") == matrix
        assert load("m.json").fitted_gaps == matrix.fitted_gaps


def test_a_version_1_file_opens():
    saved = {
        "format": "seqgrain-matrix",
        "version": 1,
        "alphabet": "AB",
        "gap_open": 3,
        "gap_extend": 1,
    }
    saved |= {"fitted_gaps": False, "scores": [[1, -1], [-2, 1]]}
    assert load(write("m", json.dumps(saved))) == sg.ScoringMatrix("AB", [[1, -1], [-2, 1]], 3, 1)
    with pytest.raises(sg.SeqgrainError, match="version 3; upgrade"):
        load(write("m", json.dumps(saved | {"version": 3})))


@pytest.mark.parametrize("name", ["BLOSUM62", "PAM250", "NUC.4.4", "HOXD70"])
def test_published_matrices_are_biopythons(name):
    ours, theirs = load(name), substitution_matrices.load(name)
    assert all(ours[a, b] == theirs[a][b] for a in theirs.alphabet for b in theirs.alphabet)


def test_real_files(data):
    for name in "BLOSUM62", "EBLOSUM62", "GONNET1992", "HOXD70", "NUC.4.4", "PAM250":
        ours, theirs = (
            load(data / "matrices" / name),
            substitution_matrices.read(data / "matrices" / name),
        )
        assert (ours.alphabet, ours.scores.tolist()) == (
            "".join(theirs.alphabet),
            np.array(theirs).tolist(),
        )
    for name, gaps, score in (
        ("AT77.mat", (17, 2), -2),
        ("titv212.mat", (17, 1), -1),
        ("hoxd70.lastz", (430, 30), -31),
    ):
        matrix = load(data / "matrices" / name)
        assert (matrix.gap_open, matrix.gap_extend, matrix["A", "G"]) == (*gaps, score)


def test_gaps_on_another_scale_warn():
    with pytest.warns(sg.SeqgrainWarning, match="two gaps .* beat every mismatch"):
        load("HOXD70", gap_open=5, gap_extend=1)


def test_the_scale_is_derived(fitted):
    assert fitted.bits_per_unit == pytest.approx(1, abs=0.002)
    # +1/-1 with equal frequencies solves e^x / 4 + 3 e^-x / 4 = 1 at e^x = 3.
    assert simple(1, -1).bits_per_unit == pytest.approx(np.log2(3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simple(np.nan), "AA is NaN"),
        (lambda: simple(gap_open=-5), "gap_open"),
        (lambda: sg.ScoringMatrix("ACG", np.eye(4), 1), "3 letters"),
        (lambda: sg.ScoringMatrix("Aa", np.eye(2), 1), "distinct"),
        (lambda: load("BLOSUM63"), "no such file"),
        (lambda: load(write("m", " A C\nA 1 -1\n")), "no row for"),
        (lambda: load(write("m", " A C\nA 1 -1\nC -1 x\n")), "m: line 3"),
        (lambda: load(write("m", " A C\nA 1 -1\nC -1\n")), "m: line 3"),
        (lambda: load(write("m", '{"format": "seqgrain-matrix", "vers')), "damaged"),
        (lambda: simple(gap_open=2, gap_extend=3).export("last"), "cannot open a gap"),
    ],
)
def test_errors_name_their_cause(call, message):
    with pytest.raises(sg.SeqgrainError, match=message):
        call()


@pytest.mark.parametrize("format", ["ncbi", "emboss", "parasail", "last", "lastz"])
def test_rounding_keeps_classes_and_boundaries(format, fitted):
    # A transition and a transversion cost barely more than a match and two gaps.
    near = sg.ScoringMatrix(
        "ACGT",
        np.array([1.85, -1.644, -4.644])[[[0, 2, 1, 2], [2, 0, 2, 1], [1, 2, 0, 2], [2, 1, 2, 0]]],
        4.06,
        1,
    )
    for matrix in fitted, near:
        export = matrix.save("m", format)
        back = load("m")
        assert (back.gap_open, back.gap_extend) == (
            export.matrix.gap_open,
            export.matrix.gap_extend,
        )
        assert "N" in back.alphabet and export.loss in Path("m").read_text()
        before, after = matrix.scores.ravel(), back.scores[:4, :4].ravel()
        assert ((before[:, None] == before) == (after[:, None] == after)).all()
        assert np.abs(after / export.scale - before).max() <= export.max_error + 1e-12 < 0.1
        assert (
            sg.align("AGC", "GCC", back, band=1).cigar
            == sg.align("AGC", "GCC", matrix, band=1).cigar
        )
        assert export.crossed == 0


def test_whole_numbers_are_exported_as_they_are():
    assert load("BLOSUM62").export("ncbi").matrix == load("BLOSUM62")
    assert load("HOXD70").export("lastz").matrix == load("HOXD70")
    assert (
        simple().export("minimap2").text == "-A 2 -B 3 -O 4,4 -E 1,1 --score-N 2 -z 400,200 -s 80"
    )


def test_biopython_and_parasail_score_as_we_do(lopsided, pair):
    assert lopsided.to_biopython().score(*pair) == pytest.approx(sg.align(*pair, lopsided).score)
    expected = sg.align(*pair, lopsided.export("parasail").matrix).score
    assert parasail.nw(*pair, *lopsided.to_parasail()).score == expected


@pytest.mark.parametrize("format", ["last", "lastz", "emboss"])
def test_other_tools_score_as_we_do(format, lopsided, pair):
    matrix = lopsided.save("m", format).matrix
    fasta("t.fa", pair[:1]), fasta("q.fa", pair[1:])
    if format == "last":
        tool("lastdb", "db", "t.fa")
        text = tool("lastal", "-p", "m", "-s1", "-e", 1000, "-z", 900, "db", "q.fa")
    elif format == "lastz":
        text = tool("lastz", "t.fa", "q.fa", "--scores=m", "--format=maf", "--strand=plus")
    else:
        gaps = "-gapopen", matrix.gap_open, "-gapextend", matrix.gap_extend
        text = tool("needle", "t.fa", "q.fa", "-datafile", "m", *gaps, "-stdout", "-auto")
    hit = sg.align(*pair, matrix)
    assert "I" in hit.cigar and "D" in hit.cigar
    assert float(re.search(r"(?:^a score=|^# Score: )([\d.]+)", text, re.MULTILINE)[1]) == hit.score


def test_the_export_command():
    assert "#last -a 10 -b 1" in cli("export", "BLOSUM62", "--format", "last")


STRICT = "A C G T\n90 -330 -236 -356\n-330 100 -318 -236\n-236 -318 100 -330\n-356 -236 -330 90\n"


@pytest.mark.parametrize(
    "settings",
    ["", "O = 600\nE = 150\n", "E=150\n", "fill_score = -55 # N\ngap_open_penalty = 500\n"],
)
def test_a_lastz_file_scores_as_in_lastz(settings, pair):
    files = fasta("t.fa", pair[:1]), fasta("q.fa", pair[1:])
    text = tool(
        "lastz", *files, f"--scores={write('m.q', settings + STRICT)}", "--format=general-:score"
    )
    assert sg.align(*pair, load("m.q")).score == int(text)


@pytest.mark.parametrize("options", ["-a15 -b2", "-a 12", "-b 3\n#last -X 2", "-e 90"])
def test_a_last_file_scores_as_in_last(options, pair):
    write(
        "m", f"#last {options}\n  A C G T\nA 2 -3 -2 -3\nC -3 5 -3 -2\nG -2 -3 5 -3\nT -3 -2 -3 2\n"
    )
    target, query = pair[0], pair[1][:20] + "RW" + pair[1][22:]
    tool("lastdb", "db", fasta("t.fa", [target]))
    text = tool("lastal", "-p", "m", "-s1", "-e", 200, "db", fasta("q.fa", [query]))
    assert (
        int(re.search(r"^a score=(\d+)", text, re.MULTILINE)[1])
        == sg.align(target, query, load("m")).score
    )


def test_the_samples_of_lastz_files(data):
    for name, score in ("lastz_gaps", 26640), ("lastz_fill", 18595):
        *sides, matrix = (data / f"faults/{name}{end}" for end in ("_target.fa", "_query.fa", ".q"))
        assert cli("align", *sides, "-m", matrix).splitlines()[1].split()[2] == str(score)


def test_ednafull_is_for_nucleotides():
    path = fasta("x.fa", ["ACGU"])
    assert "\t4=\t" in cli(
        "align", fasta("t.fa", ["ACGT"]), path, "-m", "EDNAFULL", "--format", "sam"
    )
    assert load("EDNAFULL")["U", "T"] == 5


@pytest.mark.parametrize("name", ["NUC.4.4", "PAM250"])
def test_last_runs_even_where_it_has_no_e_values(name):
    text = random_text(np.random.default_rng(0), 200, "ACGT" if name == "NUC.4.4" else AMINO_ACIDS)
    tool("lastdb", *["-p"] * (name == "PAM250"), "db", fasta("x.fa", [text]))
    load(name).save("m.mat")
    assert "\na score=" in tool("lastal", "-p", "m.mat", "db", "x.fa")


def test_last_finds_bisulfite_reads_on_both_strands():
    random = np.random.default_rng(0)
    genome = random_text(random, 20_000)
    pieces = [genome[start : start + 150] for start in range(0, 19_000, 190)]
    pieces[::2] = map(reverse_complement, pieces[::2])
    reads = [piece.replace("C", "T") for piece in pieces]
    # The background has C on one side only, so a little of it survives.
    rows = [(piece, piece[:9] + read[9:]) for piece, read in zip(pieces, reads, strict=True)]
    sg.fit_matrix(rows, symmetry="asymmetric").matrix.save("m.mat")
    tool("lastdb", "-m", "1", "db", fasta("g.fa", [genome]))
    text = tool("lastal", "-p", "m.mat", "-m", 1000, "db", fasta("reads.fa", reads))
    found = sg.read_alignments(write("x.maf", text))
    strands = [query.strand for _, query in found.locations if query.end - query.start > 100]
    assert strands.count("-") == strands.count("+") == 50


@pytest.mark.parametrize("format", ["minimap2", "minimap2-legacy"])
@pytest.mark.parametrize(
    "scores",
    [
        (2, -3, -3, 5, 1),
        (2, 0, -3, 5, 1),
        (2, -4, -4, 3, 3),
        (2, -9, -9, 3, 1),
        (1.7, -1.2, -3, 8, 0.1),
    ],
)
def test_minimap2_runs_its_options_and_scores_as_we_state(format, scores, pair):
    kinds = [[0, 2, 1, 2], [2, 0, 2, 1], [1, 2, 0, 2], [2, 1, 2, 0]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sg.SeqgrainWarning)
        export = sg.ScoringMatrix("ACGT", np.array(scores)[kinds], *scores[3:]).export(format)
    version = tuple(map(int, re.findall(r"\d+", tool("minimap2", "--version"))[:2]))
    if " -b " in export.text and version < (2, 27):
        assert format == "minimap2" and "-b 0" not in export.text and "2.27" in export.loss
        return
    files = fasta("t.fa", pair[:1]), fasta("q.fa", pair[1:])
    text = tool("minimap2", "-c", *export.text.split(), *files)
    assert int(re.search(r"AS:i:(\d+)", text)[1]) == sg.align(*pair, export.matrix).score


def test_exported_thresholds_keep_a_genome_in_few_pieces(data):
    names = "H_pylori26695_Eslice.fasta", "H_pyloriJ99_Eslice.fasta"
    files = [data / "dna_unaligned" / name for name in names]
    matrix = sg.fit_matrix(data / "faults/genome_pieces.paf.gz").matrix
    scaled = matrix.export("minimap2-legacy").text
    pieces = [
        tool("minimap2", "-c", *text.split(), *files).count("tp:A:P")
        for text in (scaled, scaled.split(" -z")[0])
    ]
    assert pieces[0] < 0.6 * pieces[1]
    bare = re.sub(r"\w+_(drop|threshold) = .*\n", "", matrix.save("scaled.q").text)
    write("bare.q", bare)
    spans = [
        [
            *map(
                int,
                tool(
                    "lastz",
                    *files,
                    f"--scores={name}",
                    "--ambiguous=iupac",
                    "--format=general-:length1",
                ).split(),
            )
        ]
        for name in ("scaled.q", "bare.q")
    ]
    assert sum(span > 1000 for span in spans[0]) < sum(span > 1000 for span in spans[1])
