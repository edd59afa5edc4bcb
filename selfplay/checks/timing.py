"""Where a user's code spends its time, and what would be faster."""

import os
import time
from collections.abc import Iterable

import numpy as np

from selfplay.evaluation.evaluator import Evaluator
from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.native.build import Native, lazily_built
from selfplay.native.primitives import local, struct_at
from selfplay.native.structs import Byte, Span
from selfplay.rules.compiled import Facts, Rules, new_moves
from selfplay.rules.contract import Game, Moves, State
from selfplay.rules.random_positions import random_states

_POSITIONS = 2000
_REPEATS = 5
_MOVES, _PLAY, _EVAL = range(3)
_SLOW_NANOSECONDS = 200  # Below this, the search's own work on a node outweighs the game's.


def _run_part(
    part: int, rules: Rules, evaluator: Evaluator, states: Span[Byte], chosen: Span[int], moves: Moves, after: State
) -> None:
    """Listing the moves also chooses those that are then played."""
    facts = local(Facts)
    for at in range(len(chosen)):
        state = struct_at(State, states, at * rules.state_bytes)
        if part == _MOVES:
            rules.moves(state, moves)
            chosen[at] = moves.items[at % moves.count]
        elif part == _PLAY:
            rules.advance(state, chosen[at], after, facts)
        else:
            evaluator.evaluate(state, 0, 0)


_compiled_run_part = lazily_built("the timing of a game", _run_part)


def nanoseconds_by_part(game: Game) -> dict[str, float]:
    """The mean time of a call, over positions of random games. The best of a few runs is taken."""
    states = random_states(game, _POSITIONS).ravel()
    chosen = np.zeros(_POSITIONS, np.int64)
    run_part = _compiled_run_part()

    def timed(part: int, features: Iterable[str] = ()) -> float:
        evaluator = Model(Layout(game, load_groups(game, features))).new_evaluator()
        arguments = part, game.rules, evaluator, states, chosen, new_moves(game), game.state()
        seconds = []
        for _ in range(_REPEATS):
            started = time.perf_counter()
            run_part(*arguments)
            seconds.append(time.perf_counter() - started)
        return 1e9 * min(seconds) / _POSITIONS

    parts = {"moves": timed(_MOVES), "play": timed(_PLAY)}
    return parts | {f"the features in {name}": timed(_EVAL, [name]) for name in game.recipe.features}


def advice_for_game(game: Game, nanoseconds: dict[str, float]) -> list[str]:
    slowest = max(nanoseconds, key=nanoseconds.__getitem__)
    if not game.source or nanoseconds[slowest] < _SLOW_NANOSECONDS:
        return []
    own = [group.score for group in load_groups(game, game.own_features)]
    advice = {
        "moves": "To list moves faster, keep in the state what `moves` works out each time, such as a win.",
        "play": "To play faster, look only at what the move has changed, and keep the rest in the state.",
    }.get(slowest, "Fewer or smaller terms would be faster; `selfplay ablate` says which earn their place.")
    return [advice, *advice_on_containers([game.rules.moves, *own])]  # type: ignore[list-item]


def advice_on_containers(programs: Iterable[Native]) -> list[str]:
    """Names the lines that make a list, set or dict each time that they run."""
    lines: dict[tuple[str, str], set[int]] = {}
    for remark in (remark for program in programs for remark in program.remarks if remark.sort == "allocation"):
        lines.setdefault((os.path.split(remark.file)[1], remark.text), set()).add(remark.line)
    places = [
        f"{file}, line{'s' * (len(numbers) > 1)} {', '.join(map(str, sorted(numbers)))}: "
        f"`{function}` builds a list, set or dict in every call."
        for (file, function), numbers in lines.items()
    ]
    cure = "A generator needs no list, and a `Squares` is a much faster set of numbers below 64."
    return [*places, cure] if places else []
