"""The names for writing a feature group or a game. Either kind of file may use them without importing them.

Each game with a view of its own adds to them in a module here, such as `selfplay.vocabulary.chess`.
"""

from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.evaluation.vocabulary import __all__ as __all__
