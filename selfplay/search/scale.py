"""How large a model's Eval is, so that its units do not decide how well it searches.

The search's margins are in log-odds, and `scale` says how much Eval makes one. If a model states none, or one that
cannot be meant, it is inferred: Eval should vary over random positions as much as the game's textbook model's does.
"""

import weakref

import numpy as np

from selfplay.evaluation.evaluator import compiled_evaluate
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import textbook_model
from selfplay.rules.random_positions import position_from, random_states

_POSITIONS = 200
_PLIES_APART = 11
_USUAL_LOG_ODDS = 2.0  # the root mean square of Eval, in a game that has no textbook model to go by
_USUAL_SHARE_OF_PAYOFF = 0.25  # the same, for the identity link
_LARGEST_CREDIBLE_WEIGHT = 50  # in log-odds
_CREDIBLE_RATIO = 8

_inferred: weakref.WeakKeyDictionary[Model, float] = weakref.WeakKeyDictionary()


def search_scale(model: Model) -> float:
    """The scale that the search uses. `Model.evaluate` and `Model.expected` are not affected."""
    is_suspect = model.link == "logistic" and abs(model.vector).max(initial=0) > _LARGEST_CREDIBLE_WEIGHT * model.scale
    if model.stated_scale is not None and not is_suspect:
        return model.scale
    if model not in _inferred:
        _inferred[model] = spread_of(model) / _usual_spread(model) or model.scale
    inferred = _inferred[model]
    game = model.game
    if model.stated_scale is None and game.is_duel and not (game.probability or game.observe):
        return inferred
    # Here a scale was stated, or it decides the values that chance averages, so it stands unless it is far out.
    is_too_small = inferred > _CREDIBLE_RATIO * model.scale
    return inferred if is_too_small else model.scale


def _usual_spread(model: Model) -> float:
    textbook = textbook_model(model.game)
    if textbook and textbook.stated_scale and textbook.link == model.link and (spread := spread_of(textbook)):
        return spread / textbook.scale
    return _USUAL_LOG_ODDS if model.link == "logistic" else _USUAL_SHARE_OF_PAYOFF * model.game.max_payoff


def spread_of(model: Model) -> float:
    """The root mean square of Eval, over the same random positions for any model of the game."""
    evaluator = model.new_evaluator()
    states = random_states(model.game, _POSITIONS * _PLIES_APART)[::_PLIES_APART]
    positions = [position_from(model.game, state) for state in states]
    evals = [compiled_evaluate()(evaluator, one.state, one.facts.turn, one.facts.turn) for one in positions]
    return float(np.sqrt(np.mean(np.square(evals))))
