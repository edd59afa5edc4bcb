"""Turns the user's files of games and labelled positions into rows for the regression."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.model import Model
from selfplay.native.build import lazily_built
from selfplay.native.primitives import local, struct_at
from selfplay.native.structs import Byte, Int32, Span
from selfplay.regression.design import Design
from selfplay.regression.labelled import Labelled, read_labelled
from selfplay.regression.point_of_view import other_view_fits_better
from selfplay.regression.rows import Rows, Samples, pack_rows
from selfplay.rules.compiled import Facts, NotedMoves, Rules, new_moves
from selfplay.rules.contract import Game, State
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices
from selfplay.training.quiet import is_quiet
from selfplay.training.refit import StoredGames

_log = logging.getLogger("selfplay")

RESULT_VIEWS = ("white", "first", "mover")  # whose result a line gives; the first two are the same

_ROWS_TO_JUDGE_VIEW = 5000


@dataclass
class Counts:
    """What was found in the files."""

    notices: Notices
    games: int = 0
    results: list[int] = field(default_factory=lambda: [0, 0, 0])  # positions won, drawn and lost by the first player
    used: int = 0  # the positions that are quiet and, of a run, were chosen
    units: int = 0  # games, and lines that belong to none
    doubts: list[str] = field(default_factory=list)  # about whose results a file gives

    def add(self, games: int, results: list[int]) -> None:
        self.games += games
        self.units += games or sum(results)
        self.results = [old + new for old, new in zip(self.results, results)]

    @property
    def positions(self) -> int:
        return sum(self.results)

    def warnings(self) -> list[str]:
        return self.notices.mended.lines() + self.doubts

    def to_json(self) -> dict[str, Any]:
        skipped = self.notices.skipped
        counts = {name: getattr(self, name) for name in ("games", "positions", "results", "used")}
        return counts | {"skipped": skipped.count, "first_skipped": skipped.first, "warnings": self.warnings()}

    def __str__(self) -> str:
        wins, draws, losses = self.results
        games = f"{self.games:,} game{'s' * (self.games != 1)} and " * (self.games > 0)
        return (
            f"Read {games}{self.positions:,} positions, of which the first player won {wins:,}, drew {draws:,} and "
            f"lost {losses:,}; {self.used:,} are used. Skipped {self.notices.skipped.count:,} games or lines."
        )


class NothingToLearnError(SelfplayError):
    counts: Counts


def _judge(
    rules: Rules, moves: NotedMoves, states: Span[Byte], played: Span[int], turns: Span[Int32], quiet: Span[bool]
) -> None:
    """Whose turn it is in each position, and whether it is quiet."""
    facts = local(Facts)
    for at in range(len(turns)):
        state = struct_at(State, states, at * rules.state_bytes)
        rules.inspect(state, facts)
        turns[at] = facts.turn
        quiet[at] = is_quiet(rules, state, facts, played[at], False, moves)


_compiled_judge = lazily_built("the test for quiet positions", _judge)


class DataReader:
    """Streams files and runs as batches of quiet positions, and counts what it reads."""

    def __init__(self, start: Model, strict: bool, results: str) -> None:
        if str(results).lower() not in RESULT_VIEWS:
            raise SelfplayError(unknown("view of the results", str(results), RESULT_VIEWS))
        self.counts = Counts(Notices(strict))
        self._start = start
        self._recorder = new_recorder(start.layout)
        self._is_movers = results.lower() == "mover"
        self._has_lines = False

    def batches(self, source: PathText | StoredGames) -> Iterator[tuple[Samples, list[Rows]]]:
        """Each with its features. A caller that keeps only those can read a file far larger than the memory."""
        for samples in self._of_run(source) if isinstance(source, StoredGames) else self._of_file(source):
            self.counts.used += len(samples)
            yield samples, pack_rows(self._recorder, samples)

    def finish(self) -> None:
        """Raises if there was nothing to learn from, and else warns of what was skipped or mended."""
        counts = self.counts
        skipped = counts.notices.skipped
        if not counts.used:
            error = NothingToLearnError(
                "\n  ".join([f"there is no position to learn from. {counts}", *skipped.lines()])
            )
            error.counts = counts
            raise error
        if self._is_movers and not self._has_lines:
            _log.warning("--results mover was not used: it is for labelled positions, and games say who won")
        if skipped.count:
            _log.warning("%s", "\n  ".join([f"skipped {skipped.count:,} of the games or lines:", *skipped.lines()]))
        for line in counts.warnings():
            _log.warning("%s", line)

    def _of_run(self, stored: StoredGames) -> Iterator[Samples]:
        yield from stored.samples(self._start.link, self.counts.units)
        self.counts.add(stored.games, stored.results)
        if stored.skipped and self.counts.notices.strict:
            raise SelfplayError(f"{stored.skipped:,} of the run's games are damaged or missing")
        self.counts.notices.skipped.count += stored.skipped

    def _of_file(self, path: PathText) -> Iterator[Samples]:
        game = self._start.game
        if not game.is_duel:
            raise SelfplayError(f"a file's results are for two opposed players, so {game.name} is fitted to runs", path)
        for index, labelled in enumerate(read_labelled(game, path, self.counts.notices)):
            turns, quiet = _turns_and_quietness(game, labelled)
            scores = labelled.scores
            if self._is_movers and not labelled.games:
                scores = np.where(turns == 0, scores, 1 - scores)
            targets = ((2 * scores - 1) * (1 - 2 * turns)).astype(np.float32)
            samples = Samples(labelled.states, turns, turns, targets, self.counts.units + labelled.units).where(quiet)
            if index == 0 and not labelled.games:
                self._has_lines = True
                self._doubt_view(samples, path)
            yield samples
            self.counts.add(labelled.games, [int(np.sum(some)) for some in (scores > 0.5, scores == 0.5, scores < 0.5)])

    def _doubt_view(self, samples: Samples, path: PathText) -> None:
        some = samples.where(np.random.default_rng(0).permutation(len(samples)) < _ROWS_TO_JUDGE_VIEW)
        matrix = Design.of(self._start.layout, pack_rows(self._recorder, some)).matrix()
        if other_view_fits_better(matrix, some.targets.astype(np.float64), some.turns):
            views = [(f"{self._start.game.seat_name(0)}'s", "white"), ("those of the side to move", "mover")]
            (taken, _), (other, option) = reversed(views) if self._is_movers else views
            doubt = f"its results were read as {taken}, but fit far better as {other}; if so, pass --results {option}"
            self.counts.doubts.append(str(SelfplayError(doubt, path)))


def _turns_and_quietness(game: Game, labelled: Labelled) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    turns = np.zeros(len(labelled.scores), np.int32)
    quiet = np.zeros(len(turns), bool)
    _compiled_judge()(game.rules, new_moves(game), labelled.states.ravel(), labelled.next_moves, turns, quiet)
    return turns, quiet
