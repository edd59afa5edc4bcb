"""The beam search for sets of squares whose size predicts a model's errors."""

import itertools
import random
from collections.abc import Iterator, Sequence

import numpy as np

from selfplay.discovery.feature import Feature
from selfplay.discovery.language import Expression, Language, intersection
from selfplay.discovery.positions import TURN_SETS, Floats, Positions
from selfplay.discovery.prices import discount
from selfplay.discovery.residuals import Residuals, squared_norms
from selfplay.discovery.scan import narrowing_gains
from selfplay.workers.pool import Workers

_MOST_LITERALS = 4
_MOST_ATOMS = 420
_FEWEST_DRAWN_ATOMS = 100
_BEAM = 20
_REVISITED = 16  # of the sets of earlier features, whole or less a literal
_PROPOSALS = 80  # at each depth, each with its complement too
_PROPOSALS_A_PARENT = 6
_SURVIVORS = 60  # of each depth
_POSITIONS_FOR_SAMENESS = 1500
_OVERLAP = 0.8  # how much of a chosen candidate is taken out of those that compete with it


def subjects(language: Language) -> list[Expression]:
    """The declared sets that are worth counting. Theirs would only repeat ours, as both seats are counted."""
    return [Expression(one.name) for one in language.sets if one.noun and not one.name.startswith("their_")]


def atoms(positions: Positions, found: Sequence[Feature], rng: random.Random) -> list[Expression]:
    """The sets to intersect: the declared ones, each operator on the pieces, and a random draw of deeper ones."""
    language = positions.language
    declared = [Expression(one.name) for one in language.sets]
    changing = [one for one in declared if not language.is_region(one)]
    pieces = [one for one in changing if language.set_named[one.name].is_pieces]
    shallow = [Expression(operator.name, (one,)) for operator in language.operators for one in pieces]
    earlier = [feature.counted for feature in found if feature.counted.name not in language.number_named]
    in_use = [part for one in earlier for part in one.walk() if part.name in language.operator_named]

    short = [one for one in earlier if len(list(one.walk())) <= 6]

    def drawn() -> Iterator[Expression]:
        for _ in range(2 * _MOST_ATOMS):
            other = rng.choice(declared if rng.random() < 0.7 else shallow or declared)
            narrowed = rng.choice(pieces) & (other if rng.random() < 0.6 else ~other)
            operand = rng.choice(rng.choice([changing, shallow or changing, [narrowed], [narrowed], short or changing]))
            is_of_pieces = (
                operand.literals[0] in pieces
            )  # A far-reaching operator on a large set gives the whole board.
            operators = [one for one in language.operators if is_of_pieces or not one.is_far_reaching]
            yield from (Expression(one.name, (operand,)) for one in rng.sample(operators, min(len(operators), 1)))

    some = positions.part(slice(None, None, len(positions) // _POSITIONS_FOR_SAMENESS + 1))
    shape = some.squares(changing[0]).words.shape
    seen = {np.zeros(shape, np.uint64).tobytes()}

    def is_new(atom: Expression) -> bool:
        key = np.broadcast_to(some.squares(atom).words, shape).tobytes()
        is_seen = key in seen
        seen.add(key)
        return not is_seen

    kept = list(filter(is_new, [*declared, *TURN_SETS[: 1 + language.seats_differ], *shallow, *in_use]))
    return kept + list(itertools.islice(filter(is_new, drawn()), max(_MOST_ATOMS - len(kept), _FEWEST_DRAWN_ATOMS)))


def promising_sets(
    residuals: Residuals, found: Sequence[Feature], count: int, rng: random.Random, workers: Workers
) -> list[Expression]:
    """So many sets, which predict the errors in the searched games and differ from each other."""
    language = residuals.positions.language
    others = atoms(residuals.positions, found, rng)
    earlier = [one.counted for one in found if len(one.counted.literals) > 1]
    shortened = [less for one in earlier for less in (one, *one.less_one_literal())]
    beam = list(dict.fromkeys([*subjects(language), *rng.sample(shortened, min(len(shortened), _REVISITED))]))
    discounts = np.array([discount(Feature(one)) for one in others])
    judge = _Judge(residuals)
    survivors = judge.best(beam, _SURVIVORS)
    for _ in range(_MOST_LITERALS - 1):
        if not (parents := [one for one in beam if len(one.literals) < _MOST_LITERALS]):
            break
        gains = narrowing_gains(residuals, parents, others, workers) * discounts
        best = judge.best(_proposals(parents, others, gains), _SURVIVORS)
        beam = judge.varied(best, _BEAM)
        survivors |= best
    return [judge.simplified(one) for one in judge.varied(survivors, count)]


def _proposals(parents: Sequence[Expression], others: Sequence[Expression], gains: np.ndarray) -> list[Expression]:
    pairs = [
        (-row[other], parent, int(other))
        for parent, row in enumerate(gains)
        for other in np.argsort(-row, kind="stable")[:_PROPOSALS_A_PARENT]
        if row[other] > 0
    ]
    best = ((parents[parent], others[other]) for _, parent, other in sorted(pairs)[:_PROPOSALS])
    return [parent & literal for parent, other in best for literal in (other, ~other)]


class _Judge:
    """Gives a set one column, of the part of its size that the model's terms leave out, in the searched games."""

    def __init__(self, residuals: Residuals) -> None:
        searched = slice(residuals.searched)
        self._positions = residuals.positions.part(searched)
        self._by_phase = residuals.by_phase[:, searched]
        self._errors = residuals.unexplained[searched]
        self._basis = np.ascontiguousarray(residuals.basis[:, searched])
        self._share = residuals.searched / len(residuals.errors)
        self._ridge = 3 * float(np.mean(residuals.scales**2))

    def _columns(self, sets: Sequence[Expression]) -> Floats:
        """Scaled so that a column's product with the errors, squared, is its gain less the discount for its size."""
        columns = np.empty((len(sets), len(self._errors)), np.float32)
        for column, one in zip(columns, sets):
            by_phase = self._positions.net(self._positions.sizes(one)) * self._by_phase
            gram = by_phase @ by_phase.T + self._ridge * np.eye(len(by_phase), dtype=np.float32)
            weights = np.linalg.solve(gram, by_phase @ self._errors)
            column[:] = weights / (np.abs(weights).max() + 1e-30) @ by_phase
        columns -= columns @ self._basis.T / self._share @ self._basis
        factors = np.sqrt([discount(Feature(one)) for one in sets] / (squared_norms(columns) + self._ridge))
        return columns * factors[:, None].astype(np.float32)

    def best(self, sets: Sequence[Expression], count: int) -> dict[Expression, Floats]:
        distinct = list({frozenset(one.literals): one for one in reversed(sets)}.values())
        columns = self._columns(distinct)
        order = np.argsort(-np.abs(columns @ self._errors), kind="stable")[:count]
        return {distinct[at]: columns[at].copy() for at in order}

    def varied(self, candidates: dict[Expression, Floats], count: int) -> list[Expression]:
        """The best, then the best of what that leaves, and so on."""
        sets = list(candidates)
        if not sets:
            return []
        columns = np.stack(list(candidates.values()))
        gram = (columns @ columns.T).astype(np.float64)
        products = (columns @ self._errors).astype(np.float64)
        chosen: list[int] = []
        for _ in range(min(count, len(sets))):
            scores = np.abs(products)
            scores[chosen] = -1
            chosen.append(best := int(scores.argmax()))
            overlap = _OVERLAP * gram[best] / (gram[best, best] + 1e-12)
            products = products - overlap * products[best]
            gram = gram - np.outer(overlap, gram[best])
        return [sets[at] for at in chosen]

    def simplified(self, expression: Expression) -> Expression:
        """Less each literal that does not pay for itself, and those for the turn and seat, which tables do better."""
        while (best := next(iter(self.best([expression, *expression.less_one_literal()], 1)))) != expression:
            expression = best
        return intersection(one for one in expression.literals if one not in TURN_SETS and ~one not in TURN_SETS)
