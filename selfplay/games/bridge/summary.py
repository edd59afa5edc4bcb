"""A model's point count: what honours, length and shortness are worth to it, on the scale where the ace is 4.

Its weights overlap, so the count is the straight line that best fits its Eval for declarer over random deals.
"""

import numpy as np

from selfplay.evaluation.model import Model
from selfplay.games.bridge.deal import AT_NO_TRUMPS, IN_A_SUIT, NORTH, SEATS, SOUTH, Deal
from selfplay.native.squares import Squares
from selfplay.rules.cards import CARDS, DECK, RANKS, suit_of
from selfplay.rules.position import Position

_DEALS = 4000
_HONOURS = {"ace": 12, "king": 11, "queen": 10, "jack": 9, "ten": 8}
# A suit of three or four cards counts nothing. Every hand has 13 cards, so two lengths must be fixed.
_LENGTHS = {
    "void": (0,),
    "singleton": (1,),
    "doubleton": (2,),
    "5 cards": (5,),
    "6 cards": (6,),
    "7 or more": range(7, 14),
}
_USUAL_FIT = 8
_POINT = "tricks a point"
_TITLE = f"Point count, fitted to declarer's Eval in {_DEALS:,} random deals; in a suit, the lengths are of side suits"


def summarise(model: Model) -> tuple[str, dict[str, dict[str, float]]]:
    """A title, and a column for each kind of contract. They are empty if an ace is worth nothing."""
    columns = {"no trumps": _point_count(model, AT_NO_TRUMPS), "a suit": _point_count(model, IN_A_SUIT)}
    return _TITLE, {strain: column for strain, column in columns.items() if column}


def _point_count(model: Model, strain: int) -> dict[str, float]:
    random = np.random.default_rng(0)
    positions = [_random_deal(model, random).after(strain) for _ in range(_DEALS)]
    counts = [_counts(position) for position in positions]
    matrix = np.array([[*one.values(), 1] for one in counts])
    tricks = [model.expected(model.evaluate(position, SOUTH)) for position in positions]
    worths = dict(zip(counts[0], np.linalg.lstsq(matrix, tricks)[0].tolist()))
    point = worths["ace"] / 4
    return {name: worth / point for name, worth in worths.items()} | {_POINT: point} if point > 1e-9 else {}


def _random_deal(model: Model, random: np.random.Generator) -> Position:
    hands = (1 << random.permutation(CARDS)).reshape(SEATS, -1).sum(axis=1)
    return Position(model.game, Deal(hands=hands, pack=DECK))


def _counts(position: Position) -> dict[str, int]:
    deal = position.state
    assert isinstance(deal, Deal)
    hands = [Squares(deal.hands[seat]) for seat in (NORTH, SOUTH)]
    cards = hands[0] | hands[1]
    suits = [suit_of(first) for first in range(0, CARDS, RANKS) if first not in deal.trumps]
    lengths = [len(hand & suit) for hand in hands for suit in suits]
    counts = {name: sum(card in cards for card in range(rank, CARDS, RANKS)) for name, rank in _HONOURS.items()}
    counts |= {name: sum(length in sizes for length in lengths) for name, sizes in _LENGTHS.items()}
    return counts | ({f"each trump over {_USUAL_FIT}": len(cards & deal.trumps) - _USUAL_FIT} if deal.trumps else {})
