"""Which positions are quiet, so that Eval can be expected to judge them."""

from selfplay.regression.labelled import NO_MOVE
from selfplay.rules.compiled import Facts, NotedMoves, Rules
from selfplay.rules.contract import State


def is_quiet(rules: Rules, state: State, facts: Facts, played: int, is_searched: bool, moves: NotedMoves) -> bool:
    """Whether the mover is not in check, and gains nothing by a noisy move. `moves` is scratch space.

    A noisy move counts as a gain if it was `played`. If our search chose that move, it has judged the others; if not,
    static exchange evaluation does.
    """
    if facts.is_over or facts.in_check:
        return False
    moves.count = 0
    if played != NO_MOVE:
        moves.add(played)
        rules.note(state, moves, 0)
        if moves.gains[0]:
            return False
    if not is_searched:
        moves.count = 0
        rules.noisy_moves(state, moves)
        for move in moves.items[: moves.count]:
            if rules.see_at_least(state, move, 1):
                return False
    return True
