"""Carries a model's weights over to an edited text of its game."""

import logging

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.groups import built_in_groups, load_group
from selfplay.evaluation.layout import Layout, Placed
from selfplay.evaluation.terms import Axis
from selfplay.rules.contract import Game
from selfplay.storage.errors import SelfplayError

_log = logging.getLogger("selfplay")
_MOST_NAMED = 5


def carried_over(
    name: str, layout: Layout, vector: NDArray[np.float64], game: Game
) -> tuple[Layout, NDArray[np.float64]]:
    """The same groups in the edited game, with each weight whose term, labels and phase still have their names."""
    kept = [one.source or one.name for one in layout.groups if one.source or one.name in built_in_groups(game)]
    new_layout = Layout(game, [load_group(game, group) for group in kept])
    new_vector = np.zeros(new_layout.column_count)
    lost = []
    for old in layout.terms.values():
        new = new_layout.terms.get(old.name)
        if new and len(new.term.axes) == len(old.term.axes):
            places = [_places(before, after) for before, after in zip(old.term.axes, new.term.axes)]
            places.append(_phase_places(layout, old, new_layout, new))
            weights = np.pad(old.of(vector).reshape(*old.term.shape, old.phases), (0, 1))  # Place -1 is zero.
            new.of(new_vector)[:] = weights[np.ix_(*places)].reshape(new.term.size, new.phases)
        if np.count_nonzero(new.of(new_vector) if new else 0) < np.count_nonzero(old.of(vector)):
            lost.append(old.name)
    if vector.any() and not new_vector.any():
        raise SelfplayError(f"{name} is a model of {layout.game.name}, and none of its terms is in {_file_of(game)}")
    tell_of_edit(name, game, lost)
    return new_layout, new_vector


def tell_of_edit(name: str, game: Game, lost: list[str]) -> None:
    """`lost` names the terms of which some weights have no place."""
    listed = ", ".join(lost[:_MOST_NAMED]) + ", ..." * (len(lost) > _MOST_NAMED)
    outcome = f"weights of {listed} have no place there, and are left out" if lost else "all its weights carry over"
    _log.warning("%s was made with another text of its game, and now works with %s: %s", name, _file_of(game), outcome)


def _file_of(game: Game) -> str:
    return game.source.path if game.source else game.name


def _places(old: Axis, new: Axis) -> list[int]:
    """For each label of the new axis, its index in the old; -1 if it has none."""
    if old.patterns and new.patterns and old.patterns.is_like(new.patterns):
        return list(range(len(new.labels)))
    places = {label: at for at, label in enumerate(old.labels)}
    return [places.get(label, -1) for label in new.labels]


def _phase_places(old_layout: Layout, old: Placed, new_layout: Layout, new: Placed) -> list[int]:
    if old.phases == 1:
        return [0] * new.phases
    names = new_layout.phases if new.phases > 1 else [""]
    return [old_layout.phases.index(phase) if phase in old_layout.phases else -1 for phase in names]
