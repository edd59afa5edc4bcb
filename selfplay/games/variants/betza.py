"""Betza's notation for how a piece moves, as Fairy-Stockfish reads it: `mRcpR` moves as a rook and captures by hopping.

Each part is some modifiers, an atom, and perhaps a range: the atom again for no limit, or a digit.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selfplay.storage.errors import SelfplayError, quoted

UNLIMITED = 99
# Each leap as its longer and its shorter component.
_LEAPERS = {"W": (1, 0), "F": (1, 1), "D": (2, 0), "N": (2, 1), "A": (2, 2), "H": (3, 0), "G": (3, 3)}
_LEAPERS |= {"C": (3, 1), "L": (3, 1), "Z": (3, 2), "J": (3, 2)}
_COMPOUNDS = {"K": "WF", "R": "W", "B": "F", "Q": "WF"}
_PART = re.compile(r"([a-z]*)([A-Z])(\2|\d)?")
_DIRECTION = re.compile(r"([fbvrls])\1|[fbv][rlsh]|[rls][fbvh]|h[a-z]?|[fbvrls]")
_PAIRS = re.compile(r"[fb][rlsh]|[rl][fbvh]|h[rl]")
_MODIFIERS = "mcpgnie"  # `e` marks en passant, which the option enPassantTypes decides


@dataclass(frozen=True)
class Step:
    """One direction in which White's piece goes. Black's is the opposite."""

    right: int
    up: int
    moves: bool
    captures: bool
    most: int  # repeats of the step; for a hopper, after its hurdle
    hops: bool
    is_lame: bool  # whether a piece on its way blocks it
    is_initial: bool  # allowed only from the region of double steps


def read_betza(text: str) -> tuple[Step, ...]:
    if stray := _PART.sub("", text):
        raise SelfplayError(f"{quoted(stray)} in {quoted(text)} is not Betza notation, such as N, mRcpR or fsW")
    return tuple(dict.fromkeys(step for part in _PART.finditer(text) for step in _steps(*part.groups(""))))


def _steps(modifiers: str, atom: str, repeat: str) -> Iterator[Step]:
    part = quoted(modifiers + atom + repeat)
    if atom not in _LEAPERS | _COMPOUNDS:
        raise SelfplayError(f"{part} has no atom that is supported: {' '.join(_LEAPERS | _COMPOUNDS)}")
    if unknown := set(_DIRECTION.sub("", modifiers)) - set(_MODIFIERS):
        raise SelfplayError(f"the modifier {quoted(min(unknown))} in {part} is not supported")
    most = int(repeat) or UNLIMITED if repeat.isdigit() else UNLIMITED if repeat or atom in "RBQ" else 1
    hops = "p" in modifiers or "g" in modifiers
    captures = "c" in modifiers or "m" not in modifiers
    if "n" in modifiers and (hops or most > 1):
        raise SelfplayError(f"{part} is not supported: only a leaper can be lame")
    if "i" in modifiers and captures:
        raise SelfplayError(f"{part} is not supported: an initial move cannot capture, so add m")
    directions = [found[0] for found in _DIRECTION.finditer(modifiers)]
    leaps = [_LEAPERS[leaper] for leaper in _COMPOUNDS.get(atom, atom)]
    if len(leaps) == 1 and leaps[0][1] == 0:  # Along ranks and files, fs is forwards and sideways.
        directions = list("".join(directions))
    if bad := [each for each in directions if each == "h" or (len(set(each)) > 1 and not _PAIRS.fullmatch(each))]:
        raise SelfplayError(f"the direction {quoted(bad[0])} in {part} is not supported")
    for long, short in leaps:
        for right, up in sorted(
            {(x * a, y * b) for a, b in ((long, short), (short, long)) for x in (1, -1) for y in (1, -1)}
        ):
            if not directions or any(_goes(direction, right, up) for direction in directions):
                yield Step(
                    right=right,
                    up=up,
                    moves="m" in modifiers or "c" not in modifiers,
                    captures=captures,
                    most=1 if "g" in modifiers else most,
                    hops=hops,
                    is_lame="n" in modifiers,
                    is_initial="i" in modifiers,
                )


def _goes(direction: str, right: int, up: int) -> bool:
    """The last letter is the way of the leap's longer component, and any other the way of its shorter one."""
    along = {"f": up, "b": -up, "r": right, "l": -right, "v": abs(up), "s": abs(right)}
    first, last = direction[0], direction[-1]
    if first == "h":  # The four leaps that bend to the right, or to the left.
        bend = right * up * (abs(up) - abs(right))
        return bend >= 0 if last == "r" else bend <= 0
    return along[first] >= 0 and (last == "h" or along[last] == max(abs(right), abs(up)))
