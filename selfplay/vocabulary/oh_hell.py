"""The names for writing features of oh-hell."""

from selfplay.games.oh_hell.vocabulary import *  # noqa: F403
from selfplay.games.oh_hell.vocabulary import __all__ as __all__
