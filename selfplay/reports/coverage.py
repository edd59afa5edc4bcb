"""Which entries of a model's terms occur in a run's games. The weight of any other says nothing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.evaluator import Recorder, new_recorder
from selfplay.evaluation.model import Model
from selfplay.native.build import lazily_built
from selfplay.native.primitives import struct_at
from selfplay.native.structs import Byte, Int32, Span
from selfplay.rules.contract import State
from selfplay.storage.errors import SelfplayError
from selfplay.training.run import RunFolder
from selfplay.training.targets import Sampling, samples_from

_ENOUGH_GAMES = 2000


@dataclass(frozen=True)
class Coverage:
    games: int  # the run's latest
    is_seen: NDArray[np.bool_]  # [slot]


def _mark_seen(
    recorder: Recorder, states: Span[Byte], turns: Span[Int32], viewers: Span[Int32], seen: Span[Byte]
) -> None:
    for row in range(len(turns)):
        state = struct_at(State, states, row * (len(states) // len(turns)))
        for at in range(recorder.list_features(state, turns[row], viewers[row])):
            seen[recorder.accumulator.touched[at]] = 1


_compiled_mark_seen = lazily_built("the heat maps", _mark_seen)


def coverage_of(run: RunFolder, model: Model) -> Coverage | None:
    """Over the positions that training may learn from. None if the run's games are no longer stored."""
    recorder = new_recorder(model.layout)
    sampling = Sampling(1.0, model.link == "logistic", model.game.max_plies)
    seen = np.zeros(model.layout.slot_count, np.uint8)
    games = 0
    try:
        for played in (played for one in reversed(run.generations) for played in run.batches_of(one.number)):
            samples = samples_from(model.game, played, sampling, seed=0)
            _compiled_mark_seen()(recorder, samples.states.ravel(), samples.turns, samples.viewers, seen)
            games += len(played)
            if games >= _ENOUGH_GAMES:
                break
    except SelfplayError:  # A folder may have been copied without its games.
        return None
    return Coverage(games, seen.astype(bool))
