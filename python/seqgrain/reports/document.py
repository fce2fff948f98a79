"""Sections of paragraphs and tables: as text, as HTML, and as one self-contained page."""

import textwrap
from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from .._about import __version__
from .._tables import Columns, as_html, as_text
from ..files.formats import PathLike, choose_format

# With its indent, a line of text fits a terminal of 100 columns.
_LINE = 94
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


class Section(NamedTuple):
    heading: str
    parts: Sequence[str | Columns]


class Picture(NamedTuple):
    png: bytes
    description: str


def text(sections: Sequence[Section]) -> str:
    wrap = textwrap.TextWrapper(_LINE, break_long_words=False, break_on_hyphens=False)
    blocks = []
    for heading, parts in sections:
        body = "\n".join(
            wrap.fill(part) if isinstance(part, str) else as_text(part) for part in parts
        )
        blocks.append(f"{heading}\n{textwrap.indent(body, '  ')}")
    return "\n\n".join(blocks)


def html(sections: Sequence[Section], level: int = 4) -> str:
    blocks = []
    for heading, parts in sections:
        blocks.append(f"<h{level}>{escape(heading)}</h{level}>")
        blocks += [
            f"<p>{escape(part)}</p>" if isinstance(part, str) else as_html(part) for part in parts
        ]
    return "\n".join(blocks)


def check_page_name(path: PathLike) -> None:
    choose_format(path, None, ["html"], "html")


def _image(picture: Picture) -> str:
    source = f"data:image/png;base64,{b64encode(picture.png).decode()}"
    return f'<img alt="{escape(picture.description)}" src="{source}">'


def page(title: str, parts: Sequence[Section | Picture], appendix: Mapping[str, Columns]) -> str:
    """The tables of the `appendix` are folded away until they are clicked."""
    body = [html([part], level=2) if isinstance(part, Section) else _image(part) for part in parts]
    body += [
        f"<details><summary>{escape(name)}</summary>{as_html(table)}</details>"
        for name, table in appendix.items()
    ]
    return f"""<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title><style>{_CSS}</style></head>
<body><h1>{escape(title)}</h1>
{"".join(body)}
<footer>Made by seqgrain {__version__}.</footer></body></html>
"""
