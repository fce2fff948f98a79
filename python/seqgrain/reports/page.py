"""One self-contained HTML page for a fit."""

from base64 import b64encode
from html import escape

from .._about import __version__
from .._tables import as_html
from ..files.formats import PathLike, choose_format
from ..files.output import write_files
from ..fitting.result import MatrixFit
from . import plots, summary

_CSS = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222;
  max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem } h1, p { overflow-wrap: anywhere }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; border-bottom: 1px solid #ddd }
img { width: 100% }
table { display: block; overflow-x: auto; border-collapse: collapse;
  font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; white-space: nowrap } th { border-bottom: 1px solid #888 }
tbody tr:nth-child(even) { background: #f4f6f8 }
details, footer { margin-top: 1.5rem } summary { cursor: pointer }
footer { color: #666; font-size: 13px }
"""


def check_page_name(path: PathLike) -> None:
    choose_format(path, None, ["html"], "html")


def fit_page(fit: MatrixFit, path: PathLike | None) -> str:
    title = escape(f"Scoring matrix for {fit.source}" if fit.source else "Scoring matrix")
    picture = b64encode(plots.png(plots.fit_figure(fit))).decode()
    tables = {"Every pair": fit.to_dict(), "Counts": fit.counts.to_dict()}
    if fit.verdict:
        tables["The fit beside the standard matrices"] = fit.verdict.to_dict()
    details = "".join(
        f"<details><summary>{name}</summary>{as_html(table)}</details>"
        for name, table in tables.items()
    )
    page = f"""<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><style>{_CSS}</style></head>
<body><h1>{title}</h1>
<img alt="The matrix, each pair's score, and the ranking" src="data:image/png;base64,{picture}">
{summary.html(fit, level=2)}
{details}
<footer>Made by seqgrain {__version__}.</footer></body></html>
"""
    if path is not None:
        check_page_name(path)
        write_files({path: page})
    return page
