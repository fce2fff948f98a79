"""The result of a study."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from .._tables import Tabular, as_html, as_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Study(Tabular):
    """A table of measurements.

    Attributes:
        title: What was studied.
        measure: What was measured.
        table: Its first column names the curve, its second is the x axis, its third is the
            measurement, and "low" and "high" bound that.
        answer: From `study_detection`, the number of pairs needed.
    """

    title: str
    measure: str
    table: dict[str, list[Any]]
    answer: int | None = None

    @classmethod
    def from_rows(cls, title: str, measure: str, rows: list[dict[str, Any]]) -> Study:
        """From a mapping for each row. The rows of one curve are brought together."""
        curves = list(dict.fromkeys(next(iter(row.values())) for row in rows))
        rows = sorted(rows, key=lambda row: curves.index(next(iter(row.values()))))
        return cls(title, measure, {name: [row[name] for row in rows] for name in rows[0]})

    def to_dict(self) -> dict[str, Any]:
        """A copy of `table`."""
        return dict(self.table)

    def __repr__(self) -> str:
        return f"<Study: {self.title}>"

    def __str__(self) -> str:
        return f"{self.title}\n{as_text(self.table)}"

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self.title)}</b></p>{as_html(self.table)}"

    def plot(self) -> Figure:
        """Draws the curves with their intervals, as a matplotlib figure."""
        from ..reports.plots import curves_figure

        return curves_figure(self.table, title=self.title, measure=self.measure)
