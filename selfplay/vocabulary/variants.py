"""The names for writing features of chess variants."""

from selfplay.games.variants.vocabulary import *  # noqa: F403
from selfplay.games.variants.vocabulary import __all__ as __all__
