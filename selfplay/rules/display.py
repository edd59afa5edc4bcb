"""What a game's own file can tell the play page and the report, beyond its grid."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from selfplay.rules.grid import Grid


@dataclass(frozen=True)
class Diagram:
    """One board of a game that is drawn as several."""

    title: str  # shown above it
    grid: Grid  # its shape, and the names of its cells
    cells: Sequence[str]  # a letter for what is on each cell, or ""
    is_active: bool = False  # whether the mover's moves name this board's cells


@dataclass(frozen=True, kw_only=True)
class Display:
    """Each part is optional. The functions are plain Python, and are given only what the viewer can see."""

    # (state): the boards, drawn side by side. Every position must give the same grids.
    diagrams: Callable[[Any], Sequence[Diagram]] | None = None
    legend: Mapping[str, str] = field(default_factory=dict)  # what each letter on a board stands for
    # (before, move, after): a few words on what a move did, such as "a hit"; or "".
    comment: Callable[[Any, int, Any], str] | None = None
