"""Several models' weights side by side, in one unit."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure, SubFigure
from numpy.typing import NDArray

from selfplay.evaluation.layout import Placed
from selfplay.evaluation.model import Model
from selfplay.reports.board_weights import BoardWeights, term_boards
from selfplay.reports.figures import colour, literal, tidy
from selfplay.reports.heat_maps import draw_board
from selfplay.search.scale import search_scale, spread_of
from selfplay.storage.errors import SelfplayError
from selfplay.training.piece_values import values_in_own_games

_MOST_MODELS = 6
_MOST_BARS = 24
_MOST_BOARDS = 12  # of each model
_BOARDS_ACROSS = 4
_BOARD_INCHES = 3.0
_INCHES_A_BAR = 0.13


def side_by_side_figure(models: Sequence[Model], centipawns: bool = False) -> Figure:
    """Bars for single weights, and a heat map of each model for each table of squares that they all have."""
    if len(models) > _MOST_MODELS:
        raise SelfplayError(f"a picture has room for {_MOST_MODELS} models, not {len(models)}")
    models = [model.for_game(models[-1].game) for model in models]
    values = [values_in_own_games(model) for model in models]
    unit, factors = _one_unit(models, values, centipawns)
    scaled = [Model(model.layout, model.vector * factor, model.link) for model, factor in zip(models, factors)]
    boards = _boards(scaled)
    compared, unshared = _terms_to_compare(scaled, {row[0].term for row in boards})
    bars, total = _bars(scaled, compared)
    title = f"The {len(bars)} largest of {total:,} weights" if total > len(bars) else "Weights"
    # Other terms take part of a piece's worth, so its own weight alone would mislead.
    by_piece = {
        f"effective value of a {piece}": [one[piece] * factor for one, factor in zip(values, factors)]
        for piece in values[0]
    }
    bars = by_piece | bars
    if not bars and not boards:
        raise SelfplayError("these models have no weights to draw")
    across = len(models) * max(min(_BOARDS_ACROSS // len(models), len(boards)), 1)
    rows = -(-len(boards) * len(models) // across)
    heights = [1.3 + len(bars) * (0.08 + _INCHES_A_BAR * len(models))] * bool(bars)
    heights += [rows * _BOARD_INCHES + 1] * bool(boards)
    figure = Figure(figsize=(max(across * _BOARD_INCHES, 8.5), sum(heights)), layout="constrained")
    parts = list(figure.subfigures(len(heights), 1, squeeze=False, height_ratios=heights).ravel())
    names = [model.name for model in models]
    if bars:
        _draw_bars(parts[0], title, bars, names, unit)
    if boards:
        _draw_boards(parts[-1], boards, names, (rows, across), unit)
    if unshared:
        groups = ", ".join(dict.fromkeys(name.rpartition(".")[0] for name in unshared))
        figure.supxlabel(literal(f"Not drawn, as not every model has them: terms of {groups}"), fontsize=9, wrap=True)
    return figure


def _one_unit(models: Sequence[Model], values: list[dict[str, float]], centipawns: bool) -> tuple[str, list[float]]:
    """The first piece's effective value where the game has pieces; else what Eval predicts, if they agree on that."""
    piece = next(iter(values[0]), None)
    if piece and all(one[piece] > 0 for one in values):
        unit = f"a {piece}'s effective value = {100 if centipawns else 1}"
        factors = [(100 if centipawns else 1) / one[piece] for one in values]
    elif centipawns:
        raise SelfplayError("centipawns need a game with pieces, whose first is worth something to every model")
    elif len({model.link for model in models}) > 1:
        unit = "Eval's root mean square over random positions = 1"
        factors = [1 / (spread_of(model) or 1) for model in models]
    else:
        unit = "log-odds" if models[0].link == "logistic" else "points"
        factors = [1 / search_scale(model) for model in models]
    return unit, factors


def _boards(models: Sequence[Model]) -> list[list[BoardWeights]]:
    """A row for each board that every model has."""
    found = [
        {(one.term, one.detail): one for placed in model.layout.terms.values() for one in term_boards(model, placed)}
        for model in models
    ]
    return [[own[key] for own in found] for key in found[0] if all(key in own for own in found)][:_MOST_BOARDS]


def _terms_to_compare(models: Sequence[Model], drawn: set[str]) -> tuple[list[Placed], list[str]]:
    """The terms that get bars, and the names of those that would only crowd them out, since some model lacks them."""
    terms = {name: placed for model in models for name, placed in model.layout.terms.items() if name not in drawn}
    unshared = [name for name in terms if not all(name in model.layout.terms for model in models)]
    are_few = sum(terms[name].term.size * terms[name].phases for name in unshared) <= _MOST_BARS // 2
    if are_few or (len(unshared) == len(terms) and not drawn):
        unshared = []
    return [placed for name, placed in terms.items() if name not in unshared], unshared


def _bars(models: Sequence[Model], terms: Sequence[Placed]) -> tuple[dict[str, list[float]], int]:
    """Each model's value of the largest weights, by name, and how many there were to choose from.

    A model that lacks a term has weights of 0 for it.
    """
    phases = models[0].layout.phases
    candidates = []
    total = 0
    for order, placed in enumerate(terms):
        tables = np.array([_table_of(model, placed) for model in models]).reshape(len(models), -1)
        sizes = abs(tables).max(axis=0)
        total += int(np.count_nonzero(sizes))
        for at in np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _MOST_BARS)].tolist():
            entry, phase = divmod(at, placed.phases)
            label = placed.entry_name(entry) + f", {phases[phase]}" * (placed.phases > 1)
            candidates.append((sizes[at], (order, at), label, tables[:, at].tolist()))
    chosen = sorted(candidates, reverse=True)[:_MOST_BARS]
    return {label: values for _, _, label, values in sorted(chosen, key=lambda one: one[1])}, total


def _table_of(model: Model, wanted: Placed) -> NDArray[np.float64]:
    own = model.layout.terms.get(wanted.name)
    shape = wanted.term.size, wanted.phases
    if own is None:
        return np.zeros(shape)
    if own.term.shape != wanted.term.shape or own.phases != wanted.phases:
        raise SelfplayError(f"these models give the term {wanted.name} different shapes")
    return own.of(model.vector)


def _draw_bars(part: SubFigure, title: str, bars: dict[str, list[float]], names: list[str], unit: str) -> None:
    axes = part.add_subplot()
    height = 0.8 / len(names)
    for index, (name, values) in enumerate(zip(names, zip(*bars.values()))):
        places = np.arange(len(bars)) + (index + 0.5) * height - 0.4
        drawn = axes.barh(places, values, height, color=colour(index), label=literal(name))
        axes.bar_label(drawn, [f"{value:.3g}".replace("-", "−") for value in values], padding=2, fontsize=7)
    axes.set_yticks(range(len(bars)), map(literal, bars), fontsize=9)
    axes.set(ylim=(len(bars) - 0.5, -0.5), xmargin=0.08)
    axes.axvline(0, color="#555555", linewidth=1)
    tidy(axes, title, literal(unit))
    axes.grid(axis="y", visible=False)
    part.legend(loc="outside upper right", ncols=3, frameon=False, fontsize=9)


def _draw_boards(
    part: SubFigure, boards: list[list[BoardWeights]], names: list[str], shape: tuple[int, int], unit: str
) -> None:
    """The boards of one term share their colours."""
    reaches = {row[0].term: max(board.reach for board in row) for row in boards}
    part.suptitle(
        literal(f"On the board ({unit}): blue is good, red is bad, grey is 0"), fontweight="bold", fontsize=11
    )
    for index, (name, board) in enumerate(pair for row in boards for pair in zip(names, row)):
        axes = part.add_subplot(*shape, index + 1)
        draw_board(axes, dataclasses.replace(board, reach=reaches[board.term]))
        axes.set_title(f"{literal(name)}\n{axes.get_title()}", fontsize=9, color=colour(index % len(names)))
