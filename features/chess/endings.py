"""Endgame knowledge: whether a passed pawn can run, leads that do not win, and driving a bare king to the edge."""

from selfplay.vocabulary import COUNT, Squares, Terms, features, only, table, tapered
from selfplay.vocabulary.chess import LIGHT_SQUARES, RANKS, Army, beside, distance, file, in_front, rank

BY_RANK = tapered(RANKS)
ADVANCED = Squares(0x00FFFFFFFF000000)
LEAD = table(8)  # in pawns, by the textbook's count; the last entry is that much or more


@features(
    passer_blocked=BY_RANK,
    passer_safe_step=BY_RANK,
    passer_free_path=BY_RANK,
    passer_rook_behind=tapered(COUNT),
    unstoppable=COUNT,
    lead_without_pawns=LEAD,
    lead_with_one_pawn=LEAD,
    lead_in_pawn_ending=LEAD,
    lead_in_rook_ending=LEAD,
    lead_with_opposite_bishops=LEAD,
    lead=tapered(LEAD),
    knight_with_pawns=tapered(COUNT),
    rook_with_pawns=tapered(COUNT),
    hunted_king_from_edge=table(7),
    hunting_king_distance=table(8),
)
def endings(us: Army, them: Army, f: Terms) -> None:
    """
    passer_blocked: Blocked passed pawns
    passer_safe_step: Passed pawns that can step safely
    passer_free_path: Passed pawns with a free path
    passer_rook_behind: Rook behind a passed pawn
    unstoppable: Pawns that the king cannot catch
    lead_without_pawns: A lead with no pawns
    lead_with_one_pawn: A lead with one pawn
    lead_in_pawn_ending: A lead in a pawn ending
    lead_in_rook_ending: A lead in a rook ending
    lead_with_opposite_bishops: A lead with opposite bishops
    lead: Being ahead in material
    knight_with_pawns: Knights, by the number of pawns
    rook_with_pawns: Rooks, by the number of pawns
    hunted_king_from_edge: The hunted king's distance from the edge
    hunting_king_distance: The hunting king's closeness
    """
    passers(us, them, f)
    f.knight_with_pawns += len(us.knights) * (len(us.pawns) - 5)
    f.rook_with_pawns += len(us.rooks) * (len(us.pawns) - 5)
    lead = force(us) + len(us.pawns) - force(them) - len(them.pawns)
    if lead > 0:
        kind_of_lead(us, them, f, min(lead, 7))
    if lead > 3 and not them.pawns and force(them) <= 5:
        f.hunted_king_from_edge[from_edge(file(them.king)) + from_edge(rank(them.king))] += 1
        f.hunting_king_distance[distance(us.king, them.king)] += 1


def force(army: Army) -> int:
    """Used only to tell kinds of ending apart; the weights are learned."""
    return 3 * len(army.knights | army.bishops) + 5 * len(army.rooks) + 9 * len(army.queens)


def from_edge(line: int) -> int:
    return min(line, 7 - line)


def passers(us: Army, them: Army, f: Terms) -> None:
    stopped = (them.pawns | beside(them.pawns) | us.pawns) >> 8
    for places in (8, 16, 32):
        stopped |= stopped >> places
    for square in us.pawns & ADVANCED & ~stopped:
        step = only(square) << 8
        path = in_front(square)
        f.passer_blocked[rank(square)] += bool(step & us.occupied)
        f.passer_safe_step[rank(square)] += not step & (us.occupied | them.attacks & ~us.attacks)
        f.passer_free_path[rank(square)] += not path & (them.pieces | them.attacks)
        f.passer_rook_behind += bool(us.rooks & in_front(file(square)) & ~path) or file(square) in us.rooks
        if not force(them) and not path & us.pieces:
            f.unstoppable += distance(them.king, 56 + file(square)) - them.to_move > 7 - rank(square)


def kind_of_lead(us: Army, them: Army, f: Terms, lead: int) -> None:
    f.lead[lead] += 1
    if not us.pawns:
        f.lead_without_pawns[lead] += 1
    elif len(us.pawns) == 1:
        f.lead_with_one_pawn[lead] += 1
    if force(us) != force(them):
        return
    if force(us) == 0:
        f.lead_in_pawn_ending[lead] += 1
    elif force(us) == 5:
        f.lead_in_rook_ending[lead] += 1
    elif force(us) == 3 and us.bishops and them.bishops:
        f.lead_with_opposite_bishops[lead] += len((us.bishops | them.bishops) & LIGHT_SQUARES) == 1
