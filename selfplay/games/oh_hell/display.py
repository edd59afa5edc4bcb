"""What is on an Oh Hell table, in plain Python, and a drawing of it for a terminal.

Both show all that the state holds. To show one seat's view, give them the state of `position.seen_by(seat)`.
"""

from dataclasses import dataclass

from selfplay.games.oh_hell.deal import DEALT, PLAYERS, Deal
from selfplay.games.oh_hell.notation import seats_in_play
from selfplay.rules.cards import CARD_NAMES, in_order, suit_name

SEAT_NAMES = ("West", "North", "East")

Trick = tuple[tuple[int, str], ...]  # each card in the order of play, with the seat that played it


@dataclass(frozen=True)
class Scene:
    """The first four fields have an entry for each seat."""

    hands: tuple[tuple[str, ...], ...]  # the cards that are face up, by suit and from the highest
    face_down: tuple[int, ...]
    bids: tuple[int | None, ...]
    won: tuple[int, ...]
    turned_up: str | None  # Its suit is trumps.
    trick: Trick
    last_trick: Trick
    turn: int | None  # None during the deal and at the end


def scene_of(deal: Deal) -> Scene:
    played = [int(card) for card in deal.played[: deal.played_count]]
    cards = tuple((seat, CARD_NAMES[card]) for seat, card in zip(seats_in_play(played, deal.turned_up), played))
    finished = len(cards) - len(cards) % PLAYERS
    is_dealt = deal.dealt_count > DEALT
    return Scene(
        hands=tuple(tuple(CARD_NAMES[card] for card in in_order(hand)) for hand in deal.hands),
        face_down=tuple(map(int, deal.face_down)),
        bids=tuple(int(bid) if seat < deal.bid_count else None for seat, bid in enumerate(deal.bids)),
        won=tuple(map(int, deal.won)),
        turned_up=CARD_NAMES[deal.turned_up] if is_dealt else None,
        trick=cards[finished:],
        last_trick=cards[:finished][-PLAYERS:],
        turn=deal.turn if is_dealt and finished < DEALT else None,
    )


def draw(deal: Deal) -> str:
    scene = scene_of(deal)
    trumps = f"Trumps: {suit_name(scene.turned_up)} ({scene.turned_up} is turned up)" if scene.turned_up else ""
    lines = [trumps or "Dealing", "", "         bid won  hand"]
    for seat, name in enumerate(SEAT_NAMES):
        bid = "-" if scene.bids[seat] is None else scene.bids[seat]
        hand = " ".join([*scene.hands[seat], *["??"] * scene.face_down[seat]])
        lines.append(f"{'>' if seat == scene.turn else ' '} {name:<6} {bid:>3} {scene.won[seat]:>3}  {hand}".rstrip())
    tricks = [
        (title, trick) for title, trick in (("Last trick", scene.last_trick), ("This trick", scene.trick)) if trick
    ]
    lines += [""] * bool(tricks)
    lines += [f"{title}: " + ", ".join(f"{SEAT_NAMES[seat]} {card}" for seat, card in trick) for title, trick in tricks]
    return "\n".join(lines)
