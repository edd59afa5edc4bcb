"""A variant's rules, as data. Each field is the option of Fairy-Stockfish that has its name in camel case."""

import functools
import re
from dataclasses import dataclass, field
from typing import Annotated

from selfplay.games.variants.betza import Step, read_betza
from selfplay.games.variants.ini import Option, Section
from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError

WHITE, BLACK = 0, 1
MOST_FILES = 12
MOST_RANKS = 10
ANY_PIECE = "*"

# In the order of Fairy-Stockfish's piece types, which is the order of a hand in FEN.
BETZA = {
    "pawn": "fmWfceF",
    "knight": "N",
    "bishop": "B",
    "rook": "R",
    "queen": "Q",
    "fers": "F",
    "alfil": "A",
    "fersAlfil": "FA",
    "silver": "FfW",
    "aiwok": "RNF",
    "bers": "RF",
    "archbishop": "BN",
    "chancellor": "RN",
    "amazon": "QN",
    "knibis": "mNcB",
    "biskni": "mBcN",
    "kniroo": "mNcR",
    "rookni": "mRcN",
    "shogiPawn": "fW",
    "lance": "fR",
    "shogiKnight": "fN",
    "gold": "WfF",
    "dragonHorse": "BW",
    "clobber": "cW",
    "breakthrough": "fmWfF",
    "immobile": "",
    "cannon": "mRcpR",
    "soldier": "fsW",
    "horse": "nN",
    "elephant": "nA",
    "janggiElephant": "nZ",
    "banner": "RcpRnN",
    "wazir": "W",
    "commoner": "K",
    "centaur": "KN",
    **{f"customPiece{number}": "" for number in range(1, 26)},
    "king": "K",
}

# The annotation names the function in options.py that reads the option's value.
Switch = Annotated[bool, "switch"]
Count = Annotated[int, "count"]
Rank = Annotated[int, "rank"]  # from 0
File = Annotated[int, "file"]
Result = Annotated[int, "result"]  # for the side to move: 1, 0 or -1
Names = tuple[str, ...]
Region = frozenset[tuple[int, int]]  # of (file, rank)
# These have a value for each colour, and the option's name may end in White or Black.
NamesByColour = Annotated[tuple[Names, Names], "names"]
RegionByColour = Annotated[tuple[Region, Region], "region"]


def camel_case(field: str) -> str:
    return re.sub("_(.)", lambda found: found[1].upper(), field)


def ranks(*numbers: int) -> Region:
    return frozenset((file, rank) for file in range(MOST_FILES) for rank in numbers)


_EVERYWHERE = ranks(*range(MOST_RANKS))
_PAWNS = (("pawn",),) * 2


@dataclass(frozen=True)
class Piece:
    name: str  # a key of BETZA
    letter: str  # in lower case
    betza: str

    @functools.cached_property
    def steps(self) -> tuple[Step, ...]:
        return read_betza(self.betza)


@dataclass(frozen=True, eq=False)
class Variant:
    """The defaults are chess without its pieces. A piece's kind is its place in `pieces`."""

    pieces: tuple[Piece, ...] = ()
    set_by: dict[str, Option] = field(default_factory=dict)  # the last option to set each field, for messages
    place: tuple[str | None, int | None] = (None, None)  # the file and line of its header
    uci_name: str = ""  # as Fairy-Stockfish knows it; none if it has parameters
    lineage: tuple[Section, ...] = ()  # the sections that define it, apart from those that are built in

    max_rank: Rank = 7
    max_file: File = 7
    chess960: Switch = False
    start_fen: Annotated[str, "text"] = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

    promotion_region: RegionByColour = (ranks(7), ranks(0))
    promotion_pawn_types: NamesByColour = _PAWNS
    promotion_piece_types: NamesByColour = (("knight", "bishop", "rook", "queen"),) * 2
    promotion_limit: Annotated[tuple[tuple[str, int], ...], "limits"] = ()
    mandatory_pawn_promotion: Switch = True
    immobility_illegal: Switch = False

    double_step: Switch = True
    double_step_region: RegionByColour = (ranks(1), ranks(6))
    triple_step_region: RegionByColour = (ranks(), ranks())
    en_passant_region: RegionByColour = (_EVERYWHERE, _EVERYWHERE)
    en_passant_types: NamesByColour = _PAWNS

    castling: Switch = True
    castling_kingside_file: File = 6
    castling_queenside_file: File = 2
    castling_rank: Rank = 0
    castling_king_file: File = 4
    castling_king_piece: NamesByColour = (("king",),) * 2
    castling_rook_kingside_file: File = MOST_FILES - 1
    castling_rook_queenside_file: File = 0
    castling_rook_pieces: NamesByColour = (("rook",),) * 2

    checking: Switch = True
    must_capture: Switch = False
    blast_on_capture: Switch = False

    piece_drops: Switch = False
    captures_to_hand: Switch = False
    drop_loop: Switch = False
    drop_checks: Switch = True
    drop_region: RegionByColour = (_EVERYWHERE, _EVERYWHERE)
    first_rank_pawn_drops: Switch = False
    promotion_zone_pawn_drops: Switch = False
    drop_no_doubled: Annotated[Names, "names"] = ()
    drop_no_doubled_count: Count = 1

    n_move_rule: Count = 50
    n_move_rule_types: NamesByColour = _PAWNS
    n_fold_rule: Count = 3
    checkmate_value: Result = -1
    stalemate_value: Result = 0
    stalemate_piece_count: Switch = False
    check_counting: Switch = False

    extinction_value: Annotated[int | None, "result_or_none"] = None
    extinction_piece_types: Annotated[Names, "names"] = ()
    extinction_piece_count: Count = 0
    extinction_opponent_piece_count: Count = 0
    extinction_claim: Switch = False
    extinction_pseudo_royal: Switch = False

    flag_piece: NamesByColour = ((ANY_PIECE,),) * 2
    flag_region: RegionByColour = (ranks(), ranks())
    flag_piece_count: Count = 1
    flag_move: Switch = False

    @functools.cached_property
    def grid(self) -> Grid:
        return Grid(self.max_file + 1, self.max_rank + 1)

    @functools.cached_property
    def letters(self) -> str:
        return "".join(piece.letter for piece in self.pieces)

    def error(self, field: str, cause: str) -> SelfplayError:
        """At the option that set a field or, if that is built in, at the variant's header."""
        option = self.set_by.get(field)
        if option and option.path:
            return option.error(cause)
        return SelfplayError(f"{camel_case(field)}: {cause}", *self.place)

    def kinds(self, *names: str) -> list[int]:
        """The kinds of those of the named pieces that the variant has."""
        return [kind for kind, piece in enumerate(self.pieces) if piece.name in names or ANY_PIECE in names]

    def kind(self, *names: str) -> int:
        """The first of them, or -1."""
        return next(iter(self.kinds(*names)), -1)

    def squares(self, region: Region) -> int:
        """The part of a region that is on the board, as a bitboard."""
        width = self.grid.width
        return sum(1 << rank * width + file for file, rank in region if file < width and rank <= self.max_rank)

    def own_rank(self, colour: int, rank: int) -> int:
        """A rank that is counted from the colour's side of the board."""
        return self.max_rank - rank if colour else rank

    @property
    def pseudo_royal_kinds(self) -> list[int]:
        """The last piece of such a kind must be kept out of check."""
        names = set(self.extinction_piece_types) - {ANY_PIECE} if self.extinction_pseudo_royal else set()
        return self.kinds(*names)

    @property
    def has_flag(self) -> bool:
        return any(map(self.squares, self.flag_region))

    @property
    def ends_by_extinction(self) -> bool:
        """Pseudo-royal pieces are mated, not captured, unless a blast can reach them."""
        return self.extinction_value is not None and (self.blast_on_capture or not self.extinction_pseudo_royal)

    @property
    def demotes(self) -> bool:
        """Whether a promoted piece that is captured goes to the hand as a pawn."""
        has_pawns = any(self.kinds("pawn", *names) for names in self.promotion_pawn_types)
        return self.captures_to_hand and not self.drop_loop and has_pawns
