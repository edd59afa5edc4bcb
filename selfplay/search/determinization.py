"""A Searcher for hidden information: it samples deals that agree with what the mover has seen, and searches each.

It is given only the observation, so the true deal is out of its reach. The move with the best average is chosen.
"""

import math

from selfplay.native.primitives import clear, local, view_as
from selfplay.native.random import Random, mix
from selfplay.native.structs import Span
from selfplay.rules.contract import CHANCE, Moves, State
from selfplay.search.expected_value import ExpectedValueSearch
from selfplay.search.move_lists import list_root_moves
from selfplay.search.searcher import Searcher
from selfplay.storage.errors import SelfplayError


class Determinization(ExpectedValueSearch):
    observation: State
    viewer: int
    deal_seed: int  # Every iteration searches the same deals.
    legal: Moves  # in the deal being searched
    legal_hash: int  # of those in the first deal
    averages: Span[float]  # [move][seat]

    def averages_of(self, at: int) -> Span[float]:
        return self.averages[at * self.rules.players : (at + 1) * self.rules.players]

    def deal(self, number: int) -> int:
        """Puts a sampled position at the root. Gives a hash of its mover and its set of legal moves."""
        root = self.frames[0]
        random = local(Random)
        random.seed(self.deal_seed + number)
        self.rules.duplicate(self.observation, root.state)
        self.rules.sample(root.state, self.viewer, random)
        self.rules.inspect(root.state, root)
        self.keys[self.earlier_keys] = root.key
        self.rules.moves(root.state, self.legal)
        total = root.mover
        for move in self.legal.items[: self.legal.count]:
            total += mix(move)
        return total


def begin(searcher: Searcher) -> None:
    search = view_as(Determinization, searcher)
    search.rules.duplicate(search.frames[0].state, search.observation)
    search.viewer = search.frames[0].turn
    search.deal_seed = search.random.bits()
    search.legal_hash = search.deal(0)
    list_root_moves(search)


def deepen(searcher: Searcher) -> bool:
    search = view_as(Determinization, searcher)
    search.met_horizon = False
    clear(search.averages)
    for number in range(search.constants.deals):
        legal_hash = search.deal(number)
        if search.frames[0].mover == CHANCE:
            search.value_of(search, 0, search.depth + 1, search.viewer, -math.inf)
            _add_to_average(search, 0, search.values_at(0))
        elif legal_hash == search.legal_hash and search.legal.count > 0:
            _search_each_move(search, search.depth + 1)
        else:
            raise SelfplayError("the mover's legal moves must not depend on what is hidden from the mover")
        if search.is_stopped:
            return False
    _choose(search)
    search.depth += 1
    return not search.is_settled() and search.may_deepen(1.0)


def _search_each_move(search: Determinization, depth: int) -> None:
    """An average needs exact values, so no move is searched against another's bound."""
    root = search.frames[0]
    for at in range(root.moves.count):
        if search.must_stop():
            return
        root.played_kind = root.moves.items[at]
        search.advance(0, root.moves.items[at])
        search.value_of(search, 1, depth - 1, search.viewer, -math.inf)
        _add_to_average(search, at, search.values_at(1))


def _add_to_average(search: Determinization, at: int, values: Span[float]) -> None:
    averages = search.averages_of(at)
    for seat in range(len(values)):
        averages[seat] += values[seat] / search.constants.deals


def _choose(search: Determinization) -> None:
    """The line is one move long, as what follows differs from deal to deal."""
    root = search.frames[0]
    best = 0
    if root.mover != CHANCE:
        for at in range(root.moves.count):
            if search.averages_of(at)[search.viewer] > search.averages_of(best)[search.viewer]:
                best = at
        search.best_move = search.best_line[0] = root.moves.items[best]
        search.best_line_length = 1
    search.publish(search.averages_of(best))
