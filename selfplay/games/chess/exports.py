"""A run's games as PGN or as the labelled positions that other tuners read, and what exported weights mean."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.arena.game_loop import BY_RULES
from selfplay.arena.records import PlayedGames
from selfplay.games.chess.board import Board
from selfplay.games.chess.fen import write_fens
from selfplay.games.chess.pgn_writer import pgn_of_moves
from selfplay.games.chess.piece_tables import CENTIPAWN_SCALE
from selfplay.native.structs import from_bytes
from selfplay.reports.game_files import GameFormat, quiet_positions
from selfplay.rules.contract import Game
from selfplay.rules.results import WORDS
from selfplay.training.targets import Sampling, samples_from

_SUREST = 0.9999  # an expected result beyond this is written as this, some 1,700 centipawns

PHASE_NOTE = (
    "Eval = (middlegame * phase + endgame * (24 - phase)) / 24, where phase counts both sides' knights and bishops "
    "as 1, rooks as 2 and queens as 4, up to 24. Squares are seen from each side's own end: for Black, use square ^ 56."
)


def training_tags(played: PlayedGames, index: int, generation: int) -> dict[str, str]:
    player = f"selfplay generation {generation - 1}"
    tags = {"Event": "selfplay training", "Round": str(generation), "White": player, "Black": player}
    tags["Result"] = WORDS[(1 + float(np.sign(played.payoffs[index, 0]))) / 2]
    return tags if played.endings[index] == BY_RULES else tags | {"Termination": "adjudication"}


def _pgn_games(game: Game, played: PlayedGames, generation: int) -> Iterator[str]:
    for index, start in enumerate(played.starts):
        tags = training_tags(played, index, generation)
        yield pgn_of_moves(from_bytes(Board, start), played.moves_of(game, index), tags)


def _book_lines(game: Game, played: PlayedGames, generation: int) -> Iterator[str]:
    states, results = quiet_positions(game, played)
    return (f"{fen} [{result}]\n" for fen, result in zip(write_fens(states), results))


def _epd_lines(game: Game, played: PlayedGames, generation: int) -> Iterator[str]:
    states, results = quiet_positions(game, played)
    return (f'{fen.rsplit(" ", 2)[0]} c9 "{WORDS[result]}";\n' for fen, result in zip(write_fens(states), results))


def _bullet_lines(game: Game, played: PlayedGames, generation: int) -> Iterator[str]:
    """`FEN | score | result`, both from White's side. A position that was not searched is left out."""
    states, results = quiet_positions(game, played)
    expected = np.clip(_at_quiet_positions(game, played, played.values), -_SUREST, _SUREST)
    scores = np.rint(2 * CENTIPAWN_SCALE * np.arctanh(expected)).astype(int).tolist()
    lines = (f"{fen} | {score} | {result}\n" for fen, score, result in zip(write_fens(states), scores, results))
    return itertools.compress(lines, _at_quiet_positions(game, played, ~np.isnan(played.values)) != 0)


def _at_quiet_positions(game: Game, played: PlayedGames, values: NDArray[Any]) -> NDArray[np.float64]:
    """Picks from a value for each ply and seat, and turns it to White's side."""
    batch = dataclasses.replace(played, values=values.astype(np.float16))
    samples = samples_from(game, batch, Sampling(0.0, True, game.max_plies), seed=0)
    return samples.targets.astype(np.float64) * (1 - 2 * samples.viewers)


GAME_FORMATS = {
    "pgn": GameFormat(".pgn", _pgn_games),
    "book": GameFormat(".book", _book_lines),
    "epd": GameFormat(".epd", _epd_lines),
    "bullet": GameFormat(".txt", _bullet_lines),
}
