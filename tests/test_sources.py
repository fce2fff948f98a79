import glob
import io
import json
from pathlib import Path

import biotite.sequence
import numpy as np
import pysam
import pytest
import seqgrain as sg
from Bio import SeqIO
from Bio.Align import substitution_matrices
from helpers import AMINO_ACIDS, EXAMPLES, cli, fasta, random_text, simple, stranded, write


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (lambda: ["raeds.fa"], "raeds.fa: No such file"),
        (lambda: ["f.fa", "data/reads"], "data/reads: No such file"),
        (lambda: "reads", "reads: No such file"),
        (lambda: "*.fq", "No such file"),
        (lambda: ["ACGT", Path("f.fa")], "all paths or all sequences"),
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


def test_files_come_as_folders_patterns_and_lists():
    Path("run/nested").mkdir(parents=True)
    for number, text in (1, "AAAC"), (2, "AAAG"), (10, "AAAT"):
        fasta(f"run/part{number}.fa", [text])
    write("run/part1.fa.fai", "s0\t4\t4\t4\t5\n"), write("run/.hidden.fa", "junk")
    listed = [f"run/part{number}.fa" for number in (1, 2, 10)]
    for source in (
        "run",
        Path("run"),
        ["run"],
        "run/*.fa",
        listed,
        Path("run").glob("p*.fa"),
        set(listed),
    ):
        assert list(sg.read_sequences(source)) == ["AAAC", "AAAG", "AAAT"]
    assert sorted(sg.read_sequences(glob.glob("run/*.fa"))) == ["AAAC", "AAAG", "AAAT"]
    assert sg.read_sequences("run").left_out.counts == {"files": {"not named as sequence data": 2}}
    assert cli("orient", *listed) == cli("orient", "run") == ">s0\nAAAC\n>s0\nAAAG\n>s0\nAAAT\n"
    assert len(cli("align", "run", *listed, "-m", "HOXD70").splitlines()) == 4
    assert len(cli("align", *listed, "--one-query", "-m", "HOXD70").splitlines()) == 3
    assert "is also an input" in cli("orient", "run", "-o", listed[1], fails=True)
    with pytest.raises(sg.SeqgrainError, match=r'part2.fa, record 1 \("s0"\): .G. at'):
        sg.align_pairs("run", "AC", sg.ScoringMatrix("ACT", 2 * np.eye(3) - 1, 2))


def test_train_takes_several_families():
    for seed in range(3):
        sg.simulate_pairs(10, seed=seed).save(f"{seed}.maf")
    for count in 2, 3:
        found = json.loads(cli("train", *(f"{seed}.maf" for seed in range(count)), "--json"))
        assert found["training"]["pairs"] == 10 * count


def test_a_word_is_a_path_and_letters_are_a_sequence():
    blosum = sg.ScoringMatrix.load("BLOSUM62")
    assert sg.align_pairs("MKW", ["mkw"], blosum).scores.tolist() == [21]
    assert sg.align_pairs("acgt", ["ACGT"], simple()).scores.tolist() == [8]
    with pytest.raises(sg.SeqgrainError, match=r"targets: No such file.*upper case"):
        sg.align_pairs("targets", ["MKW"], blosum)
    fasta("targets", ["MKW"])
    assert sg.align_pairs("targets", ["MKW"], blosum).scores.tolist() == [21]
    with pytest.raises(sg.SeqgrainError, match=r"raeds\.fa is a path"):
        sg.orient(["ACGT", "raeds.fa"])


def test_other_libraries_sequences():
    path, text = fasta("f.fa", ["ACGTAC"]), "ACGTAC"
    [record], [entry] = SeqIO.parse(path, "fasta"), pysam.FastxFile(str(path))
    for one in biotite.sequence.NucleotideSequence(text), record, record.seq, entry:
        assert list(sg.read_sequences(one)) == list(sg.read_sequences([one])) == [text]
        assert sg.align(one, text, simple()).cigar == "6="
        assert sg.align_pairs(one, [text, one], simple()).cigars == ["6=", "6="]
        assert sg.count_kmers(one, 6).total == 1 and sg.fit_matrix([one, one]).columns == 6
    assert sg.orient([record]).to_dict()["read"] == sg.read_sequences([entry]).names == ["s0"]
    assert list(sg.read_sequences(np.array([text, "AC"]))) == [text, "AC"]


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


def test_records_of_other_libraries_keep_everything():
    import pysam
    from Bio import SeqIO

    text = "@a first\nACGT\n+\nIIH#\n@b\nGGC\n+\n!5I\n"
    write("in.fq", text)
    for records in (
        SeqIO.parse("in.fq", "fastq"),
        pysam.FastxFile("in.fq"),
        pysam.FastxFile("in.fq", persist=False),
    ):
        sg.read_sequences(records).save("out.fq")
        assert Path("out.fq").read_text() == text


def test_files_open_in_pysam_stand_for_their_paths():
    import pysam

    made = sg.simulate_pairs(30)
    sg.align_pairs(made.targets, made.queries, "+2/-3").save("hits.bam")
    assert sg.count_substitutions(pysam.AlignmentFile("hits.bam")) == sg.count_substitutions(
        "hits.bam"
    )
    with pytest.raises(sg.SeqgrainError, match="their file's path"):
        sg.count_substitutions(list(pysam.AlignmentFile("hits.bam")))
    made.targets.save("targets.fa")
    assert sg.read_sequences(pysam.FastaFile("targets.fa")) == sg.read_sequences("targets.fa")


def test_biopython_alignments_that_hide_strands_or_inserts_are_refused():
    from Bio import Align, AlignIO

    write("x.maf", "##maf version=1\na\ns t 0 4 + 9 ACGG\ns q 0 4 - 9 ACGT\n")
    write("x.sto", "# STOCKHOLM 1.0\na ACgT\nb ACaT\n#=GC RF xx.x\n//\n")
    for found in (
        AlignIO.parse("x.maf", "maf"),
        Align.parse("x.maf", "maf"),
        AlignIO.read("x.sto", "stockholm"),
    ):
        with pytest.raises(sg.SeqgrainError, match="reversed rows or insert columns"):
            sg.count_substitutions(found)


def test_a_maf_cut_inside_a_first_row_is_refused():
    write("x.maf", "a\ns t 0 4 + 9 ACGG\ns q 0 4 + 9 ACGT\n\na\ns t 4 4 + 9 AC")
    with pytest.raises(sg.SeqgrainError, match="cut off"):
        sg.read_alignments("x.maf")


def test_a_cigar_of_matches_shows_a_wrong_reference():
    write("x.sam", "r\t0\tt\t1\t60\t3=1X6=\t*\t0\t0\tACGTACGGAT\t*\n")
    for genome in "ACGGACGGAT", "ACGGACGGAC":
        assert sg.read_alignments("x.sam", reference={"t": genome})[0] == (genome, "ACGTACGGAT")
    with pytest.raises(sg.SeqgrainError, match="9 matches, but 6 of them differ"):
        sg.read_alignments("x.sam", reference={"t": "TTTGTTTGAT"})


def test_a_row_of_dots_is_gaps_where_others_spell_their_matches():
    assert sg.read_alignments(["ACGTAC", "ACGTTC", "......"])[0][2] == "------"
