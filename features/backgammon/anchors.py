"""Our men at the back: the points they hold in the opponent's half, and how far they have to come."""

from selfplay.vocabulary import COUNT, Terms, features, highest, lowest, only, table
from selfplay.vocabulary.backgammon import BAR, HOME, OFF, Men

ANCHORS = table(["18", "19", "20", "21", "22", "23", "24"])
LEAD = table(["behind", "ahead"])


@features(
    best=table(LEAD, ANCHORS),
    second=COUNT,
    men_back=table(["anchored", "loose"], 7),
    loose_against=table(7),
    last_man=table(LEAD, 26),
    points_to_clear=table(["outside", "at home"], 7),
    gaps=COUNT,
    odd_at_the_rear=COUNT,
    dead_men=COUNT,
    off_under_fire=table(["loose", "anchored", "on the bar"]),
)
def anchors(us: Men, them: Men, f: Terms) -> None:
    """
    best: The best anchor
    second: A second anchor
    men_back: Men still at the back
    loose_against: Back men with no anchor
    last_man: Where the last man stands
    points_to_clear: Points still to clear
    gaps: Gaps between the points to clear
    odd_at_the_rear: An odd man on the rearmost point
    dead_men: Men buried on the lowest points
    off_under_fire: Men borne off against contact
    """
    if not us.in_contact:
        return
    held = us.made >> 18
    is_ahead = us.pips < them.pips
    back = 0
    for point in us.held >> 18 << 18:
        back += us.men[point]
    if held:
        f.best[is_ahead, lowest(held)] += 1
        f.second += len(held) > 1
    else:
        f.loose_against[them.home_points] += min(back, 3)
    f.men_back[not held, min(back, 6)] += 1
    f.last_man[is_ahead, us.rearmost] += 1
    f.dead_men += (max(us.men[1] - 2, 0) + max(us.men[2] - 2, 0)) * (back > 0)
    if not back:
        coming_home(us, them, f)


def coming_home(us: Men, them: Men, f: Terms) -> None:
    """With no man left at the back, all that matters is to clear our points without leaving a shot."""
    behind = ~(only(BAR - them.rearmost + 1) - 1)
    exposed = us.made & behind
    f.points_to_clear[not us.held & ~HOME, min(len(exposed), 6)] += 1
    if exposed:
        f.gaps += highest(exposed) - lowest(exposed) + 1 - len(exposed)
        f.odd_at_the_rear += us.men[highest(exposed)] & 1
    f.off_under_fire[2 if them.men[BAR] else int(bool(us.blocked & HOME))] += us.men[OFF] / 5
