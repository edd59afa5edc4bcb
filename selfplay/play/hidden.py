"""Fills in what a position leaves hidden."""

from selfplay.drawing.removal import copy_of_state
from selfplay.native.random import Random, derive_seed
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError


def sampled(seen: Position, seat: int, seed: int) -> Position:
    """A position that agrees with a seat's view, drawn at random."""
    state = copy_of_state(seen)
    seen.game.rules.sample(state, seat, Random(position=derive_seed(seed)))
    return Position(seen.game, state)


def known_seats(position: Position) -> list[int]:
    """The seats whose secrets the position holds: each sees something that no other seat does."""
    seats = range(position.game.players)
    views = [position.seen_by(seat) for seat in seats]
    return [seat for seat in seats if all(views[seat].seen_by(other) != views[seat] for other in {*seats} - {seat})]


def completed(position: Position, known: list[int], seed: int) -> Position:
    """The position with the secrets of all but the `known` seats drawn at random."""
    if len(known) == position.game.players:
        return position
    whole = sampled(position, known[0] if known else position.facts.turn, seed)
    if any(whole.seen_by(seat) != position.seen_by(seat) for seat in known):
        raise SelfplayError("the position must hold every seat's secrets, or else only one seat's")
    return whole
