"""The names for writing features of checkers."""

from selfplay.games.checkers.vocabulary import *  # noqa: F403
from selfplay.games.checkers.vocabulary import __all__ as __all__
