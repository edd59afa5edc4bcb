"""A model's weights in a chosen unit, and as CSV or NumPy's arrays."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.layout import Placed
from selfplay.evaluation.model import Model
from selfplay.storage.errors import SelfplayError
from selfplay.training.piece_values import values_in_own_games

VERSION = "selfplay-weights 1"


@dataclass(frozen=True)
class Weights:
    """A model's weights, multiplied by `factor` and, if `are_whole`, rounded."""

    model: Model
    factor: float = 1.0
    are_whole: bool = False
    are_packed: bool = False  # whether an entry's two phases share one integer

    @classmethod
    def in_centipawns(cls, model: Model) -> "Weights":
        """A pawn is worth 100 on average, with its squares and all else that it brings."""
        if model.game.pieces is None:
            raise SelfplayError(f"{model.game.name} has no pieces to measure centipawns by")
        name, value = next(iter(values_in_own_games(model).items()))
        if not value > 0 or np.abs(model.vector).max() * 100 / value >= 2**31:
            raise SelfplayError(f"a {name} is worth {value:.3g} to {model.name}, so it cannot be the unit")
        return cls(model, 100 / value, are_whole=True)

    @property
    def vector(self) -> NDArray[Any]:
        scaled = self.model.vector * self.factor + 0.0
        return np.rint(scaled).astype(np.int32) if self.are_whole else scaled

    def arrays(self) -> Iterator[tuple[Placed, NDArray[Any]]]:
        """Each term with its own axes, and then one for the phase if it has a weight for each."""
        vector = self.vector
        for placed in self.model.layout.terms.values():
            yield placed, placed.of(vector).reshape(placed.term.shape + (placed.phases,) * (placed.phases > 1))


def csv_table(weights: Weights) -> bytes:
    """A row for each weight, named as in `Model.weights`."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["name", "weight"])
    for name, value in zip(weights.model.layout.column_names(), weights.vector.tolist()):
        is_like_formula = name.lstrip().startswith(("=", "+", "-", "@"))  # A spreadsheet would run it.
        writer.writerow(["'" * is_like_formula + name, value])
    return text.getvalue().encode(errors="replace")


def numpy_arrays(weights: Weights) -> bytes:
    """An .npz file with an array for each term. Their names have a dot; those of the other entries have none."""
    model = weights.model
    file = io.BytesIO()
    entries: dict[str, Any] = {"format": VERSION, "game": model.game.name, "link": model.link}
    entries |= {"scale": model.scale * weights.factor, "factor": weights.factor, "stages": model.layout.phases}
    entries |= {placed.name: array for placed, array in weights.arrays()}
    np.savez_compressed(file, **entries)
    return file.getvalue()
