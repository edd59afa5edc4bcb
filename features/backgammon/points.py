"""Where our men stand: how many are on each point, and how many are off."""

from selfplay.vocabulary import COUNT, Terms, features, table, tapered
from selfplay.vocabulary.backgammon import BAR, OFF, Men

POINTS = table([str(point) for point in range(1, 25)])


@features(
    blot=tapered(POINTS),
    made=tapered(POINTS),
    spare=tapered(POINTS),
    stacked=tapered(POINTS),
    off=tapered(table(16)),
    to_roll=tapered(COUNT),
)
def points(us: Men, them: Men, f: Terms) -> None:
    """
    blot: Where the blots stand
    made: Points made
    spare: Spare men
    stacked: Stacked men
    off: Men borne off
    to_roll: Being on roll
    """
    for point in us.held & ~us.made:
        if point != BAR:
            f.blot[point - 1] += 1
    for point in us.made:
        f.made[point - 1] += 1
        f.spare[point - 1] += us.men[point] > 2
        f.stacked[point - 1] += max(us.men[point] - 3, 0)
    f.off[us.men[OFF]] += 1
    f.to_roll += us.to_move
