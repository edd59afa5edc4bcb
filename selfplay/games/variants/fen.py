"""Positions as Fairy-Stockfish's FEN: hands in brackets, `~` after a promoted piece, and checks left as `3+3`."""

import re
from collections.abc import Iterator

from selfplay.games.variants.geometry import CAPTURE, bits, reach_of, squares_in
from selfplay.games.variants.variant import BLACK, WHITE, Variant
from selfplay.native.structs import number_from
from selfplay.storage.errors import SelfplayError, quoted

from .board import KEYS, Board, hand_key
from .tables import CELLS, KINDS, Bits

SEAT_NAMES = ("White", "Black")
_MOST_PIECES = 200  # with those in hand
_MOST_CHECKS = 100
_FEN = re.compile(
    r"(?P<ranks>[^\s\[\]]+)(?: ?\[(?P<hands>[^\]]*)\])?(?: (?P<side>[wbWB]))?"
    r"(?: (?P<castling>[a-zA-Z]+|-))?(?: (?P<en_passant>(?:[a-z]\d+)+|-))?(?: (?P<left>\d{1,3}\+\d{1,3}))?"
    r"(?: (?P<clock>\d{1,6}))?(?: (?P<number>\d{1,6}))?(?: \+(?P<given>\d{1,3}\+\d{1,3}))?",
    re.ASCII,
)


def colour_set(board: Board, colour: int) -> int:
    return int(number_from(Bits, board.colours[colour]))


def count_of(board: Board, kind: int, colour: int | None = None) -> int:
    """On the board."""
    pieces = int(number_from(Bits, board.pieces[kind]))
    return (pieces if colour is None else pieces & colour_set(board, colour)).bit_count()


def _letter(variant: Variant, colour: int, kind: int) -> str:
    return variant.letters[kind] if colour else variant.letters[kind].upper()


def cells(variant: Variant, board: Board) -> list[str]:
    """White's letters are capitals."""
    letters = [""] * variant.grid.size
    kinds = list(board.squares)
    for colour in (WHITE, BLACK):
        for square in squares_in(colour_set(board, colour)):
            letters[square] = _letter(variant, colour, kinds[square])
    return letters


def hand_of(variant: Variant, board: Board, colour: int) -> str:
    held = board.hands[KINDS * colour :]
    return "".join(_letter(variant, colour, kind) * held[kind] for kind in reversed(range(len(variant.pieces))))


def write_fen(variant: Variant, board: Board) -> str:
    grid = variant.grid
    promoted = board.promoted
    marks = [(letter or ".") + "~" * (square in promoted) for square, letter in enumerate(cells(variant, board))]
    ranks = "/".join("".join(marks[first : first + grid.width]) for first in reversed(range(0, grid.size, grid.width)))
    hands = f"[{hand_of(variant, board, WHITE)}{hand_of(variant, board, BLACK)}]" * variant.piece_drops
    fields = [re.sub(r"\.+", lambda run: str(len(run[0])), ranks) + hands, "wb"[board.side]]
    fields.append("".join(_castling_letters(variant, board)) or "-")
    fields.append("".join(grid.names[square] for square in board.en_passant) or "-")
    fields += ["+".join(map(str, board.checks_left))] * variant.check_counting
    return " ".join([*fields, str(board.halfmove_clock), str(board.move_number)])


def _castlers(variant: Variant, board: Board, colour: int) -> tuple[list[int], list[int]]:
    """The squares of the colour's kings and rooks on its castling rank."""
    first = variant.own_rank(colour, variant.castling_rank) * variant.grid.width
    ours = [square for square in squares_in(colour_set(board, colour)) if first <= square < first + variant.grid.width]
    kinds = (variant.kinds(*names[colour]) for names in (variant.castling_king_piece, variant.castling_rook_pieces))
    kings, rooks = ([square for square in ours if board.squares[square] in wanted] for wanted in kinds)
    return kings, rooks


def _usual_rook(variant: Variant, rooks: list[int], king: int, letter: str) -> int | None:
    """The one that K or Q stands for: the outermost, counting inwards from the rook's starting file."""
    width = variant.grid.width
    if letter == "k":
        return max(
            (at for at in rooks if at > king and at % width <= variant.castling_rook_kingside_file), default=None
        )
    return min((at for at in rooks if at < king and at % width >= variant.castling_rook_queenside_file), default=None)


def _castling_letters(variant: Variant, board: Board) -> Iterator[str]:
    rights = board.castling
    for colour in (WHITE, BLACK) if rights else ():
        kings, rooks = _castlers(variant, board, colour)
        for king in (square for square in kings if square in rights):
            named = [king] * (variant.chess960 and len(kings) > 1) + [at for at in reversed(rooks) if at in rights]
            for square in named:
                side = "k" if square > king else "q"
                is_usual = not variant.chess960 and square == _usual_rook(variant, rooks, king, side)
                letter = side if is_usual else variant.grid.names[square][0]
                yield letter if colour else letter.upper()


def read_fen(variant: Variant, text: str, full_checks: tuple[int, int] = (1, 1)) -> Board:
    """The board is not yet set up: see `play.SET_UP`. `full_checks` are those left at the start of a game."""
    fen = _FEN.fullmatch(" ".join(text.split()))
    if not fen:
        raise SelfplayError("it must be FEN: the ranks, any hands in brackets, the side, castling and en passant")
    ranks = fen["ranks"].split("/")
    hands = (
        ranks.pop()
        if fen["hands"] is None and variant.piece_drops and len(ranks) > variant.grid.height
        else fen["hands"]
    )
    board = Board(side=(fen["side"] or "w").lower() == "b", halfmove_clock=int(fen["clock"] or 0))
    board.move_number = max(int(fen["number"] or 1), 1)
    _place_pieces(variant, board, ranks)
    _fill_hands(variant, board, (hands or "").strip("-"))
    if variant.castling:
        board.castling = Bits(
            bits(at for c in (WHITE, BLACK) for at in _rights(variant, board, c, fen["castling"] or "-"))
        )
    _allow_en_passant(variant, board, re.findall(r"[a-z]\d+", fen["en_passant"] or ""))
    if variant.check_counting:
        given = [int(count) for count in (fen["given"] or "0+0").split("+")]
        left = (
            [int(count) for count in fen["left"].split("+")]
            if fen["left"]
            else [a - b for a, b in zip(full_checks, given)]
        )
        if not 0 <= min(left) <= max(left) <= _MOST_CHECKS:
            raise SelfplayError(f"each side must have from 0 to {_MOST_CHECKS} checks left")
        board.checks_left = left
    return board


def _piece_of(variant: Variant, letter: str) -> tuple[int, int]:
    """Its colour and kind."""
    if not letter.isascii() or letter.lower() not in variant.letters:
        raise SelfplayError(f"{quoted(letter)} is not a piece; they are {' '.join(variant.letters) or 'none'}")
    return int(letter.islower()), variant.letters.index(letter.lower())


def _place_pieces(variant: Variant, board: Board, ranks: list[str]) -> None:
    grid = variant.grid
    if len(ranks) != grid.height:
        raise SelfplayError(f"it must have {grid.height} ranks with / between them, not {len(ranks)}")
    marks = []
    for number, rank in enumerate(reversed(ranks), 1):
        row = [
            mark
            for empty, piece in re.findall(r"([0-9]{1,2})|(.~?)", rank)
            for mark in ([piece] if piece else [""] * int(empty))
        ]
        if len(row) != grid.width:
            raise SelfplayError(f"rank {number} has {len(row)} squares, not {grid.width}")
        marks += row
    placed = {square: _piece_of(variant, mark[0]) for square, mark in enumerate(marks) if mark}
    colours = [0, 0]
    pieces = [0] * KINDS
    keys = [0] * KINDS
    for square, (colour, kind) in placed.items():
        colours[colour] |= 1 << square
        pieces[kind] |= 1 << square
        keys[kind] ^= KEYS[(KINDS * colour + kind) * CELLS + square]
    board.colours = list(map(Bits, colours))
    board.pieces = list(map(Bits, pieces))
    board.squares = [placed[square][1] if square in placed else 0 for square in range(CELLS)]
    board.promoted = Bits(bits(square for square in placed if "~" in marks[square] and variant.demotes))
    for kind, key in enumerate(keys):
        board.piece_key ^= key
        board.pawn_key ^= key if kind == variant.kind("pawn") else 0
    for colour in (WHITE, BLACK):
        if list(placed.values()).count((colour, variant.kind("king"))) > 1:
            raise SelfplayError(f"{SEAT_NAMES[colour]} has more than one king")


def _fill_hands(variant: Variant, board: Board, letters: str) -> None:
    if letters and not variant.piece_drops:
        raise SelfplayError("there are pieces in hand, but the variant has no pieceDrops")
    if len(letters) + (colour_set(board, WHITE) | colour_set(board, BLACK)).bit_count() > _MOST_PIECES:
        raise SelfplayError(f"there are more than {_MOST_PIECES} pieces")
    for letter in set(letters):
        colour, kind = _piece_of(variant, letter)
        if kind == variant.kind("king"):
            raise SelfplayError("a king cannot be in hand")
        board.hands[KINDS * colour + kind] = letters.count(letter)
        board.piece_key ^= hand_key(KINDS * colour + kind, letters.count(letter))


def _rights(variant: Variant, board: Board, colour: int, letters: str) -> list[int]:
    """The colour's king and rooks that may castle. A right that its pieces do not bear out is dropped."""
    kings, rooks = _castlers(variant, board, colour)
    own = [letter.lower() for letter in letters if letter.isalpha() and letter.islower() == colour]
    if stray := set(own) - set("kq" + variant.grid.letters[: variant.grid.width]):
        raise SelfplayError(f"{quoted(min(stray))} in the castling rights is not K, Q or a file")
    named = [square for square in kings + rooks if variant.grid.names[square][0] in own]
    if len(kings) > 1 and variant.chess960:
        kings = [square for square in kings if square in named] or kings
    elif len(kings) > 1:
        kings = [square for square in kings if square % variant.grid.width == variant.castling_king_file]
    if not kings:
        return []
    king = kings[0]
    usual = [_usual_rook(variant, rooks, king, letter) for letter in "kq" if letter in own]
    chosen = [
        square for square in rooks if square in usual or (square in named and variant.grid.names[square][0] != "k")
    ]
    sides = [square for square in chosen if square < king][:1] + [square for square in chosen if square > king][-1:]
    for rook in sides:
        file = variant.castling_kingside_file if rook > king else variant.castling_queenside_file
        if (
            not 0
            <= min(file, beside := file - 1 if rook > king else file + 1)
            <= max(file, beside)
            < variant.grid.width
        ):
            raise SelfplayError(
                f"castling would end off the board; set castling{'King' if rook > king else 'Queen'}sideFile"
            )
    return [king, *sides] if sides else []


def _allow_en_passant(variant: Variant, board: Board, names: list[str]) -> None:
    """The squares are kept only if a piece can have passed them and, after a pawn, if one could be taken on."""
    grid = variant.grid
    theirs = colour_set(board, 1 - board.side)
    everyone = theirs | colour_set(board, board.side)
    listed = bits(map(grid.cell, names)) & variant.squares(variant.en_passant_region[board.side])
    passed = listed & ~everyone
    behind = passed
    for _ in range(2):
        behind |= (behind << grid.width if board.side else behind >> grid.width) & ~everyone
    victims = theirs & (listed if listed & theirs else behind << grid.width if board.side else behind >> grid.width)
    if victims.bit_count() != 1 or board.squares[victims.bit_length() - 1] == variant.kind("king"):
        return
    victim = victims.bit_length() - 1
    if board.squares[victim] == variant.kind("pawn") and set(variant.en_passant_types[board.side]) <= {"pawn"}:
        pawns = [at for at in squares_in(everyone ^ theirs) if board.squares[at] == variant.kind("pawn")]
        ahead = -grid.width if board.side else grid.width
        passed &= bits(
            at + ahead + side
            for at in pawns
            for side in (-1, 1)
            if 0 <= at % grid.width + side < grid.width and at + ahead >= 0
        )
    board.en_passant = Bits(passed | listed & victims)
    board.en_passant_victim = victim if board.en_passant else 0


def check_waiting_king(variant: Variant, board: Board) -> None:
    """The rules never let a king be captured."""
    everyone = colour_set(board, WHITE) | colour_set(board, BLACK)
    kings = bits(
        at for at in squares_in(colour_set(board, 1 - board.side)) if board.squares[at] == variant.kind("king")
    )
    for origin in squares_in(colour_set(board, board.side)):
        reach = reach_of(variant, board.side, int(board.squares[origin]), CAPTURE, origin)
        if reach.targets & kings and reach.is_open(variant.grid, origin, kings.bit_length() - 1, everyone):
            raise SelfplayError(f"{SEAT_NAMES[1 - board.side]} is in check, but it is {SEAT_NAMES[board.side]}'s move")


def notes(variant: Variant, board: Board) -> list[str]:
    """What a diagram does not show."""
    hands = [f"{name} holds {hand_of(variant, board, colour) or 'nothing'}." for colour, name in enumerate(SEAT_NAMES)]
    checks = [
        f"{name} needs {left} check{'s' * (left != 1)}." for name, left in zip(SEAT_NAMES, map(int, board.checks_left))
    ]
    return [" ".join(hands)] * variant.piece_drops + [" ".join(checks)] * variant.check_counting
