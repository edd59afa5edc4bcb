"""The figures of `selfplay balance` as tables of text, for the terminal and the page, and as JSON."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from selfplay.arena.results import elo_text
from selfplay.arena.statistics import Estimate
from selfplay.trials.balance import GameBalance, Level
from selfplay.trials.differences import Difference

Table = list[list[str]]  # the first row and column are headings

TITLES = {
    "first_player_score": "First player's score",
    "draws": "Draws",
    "plies": "Length in plies",
    "branching": "Legal moves a turn",
    "deeper_search_score": "Score of the deeper search",
}
SHARES = ("first_player_score", "draws", "deeper_search_score")
_MISSING = "·"


def _text(estimate: Estimate | None, style: str) -> str:
    if estimate is None:
        return _MISSING
    mean, low, high = (f"{value:{style}}" for value in (estimate.mean, estimate.low, estimate.high))
    return mean if estimate.low == estimate.high else f"{mean} ({low} to {high})"


def _figure_text(name: str, estimate: Estimate, sign: str = "") -> str:
    return _text(estimate, sign + (".1%" if name in SHARES else ".1f" if name in TITLES else ".2f"))


def _value_text(game: GameBalance, estimate: Estimate | None) -> str:
    return _text(estimate, ".0f" if game.piece_unit == "Elo" else ".2f")


def _deeper_text(level: Level) -> str:
    match = level.over_previous
    if match is None:
        return _MISSING
    return f"{elo_text(match.elo)} ({elo_text(match.elo_low)} to {elo_text(match.elo_high)}), {match.games:,} games"


def levels_table(headings: Sequence[str], levels: Sequence[Level]) -> Table:
    def row(title: str, cell: Callable[[Level], str]) -> list[str]:
        return [title, *map(cell, levels)]

    def games(level: Level) -> str:
        return f"{level.games:,}" + f" ({level.distinct_games:,} differ)" * (level.distinct_games < 0.9 * level.games)

    endings = dict.fromkeys(name for level in levels for name in level.endings)
    return [
        ["", *headings],
        row("Search", lambda level: str(level.limit)),
        row("Games", games),
        *([TITLES[name], *(_figure_text(name, each.figures[name]) for each in levels)] for name in levels[0].figures),
        row("Elo over the search a step weaker", _deeper_text),
        *([f"Ends by {name}", *(_text(each.endings.get(name), ".1%") for each in levels)] for name in endings),
    ]


def unit_text(game: GameBalance) -> str:
    values = game.piece_values
    if game.piece_unit == "Elo":
        return "Elo"
    return f"{game.piece_unit}s" + f", where a {game.piece_unit} is −1" * (values[game.piece_unit].mean < 0)


def pieces_table(game: GameBalance) -> Table:
    tested = game.removal_values
    agreement = {name: "yes" if agrees else "NO" for name, agrees in game.agreement.items()}
    learned = f"Learned, {game.valued.games:,} games"
    rows = [
        [name, _value_text(game, value), _value_text(game, tested.get(name)), agreement.get(name, _MISSING)]
        for name, value in game.piece_values.items()
    ]
    return [["", learned, f"Removal test, {game.removal.games if game.removal else 0:,} games", "Overlap"], *rows]


def pieces_by_level_table(game: GameBalance) -> Table:
    values = [game.in_unit(level.values) for level in game.levels]
    rows = [[name, *(_value_text(game, each.get(name)) for each in values)] for name in game.piece_values]
    return [["", *(str(level.limit) for level in game.levels)], *rows]


def first_moves_table(game: GameBalance) -> Table:
    rows = [[move, _text(score, ".0%")] for move, score in game.first_moves.items()]
    return [["", TITLES["first_player_score"]], *(rows if len(rows) <= 10 else [*rows[:6], ["…", ""], *rows[-3:]])]


def differences_table(differences: Sequence[Difference]) -> Table:
    rows = [
        [
            f"{TITLES.get(each.figure, f'Value of a {each.figure}')}: {each.second} less {each.first}",
            _figure_text(each.figure, each.change, "+"),
            "real" if each.is_real else "could be chance",
        ]
        for each in differences
    ]
    return [["", "Difference", "Verdict"], *rows]


def _triples(estimates: dict[str, Estimate]) -> dict[str, list[float]]:
    return {name: [float(each.mean), float(each.low), float(each.high)] for name, each in estimates.items()}


def _level_json(game: GameBalance, level: Level) -> dict[str, Any]:
    document: dict[str, Any] = {"limit": str(level.limit), "games": level.games, "distinct_games": level.distinct_games}
    document |= {name: figure.mean for name, figure in level.figures.items()}
    document["intervals"] = {name: triple[1:] for name, triple in _triples(level.figures).items()}
    document["endings"] = _triples(level.endings)
    document["piece_values"] = _triples(game.in_unit(level.values))
    document["deeper_search"] = None
    if match := level.over_previous:
        elos = {name: getattr(match, name) for name in ("score", "elo", "elo_low", "elo_high", "games")}
        document["deeper_search"] = {"against": match.players[1]} | {
            k: v if math.isfinite(v) else None for k, v in elos.items()
        }
    return document


def game_json(game: GameBalance) -> dict[str, Any]:
    """The figures at the top are those of the strongest level, apart from the piece values."""
    values = game.valued.values
    return {
        "name": game.name,
        "model": game.model.name,
        **_level_json(game, game.strongest),
        "piece_values": _triples(game.piece_values),
        "piece_unit": game.piece_unit if values else None,
        "piece_limit": str(game.valued.limit) if values else None,
        "piece_elo": _triples(values.estimates(in_first_piece=False)) if values else {},
        "removal_values": _triples(game.removal_values),
        "removal_games": game.removal.games if game.removal else 0,
        "values_agree": game.agreement,
        "opening_plies": game.opening_plies,
        "first_moves": _triples(game.first_moves),
        "flags": list(game.flags),
        "levels": [_level_json(game, level) for level in game.levels],
    }


def difference_json(each: Difference) -> dict[str, Any]:
    change = _triples({"difference": each.change})
    return {"figure": each.figure, "first": each.first, "second": each.second, **change, "real": each.is_real}
