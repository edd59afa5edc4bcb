"""A program written against a release keeps working. Lines may be added to public_surface.txt, but never changed."""

import dataclasses
import importlib
import inspect
import pkgutil
from pathlib import Path

import typer

import selfplay
from selfplay import vocabulary
from selfplay.api.data import Dataset, Fit
from selfplay.api.matches import Tournament
from selfplay.api.trials import TrialResult
from selfplay.arena.results import MatchResult
from selfplay.cli.main import application
from selfplay.evaluation.groups import built_in_groups, load_groups
from selfplay.evaluation.model_file import bundled_models
from selfplay.native.structs import fields_of
from selfplay.rules.loader import built_in_games
from selfplay.search.engine import Analysis
from selfplay.training.run import Generation

PINNED = set((Path(__file__).parent / "public_surface.txt").read_text().splitlines())
# Of these classes, only what the docs name is public.
MEMBERS = {
    selfplay.Engine: "__init__ search",
    selfplay.Model: "evaluate explain strategy expected save weights with_weights for_game features",
    selfplay.Position: "play moves result ending mover seen_by diagram",
    selfplay.Regression: "__init__ fit predict",
    selfplay.Run: "__init__ model model_of curve generations games positions seconds plot report",
    vocabulary.Game: "position",
    vocabulary.Grid: "size names cell lines blocks draw hexagon playable neighbours",
    MatchResult: "games wins draws losses score elo elo_low elo_high margin margin_low margin_high verdict"
    " limit seats seat_payoffs plies",
    Tournament: "players scores plot",
    TrialResult: "elo elo_low elo_high",
}
RECORDS = [Analysis, Dataset, Fit, Generation, TrialResult]
RECORDS += [vocabulary.Game, vocabulary.Grid, vocabulary.Hooks, vocabulary.Recipe, vocabulary.View]
FORMER_NAMES = {
    vocabulary.Game: {"odds": "probability"},
    vocabulary.Hooks: {"wins_exchange": "see_at_least", "may_skip": "allows_null_move", "skip": "null_move"},
    vocabulary.View: {"stages": "phases", "stage": "phase"},
}


def described(name, thing):
    """The name, and each argument with its place if it has one, and whether it may be left out."""
    yield name
    for at, one in enumerate(inspect.signature(thing).parameters.values() if inspect.isfunction(thing) else ()):
        place = "" if one.kind is one.KEYWORD_ONLY else f"{at}: "
        yield f"{name}({place}{one.name}{'' if one.default is one.empty else '=...'})"


def python_names():
    for name in selfplay.__all__:
        yield from described(f"selfplay.{name}", getattr(selfplay, name))
    for kind, names in MEMBERS.items():
        for name in names.split():
            yield from described(f"{kind.__name__}.{name}", getattr(kind, name))
    yield from (f"{kind.__name__}.{field.name}" for kind in RECORDS for field in dataclasses.fields(kind))
    yield from (
        f"{kind.__name__}.{name}" for kind, names in FORMER_NAMES.items() for name in names if hasattr(kind, name)
    )
    yield from (f"vocabulary.{name}" for name in vocabulary.__all__)
    for module in pkgutil.iter_modules(vocabulary.__path__):
        names = importlib.import_module(f"selfplay.vocabulary.{module.name}").__all__
        yield from (f"vocabulary.{module.name}.{name}" for name in names if name not in vocabulary.__all__)


def flags():
    for name, command in typer.main.get_command(application()).commands.items():
        yield from (f"selfplay {name} {flag}" for one in command.params for flag in one.opts)


def game_names():
    yield from bundled_models()
    for game in map(selfplay.game, built_in_games()):
        yield from (f"{game.name}: us.{name}" for name in fields_of(game.view.side) if not name.startswith("_"))
        for group in load_groups(game, built_in_groups(game)):
            yield from (f"{game.name}: {group.name}.{name} {term.shape}" for name, term in group.terms.items())


def surface():
    return {*python_names(), *flags(), *game_names()}


def test_nothing_that_was_released_is_gone_or_changed():
    assert sorted(PINNED - surface()) == []


def test_whatever_is_new_has_been_pinned():
    assert sorted(surface() - PINNED) == []


def test_a_field_that_was_renamed_still_takes_its_former_name():
    chess, backgammon = selfplay.game("chess"), selfplay.game("backgammon")
    for original in (backgammon, chess.hooks, chess.view):
        for former, current in FORMER_NAMES[type(original)].items():
            value = getattr(original, current) if former != "stages" else ("early", "late")
            others = {field.name: getattr(original, field.name) for field in dataclasses.fields(original)}
            del others[current]
            made = type(original)(**others, **{former: value})
            assert getattr(made, former) is getattr(made, current) is value
