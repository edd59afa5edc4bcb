"""The model that training or a fit starts from."""

from collections.abc import Iterable

from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.rules.contract import Game, Recipe
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText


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
