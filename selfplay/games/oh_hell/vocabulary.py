"""The names for writing Oh Hell features. `Hand` lists what `us` has; Eval is the points that `us` can expect."""

from selfplay.evaluation import vocabulary
from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.evaluation.vocabulary import Squares, only
from selfplay.games.oh_hell.deal import NO_BID
from selfplay.games.oh_hell.view import Hand
from selfplay.rules.cards import above, suit_of


def below(card: int) -> Squares:
    """The lower cards of the same suit."""
    return suit_of(card) & (only(card) - 1)


def can_be_ruffed(us: Hand, card: int) -> bool:
    """Whether an opponent with a trump runs out of this side suit before the card's turn comes."""
    suit = suit_of(card)
    rounds = len(us.cards & above(card))
    by_left = len(us.left & suit) <= rounds and bool(us.left & us.trumps)
    return by_left or (len(us.right & suit) <= rounds and bool(us.right & us.trumps))


def card_chance(us: Hand, card: int) -> float:
    """A card player's estimate of the chance that one of our cards takes a trick."""
    higher = len((us.left | us.right) & above(card))
    is_guarded = len(us.cards & below(card)) >= higher
    if card in us.trumps:
        outlasts = len(us.cards & above(card)) >= max(len(us.left & us.trumps), len(us.right & us.trumps))
        return 1.0 if higher == 0 else 0.8 if outlasts or is_guarded else 0.45
    chance = 0.7 if higher == 0 else 0.05 if higher > 1 else 0.3 if is_guarded else 0.15
    return 0.4 * chance if can_be_ruffed(us, card) else chance


def trick_chance(us: Hand) -> float:
    """How likely our card on the table is to win. An opponent who can beat it will, unless the bid is just made."""
    if not us.is_winning:
        return 0.0
    by_left = _chance_to_duck(us, us.left, us.left_needs) if us.place == us.cards_on_table - 1 else 1.0
    by_right = _chance_to_duck(us, us.right, us.right_needs) if us.place == 0 else 1.0
    return by_left * by_right


def _chance_to_duck(us: Hand, cards: Squares, needs: int) -> float:
    playable = cards & us.led if cards & us.led else cards
    if not playable & us.beating:
        return 1.0
    return 0.0 if not playable & ~us.beating else 0.9 if needs == 0 else 0.2


def expected_tricks(us: Hand) -> float:
    """How many more tricks we should take, counting the unfinished one."""
    total = trick_chance(us)
    for card in us.cards:
        total += card_chance(us, card)
    return min(total, us.tricks_left)


__all__ = ["NO_BID", "Hand", "above", "below", "can_be_ruffed", "expected_tricks", "suit_of", "trick_chance"]
__all__ += vocabulary.__all__
