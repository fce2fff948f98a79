"""Files saved by a released version give what they gave then."""

import json

import pytest
import seqgrain as sg


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "saved_v1/expected.json").read_text())


@pytest.mark.parametrize("name", ["dna.json", "protein.json"])
def test_version_1_matrices(data, expected, name):
    old, facts = sg.ScoringMatrix.load(data / "saved_v1" / name), expected[name]
    old.save("again.json")
    for matrix in old, sg.ScoringMatrix.load("again.json"):
        pair = facts["target"], facts["query"]
        assert sg.align(*pair, matrix).score == facts["score"]
        assert round(sg.align_posterior(*pair, matrix).log_odds, 4) == facts["posterior_log_odds"]


@pytest.mark.parametrize("name", ["chain.npz", "strands.npz"])
def test_version_1_models(data, expected, name):
    old = sg.load_model(data / "saved_v1" / name)
    old.save("again.npz.gz")
    for model in old, sg.load_model("again.npz.gz"):
        assert (
            sg.orient(expected["reads"], model).sequence_log_odds.round(4).tolist()
            == expected[name]
        )
