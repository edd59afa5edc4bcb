"""A run's games as labelled positions, and in the formats that their game adds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from selfplay.arena.records import PlayedGames
from selfplay.rules.contract import Game
from selfplay.rules.random_positions import States, position_from
from selfplay.storage.errors import SelfplayError
from selfplay.training.targets import Sampling, samples_from


@dataclass(frozen=True)
class GameFormat:
    suffix: str
    write: Callable[[Game, PlayedGames, int], Iterator[str]]  # (game, a batch, its generation)


def game_formats(game: Game) -> dict[str, GameFormat]:
    """By name."""
    return {"book": GameFormat(".book", _book_lines)} | game.part("exports.GAME_FORMATS", dict[str, GameFormat]())


def quiet_positions(game: Game, played: PlayedGames) -> tuple[States, list[float]]:
    """All of them after the random opening, with the first player's result from 0 to 1."""
    samples = samples_from(game, played, Sampling(1.0, True, game.max_plies), seed=0)
    return samples.states, ((1 + samples.targets.astype(np.float64) * (1 - 2 * samples.viewers)) / 2).tolist()


def _book_lines(game: Game, played: PlayedGames, generation: int) -> Iterator[str]:
    if not game.is_duel or game.write_position is None:
        raise SelfplayError("labelled positions need a game of two opposed players, whose positions have a text")
    return (f"{position_from(game, state)} [{result}]\n" for state, result in zip(*quiet_positions(game, played)))
