"""The names for writing Go features. `us` and `them` are each a `Stones`."""

from selfplay.evaluation import vocabulary
from selfplay.evaluation.vocabulary import *  # noqa: F403

from .notation import GRID
from .survey import Survey, Unit, survey_board
from .view import Stones

__all__ = ["GRID", "Stones", "Survey", "Unit", "survey_board"]
__all__ += vocabulary.__all__
