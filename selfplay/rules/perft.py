"""Counts the move sequences of a given length, to check rules against published counts."""

from selfplay.native.build import lazily_built
from selfplay.native.primitives import is_raised, local
from selfplay.native.stopping import interruptibly, new_stop
from selfplay.native.structs import Block, Span, Struct
from selfplay.rules.compiled import Facts, Rules, new_moves
from selfplay.rules.contract import Moves, State
from selfplay.rules.position import Position
from selfplay.storage.limits import MAX_DEPTH, whole_number


class _Level(Struct):
    state: State
    moves: Moves


def _count(rules: Rules, levels: Span[_Level], stop: Span[int]) -> int:
    here = levels[0]
    rules.moves(here.state, here.moves)
    if len(levels) == 1 or is_raised(stop):
        return here.moves.count
    total = 0
    facts = local(Facts)
    for move in here.moves.items[: here.moves.count]:
        rules.advance(here.state, move, levels[1].state, facts)
        total += _count(rules, levels[1:], stop)
    return total


_compiled_count = lazily_built("perft", _count)


def perft(position: Position, depth: int) -> int:
    """A game that ends sooner counts for nothing, and draws by rule are ignored."""
    if whole_number("the depth", depth, 0, MAX_DEPTH) == 0:
        return 1
    game = position.game
    levels = Block(_Level, depth)
    for level in levels:
        level.state = game.state()
        level.moves = new_moves(game)
    levels[0].state = position.state
    count = _compiled_count()
    rules = game.rules
    stop = new_stop()
    return int(interruptibly(lambda: count(rules, levels, stop), stop))
