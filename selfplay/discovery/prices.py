"""What a feature must gain to be worth having. Costs come from a fixed model, so that a seed determines the choice."""

from collections.abc import Sequence

from selfplay.discovery.feature import Feature, operations
from selfplay.discovery.game_language import language_of
from selfplay.discovery.language import AND, NOT
from selfplay.evaluation.model import Model

# Gains and prices are shares of the model's squared error.
_PRICE_OF_A_TERM = 2e-4  # for the reader's attention
_PRICE_OF_A_WEIGHT = 6e-6
_PRICE_OF_A_NODE = 0.04  # of the time that one takes: halving the speed loses about as much Elo as this gains
_DISCOUNT_A_PART = 0.95
_OPERATIONS_A_NODE = 3000  # for both seats; Eval aside
_OPERATIONS_A_COUNT = 12  # for each entry that a position has in the model


def discount(feature: Feature) -> float:
    """A factor for its gain, so that the simplest of near-equal forms wins."""
    parts = [part for part in feature.counted.walk() if part.name not in (AND, NOT)]
    nested = sum(any(operand.operands for operand in part.operands) for part in parts)  # These are the hardest to read.
    return _DISCOUNT_A_PART ** (len(parts) + 2 * nested + 2 * len(feature.indices))


class Prices:
    def __init__(self, model: Model, entries_a_position: float, found: Sequence[Feature]) -> None:
        self._language = language_of(model.game)
        self._phases = len(model.layout.phases)
        self._an_operation = 2 * _PRICE_OF_A_NODE / (_OPERATIONS_A_NODE + _OPERATIONS_A_COUNT * entries_a_position)
        self._found = found

    def weights(self, feature: Feature) -> int:
        return feature.entries * self._phases

    def of(self, feature: Feature) -> float:
        """The parts that it shares with features found earlier are free."""
        shared = {part for other in self._found if other is not feature for part in other.parts()}
        time = self._an_operation * operations(self._language, feature, shared)
        return _PRICE_OF_A_TERM + _PRICE_OF_A_WEIGHT * self.weights(feature) + time
