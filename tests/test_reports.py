import re
from pathlib import Path

import seqgrain as sg
from helpers import cli, write

HOSTILE = "<img src=x onerror=alert(1)>"


def test_the_page_stands_alone_and_names_stay_text():
    sg.simulate_pairs(100).save(f"{HOSTILE}.maf")
    cli("fit", f"{HOSTILE}.maf", "--report", "fit.html")
    page = Path("fit.html").read_text()
    assert "&lt;img src=x" in page and HOSTILE not in page and "AC AT CG GT | AG CT" in page
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"]


def test_names_stay_text_in_notebooks():
    path = write("f.fa", "><b>x\nACGT\n>y\nACGA\n")
    for result in (
        sg.read_sequences(path),
        sg.read_alignments(path),
        sg.fit_terms(sg.simulate_pairs(50), {"<b>x": ["AG"]}),
    ):
        assert "&lt;b&gt;x" in result._repr_html_() and "<b>x" not in result._repr_html_()


def test_figures_show_the_numbers():
    fit = sg.fit_matrix(sg.simulate_pairs(400))
    matrix, pairs, ranking = fit.plot().axes
    assert matrix.images[0].get_array().tolist() == fit.matrix.scores.tolist()
    assert {label.get_text() for label in pairs.get_xticklabels()[:2]} == {"AG", "CT"}
    assert ranking.get_yticklabels()[0].get_text() == "AC AT CG GT | AG CT"
    study = sg.study_recovery(sizes=[25, 50], criteria=["bic"], corpora=20)
    assert study.plot().axes[0].lines[0].get_ydata().tolist() == study.table["rate"]
    assert study.plot()._repr_png_().startswith(b"\x89PNG")


def test_progress_shows_when_asked(capsys):
    sg.simulate_pairs(10, progress=True)
    assert "simulating" in capsys.readouterr().err
    sg.simulate_pairs(10)
    assert capsys.readouterr().err == ""
