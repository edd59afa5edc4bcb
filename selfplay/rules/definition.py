"""A game that is described by data, such as a section of an ini file."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Definition:
    """It is no code, so it needs no trust. Stored models and runs hold it whole, and need no other file."""

    file: str  # the file's name without folders; its suffix says which package reads it
    name: str  # of the game in that file, with any parameters
    text: str  # all that the game depends on
    path: str = field(default="", compare=False)  # where it was read
