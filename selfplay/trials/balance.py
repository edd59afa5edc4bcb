"""How a game plays at several strengths: who wins, how long it takes, and what its pieces are worth."""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scipy.stats import norm

from selfplay.arena.match import Match, play_match
from selfplay.arena.openings import Book
from selfplay.arena.players import Player
from selfplay.arena.results import MatchResult
from selfplay.arena.statistics import Z_95, Estimate, score_of
from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.rules.contract import Game
from selfplay.search.engine import Engine
from selfplay.search.limit import Limit
from selfplay.search.setup import suits_alpha_beta
from selfplay.trials.piece_tests import PieceValues, has_piece_values, learned_values, removal_test
from selfplay.trials.self_matches import SelfMatch, play_self_match
from selfplay.workers.pool import Workers

TRAINING_SHARE = 0.45  # of a game's time
# The rest is shared out in these proportions.
_LEVEL_SHARES = (5, 14, 16)
_DEEPER_SHARE = 3  # for each step between levels
_REMOVAL_SHARE = 14
_SOLVING_SHARE = 1
_NODE_STEP = 4  # from one level to the next
_FEWEST_GAMES = 16
_FEWEST_GAMES_FOR_VALUES = 200
_FEWEST_SOLVING_NODES = 100_000
_OPENING_PLIES = 2
_DOMINANT_LEAD = 0.05  # of score, over the second-best first move
_LOPSIDED = 0.85


@dataclass(frozen=True)
class Level:
    """The model against itself at one limit."""

    limit: Limit
    games: int
    distinct_games: int
    figures: dict[str, Estimate]  # first_player_score, draws, plies and branching
    endings: dict[str, Estimate]
    values: PieceValues | None
    over_previous: MatchResult | None  # against the level before

    @property
    def deeper_score(self) -> Estimate:
        """In that match."""
        assert self.over_previous is not None
        return Estimate(
            self.over_previous.score, score_of(self.over_previous.elo_low), score_of(self.over_previous.elo_high)
        )


@dataclass(frozen=True)
class GameBalance:
    name: str
    model: Model
    opening_plies: int
    levels: Sequence[Level]  # from the weakest
    removal: PieceValues | None
    first_moves: dict[str, Estimate]  # the first player's score after each, the best first
    flags: Sequence[str]

    @property
    def strongest(self) -> Level:
        return self.levels[-1]

    @property
    def valued(self) -> Level:
        """The level whose piece values are quoted, and at which the removal test is played. It has more games."""
        return self.levels[_valued_level(self.levels)]

    @property
    def piece_unit(self) -> str:
        values = self.valued.values
        return values.names[0] if values and values.has_unit else "Elo"

    def in_unit(self, values: PieceValues | None) -> dict[str, Estimate]:
        if values is None or self.piece_unit not in ("Elo", values.names[0]):
            return {}
        return values.estimates(in_first_piece=self.piece_unit != "Elo")

    @property
    def piece_values(self) -> dict[str, Estimate]:
        return self.in_unit(self.valued.values)

    @property
    def removal_values(self) -> dict[str, Estimate]:
        return self.in_unit(self.removal)

    @property
    def agreement(self) -> dict[str, bool]:
        """Whether the two intervals of each piece overlap."""
        learned = self.piece_values
        tested = self.removal_values.items()
        return {name: one.low <= learned[name].high and learned[name].low <= one.high for name, one in tested}


def _valued_level(levels: Sequence[object]) -> int:
    return max(len(levels) - 2, 0)


def nodes_for(core_seconds: float) -> int:
    """The strongest level's nodes a move, at which a game like chess gets several hundred games in this time."""
    return 1 << min(max(round(math.log2(2 * core_seconds)), 8), 20)


def _limits(game: Game, nodes: int) -> list[Limit]:
    if suits_alpha_beta(game):
        return [Limit(nodes=nodes // _NODE_STEP**below) for below in (2, 1, 0)]
    depth = game.recipe.depth or 1
    return [Limit(depth=each) for each in range(max(depth - 1, 1), depth + 2)]


def measure_balance(
    name: str,
    model: Model,
    seconds: float,
    nodes: int,
    seed: int,
    workers: Workers,
    report: Callable[[float, str], object],
    games: int = 0,
) -> GameBalance:
    """The middle level has at least `games`, and the rest in proportion, so a budget can be in games alone."""
    game = model.game
    players = [Player(str(limit), limit, model) for limit in _limits(game, nodes)]
    level_shares = _LEVEL_SHARES[-len(players) :]
    has_values = has_piece_values(game)
    total = sum(level_shares) + _DEEPER_SHARE * (len(players) - 1) + _REMOVAL_SHARE * has_values + _SOLVING_SHARE
    book = Book.read(game, None)
    plies = min(game.recipe.match_opening_plies, _OPENING_PLIES)
    started = time.monotonic()

    def begin(share: float, task: str) -> float:
        report((time.monotonic() - started) / max(seconds, 1e-3), task)
        return seconds * share / total

    def fewest_at(level: int, share: float, is_valued: bool = False) -> int:
        in_proportion = games * share / _LEVEL_SHARES[1] * _NODE_STEP ** (_valued_level(players) - level)
        return max(round(in_proportion), _FEWEST_GAMES_FOR_VALUES if is_valued else _FEWEST_GAMES)

    matches: list[SelfMatch] = []
    levels: list[Level] = []
    for number, (player, share) in enumerate(zip(players, level_shares)):
        openings = (book.opening(index, plies, derive_seed(seed, number)) for index in itertools.count())
        fewest = fewest_at(number, share, has_values and number == _valued_level(players))
        matches.append(play_self_match(player, openings, begin(share, f"playing at {player.limit}"), fewest, workers))
        deeper = None
        if number:
            allowed = begin(_DEEPER_SHARE, f"playing {player.limit} against less")
            fewest = fewest_at(number, _DEEPER_SHARE)
            deeper = _deeper_search(player, players[number - 1], derive_seed(seed, number, 1), allowed, fewest, workers)
        levels.append(_level(player, matches[-1], learned_values(model, matches[-1]) if has_values else None, deeper))
    removal = None
    if guide := levels[_valued_level(levels)].values:
        allowed = begin(_REMOVAL_SHARE, "removing pieces")
        fewest = fewest_at(_valued_level(players), _REMOVAL_SHARE, is_valued=True)
        removal = removal_test(players[_valued_level(players)], guide, plies, seed, allowed, fewest, workers)
    first_moves = _first_moves(game, matches) if plies and len(book) == 1 else {}
    forced = _forced_result(model, begin(_SOLVING_SHARE, "looking for a forced win")) if len(book) == 1 else None
    flags = [forced or _lopsided(game, levels[-1]), _dominant_move(first_moves)]
    return GameBalance(name, model, plies, levels, removal, first_moves, [flag for flag in flags if flag])


def _level(player: Player, match: SelfMatch, values: PieceValues | None, deeper: MatchResult | None) -> Level:
    figures = {
        "first_player_score": match.mean(lambda outcome: outcome.score, is_share=True),
        "draws": match.mean(lambda outcome: outcome.is_draw, is_share=True),
        "plies": match.mean(lambda outcome: outcome.plies),
        "branching": match.mean(lambda outcome: outcome.branching),
    }
    return Level(player.limit, len(match.outcomes), match.distinct, figures, match.endings(), values, deeper)


def _deeper_search(
    deeper: Player, other: Player, seed: int, seconds: float, fewest: int, workers: Workers
) -> MatchResult:
    assert deeper.model is not None
    game = deeper.model.game
    plies = game.recipe.match_opening_plies
    book = Book.read(game, None)
    match = Match(
        game=game, players=(deeper, other), games=20_000, book=book, opening_plies=plies, seed=seed, rounds_a_batch=4
    )
    return play_match(match, workers, lambda so_far: so_far.seconds > seconds and so_far.games >= fewest)


def _first_moves(game: Game, matches: Sequence[SelfMatch]) -> dict[str, Estimate]:
    """Over the games of all levels, in which the first move was random."""
    start = game.position()
    if start.mover != 0:
        return {}
    by_move = defaultdict(list)
    for outcome in itertools.chain.from_iterable(match.outcomes for match in matches):
        by_move[start.move_text(start.move_codes[outcome.first_choice])].append(outcome)
    scores = {move: SelfMatch(some, ()).mean(lambda each: each.score, is_share=True) for move, some in by_move.items()}
    return dict(sorted(scores.items(), key=lambda item: -item[1].mean))


def standard_error(estimate: Estimate) -> float:
    return max(estimate.high - estimate.mean, estimate.mean - estimate.low) / Z_95


def _dominant_move(first_moves: dict[str, Estimate]) -> str | None:
    """It must beat every other move, by more than chance would give the best of so many."""
    if len(first_moves) < 2:
        return None
    (move, best), (_, second), *_ = first_moves.items()
    needed = norm.isf(0.05 / len(first_moves))
    for other in list(first_moves.values())[1:]:
        if best.mean - other.mean < max(
            _DOMINANT_LEAD, needed * math.hypot(standard_error(best), standard_error(other))
        ):
            return None
    return f"The first move {move} dominates: it scores {best.mean:.0%}, and no other more than {second.mean:.0%}."


def _forced_result(model: Model, seconds: float) -> str | None:
    game = model.game
    start = game.position()
    if not suits_alpha_beta(game) or start.mover is None:
        return None
    engine = Engine(model)
    found = engine.search(start, nodes=_FEWEST_SOLVING_NODES)
    if not found.mate and seconds:
        found = engine.search(start, movetime=max(1000 * seconds, 1))
    if not found.mate:
        return None
    winner = game.seat_name(start.mover if found.mate > 0 else 1 - start.mover)
    opening = f", starting with {found.move}" * (found.mate > 0)
    return f"{winner} has a forced win in at most {abs(found.mate)} move{'s' * (abs(found.mate) > 1)}{opening}."


def _lopsided(game: Game, level: Level) -> str | None:
    score = level.figures["first_player_score"]
    if not game.is_duel or (score.low < _LOPSIDED and score.high > 1 - _LOPSIDED):
        return None
    seat = game.seat_name(score.mean < 0.5)
    return f"{seat} scores {max(score.mean, 1 - score.mean):.0%} at {level.limit}, which suggests a forced win."
