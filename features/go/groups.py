"""Life and death: our groups and the points that they hold, by their eyes and their room to make more."""

from selfplay.vocabulary import Terms, features, table, tapered
from selfplay.vocabulary.go import Stones

TURN = ["waiting", "to move"]
BY_EYES = tapered(table(TURN, ["no eye", "one eye", "two eyes"], 9))  # The last index is the eye space.


@features(group=BY_EYES, points=BY_EYES, room=tapered(table(TURN, 10)))
def life_and_death(us: Stones, them: Stones, f: Terms) -> None:
    """
    group: Groups, by their eyes
    points: Points held, by their groups' eyes
    room: Room to make eyes
    """
    for nth in range(us.groups):
        group = us.group(nth)
        space = min(group.eye_space, 8)
        f.group[us.to_move, group.eyes, space] += 1
        f.points[us.to_move, group.eyes, space] += group.stones + group.territory
        if group.eyes < 2:
            f.room[us.to_move, min(group.territory, 9)] += 1
