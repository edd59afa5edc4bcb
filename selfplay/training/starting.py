"""The model that training or a fit starts from."""

import logging
from collections.abc import Iterable

from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.rules.contract import Game, Recipe
from selfplay.search.scale import search_scale
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText

_log = logging.getLogger("selfplay")
_CREDIBLE_RATIO = 8


def starting_model(
    game: Game, recipe: Recipe, features: str | Iterable[PathText] | None, init: Model | PathText | None
) -> Model:
    """With `init`, its groups stay, and those in `features` join them at zero."""
    groups = load_groups(game, features if features is not None else () if init else recipe.features)
    if init is None:
        start = Model(Layout(game, groups), link=recipe.link)
    else:
        model = load_model(init).for_game(game)
        by_name = {group.name: group for group in (*model.layout.groups, *groups)}
        start = model.with_layout(Layout(game, by_name.values() if by_name else load_groups(game, recipe.features)))
    if not start.layout.groups:
        raise SelfplayError(f"there are no features to learn for {game.name}; name some with --features")
    return start


def with_credible_scale(model: Model) -> Model:
    """For a fit: weights that are far too large for their scale, as centipawns may be, get the search's scale."""
    inferred = search_scale(model)
    if inferred <= _CREDIBLE_RATIO * model.scale:
        return model
    _log.warning("the weights of %s are too large for its scale, so that is taken to be %.3g", model.name, inferred)
    return Model(model.layout, model.vector, model.link, inferred, model.name, search=model.search)
