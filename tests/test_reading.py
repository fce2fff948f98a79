import bz2
import gzip
import hashlib
import json
import lzma
import re

import pytest
import seqgrain as sg
from helpers import tool, write
from hypothesis import given
from hypothesis import strategies as st

ROWS = [("ACGTAC-TGA", "ACCTACGTGA")]
ALIGNED = {
    "fasta": ">a\nACGTA\nC-TGA\n>b\nACCTACGTGA\n",
    "maf": "##maf version=1\n\na score=1\ns a 0 9 + 9 ACGTAC-TGA\ns b 0 10 + 10 ACCTACGTGA\n",
    "axt": "0 a 1 9 b 1 10 + 5\nACGTAC-TGA\nACCTACGTGA\n",
    "sam": "@SQ\tSN:a\tLN:9\nb\t0\ta\t1\t60\t6M1I3M\t*\t0\t0\tACCTACGTGA\t*\tMD:Z:2G6\n",
    "paf": "b\t10\t0\t10\t+\ta\t9\t0\t9\t8\t10\t60\tcs:Z:=AC*gc=TAC+g=TGA\n",
    "stockholm": "# STOCKHOLM 1.0\na ACGTAC.TGA\nb ACCTACGTGA\n//\n",
    "clustal": "CLUSTAL W\n\n\na    ACGTAC-TGA\nb    ACCTACGTGA\n     ** *** ***\n",
    "phylip": " 2 10\na         ACGTAC-TGA\nb         ACCTACGTGA\n",
}
UNALIGNED = {
    "fasta": ">a one\nACGT\nAC\n>b\nGGGG\n",
    "fastq": "@a one\nACGT\nAC\n+\nIIII\n@I\n@b\nGGGG\n+\n+III\n",
}
MATRICES = {
    "ncbi": "# note\n  A  C\nA 1 -4\nC -3 2\n",
    "last": "#last -a 4 -b 1\n  A  C\nA 1 -4\nC -3 2\n",
}
MATRICES["lastz"] = "gap_open_penalty = 4\ngap_extend_penalty = 1\n  A  C\nA 1 -4\nC -3 2\n"
SAVINGS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "lower case": lambda text: re.sub(r"[ACGT]{4,}", lambda found: found[0].lower(), text).encode(),
    "gzip members": lambda text: (
        gzip.compress(text[:9].encode()) + gzip.compress(text[9:].encode())
    ),
    "bzip2 streams": lambda text: bz2.compress(text[:9].encode()) + bz2.compress(text[9:].encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "xz streams": lambda text: lzma.compress(text[:9].encode()) + lzma.compress(text[9:].encode()),
    "gzip with a bom": lambda text: gzip.compress(text.encode("utf-8-sig")),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_any_way_of_saving_gives_the_clean_result(saving):
    def saved(text):
        return write("données 配列", SAVINGS[saving](text))

    for format, text in ALIGNED.items():
        found = sg.read_alignments(saved(text))
        assert (list(found), found.names) == (ROWS, [("a", "b")]), format
    for text in UNALIGNED.values():
        assert sg.read_sequences(saved(text)).to_dict() == {
            "name": ["a", "b"],
            "sequence": ["ACGTAC", "GGGG"],
        }
    for text in MATRICES.values():
        assert sg.ScoringMatrix.load(saved(text)) == sg.ScoringMatrix.load(write("clean", text))


def test_every_public_file_reads_as_expected(data):
    expected = json.loads((data / "EXPECTED.json").read_text())
    for name, facts in expected.items():
        if name.startswith("_"):
            continue
        if facts["columns"] is None:
            found = sg.read_sequences(data / name)
            blocks, names = [list(found)], found.names
        else:
            found = sg.read_alignments(data / name)
            blocks, names = list(found), [name for own in found.names for name in own]
            assert sum(len(block[0]) for block in blocks) == facts["columns"], name
        rows = [row for block in blocks for row in block]
        assert (len(blocks), len(rows)) == (facts["blocks"], facts["records"]), name
        assert (names[0], names[-1]) == (facts["first_id"], facts["last_id"]), name
        if name == "formats/maf/humor.maf":
            # Biopython, which gave the checksums, fills in its dots; its size fields rule that out.
            sizes = [place.end - place.start for own in found.locations for place in own]
            assert [len(row.replace("-", "")) for row in rows] == sizes
            continue
        assert hashlib.md5("\n".join(rows).encode()).hexdigest() == facts["md5"], name


def test_species_are_chosen_and_ordered():
    path = write(
        "m",
        "a\ns hg38.1 0 1 + 1 A\ns hg3.1 0 1 + 1 C\ns mm10.2 0 1 + 1 G\n\na\ns hg38.1 0 "
        "1 + 1 T\ns x 0 1 + 1 T\n",
    )
    assert list(sg.read_alignments(path, species=["mm10", "hg38"])) == [("G", "A")]
    with pytest.raises(sg.SeqgrainError, match='no rows of "rn6"; it has hg3, hg38, mm10, x'):
        sg.read_alignments(path, species=["hg38", "rn6"])


def test_sam_bam_and_paf_agree(data):
    sam, reference = data / "reads/lambda.sam.gz", data / "reads/sample_reference.fasta"
    reads = sg.read_sequences(data / "reads/sample_reads.fastq.gz")
    found, by_name = sg.read_alignments(sam), dict(zip(reads.names, reads, strict=True))
    assert all(
        query in by_name[names[1]] for query, names in zip(found.queries, found.names, strict=True)
    )
    assert len(found) == int(tool("samtools", "view", "-c", "-F", "0x104", sam))
    tool("samtools", "view", "-b", "-o", "lambda.bam", sam)
    for primary_only in True, False:
        counts = sg.count_substitutions(sam, primary_only=primary_only)
        assert sg.count_substitutions("lambda.bam", primary_only=primary_only) == counts
        for path in sam, data / "reads/lambda.paf":
            assert (
                sg.count_substitutions(path, reference=reference, primary_only=primary_only)
                == counts
            )


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_cut_off_file_is_refused(compress):
    sg.simulate_pairs(500).save("whole.maf")
    with open("whole.maf", "rb") as file:
        packed = compress(file.read())
    for length in len(packed) // 2, len(packed) - 3:
        with pytest.raises(sg.SeqgrainError, match="cut off"):
            sg.fit_matrix(write("cut", packed[:length]))


@given(
    st.sampled_from([*ALIGNED.values(), *MATRICES.values()]),
    st.integers(0, 200),
    st.integers(0, 9),
    st.binary(max_size=3),
)
def test_damage_gives_a_result_or_our_error(tmp_path_factory, text, start, length, junk):
    start %= len(text)
    path = write(
        tmp_path_factory.getbasetemp() / "damaged",
        text[:start].encode() + junk + text[start + length :].encode(),
    )
    for read in sg.read_alignments, sg.ScoringMatrix.load:
        try:
            found = read(path)
        except sg.SeqgrainError as error:
            assert "damaged" in str(error)
        else:
            assert isinstance(found, sg.ScoringMatrix) or all(
                len(set(map(len, rows))) == 1 for rows in found
            )


def test_sequences_index_and_save():
    reads = sg.read_sequences(write("r", UNALIGNED["fastq"]))
    assert (reads[-1], list(reads[::-1]), list(reads[[True, False]])) == (
        "GGGG",
        ["GGGG", "ACGTAC"],
        ["ACGTAC"],
    )
    reads.save("out.gz")
    with gzip.open("out.gz", "rt") as file:
        assert file.read() == "@a one\nACGTAC\n+\nIIII@I\n@b\nGGGG\n+\n+III\n"
    assert len(sg.read_sequences(write("empty", ""))) == 0
    assert list(sg.read_sequences(write("tiny", ">a\nA"))) == ["A"]


@pytest.mark.parametrize("name", ["pairs.maf", "pairs.fa.gz", "pairs.maf.xz", "pairs.fa.bz2"])
def test_saved_pairs_read_back(name):
    made = sg.simulate_pairs(30, process=sg.Process(insertion_rate=0))
    made.save(name)
    assert sg.read_alignments(name) == made


def test_maf_coordinates_of_every_length():
    starts = [int("9876543210123"[:digits]) for digits in range(1, 14)]
    write("x.maf", "a\n" + "".join(f"s r {start} 9 + {start + 9} ACGTACGTA\n" for start in starts))
    assert [place.start for place in sg.read_alignments("x.maf").locations[0]] == starts
    with pytest.raises(sg.SeqgrainError, match="not a whole number"):
        sg.read_alignments(write("y.maf", "a\ns r 1:2 9 + 99 ACGTACGTA\n"))
