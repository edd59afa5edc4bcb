"""A score for each action with each card. An action's name starts with what came before it."""

from selfplay.games.poker.vocabulary import CALL, RANK, Player
from selfplay.vocabulary import Terms, features, table

ACTIONS = ["check", "bet", "check check", "check bet", "bet fold", "bet call", "check bet fold", "check bet call"]


@features(once=True, action=table(RANK, ACTIONS))
def strategy(us: Player, them: Player, f: Terms) -> None:
    """
    action: The action, with this card
    """
    adds_chips = us.action == CALL if us.bets else us.action != CALL
    f.action[us.rank, 4 * us.bets + 2 * us.has_checked + adds_chips] += 1
