"""A hand-designed model for any variant: piece values in pawns, and a term or two for its other goals.

Atomic's and antichess's values are those of multi-variant Stockfish's middlegame, divided by its pawn's. The others
are players' rules of thumb. A piece that has none gets `geometry.rough_value`.
"""

from selfplay.games.variants.geometry import rough_value
from selfplay.games.variants.variant import Variant

_SCALE = 1.74  # which makes a pawn worth 100 Elo, as in chess
_USUAL = {"pawn": 1, "knight": 3, "bishop": 3, "rook": 5, "queen": 9, "king": 0}
_USUAL |= {"archbishop": 7, "chancellor": 8, "fers": 2, "alfil": 1}
_WITH_DROPS = {"knight": 2, "bishop": 2, "rook": 2, "queen": 4}
_WITH_BLASTS = {"knight": 1.85, "bishop": 2.4, "rook": 3.36, "queen": 6.11}
_TO_LOSE = {"pawn": -1, "knight": -1.44, "bishop": -2.5, "rook": -4.37, "queen": -1.06}
_CHECKS_LEFT = {"one": 4, "two": 1.5}
_BY_FLAG_DISTANCE = {1: 3, 2: 1.5, 3: 0.5}


def _piece_values(variant: Variant) -> dict[str, float]:
    names = [piece.name for piece in variant.pieces]
    if variant.extinction_value == 1:
        return {name: _TO_LOSE.get(name, -1) for name in names}
    known = _USUAL | (_WITH_BLASTS if variant.blast_on_capture else _WITH_DROPS if variant.captures_to_hand else {})
    return {name: known.get(name, rough_value(variant, kind) / 100) for kind, name in enumerate(names)}


def textbook_weights(variant: Variant) -> dict[str, float]:
    weights = {f"material.piece[{name}]": value for name, value in _piece_values(variant).items()}
    if variant.check_counting:
        weights |= {f"goals.checks_left[{left}]": value for left, value in _CHECKS_LEFT.items()}
    for turn in ("waiting", "to move") if variant.has_flag else ():
        weights |= {f"goals.flag_distance[{turn}][{steps}]": value for steps, value in _BY_FLAG_DISTANCE.items()}
    return weights | {"scale": _SCALE}
