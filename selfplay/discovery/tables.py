"""The forms that a set can take as a feature: a plain count, or a table with one or two indices."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from selfplay.discovery.feature import EACH, SIZE, Feature, Index
from selfplay.discovery.language import SEAT, Expression
from selfplay.discovery.positions import Floats, Positions
from selfplay.discovery.prices import Prices, discount
from selfplay.discovery.residuals import Residuals, orthonormal
from selfplay.native.stopping import Stop

_LONGEST_SIZE_INDEX = 12
_LONGEST_CONDITION = 3
_MOST_ENTRIES = 24
_CONDITIONS_TRIED = 3
_NEAREST_TERMS = 10
_KEPT_FORMS = 3
_RIDGE = 3.0  # as if so many more positions, with no error, had each entry
_SMOOTHING = 30.0  # likewise, for the difference between neighbouring entries


@dataclass(frozen=True)
class Fitted:
    """A feature with weights from the searched games."""

    feature: Feature
    column: Floats  # its part of Eval in all positions, scaled
    worth: float  # the gain that it is expected to bring in new games, less its price
    chance: float  # the gain that so many weights would show by chance, in all the games


def size_index(kind: str, sizes: Floats, longest: int, of: Expression | None = None) -> Index:
    """One that is just long enough for these sizes, with steps only if the usual ones need them."""
    usual, largest = np.quantile(sizes.ravel()[:: sizes.size // 20_000 + 1], [0.5, 0.995])
    step = 1 if usual < longest / 2 else int(largest) // longest + 1
    return Index(kind, min(max(int(largest), 1) // step + 1, longest), of, step)


def conditions(positions: Positions) -> list[Index]:
    """The indices that depend on the position alone."""
    language = positions.language
    names = [one.name for one in language.sets if one.is_pieces]
    names += [
        one.name
        for one in language.number_named.values()
        if one.is_whole and (language.seats_differ or one is not SEAT)
    ]
    indices = {of: size_index(SIZE, positions.sizes(of), _LONGEST_CONDITION, of) for of in map(Expression, names)}
    return [index for of, index in indices.items() if np.ptp(index.entries(positions.sizes(of))) > 0]


def _own_indices(positions: Positions, counted: Expression) -> Iterator[Index]:
    language = positions.language
    number = language.number_named.get(counted.name)
    if counted.name != "to_move" and (number is None or number.is_whole):
        yield size_index(SIZE, positions.sizes(counted), _LONGEST_SIZE_INDEX)
    if number is None:
        yield from (Index(index.name, index.size) for index in language.indices)
        subject = language.set_named.get(counted.literals[0].name)
        if subject and subject.each:
            yield size_index(EACH, next(positions.reaches(counted))[0], _LONGEST_SIZE_INDEX + 4)


def best_forms(residuals: Residuals, prices: Prices, outer: list[Index], counted: Expression, _: Stop) -> list[Fitted]:
    """The plain count, and the few tables that promise the most. `outer` are the conditions."""
    fitter = _FormFitter(residuals, prices, counted)
    plain = fitter.fit()
    own = sorted((fitter.fit(index) for index in _own_indices(residuals.positions, counted)), key=_worst_last)
    usable = [index for index in outer if index.of != counted]
    conditional = sorted(map(fitter.fit, fitter.likeliest(usable)), key=_worst_last)
    by_side = [index for index in usable if index.of and index.of.name in ("to_move", "seat")]
    firsts = dict.fromkeys([*(one.feature.indices[0] for one in conditional[:1]), *by_side])
    pairs = [(first, one.feature.indices[0]) for one in own[:2] for first in firsts]
    both = [fitter.fit(*pair) for pair in pairs if pair[0].length * pair[1].length <= _MOST_ENTRIES]
    return [plain, *sorted([*own, *conditional, *both], key=_worst_last)[: _KEPT_FORMS - 1]]


def _worst_last(fitted: Fitted) -> float:
    return -fitted.worth


class _FormFitter:
    """Fits the forms of one set, beside those of the model's terms that are most like its size."""

    def __init__(self, residuals: Residuals, prices: Prices, counted: Expression) -> None:
        self._residuals = residuals
        self._prices = prices
        self._counted = counted
        self._positions = residuals.positions.remembering(counted)
        self._searched = searched = slice(residuals.searched)
        self._sizes = self._positions.sizes(counted)
        plain = (self._positions.net(self._sizes) * residuals.scales)[searched]
        likeness = np.abs(residuals.terms[:, searched] @ plain) / (residuals.term_norms + 1e-20)
        self._nearest = orthonormal(residuals.terms[np.argsort(-likeness, kind="stable")[:_NEAREST_TERMS], searched])
        self._unit = float(np.mean(residuals.scales**2))

    def likeliest(self, indices: list[Index]) -> list[Index]:
        """The conditions along which the weight of the plain count would change the most."""
        residuals = self._residuals

        def score(index: Index) -> float:
            assert index.of is not None
            entries = index.entries(residuals.positions.sizes(index.of))
            centred = entries - np.vdot(entries, self._sizes) / (self._sizes.sum() + 1e-9)
            column = (self._positions.net(centred * self._sizes) * residuals.scales)[self._searched]
            return float((column @ residuals.unexplained[self._searched]) ** 2 / (column @ column + self._unit))

        return sorted(indices, key=score, reverse=True)[:_CONDITIONS_TRIED]

    def fit(self, *indices: Index) -> Fitted:
        residuals = self._residuals
        feature = Feature(self._counted, indices)
        values = self._positions.values(feature)
        phases = len(residuals.by_phase)
        columns = (values[:, None, self._searched] * residuals.by_phase[:, self._searched]).reshape(
            len(values) * phases, -1
        )
        known = columns @ self._nearest.T
        gram = (columns @ columns.T - known @ known.T).astype(np.float64)
        gradient = columns @ residuals.unexplained[self._searched]
        inverse = np.linalg.inv(gram + self._unit * _penalty(feature, phases) + np.diag(1e-4 * gram.diagonal().clip(0)))
        weights = inverse @ gradient
        chance = residuals.chance_gain * np.trace(inverse @ gram)
        gain = (weights @ gradient - chance) / residuals.total * len(residuals.errors) / residuals.searched
        worth = float(gain) * discount(feature) - self._prices.of(feature)
        by_phase = weights.reshape(-1, phases).T.astype(np.float32) @ values
        return Fitted(feature, np.sum(by_phase * residuals.by_phase, axis=0), worth, float(chance) / residuals.total)


def _penalty(feature: Feature, phases: int) -> np.ndarray:
    """The Hessian of a ridge, and of smoothing along the last index and between phases."""

    def differences(length: int) -> np.ndarray:
        steps = np.diff(np.eye(length), axis=0)
        return steps.T @ steps

    last = feature.indices[-1].length if feature.indices else 1
    along = np.kron(np.kron(np.eye(feature.entries // last), differences(last)), np.eye(phases))
    between = np.kron(np.eye(feature.entries), differences(phases))
    return _RIDGE * np.eye(len(along)) + _SMOOTHING * (along + between / 3)
