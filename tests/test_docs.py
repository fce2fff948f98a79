import os
import re
import shlex
import subprocess

import nbformat
import numpy as np
import pytest
import seqgrain as sg
from helpers import AMINO_ACIDS, EXAMPLES, ROOT, SEQGRAIN, fasta, random_text, write
from nbclient import NotebookClient

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def write_search_inputs():
    made, random = sg.simulate_pairs(20, 3000), np.random.default_rng(1)
    proteins = [random_text(random, 100, AMINO_ACIDS) for _ in range(20)]
    for name, texts in {
        "references": made.targets,
        "amplicons": [text[100:350] for text in made.targets],
        "barcodes": [text[:300] for text in made.targets],
        "proteome": proteins,
        "proteins": proteins[:3],
        "reads": made.queries,
        "primer": [made.queries[0][50:75]],
        "genome": ["".join(made.targets)],
        "contigs": made.queries,
    }.items():
        fasta(f"{name}.fa", texts)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page):
    """Python blocks run in order, as do the lines of `sh` blocks that call seqgrain."""
    os.symlink(EXAMPLES, "examples")
    text, names = page.read_text(), {}
    if page.name == "searching.md":
        write_search_inputs()
    if page.name == "orienting.md":
        for mate in 1, 2:
            write(f"R{mate}.fq", f"@pair/{mate}\nGATTACA\n+\nIIIIIII\n")
    for language, block in re.findall(
        r"^```(python|sh)\n(.*?)^```", text, re.MULTILINE | re.DOTALL
    ):
        if language == "python":
            exec(block, names)
        for line in re.findall(r"^seqgrain .*", block, re.MULTILINE):
            command = re.sub(
                r"(^|\| )seqgrain", lambda found: found[1] + shlex.join(SEQGRAIN), line
            )
            done = subprocess.run(command, shell=True, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists(), link


def test_the_notebook_runs():
    for path in EXAMPLES.glob("*fa"):
        os.symlink(path, path.name)
    notebook = nbformat.read(EXAMPLES / "primates.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120).execute()
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum("image/png" in data for data in shown) == 2
    assert any("AC | AG CT | AT CG | GT" in data.get("text/html", "") for data in shown)
