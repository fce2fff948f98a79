import json
from pathlib import Path

import numpy as np
import pytest
import seqgrain as sg
from helpers import reverse_complement, stranded, write

ESSAY = ["GGGGGGA"] * 10 + ["GGGGGGG", "GGGGGGU"]


def test_the_essays_examples():
    chain = sg.fit_markov(ESSAY, order=6, pseudocount=0.01)
    assert chain.probabilities("GGGGGG").round(3).tolist() == [0.831, 0.001, 0.084, 0.084]
    assert chain.probabilities("CCCCCC").tolist() == [0.25] * 4
    replaced = sg.fit_markov(ESSAY, 6, 0.01, "replace").probabilities("AGGGGGG")
    assert replaced == pytest.approx(np.array([10, 0.01, 1, 1]) / 12.01)


def test_a_pseudocount_is_a_weight_on_the_prior():
    weight = sg.prior_weight(0.5, seen=12)
    mixed = weight / 4 + (1 - weight) * np.array([10, 0, 1, 1]) / 12
    assert sg.fit_markov(ESSAY, pseudocount=0.5).probabilities("GGGGGG") == pytest.approx(mixed)
    assert sg.pseudocount_for(weight, seen=12) == pytest.approx(0.5)


def test_interpolation_by_hand():
    chain = sg.fit_markov(["AAC", "GC"], 1, 1, "interpolate")
    lower = np.array([2, 3, 1, 1]) / 7
    assert chain.probabilities("A") == pytest.approx((np.array([1, 1, 0, 0]) + 4 * lower) / 6)
    assert chain.probabilities("T") == pytest.approx(lower)


def test_likelihood_and_log_odds_letter_by_letter():
    chain, read = sg.fit_markov(stranded(50), 3), "ACGTTGCANGGATCCATAGGA"

    def bits(text):
        words = [text[at : at + 4] for at in range(len(text) - 3)]
        return sum(
            np.log2(chain.probabilities(word[:3])["ACGT".index(word[3])])
            for word in words
            if "N" not in word
        )

    assert (
        chain.log_likelihood(read) == chain.log_likelihood([read])[0] == pytest.approx(bits(read))
    )
    assert sg.orient([read], chain).log_odds[0] == pytest.approx(
        bits(read) - bits(reverse_complement(read))
    )


def test_selection_finds_the_order_and_groups_stop_a_leak():
    genes = stranded(60)
    copies, options = (
        [gene for gene in genes for _ in range(4)],
        {"orders": [0, 7], "by": "bits_per_letter"},
    )
    assert sg.select_markov(copies, groups=range(240), **options).order == 7
    assert (
        sg.select_markov(copies, groups=[index // 4 for index in range(240)], **options).order == 0
    )
    found = sg.select_markov(copies, **options)
    assert found.order == 0 and found.table["bits_per_letter"][0] == pytest.approx(1.98, abs=0.01)
    assert {1, 0.1, 0.01, 0.001, 0.0001} <= set(found.table["pseudocount"]) and found.table[
        "strand_error"
    ][0] < 0.05


def test_errors_in_training_blur_the_chain():
    assert sg.fit_markov(["A" * 50_000], 0, error_rate=0.1).probabilities("")[0] == pytest.approx(
        0.9312 / 0.99, abs=0.005
    )


def test_models_save_and_refuse_damage():
    reads = stranded(20, seed=1)
    for model in (
        sg.fit_markov(stranded(50), 4, smoothing="interpolate"),
        sg.fit_strand_model(stranded(50)),
    ):
        model.save("model")
        for loaded in sg.load_model("model"), type(model).load("model"), "model":
            assert (
                sg.orient(reads, loaded).probability.tolist()
                == sg.orient(reads, model).probability.tolist()
            )
        whole = Path("model").read_bytes()
        half = len(whole) // 2
        for damaged in b"", whole[:-30], whole[:half] + b"xxxx" + whole[half + 4 :]:
            with pytest.raises(sg.SeqgrainError, match="damaged"):
                sg.load_model(write("bad", damaged))


def test_a_version_1_chain_opens_and_a_newer_one_says_so():
    def saved(version):
        header = {
            "format": "seqgrain-chain",
            "version": version,
            "pseudocount": 1,
            "smoothing": "add",
        }
        text = json.dumps(header | {"calibration": {"temperature": 2, "knee": 8}}).encode()
        np.savez(
            "chain.npz",
            header=np.frombuffer(text, np.uint8),
            values=np.array([3, 1, 0, 0], np.uint8),
        )
        return "chain.npz"

    assert sg.load_model(saved(1)).probabilities("").tolist() == [0.5, 0.25, 0.125, 0.125]
    with pytest.raises(sg.SeqgrainError, match="version 2; upgrade"):
        sg.load_model(saved(2))
