"""Putting a frame's moves in order, for expectiminimax and max-n."""

from selfplay.rules.compiled import NotedMoves
from selfplay.search.expected_value import ExpectedValueSearch

_RANKS_PER_RESULT = 2.0**40


def list_root_moves(search: ExpectedValueSearch) -> None:
    """The allowed moves in a random order, which breaks ties."""
    moves = search.frames[0].moves
    kept = 0
    search.rules.moves(search.frames[0].state, moves)
    for move in moves.items[: moves.count]:
        if search.is_allowed(move):
            place = search.random.below(kept + 1)
            moves.items[kept] = moves.items[place]
            moves.items[place] = move
            kept += 1
    moves.count = kept


def rank_of(search: ExpectedValueSearch, value: float) -> int:
    return int(value / search.top * _RANKS_PER_RESULT)


def sort_by_rank(search: ExpectedValueSearch, moves: NotedMoves) -> None:
    """The highest first. The `late_moves` technique then drops all but a few, and so can miss the best."""
    for at in range(1, moves.count):
        place = at
        while place > 0 and moves.ranks[place - 1] < moves.ranks[at]:
            place -= 1
        bring_forward(moves, at, place)
    if search.techniques.late_moves:
        moves.count = min(moves.count, search.constants.kept_moves)


def try_first(moves: NotedMoves, move: int) -> None:
    """Brings a move to the front, if it is in the list."""
    for at in range(moves.count):
        if moves.items[at] == move:
            bring_forward(moves, at, 0)
            return


def bring_forward(moves: NotedMoves, at: int, place: int) -> None:
    move = moves.items[at]
    rank = moves.ranks[at]
    for later in range(at, place, -1):
        moves.items[later] = moves.items[later - 1]
        moves.ranks[later] = moves.ranks[later - 1]
    moves.items[place] = move
    moves.ranks[place] = rank
