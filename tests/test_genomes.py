"""Training on two sources that are not paired."""

import gzip

import numpy as np
import pytest
import seqgrain as sg
from helpers import cli, fasta, random_text, reverse_complement, tool, write

PROCESS = sg.Process(0.93, {"AG": 6, "CT": 6}, None, 0.004, 0.004, 2, 2)


@pytest.fixture(scope="module")
def blocks():
    """Sixty homologous stretches of 5 kb, and the fit to their true alignments."""
    made = sg.simulate_pairs(60, 5000, PROCESS, seed=1)
    return list(made.targets), list(made.queries), sg.fit_matrix(made).matrix


def assert_close(matrix, truth):
    assert matrix.scores == pytest.approx(truth.scores, abs=0.12)
    assert matrix.gap_open == pytest.approx(truth.gap_open, abs=0.2)


def scrambled(parts, seed):
    random = np.random.default_rng(seed)
    turned = (reverse_complement(part) if random.random() < 0.5 else part for part in parts)
    return [str(part) for part in random.permutation(list(turned))]


@pytest.mark.parametrize("contigs", [1, 7])
def test_rearranged_assemblies_give_the_true_scores(blocks, contigs):
    targets, queries, truth = blocks
    draft = ["".join(parts) for parts in np.array_split(scrambled(queries, 1), contigs)]
    fit = sg.train_matrix(fasta("a.fa", ["".join(targets)]), fasta("b.fa", draft))
    assert_close(fit.matrix, truth)
    assert fit.counts.columns > 0.75 * 300_000
    assert fit.training.sampling.placed > 0.95 * fit.training.sampling.pieces
    assert "found the records unpaired" in str(fit.training)


def test_a_family_of_repeats_does_not_bias_the_scores(blocks):
    # Each copy is 15% from the element, and has a homologue as close as the rest of the genome.
    random, (targets, queries, truth) = np.random.default_rng(1), blocks
    element = np.array(list(random_text(random, 1500)))
    made, old, new = sg.simulate_pairs(100, 1500, PROCESS, seed=2), [], []
    for rows in made:
        copy = np.where(random.random(1500) < 0.2, random.choice(list("ACGT"), 1500), element)
        letters, relative = iter(copy), ""
        for own, other in zip(*rows, strict=True):
            base = "A" if own == "-" else next(letters)
            # Moving both letters alike keeps a match a match, and a transition a transition.
            shift = "AGCT".index(base) ^ "AGCT".find(own) * (own != "-")
            relative += "" if other == "-" else "AGCT"["AGCT".index(other) ^ shift]
        old.append("".join(copy))
        new.append(relative)
    genome = "".join(random.permutation(targets + old))
    assert_close(sg.train_matrix([genome], scrambled(queries + new, 2)).matrix, truth)


@pytest.mark.parametrize("reads_first", [False, True])
def test_reads_need_no_mapping_and_may_be_either_side(blocks, reads_first):
    targets, queries, truth = blocks
    reads = [text[at : at + 250] for text in queries for at in range(0, 4700, 250)]
    sides = (
        fasta("genome.fa", ["".join(targets[:30]), "".join(targets[30:])]),
        fasta("reads.fa", scrambled(reads, 3)),
    )
    fit = sg.train_matrix(*sides[:: -1 if reads_first else 1])
    assert fit.training.sampling.side == ("targets" if reads_first else "queries")
    assert_close(fit.matrix, truth)


def test_pairs_in_step_stay_as_they_are_and_shuffled_ones_are_found(blocks):
    targets, queries, truth = blocks
    fit = sg.train_matrix(targets, queries)
    assert (fit.training.sampling, fit.training.pairs) == (None, 60)
    assert "already paired" in str(fit.training)
    shuffled = sg.train_matrix(targets, queries[1:] + queries[:1])
    assert shuffled.training.sampling
    assert_close(shuffled.matrix, truth)


def test_the_result_does_not_depend_on_threads_or_on_how_files_are_saved():
    made = sg.simulate_pairs(1, 2_600_000, PROCESS, seed=4)
    genome, other = made.targets[0], made.queries[0]
    draft = [other[:2_300_000], other[2_300_000:]]
    wrapped = "".join(genome[at : at + 61].lower() + "\r\n" for at in range(0, len(genome), 61))
    messy = write("messy.fa.gz", gzip.compress(f">a\r\n{wrapped}".encode(), 1))
    fits = sg.train_matrix([genome], draft, threads=1), sg.train_matrix(messy, fasta("b.fa", draft))
    assert fits[0].training == fits[1].training
    assert fits[0].matrix == fits[1].matrix
    assert fits[0].training.sampling.sampled_letters <= 2_000_000 < len(other)


@pytest.mark.parametrize("contigs", [1, 3])
def test_unrelated_genomes_get_an_error(contigs):
    random = np.random.default_rng(1)
    shared = random_text(random, 3000)
    genome, *draft = (random_text(random, 200_000) + shared for _ in range(1 + contigs))
    message = cli("train", fasta("a.fa", [genome]), fasta("b.fa", draft), fails=True)
    assert "a.fa and b.fa" in message and "look unrelated" in message


@pytest.mark.parametrize(("count", "length"), [(5, 20_000), (400, 1000)])
def test_a_few_chance_matches_are_not_fitted(count, length):
    random = np.random.default_rng(1)
    targets, queries = ([random_text(random, length) for _ in range(count)] for _ in range(2))
    queries[0] = targets[0][:60] + queries[0][60:]
    with pytest.raises(sg.SeqgrainError, match="look unrelated"):
        sg.train_matrix(targets, queries)


def test_a_foreign_letter_is_named_with_its_record(blocks):
    draft = write("b.fa", f">one\n{blocks[1][0]}\n>two\n{blocks[1][1]}J\n")
    with pytest.raises(sg.SeqgrainError, match=r'b.fa, record 2 \("two"\): \'J\''):
        sg.train_matrix(fasta("a.fa", blocks[0]), draft)


def test_real_assemblies_agree_with_their_mapping(data):
    genome = data / "dna_unaligned/H_pylori_G27.fa.gz"
    fit = sg.train_matrix(genome, data / "dna_unaligned/H_pylori_SJM180_contigs.fa.gz")
    write(
        "mapped.paf",
        tool(
            "minimap2",
            "-cx",
            "asm20",
            "--cs=long",
            genome,
            data / "dna_unaligned/H_pylori_SJM180_contigs.fa.gz",
        ),
    )
    assert fit.matrix.scores == pytest.approx(sg.fit_matrix("mapped.paf").matrix.scores, abs=0.35)
