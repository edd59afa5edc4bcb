"""The names for writing features of go."""

from selfplay.games.go.vocabulary import *  # noqa: F403
from selfplay.games.go.vocabulary import __all__ as __all__
