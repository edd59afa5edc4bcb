"""The compiled half of the PGN reader: it plays the main line of one game, and steps over everything else."""

from selfplay.games.chess.bitboards import knight_attacks
from selfplay.games.chess.board import KNIGHT, PAWN, Board, origin_of, play, target_of
from selfplay.games.chess.fen import Cursor
from selfplay.games.chess.san import AMBIGUOUS, Habit, find_move, has_move
from selfplay.native.build import lazily_built
from selfplay.native.primitives import copy, local
from selfplay.native.structs import Byte, Span, Table, array

MOST_PLIES = 20_000  # more than the 75-move rule allows
# These problems continue san.py's UNREADABLE, ILLEGAL and AMBIGUOUS.
OPEN_COMMENT, UNEVEN_BRACKETS, TOO_LONG = -4, -5, -6
GOES_ON, MATE, STALEMATE = range(3)

_NEWLINE, _QUOTE, _DOT, _STAR, _DOLLAR, _PERCENT, _SEMICOLON, _DASH, _ZERO, _ONE = b'\n".*$%;-01'
_OPEN_BRACE, _CLOSE_BRACE, _OPEN_ROUND, _CLOSE_ROUND, _OPEN_SQUARE, _E, _P, _N, _R, _T = b"{}()[epNRT"
_SMALL = 32  # the bit that makes a letter lower case
# What may follow a move in one word: checks, and glyphs such as !?, +/- and ±.
_IS_GLYPH = Table(bool, (byte > 127 or byte in b"+#!?=/-~<>^" for byte in range(256)))
_IS_IN_NAME = Table(bool, (bytes([byte]).isalnum() or byte in b"_- \t" for byte in range(256)))
_ENDS_WORD = Table(bool, (byte <= 32 or byte in b".,{}()[;$*" for byte in range(256)))
_IS_LETTER = Table(bool, (bytes([byte]).isalpha() for byte in range(256)))
_IS_DIGIT = Table(bool, (bytes([byte]).isdigit() for byte in range(256)))


class Movetext(Cursor):
    """The caller puts the first position in `boards[0]`, and `at` just after the tags."""

    boards: Span[Board]  # before each move, and after the last
    moves: Span[int]
    # What was found, in the order of the names below. They are one array so that Python fetches them at once.
    found: Span[int] = array(7)
    follows_lone_n: bool  # whether the last word was N, which marks a novelty unless it is a knight's letter


PLIES, ENDING, RESULT_AT, RESULT_END, PROBLEM, PROBLEM_AT, PROBLEM_END = range(7)


def _complain(game: Movetext, problem: int, first: int) -> None:
    if not game.found[PROBLEM]:
        game.found[PROBLEM] = problem
        game.found[PROBLEM_AT] = first
        game.found[PROBLEM_END] = game.at


def _is_tag(text: Span[Byte], at: int) -> bool:
    """Whether `[Name "` stands here."""
    if text[at] != _OPEN_SQUARE:
        return False
    for byte in text[at + 1 : min(at + 40, len(text))]:
        if not _IS_IN_NAME[byte]:
            return byte == _QUOTE
    return False


def _skip_line(game: Movetext) -> None:
    while game.at < len(game.text) and game.text[game.at] != _NEWLINE:
        game.at += 1


def _skip_comment(game: Movetext) -> None:
    """A comment that is never closed ends at the next game's tags, so that it spoils only its own game."""
    text = game.text
    first = game.at
    next_tags = 0
    for at in range(first + 1, len(text)):
        if text[at] == _CLOSE_BRACE:
            game.at = at + 1
            return
        if text[at] == _OPEN_BRACE and next_tags:
            break
        if text[at - 1] == _NEWLINE and not next_tags and _is_tag(text, at):
            next_tags = at
    game.at = next_tags if next_tags else len(text)
    _complain(game, OPEN_COMMENT, first)


def _take_word(game: Movetext) -> Span[Byte]:
    first = game.at
    game.at += 1
    while game.at < len(game.text) and not _ENDS_WORD[game.text[game.at]]:
        game.at += 1
    return game.text[first : game.at]


def _is_result(word: Span[Byte]) -> bool:
    """Whether it starts like 1-0, 0-1, 1/2-1/2 or ½-½, with any dash. Python reads the whole of it."""
    if word[0] == _STAR or word[0] == 0xBD or (len(word) > 1 and word[0] == 0xC2 and word[1] == 0xBD):
        return True
    if len(word) < 3 or _IS_DIGIT[word[1]] or _IS_LETTER[word[1]]:
        return False
    return word[0] == _ONE or (word[0] == _ZERO and word[len(word) - 1] == _ONE)


def _without_glyphs(word: Span[Byte]) -> Span[Byte]:
    end = len(word)
    while end > 0 and _IS_GLYPH[word[end - 1]]:
        end -= 1
    return word[:end]


def _without_suffixes(word: Span[Byte]) -> Span[Byte]:
    """Less its glyphs and its "ep", or the e of "e.p."."""
    word = _without_glyphs(word)
    end = len(word)
    if end >= 2 and word[end - 1] | _SMALL == _P and word[end - 2] | _SMALL == _E:
        return _without_glyphs(word[: end - 2])
    return _without_glyphs(word[: end - 1]) if (end == 1 or end > 4) and word[end - 1] | _SMALL == _E else word


def _is_editors_mark(word: Span[Byte]) -> bool:
    """N or TN for a novelty, RR for an editor's remark, or the p of "e.p."."""
    if len(word) == 1:
        return word[0] == _N or word[0] | _SMALL == _P
    return len(word) == 2 and ((word[0] == _T and word[1] == _N) or (word[0] == _R and word[1] == _R))


def _is_decoration(word: Span[Byte]) -> bool:
    """A move number, a glyph such as $1, ! or +-, an editor's mark, or "ep"."""
    if word[0] == _DOLLAR or _is_editors_mark(_without_glyphs(word)):
        return True
    if _IS_LETTER[word[0]] and len(_without_suffixes(word)) == 0:
        return True
    digits = zeros = dashes = 0
    for byte in word:
        if _IS_LETTER[byte]:
            return False
        digits += _IS_DIGIT[byte]
        zeros += byte == _ZERO
        dashes += byte == _DASH
    if 1 < zeros == len(word):  # castling
        return False
    return digits == len(word) or (digits == 0 and dashes < max(len(word), 2))  # "--" is a null move.


def _find_annotated(board: Board, word: Span[Byte], habit: Habit) -> int:
    """A last N is a promotion if it can be, and else marks a novelty, as TN does."""
    word = _without_suffixes(word)
    move = find_move(board, word, habit)
    if move < 0 and len(word) > 2 and word[len(word) - 1] == _N:
        mark = 2 if word[len(word) - 2] == _T else 1
        return find_move(board, _without_suffixes(word[: len(word) - mark]), habit)
    return move


def _knight_could_replace(board: Board, move: int) -> bool:
    knights = board.pieces[KNIGHT] & board.colours[board.side]
    return board.squares[origin_of(move)] == PAWN and len(knight_attacks(target_of(move)) & knights) > 0


def _play_word(game: Movetext, word: Span[Byte], habit: Habit) -> None:
    plies = game.found[PLIES]
    move = _find_annotated(game.boards[plies], word, habit)
    if move >= 0 and game.follows_lone_n and _knight_could_replace(game.boards[plies], move):
        move = AMBIGUOUS
    if move < 0 or plies == MOST_PLIES:
        _complain(game, move if move < 0 else TOO_LONG, game.at - len(word))
        return
    copy(game.boards[plies + 1], game.boards[plies])
    play(game.boards[plies + 1], move)
    game.moves[plies] = move
    game.found[PLIES] = plies + 1


def _read_main_line(game: Movetext) -> None:
    """Stops after the result, or before the next game's tags."""
    habit = local(Habit)
    depth = 0
    opened_at = 0
    while game.at < len(game.text) and not _is_tag(game.text, game.at):
        byte = game.text[game.at]
        if byte == _OPEN_BRACE:
            _skip_comment(game)
        elif byte == _SEMICOLON or (byte == _PERCENT and (game.at == 0 or game.text[game.at - 1] == _NEWLINE)):
            _skip_line(game)
        elif byte in (_OPEN_ROUND, _CLOSE_ROUND):
            opened_at = opened_at if depth else game.at
            depth += 1 if byte == _OPEN_ROUND else -1
            game.follows_lone_n = False
            game.at += 1
        elif depth or (_ENDS_WORD[byte] and byte != _DOLLAR and byte != _STAR):
            game.at += 1
        else:
            word = _take_word(game)
            if _is_result(word):
                game.found[RESULT_AT] = game.at - len(word)
                game.found[RESULT_END] = game.at
                return
            if not game.found[PROBLEM] and not _is_decoration(word):
                _play_word(game, word, habit)
            game.follows_lone_n = len(word) == 1 and word[0] == _N
        if depth < 0:
            _complain(game, UNEVEN_BRACKETS, opened_at)
            depth = 0
    if depth:
        _complain(game, UNEVEN_BRACKETS, opened_at)


def _read(game: Movetext, at: int) -> int:
    """Gives the place where the game ends."""
    game.at = at
    game.follows_lone_n = False
    for index in range(len(game.found)):
        game.found[index] = 0
    _read_main_line(game)
    last = game.boards[game.found[PLIES]]
    game.found[ENDING] = GOES_ON if has_move(last) else MATE if last.checkers else STALEMATE
    return game.at


compiled_read = lazily_built("the PGN reader", _read)
