"""Inventing features."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selfplay.api.runs import changed_recipe, command_line, planned_run
from selfplay.arena.openings import Book
from selfplay.arena.results import MatchResult, elo_text
from selfplay.discovery.campaign import SHARE_FOR_LEARNING, Campaign, Verdict, recipe_for_discovery
from selfplay.discovery.feature import sentence
from selfplay.discovery.feature_file import FILE_NAME
from selfplay.discovery.game_language import language_of
from selfplay.discovery.trainer import MOST_TERMS, DiscoverySettings, features_of, making_room
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.reports.discovery_report import write_discovery_report
from selfplay.rules.contract import Game, Recipe
from selfplay.rules.loader import load_game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, write_file
from selfplay.storage.limits import MAX_GENERATIONS, MAX_SECONDS, real_number, whole_number
from selfplay.storage.progress import Callback, reporter
from selfplay.training.claim import claimed
from selfplay.training.loop import Budget, Progress
from selfplay.workers.cluster import open_workers

_DEFAULT_MINUTES = 10.0
_HEAD = {"format": "selfplay-discovery", "version": 1}


@dataclass(frozen=True)
class Found:
    name: str  # of its term
    sentence: str
    gain: float  # the share of the model's squared error that it removes, given the other features


@dataclass(frozen=True, repr=False)
class Discovery:
    """What `discover` found. Elo is against the control, at equal time, and is 0 if there was nothing to try."""

    path: Path
    model: Model  # the base, if nothing helped
    found: list[Found]  # those in the model, the most useful first
    match: MatchResult | None
    conclusion: str

    @property
    def file(self) -> Path:
        return self.path / FILE_NAME

    @property
    def features(self) -> int:
        """How many."""
        return len(self.found)

    @property
    def elo(self) -> float:
        return self.match.elo if self.match else 0.0

    @property
    def elo_low(self) -> float:
        return self.match.elo_low if self.match else 0.0

    @property
    def elo_high(self) -> float:
        return self.match.elo_high if self.match else 0.0

    def to_json(self) -> dict[str, Any]:
        files = {"model": self.path / "model.json", "file": self.file, "report": self.path / "report.html"}
        match = self.match.to_json() if self.match else {"games": 0, "elo": 0.0, "elo_low": 0.0, "elo_high": 0.0}
        own = {"features": self.features, "found": [vars(one) for one in self.found], "conclusion": self.conclusion}
        return match | {key: str(file) for key, file in files.items()} | own

    def __repr__(self) -> str:
        return f"{self.match}\n{self.conclusion}" if self.match else self.conclusion


def discover(
    game: Game | PathText,
    *,
    base: Model | PathText,
    out: PathText | None = None,
    minutes: float | None = None,
    rounds: int | None = None,
    games: int | None = None,
    terms: int = MOST_TERMS,
    movetime: float = 2.0,
    depth: int | None = None,
    nodes: int | None = None,
    book: PathText | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Callback | None = None,
) -> Discovery:
    """Invents at most so many `terms` that `base` lacks, and writes them as a feature file, with a model and a report.

    It goes on for `minutes` (ten by default), or for `rounds` of so many `games`, which the seed determines. The
    verdict is a match, at `movetime` milliseconds a move, with the base fitted to the same games; the model must also
    beat the base as it was. The same call again resumes it, and a larger budget extends it.
    """
    real_number("movetime", movetime, 0.01, 1000 * MAX_SECONDS)
    if minutes is not None:
        real_number("minutes", minutes, 1e-3, MAX_SECONDS / 60)
    generations = MAX_GENERATIONS if rounds is None else 1 + whole_number("rounds", rounds, 1, MAX_GENERATIONS - 1)
    budget = Budget(60 * SHARE_FOR_LEARNING * (minutes or (math.inf if rounds else _DEFAULT_MINUTES)), generations)
    played = load_game(game)
    language = language_of(played)
    given = load_model(base)
    if given.game is not played:
        raise SelfplayError(f"{given.name} is a model of {given.game.name}, not of {played.name}")
    openings = Book.read(played, book)

    def settings_from(defaults: Recipe) -> DiscoverySettings:
        recipe = changed_recipe(recipe_for_discovery(defaults), games, depth, nodes, {}, has_book=book is not None)
        return DiscoverySettings(start=making_room(given), recipe=recipe, seed=seed, book=openings, most_terms=terms)

    options = {"base": base, "games": games, "terms": None if terms == MOST_TERMS else terms, "seed": seed}
    command = command_line("discover", played, options | {"depth": depth, "nodes": nodes, "book": book})
    settings, wanted = planned_run(played, out, command, settings_from, inputs=[base, book])
    show = reporter(progress)

    def report(now: Progress) -> None:
        show(SHARE_FOR_LEARNING * now.fraction, f"generation {now.generation}, {now.games:,} games")

    with open_workers(workers, cluster) as pool:
        campaign = Campaign(settings, pool, report)
        with claimed(wanted) as run:
            campaign.train(run, budget)
            candidate = load_model(run.path / "model.json")
            features = features_of(run.model_of(len(run.generations)))
            verdict = campaign.verdict(candidate, movetime, show) if features else None
            match = verdict.match if verdict else None
            has_helped = verdict is not None and verdict.has_helped
            if not has_helped:
                given.save(run.path / "model.json")
            found = [Found(one.name, sentence(language, one), one.gain) for one in features if has_helped]
            conclusion = _conclusion(len(features), verdict, campaign.rounds)
            result = Discovery(run.path, load_model(run.path / "model.json"), found, match, conclusion)
            write_discovery_report(run, candidate, features, verdict, movetime, conclusion, run.path / "report.html")
            write_file(run.path / "discovery.json", json.dumps(_HEAD | result.to_json(), indent=1) + "\n")
    return result


def _conclusion(count: int, verdict: Verdict | None, rounds: int) -> str:
    unchanged = "The model is left as it was."
    if not rounds:
        return f"The time was too short for a round of search; a larger budget goes on. {unchanged}"
    if verdict is None:
        return f"Nothing helped: no feature paid for its time in held-out games. {unchanged}"
    features = f"{count} feature{'s' * (count != 1)}"
    elo = f"{_elo(verdict.match)} at equal time against the base fitted to the same games"
    if verdict.match.elo <= 0:
        return f"Nothing helped: the {features} in {FILE_NAME} scored {elo}. {unchanged}"
    if not verdict.has_helped:
        before = f"but {_elo(verdict.against_base)} against the base as it was; a larger budget may close that gap"
        return f"Nothing helped: the {features} in {FILE_NAME} scored {elo}, {before}. {unchanged}"
    doubt = " That may be chance; a longer run, or a match with control.json, would tell."
    return f"Found {features}, worth {elo}.{doubt * (verdict.match.elo_low <= 0)}"


def _elo(match: MatchResult) -> str:
    return f"{elo_text(match.elo)} Elo ({elo_text(match.elo_low)} to {elo_text(match.elo_high)})"
