"""A hand of poker as one seat's features see it."""

from selfplay.games.poker.hand import BOARD, CALL, RAISE, RANKS, Hand, has_pair, rank_of
from selfplay.rules.contract import Side, View


class Player(Side):
    """One seat's card, and the betting so far."""

    rank: int  # of our card: 0 for a jack, 1 for a queen and 2 for a king
    has_board: bool  # whether the second round's card is face up
    board: int  # its rank
    strength: int  # with that card: 2 for a pair, or else 1 for the higher of the two other ranks and 0 for the lower
    bets: int  # in this round, raises included
    has_checked: bool  # whether this round began with a check
    first_round: int  # how it went: 0 for two checks, then bet, check and bet, raise, and check, bet and raise
    stake: int  # our chips in the pot


def describe(hand: Hand, seat: int, side: Player) -> None:
    side.rank = rank_of(hand, seat)
    side.has_board = hand.dealt > BOARD
    side.board = rank_of(hand, BOARD)
    side.strength = 2 if has_pair(hand, seat) else int(side.rank > RANKS - side.rank - side.board)
    side.bets = hand.bets
    side.has_checked = hand.action_count > hand.first_round_length and hand.actions[hand.first_round_length] == CALL
    first_bets = 0
    for action in hand.actions[: hand.first_round_length]:
        first_bets += action == RAISE
    side.first_round = 2 * first_bets - (hand.actions[0] == RAISE) if first_bets else 0
    side.stake = hand.stakes[seat]


VIEW = View(side=Player, describe=describe)
