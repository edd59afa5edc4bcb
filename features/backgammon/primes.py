"""How well our points hold their last man in, or keep it on the bar."""

from selfplay.vocabulary import Squares, Terms, features, highest, only, table
from selfplay.vocabulary.backgammon import BAR, HOME, OFF, TURN, Men, escapes

BOARD = table(7)  # how many home points are made
TRAPPED = table(["1", "2", "3 or more"])


@features(
    length=table(7),
    home_points=BOARD,
    on_the_bar=table(TURN, TRAPPED, BOARD),
    blockade=table(TURN, TRAPPED),
    tight_blockade=table(TURN, TRAPPED),
    worst_blockade=TURN,
    blockade_with_time=TURN,
    attackers=table(["anchored", "loose"]),
    trapped_after_bearing_off=TURN,
)
def primes(us: Men, them: Men, f: Terms) -> None:
    """
    length: Length of the prime
    home_points: Home points made
    on_the_bar: Enemy men on the bar
    blockade: Blockade of the last man
    tight_blockade: A tight blockade
    worst_blockade: The blockade at its hardest place
    blockade_with_time: A blockade with time to hold it
    attackers: Men in the attacking zone
    trapped_after_bearing_off: A man trapped after bearing off began
    """
    if not us.in_contact:
        return
    turn = us.to_move
    last = BAR - them.rearmost
    f.length[min(longest_run(us.made & ~(only(last) - 1)), 6)] += 1
    f.home_points[us.home_points] += 1
    if them.men[BAR]:
        f.on_the_bar[turn, min(them.men[BAR], 3) - 1, us.home_points] += 1
    blockade = 1 - escapes(them.blocked, them.rearmost) / 36
    worst = worst_blockade(them)
    trapped = min(max(men_back(them), 1), 3) - 1
    f.blockade[turn, trapped] += blockade
    f.tight_blockade[turn, trapped] += worst * worst
    f.worst_blockade[turn] += worst
    f.blockade_with_time[turn] += worst * min(spare_pips(us), 60) / 30
    f.trapped_after_bearing_off[turn] += worst * them.men[OFF] / 5
    if them.rearmost > 18:
        f.attackers[not us.blocked & HOME] += men_in_the_zone(us, last) / 5


def longest_run(points: Squares) -> int:
    length = 0
    while points:
        points &= points >> 1
        length += 1
    return length


def worst_blockade(them: Men) -> float:
    """The share of rolls that are blocked, at the hardest place that their last man has to pass."""
    fewest = 36
    for point in range(max(them.rearmost - 7, 1), them.rearmost + 1):
        if point not in them.blocked:
            fewest = min(fewest, escapes(them.blocked, point))
    return 1 - fewest / 36


def men_back(them: Men) -> int:
    total = 0
    for point in them.held >> 19 << 19:
        total += them.men[point]
    return total


def spare_pips(us: Men) -> int:
    """The pips that we can play before our blockade must break, leaving our own last anchor aside."""
    total = 0
    for point in us.held >> 7 << 7:
        is_needed = point in us.made and (point <= 8 or point == highest(us.made) > 18)
        total += (us.men[point] - 2 * is_needed) * (point - 6)
    return total


def men_in_the_zone(us: Men, last: int) -> int:
    """Our men on the 11 point or nearer that have not passed their last one."""
    total = 0
    for point in us.held & (only(12) - 1) & ~(only(max(last, 2) + 1) - 1):
        total += us.men[point]
    return total
