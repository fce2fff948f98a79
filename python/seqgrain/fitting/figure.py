"""The figure of a fit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.alphabets import for_reading
from ..reports.plots import COLOURS, GREY, new_figure
from .findings import Findings
from .ranking import TIE_BITS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MODELS_SHOWN = 8


def _matrix(axes: Axes, fit: Findings) -> None:
    matrix = fit.estimate.matrix
    order = for_reading(matrix.alphabet)
    letters, scores = (
        [matrix.alphabet[place] for place in order],
        matrix.scores[np.ix_(order, order)],
    )
    limit = float(np.abs(scores).max())
    image = axes.imshow(scores, cmap="RdBu", vmin=-limit, vmax=limit)
    axes.set_xticks(range(len(letters)), letters)
    axes.set_yticks(range(len(letters)), letters)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    gaps = (
        f"gap open {fit.estimate.matrix.gap_open:.2f}, extend {fit.estimate.matrix.gap_extend:.2f}"
    )
    if own := matrix.separate_insertions:
        gaps = f"{gaps.replace('gap', 'deletion')}; insertion {own.open:.2f}, {own.extend:.2f}"
    axes.set(title="Scores, in bits", xlabel=gaps)
    if fit.choice.types.symmetry == "asymmetric":
        axes.set(xlabel=f"query (read)\n{gaps}", ylabel="target (reference)")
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


def _pairs(axes: Axes, fit: Findings) -> None:
    """Each pair's own estimate, beside the score that the model gives it."""
    bounds, pairs = fit.uncertainty.pairs, fit.choice.types.places
    # A score that is only bounded is drawn as an arrow down from its bound.
    is_bound, high = np.isinf(bounds.low[pairs]), bounds.high[pairs]
    own = np.where(is_bound, high, bounds.value[pairs])
    arms = np.array([np.where(is_bound, 1.0, own - bounds.low[pairs]), high - own])
    fitted, names = (
        fit.estimate.matrix.scores[fit.choice.types.places],
        np.array(fit.partition.pairs),
    )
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
        axes.errorbar(
            places[members],
            own[members],
            arms[:, members],
            uplims=is_bound[members],
            fmt="o",
            color=colour,
            **style,
        )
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


def _ranking(axes: Axes, fit: Findings) -> None:
    shown = fit.choice.ranking[:MODELS_SHOWN]
    behind, places = [row.behind for row in shown], range(len(shown))
    axes.axvspan(0, TIE_BITS, color=COLOURS[0], alpha=0.1, linewidth=0)
    axes.hlines(places, 0, behind, GREY, linewidth=0.8)
    colours = [COLOURS[0] if row.tied or not row.behind else GREY for row in shown]
    axes.scatter(behind, places, color=colours, zorder=3, clip_on=False)
    axes.set_yticks(places, [row.label for row in shown])
    axes.set(
        title=f"The best of {len(fit.choice.ranking)} models", xlabel="bits behind; shaded is a tie"
    )
    axes.set(ylim=(len(shown) - 0.5, -0.5), xlim=(0, 1.08 * max(*behind, 2.5)))


def fit_figure(fit: Findings) -> Figure:
    with new_figure(width=13, height=4) as figure:
        panels = figure.subplots(1, 3, width_ratios=(1.1, 1.35, 0.9), gridspec_kw={"wspace": 0.06})
        for draw, axes in zip((_matrix, _pairs, _ranking), panels, strict=True):
            draw(axes, fit)
    return figure
