"""Values, and columns of them, as text and as HTML."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = Mapping[str, Any]

NOTEBOOK_ROWS = 40


def counted(number: float, noun: str, ending: str = "s") -> str:
    """As in "1 pair" and "2,000 pairs"."""
    return f"1 {noun}" if round(number) == 1 else f"{round(number):,} {noun}{ending}"


def show(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else ""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:,.3f}"
    return f"{value:,}" if isinstance(value, int | np.integer) else str(value)


def _is_text(column: Sequence[object]) -> bool:
    return len(column) > 0 and isinstance(column[0], str)


def as_text(columns: Columns, limit: int | None = None) -> str:
    padded = []
    for title, column in columns.items():
        cells = [title, *map(show, column[:limit])]
        pad, width = str.ljust if _is_text(column) else str.rjust, max(map(len, cells))
        padded.append([pad(cell, width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def as_html(columns: Columns, limit: int | None = None, rows: int | None = None) -> str:
    """`rows` is the full number, where `columns` are only the first."""
    built = []
    for title, column in columns.items():
        style = f'style="text-align:{"left" if _is_text(column) else "right"}"'
        cells = [f"<td {style}>{escape(show(value)[:200])}</td>" for value in column[:limit]]
        built.append([f"<th {style}>{escape(title)}</th>", *cells])
        rows = max(rows or 0, len(column))
    head, *body = (f"<tr>{''.join(row)}</tr>" for row in zip(*built, strict=True))
    more = f"<p>The first {len(body)} of {rows:,} rows.</p>" if rows and rows > len(body) else ""
    return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>{more}"


def as_tsv(columns: Columns) -> str:
    rows = zip(*columns.values(), strict=True)
    cell = lambda value: f"{value:.6g}" if isinstance(value, float) else str(value)  # noqa: E731
    return "".join("\t".join(map(cell, row)) + "\n" for row in [tuple(columns), *rows])


def square(letters: str, table: NDArray[Any]) -> dict[str, Any]:
    """A matrix as columns."""
    return {"": list(letters)} | dict(zip(letters, table.T, strict=True))


class Tabular:
    """A result that is a table, for pandas, polars and notebooks."""

    def to_dict(self) -> Columns:
        """Each column by its title, as `pandas.DataFrame` takes them."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return as_html(self.to_dict(), NOTEBOOK_ROWS)
