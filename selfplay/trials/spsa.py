"""Tunes the search's constants by SPSA: simultaneous perturbation stochastic approximation (Spall, 1992).

Each round moves every constant up or down at random, and plays that model against the one moved the opposite way. The
constants then take a small step towards the winner's.
"""

import dataclasses
import itertools
import math
from collections.abc import Generator, Iterable

import numpy as np
from numpy.typing import NDArray

from selfplay.arena.batches import Batch, play_batch
from selfplay.arena.match import Match
from selfplay.arena.players import Player
from selfplay.evaluation.search_constants import CONSTANTS
from selfplay.native.random import derive_seed
from selfplay.native.stopping import Stop
from selfplay.rules.contract import Game
from selfplay.search.setup import suits_alpha_beta
from selfplay.search.techniques import chosen_techniques
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.workers.pool import Workers

Vector = NDArray[np.float64]

_PERTURBATION = 1 / 6  # of a constant's range
# A round's step, in perturbations for each game of its lead, is _RATE / sqrt(rounds + _WARM_UP). A constant that does
# not matter then wanders by about a tenth of its range in some thousands of rounds.
_RATE = 0.25
_WARM_UP = 50
_ROUNDS_AT_ONCE = 32  # They start from the same point, so the result does not depend on the number of workers.


def tunable_constants(game: Game, wanted: Iterable[str] = ()) -> list[str]:
    """Those that the game's search reads; if any are `wanted`, only these."""
    searches = ["alpha-beta"] if suits_alpha_beta(game) else ["expected value"] + ["sampled deals"] * bool(game.observe)
    techniques = chosen_techniques(game, (), plain=False)
    used = [
        name
        for name, constant in CONSTANTS.items()
        if constant.search in searches and (constant.technique is None or getattr(techniques, constant.technique))
    ]
    if not used:
        raise SelfplayError(f"the search of {game.name} has no constant to tune, as it prunes nothing")
    names = [name.strip().lower().replace("-", "_") for name in wanted]
    for name in names:
        if name not in used:
            raise SelfplayError(unknown(f"constant of the search of {game.name}:", name, used))
    return [name for name in used if name in names or not names]


class Spsa:
    """The optimiser alone. It knows of games only the lead of one set of constants over another."""

    def __init__(self, start: dict[str, int], seed: int) -> None:
        self._names = list(start)
        self._least = np.array([CONSTANTS[name].least for name in start], float)
        self._most = np.array([CONSTANTS[name].most for name in start], float)
        self._reach = _PERTURBATION * (self._most - self._least)
        self._random = np.random.default_rng(seed)
        self._path = [np.array(list(start.values()), float)]

    @property
    def rounds(self) -> int:
        return len(self._path) - 1

    @property
    def constants(self) -> dict[str, int]:
        """The mean of the path's second half, which is less noisy than its end."""
        return self._rounded(np.mean(self._path[len(self._path) // 2 :], axis=0))

    def new_perturbation(self) -> Vector:
        perturbation: Vector = self._reach * self._random.choice((-1, 1), len(self._reach))
        return perturbation

    def moved_by(self, perturbation: Vector) -> dict[str, int]:
        return self._rounded(self._path[-1] + perturbation)

    def update(self, perturbation: Vector, lead: int) -> None:
        """`lead` is the wins less the losses of this perturbation against its opposite."""
        step = _RATE / math.sqrt(self.rounds + _WARM_UP) * lead * perturbation
        self._path.append(np.clip(self._path[-1] + step, self._least, self._most))

    def _rounded(self, point: Vector) -> dict[str, int]:
        return dict(zip(self._names, map(round, np.clip(point, self._least, self._most).tolist())))


def play_rounds(spsa: Spsa, template: Match, workers: Workers) -> Generator[None, None, None]:
    """Yields after each round's update, without end. The template gives the player, the openings and the seed."""
    numbers = itertools.count()
    while True:
        perturbations = [spsa.new_perturbation() for _ in range(_ROUNDS_AT_ONCE)]
        rounds = [_round(spsa, template, perturbation, next(numbers)) for perturbation in perturbations]
        with workers.map(_lead, rounds) as leads:
            for perturbation, lead in zip(perturbations, leads):
                spsa.update(perturbation, lead)
                yield


def with_constants(player: Player, constants: dict[str, int]) -> Player:
    assert player.model is not None
    return dataclasses.replace(player, model=player.model.with_search(constants))


def _round(spsa: Spsa, template: Match, perturbation: Vector, number: int) -> Batch:
    one, other = (with_constants(template.players[0], spsa.moved_by(sign * perturbation)) for sign in (1, -1))
    seed = derive_seed(template.seed, number, 1)
    return next(dataclasses.replace(template, players=(one, other), games=1, seed=seed).batches())


def _lead(batch: Batch, stop: Stop) -> int:
    """The first player's wins less its losses. Among several players, a win is a payoff above the others' mean."""
    lead = 0
    for pairing, payoffs in zip(batch.pairings, play_batch(batch, stop).payoffs):
        is_first = np.array(pairing.seating) == 0
        lead += int(np.sign(payoffs[is_first].mean() - payoffs[~is_first].mean()))
    return lead
