"""Poker as text. A position is all that has happened, with `?` for a hidden card: `Ks ? bet call Jh check`."""

from selfplay.games.poker.hand import BOARD, CALL, FIRST_CARD, FOLD, HIDDEN, RAISE, Hand
from selfplay.native.structs import bytes_of, from_bytes
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError, quoted

_FACE_DOWN = "?"


def card_name(hand: Hand, card: int) -> str:
    if card == HIDDEN:
        return _FACE_DOWN
    return "JQK"[card] if hand.rounds == 1 else "JQK"[card // 2] + "sh"[card % 2]


def _action_name(action: int, follows_a_bet: bool) -> str:
    return ("fold", "call", "raise")[action] if follows_a_bet else "bet" if action == RAISE else "check"


def move_text(hand: Hand, move: int) -> str:
    return card_name(hand, move - FIRST_CARD) if move >= FIRST_CARD else _action_name(move, hand.bets > 0)


def read_move(hand: Hand, text: str) -> int | None:
    """OpenSpiel's words: pass and bet in Kuhn poker, and fold, call and raise in Leduc."""
    in_kuhn = {"pass": FOLD, "bet": CALL} if hand.bets else {"pass": CALL}
    return (in_kuhn if hand.rounds == 1 else {"call": CALL, "raise": RAISE}).get(text.lower())


def betting(hand: Hand) -> list[list[str]]:
    """The actions of each round that has begun. The first seat acts first in each."""
    actions = [int(action) for action in hand.actions[: hand.action_count]]
    cut = hand.first_round_length
    rounds = [actions[:cut], actions[cut:]] if cut else [actions]
    return [[_action_name(action, RAISE in one[:at]) for at, action in enumerate(one)] for one in rounds]


def _card_names(hand: Hand) -> list[str]:
    return [card_name(hand, int(card)) for card in hand.cards[: hand.dealt]]


def write_position(hand: Hand) -> str:
    cards = _card_names(hand)
    first, second = [*betting(hand), []][:2]
    return " ".join([*cards[:BOARD], *first, *cards[BOARD:], *second])


def read_position(game: Game, text: str) -> Hand:
    position = game.position()
    for word in text.replace(",", " ").split():
        if word == _FACE_DOWN and position.mover is None:
            hand = from_bytes(Hand, bytes_of(position.state))
            if hand.dealt == BOARD or HIDDEN in hand.cards:
                raise SelfplayError("only one player's card can be hidden")
            hand.cards[hand.dealt] = HIDDEN
            hand.dealt += 1
            position = Position(game, hand)
        else:
            position = position.play(word)
    assert isinstance(position.state, Hand)
    if position.state.is_over and not position.state.has_folded and HIDDEN in position.state.cards:
        raise SelfplayError(f"both cards are shown at a showdown, so {quoted(_FACE_DOWN)} cannot stand for one")
    return position.state


def draw(hand: Hand) -> str:
    """For a terminal. It shows all that the state holds, so give it that of `position.seen_by(seat)`."""
    cards = [*_card_names(hand), "-", "-", "-"]
    lines = [f"Player {seat + 1}: {cards[seat]:<2}  staked {hand.stakes[seat]}" for seat in range(2)]
    lines += [f"Board:    {cards[BOARD]}"] * (hand.rounds > 1)
    lines += [f"Round {number}:  {', '.join(actions)}" for number, actions in enumerate(betting(hand), 1) if actions]
    return "\n".join(lines)
