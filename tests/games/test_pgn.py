"""PGN and SAN, against python-chess."""

import gzip
import random
from pathlib import Path

import chess
import chess.pgn
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

import selfplay
from selfplay.arena.books import read_book
from selfplay.games.chess.fen import write_fens
from selfplay.games.chess.pgn_reader import read_games
from selfplay.games.chess.pgn_writer import pgn_game
from selfplay.regression.labelled import read_labelled
from selfplay.storage.notices import Notices

CHESS = selfplay.game("chess")
INPUTS = Path(__file__).parents[1] / "inputs"
SHORT = '[Event "t"]\n[Result "0-1"]\n\n1. g4 e6 2. f3 Qh4# 0-1\n\n'


def random_board(seed):
    chooser, board = random.Random(seed), chess.Board()
    while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition(3)) and board.ply() < 200:
        board.push(chooser.choice(list(board.legal_moves)))
    return board


def fens_before_moves(board):
    replay, fens = board.root(), []
    for move in board.move_stack:
        fens.append(replay.fen())
        replay.push(move)
    return fens


def annotated(board):
    game = chess.pgn.Game.from_board(board)
    game.headers.update(White="Blåbær", Result=board.result().replace("*", "1/2-1/2"))
    for node in list(game.mainline())[::7]:
        node.comments, node.nags = ["[%clk 0:01:00] 1-0 (really?)"], {1}
        node.parent.add_variation(next(iter(node.parent.board().legal_moves))).comments = ["or this"]
    return f"{game}\n\n"


BOARDS = [random_board(seed) for seed in range(12)]
TEXT = "".join(map(annotated, BOARDS))
FENS = [fen for board in BOARDS for fen in fens_before_moves(board)]


def read(path, strict=False):
    """Each position's FEN, each one's score, and what was skipped."""
    notices = Notices(strict)
    parts = list(read_labelled(CHESS, path, notices))
    fens = [fen for part in parts for fen in write_fens(part.states)]
    return fens, [score for part in parts for score in part.scores.tolist()], notices.skipped


def saved(tmp_path, data):
    (tmp_path / "games.pgn").write_bytes(data if isinstance(data, bytes) else data.encode())
    return tmp_path / "games.pgn"


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("latin-1"),
        lambda text: text.encode("utf-16"),
        lambda text: "My best games\n\n" + text.replace("\n", "\n\n"),
        lambda text: text.replace("[Result", "[RESULT").replace("O-O-O", "0-0-0").replace("O-O", "o-o"),
        lambda text: gzip.compress(text.encode()),
        lambda text: zstandard.compress(text.encode()),
    ],
)
def test_games_as_people_save_them_give_python_chesss_positions(tmp_path, save):
    fens, _, skipped = read(saved(tmp_path, save(TEXT)))
    assert (fens, skipped.first) == (FENS, [])


def test_a_file_of_many_blocks(tmp_path):
    copies = 3 * 2**20 // len(TEXT)
    assert read(saved(tmp_path, TEXT * copies))[0] == FENS * copies


@pytest.mark.parametrize("board", BOARDS[:4])
def test_written_games_have_python_chesss_san(board):
    position = CHESS.position()
    for move in board.move_stack:
        position = position.play(move.uci())
    tags, moves = pgn_game(position, {"White": 'a "b"\n[c]'}).split("\n\n")[:2]
    assert moves.split()[:-1] == board.root().variation_san(board.move_stack).split()
    assert '[White "a \\"b\\" [c]"]' in tags.splitlines()


@pytest.mark.parametrize(
    ("name", "scores"), [("black_starts.pgn", [0] * 3), ("latin1.pgn", [0] * 4), ("zero_castling.pgn", [1] * 2)]
)
def test_every_position_has_whites_result(name, scores):
    assert read(INPUTS / name, strict=True)[1] == scores


def test_zeros_castle():
    (last,) = read_book(CHESS, INPUTS / "zero_castling.pgn")
    assert str(last).startswith("2kr4/p7/8/8/8/8/7P/5RK1 w")


def test_a_result_that_the_board_contradicts_is_not_learned():
    fens, _, skipped = read(INPUTS / "result_conflict.pgn")
    assert not fens
    assert "given as 1-0, but the game ends 0-1" in skipped.first[0]


def test_a_figurine_is_a_knight(tmp_path):
    assert read(saved(tmp_path, "1. ♘f3 d5 1-0"))[0][1].startswith("rnbqkbnr/pppppppp/8/8/8/5N2/")


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('[Event "x"]\n\n1. Sf3 d5 1-0', "line 8: 'Sf3' is not a move"),
        ('[Event "x"]\n\n1. e4 e4 1-0', "the move 'e4' is illegal"),
        ('[Event "x"]\n\n1. e4 -- 2. d4 1-0', "'--' is not a move"),
        ('[Event "x"]\n\n1. Nf3 a6 2. d3 a5 3. Nd2 1-0', "'Nd2' is ambiguous"),
        ('[Event "x"]\n\n1. e4 {never closed 1-0', "never closed"),
        ('[Event "x"]\n\n1. e4 (1. d4 1-0', "brackets"),
        ('[Event "x"]\n\n1. e4 *', "no result"),
        ('[Result "1-0"]\n\n1. e4 0-1', "tag says 1-0"),
        ('[Variant "Atomic"]\n\n1. e4 1-0', "another variant, 'Atomic'"),
        ('[FEN "8/8/8/8/8/8/8/8 w - -"]\n\n1. e4 1-0', "bad FEN"),
    ],
)
def test_a_bad_game_spoils_only_itself(tmp_path, bad, message):
    path = saved(tmp_path, f"{SHORT}{bad}\n\n{SHORT}")
    fens, _, skipped = read(path)
    assert (len(fens), skipped.count) == (8, 1)
    assert message in skipped.first[0]
    with pytest.raises(selfplay.SelfplayError, match=r"games\.pgn, line \d"):
        read(path, strict=True)


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_a_cut_archive_is_noticed(tmp_path, compress):
    skipped = read(saved(tmp_path, compress(TEXT.encode())[:-200]))[2]
    assert any("damaged or cut short" in line for line in skipped.first)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 600), st.integers(0, 3), st.binary(max_size=3)), min_size=1, max_size=4))
def test_whatever_is_read_from_a_mangled_file_is_a_legal_game(edits):
    data = TEXT.encode()[:600] + b" 1/2-1/2"
    for at, dropped, added in edits:
        data = data[:at] + added + data[at + dropped :]
    notices = Notices()
    games = list(read_games([data, f"\n\n{SHORT}".encode()], "mangled", notices))
    assert games[-1].score == 0
    for game in games:
        first, *later = write_fens(game.boards[:40])
        board = chess.Board(first)
        for move, fen in zip(game.moves.tolist(), later):
            board.push_uci(CHESS.move_text(None, move))
            assert board.fen() == fen


@pytest.mark.parametrize(
    ("name", "positions"),
    [("novelty_mark.pgn", 12), ("joined_glyph.pgn", 10), ("ep_suffix.pgn", 10), ("en_dash_castling.pgn", 14)],
)
def test_annotated_games_are_read_whole(name, positions):
    assert read(INPUTS / name, strict=True)[1] == [0] * 4 + [1] * (positions - 4)


PLAIN = "1. e4 a6 2. e5 d5 3. exd6 Nf6 4. dxc7 e6 5. cxb8=N Be7 6. Nf3 O-O 7. Rg1 Re8 8. a3 h6 1-0"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    ("plain", "written"),
    [
        *[("exd6", f"exd6{mark}") for mark in ("ep", " ep", "e.p.", " e.p.!", "ep!?", " EP", "(ep)", "e.p.±")],
        *[("a6", f"a6{mark}") for mark in ("N", " N", "!N", "N!", " TN", "±", "+-", "+/=", "=", " –+", "²", "$146")],
        ("a6", "a6TN"),
        *[("a6", f"1{dots}a6") for dots in ("…", "… ", ". … ", " … ")],
        *[("O-O", castling) for castling in ("0–0", "O—O", "O-ON", "0-0±", "00")],
        *[("cxb8=N", move) for move in ("cxb8N", "cxb8=NN", "c×b8=N=")],
        ("Re8", "Re8N"),
    ],
)
def test_an_annotation_never_changes_the_move(tmp_path, plain, written, encoding):
    expected = read(saved(tmp_path, PLAIN), strict=True)[0]
    assert read(saved(tmp_path, PLAIN.replace(plain, written).encode(encoding)), strict=True)[0] == expected


def test_a_figurine_may_be_a_promotion_and_a_lone_n_is_not_guessed_at(tmp_path):
    assert read(saved(tmp_path, PLAIN.replace("=N", "=♘")), strict=True)[0] == read(saved(tmp_path, PLAIN))[0]
    assert "ambiguous" in read(saved(tmp_path, '[Event "x"]\n\n1. N f3 d5 1-0'))[2].first[0]


@pytest.mark.parametrize("aside", [" {odds}\n", "\n% a note\n", "\n; a note\n\n", '\n{two\n[Lines "x"]\n} {and more}'])
def test_a_comment_between_tags_loses_none_of_them(tmp_path, aside):
    odds = (INPUTS / "comment_between_tags.pgn").read_text().replace(" {queen odds}\n% a note\n", aside)
    atomic = f'[Variant "Atomic"]{aside}[Result "1-0"]\n\n1. e4 1-0\n\n'
    fens, scores, skipped = read(saved(tmp_path, f'{odds}\n{atomic}[Event "no moves"]{aside}{SHORT}'))
    assert (fens[0].split()[0][-8:], fens[4], scores) == ("RNB1KBNR", chess.STARTING_FEN, [0] * 8)
    assert ["variant" in cause for cause in skipped.first] == [True, False]


def test_stray_text_between_tags_spoils_the_whole_game(tmp_path):
    text = (INPUTS / "comment_between_tags.pgn").read_text().replace("{queen odds}", "queen odds")
    fens, _, skipped = read(saved(tmp_path, f"{text}\n{SHORT}"))
    assert (len(fens), skipped.count) == (4, 1)
