"""The classic positional terms: guard the back row, hold the centre, and advance."""

from selfplay.vocabulary import COUNT, Squares, Terms, features, tapered
from selfplay.vocabulary.checkers import Team, row

BACK_ROW = Squares(0xFF)
CENTRE = Squares(0x00003C3C3C3C0000)  # c3 to f6
TERM = tapered(COUNT)


@features(back_row=TERM, centre_man=TERM, centre_king=TERM, advancement=TERM)
def position(us: Team, them: Team, f: Terms) -> None:
    """
    back_row: Men guarding the back row
    centre_man: Men in the centre
    centre_king: Kings in the centre
    advancement: How far the men have advanced
    """
    f.back_row += len(us.men & BACK_ROW) if them.men else 0
    f.centre_man += len(us.men & CENTRE)
    f.centre_king += len(us.kings & CENTRE)
    rows = 0
    for square in us.men:
        rows += row(square)
    f.advancement += rows
