"""Mixed strategies. Eval scores each action, and an action's probability is its share of the positive scores."""

from selfplay.evaluation.evaluator import Evaluator
from selfplay.evaluation.layout import Layout
from selfplay.native.build import lazily_built
from selfplay.native.random import Random
from selfplay.native.structs import Span
from selfplay.rules.contract import Moves, State
from selfplay.storage.errors import SelfplayError

PROPORTIONAL = "proportional"  # the link of a model that holds a strategy


def check_action_features(layout: Layout) -> None:
    """Raises unless these features can tell the mover's actions apart."""
    if not any("action" in group.reads for group in layout.groups):
        names = ", ".join(group.name for group in layout.groups)
        raise SelfplayError(f"a mixed strategy needs features that read us.action, and none in {names} does")
    for group in layout.groups:
        if layout.game.is_duel and not group.declared.once:
            raise SelfplayError(f"only the mover has an action to score, so give {group.name} @features(once=True)")


def find_strategy(evaluator: Evaluator, seen: State, seat: int, moves: Moves, probabilities: Span[float]) -> None:
    """`seen` is the mover's observation. If no score is positive, every move is equally likely: regret matching."""
    evaluator.fill_views(seen, seat, evaluator.views)
    total = 0.0
    for at in range(moves.count):
        evaluator.views.seats[seat].us.action = moves.items[at]
        probabilities[at] = max(evaluator.evaluate_again(seat), 0.0)
        total += probabilities[at]
    for at in range(moves.count):
        probabilities[at] = probabilities[at] / total if total > 0 else 1 / moves.count


def draw_choice(probabilities: Span[float], random: Random) -> int:
    """An index, as often as its probability says."""
    left = random.fraction()
    last_possible = 0
    for at in range(len(probabilities)):
        left -= probabilities[at]
        if left < 0:
            return at
        if probabilities[at] > 0:
            last_possible = at
    return last_possible  # Rounding has left the sum a little short of 1.


compiled_find_strategy = lazily_built("a mixed strategy", find_strategy)
