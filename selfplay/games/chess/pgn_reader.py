"""Reads chess games in Portable Game Notation, one at a time, from a file of any size."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfplay.games.chess import movetext, san
from selfplay.games.chess.board import Board
from selfplay.games.chess.fen import CASTLING_DROPPED, START, read_fen, read_fen_leniently
from selfplay.native.structs import Block
from selfplay.rules.results import WORDS, score_of
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import PathText, decode
from selfplay.storage.notices import Notices

# A comment, or a line that is escaped with %.
_ASIDES = re.compile(rb"(?:\s*+(?:\{(?:[^{}]*+|[^}\n]*+)\}|[;%][^\n]*+))++")
_LONGEST_GAME = 2**20  # bytes; so much is kept in memory beyond the start of the game being read
_MOST_TAGS = 500
# A name, and a value in quotes or, failing that, the rest of the line.
_TAG = re.compile(rb'\s*+\[[ \t]*+([A-Za-z][\w-]*+)[ \t]*+(?:"((?:[^"\\\n]++|\\.)*+)"[ \t]*+\]|([^\n]*+))')
_STANDARD_CHESS = {"", "?", "chess", "standard", "normal", "classical", "from position", "fromposition"}
_ONCE_A_GAME = {b"event", b"site", b"white", b"black", b"result", b"fen"}
_AS_TYPED = dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("\u2002\u2003\u2009\u200b\u202f", " ") | {"…": "...", "×": "x"}
_PROMOTION_FIGURINE = re.compile(rb"\xe2(?<=[18=]\xe2)\x99([\x95-\x98\x9b-\x9e])(?![a-h1-8x])")
_WINDOWS_PUNCTUATION = re.compile(rb"[\x85\x96\x97\xa0\xd7](?<=[ -~].)(?![\x80-\xbf])")  # and no part of UTF-8
_WINDOWS_AS_TYPED = {b"\x85": b"...", b"\x96": b"-", b"\x97": b"-", b"\xa0": b" ", b"\xd7": b"x"}
_PROBLEMS = {
    san.UNREADABLE: "{} is not a move (pieces are written K, Q, R, B and N)",
    san.ILLEGAL: "the move {} is illegal",
    san.AMBIGUOUS: "the move {} is ambiguous",
    movetext.OPEN_COMMENT: "the comment {} is never closed, or not within the limit of 1 MB a game",
    movetext.UNEVEN_BRACKETS: "the brackets of a variation do not match at {}",
    movetext.TOO_LONG: f"the game goes on beyond {movetext.MOST_PLIES:,} plies at {{}}",
}


@dataclass(frozen=True)
class PgnGame:
    """The main line of a game whose moves are all legal."""

    line: int  # where it starts in its file
    boards: NDArray[np.uint8]  # a row of Board's bytes before each move, and one after the last
    moves: NDArray[np.int64]
    score: float | None  # White's
    doubt: str  # why there is no score


def read_games(blocks: Iterable[bytes], path: PathText, notices: Notices) -> Iterator[PgnGame]:
    """The games in the text of a file. One that is malformed, or of another variant, is noted and left out."""
    reader = _Reader(path, notices)
    for block in blocks:
        reader.extend(block)
        yield from reader.games(leaving=_LONGEST_GAME)
    yield from reader.games(leaving=0)


def _as_typed(block: bytes) -> bytes:
    """With a word processor's dashes, ellipses and spaces made plain, in UTF-8 or Windows Latin-1."""
    if block.isascii():
        return block
    for typeset, typed in _AS_TYPED.items():
        block = block.replace(typeset.encode(), typed.encode())
    block = _PROMOTION_FIGURINE.sub(lambda found: b"%c" % b"QRBN"[(found[1][0] - 0x95) % 6], block)
    return _WINDOWS_PUNCTUATION.sub(lambda found: _WINDOWS_AS_TYPED[found[0]], block)


class _Reader:
    def __init__(self, path: PathText, notices: Notices) -> None:
        self.path = path
        self.notices = notices
        self.text = b""
        self.at = 0
        self._line = 1
        self._counted_to = 0
        self._boards = Block(Board, movetext.MOST_PLIES + 1)
        self._moves = np.zeros(movetext.MOST_PLIES, np.int64)
        self._movetext = movetext.Movetext(boards=self._boards, moves=self._moves)
        self._found = np.asarray(self._movetext.found)
        self._start = read_fen(START)

    def extend(self, block: bytes) -> None:
        self._line_at(self.at)
        self.text = self.text[self.at :] + _as_typed(block)
        self.at = 0
        self._counted_to = 0
        self._movetext.text = np.frombuffer(self.text, np.uint8)

    def games(self, leaving: int) -> Iterator[PgnGame]:
        while self.at < len(self.text) - leaving:
            try:
                game = self._next_game()
            except SelfplayError as error:
                self.notices.skip(error.cause, self.path, error.line)
            else:
                if game is not None:
                    yield game

    def _line_at(self, at: int) -> int:
        """Places must be asked for in order."""
        self._line += self.text.count(b"\n", self._counted_to, at)
        self._counted_to = at
        return self._line

    def _next_game(self) -> PgnGame | None:
        """None for text between games, such as a title."""
        first = self.at
        while self.text[first : first + 1].isspace():
            first += 1
        line = self._line_at(first)
        tags = self._read_tags()
        refusal = self._set_up(tags, line)
        self.at = max(movetext.compiled_read()(self._movetext, self.at), first + 1)
        plies, ending, result_at, result_end, problem, problem_at, problem_end = self._found.tolist()
        if not (tags or plies or result_end > result_at + 1):
            return None
        if tags and not (plies or result_end) and self._pass_rest_of_game(tags):
            refusal = "there is text among the game's tags; put it in braces"
        if self.at - first > _LONGEST_GAME:
            refusal = f"the game is longer than the limit of {_LONGEST_GAME // 2**20} MB"
        if refusal:
            raise SelfplayError(refusal, line=line)
        if problem:
            word = quoted(decode(self.text[problem_at : min(problem_end, problem_at + 30)]))
            raise SelfplayError(_PROBLEMS[problem].format(word), line=self._line_at(problem_at))
        claims = (tags.get(b"result", b""), self.text[result_at:result_end])
        score, doubt = _agreed_score(claims, self._score_on_board(plies, ending))
        if not (result_end or ending) and self.at >= len(self.text) and not self.text.endswith(b"\n"):
            score = None
            doubt = "the game is cut short"
        return PgnGame(line, self._boards.memory[: plies + 1].copy(), self._moves[:plies].copy(), score, doubt)

    def _read_tags(self) -> dict[bytes, bytes]:
        """By their names in lower case. Comments between them are passed over, unless they part two games."""
        tags = self._read_run_of_tags()
        while tags and len(tags) < _MOST_TAGS and (asides := _ASIDES.match(self.text, self.at)):
            end_of_tags, self.at = self.at, asides.end()
            more = self._read_run_of_tags()
            if not more or tags.keys() & more.keys() & _ONCE_A_GAME:
                self.at = end_of_tags
                break
            tags |= more
        return tags

    def _read_run_of_tags(self) -> dict[bytes, bytes]:
        """A name that comes again after a blank line starts the next game."""
        tags: dict[bytes, bytes] = {}
        has_gap = False
        while len(tags) < _MOST_TAGS and (tag := _TAG.match(self.text, self.at)):
            name, value, rest = tag.groups()
            name = name.lower()
            has_gap = has_gap or (bool(tags) and self.text.startswith(b"\n\n", self.at))
            if has_gap and name in tags:
                break
            tags[name] = value if rest is None else rest.strip(b" \t\"']")
            self.at = tag.end()
        return tags

    def _pass_rest_of_game(self, tags: dict[bytes, bytes]) -> bool:
        """If the same game's tags go on after some stray text, passes over them and its moves."""
        interrupted_at = self.at
        more = self._read_run_of_tags()
        if not more or tags.keys() & more.keys() & _ONCE_A_GAME:
            self.at = interrupted_at
            return False
        self.at = movetext.compiled_read()(self._movetext, self.at)
        return True

    def _set_up(self, tags: dict[bytes, bytes], line: int) -> str:
        """Puts the first position in place, or says why the game cannot be read."""
        self._boards[0] = self._start
        if b"variant" in tags and (variant := decode(tags[b"variant"])).strip().lower() not in _STANDARD_CHESS:
            return f"the game is of another variant, {quoted(variant)}"
        if fen := decode(tags.get(b"fen", b"")).strip():
            try:
                self._boards[0], is_mended = read_fen_leniently(fen)
            except SelfplayError as error:
                return f"bad FEN {quoted(fen)}: {error}"
            if is_mended:
                self.notices.mend(CASTLING_DROPPED, self.path, line)
        return ""

    def _score_on_board(self, plies: int, ending: int) -> float | None:
        if ending == movetext.MATE:
            return float(self._boards[plies].side)
        return 0.5 if ending == movetext.STALEMATE else None


@functools.lru_cache(256)
def _agreed_score(claims: tuple[bytes, bytes], on_board: float | None) -> tuple[float | None, str]:
    """White's score by the tag and the word after the moves, or else why there is none."""
    scores = [score for claim in claims if (score := score_of(decode(claim))) is not None]
    if not scores:
        return None, "the game has no result"
    if on_board is not None and (wrong := [score for score in scores if score != on_board]):
        return None, f"the result is given as {WORDS[wrong[0]]}, but the game ends {WORDS[on_board]} on the board"
    if scores[0] != scores[-1]:
        return None, f"the Result tag says {WORDS[scores[0]]}, but the moves end with {WORDS[scores[-1]]}"
    return scores[0], ""
