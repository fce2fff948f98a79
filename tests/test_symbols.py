"""What in a file is sequence, gap, missing data or comment, and the multiple-alignment formats."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import seqgrain as sg
from helpers import AMINO_ACIDS, EXAMPLES, cli, fasta, random_text, simple, tool, write


def identity(source, **options):
    counts = sg.count_substitutions(source, **options)
    return round(100 * counts.table.trace() / counts.columns, 1)


@pytest.mark.parametrize(
    "text",
    [
        "#run 1\n>a\nACGTTGCA\n#cat tag\n>b\nACGTTGGA\n",
        ">a\n; note\nACGT #cat\nTGCA\n>b\nACGTTGGA\n//\n",
        ">a\n    1 acgt tg\n    7 ca\n>b\nACGT 4\nTGGA 8\n",
        ">a\nAC-GT.TG~CA\n>b\n--ACGTTGGA-\n",
        ">a\nACGTTGCA\n>b\n......G.\n",
        "@a\nAC-GTTGCA\n+\nII#IIIIII\n#note\n@b\nACGTTGGA\n+\nIIIIIIII\n",
    ],
)
def test_every_command_sees_the_same_letters(text):
    messy, clean = write("messy", text), write("clean", ">a\nACGTTGCA\n>b\nACGTTGGA\n")
    assert sg.read_sequences(messy) == sg.read_sequences(clean)
    assert sg.count_kmers(messy, 3) == sg.count_kmers(clean, 3)
    assert sg.orient(messy).log_odds.tolist() == sg.orient(clean).log_odds.tolist()
    assert sg.align_pairs(messy, clean, simple()).cigars == ["8=", "8="]
    assert sg.train_matrix(messy, clean).matrix == sg.train_matrix(clean, clean).matrix


def test_what_is_not_sequence_is_counted_or_refused():
    path = write("x.fa", "#one\n>a\n1 AC-GTNA\n#two\n")
    assert sg.count_kmers(path, 2).left_out.counts == {
        "windows": {"a letter other than ACGTU": 2},
        "marks": {"comment": 2, "gap": 1, "position number": 1},
    }
    assert sg.count_kmers(["AC-GT\nNA"], 2) == sg.count_kmers(path, 2)
    for command in "kmers", "orient":
        error = cli(command, write("x.fa", ">a\nAC\n>b\nAC7GT\n"), fails=True)
        assert "x.fa, record 2 (\"b\"): '7' at position 3" in error
    assert sg.count_substitutions(fasta("x", ["0101 10", "0111 10"]), alphabet="01").columns == 6


def test_other_letters_are_unknown_ones():
    for unknown in "X*?N":
        counts = sg.count_substitutions(
            fasta("x", [f"ACGT{unknown * 2}ACGTACGT", "ACGTTTACGAACGT"])
        )
        assert (counts.columns, counts.left_out.columns) == (12, {"ambiguous letter": 2})
        assert sg.align(f"AC{unknown}T", "ACGT", simple()).score == 4
    made = sg.simulate_pairs(20, 80, sg.Process(0.7, alphabet=AMINO_ACIDS))
    stopped = sg.train_matrix(
        *([text + "*" for text in side] for side in (made.targets, made.queries))
    )
    assert stopped.matrix == sg.train_matrix(made.targets, made.queries).matrix
    assert stopped.counts.left_out.counts["marks"] == {"final stop": 40}


def test_dots_are_read_by_what_stands_beside_them():
    whole = sg.read_alignments(EXAMPLES / "hayasaka.afa")
    first, *others = whole[0]
    dotted = [first]
    dotted += [
        "".join("." if a == b != "-" else a for a, b in zip(row, first, strict=True))
        for row in others
    ]
    clustal = "CLUSTAL\n\n" + "".join(f"s{n} {row}\n" for n, row in enumerate(dotted))
    phylip = "12 898\n" + "".join(f"s{n} {row}\n" for n, row in enumerate(dotted))
    for source in fasta("x.fa", dotted), write("x.aln", clustal), write("x.phy", phylip), dotted:
        assert sg.read_alignments(source) == whole
    assert sg.read_alignments([first, *(row.replace("-", ".") for row in others)]) == whole
    with pytest.raises(sg.SeqgrainError, match="as in the first row"):
        sg.read_alignments(fasta("x", ["ACGT" * 20, "A.A." + "..A." * 19]))


def test_the_size_field_says_what_a_dot_in_maf_is():
    block = "a\ns x 0 6 + 9 ACGTAC\ns y 0 {} + 9 A..T-G\n"
    assert sg.read_alignments(write("x", block.format(5)))[0][1] == "ACGT-G"
    missing = sg.count_substitutions(write("x", block.format(3)))
    assert missing.left_out.columns == {"gap": 1, "missing data": 2}
    assert (missing.columns, missing.gaps.letters) == (3, 1)
    with pytest.raises(sg.SeqgrainError, match="line 3: a size of 4 fits neither"):
        sg.read_alignments(write("x", block.format(4)))


def test_hmmaligns_insert_columns_are_left_out():
    random = np.random.default_rng(0)
    core = random_text(random, 80)
    tool("hmmbuild", "--dna", "--informat", "afa", "x.hmm", fasta("seed.fa", [core] * 3))
    family = [
        random_text(random, 20 + n) + core[:40] + random_text(random, 9 + n) + core[40:]
        for n in range(6)
    ]
    found = []
    for format in "Stockholm", "Pfam", "A2M", "afa":
        text = tool("hmmalign", "--outformat", format, "x.hmm", fasta("x.fa", family))
        found.append(sg.count_substitutions(write("out", text)))
        assert found[-1].columns == 3 * 80 and found[-1].table.trace() > 235, format
        assert found[-1].left_out.columns["unaligned insert"] > 70
        assert list(sg.read_alignments("out").blocks.ungapped(None).lengths()) == [
            *map(len, family)
        ]
    for name in "saved.sto", "saved.fa", "saved":
        sg.read_alignments("out").save(name)
        assert sg.count_substitutions(name) == found[-1]
    with pytest.raises(sg.SeqgrainError, match="insert columns"):
        sg.read_alignments("out").save("saved.maf")
    assert sg.count_substitutions(fasta("masked", ["ACgtaC-T", "ACg-aCGT"])).columns == 6


@pytest.mark.parametrize("pairs", [2, 40])
def test_pairs_taken_for_one_alignment_are_refused(pairs):
    rows = [row[:100] for pair in sg.simulate_pairs(pairs, 110) for row in pair]
    for source in fasta("x.fa", rows), rows:
        with pytest.raises(sg.SeqgrainError, match="--pairs"):
            sg.fit_matrix(source)
        assert identity(source, pairs=True) > 85
    with pytest.raises(sg.SeqgrainError, match="look unrelated"):
        sg.fit_matrix([row[:100] for row, _ in sg.simulate_pairs(9, 110)])


ROWS = ("ACGTACGTACGTTTGGCCAATTGG", "ACGTACGAACGTTTGGCCAATTGA", "ACGTACGTACCTTTGGCCGATTGG")
FIRST, SECOND = ([row[part] for row in ROWS] for part in (slice(12), slice(12, None)))


def lines(template, names, *parts):
    return "".join(template.format(*fields) for fields in zip(names, *parts, strict=True))


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (
            "aab",
            lambda n: "CLUSTAL\n\n" + "\n".join(lines("{} {}\n", n, p) for p in (FIRST, SECOND)),
        ),
        (
            "aaa",
            lambda n: "CLUSTAL\n\n" + "\n".join(lines("{} {}\n", n, p) for p in (FIRST, SECOND)),
        ),
        ("aaa", lambda n: "CLUSTAL\n\n" + lines("{} {} 24\n", n, ROWS)),
        (["Müller", "é", "clustal"], lambda n: "CLUSTAL\n\n" + lines("{} {}\n", n, ROWS)),
        ("abc", lambda n: "# STOCKHOLM 1.0\n#=GF CC\n" + lines("{}\t{}\n", n, ROWS) + "//\n"),
        (["Mus", "Rat", "Cav"], lambda n: "3 24\n" + lines("{}  {}\n     {}\n", n, FIRST, SECOND)),
        (["Mus", "Rat", "Cav"], lambda n: "3 24\n" + lines("{}\n{}\n{}\n", n, FIRST, SECOND)),
        (["Mus", "Rat", "Cav"], lambda n: "3 24 G\nG 2 12 12\n" + lines("{}  {}\n", n, ROWS)),
        ("abc", lambda n: "3 24 I\na\nb\nc\n1\n" + "\n".join([*FIRST, "13", *SECOND])),
        (["Müllerstra", "Ratténorve", "Cav"], lambda n: "3 24\n" + lines("{:10}{}\n", n, ROWS)),
        (
            ["a_long_name_1", "b", "c"],
            lambda n: "3 24\n" + lines("{} {}\n", n, FIRST) + "\n".join(SECOND),
        ),
    ],
)
def test_dialects_of_clustal_stockholm_and_phylip(names, text):
    found = sg.read_alignments(write("x", text(names)))
    assert (list(found), found.names) == ([ROWS], [tuple(names)])
    assert list(sg.read_alignments(write("x", text(names) + "\n" + text(names)))) == [ROWS] * 2


def test_a_cut_off_multiple_alignment_is_refused():
    for text, message in [
        ("3 24\n" + lines("{} {}\n", "ab", ROWS[:2]), "x, line 1: PHYLIP of 3 rows"),
        ("# STOCKHOLM 1.0\na AC\nb AC\n", "must end with '//'"),
        ("CLUSTAL\n\na AC\nb AC\n\na GG\n", "differ in length"),
    ]:
        with pytest.raises(sg.SeqgrainError, match=message):
            sg.read_alignments(write("x", text))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"CRAM\x03\x00\x01\x02\xff", ["CRAM", "samtools view"]),
        (b"#NEXUS\nbegin data;\n", ["NEXUS", "SeqIO.convert"]),
        (b"LOCUS       NC_1 9 bp\nORIGIN\n", ["GenBank", "SeqIO.convert"]),
        (b">q\nMKVLEF\n>h\nMKaaVL-F\n", ["A3M", "esl-reformat"]),
        (b"r\t4\t0\t4\t+\tg\t9\t0\t4\t4\t4\t60\tcg:Z:4M\n", ["PAF", "cg", "--cs=long"]),
        (b"\x07\x01\x02\xfe" * 9, ["binary data"]),
    ],
)
def test_a_format_that_is_not_read_is_named(content, words):
    error = cli("fit", write("x", gzip.compress(content)), fails=True)
    assert (
        all(word in error for word in words) and error.strip().isprintable() and "\\" not in error
    )


def test_the_samples_of_faults(data):
    faults = data / "faults"
    for name, expected in [
        ("inserts.sto.gz", 75.8),
        ("dots.aln", identity(data / "dna_aligned/hayasaka.afa")),
        ("dots_protein.afa", 36.2),
        ("dots.maf", 73.6),
    ]:
        assert identity(faults / name) == expected, name
    assert "--pairs" in cli("fit", faults / "unmarked_pairs.fa.gz", fails=True)
    assert identity(faults / "unmarked_pairs.fa.gz", pairs=True) == 90.4
    assert list(sg.read_sequences(faults / "hash_comment.fa")) == ["ACGT", "GG"]
    assert sg.count_kmers(faults / "numbered.fa", 11).total == 436
    assert list(sg.read_sequences(faults / "pzstd.fa.zst")) == ["ACGT"]
    found = json.loads(cli("fit", faults / "x_in_dna.afa", "--json"))
    assert (found["columns"], found["left_out"]) == (12, {"columns": {"ambiguous letter": 2}})
    for name, shape in [
        ("same_names.aln", (4, 130)),
        ("wrapped.phy", (3, 24)),
        ("empty_gf.sto", (2, 6)),
        ("tabs.sto", (2, 6)),
    ]:
        [rows] = sg.read_alignments(faults / name)
        assert (len(rows), len(rows[0])) == shape, name


def test_parallel_zstd():
    tool("pzstd", "-p", 2, fasta("x.fa", ["ACGT"]), "-o", "x.zst")
    assert Path("x.zst").read_bytes()[0] == 0x50 and list(sg.read_sequences("x.zst")) == ["ACGT"]
