"""Makes the Searcher that a model's game calls for, and gives it a position and a limit."""

import functools
import math
from collections.abc import Iterable

import numpy as np

from selfplay.evaluation.model import Model
from selfplay.evaluation.search_constants import CONSTANTS
from selfplay.native.build import build, lazily_built
from selfplay.native.random import Random
from selfplay.native.stopping import Stop
from selfplay.native.structs import Block, aligned_bytes, bytes_of, size_of
from selfplay.rules.compiled import NotedMoves, list_room, new_moves
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.search import determinization, expectiminimax, maxn, open_root
from selfplay.search.deepening import new_alpha_beta
from selfplay.search.expected_value import ExpectedValueSearch, Outcome
from selfplay.search.limit import Limit
from selfplay.search.mixed_strategy import new_mixed_strategy
from selfplay.search.scale import search_scale
from selfplay.search.scores import MAX_PLY
from selfplay.search.searcher import WORDS_PER_MOVE, Constants, Frame, Searcher, lay_out_frames
from selfplay.search.techniques import chosen_techniques
from selfplay.storage.limits import MAX_DEPTH, MAX_HASH_MEGABYTES, MAX_NODES, real_number

DEFAULT_HASH_MEGABYTES = 16
DEFAULT_OVERHEAD = 0.01  # seconds that a move may lose on its way to the clock
_FRAMES = MAX_PLY + 1
_HARD_NODES_PER_SOFT_NODE = 8
_REPLIES = 1024

_compiled = functools.cache(build)
_compiled_lay_out = lazily_built("the search's stack", lay_out_frames)


def new_searcher(model: Model, hash_megabytes: float, stop: Stop, sees_all: bool = False) -> Searcher:
    """It still needs `set_limit` and a position. One that `sees_all` is given whole states, and samples no deals."""
    game = model.game
    hash_megabytes = real_number("the hash size in MB", hash_megabytes, 0.001, MAX_HASH_MEGABYTES)
    if model.is_strategy:
        searcher = new_mixed_strategy(game)
    elif suits_alpha_beta(game):
        searcher = new_alpha_beta(model, hash_megabytes)
    else:
        searcher = _new_expected_value_search(model, sees_all)
    searcher.rules = game.rules
    searcher.evaluator = model.new_incremental_evaluator()
    searcher.constants = Constants(**{name: one.default for name, one in CONSTANTS.items()} | model.search)
    searcher.random = Random()
    searcher.scale = search_scale(model)
    searcher.is_logistic = model.link == "logistic"
    searcher.stop = stop
    searcher.frames = Block(Frame, _FRAMES)
    searcher.allowed = new_moves(game)
    searcher.keys = np.zeros(game.max_plies + _FRAMES + 1, np.int64)
    searcher.expected = np.zeros(game.players)
    searcher.best_line = np.zeros(_FRAMES, np.int64)
    searcher.states = aligned_bytes(_FRAMES * (size_of(game.state) + -size_of(game.state) % 64))
    searcher.lists = Block(NotedMoves, _FRAMES)
    searcher.words = np.zeros(_FRAMES * (WORDS_PER_MOVE * list_room(game) + MAX_PLY), np.int64)
    _compiled_lay_out()(searcher)
    searcher.forget(searcher)
    return searcher


def suits_alpha_beta(game: Game) -> bool:
    return game.is_duel and game.probability is None and game.observe is None


def _new_expected_value_search(model: Model, sees_all: bool) -> ExpectedValueSearch:
    """Expectiminimax for two sides and max-n for any other game, over sampled deals if anything is hidden."""
    game = model.game
    room = list_room(model.game)
    if sees_all or game.observe is None:
        search = ExpectedValueSearch(
            **_compiled("the search's root", open_root.begin, open_root.deepen, open_root.forget)
        )
    else:
        root = _compiled("the search of sampled deals", determinization.begin, determinization.deepen, open_root.forget)
        averages = np.zeros(room * game.players)
        search = determinization.Determinization(
            observation=game.state(), legal=new_moves(game), averages=averages, **root
        )
    title, value_of = ("expectiminimax", expectiminimax.value_of) if game.has_two_sides else ("max-n", maxn.value_of)
    search.value_of = _compiled(title, value_of)["value_of"]
    search.teams = np.array([game.team_of(seat) for seat in range(game.players)])
    search.is_zero_sum = game.is_duel
    search.has_sensible_moves = game.hooks.sensible_moves is not None
    search.top = highest_value(model)
    search.values = np.zeros(_FRAMES * game.players)
    search.replies = np.zeros(_REPLIES, np.int64)
    search.outcomes = Block(Outcome, _FRAMES * room if game.probability else 0)
    return search


def highest_value(model: Model) -> float:
    """The best result that expectiminimax or max-n can expect."""
    return 1.0 if model.link == "logistic" else model.game.max_payoff


def set_limit(
    searcher: Searcher, model: Model, limit: Limit, without: Iterable[str] = (), overhead: float = DEFAULT_OVERHEAD
) -> None:
    searcher.plain = limit.plain
    searcher.techniques = chosen_techniques(model.game, without, limit.plain)
    searcher.max_depth = limit.depth or MAX_DEPTH
    searcher.soft_nodes = limit.soft_nodes or MAX_NODES
    searcher.max_nodes = limit.nodes or _HARD_NODES_PER_SOFT_NODE * searcher.soft_nodes
    aim, most = limit.clock.allowance(overhead) if limit.clock else (math.inf, math.inf)
    searcher.aim_seconds = aim
    searcher.max_seconds = most if limit.movetime is None else min(most, limit.movetime / 1000)


def set_position(searcher: Searcher, position: Position, allowed: Iterable[int] = ()) -> None:
    """The searcher gets only what the mover can see."""
    seen = position.seen_by(position.facts.turn)
    np.asarray(searcher.states)[: size_of(position.game.state)] = bytes_of(seen.state)
    earlier = seen.recent_keys[:-1][-position.game.max_plies :]
    np.asarray(searcher.keys)[: len(earlier)] = earlier
    searcher.earlier_keys = len(earlier)
    moves = sorted(set(allowed) & set(position.move_codes))
    np.asarray(searcher.allowed.items)[: len(moves)] = moves
    searcher.allowed.count = len(moves)
