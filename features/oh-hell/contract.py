"""The chance of making the bid exactly, by the tricks that are needed, expected, certain and left."""

from selfplay.vocabulary import COUNT, Terms, features, table
from selfplay.vocabulary.oh_hell import NO_BID, Hand, above, expected_tricks, trick_chance

NEEDS = table(["none", "one", "two", "more"])
SURPLUS = table(["-2", "-1.5", "-1", "-0.5", "0", "+0.5", "+1", "+1.5", "+2"])  # tricks expected less tricks needed
LEFT = table(["1", "2", "3 or 4", "5 or more"])
PLACE = table(["first", "second", "third"])


@features(
    surplus=table(NEEDS, LEFT, SURPLUS),
    left=table(NEEDS, 8),
    place=table(NEEDS, LEFT, PLACE),
    bidding=table(NEEDS, ["under", "level", "over"]),
    rivals_ducking=table(NEEDS, 3),
    only_masters=LEFT,
    lost=table(8),
    waiting=COUNT,
)
def contract(us: Hand, them: Hand, f: Terms) -> None:
    """The unfinished trick is counted both ways, each by its chance.

    surplus: Tricks expected against tricks needed
    left: Tricks needed, by cards left
    place: Place in the order of play
    bidding: Whether the table has overbid or underbid
    rivals_ducking: Rivals who want no more tricks
    only_masters: Needing only the master trumps
    lost: A bid that can no longer be made
    waiting: Waiting to bid
    """
    if us.bid == NO_BID:
        f.waiting += us.place
        return
    chance = trick_chance(us)
    has_played = us.place < us.cards_on_table
    expected = expected_tricks(us) - chance
    if chance > 0:
        outlook(us, f, chance, us.bid - us.won - 1, expected, 0)
    if chance < 1:
        outlook(us, f, 1 - chance, us.bid - us.won, expected, 1 if has_played else us.place)


def outlook(us: Hand, f: Terms, share: float, needed: int, expected: float, place: int) -> None:
    """`needed` and `expected` are from the cards in our hand."""
    held = len(us.cards)
    masters = master_trumps(us)
    if not masters <= needed <= held:
        f.lost[held] += share
        return
    needs = min(needed, 3)
    left = (held > 1) + (held > 2) + (held > 4)
    f.left[needs, held] += share
    if held == 0:
        return
    steps = 2 * min(max(expected - needed, -2.0), 2.0) + 4
    step = min(int(steps), 7)
    f.surplus[needs, left, step] += share * (step + 1 - steps)
    f.surplus[needs, left, step + 1] += share * (steps - step)
    f.place[needs, left, place] += share
    f.only_masters[left] += share * (0 < masters == needed)
    wanted = us.bid - us.won + max(us.left_needs, 0) + max(us.right_needs, 0)
    f.bidding[needs, (wanted >= us.tricks_left) + (wanted > us.tricks_left)] += share
    f.rivals_ducking[needs, (us.left_needs == 0) + (us.right_needs == 0)] += share


def master_trumps(us: Hand) -> int:
    """Our trumps that nothing can beat, each of which must take a trick."""
    against = us.left | us.right
    count = 0
    for card in us.cards & us.trumps:
        count += not against & above(card) and (not us.playable or not us.led or card in us.beating)
    return count
