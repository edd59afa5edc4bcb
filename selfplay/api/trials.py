"""From a feature idea to its Elo."""

import dataclasses
import itertools
import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selfplay.arena.openings import Book
from selfplay.arena.results import MatchResult, elo_text
from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.reports.figures import save_figure
from selfplay.reports.trial_figure import trial_figure
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, read_json, write_file
from selfplay.storage.limits import MAX_GAMES, MAX_SECONDS, MAX_SEED, real_number, whole_number
from selfplay.storage.outputs import check_target
from selfplay.storage.progress import Callback, reporter
from selfplay.storage.sources import named_source
from selfplay.training.starting import with_credible_scale
from selfplay.trials.change import Change
from selfplay.trials.trial import Fitted, HeldOutLoss, Trial, Weight
from selfplay.trials.verdict import Evidence
from selfplay.workers.cluster import open_workers
from selfplay.workers.journal import resumable

DEFAULT_MINUTES = 4.0
_FEWEST_GAMES = 50
_RECORD = "trial.json"
_HEAD = {"format": "selfplay-trial", "version": 1}


@dataclass(frozen=True, repr=False)
class TrialResult:
    """What a trial found. Elo is the candidate's against the control."""

    path: Path
    model: Model  # the candidate
    weights: list[Weight]
    match: MatchResult
    verdict: str  # better, worse or open
    games_needed: int  # about how many more would settle an open verdict
    conclusion: str
    held_out: HeldOutLoss | None = None

    @property
    def elo(self) -> float:
        return self.match.elo

    @property
    def elo_low(self) -> float:
        return self.match.elo_low

    @property
    def elo_high(self) -> float:
        return self.match.elo_high

    def to_json(self) -> dict[str, Any]:
        files = {"model": "model.json", "control": "control.json", "plot": "trial.png"}
        own = {"verdict": self.verdict, "games_needed": self.games_needed, "conclusion": self.conclusion}
        own |= {"held_out": self.held_out and dataclasses.asdict(self.held_out)}
        own |= {"validation_loss": self.held_out and self.held_out.candidate}
        weights = {"weights": [dataclasses.asdict(weight) for weight in self.weights]}
        return self.match.to_json() | own | {key: str(self.path / name) for key, name in files.items()} | weights

    def __repr__(self) -> str:
        return (
            f"{self.held_out or 'No position was held out.'}\n{self.match}\nVerdict: {self.verdict}. {self.conclusion}"
        )


class _OutOfTimeError(Exception):
    """Leaves the games in the journal, so that the same trial goes on from them."""


def trial(
    features: str | PathText | Iterable[PathText] = (),
    *,
    base: Model | PathText,
    drop: str | Iterable[str] = (),
    out: PathText | None = None,
    minutes: float = DEFAULT_MINUTES,
    games: int | None = None,
    movetime: float | None = None,
    nodes: int | None = None,
    resolution: float = 10.0,
    book: PathText | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Callback | None = None,
) -> TrialResult:
    """Measures what it is worth to add feature groups to `base`, or to `drop` some of its groups or terms.

    A control and a candidate are fitted to the same `games` of self-play, and then play at `movetime` milliseconds a
    move (1 by default), or at so many `nodes`, until a difference of `resolution` Elo is shown or ruled out, or the
    `minutes` are over.
    """
    seconds = 60 * real_number("minutes", minutes, 1e-4, MAX_SECONDS / 60)
    limit = _limit(movetime, nodes)
    report = reporter(progress)
    real_number("the resolution", resolution, 0.1, 1000)
    listed = features.split(",") if isinstance(features, str) else features
    files = [listed] if isinstance(listed, os.PathLike) else [name for name in listed if str(name).strip()]
    for name in files:  # These come before the base, which may hold an older text of one, as the control should.
        if str(name).strip().lower().endswith(".py"):
            named_source(str(name).strip())
    model = with_credible_scale(load_model(base))
    game = model.game
    if games is None:
        games = max(round(game.recipe.most_games * min(minutes / DEFAULT_MINUTES, 1)), _FEWEST_GAMES)
    whole_number("games", games, 1, MAX_GAMES)
    added = load_groups(game, files)
    change = Change.of(model, added, filter(None, drop.split(",")) if isinstance(drop, str) else drop)
    path = _folder(out, change, book)
    openings = Book.read(game, book)
    seed = whole_number("the seed", seed, 0, MAX_SEED)
    identity = [*(group.source or group.name for group in added), *change.dropped]

    deadline = time.perf_counter() + seconds
    with open_workers(workers, cluster) as pool, suppress(_OutOfTimeError), resumable(pool, identity) as kept:
        running = Trial(change=change, book=openings, seed=seed, workers=kept, on_progress=report)
        fitted = running.learn(games)
        candidate = _save_models(fitted, change, path)
        played = running.play(fitted, limit, max(deadline - time.perf_counter(), seconds / 2), resolution)
        evidence = Evidence.of(played, resolution)
        if not (evidence.is_final or played.only_repeats):
            raise _OutOfTimeError
    conclusion = _conclusion(change, played, evidence, limit) + _caveat(change, limit)
    result = TrialResult(
        path, candidate, fitted.weights, played, evidence.verdict, evidence.games_needed, conclusion, fitted.held_out
    )
    write_file(path / _RECORD, json.dumps(_HEAD | result.to_json(), indent=1, allow_nan=False) + "\n")
    title = f"{_sentence(str(change))}: {elo_text(played.elo)} Elo, {evidence.verdict}"
    save_figure(trial_figure(title, running.interims, fitted.weights), path / "trial.png")
    return result


def _limit(movetime: float | None, nodes: int | None) -> Limit:
    if nodes is None:
        return Limit(movetime=real_number("movetime", 1 if movetime is None else movetime, 0.01, 1000 * MAX_SECONDS))
    if movetime is not None:
        raise SelfplayError("give the match a movetime or a number of nodes, not both")
    return Limit(nodes=nodes)


def _holds_a_trial(folder: PathText) -> bool:
    with suppress(SelfplayError, AttributeError):
        return bool(read_json(Path(folder, _RECORD)).get("format") == _HEAD["format"])
    return False


def _folder(out: PathText | None, change: Change, book: PathText | None) -> Path:
    """By default a new one. A folder that is given may hold an earlier trial, but nothing else of the same names."""
    if out is None:
        name = change.added[0].name if change.added else f"without-{change.dropped[0]}"
        folders = (Path("trials", f"{name}-{number}") for number in itertools.count(1))
        out = next(folder for folder in folders if not os.path.lexists(folder))
    for file in (Path(out, name) for name in ("model.json", "control.json", _RECORD, "trial.png")):
        check_target(file, inputs=[change.base, book])
        if file.exists() and not _holds_a_trial(out):
            raise SelfplayError(f"it holds a {file.name} that is not a trial's; choose another folder", out)
    return Path(out)


def _save_models(fitted: Fitted, change: Change, path: Path) -> Model:
    write_file(path / _RECORD, json.dumps(_HEAD) + "\n")
    for name, model, how in (("control", fitted.control, "as it is"), ("model", fitted.candidate, f"after {change}")):
        about = {"description": f"{change.base.name}, refitted {how}", "games": fitted.games}
        file = str(path / f"{name}.json")
        named = Model(model.layout, model.vector, model.link, model.scale, file, about, model.search)
        named.save(named.name)
    return named


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _conclusion(change: Change, played: MatchResult, evidence: Evidence, limit: Limit) -> str:
    what = _sentence(str(change))
    size = elo_text(abs(played.elo)).lstrip("+")
    terms = "at equal nodes" if limit.nodes else "at equal time"
    if evidence.verdict != "open":
        return f"{what} {'gains' if evidence.verdict == 'better' else 'loses'} about {size} Elo {terms}. {evidence}"
    if evidence.rules_out_both:
        finer = f"--resolution {evidence.resolution / 2:g} would take about {evidence.games_needed:,} games"
        return f"{what} is worth less than {evidence.resolution:g} Elo either way {terms}; {finer}. {evidence}"
    why = str(evidence)
    if played.elo_low > 0 or played.elo_high < 0:
        why += (
            f" The interval suggests a {'gain' if played.elo > 0 else 'loss'}, but it holds for one look at the result;"
            " a trial looks many times, and so asks for more."
        )
    if played.only_repeats:
        return f"{why} The games only repeat, so more of them would tell nothing; a book could vary them."
    return f"{why} About {evidence.games_needed:,} more games are needed; the same command again plays on."


def _caveat(change: Change, limit: Limit) -> str:
    if limit.nodes:
        return " A limit in nodes leaves out the time that features take."
    return " A dropped term is still counted, so the time that it takes is not saved." * bool(change.dropped_terms)
