"""The public names: their help, their types, and the imports behind them."""

import ast
import doctest
import graphlib
import inspect
import os
import re
import subprocess
import sys
import typing
from dataclasses import replace
from functools import cached_property

import numpy as np
import pytest
import seqgrain as sg
from Bio.Align import substitution_matrices
from helpers import EXAMPLES, ROOT, cli, stranded, write

PUBLIC = {name: getattr(sg, name) for name in sg.__all__ if name != "__version__"}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}
CLASSES = {name: value for name, value in PUBLIC.items() if inspect.isclass(value)}
PACKAGE = ROOT / "python/seqgrain"
TREES = {path: ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_explains_itself(name):
    text, parameters = (
        inspect.getdoc(FUNCTIONS[name]),
        inspect.signature(FUNCTIONS[name]).parameters,
    )
    assert re.findall(
        r"^    \*?(\w+): ", text.split("Returns:")[0].split("Raises:")[0], re.M
    ) == list(parameters)
    assert "Examples:" in text and ("Returns:" in text or name == "stream")
    assert "Raises:" in text or not parameters
    for parameter in parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert parameter.annotation not in ("Any", typing.Any, parameter.empty)


@pytest.mark.parametrize("name", CLASSES)
def test_every_method_has_a_docstring(name):
    kinds = property, cached_property, classmethod, staticmethod, type(lambda: 0)
    members = {key: value for key, value in vars(CLASSES[name]).items() if isinstance(value, kinds)}
    assert [key for key, value in members.items() if key[0] != "_" and not value.__doc__] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_the_examples_run(name):
    os.symlink(EXAMPLES, "examples")
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(PUBLIC[name], globs={"sg": sg}):
        runner.run(example)
    assert runner.failures == 0


def test_mypy_rejects_wrong_calls():
    lines = [
        "import seqgrain as sg",
        "m = sg.ScoringMatrix.simple()",
        'score: float = sg.align("AC", b"AC", "HOXD70", mode="local").score',
        'sg.align_pairs(["AC"], "reads.fa", m)[:1].save("x.sam")',
        'sg.align("AC", "AC", m, mode="glocal")  # wrong',
        'sg.fit_matrix("a.maf", criterion="hic")  # wrong',
        'sg.fit_matrix("a.maf", specie=["a", "b"])  # wrong',
        "sg.study_recovery(sead=1)  # wrong",
        'sg.align(3, "AC", m)  # wrong',
        'sg.align("AC", None, m)  # wrong',
        "sg.orient([1, 2])  # wrong",
        'm.export("blast")  # wrong',
    ]
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "mypy",
            "--strict",
            "--follow-imports=silent",
            write("user.py", "\n".join(lines)),
        ],
        capture_output=True,
        text=True,
        env=os.environ | {"MYPYPATH": str(PACKAGE.parent)},
    )
    rejected = {int(number) for number in re.findall(r"^user.py:(\d+): error", done.stdout, re.M)}
    assert rejected == {number for number, line in enumerate(lines, 1) if "# wrong" in line}, (
        done.stdout
    )


def test_imports_run_one_way():
    """Imports inside functions, and those only for types, count too."""
    needs = {}
    for path, tree in TREES.items():
        needs[path] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                named = [base, *(base / alias.name for alias in node.names)]
                needs[path] |= {one.with_suffix(".py") for one in named} & set(TREES)
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) == len(TREES)
    layers = [
        "files",
        "reports",
        "data",
        "matrices",
        "aligning",
        "fitting",
        "strands",
        "studies",
        "cli",
    ]
    rank = {PACKAGE: -1} | {PACKAGE / name: place for place, name in enumerate(layers)}
    for path, needed in needs.items():
        assert all(rank[other.parent] <= rank[path.parent] for other in needed), path


NAMED_TUPLES = {"_asdict", "_make", "_replace"}


def test_no_module_uses_the_private_attributes_of_another():
    for path, tree in TREES.items():
        nodes = list(ast.walk(tree))
        own = {getattr(node, "name", None) or getattr(node, "id", None) for node in nodes}
        own |= {
            node.attr
            for node in nodes
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        }
        used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        assert {name for name in used - own if re.match("_[a-z]", name)} <= NAMED_TUPLES, path


def test_a_matrix_is_given_in_any_form():
    expected = sg.align("HEAGAWGHEE", "PAWHEAE", blosum := sg.ScoringMatrix.load("BLOSUM62"))
    blosum.save("saved.json")
    for matrix in "BLOSUM62", "saved.json", substitution_matrices.load("BLOSUM62"):
        assert sg.align("HEAGAWGHEE", "PAWHEAE", matrix) == expected
    assert sg.ScoringMatrix.load("+2/-3") == sg.ScoringMatrix.simple(2, -3, 7, 2)
    assert sg.ScoringMatrix.load("+1/-2.5")["A", "C"] == -2.5
    with pytest.raises(sg.SeqgrainError, match=r"fit\.matrix"):
        sg.align("A", "A", sg.fit_matrix(sg.simulate_pairs(50)))


def test_equal_matrices_behave_alike():
    fitted = sg.fit_matrix(sg.simulate_pairs(100)).matrix
    plain = replace(fitted, fitted_gaps=False)
    assert plain.gap_chances != fitted.gap_chances and plain != fitted
    assert replace(plain, fitted_gaps=True) == fitted


def test_a_slice_of_a_batch_is_a_batch_with_its_names():
    reads = dict(zip("abcd", stranded(4), strict=True))
    hits, calls = sg.align_pairs(reads, reads["a"], "+2/-3"), sg.orient(reads)
    for index in slice(1, 3), [1, 2], np.array([False, True, True, False]):
        assert hits[index].to_dict()["target"] == calls[index].to_dict()["read"] == ["b", "c"]
        assert list(hits[index]) == [hits[1], hits[2]]
        assert calls[index].probability.tolist() == calls.probability[1:3].tolist()
    hits[1:3].save("some.paf")
    assert [names[0] for names in sg.read_alignments("some.paf").names] == ["b", "c"]


def test_help_sets_apart_the_options_for_studies():
    text = cli("fit", "--help")
    assert (
        text.index("--output")
        < text.index("--species")
        < text.index("For studies")
        < text.index("--criterion")
    )


def test_a_strand_model_keeps_its_own_transitions():
    reads, model = stranded(20, seed=1), sg.fit_strand_model(stranded(50))
    other = replace(model, transitions=replace(model.transitions, skip_phase=(0.2, 0.2)))
    other.save("other.npz")
    odds = [sg.orient(reads, one).log_odds.tolist() for one in (model, other, "other.npz")]
    assert odds[0] != odds[1] == odds[2]
