"""Figures of fits and studies. They leave pyplot's state alone; save them with `savefig`."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import optional_module
from ..fitting.ranking import TIE_BITS

optional_module("matplotlib", "plotting", "matplotlib")

from matplotlib import rc_context, ticker  # noqa: E402
from matplotlib.axes import Axes  # noqa: E402
from matplotlib.colors import CenteredNorm  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402

if TYPE_CHECKING:
    from ..fitting.result import MatrixFit
    from ..studies.result import Study

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#444444"
GREY = "#999999"
MODELS_SHOWN = 8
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


def _matrix(axes: Axes, fit: MatrixFit) -> None:
    letters, scores = fit.matrix.alphabet, fit.matrix.scores
    image = axes.imshow(scores, cmap="RdBu", norm=CenteredNorm())
    axes.set_xticks(range(len(letters)), letters)
    axes.set_yticks(range(len(letters)), letters)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    gaps = f"gap open {fit.matrix.gap_open:.2f}, extend {fit.matrix.gap_extend:.2f}"
    axes.set(title="Scores, in bits", xlabel=gaps)
    if len(letters) > 8:
        axes.figure.colorbar(image, shrink=0.7)
        return
    for (row, column), score in np.ndenumerate(scores):
        colour = "white" if abs(score) > 0.6 * np.abs(scores).max() else "black"
        axes.text(
            column,
            row,
            f"{score:.2f}".replace("-", "\u2212"),
            ha="center",
            va="center",
            color=colour,
        )


def _pairs(axes: Axes, fit: MatrixFit) -> None:
    """Each pair's own estimate, beside the score that the model gives it."""
    own, reach = fit.pair_estimates()
    fitted, names = fit.matrix.scores[fit._cells.places], np.array(fit.partition.pairs)
    code = np.array(list(fit.partition.code))
    ranks = sorted(set(code), key=lambda symbol: -fitted[code == symbol].mean())
    classes = np.array([ranks.index(symbol) for symbol in code])
    order, few = np.lexsort((-own, classes)), len(names) <= 30
    places = np.argsort(order)
    for rank in range(len(ranks)):
        members, colour = classes == rank, COLOURS[rank % len(COLOURS)]
        style: Any = (
            {"markersize": 5, "elinewidth": 1.2} if few else {"markersize": 2, "elinewidth": 0.4}
        )
        axes.errorbar(places[members], own[members], reach[members], fmt="o", color=colour, **style)
        axes.hlines(
            fitted[members],
            places[members] - 0.5,
            places[members] + 0.5,
            colour if few else "black",
            linewidth=1.5,
        )
    ticks = names[order].tolist() if few else []
    axes.set_xticks(range(len(ticks)), ticks)
    axes.set(title="Pairs, coloured by class", ylabel="score, in bits")
    axes.set_xlabel("dots: each pair alone, with 95% interval; lines: the fit")


def _ranking(axes: Axes, fit: MatrixFit) -> None:
    shown = fit.ranking[:MODELS_SHOWN]
    behind, places = [row.behind for row in shown], range(len(shown))
    axes.axvspan(0, TIE_BITS, color=COLOURS[0], alpha=0.1, linewidth=0)
    axes.hlines(places, 0, behind, GREY, linewidth=0.8)
    colours = [COLOURS[0] if row.tied or not row.behind else GREY for row in shown]
    axes.scatter(behind, places, color=colours, zorder=3, clip_on=False)
    axes.set_yticks(places, [row.label for row in shown])
    axes.set(title=f"The best of {len(fit.ranking)} models", xlabel="bits behind; shaded is a tie")
    axes.set(ylim=(len(shown) - 0.5, -0.5), xlim=(0, 1.08 * max(*behind, 2.5)))


def fit_figure(fit: MatrixFit) -> Figure:
    with rc_context(_STYLE):
        figure = _Picture((12, 4), layout="constrained")
        panels = figure.subplots(1, 3, width_ratios=(1.1, 1.35, 0.9), gridspec_kw={"wspace": 0.06})
        for draw, axes in zip((_matrix, _pairs, _ranking), panels, strict=True):
            draw(axes, fit)
    return figure


def study_figure(study: Study) -> Figure:
    curves, x, y = (np.array(column) for column in list(study.table.values())[:3])
    low, high, x_name = (
        np.array(study.table["low"]),
        np.array(study.table["high"]),
        list(study.table)[1],
    )
    with rc_context(_STYLE):
        figure = _Picture((7.5, 4), layout="constrained")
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
        if "rate" in study.table:
            axes.set_ylim(-0.02, 1.02)
            axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
        axes.set(
            title=study.title,
            xlabel="pairs in a corpus" if x_name == "pairs" else x_name,
            ylabel=study.measure,
        )
        axes.grid(axis="y", color="#e5e5e5")
        figure.legend(loc="outside right center")
    return figure
