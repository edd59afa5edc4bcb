"""What each term is worth to a model: how far the held-out loss rises when the others are refitted without it."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from selfplay.evaluation.layout import Placed
from selfplay.evaluation.model import Model
from selfplay.regression.design import Design
from selfplay.regression.fitting import Fitter, loss_name, row_losses
from selfplay.regression.validation import held_out_stretches, mean_and_error
from selfplay.storage.errors import SelfplayError

_ONE_HELD_OUT_IN = 4
_FEWEST_STRETCHES = 5  # With fewer, a standard error means little.
_TOLERANCE = 0.02


@dataclass(frozen=True)
class TermWorth:
    name: str
    weights: int  # how many it has
    validation_loss: float  # without it
    rise: float  # over the loss with every term
    error: float  # one standard error of the rise


@dataclass(frozen=True)
class Ablation:
    """The terms, from the one that is missed most. A loss is the mean for a held-out position."""

    terms: list[TermWorth]
    validation_loss: float  # with every term
    loss_name: str
    positions: int  # that were fitted to
    held_out: int
    source: str  # of the positions

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def without(model: Model, terms: Sequence[Placed]) -> Model:
    """With these terms' weights at zero."""
    vector = model.vector.copy()
    for placed in terms:
        vector[placed.columns] = 0
    return Model(model.layout, vector, model.link, model.stated_scale, model.name)


def ablation_of(
    zero: Model,
    penalty: float,
    design: Design,
    names: Sequence[str],
    source: str,
    on_progress: Callable[[float, str], object],
) -> Ablation:
    """Each name is a term, a group or a pattern. The fits start from zero weights, which have seen none of the data."""
    stretches = held_out_stretches(design.games, _ONE_HELD_OUT_IN)
    is_held_out = stretches >= 0
    if len(set(stretches[is_held_out].tolist())) < _FEWEST_STRETCHES:
        raise SelfplayError(f"errors need at least {_ONE_HELD_OUT_IN * _FEWEST_STRETCHES} games or labelled positions")
    training = design.weighted(~is_held_out)
    smoothing = zero.game.recipe.smoothing
    fitter = Fitter(prior=zero, penalty=penalty, smoothing=smoothing, tol=_TOLERANCE, whiten=True, must_converge=True)
    on_progress(0, "fitting every term")
    whole = fitter.fit(training)
    losses = row_losses(whole, design)[is_held_out]
    loss = float(losses.mean())
    worths = []
    for done, name in enumerate(names, 1):
        on_progress(done / (len(names) + 1), f"fitting without {name}")
        terms = zero.layout.matching(name)
        rest = dataclasses.replace(fitter, freeze=(name,)).fit(training, without(whole, terms))
        rise, error = mean_and_error(row_losses(rest, design)[is_held_out] - losses, stretches[is_held_out])
        weights = sum(placed.term.size * placed.phases for placed in terms)
        worths.append(TermWorth(name, weights, loss + rise, rise, error or 0.0))
    worths.sort(key=lambda worth: -worth.rise)
    return Ablation(worths, loss, loss_name(zero.link), design.shape[0] - len(losses), len(losses), source)
