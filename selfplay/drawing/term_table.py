"""Eval's terms for a person: in plain words, in a named unit, and with the places that each one counts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from selfplay.drawing.narration import expectation
from selfplay.drawing.renderer import Renderer
from selfplay.evaluation.model import Model
from selfplay.evaluation.units import unit_of
from selfplay.rules.position import Position
from selfplay.search.explanation import TermValue, largest_terms
from selfplay.storage.errors import SelfplayError


@dataclass(frozen=True)
class TermRow:
    title: str
    name: str  # as the model's file has it; "" for the row of smaller terms
    value: float
    places: Sequence[str] = ()


@dataclass(frozen=True)
class TermTable:
    rows: list[TermRow]
    total: float
    caption: str  # the unit, and what the total is worth


def term_table(
    model: Model, terms: Sequence[TermValue], count: int, places: Mapping[str, list[str]] | None = None
) -> TermTable:
    """The `count` largest terms, and as many more as keep the rest from being the largest row."""
    unit = unit_of(model)
    rows = [
        TermRow(model.layout.title(term.name), term.name, term.value * unit.factor, (places or {}).get(term.name, ()))
        if term.name in model.layout.terms
        else TermRow(term.name, "", term.value * unit.factor)
        for term in largest_terms(terms, count)
    ]
    total = sum(term.value for term in terms)
    worth = expectation(model.expected(total), model.link)
    is_payoff = model.expected(1.0) == unit.factor
    return TermTable(rows, total * unit.factor, f"In {unit.name}." if is_payoff else f"Worth {worth}. In {unit}.")


def counted_places(model: Model, position: Position, renderer: Renderer, viewer: int) -> dict[str, list[str]]:
    """For each term, the places of the pieces that it counts: those without which a side has less of it.

    A table such as a pattern counts one entry or another whatever is there. For it, these are the pieces without which
    its value would change most. Either way this runs the term's own definition, so it serves any feature.
    """
    turn = position.facts.turn
    whole = _tallies(model, position, turn, viewer)
    lessening = defaultdict[str, list[str]](list)
    changing = defaultdict[str, dict[str, float]](lambda: defaultdict(float))
    for place in renderer.places():
        fewer = renderer.without(position, place)
        try:
            tallies = _tallies(model, fewer, turn, viewer) if fewer else whole
        except SelfplayError:  # A feature need not bear a position that play cannot reach.
            continue
        for (name, seat), before in whole.items():
            after = tallies.get((name, seat), _Tally({}))
            if after.size < before.size - 1e-9:
                lessening[name].append(place)
            elif after.counts != before.counts:
                changing[name][place] += abs(after.value - before.value)
    largest = {
        name: [at for at, size in sizes.items() if 2 * size > max(sizes.values())] for name, sizes in changing.items()
    }
    return largest | {name: list(dict.fromkeys(places)) for name, places in lessening.items()}


@dataclass
class _Tally:
    """What one term counts for one seat."""

    counts: dict[int, float]  # by slot
    value: float = 0.0

    @property
    def size(self) -> float:
        return sum(map(abs, self.counts.values()))


def _tallies(model: Model, position: Position, turn: int, viewer: int) -> dict[tuple[str, int], _Tally]:
    tallies: dict[tuple[str, int], _Tally] = {}
    for seat in range(2) if model.game.is_duel else [viewer]:
        listed = model.listed(position.state, turn, seat, own_only=True)
        for slot, count, weight in zip(listed.slots.tolist(), listed.counts.tolist(), listed.weights.tolist()):
            tally = tallies.setdefault((model.layout.term_of(slot).name, seat), _Tally({}))
            tally.counts[slot] = count
            tally.value += count * weight
    return tallies
