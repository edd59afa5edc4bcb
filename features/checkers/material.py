"""How many men and kings we have, and what a lead is worth as the board empties."""

from selfplay.vocabulary import COUNT, Terms, features, table, tapered
from selfplay.vocabulary.checkers import Team


@features(man=tapered(COUNT), king=tapered(COUNT), first_king=tapered(COUNT), lead=table(["1", "2", "3+"], 12))
def material(us: Team, them: Team, f: Terms) -> None:
    """
    man: Number of men
    king: Number of kings
    first_king: Having the only king
    lead: Being ahead in pieces
    """
    f.man += len(us.men)
    f.king += len(us.kings)
    f.first_king += bool(us.kings) and not them.kings  # we have a king, and they have none
    lead = len(us.pieces) - len(them.pieces)
    if lead > 0:
        f.lead[min(lead, 3) - 1, len(them.pieces)] += 1
