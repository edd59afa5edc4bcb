"""What a search found, as its caller gets it."""

from dataclasses import dataclass

import numpy as np

from selfplay.evaluation.model import Model
from selfplay.rules.position import Position
from selfplay.search.searcher import Searcher

WIN = 1_000_000  # the score of a won game, less one for each ply to it


@dataclass(frozen=True)
class Line:
    """One move, and where it leads. Its fields are as in `Analysis`."""

    move: str | None
    score: float
    mate: int | None
    line: tuple[str, ...]
    expected: float


@dataclass(frozen=True)
class Analysis:
    """What a search found, from the view of the side to move."""

    move: str | None  # None if the game is over, or chance is to move
    score: float  # in the model's units; for a certain result, near ±1,000,000 or, in a game for points, the points
    mate: int | None  # moves to a certain ending, negative when losing
    depth: int
    nodes: int
    seconds: float
    line: tuple[str, ...]  # the moves that it expects
    expected: float  # as `Model.expected` gives it
    lines: tuple[Line, ...] = ()  # as many of the best moves as were asked for, the best first


def line_of(model: Model, position: Position, searcher: Searcher) -> Line:
    moves = tuple(position.line_text(np.asarray(searcher.best_line)[: searcher.best_line_length].tolist()))
    score = searcher.score + 0.0
    mate = None
    if plies := searcher.plies_to_ending:
        mate = (plies + 1) // 2 * (1 if score > 0 else -1)
        score = _score_of_ending(position, score, plies)
    result = float(searcher.expected[position.facts.turn])
    expected = (1 + result) / 2 if searcher.is_logistic else result
    if searcher.scale != model.scale and mate is None:  # The search has inferred a scale of its own.
        expected = model.expected(score)
    return Line(moves[0] if moves else None, score, mate, moves, expected)


def _score_of_ending(position: Position, payoff: float, plies: int) -> float:
    return payoff if position.game.is_for_points else float(np.sign(payoff)) * (WIN - plies)


def analysis_of_ending(model: Model, position: Position, payoff: float) -> Analysis:
    expected = (1 + float(np.sign(payoff))) / 2 if model.link == "logistic" else payoff
    return Analysis(None, _score_of_ending(position, payoff, 0), 0 if payoff else None, 0, 0, 0.0, (), expected)
