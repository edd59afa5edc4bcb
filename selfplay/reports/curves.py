"""Learning curves: Elo, loss and piece values, for one run or several overlaid."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from selfplay.reports.figures import colour, literal, tidy
from selfplay.training.piece_values import in_units_of_first
from selfplay.training.run import RunFolder

_DASHES = ("-", "--", ":", "-.")


def panels_for(runs: Sequence[RunFolder]) -> dict[str, Callable[[Axes], None]]:
    """What draws each of the curves that these runs have."""
    panels = {"elo": draw_elo, "loss": draw_loss}
    if any(generation.piece_values for run in runs for generation in run.generations):
        panels["pieces"] = draw_piece_values
    return {name: functools.partial(draw, runs=runs) for name, draw in panels.items()}


def curves_figure(runs: Sequence[RunFolder]) -> Figure:
    panels = panels_for(runs).values()
    figure = Figure(figsize=(4.3 * len(panels), 3.8), layout="constrained")
    for index, draw in enumerate(panels):
        draw(figure.add_subplot(1, len(panels), index + 1))
    return figure


def run_labels(runs: Sequence[RunFolder]) -> list[str]:
    names = [run.path.resolve().name for run in runs]
    return names if len(set(names)) == len(names) else [str(run.path) for run in runs]


def draw_elo(axes: Axes, runs: Sequence[RunFolder]) -> None:
    for index, (run, label) in enumerate(zip(runs, run_labels(runs))):
        games = np.cumsum([generation.games for generation in run.generations])
        elo = np.array([generation.elo for generation in run.generations])
        error = np.array([generation.elo_error for generation in run.generations])
        axes.plot(games, elo, marker="o", markersize=3, color=colour(index), label=literal(label))
        axes.fill_between(games, elo - error, elo + error, color=colour(index), alpha=0.15, linewidth=0)
    axes.axhline(0, color="#555555", linewidth=1)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    baselines = " and ".join(dict.fromkeys(run.baseline for run in runs))
    tidy(axes, f"Elo above {baselines} (95%)", "games of self-play")
    if len(runs) > 1:
        axes.legend(frameon=False, fontsize=8)


def draw_loss(axes: Axes, runs: Sequence[RunFolder]) -> None:
    for index, run in enumerate(runs):
        numbers = [generation.number for generation in run.generations]
        for name, dashes in (("training", "-"), ("validation", "--")):
            losses = np.array([getattr(generation, f"{name}_loss") for generation in run.generations], float)
            axes.plot(numbers, losses, dashes, marker=".", color=colour(index), label=None if index else name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    tidy(axes, "Loss", "generation")
    axes.legend(frameon=False, fontsize=8)


def draw_piece_values(axes: Axes, runs: Sequence[RunFolder]) -> None:
    unit = ""
    highest = 1.0
    for index, run in enumerate(runs):
        values = [in_units_of_first(generation.piece_values) for generation in run.generations]
        for kind, name in enumerate(values[-1] if values else ()):
            line = [one.get(name, np.nan) for one in values]
            label = None if index else literal(name)
            axes.plot(
                range(1, len(line) + 1),
                line,
                _DASHES[index % len(_DASHES)],
                marker=".",
                color=colour(kind),
                label=label,
            )
            # The first generations may be wild.
            unit = unit or name
            highest = max(highest, *line[len(line) // 4 :])
    axes.set_ylim(0, 1.3 * highest)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    tidy(axes, f"Piece values ({unit} = 1)", "generation")
    axes.legend(frameon=False, fontsize=8, ncols=3, loc="upper center")
