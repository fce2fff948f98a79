import io
from pathlib import Path

import numpy as np
import pytest
import seqgrain as sg
from Bio.Align import substitution_matrices
from helpers import AMINO_ACIDS, EXAMPLES, cli, fasta, random_text, simple, stranded, write


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (lambda: ["f.fa"], "list of pathlib.Path"),
        (lambda: Path().glob("*.fa"), "list of pathlib.Path"),
        (lambda: io.StringIO(">a\nACGT\n"), "not an open file"),
        (lambda: {"ACGT", "ACGA"}, "ordered collection"),
        (lambda: "ACGT" * 9, "in a list"),
        (lambda: ["ACGT", None], "not NoneType"),
    ],
)
def test_what_would_be_misread_is_refused(source, message):
    fasta("f.fa", ["ACGT", "ACGA"])
    for call in sg.read_sequences, sg.orient, sg.fit_matrix, sg.train_matrix:
        with pytest.raises(sg.SeqgrainError, match=message):
            call(source())


def test_mappings_paths_and_hits_are_understood():
    assert sg.read_sequences({"CAT": "GG"}).to_dict() == {"name": ["CAT"], "sequence": ["GG"]}
    fasta("f.fa", ["ACGT", "ACGA"])
    hits = sg.align_pairs("f.fa", {"A": "ACGT", "C": "ACGT"}, simple())
    assert hits.cigars == ["4=", "3=1X"] and sg.count_substitutions(hits).table[0, 3] == 1
    made = sg.simulate_pairs(30)
    interleaved = [text for pair in zip(made.targets, made.queries, strict=True) for text in pair]
    assert sg.train_matrix(interleaved, pairs=True).matrix == sg.train_matrix(made).matrix


def test_a_labelled_table_is_reordered():
    shuffled = substitution_matrices.load("HOXD70").select("TCAG")
    assert sg.ScoringMatrix("ACGT", shuffled, 430, 30) == sg.ScoringMatrix.load("HOXD70")


def test_dots_that_may_repeat_the_first_row_are_refused():
    with pytest.raises(sg.SeqgrainError, match="as in the first row"):
        sg.fit_matrix(fasta("f", ["ACGT" * 9, "..A." * 9]))


def test_some_files_may_be_empty_or_lack_a_species():
    block = "a\ns x.1 0 2 + 2 AC\ns {}.1 0 2 + 2 AG\n"
    files = [write("0", "##maf\n"), write("1", block.format("y")), write("2", block.format("z"))]
    assert sg.count_substitutions(files, species=["x", "z"]).columns == 2
    with pytest.raises(sg.SeqgrainError, match='no rows of "w"'):
        sg.count_substitutions(files, species=["x", "z", "w"])


def test_mixing_up_nucleotides_and_proteins_warns():
    with pytest.warns(sg.SeqgrainWarning, match="look like nucleotides"):
        sg.align_pairs(stranded(2), stranded(2), sg.ScoringMatrix.load("BLOSUM62"))
    with pytest.warns(sg.SeqgrainWarning, match="look like proteins"):
        sg.count_kmers([AMINO_ACIDS * 5], 2)


def test_training_on_unstranded_transcripts_warns():
    with pytest.warns(sg.SeqgrainWarning, match="all sense"):
        sg.fit_markov(sg.simulate_pairs(1000, 500).targets)


def test_distant_reads_of_a_long_target_are_all_used():
    made = sg.simulate_pairs(30, 300, sg.Process(0.75))
    genome = random_text(np.random.default_rng(0), 90_000) + "".join(made.targets)
    assert sg.train_matrix(genome, made.queries).training.unrelated == ()


def test_our_paf_reads_back_and_uneven_files_stay_in_step():
    queries = stranded(3000, 4000)
    files = fasta("t.fa", [text[100:130] for text in queries]), fasta("q.fa", queries)
    cli("align", *files, "-m", "HOXD70", "--mode", "local", "-o", "out.paf")
    assert list(sg.read_alignments("out.paf")) == [(text[100:130],) * 2 for text in queries]
    files = EXAMPLES / "MT-human.fa", EXAMPLES / "MT-orang.fa"
    for name in "out.paf", "out.fa":
        cli("align", *files, "-m", "HOXD70", "-o", name)
    assert sg.read_alignments("out.paf") == sg.read_alignments("out.fa")


def test_redirected_input_cannot_be_the_output():
    with fasta("f.fa", ["ACGT"]).open() as file:
        assert "is also an input" in cli("kmers", "-", "-o", "f.fa", stdin=file, fails=True)
