"""Alpha-beta's scores: whole numbers of *ticks*, always for the side to move.

A game that has ended is worth more than any Eval. Its score holds the size of the payoff and then the ply at which it
came, so that the search prefers the larger win, then the nearer win, and the slower loss.
"""

MAX_PLY = 127  # from the root; `depth` is what is left to search

DECIDED = 2**60
INFINITE = 2**61
NO_SCORE = -(2**62)

_PLY_BITS = 9
_LAST_PLY = (1 << _PLY_BITS) - 1
_STEPS_PER_POINT = 64

_STORED_DECIDED = 2**30
LARGEST_STORED_EVAL = _STORED_DECIDED - 1


def ending(payoff: float, ply: int) -> int:
    """The score of a game that ends at this ply."""
    if payoff == 0:
        return 0
    size = DECIDED + (int(abs(payoff) * _STEPS_PER_POINT + 0.5) << _PLY_BITS) + _LAST_PLY - ply
    return size if payoff > 0 else -size


def is_decided(score: int) -> bool:
    return abs(score) >= DECIDED


def is_loss(score: int) -> bool:
    return score <= -DECIDED


def plies_to_ending(score: int) -> int:
    return _LAST_PLY - (abs(score) & _LAST_PLY)


def payoff_of(score: int) -> float:
    size = ((abs(score) - DECIDED) >> _PLY_BITS) / _STEPS_PER_POINT
    return size if score > 0 else -size


def to_stored(score: int, ply: int) -> int:
    """In 32 bits, with an ending's ply counted from this position instead of the root."""
    if not is_decided(score):
        return min(max(score, -LARGEST_STORED_EVAL), LARGEST_STORED_EVAL)
    size = abs(score) - DECIDED + _STORED_DECIDED + ply
    return size if score > 0 else -size


def from_stored(stored: int, ply: int) -> int:
    if abs(stored) < _STORED_DECIDED:
        return stored
    size = abs(stored) - _STORED_DECIDED + DECIDED - ply
    return size if stored > 0 else -size
