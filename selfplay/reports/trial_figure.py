"""A trial at a glance: how its Elo settled, and what its weights are."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from selfplay.arena.statistics import Z_95
from selfplay.reports.figures import colour, literal, tidy
from selfplay.trials.trial import InterimResult, Weight

_MOST_ROWS = 20
_LARGEST_ELO = 800  # An unbounded estimate is drawn here, off the scale or at its edge.


def trial_figure(title: str, interims: Sequence[InterimResult], weights: Sequence[Weight]) -> Figure:
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    figure.suptitle(literal(title), fontweight="bold")
    _draw_elo(figure.add_subplot(1, 2, 1), interims)
    _draw_weights(figure.add_subplot(1, 2, 2), weights)
    return figure


def _draw_elo(axes: Axes, interims: Sequence[InterimResult]) -> None:
    games = [interim.games for interim in interims]
    elo, low, high = (
        np.array([(at.elo, at.elo_low, at.elo_high) for at in interims]).clip(-_LARGEST_ELO, _LARGEST_ELO).T
    )
    axes.fill_between(games, low, high, color=colour(0), alpha=0.2, linewidth=0)
    axes.plot(games, elo, color=colour(0))
    axes.errorbar(games[-1], elo[-1], [[elo[-1] - low[-1]], [high[-1] - elo[-1]]], fmt="o", color=colour(0))
    axes.axhline(0, color="black", linewidth=0.8)
    room = max(high[-1] - low[-1], 10)
    axes.set_ylim(min(low[-1], 0) - room, max(high[-1], 0) + room)
    axes.set_xlim(left=0)
    tidy(axes, "Elo of the candidate, with its 95% interval", "games")


def _draw_weights(axes: Axes, weights: Sequence[Weight]) -> None:
    """A row for each entry, with a dot for each phase. Of many entries, the surest are drawn."""
    split = [(*_entry_and_phase(weight.name), weight) for weight in weights]
    surest = sorted(split, key=lambda one: one[2].rank)
    chosen = set(list(dict.fromkeys(entry for entry, _, _ in surest))[:_MOST_ROWS])
    rows = list(dict.fromkeys(entry for entry, _, _ in split if entry in chosen))
    phases = list(dict.fromkeys(phase for entry, phase, _ in split if entry in chosen))
    for index, phase in enumerate(phases):
        own = [
            (rows.index(entry), weight) for entry, its_phase, weight in split if entry in chosen and its_phase == phase
        ]
        places = [row + 0.5 * ((index + 0.5) / len(phases) - 0.5) for row, _ in own]
        values = [weight.value for _, weight in own]
        reaches = [Z_95 * weight.error for _, weight in own]
        axes.errorbar(values, places, xerr=reaches, fmt="o", markersize=4, color=colour(index), label=literal(phase))
    axes.set_yticks(range(len(rows)), [literal(row[-40:]) for row in rows], fontsize=8)
    axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
    axes.axvline(0, color="black", linewidth=0.8)
    if any(phases):
        axes.legend(frameon=False, fontsize=8)
    tidy(axes, "Weights, with 95% intervals" if rows else "No weight was learned: nothing was counted", "Eval")


def _entry_and_phase(name: str) -> tuple[str, str]:
    entry, at, phase = name.rpartition("@")
    return (entry, phase) if at and not set(phase) & set(".]") else (name, "")
