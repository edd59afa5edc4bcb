"""Random bridge deals, and their double-dummy tricks by endplay, which wraps Bo Haglund's solver."""

import random

from endplay.dds import solve_board
from endplay.types import Deal, Denom, Player

from selfplay.rules.cards import write_hand


def random_deal(seed, tricks=13):
    """The value of PBN's Deal tag."""
    cards = random.Random(seed).sample(range(52), 4 * tricks)
    return "N:" + " ".join(write_hand(sum(1 << card for card in cards[seat::4])) for seat in range(4))


def their_deal(deal, declarer, strain):
    return Deal(deal, first=Player.find(declarer).lho, trump=Denom.find(strain))


def leaders_tricks(deal, declarer, strain):
    """For each opening lead, by its name in PBN."""
    solved = solve_board(their_deal(deal, declarer, strain))
    return {"SHDC"[card.suit] + card.rank.abbr: tricks for card, tricks in solved}
