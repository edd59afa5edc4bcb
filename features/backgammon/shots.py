"""Our chances to hit their blots, and what a hit would be worth. Chances are shares of the 36 rolls."""

from selfplay.vocabulary import Squares, Terms, features, highest, only, table
from selfplay.vocabulary.backgammon import BAR, HOME, OFF, TURN, Men, escapes

BOARD = table(7)  # how many home points are made


@features(
    hit=table(TURN, BOARD),
    hit_against=table(TURN, BOARD),
    hit_two=TURN,
    pips_won=TURN,
    loose_hit=TURN,
    hit_and_contain=TURN,
    hit_from_behind=TURN,
    hit_with_more_blots=TURN,
    hit_with_blots_at_home=TURN,
    hit_after_bearing_off=TURN,
    blots=table(TURN, BOARD),
    stuck=TURN,
)
def shots(us: Men, them: Men, f: Terms) -> None:
    """
    hit: Chance to hit, by one's own board
    hit_against: Chance to hit, by the enemy's board
    hit_two: Chance to hit two men
    pips_won: Pips that a hit would gain
    loose_hit: Chance to hit only in the home board
    hit_and_contain: Chance to hit and contain the man
    hit_from_behind: Chance to hit when behind in the race
    hit_with_more_blots: Chance to hit with more blots about
    hit_with_blots_at_home: Chance to hit with own blots at home
    hit_after_bearing_off: Chance to hit after bearing off began
    blots: Blots within reach
    stuck: Chance of having no move
    """
    if not us.in_contact:
        return
    turn = us.to_move
    targets = us.targets & (only(us.rearmost) - 1)
    f.blots[turn, us.home_points] += len(targets)
    hit, hit_two, loose, pips_won, stuck = count_shots(us, targets)
    f.stuck[turn] += stuck
    if hit:
        f.hit[turn, us.home_points] += hit
        f.hit_against[turn, them.home_points] += hit
        f.hit_two[turn] += hit_two
        f.pips_won[turn] += pips_won / 10
        f.loose_hit[turn] += loose
        f.hit_and_contain[turn] += hit * (1 - min(escapes(them.blocked, BAR), escapes(them.blocked, 22)) / 36)
        f.hit_from_behind[turn] += hit * min(max(us.pips - them.pips, -40), 80) / 40
        f.hit_with_more_blots[turn] += hit * (len(us.targets) - 1)
        f.hit_with_blots_at_home[turn] += hit * len(us.held & ~us.made & HOME)
        f.hit_after_bearing_off[turn] += hit * them.men[OFF] / 5


def count_shots(us: Men, targets: Squares) -> tuple[float, float, float, float, float]:
    """The chance to hit, to have two men to hit, and to hit only at home; the pips won; and the chance of no move."""
    hit = hit_two = loose = pips_won = stuck = 0
    for high in range(1, 7):
        for low in range(1, high + 1):
            reached = reach_of_double(us, high) if high == low else reach(us, high, low)
            hits = reached & targets
            ways = 1 if high == low else 2
            hit += ways * bool(hits)
            hit_two += ways * (len(hits) > 1)
            loose += ways * (bool(hits) and not hits & ~HOME)
            pips_won += ways * max(highest(hits), 0)
            stuck += ways * (not reached)
    return hit / 36, hit_two / 36, loose / 36, pips_won / 36, stuck / 36


def step(us: Men, men: Squares, die: int) -> Squares:
    return men >> die & ~us.blocked


def reach(us: Men, high: int, low: int) -> Squares:
    """The points that our men can land on with two different dice."""
    first = only(BAR) if us.men[BAR] else us.held
    by_high, by_low = step(us, first, high), step(us, first, low)
    reached = by_high | by_low
    if us.men[BAR] < 2:
        others = us.held & ~only(BAR)
        reached |= step(us, by_high | others, low) if by_high else Squares(0)
        reached |= step(us, by_low | others, high) if by_low else Squares(0)
    return reached


def reach_of_double(us: Men, die: int) -> Squares:
    reached = step(us, us.held & only(BAR), die)
    if reached or not us.men[BAR]:
        for _ in range(4 - us.men[BAR]):
            reached |= step(us, reached | us.held, die)
    return reached
