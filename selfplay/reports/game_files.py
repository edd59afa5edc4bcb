"""A run's games as PGN, or as the labelled positions that other tuners read."""

from collections.abc import Iterator

import numpy as np

from selfplay.arena.game_loop import BY_RULES
from selfplay.arena.records import PlayedGames
from selfplay.games.chess.board import Board
from selfplay.games.chess.fen import write_fens
from selfplay.games.chess.game import GAME as CHESS
from selfplay.games.chess.pgn_writer import pgn_of_moves
from selfplay.games.chess.piece_tables import CENTIPAWN_SCALE
from selfplay.native.build import lazily_built
from selfplay.native.primitives import local
from selfplay.native.structs import Span, UInt16, from_bytes
from selfplay.regression.rows import Samples
from selfplay.rules.compiled import Facts, Rules, new_moves
from selfplay.rules.contract import Game, Moves, State
from selfplay.rules.random_positions import position_from
from selfplay.rules.results import WORDS
from selfplay.storage.errors import SelfplayError
from selfplay.training.targets import Sampling, samples_from

_SUREST = 0.9999  # an expected result beyond this is written as this, some 1,700 centipawns


def _find_moves(
    rules: Rules, state: State, spare: State, legal: Moves, choices: Span[UInt16], moves: Span[int]
) -> None:
    facts = local(Facts)
    for ply in range(len(choices)):
        rules.moves(state, legal)
        if choices[ply] >= legal.count:
            raise SelfplayError("a stored game has a move that the rules do not allow")
        moves[ply] = legal.items[choices[ply]]
        rules.advance(state, moves[ply], spare, facts)
        state, spare = spare, state


_compiled_find_moves = lazily_built("the replay of games", _find_moves)


def pgn_games(played: PlayedGames, generation: int) -> Iterator[str]:
    legal = new_moves(CHESS)
    spare = Board()
    player = f"selfplay generation {generation - 1}"
    for index, start in enumerate(played.starts):
        choices = played.choices[played.plies_of(index)]
        moves = np.zeros(len(choices), np.int64)
        _compiled_find_moves()(CHESS.rules, from_bytes(Board, start), spare, legal, choices, moves)
        tags = {"Event": "selfplay training", "Round": str(generation), "White": player, "Black": player}
        tags["Result"] = WORDS[(1 + float(np.sign(played.payoffs[index, 0]))) / 2]
        tags |= {} if played.endings[index] == BY_RULES else {"Termination": "adjudication"}
        yield pgn_of_moves(from_bytes(Board, start), moves.tolist(), tags)


def _quiet_positions(game: Game, played: PlayedGames, lambda_: float) -> tuple[Samples, list[float]]:
    """All of them after the random opening, with the first player's target from -1 to 1."""
    samples = samples_from(game, played, Sampling(lambda_, True, game.max_plies), seed=0)
    return samples, (samples.targets.astype(np.float64) * (1 - 2 * samples.viewers)).tolist()


def labelled_lines(game: Game, played: PlayedGames, layout: str) -> Iterator[str]:
    """The layout is `book`, `POSITION [1.0]`; or for chess `epd`, with c9, or `bullet`, `FEN | score | 1.0`."""
    samples, outcomes = _quiet_positions(game, played, lambda_=1.0)
    texts = write_fens(samples.states) if game is CHESS else [str(position_from(game, row)) for row in samples.states]
    results = [(1 + outcome) / 2 for outcome in outcomes]
    if layout == "book":
        return (f"{text} [{result}]\n" for text, result in zip(texts, results))
    if layout == "epd":
        return (f'{text.rsplit(" ", 2)[0]} c9 "{WORDS[result]}";\n' for text, result in zip(texts, results))
    expected = np.clip(_quiet_positions(game, played, lambda_=0.0)[1], -_SUREST, _SUREST)
    scores = np.rint(2 * CENTIPAWN_SCALE * np.arctanh(expected)).astype(int).tolist()
    return (f"{text} | {score} | {result}\n" for text, score, result in zip(texts, scores, results))
