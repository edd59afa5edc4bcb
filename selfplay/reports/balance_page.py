"""The page that `selfplay balance` writes."""

import functools
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from selfplay.arena.statistics import Estimate
from selfplay.drawing.pages import Pages
from selfplay.reports import balance_tables as tables
from selfplay.reports.figures import colour, literal, panel_address, tidy
from selfplay.trials.balance import GameBalance
from selfplay.trials.differences import Difference


def _spread(estimates: Sequence[Estimate]) -> list[list[float]]:
    return [[max(each.mean - each.low, 0) for each in estimates], [max(each.high - each.mean, 0) for each in estimates]]


def _draw_by_strength(games: Sequence[GameBalance], figure: str, axes: Axes) -> None:
    most = max(len(game.levels) for game in games)
    for number, game in enumerate(games):
        estimates = [level.figures[figure] for level in game.levels]
        places = [at + 0.06 * (number - (len(games) - 1) / 2) for at in range(most - len(estimates), most)]
        style = {"color": colour(number), "marker": "o", "capsize": 3, "label": literal(game.name)}
        axes.errorbar(places, [each.mean for each in estimates], _spread(estimates), **style)  # type: ignore[arg-type]
    ladders = {tuple(str(level.limit).removesuffix(" a move") for level in game.levels) for game in games}
    axes.set_xticks(range(most), ladders.pop() if len(ladders) == 1 else ["weakest", "middle", "strongest"][-most:])
    if figure in tables.SHARES:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if len(games) > 1:
        axes.legend(frameon=False, fontsize=9)
    tidy(axes, tables.TITLES[figure], "Search for each move")


def _draw_values(game: GameBalance, axes: Axes) -> None:
    names = list(game.piece_values)
    for number, (label, values) in enumerate(
        {"learned": game.piece_values, "removal test": game.removal_values}.items()
    ):
        places = [names.index(name) + 0.16 * (2 * number - 1) for name in values]
        means = [each.mean for each in values.values()]
        axes.errorbar(
            means, places, xerr=_spread(list(values.values())), fmt="os"[number], color=colour(number), label=label
        )
    axes.set_position((0.25, 0.14, 0.7, 0.76))
    axes.set_yticks(range(len(names)), map(literal, names))
    axes.axvline(0, color="#999", linewidth=1)
    axes.invert_yaxis()
    axes.legend(frameon=False, fontsize=9)
    tidy(axes, "Piece values", literal(f"In {tables.unit_text(game)}"))


def balance_page(games: Sequence[GameBalance], differences: Sequence[Difference], minutes: float) -> str:
    figures = games[0].strongest.figures
    return Pages(__file__).render(
        "balance.html",
        games=games,
        minutes=minutes,
        tables=tables,
        summary=tables.levels_table([game.name for game in games], [game.strongest for game in games]),
        differences=differences,
        charts={
            tables.TITLES[name]: panel_address(functools.partial(_draw_by_strength, games, name)) for name in figures
        },
        value_charts=[game.piece_values and panel_address(functools.partial(_draw_values, game)) for game in games],
    )
