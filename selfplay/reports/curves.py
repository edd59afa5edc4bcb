"""Learning curves: Elo, loss, exploitability and piece values, for one run or several overlaid."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from selfplay.reports.figures import colour, literal, tidy
from selfplay.training.curve import baseline_name, rating_limit
from selfplay.training.piece_values import in_units_of_first, unit_text
from selfplay.training.run import RunFolder

_DASHES = ("-", "--", ":", "-.")
_GREY = "#555555"


def panels_for(runs: Sequence[RunFolder]) -> dict[str, Callable[[Axes], None]]:
    """What draws each of the curves that these runs have."""
    generations = [generation for run in runs for generation in run.generations]
    panels = {"elo": draw_elo}
    if any(run.keeps_games for run in runs):
        panels["loss"] = draw_loss
    if any(generation.exploitability for generation in generations):
        panels["exploitability"] = draw_exploitability
    if any(generation.piece_values for generation in generations):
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
        played = [generation.match_games > 0 for generation in run.generations]
        axes.plot(games, elo, marker="o", markersize=3, markevery=played, color=colour(index), label=literal(label))
        axes.fill_between(games, elo - error, elo + error, color=colour(index), alpha=0.15, linewidth=0)
    axes.axhline(0, color=_GREY, linewidth=1)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    baselines = " and ".join(dict.fromkeys(map(baseline_name, runs)))
    limits = " and ".join(dict.fromkeys(str(rating_limit(run)) for run in runs))
    tidy(axes, f"Elo above {baselines} (95%)", "games of self-play")
    axes.set_ylabel(f"at {limits}")
    if len(runs) > 1:
        axes.legend(frameon=False, fontsize=8)


def draw_exploitability(axes: Axes, runs: Sequence[RunFolder]) -> None:
    for index, (run, label) in enumerate(zip(runs, run_labels(runs))):
        games = np.cumsum([generation.games for generation in run.generations])
        values = np.array([generation.exploitability for generation in run.generations], float)
        axes.loglog(games, values, marker=".", color=colour(index), label=literal(label))
    tidy(axes, "Exploitability (exact)", "games of self-play")
    axes.set_ylabel("points a game to a best response")
    if len(runs) > 1:
        axes.legend(frameon=False, fontsize=8)


def draw_loss(axes: Axes, runs: Sequence[RunFolder]) -> None:
    kinds = {"training": "-", "validation": "--"}
    for index, run in enumerate(runs):
        numbers = [generation.number for generation in run.generations]
        for name, dashes in kinds.items():
            losses = np.array([getattr(generation, f"{name}_loss") for generation in run.generations], float)
            axes.plot(numbers, losses, dashes, marker=".", color=colour(index))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    tidy(axes, "Loss", "generation")
    by_run = [_key(label, colour(index)) for index, label in enumerate(run_labels(runs)) if len(runs) > 1]
    by_kind = [_key(name, _GREY if by_run else colour(0), dashes) for name, dashes in kinds.items()]
    axes.legend(handles=by_run + by_kind, frameon=False, fontsize=8)


def _key(label: str, ink: str, dashes: Any = "-") -> Line2D:
    """An entry of a legend."""
    return Line2D([], [], color=ink, linestyle=dashes, label=literal(label))


def draw_piece_values(axes: Axes, runs: Sequence[RunFolder]) -> None:
    """Each piece has a colour, and each run its own dashes."""
    histories = [[in_units_of_first(generation.piece_values) for generation in run.generations] for run in runs]
    names = list(dict.fromkeys(name for values in histories if values for name in values[-1]))
    dashes = [_DASHES[index] if index < len(_DASHES) else (0, (index, 1, 1, 1, 1, 1)) for index in range(len(runs))]
    settled = [0.0]
    for values, style in zip(histories, dashes):
        for name in values[-1] if values else ():
            line = [one.get(name, np.nan) for one in values]
            axes.plot(range(1, len(line) + 1), line, linestyle=style, marker=".", color=colour(names.index(name)))
            settled += line[len(line) // 4 :]  # The first generations may be wild.
    keys = [_key(name, colour(kind)) for kind, name in enumerate(names)]
    keys += [_key(label, _GREY, style) for label, style in zip(run_labels(runs), dashes) if len(runs) > 1]
    lowest, highest = np.nanmin(settled), np.nanmax(settled)
    margin = 0.1 * max(highest - lowest, 1.0)
    axes.set_ylim(lowest - margin if lowest < 0 else 0, highest + margin * (1 + -(-len(keys) // 3)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    last = next((values[-1] for values in histories if values and values[-1]), {})
    tidy(axes, f"Piece values ({unit_text(last)})", "generation")
    axes.legend(handles=keys, frameon=False, fontsize=8, ncols=3, loc="upper center")
