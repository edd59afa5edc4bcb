"""Training, and the runs that it leaves."""

import dataclasses
import os
import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selfplay.arena.openings import Book
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.evaluation.strategy import PROPORTIONAL
from selfplay.rules.contract import Game, Recipe
from selfplay.rules.edits import have_same_code
from selfplay.rules.loader import load_game, name_to_load
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.outputs import check_target
from selfplay.storage.progress import Callback, reporter
from selfplay.training.claim import claimed, default_folder, differences
from selfplay.training.rating import baseline_for
from selfplay.training.run import DamagedRecordError, Generation, RunFolder, is_run
from selfplay.training.self_play import PLIES_AFTER_A_BOOK
from selfplay.training.settings import REGRET, Settings
from selfplay.training.starting import starting_model
from selfplay.workers.cluster import open_workers

if TYPE_CHECKING:
    from selfplay.training.loop import Progress

_REWRITTEN = ("model.json", "control.json", "curve.png", "report.html")  # in a run's folder, by each start


class Run:
    """A training run, read from its folder."""

    def __init__(self, path: PathText) -> None:
        self._folder = RunFolder.open(path)
        self.path = self._folder.path

    @property
    def model(self) -> Model:
        """The latest."""
        return load_model(self.path / "model.json")

    def model_of(self, generation: int) -> Model:
        """Generation 0 is where the run started."""
        return self._folder.model_of(generation)

    @property
    def curve(self) -> list[Generation]:
        """Each generation's games, losses, piece values and Elo."""
        return list(self._folder.generations)

    @property
    def generations(self) -> int:
        return len(self.curve)

    @property
    def games(self) -> int:
        return sum(generation.games for generation in self.curve)

    @property
    def positions(self) -> int:
        return sum(generation.positions for generation in self.curve)

    @property
    def seconds(self) -> float:
        """Of self-play and fitting."""
        return sum(generation.seconds for generation in self.curve)

    def plot(self, path: PathText) -> None:
        """Draws the learning curves, as PNG, SVG or PDF by the file's name."""
        from selfplay.reports.curves import curves_figure
        from selfplay.reports.figures import save_figure

        save_figure(curves_figure([self._folder]), path)

    def report(self, path: PathText) -> None:
        """Writes one HTML page on what the run has learned."""
        from selfplay.reports.report import write_report

        write_report([self._folder], path)

    def _repr_html_(self) -> str:
        from selfplay.reports.notebook import run_html

        return run_html(self._folder)

    def __repr__(self) -> str:
        return f"<Run {self.path}: {self.generations} generations, {self.games:,} games>"


def _as_in_run(game: Game, out: PathText | None) -> Game:
    """The game of the run in `out`, if its file has since changed only in comments and layout, so that it resumes."""
    with suppress(SelfplayError):
        stored = RunFolder.open(out).game if game.source and out is not None else game
        if game.source and stored.source and have_same_code(game.source, stored.source):
            return stored
    return game


def train(
    game: Game | PathText,
    *,
    out: PathText | None = None,
    features: str | Iterable[PathText] | None = None,
    minutes: float | None = None,
    generations: int | None = None,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    init: Model | PathText | None = None,
    freeze: str | Iterable[str] = (),
    book: PathText | None = None,
    target: str | None = None,
    estimator: Any = None,
    depth: int | None = None,
    nodes: int | None = None,
    lambda_: float | None = None,
    penalty: float | None = None,
    smoothing: float | None = None,
    window: int | None = None,
    opening_plies: int | None = None,
    random_moves: float | None = None,
    discover: bool = False,
    progress: Callback | None = None,
) -> Run:
    """Learns by self-play, from zero weights or from `init`, for `minutes` (one by default) or `generations`.

    The run is kept in `out`, by default a folder under runs/. The same call again resumes it, and a larger budget
    extends it. `cluster` is the address of a Dask scheduler. `estimator` is any linear one from scikit-learn. With
    `discover`, it invents more features as it goes. Other settings default to what suits the game; docs/learning.md
    explains them.
    """
    # These bring in scikit-learn, which reading a run does not need.
    from selfplay.discovery.trainer import DiscoveringTrainer, DiscoverySettings, making_room
    from selfplay.regression.other_estimators import choose_estimator, link_for
    from selfplay.training.loop import Budget
    from selfplay.training.regret_trainer import RegretSettings, RegretTrainer
    from selfplay.training.trainer import Trainer

    tuning = {"lambda_": lambda_, "penalty": penalty, "smoothing": smoothing, "window": window}
    tuning |= {"opening_plies": opening_plies, "random_moves": random_moves}
    budget = Budget.of(minutes, generations)
    report = reporter(progress, detailed=True)
    played = _as_in_run(load_game(game), out)
    features = features if features is None or isinstance(features, str) else [os.fspath(name) for name in features]
    freeze = tuple(name for name in freeze.split(",") if name) if isinstance(freeze, str) else tuple(freeze)

    usual_target = REGRET if played.recipe.link == PROPORTIONAL else "lambda"
    target = usual_target if target is None else target
    options = {"features": features, "games": games, "seed": seed, "init": init, "freeze": freeze, "book": book}
    options |= {"target": None if target == usual_target else target, "estimator": estimator}
    options |= {"depth": depth, "nodes": nodes, "discover": discover}
    command = command_line("train", played, options | tuning)
    if target == REGRET:
        _check_regret_options(options | tuning)
    elif usual_target == REGRET and features is None and init is None:
        raise SelfplayError(f"the features of {played.name} score actions; name some for positions with --features")
    openings = Book.read(played, book)

    def settings_from(defaults: Recipe) -> Settings:
        recipe = changed_recipe(defaults, games, depth, nodes, tuning, has_book=book is not None)
        chosen = choose_estimator(estimator, recipe.penalty)
        start = starting_model(played, recipe, features, init)
        if target == REGRET:
            return RegretSettings(start=Model(start.layout, link=PROPORTIONAL), recipe=recipe, seed=seed, book=openings)
        link = link_for(chosen, "identity" if start.is_strategy else start.link)
        start = Model(start.layout, start.vector, link, start.scale, search=start.search)
        return (DiscoverySettings if discover else Settings)(
            start=making_room(start) if discover else start,
            recipe=recipe,
            seed=seed,
            book=openings,
            target=target,
            freeze=freeze,
            estimator=chosen,
        )

    def on_progress(now: "Progress") -> None:
        report(now.fraction, f"generation {now.generation}, {now.games:,} games in {now.seconds:.0f} s", now)

    settings, wanted = planned_run(played, out, command, settings_from, inputs=[init, book])
    path = wanted.path
    with open_workers(workers, cluster) as pool:
        kind = RegretTrainer if target == REGRET else DiscoveringTrainer if discover else Trainer
        trainer = kind(settings, pool, on_progress)
        with claimed(wanted) as folder:
            trainer.train(folder, budget)
            run = Run(path)
            run.plot(path / "curve.png")
            run.report(path / "report.html")
    return run


def _check_regret_options(options: dict[str, Any]) -> None:
    for name, value in options.items():
        if name not in ("features", "games", "seed", "target") and _is_given(value):
            raise SelfplayError(f"a mixed strategy is learned from regrets, where {_flag(name)} has no meaning")


def planned_run(
    game: Game, out: PathText | None, command: str, settings_from: Callable[[Recipe], Settings], inputs: list[object]
) -> tuple[Settings, RunFolder]:
    """The settings, from the defaults that the run began with if it has begun, and the record of a new run."""

    def is_same(stored: RunFolder) -> bool:
        return not differences(stored, settings_from(stored.default_recipe(game)).identity())

    path = default_folder(game.name, command, is_same) if out is None else Path(out)
    for file in filter(os.path.isfile, (path / name for name in _REWRITTEN)):
        check_target(file, inputs)
    defaults = game.recipe
    with suppress(DamagedRecordError):  # Claiming the folder deals with it.
        defaults = RunFolder.open(path).default_recipe(game) if is_run(path) else defaults
    settings = settings_from(defaults)
    return settings, RunFolder(path, settings.identity(), command, baseline_for(game).name, vars(defaults), [])


def changed_recipe(
    recipe: Recipe, games: int | None, depth: int | None, nodes: int | None, tuning: dict[str, Any], has_book: bool
) -> Recipe:
    changes: dict[str, Any] = {"opening_plies": min(recipe.opening_plies, PLIES_AFTER_A_BOOK)} if has_book else {}
    changes |= {name: value for name, value in tuning.items() if value is not None}
    if games is not None:
        changes |= {"first_games": games, "most_games": games, "most_nodes": recipe.first_nodes}
    if depth is not None and nodes is not None:
        raise SelfplayError("give self-play a depth or a number of nodes, not both")
    if depth is not None or nodes is not None:
        changes |= {"depth": depth} | ({} if nodes is None else {"first_nodes": nodes, "most_nodes": nodes})
    return dataclasses.replace(recipe, **changes)


def command_line(command: str, game: Game, options: dict[str, Any]) -> str:
    """The command line for these settings, less the budget and the folder."""
    words = ["selfplay", command, name_to_load(game)]
    for name, value in options.items():
        if _is_given(value):
            words += [_flag(name), *[_option_text(value)] * (value is not True)]
    return shlex.join(words)


def _is_given(value: Any) -> bool:
    return value is not None and value is not False and value != ()


def _flag(name: str) -> str:
    return f"--{name.rstrip('_').replace('_', '-')}"


def _option_text(value: Any) -> str:
    if isinstance(value, Model):
        return value.name
    return ",".join(value) if isinstance(value, list | tuple) else str(value)
