"""What a feature must gain to be worth having. Costs come from a fixed model, so that a seed determines the choice."""

from collections.abc import Sequence

from selfplay.discovery.feature import EACH, SIZE, Feature
from selfplay.discovery.language import AND, NOT, Expression
from selfplay.discovery.residuals import Residuals

# Gains and prices are shares of the model's squared error.
_PRICE_OF_A_TERM = 2e-4  # for the reader's attention
_PRICE_OF_A_WEIGHT = 6e-6
_PRICE_OF_A_NODE = 0.06  # of the time that one takes: halving the speed loses about as much Elo as this gains
_DISCOUNT_A_PART = 0.95

# Time is counted in machine operations.
_A_NODE = 3000  # without Eval
_AN_ENTRY = 12  # of those that a position has in the model
_A_TERM = 6
_A_LOOP = 50  # for the branch that ends it, which is hard to predict
_A_SQUARE = 10  # of a loop
_A_DISTANCE = 12
_MOST_FOR_A_SET = 10  # Other features will want a declared set too, so none of them pays for all of it.
_POSITIONS_FOR_SIZES = 500


def discount(feature: Feature) -> float:
    """A factor for its gain, so that the simplest of near-equal forms wins."""
    parts = [part for part in feature.counted.walk() if part.name not in (AND, NOT)]
    nested = sum(any(operand.operands for operand in part.operands) for part in parts)  # These are the hardest to read.
    return _DISCOUNT_A_PART ** (len(parts) + 2 * nested + 2 * len(feature.indices))


class Prices:
    def __init__(self, residuals: Residuals, found: Sequence[Feature]) -> None:
        positions = residuals.positions
        self._language = positions.language
        self._some = positions.part(slice(None, None, len(positions) // _POSITIONS_FOR_SIZES + 1))
        self._phases = len(residuals.by_phase)
        self._an_operation = _PRICE_OF_A_NODE / (_A_NODE + _AN_ENTRY * residuals.entries_a_position)
        self._parts = {feature: feature.parts() for feature in found}

    def weights(self, feature: Feature) -> int:
        return feature.entries * self._phases

    def of(self, feature: Feature, replacing: Feature | None = None) -> float:
        """The parts that it shares with features found earlier are free."""
        shared = (parts for other, parts in self._parts.items() if other not in (feature, replacing))
        operations = (
            _A_TERM + self._loop(feature) + sum(map(self._operations, sorted(feature.parts().difference(*shared))))
        )
        return _PRICE_OF_A_TERM + _PRICE_OF_A_WEIGHT * self.weights(feature) + 2 * self._an_operation * operations

    def _operations(self, part: Expression) -> float:
        if declared := self._language.set_named.get(part.name):
            return min(declared.cost, _MOST_FOR_A_SET)
        operator = self._language.operator_named.get(part.name)
        return operator.cost if operator else max(len(part.operands) - 1, 0)

    def _loop(self, feature: Feature) -> float:
        for index in feature.indices:
            if index.kind == EACH:
                return _A_LOOP + 4 * _A_SQUARE
            if index.kind != SIZE:
                a_square = _A_SQUARE + _A_DISTANCE * bool(self._language.index_named[index.kind].centre)
                return _A_LOOP + a_square * float(self._some.sizes(feature.counted).mean())
        return 3 * len(feature.indices)
