"""Our chains and their stones, by how many liberties they have and whose turn it is."""

from selfplay.vocabulary import Terms, features, table, tapered
from selfplay.vocabulary.go import Stones

TURN = ["waiting", "to move"]
BY_LIBERTIES = tapered(table(TURN, ["1", "2", "3", "4", "5", "6+"]))


@features(
    chain=BY_LIBERTIES,
    stones=BY_LIBERTIES,
    # For a chain that is short of liberties: their number, then the ways out beyond them.
    outlets=table(TURN, ["1", "2", "3"], 7, ["one stone", "more"]),
    two_in_atari=table(TURN),
)
def chains_by_liberties(us: Stones, them: Stones, f: Terms) -> None:
    """
    chain: Chains, by their liberties
    stones: Stones, by their liberties
    outlets: Ways out for chains short of liberties
    two_in_atari: Two chains in atari
    """
    in_atari = 0
    for nth in range(us.chains):
        chain = us.chain(nth)
        level = min(chain.liberties, 6) - 1
        f.chain[us.to_move, level] += 1
        f.stones[us.to_move, level] += chain.stones
        if chain.liberties <= 3:
            f.outlets[us.to_move, level, min(chain.outlets, 6), chain.stones > 1] += 1
        in_atari += chain.liberties == 1
    f.two_in_atari[us.to_move] += in_atari > 1
