"""Search, held to all its pairs as Biopython and `align_pairs` score them."""

import csv
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pysam
import pytest
import seqgrain as sg
from Bio import SearchIO
from helpers import AMINO_ACIDS, biopython, cli, fasta, random_text, reverse_complement, tool, write

BLASTN = sg.ScoringMatrix.load("+2/-3")
FITTED = sg.ScoringMatrix(
    "ACGT",
    [
        [1.677, -5.034, -2.316, -6.357],
        [-5.034, 2.176, -5.034, -2.518],
        [-2.316, -5.034, 2.292, -5.034],
        [-6.357, -2.518, -5.034, 1.635],
    ],
    12.316,
    0.2,
)


def family(seed, count, length, letters="ACGT"):
    """Relatives of three ancestors, with copies to make ties, and either strand if DNA."""
    ancestors = [random_text(np.random.default_rng(one), length, letters) for one in range(3)]
    random, members = np.random.default_rng(seed), []
    for _ in range(count):
        text, rate = ancestors[random.integers(3)], random.choice([0, 0.02, 0.1, 0.3])
        edits = (random_text(random, random.integers(3), letters) for _ in text)
        text = "".join(
            new if random.random() < rate else old for old, new in zip(text, edits, strict=True)
        )
        members.append(
            reverse_complement(text) if letters == "ACGT" and random.random() < 0.3 else text
        )
    return members


def rows(hits):
    columns = hits.query_indices, hits.target_indices, hits.scores, hits.strands, hits.cigars
    return list(zip(*columns, strict=True))


def brute_force(targets, queries, matrix, mode, top, keeps=lambda hit: True):
    strand, found = "both" if matrix.alphabet == "ACGT" else "+", []
    for query, text in enumerate(queries):
        hits = sg.align_pairs(targets, text, matrix, mode, 10**6, strand=strand)
        own = [(query, at, h.score, h.strand, h.cigar) for at, h in enumerate(hits) if keeps(h)]
        found += sorted(own, key=lambda row: -row[2])[:top]
    return found


@pytest.mark.parametrize("mode", ["local", "semiglobal", "global"])
@pytest.mark.parametrize("matrix", [BLASTN, FITTED, sg.ScoringMatrix.load("BLOSUM62")])
@pytest.mark.parametrize("top", [1, 7, None])
def test_hits_are_the_best_of_all_pairs(mode, matrix, top):
    letters = "ACGT" if matrix.alphabet == "ACGT" else AMINO_ACIDS
    targets = family(1, 600, 120, letters)
    queries = [text[: 200 if mode == "global" else 70] for text in family(2, 8, 120, letters)]
    expected = brute_force(targets, queries, matrix, mode, top)
    for threads in 1, 3:
        assert (
            rows(sg.search(targets, queries, matrix, mode, top, None, threads=threads)) == expected
        )


def test_scores_are_biopythons():
    targets, queries, aligner = family(1, 70, 80), family(2, 3, 80), biopython(BLASTN, "local")
    hits = sg.search(targets, queries, BLASTN, top=None, max_evalue=None, strand="+")
    assert len(hits) == 210
    for query, target, score, *_ in rows(hits):
        assert score == aligner.score(targets[target], queries[query])


@pytest.mark.parametrize("mode", ["local", "semiglobal", "global"])
def test_top_counts_only_hits_that_pass_the_filters(mode):
    targets, queries = family(1, 300, 100), family(2, 10, 100)
    hits = sg.search(targets, queries, BLASTN, mode, 4, None, 0.97, max_mismatches=2)

    def keeps(hit):
        return hit.identity >= 0.97 and sum(a != b for a, b in zip(*hit.rows, strict=True)) <= 2

    assert rows(hits) == brute_force(targets, queries, BLASTN, mode, 4, keeps) != []


def test_the_evalue_filter_keeps_just_those_hits():
    targets, queries = family(1, 200, 100), family(2, 10, 100)
    every = sg.search(targets, queries, BLASTN, top=None, max_evalue=None)
    for limit in 1e-30, 1e-3, 10:
        assert rows(sg.search(targets, queries, BLASTN, top=None, max_evalue=limit)) == rows(
            every[every.evalues <= limit]
        )


@pytest.mark.parametrize("top", [2, None])
def test_one_set_gives_each_pair_once(top):
    texts = family(3, 60, 90)
    hits = sg.search(texts, None, BLASTN, "global", top)
    scores = np.array([sg.align_pairs(texts, one, BLASTN, strand="both").scores for one in texts])
    np.fill_diagonal(scores, -np.inf)
    nearest = np.argsort(-scores, kind="stable")[:, : top or 59]
    expected = {(min(a, b), max(a, b)) for a, row in enumerate(nearest) for b in row}
    assert sorted(zip(hits.query_indices, hits.target_indices, strict=True)) == sorted(expected)
    with ThreadPoolExecutor(2) as executor:
        assert rows(sg.search(texts, None, BLASTN, "global", top, executor=executor)) == rows(hits)


def test_in_one_set_it_is_the_shorter_sequence_that_lies_inside():
    texts = ["ACGTTGCATGCCGATAGCTAGGATCCATGCAAGT", "GCATGCCGATAGCTAGGATCC"]
    assert rows(sg.search(texts, None, BLASTN, "semiglobal")) == [(1, 0, 42, "+", "21=")]
    texts = family(3, 60, 90)
    with ThreadPoolExecutor(2) as executor:
        parts = sg.search(texts, None, BLASTN, "semiglobal", 2, executor=executor)
    assert rows(parts) == rows(sg.search(texts, None, BLASTN, "semiglobal", 2))


def test_nucleotides_among_proteins_get_a_warning():
    with pytest.warns(sg.SeqgrainWarning, match="look like nucleotides"):
        sg.search(family(1, 3, 100, AMINO_ACIDS), family(1, 3, 100), "BLOSUM62")


def test_a_gap_that_is_free_to_extend_may_be_written_as_minus_zero():
    random, matrix = np.random.default_rng(1), sg.ScoringMatrix.simple(gap_open=5, gap_extend=-0.0)
    start, middle, end = (random_text(random, length) for length in (20, 30, 20))
    hits = sg.search([start + middle + end] * 3, start + end, matrix, "semiglobal")
    assert hits.scores.tolist() == [75] * 3


def test_the_evalue_limit_is_applied_before_the_best_are_chosen():
    random = np.random.default_rng(1)
    texts = [random_text(random, length, AMINO_ACIDS) for length in range(240, 40, -5)]
    every = sg.search(texts, None, "BLOSUM62", top=None, max_evalue=None)
    for limit in np.sort(every.evalues)[5:60] * 0.9999:
        passing, best = every[every.evalues <= limit], {}
        for query, target, score, *_ in sorted(rows(passing), key=lambda row: (-row[2], *row[:2])):
            best |= {one: (query, target, score) for one in (query, target) if one not in best}
        hits = sg.search(texts, None, "BLOSUM62", top=1, max_evalue=limit)
        assert {row[:3] for row in rows(hits)} == set(best.values())


def test_a_degenerate_letter_matches_but_an_unknown_one_does_not():
    primer, flank = "GTGYCAGCMGCCGCGGTAA", "TTTTTTTTTT"
    sites = "GTGCCAGCAGCCGCGGTAA", "GTGACAGCAGCCGCGGTAA", "GTGCCAGCAGCCNCGGTAA", "N" * 19
    reads = [flank + site + flank for site in sites] + [reverse_complement(flank + sites[0])]
    hits = sg.search(reads, primer, BLASTN, "semiglobal", None, max_mismatches=1)
    assert dict(zip(hits.target_indices, hits.mismatches, strict=True)) == {0: 0, 1: 1, 2: 1, 4: 0}
    exact = sg.search(reads, primer, BLASTN, "semiglobal", None, min_identity=1)
    assert (exact.target_indices.tolist(), exact.strands) == ([0, 4], ["+", "-"])


def test_a_long_target_gives_its_own_coordinates():
    random = np.random.default_rng(1)
    genome = random_text(random, 300_000)
    reads = [genome[250_000:250_400], reverse_complement(genome[1000:1060])]
    hits = sg.search({"genome": genome, "short": "ACGT"}, reads, BLASTN, top=1)
    assert hits.coordinates.tolist() == [[250_000, 250_400, 0, 400], [1000, 1060, 0, 60]]
    assert hits[1].rows == (genome[1000:1060],) * 2
    assert pickle.loads(pickle.dumps(hits[1:])).to_dict()["target"] == ["genome"]


def test_nothing_to_search_gives_no_hits():
    for targets, queries in ([], ["ACGT"]), (["ACGT"], []), (["ACGT"], None), ([""], [""]):
        assert len(sg.search(targets, queries, BLASTN)) == 0


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"queries": ["ACGT", "ACZT"]}, "queries, record 2: 'Z' at position 3"),
        ({"targets": ["ACGT", "ACGT" * 2_500_001]}, "targets, record 2.*beyond the limit"),
        ({"top": 0}, "top must be"),
        ({"min_identity": 97}, "min_identity must be"),
        ({"max_evalue": "small"}, "max_evalue must be"),
        ({"mode": "global", "max_evalue": 1e-5}, "only local alignments have E-values"),
        ({"matrix": "BLOSUM62", "strand": "-"}, "only nucleotides have strands"),
    ],
)
def test_errors_name_their_cause(keywords, message):
    with pytest.raises(sg.SeqgrainError, match=message):
        sg.search(**{"targets": ["ACGT"], "queries": ["ACGT"], "matrix": BLASTN} | keywords)


@pytest.fixture
def files():
    return fasta("targets.fa", family(1, 30, 150)), fasta("queries.fa", [*family(2, 5, 150), "A"])


def test_the_commands_table_is_the_functions(files):
    table = list(csv.DictReader(cli("search", *files, "--top", 3).splitlines(), delimiter="\t"))
    columns = sg.search(*files, BLASTN, top=3).to_dict()
    assert list(table[0]) == list(columns)
    for title in "target", "query", "cigar", "strand", "mismatches", "query_start":
        assert [row[title] for row in table] == list(map(str, columns[title]))
    assert [float(row["evalue"]) for row in table] == pytest.approx(columns["evalue"], rel=0.01)


def test_blasts_format_agrees_with_blastn():
    genome = random_text(np.random.default_rng(1), 3000)
    changed = reverse_complement(genome[700])
    read = genome[500:600] + "TT" + genome[600:650] + genome[651:700] + changed + genome[701:800]
    target, queries = fasta("t.fa", [genome]), fasta("q.fa", [read, reverse_complement(read)])
    cli("search", target, queries, "-o", "hits.m8")
    words = ["-task", "blastn", "-dust", "no", "-outfmt", "6", "-evalue", "1e-9"]
    theirs = tool("blastn", "-subject", target, "-query", queries, *words).splitlines()
    ours = Path("hits.m8").read_text().splitlines()
    assert [line.split()[:10] for line in ours] == [line.split()[:10] for line in theirs]
    assert [found.id for found in SearchIO.parse("hits.m8", "blast-tab")] == ["s0", "s1"]


def test_sam_has_one_primary_line_for_each_query(files):
    cli("search", *files, "--top", 3, "-o", "hits.bam")
    with pysam.AlignmentFile("hits.bam") as file:
        reads = list(file)
    assert [read.is_secondary for read in reads] == [False, True, True] * 5
    assert all(read.get_tag("ZE") < 1e-3 for read in reads)
    lines = cli("search", *files, "--top", 2, "--format", "paf").splitlines()
    assert ["tp:A:P" in line for line in lines] == [True, False] * 5


def test_the_table_of_identities_is_square_and_quotes_names():
    write("set.fa", '>a,"1"\nACGTACGTAC\n>b\nACGTACGTAA\n>c\nGTACGTACGT\n')
    cli("search", "set.fa", "--format", "identities", "-o", "table.csv")
    assert list(csv.reader(Path("table.csv").read_text().splitlines())) == [
        ["", 'a,"1"', "b", "c"],
        ['a,"1"', "1.0000", "0.9000", "1.0000"],
        ["b", "0.9000", "1.0000", "0.9000"],
        ["c", "1.0000", "0.9000", "1.0000"],
    ]


def test_the_command_refuses_bad_input_and_leaves_no_output(files):
    assert "holds no sequences" in cli("search", files[0], write("none.fa", ""), fails=True)
    bad = write("bad.fa", ">x\nACGT\n>y\nACJT\n")
    assert "bad.fa, record 2" in cli("search", files[0], bad, "-o", "out.tsv", fails=True)
    assert not Path("out.tsv").exists()
