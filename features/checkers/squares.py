"""Where each piece stands."""

from selfplay.vocabulary import Terms, features, tapered
from selfplay.vocabulary.checkers import SQUARES, Team


@features(man=tapered(SQUARES), king=tapered(SQUARES))
def squares(us: Team, them: Team, f: Terms) -> None:
    """
    man: Where the men stand
    king: Where the kings stand
    """
    for square in us.men:
        f.man[square] += 1
    for square in us.kings:
        f.king[square] += 1
