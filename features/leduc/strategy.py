"""A score for each action, by the ranks in sight and the betting. Suits do not matter, so they share their weights."""

from selfplay.games.poker.vocabulary import CALL, RAISE, RANK, Player
from selfplay.vocabulary import Terms, features, table

# An action's name starts with what came before it in the round.
OPENING = ["check", "bet", "bet fold", "bet call", "bet raise", "bet raise fold", "bet raise call"]
ACTIONS = [*OPENING, *(f"check {name}" for name in OPENING)]
FIRST_ROUNDS = ["check check", "bet call", "check bet call", "bet raise call", "check bet raise call"]
WITHOUT_A_CHECK = len(OPENING)


@features(
    once=True,
    first_round=table(RANK, ACTIONS),
    second_round=table(FIRST_ROUNDS, RANK, ["lower", "higher", "pair"], ACTIONS),
)
def strategy(us: Player, them: Player, f: Terms) -> None:
    """
    first_round: The action, with this card
    second_round: The action, with this card and this board
    """
    action = int(us.action == RAISE) if us.bets == 0 else 2 + us.action if us.bets == 1 else 5 + (us.action == CALL)
    action += WITHOUT_A_CHECK * us.has_checked
    if us.has_board:
        f.second_round[us.first_round, us.board, us.strength, action] += 1
    else:
        f.first_round[us.rank, action] += 1
