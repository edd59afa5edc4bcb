"""Portable Bridge Notation (PBN 2.1): deals with their declarer, contract and play. The auction is passed over."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from selfplay.games.bridge import notation
from selfplay.games.bridge.deal import SEATS, TRICKS, Deal, left_of
from selfplay.games.bridge.notation import SEAT_LETTERS
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.tag_pairs import tag_lines

# A comment, a tag, or any other word. A comment in braces may be left open, to go on in the next line.
_TOKEN = re.compile(r'(\{[^}]*\}?|;.*)|\[\s*(\w+)\s*"((?:[^"\\]|\\.)*)"\s*\]|([^\s{;]+)')
_ANNOTATION = re.compile(r"=\d+=|\$\d+|[!?]+")
_NO_CARD = ("-", "+")
_END_OF_PLAY = "*"
_BOOK = 6  # the tricks that a contract's level leaves out
_MANDATORY_TAGS = [
    *("Event", "Site", "Date", "Board", "West", "North", "East", "South"),
    *("Dealer", "Vulnerable", "Deal", "Scoring", "Declarer", "Contract", "Result"),
]


@dataclass
class Board:
    """One game of a file."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)  # by their names in lower case
    play: list[str] = field(default_factory=list)  # the words of the Play section


def read_boards(lines: Iterable[str]) -> Iterator[Board]:
    """A blank line ends a game, as does a second Deal tag. A value of `#` repeats the previous game's."""
    board = Board(0)
    earlier: dict[str, str] = {}
    section = ""
    in_comment = False
    for number, line in enumerate(lines, 1):
        is_blank = not (line.strip() or in_comment)
        tokens = [] if line.startswith("%") else _TOKEN.findall("{" * in_comment + line)
        in_comment = tokens[-1][0].startswith("{") and not tokens[-1][0].endswith("}") if tokens else in_comment
        if "deal" in board.tags and (is_blank or any(name.lower() == "deal" for _, name, _, _ in tokens)):
            yield board
            earlier = board.tags
            board = Board(0)
        for _, name, value, word in tokens:
            if name:
                section = name.lower()
                board.tags[section] = earlier.get(section, "") if value == "#" else value.removeprefix("##").strip()
                board.line = number if section == "deal" else board.line
            elif section == "play" and (word := _ANNOTATION.sub("", word)):
                board.play.append(word)
    if "deal" in board.tags:
        yield board


def is_passed_out(board: Board) -> bool:
    return board.tags.get("contract", "").lower() == "pass"


def opening_position(game: Game, board: Board) -> Position:
    """Before the opening lead or, if the board has no contract, before chance gives one."""
    contract = [board.tags.get(name, "").strip("?^") for name in ("declarer", "contract")]
    if any(contract) and not all(contract):
        raise SelfplayError("a board needs both a Declarer and a Contract, or neither")
    return Position(game, notation.read_deal(game, board.tags["deal"].split(), contract if all(contract) else []))


def after_play(position: Position, board: Board) -> Position:
    """The Play section has a row for each trick, whose columns keep to their seats, whoever leads."""
    words = board.play[: board.play.index(_END_OF_PLAY)] if _END_OF_PLAY in board.play else board.play
    for first in range(0, len(words), SEATS):
        row = [*words[first : first + SEATS], *_NO_CARD[:1] * SEATS][:SEATS]
        for _ in row:
            assert isinstance(position.state, Deal)
            card = row[position.state.to_play - notation.read_seat(board.tags["play"])]
            if card in _NO_CARD:
                return position
            position = notation.after_card(position, card)
    return position


def read_position(game: Game, text: str) -> Deal:
    """From the line that `notation` describes, or from one game of PBN with its play."""
    if "[" not in text:
        return notation.read_position(game, text)
    boards = list(read_boards(text.splitlines()))
    if len(boards) != 1:
        raise SelfplayError(f"PBN must have one Deal tag to be a position, and {quoted(text)} has {len(boards)}")
    deal = after_play(opening_position(game, boards[0]), boards[0]).state
    assert isinstance(deal, Deal)
    return deal


def write_board(deal: Deal, tags: Mapping[str, str]) -> str:
    """In the export format. There was no auction, so declarer dealt, and bid the most that was made, or else 1."""
    tricks = int(deal.won[deal.declarer & 1])
    own = {"Vulnerable": "None", "Deal": notation.write_deal(deal), "Declarer": SEAT_LETTERS[deal.declarer]}
    own["Dealer"] = own["Declarer"]
    own["Contract"] = f"{max(tricks - _BOOK, 1)}{notation.strain_text(deal)}"
    own["Result"] = str(tricks) if deal.played_count == SEATS * TRICKS else "?"
    leader = left_of(deal.declarer)
    tags = dict.fromkeys(_MANDATORY_TAGS, "?") | dict(tags) | own | {"Play": SEAT_LETTERS[leader]}
    rows = [[_NO_CARD[0]] * SEATS for _ in range(0, deal.played_count, SEATS)]
    for at, (seat, card) in enumerate(notation.cards_played(deal)):
        rows[at // SEATS][seat - leader] = notation.move_text(deal, card)
    end = [_END_OF_PLAY] * (deal.played_count < SEATS * TRICKS)
    return tag_lines(tags) + "\n".join([*map(" ".join, rows), *end]) + "\n\n"
