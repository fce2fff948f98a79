"""Our style of figure, and curves in it. Figures leave pyplot's state alone."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._tables import Columns
from ..errors import optional_module

optional_module("matplotlib", "plotting", "matplotlib")

from matplotlib import rc_context, ticker  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#444444"
GREY = "#999999"
_STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,
}


class _Picture(Figure):
    """Shows itself in a notebook even if pyplot has never been imported."""

    def _repr_png_(self) -> bytes:
        return png(self, 100)


def png(figure: Figure, dpi: int = 160) -> bytes:
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=dpi, metadata={"Software": None})
    return buffer.getvalue()


@contextmanager
def new_figure(*, width: float, height: float) -> Iterator[Figure]:
    """What is drawn inside the block has our style. The size is in inches."""
    with rc_context(_STYLE):
        yield _Picture((width, height), layout="constrained")


def curves_figure(table: Columns, *, title: str, measure: str) -> Figure:
    """The columns are those that `Study` describes."""
    curves, x, y = (np.array(column) for column in list(table.values())[:3])
    low, high, x_name = (
        np.array(table["low"]),
        np.array(table["high"]),
        list(table)[1],
    )
    with new_figure(width=7.5, height=4) as figure:
        axes = figure.subplots()
        for index, name in enumerate(dict.fromkeys(curves)):
            own, colour = curves == name, COLOURS[index % len(COLOURS)]
            axes.fill_between(x[own], low[own], high[own], color=colour, alpha=0.15, linewidth=0)
            axes.plot(
                x[own], y[own], marker="osD^v"[index % 5], markersize=4, color=colour, label=name
            )
        if x_name == "pairs":
            axes.set_xscale("log")
            axes.set_xticks(sorted(set(x)), [f"{size:,}" for size in sorted(set(x))])
            axes.xaxis.set_minor_locator(ticker.NullLocator())
        if "rate" in table:
            axes.set_ylim(-0.02, 1.02)
            axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
        axes.set(
            title=title,
            xlabel="pairs in a corpus" if x_name == "pairs" else x_name,
            ylabel=measure,
        )
        axes.grid(axis="y", color="#e5e5e5")
        figure.legend(loc="outside right center")
    return figure
