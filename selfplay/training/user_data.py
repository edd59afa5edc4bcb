"""Turns the user's files of games and labelled positions into rows for the regression."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.model import Model
from selfplay.native.build import lazily_built
from selfplay.native.primitives import local, struct_at
from selfplay.native.structs import Byte, Int32, Span
from selfplay.regression.labelled import Labelled, read_labelled
from selfplay.regression.rows import Rows, Samples, pack_rows
from selfplay.rules.compiled import Facts, NotedMoves, Rules, new_moves
from selfplay.rules.contract import Game, State
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices
from selfplay.training.quiet import is_quiet
from selfplay.training.refit import StoredGames

_NOT_QUIET = -1


@dataclass
class Counts:
    """What was found in the files."""

    notices: Notices
    games: int = 0
    results: list[int] = field(default_factory=lambda: [0, 0, 0])  # positions won, drawn and lost by the first player
    used: int = 0  # the positions that are quiet and, of a run, were chosen
    units: int = 0  # games, and lines that belong to none

    def add(self, games: int, results: list[int]) -> None:
        self.games += games
        self.units += games or sum(results)
        self.results = [old + new for old, new in zip(self.results, results)]

    @property
    def positions(self) -> int:
        return sum(self.results)

    def to_json(self) -> dict[str, Any]:
        skipped = self.notices.skipped
        mended = self.notices.mended
        counts = {name: getattr(self, name) for name in ("games", "positions", "results", "used")}
        return counts | {"skipped": skipped.count, "first_skipped": skipped.first, "warnings": mended.lines()}

    def __str__(self) -> str:
        wins, draws, losses = self.results
        games = f"{self.games:,} game{'s' * (self.games != 1)} and " * (self.games > 0)
        return (
            f"Read {games}{self.positions:,} positions, of which the first player won {wins:,}, drew {draws:,} and "
            f"lost {losses:,}; {self.used:,} are used. Skipped {self.notices.skipped.count:,} games or lines."
        )


class NothingToLearnError(SelfplayError):
    counts: Counts


def _find_turns(rules: Rules, moves: NotedMoves, states: Span[Byte], played: Span[int], turns: Span[Int32]) -> None:
    """Whose turn it is in each position, or _NOT_QUIET."""
    facts = local(Facts)
    for at in range(len(turns)):
        state = struct_at(State, states, at * rules.state_bytes)
        rules.inspect(state, facts)
        turns[at] = facts.turn if is_quiet(rules, state, facts, played[at], False, moves) else _NOT_QUIET


_compiled_find_turns = lazily_built("the test for quiet positions", _find_turns)


def quiet_samples(game: Game, labelled: Labelled, first_unit: int) -> Samples:
    turns = np.zeros(len(labelled.scores), np.int32)
    _compiled_find_turns()(game.rules, new_moves(game), labelled.states.ravel(), labelled.next_moves, turns)
    targets = ((2 * labelled.scores - 1) * (1 - 2 * turns)).astype(np.float32)
    return Samples(labelled.states, turns, turns, targets, first_unit + labelled.units).where(turns != _NOT_QUIET)


def _samples_of_file(game: Game, path: PathText, counts: Counts) -> Iterator[Samples]:
    if not game.is_duel:
        raise SelfplayError(f"a file's results are for two opposed players, so {game.name} is fitted to runs", path)
    for labelled in read_labelled(game, path, counts.notices):
        yield quiet_samples(game, labelled, counts.units)
        scores = labelled.scores
        counts.add(labelled.games, [int(np.sum(found)) for found in (scores > 0.5, scores == 0.5, scores < 0.5)])


def _samples_of_run(stored: StoredGames, link: str, counts: Counts) -> Iterator[Samples]:
    yield from stored.samples(link, counts.units)
    counts.add(stored.games, stored.results)
    if stored.skipped and counts.notices.strict:
        raise SelfplayError(f"{stored.skipped:,} of the run's games are damaged or missing")
    counts.notices.skipped.count += stored.skipped


def read_rows(
    start: Model, sources: Iterable[PathText | StoredGames], strict: bool, on_progress: Callable[[Counts], None]
) -> tuple[list[Rows], Counts]:
    """The quiet positions' features. Only these are kept, so a file may be far larger than the memory."""
    counts = Counts(Notices(strict))
    recorder = new_recorder(start.layout)
    chunks: list[Rows] = []
    for source in sources:
        for samples in (
            _samples_of_run(source, start.link, counts)
            if isinstance(source, StoredGames)
            else _samples_of_file(start.game, source, counts)
        ):
            chunks += pack_rows(recorder, samples)
            counts.used += len(samples)
            on_progress(counts)
    if not counts.used:
        skipped = counts.notices.skipped.lines()
        error = NothingToLearnError("\n  ".join([f"there is no position to learn from. {counts}", *skipped]))
        error.counts = counts
        raise error
    return chunks, counts
