"""The names for writing features of chess."""

from selfplay.games.chess.vocabulary import *  # noqa: F403
from selfplay.games.chess.vocabulary import __all__ as __all__
