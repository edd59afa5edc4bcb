"""A tournament's picture: the ratings with their intervals, beside the cross table."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from selfplay.arena.results import elo_text
from selfplay.arena.tournament import Standings
from selfplay.reports.figures import colour, literal, tidy

_LONGEST_LABEL = 48


def tournament_figure(standings: Standings) -> Figure:
    count = len(standings.players)
    table_width = max(0.5 * count, 2.6)
    figure = Figure(figsize=(8 + table_width, 1.7 + 0.42 * count), layout="constrained")
    ratings, table = figure.subplots(1, 2, sharey=True, width_ratios=(5, table_width))
    _draw_cross_table(table, standings)
    _draw_ratings(ratings, standings)
    figure.suptitle(literal(standings.heading), fontsize=11)
    return figure


def _short(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else "…" + label[1 - _LONGEST_LABEL :]


def _draw_ratings(axes: Axes, standings: Standings) -> None:
    ranked = [standings.players[index] for index in standings.ranking]
    rows = range(len(ranked))
    axes.axvline(0, color="#555555", linewidth=1)
    axes.hlines(rows, [one.elo_low for one in ranked], [one.elo_high for one in ranked], color=colour(0), linewidth=2)
    axes.plot([one.elo for one in ranked], rows, "o", color=colour(0))
    for row, one in enumerate(ranked):
        axes.annotate(elo_text(one.elo), (one.elo, row), (4, 5), textcoords="offset points", fontsize=8)
    labels = [f"{literal(_short(standings.labels[index]))}  {rank}" for rank, index in enumerate(standings.ranking, 1)]
    axes.set_yticks(rows, labels)
    axes.margins(x=0.1)
    tidy(axes, "Ratings, with 95% intervals", literal(f"Elo above {_short(standings.labels[0])}"))


def _draw_cross_table(axes: Axes, standings: Standings) -> None:
    order = standings.ranking
    scores = np.array(standings.scores, float)[np.ix_(order, order)]
    axes.imshow(scores, cmap="RdBu", vmin=-0.35, vmax=1.35, aspect="auto")  # Pale enough for black figures.
    for (row, column), score in np.ndenumerate(scores):
        if row != column:
            axes.text(column, row, f"{100 * score:.0f}", ha="center", va="center", fontsize=9)
    axes.set_xticks(range(len(order)), [str(rank) for rank in range(1, len(order) + 1)])
    tidy(axes, "Each row's score, in %", "opponent")
    axes.grid(False)
