"""Training that revises its own features between generations."""

import dataclasses
import functools
import logging
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from selfplay.discovery.feature import Feature, sentence, unused
from selfplay.discovery.feature_file import FILE_NAME, GROUP, feature_file
from selfplay.discovery.game_language import language_of
from selfplay.discovery.positions import compiled_reader
from selfplay.discovery.residuals import compiled_split, joined
from selfplay.discovery.scan import compiled_scan
from selfplay.discovery.selection import revised_features
from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.groups import load_group
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.native.structs import size_of
from selfplay.regression.rows import Samples, pack_rows
from selfplay.rules.random_positions import random_states
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import read_bytes, read_text, write_file
from selfplay.storage.limits import whole_number
from selfplay.storage.sources import Source
from selfplay.training.loop import Budget
from selfplay.training.run import RunFolder
from selfplay.training.settings import Settings, sampling_seed
from selfplay.training.targets import Sampling, samples_from
from selfplay.training.trainer import Trainer

_log = logging.getLogger("selfplay")

MOST_TERMS = 60  # by default
_MOST_POSITIONS = 100_000  # that a round looks at
_MOST_BYTES_OF_POSITIONS = 100e6
_MOST_BYTES_OF_ROWS = 700e6
_POSITIONS_FOR_SIZE = 200
_GROWTH_BETWEEN_ROUNDS = 1.5  # of the games played so far
_MOST_GAMES_TO_WAIT = 8000  # for the first round


def features_of(model: Model) -> list[Feature]:
    """Those that a generation's model has found. It lists them among its facts, as its file is only for running."""
    try:
        return msgspec.convert(model.about.get(GROUP, []), list[Feature])
    except msgspec.ValidationError as error:
        raise SelfplayError(f"its list of found features is damaged: {error}", model.name) from None


def making_room(model: Model) -> Model:
    """The same model, in which the features of an earlier discovery have another name."""
    name = unused(GROUP, (group.name.lower() for group in model.layout.groups))
    groups = [
        load_group(model.game, dataclasses.replace(group.source, name=f"{name}.py"))
        if group.source and group.name.lower() == GROUP
        else group
        for group in model.layout.groups
    ]
    if any(group.name.lower() == GROUP for group in groups):
        raise SelfplayError(f"the game has a feature group called {GROUP!r}, the name that discovery needs; rename it")
    return Model(Layout(model.game, groups), model.vector, model.link, model.scale, model.name, search=model.search)


def _with_file(model: Model, file: Path | None) -> Model:
    """The model with the features in this file, which is now trusted, in place of its found ones."""
    groups = [group for group in model.layout.groups if group.name != GROUP]
    return model.with_layout(Layout(model.game, [*groups, load_group(model.game, file)] if file else groups))


def _write_for_editing(file: Path, text: str) -> None:
    """The model needs the text as it is, so a copy is kept where loading finds it. An edited file is set aside."""

    def copy_of(text: str) -> Path:
        return file.with_suffix("." + Source(file.name, text, str(file)).sha256[:12]) / file.name

    earlier = [copy for copy in file.parent.glob(f"{GROUP}.*/{FILE_NAME}") if copy != copy_of(text)]
    write_file(copy_of(text), text)
    if file.exists() and not copy_of(read_text(file)).exists():
        spare = file.with_stem(unused(f"{GROUP}_edited", (other.stem for other in file.parent.iterdir())))
        write_file(spare, read_bytes(file))
        _log.warning("%s has been edited, and is kept as %s", file, spare)
    write_file(file, text)
    for copy in earlier:
        shutil.rmtree(copy.parent, ignore_errors=True)


@dataclasses.dataclass(frozen=True, kw_only=True)
class DiscoverySettings(Settings):
    most_terms: int = MOST_TERMS

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("terms", self.most_terms, 1, 500)
        language_of(self.start.game)

    @functools.cached_property
    def _bytes_a_row(self) -> float:
        """At the most, once the features have been found."""
        states = random_states(self.start.game, _POSITIONS_FOR_SIZE)
        seats = np.zeros(len(states), np.int32)
        samples = Samples(states, seats, seats, seats.astype(np.float32), seats.astype(np.int64))
        entries = sum(len(rows.entries) for rows in pack_rows(new_recorder(self.start.layout), samples))
        return 4 * (entries / len(states) + 2 * self.most_terms) + 20

    def sampling_in(self, generation: int) -> Sampling:
        """With fewer positions from each game, if the window would not fit in memory."""
        sampling = super().sampling_in(generation)
        rows = _MOST_BYTES_OF_ROWS / (self.recipe.window + 1) / self._bytes_a_row
        most = max(int(rows / self.games_in(generation)), 1)
        return dataclasses.replace(sampling, positions_per_game=min(sampling.positions_per_game, most))

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"discover": self.most_terms}


class DiscoveringTrainer(Trainer):
    settings: DiscoverySettings
    warns_without_a_round = True

    def _compile(self) -> None:
        compiled_reader(self.game)
        compiled_scan()
        compiled_split()
        super()._compile()

    def train(self, run: RunFolder, budget: Budget) -> None:
        super().train(run, budget)
        if self.warns_without_a_round and not self.rounds:
            _log.warning("the budget was too small for a round of discovery; a larger one goes on from here")
        latest = self._model_of(len(run.generations))
        features = features_of(latest)
        _write_for_editing(run.path / FILE_NAME, feature_file(self.game, features, latest))
        super()._publish(_with_file(latest, run.path / FILE_NAME if features else None))

    def _publish(self, model: Model) -> None:
        """Until training ends, the file has no weights in its comments, as a new text must be compiled again."""
        texts = [group.source.text for group in model.layout.groups if group.source and group.name == GROUP]
        _write_for_editing(self.run.path / FILE_NAME, texts[0] if texts else feature_file(self.game, ()))
        super()._publish(model)

    @property
    def rounds(self) -> int:
        return sum(self._is_due(one.number) and self._is_whole(one.number, one.batches) for one in self.run.generations)

    def _is_due(self, number: int) -> bool:
        """Whether a round follows this generation's games. Rounds wait until the given features are roughly learned."""
        ramp = self.settings.recipe.lambda_ramp
        games = self.settings.games_in(1)
        due = 0.0
        for generation in range(2, number + 1):
            games += self.settings.games_in(generation)
            if (generation >= ramp or games >= _MOST_GAMES_TO_WAIT) and games >= due:
                due = games * _GROWTH_BETWEEN_ROUNDS
                if generation == number:
                    return True
        return False

    def _fresh_samples(self, number: int, batches: int) -> Iterator[Samples]:
        """From the latest generations that no round has seen, as one alone may be small."""
        settings = self.settings
        counts = {number: batches}
        for past in reversed(self.run.generations[max(number - settings.recipe.window, 1) : number - 1]):
            if self._is_due(past.number):
                break
            counts[past.number] = past.batches
        room = min(_MOST_POSITIONS, int(_MOST_BYTES_OF_POSITIONS / size_of(self.game.state)))
        most = max(room // sum(map(settings.games_in, counts)), 1)
        most = min(most, settings.recipe.positions_per_game)
        games = 0
        for generation, count in counts.items():
            sampling = dataclasses.replace(settings.sampling_in(generation), positions_per_game=most)
            for index, played in enumerate(self._stored_games(self._model_of(generation - 1), generation, count)):
                if games < room:
                    seed = sampling_seed(settings.seed, generation, index)
                    yield samples_from(self.game, played, sampling, seed, games)
                games += len(played)

    def _with_new_features(self, model: Model, number: int, batches: int) -> Model:
        if not (self._is_whole(number, batches) and self._is_due(number)):
            return model
        before = features_of(model)
        samples = joined(self._fresh_samples(number, batches))
        seed = derive_seed(self.settings.seed, number, 4)
        features = revised_features(model, before, samples, self.settings.most_terms, seed, self.workers)
        old = {feature.name for feature in before}
        new = {feature.name for feature in features}
        best = [f"; the best: {sentence(language_of(self.game), one)}" for one in features if one.name not in old]
        change = f"{len(new - old)} new, {len(old - new)} dropped{''.join(best[:1])}"
        _log.info("Features after generation %d: %s", number, change)
        if new != old:
            file = self.run.model_path(number).with_name(FILE_NAME)
            write_file(file, feature_file(self.game, features))
            model = _with_file(model, file if features else None)
        about = {GROUP: msgspec.to_builtins(features)}
        return Model(model.layout, model.vector, model.link, model.scale, model.name, about, model.search)
