"""Mixed strategies. Eval scores each action, and an action's probability is its share of the positive scores."""

from selfplay.evaluation.evaluator import Evaluator
from selfplay.native.build import lazily_built
from selfplay.native.random import Random
from selfplay.native.structs import Span
from selfplay.rules.contract import Moves, State

PROPORTIONAL = "proportional"  # the link of a model that holds a strategy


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
