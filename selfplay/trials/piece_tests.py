"""Two measures of what pieces are worth, each with intervals, in log-odds of winning.

The *learned* value starts as the fall in Eval when the piece is taken off the board. The results of fresh games then
correct it and bound it: they are regressed on Eval and on the difference in the number of each piece.

The *removal test* does not use Eval's weights. It takes a few pieces from the start position, plays the game out, and
regresses the results on what was taken.
"""

import functools
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from selfplay.arena.openings import Book, Opening
from selfplay.arena.players import Player
from selfplay.arena.statistics import Estimate
from selfplay.evaluation.elo import ELO_A_LOGIT
from selfplay.evaluation.evaluator import Evaluator
from selfplay.evaluation.model import Model
from selfplay.native.build import Native, build
from selfplay.native.primitives import copy, local, struct_at, view_as
from selfplay.native.structs import Byte, Int32, Span, bytes_of, from_bytes, size_of
from selfplay.regression.rows import Samples
from selfplay.rules.contract import Game, State
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError
from selfplay.training.piece_values import piece_values
from selfplay.training.targets import Sampling, samples_from
from selfplay.trials.self_matches import SelfMatch, play_self_match
from selfplay.workers.pool import Workers

Floats = NDArray[np.float64]

_POSITIONS_A_GAME = 16
_PRIOR_VARIANCE = 25.0  # of a weight, so that a piece that was never traded gets a wide interval and no error
_DRAWS = 4000  # from the normal approximation, for the interval of a ratio
_MOST_REMOVED = 5
_LARGEST_HANDICAP = 1.5  # log-odds: a more lopsided game says little
_MOST_FAILURES = 200


@dataclass(frozen=True)
class PieceValues:
    """In log-odds."""

    names: tuple[str, ...]
    values: Floats
    covariance: Floats
    games: int

    @property
    def has_unit(self) -> bool:
        """Whether the first piece is so surely worth something, or less than nothing, that it can be the unit."""
        return bool(abs(self.values[0]) > 2.5 * np.sqrt(self.covariance[0, 0]))

    def estimates(self, in_first_piece: bool) -> dict[str, Estimate]:
        """In Elo, or in multiples of the first piece's size, so that a value below nothing stays negative."""
        draws = np.random.default_rng(0).multivariate_normal(self.values, self.covariance, _DRAWS)
        rows = np.vstack([self.values, draws])
        rows = rows / np.abs(rows[:, :1]) if in_first_piece else rows * ELO_A_LOGIT
        lows, highs = np.percentile(rows[1:], [2.5, 97.5], axis=0).tolist()
        found = zip(self.names, rows[0].tolist(), lows, highs)
        return {name: Estimate(value, min(low, value), max(high, value)) for name, value, low, high in found}


def _regress(features: Floats, scores: Floats, games: NDArray[Any]) -> tuple[Floats, Floats]:
    """Logistic weights and their sandwich covariance, in which a game's rows count as one observation."""
    rows = len(scores)
    fitted = LogisticRegression(C=_PRIOR_VARIANCE, fit_intercept=False, solver="newton-cholesky", tol=1e-8)
    fitted.fit(np.vstack([features, features]), [1] * rows + [0] * rows, np.concatenate([scores, 1 - scores]))
    expected = expit(features @ fitted.coef_[0])
    gradients = np.zeros((int(games.max()) + 1, features.shape[1]))
    np.add.at(gradients, games, features * (scores - expected)[:, None])
    prior = np.eye(features.shape[1]) / _PRIOR_VARIANCE
    inverse = np.linalg.inv(features.T @ (features * (expected * (1 - expected))[:, None]) + prior)
    return fitted.coef_[0], inverse @ (gradients.T @ gradients + prior) @ inverse


def _entries(game: Game) -> list[Callable[..., Any]]:
    assert game.pieces is not None
    own = game.state
    remove = game.pieces.remove
    state_bytes = size_of(game.state)

    def take(state: State, seat: int, kind: int, nth: int) -> bool:
        return remove(view_as(own, state), seat, kind, nth)

    def count(state: State, seat: int, kind: int) -> int:
        left = local(own)
        copy(left, view_as(own, state))
        found = 0
        while take(left, seat, kind, 0):
            found += 1
        return found

    def describe(evaluator: Evaluator, states: Span[Byte], turns: Span[Int32], kinds: int, rows: Span[float]) -> None:
        """For the mover: its lead in each kind of piece, and then Eval."""
        for index in range(len(turns)):
            state = struct_at(own, states, index * state_bytes)
            turn = turns[index]
            for kind in range(kinds):
                rows[index * (kinds + 1) + kind] = count(state, turn, kind) - count(state, 1 - turn, kind)
            rows[index * (kinds + 1) + kinds] = evaluator.evaluate(state, turn, turn)

    return [take, count, describe]


@functools.cache
def _compiled(game: Game) -> dict[str, Native]:
    return build(f"the piece tests of {game.name}", *_entries(game), checked=not game.is_built_in)


def has_piece_values(game: Game) -> bool:
    return game.is_duel and bool(game.pieces and game.pieces.names)


def _joined(parts: Sequence[Samples]) -> Samples:
    names = [field.name for field in fields(Samples)]
    return Samples(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in names})


def learned_values(model: Model, match: SelfMatch) -> PieceValues | None:
    """None if the games hold no quiet position."""
    game = model.game
    assert game.pieces is not None
    kinds = len(game.pieces.names)
    firsts = itertools.accumulate(map(len, match.batches), initial=0)
    sampling = Sampling(1.0, True, _POSITIONS_A_GAME)
    samples = _joined([samples_from(game, played, sampling, at, at) for played, at in zip(match.batches, firsts)])
    if not len(samples):
        return None
    rows = np.zeros((len(samples), kinds + 1))
    _compiled(game)["describe"](model.new_evaluator(), samples.states.ravel(), samples.turns, kinds, rows.ravel())
    weights, covariance = _regress(rows, (1 + samples.targets.astype(np.float64)) / 2, samples.games)
    mixing = np.column_stack([np.eye(kinds), list(piece_values(model, samples).values())])
    repeats = len(match.outcomes) / match.distinct
    return PieceValues(
        game.pieces.names, mixing @ weights, repeats * mixing @ covariance @ mixing.T, len(match.outcomes)
    )


def removal_test(
    player: Player, guide: PieceValues, plies: int, seed: int, seconds: float, fewest: int, workers: Workers
) -> PieceValues | None:
    """`guide` only chooses handicaps that are nearly fair. None if no piece can be taken from the start position."""
    assert player.model is not None
    game = player.model.game
    match = play_self_match(player, _handicaps(game, guide.values, plies, seed), seconds, fewest, workers)
    if not match.outcomes:
        return None
    usual = _leads(game, game.position().state)
    starts = (from_bytes(game.state, start) for played in match.batches for start in played.starts)
    leads = np.array([_leads(game, start) - usual for start in starts])
    scores = np.array([outcome.score for outcome in match.outcomes])
    tested = np.flatnonzero(leads.any(axis=0))
    weights, covariance = _regress(
        np.column_stack([leads[:, tested], np.ones(len(leads))]), scores, np.arange(len(leads))
    )
    names = tuple(guide.names[kind] for kind in tested)
    return (
        PieceValues(names, weights[:-1], covariance[:-1, :-1] * len(scores) / match.distinct, len(scores))
        if names
        else None
    )


def _counts(game: Game, state: State) -> NDArray[np.int64]:
    """[seat, kind]"""
    assert game.pieces is not None
    count = _compiled(game)["count"]
    return np.array([[count(state, seat, kind) for kind in range(len(game.pieces.names))] for seat in range(2)])


def _leads(game: Game, state: State) -> Floats:
    first, second = _counts(game, state)
    return np.array(first - second, np.float64)


def _handicaps(game: Game, values: Floats, plies: int, seed: int) -> Iterator[Opening]:
    chance = random.Random(seed)
    book = Book.read(game, None)
    failures = 0
    for index in itertools.count():
        start = from_bytes(game.state, np.frombuffer(book.opening(index, 0, seed).start, np.uint8))
        counts = _counts(game, start)
        for seat, kind in _nearly_fair_removals(counts.copy(), values, chance):
            _compiled(game)["take"](start, seat, kind, chance.randrange(counts[seat, kind]))
            counts[seat, kind] -= 1
        position = _read_afresh(Position(game, start))
        failures = 0 if position else failures + 1
        if failures > _MOST_FAILURES:
            return
        if position:
            yield Opening(bytes_of(position.state).tobytes(), plies, chance.getrandbits(62))


def _nearly_fair_removals(
    counts: NDArray[np.int64], values: Floats, chance: random.Random
) -> Sequence[tuple[int, int]]:
    """One piece of any kind, and then other kinds until the handicap is small."""
    removed: list[tuple[int, int]] = []
    handicap = 0.0
    allowed = chance.uniform(0.2, 1) * _LARGEST_HANDICAP
    while len(removed) < _MOST_REMOVED and (not removed or abs(handicap) > allowed):
        after = {(seat, kind): handicap + (2 * seat - 1) * values[kind] for seat, kind in np.argwhere(counts).tolist()}
        choices = [(seat, kind) for seat, kind in after if (1 - seat, kind) not in removed]
        choices = [
            each
            for each in choices
            if not removed or (abs(after[each]) < abs(handicap) + allowed / 2 and after[each] * handicap < handicap**2)
        ]
        if not choices:
            break
        removed.append(choice := chance.choice(choices))
        counts[choice] -= 1
        handicap = after[choice]
    return removed


def _read_afresh(position: Position) -> Position | None:
    """None if the game is over, or its reader refuses it: `pieces.remove` must drop what depended on the piece."""
    try:
        again = position.game.position(str(position)) if position.game.write_position else position
    except SelfplayError:
        return None
    return again if again.result is None else None
