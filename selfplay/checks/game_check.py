"""The contract suite: plays seeded random games, and holds a game to all that it declares."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from selfplay.checks.game_laws import LAWS, Broken, require
from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import textbook_model
from selfplay.native.structs import bytes_of, fields_of, from_bytes
from selfplay.rules.contract import Game
from selfplay.rules.grid import Grid
from selfplay.rules.position import Position
from selfplay.search.engine import Engine
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText

_PLIES = 6000
_LEAST_GAMES = 3
_SLOW_SHARE = 0.1  # of the positions get the slow laws, besides the first and last of each game
_REFLECTED_GAMES = 10
_EVALUATED = 100
_SEARCHED = 10
_SEARCH_NODES = 300

_PLAYS = "the game's code runs without an error"
_STEADY = "a move always has the same effect"
_ENDS = "games come to an end"
_KEYS = "positions with the same key have the same mover"
_SYMMETRY = "the grid's symmetry leaves the game unchanged"
_SYMMETRY_UNTESTED = "(not tested: the grid's symmetry, as it changes the starting position)"
_FEATURES = "the features can be counted, and leave the state alone"
_SEARCH = "the search finds a legal move"


def check_game(game: Game, plies: int = _PLIES, seed: int = 0) -> list[str]:
    """A line for each rule that held over about `plies` random moves.

    Raises SelfplayError for the first that did not, with the moves that show it.
    """
    random = np.random.default_rng(seed)
    game.rules  # noqa: B018 (An error in compiling belongs to no position.)
    textbook_model(game)  # It raises for a weight that has no term.
    endings: list[Position] = []
    while len(endings) < _LEAST_GAMES or sum(last.plies + 1 for last in endings) < plies:
        endings.append(_play_lawfully(game, random))
    positions = [position for last in endings for position in last.history()]
    random.shuffle(positions)
    passed = [f"{_PLAYS}, in {len(endings):,} random games with {len(positions):,} positions", _STEADY]
    passed += [law.statement for law in LAWS if law.applies_to(game)]
    passed += _check_endings(endings) + _check_keys(positions) + _check_symmetries(endings)
    model = _random_model(game, random)
    return passed + _check_features(model, positions) + _check_search(model, positions)


@contextmanager
def _upholding(rule: str, position: Position, then: Sequence[int] = ()) -> Iterator[None]:
    """Turns a failure into an error that names the rule, and the moves to the position and `then` from it."""
    try:
        yield
    except (Broken, SelfplayError) as error:
        source = position.game.source
        path: PathText | None = source.path if source else None
        cause = str(error)
        line = None
        if isinstance(error, SelfplayError):
            cause = error.cause
            path = error.path or path
            line = error.line
            rule = rule if line is None else _PLAYS
        raise SelfplayError(f'broken rule, "{rule}": {cause}\n{_whereabouts(position, then)}', path, line) from None


def _whereabouts(position: Position, then: Sequence[int]) -> str:
    steps = [(later.parent, later.last_move) for later in position.history() if later.parent]
    steps += [(position, move) for move in then]
    try:
        texts = [before.move_text(move) for before, move in steps]
    except SelfplayError:
        texts = [str(move) for _, move in steps]
    separator = ", " if any(" " in text for text in texts) else " "
    return f"It shows after the moves: {separator.join(texts)}" if texts else "It shows in the starting position."


def _play_lawfully(game: Game, random: np.random.Generator) -> Position:
    """The last position of a random game."""
    position = game.position()
    laws = [law for law in LAWS if law.applies_to(game)]
    while True:
        is_picked = position.plies == 0 or random.random() < _SLOW_SHARE
        for law in laws:
            with _upholding(law.statement, position):
                if not law.is_slow or is_picked or position.result is not None:
                    law.check(position, random)
        if position.result is not None or position.plies >= game.max_plies:
            return position
        for move in position.move_codes if is_picked else ():
            with _upholding(_STEADY, position, [move]):
                require(position.after(move) == position.after(move), "anything random must be a move of CHANCE")
        move = position.move_codes[random.integers(len(position.move_codes))]
        with _upholding(_PLAYS, position, [move]):
            position = position.after(move)


def _check_endings(endings: list[Position]) -> list[str]:
    cut_short = sum(last.result is None for last in endings)
    longest = endings[0].game.max_plies
    with _upholding(_ENDS, endings[0]):
        require(endings[0].plies > 0, "the game is over before it starts")
        require(cut_short < len(endings), f"none of {len(endings)} random games did within max_plies, {longest}")
    return [_ENDS + (f", but {cut_short} reached max_plies and count as drawn" if cut_short else "")]


def _check_keys(positions: list[Position]) -> list[str]:
    if positions[0].game.key is None:
        return []
    first_with: dict[int, Position] = {}
    for position in positions:
        other = first_with.setdefault(position.facts.key, position)
        if other.mover != position.mover:
            with _upholding(_KEYS, position):
                raise Broken(f"this position has the key of another, {other}")
    return [_KEYS]


def _check_symmetries(endings: list[Position]) -> list[str]:
    """Replays games as each symmetry would show them."""
    game = endings[0].game
    if not (game.grid and game.cells) or game.probability:
        return []
    start = endings[0].history()[0]
    images = game.grid.symmetries()[1:]
    twins = [(twin, image) for image in images if (twin := _image_of(start, image))]
    for (twin, image), last in zip(twins * _REFLECTED_GAMES, endings[: len(twins) + _REFLECTED_GAMES]):
        _replay_reflected(last, twin, game.grid, image)
    return [_SYMMETRY] if twins else [_SYMMETRY_UNTESTED] if images and game.source else []


def _image_of(start: Position, image: tuple[int, ...]) -> Position | None:
    """The turned or mirrored start. If it differs from the start, it can be made only where the board is all."""
    game = start.game
    if _reflects(start, start, image):
        return start
    if set(fields_of(game.state)) != {"cells", "turn"}:
        return None
    state: Any = from_bytes(game.state, bytes_of(start.state).copy())
    if len(state.cells) != len(image):
        return None
    state.cells[list(image)] = state.cells.copy()
    twin = Position(game, state)
    return twin if _reflects(twin, start, image) else None


def _reflects(twin: Position, position: Position, image: tuple[int, ...]) -> bool:
    cells = position.game.cells or (lambda state: ())
    seen, original = cells(twin.state), cells(position.state)
    return twin.mover == position.mover and all(seen[to] == mark for to, mark in zip(image, original))


def _replay_reflected(last: Position, twin: Position, grid: Grid, image: tuple[int, ...]) -> None:
    for position in last.history()[1:]:
        with _upholding(_SYMMETRY, position):
            cells = grid.move_cells(position.last_move)
            wanted = tuple(image[cell] for cell in cells)
            likely = [move for move in twin.move_codes if cells and grid.move_cells(move) == wanted]
            found = [after for after in map(twin.after, likely) if _reflects(after, position, image)]
            found = found or [after for after in map(twin.after, twin.move_codes) if _reflects(after, position, image)]
            require(found, "the last move has no counterpart for the same seat on the turned or mirrored board")
            if len(found) > 1:  # The board does not show which is the counterpart.
                return
            twin = found[0]
            require(twin.result == position.result, f"the result is {position.result}, and its image's {twin.result}")


def _random_model(game: Game, random: np.random.Generator) -> Model:
    layout = Layout(game, load_groups(game, game.recipe.features))
    return Model(layout, random.normal(0, 0.01, layout.column_count), game.recipe.link)


def _check_features(model: Model, positions: list[Position]) -> list[str]:
    if not model.features:
        return []
    model.new_evaluator()  # An error in compiling belongs to no position.
    for position in [position for position in positions if position.result is None][:_EVALUATED]:
        before = bytes_of(position.state).copy()
        with _upholding(_FEATURES, position):
            require(math.isfinite(model.evaluate(position)), "one of them is not a finite number")
            require(np.array_equal(before, bytes_of(position.state)), "the state has changed")
    return [f"{_FEATURES} ({', '.join(model.features)}: {model.layout.column_count:,} weights)"]


def _check_search(model: Model, positions: list[Position]) -> list[str]:
    engine = Engine(model, hash_mb=1)
    open_positions = [position for position in positions if position.result is None and position.mover is not None]
    for position in open_positions[:_SEARCHED]:
        with _upholding(_SEARCH, position):
            move = engine.search(position, nodes=_SEARCH_NODES).move
            require(move in position.moves(), f"it chose {move}")
    return [_SEARCH]
