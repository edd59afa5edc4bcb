"""The unit in which a model's Eval and weights are shown."""

from dataclasses import dataclass

from selfplay.evaluation.model import Model


@dataclass(frozen=True)
class Unit:
    name: str
    meaning: str  # how large one is
    factor: float = 1.0  # how many of them make one of the model's own units
    decimals: int = 3

    def text(self, value: float) -> str:
        """A value in the model's own units, in this one."""
        return f"{value * self.factor:+z.{self.decimals}f}"

    def __str__(self) -> str:
        return f"{self.name} ({self.meaning})"


def unit_of(model: Model) -> Unit:
    """The model's own."""
    if model.is_strategy:
        return Unit("shares", "an action is played in proportion to its score, and never if that is negative")
    if model.link == "logistic":
        meaning = f"{model.scale:+g} is an expected score of {model.expected(model.scale):.0%}"
    else:
        meaning = f"{model.scale:+g} is a payoff of 1"
    if model.stated_scale == 1:
        return Unit("log-odds" if model.link == "logistic" else "points", meaning)
    if model.stated_scale is None:
        meaning = "the model states no scale"
    pawn = model.layout.terms.get("material.pawn")
    weights = set(pawn.of(model.vector).ravel().tolist()) if pawn else set()
    if weights == {100}:
        return Unit("centipawns", meaning, decimals=0)
    return Unit("pawns" if weights == {1} else "model units", meaning)
