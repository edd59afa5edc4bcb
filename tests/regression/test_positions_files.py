"""Labelled positions, books and FEN."""

import re
from pathlib import Path

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playing import random_positions

import selfplay
from selfplay.arena.books import read_book
from selfplay.games.chess.epd import read_rows
from selfplay.games.chess.fen import write_fens
from selfplay.regression.labelled import read_labelled
from selfplay.storage.notices import Notices

CHESS = selfplay.game("chess")
INPUTS = Path(__file__).parents[1] / "inputs"
FENS = [str(position) for position in random_positions("chess", 12, seed=4)]
SCORES = [1.0, 0.5, 0.0] * 4
WORDS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}


def four_fields(fen):
    return " ".join(fen.split()[:4])


def read(path, game=CHESS):
    notices = Notices()
    parts = list(read_labelled(game, path, notices))
    fens = [four_fields(fen) for part in parts for fen in write_fens(part.states)]
    return fens, [score for part in parts for score in part.scores.tolist()], notices


def saved(tmp_path, text, encoding="utf-8"):
    (tmp_path / "positions").write_bytes(text.encode(encoding))
    return tmp_path / "positions"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", '{epd} c9 "{word}";'),
        ("Größere Stellungen", '{epd} C9 "{word}"; id "0-1";'),
        ("", "{fen} [{score}] -154"),
        ("", "{fen} | 1 | {score}"),
        ("", "{fen}; [{score}]"),
        ("", "{fen} {word}"),
        ("", "{epd} {score}"),
        ("FEN,Result", "{fen},{score}"),
        ("result\tfen\teval", "{score}\t{fen}\t0"),
        ("fen;result", '"{fen}";{comma}'),
        ("", "{epd} {whole}"),
        ("", "{epd} {comma}"),
        ("", "[{score}] {fen}"),
        ("", "{fen} ({word})"),
        ("", "{fen} {{1/2 final}} {word}"),
        ("", "{fen} Cup 1/2 final {word}"),
        ("", "{fen}; [{score}] e2e4"),
        ("", "{fen} result={word}"),
        ("", '{{"fen": "{fen}", "result": {score}}}'),
        ("", '{fen} bm e4 c9 "{word}";'),
        ("", "{fen},{word},{word}"),
        ("", "{fen} e2e4 {word}"),
        ("", "{epd} bm e4; {word}"),
        ("", '{fen}; c9 "{word}";'),
        ("", '{epd} c0 "a; c9 0-1; [1]"; c1 1/2; c2 {word}; id "1-0";'),
        ("", '{epd} c0 Cup; 1/2 final; c1 "{score}";'),
        ("", '{epd} c1 "1-0"; c9 "{word}";'),
        ("note,fen,result", '"a\tb; c",{fen},{score}'),
        ("", "a;b,{fen},c\td,{score}"),
        ("", 'me@home/a/b/c/d,{fen},"won 1-0, [1]",{whole}'),
        ("fen,match,result", "{fen},0-1,{score}"),
        ("", '{fen},"two\r\n""lines"",\n1-0",{word}'),
        ('"a\nnote";fen;result', '"x\ny";{fen};{comma}'),
        ("", '{fen},5" disk,{score}'),
    ],
)
def test_each_layout_gives_the_same_positions_and_labels(tmp_path, header, line, encoding):
    lines = [
        line.format(
            fen=fen,
            epd=four_fields(fen),
            score=score,
            word=WORDS[score],
            comma=str(score).replace(".", ","),
            whole=f"{score:g}",
        )
        for fen, score in zip(FENS, SCORES)
    ]
    fens, scores, notices = read(saved(tmp_path, "\r\n\r\n".join([header, *lines]), encoding))
    assert (fens, scores, notices.skipped.first) == (list(map(four_fields, FENS)), SCORES, [])


def test_a_label_is_never_taken_from_the_board():
    assert read(INPUTS / "label_inside_fen.epd")[1] == [0, 1, 0.5]


def test_a_result_is_a_whole_operand():
    _, scores, notices = read(INPUTS / "result_in_comment.epd")
    assert (scores, notices.skipped.count) == ([1, 0, 1], 1)
    assert sorted(read(INPUTS / "four_fields_whole_label.txt")[1]) == [0] * 8 + [0.5] * 2 + [1] * 2


@pytest.mark.parametrize(
    "rest",
    [
        *['c0 "1-0"; c1 "0-1";', "acd 1;", 'id "1-0";', "c0 won 1-0", "round 1/2;", 'c0 "a; 1-0; b"; id 1;'],
        *[",1/2 final", ",pgn: 1. e4", ",expected result: 1-0"],
    ],
)
def test_what_only_looks_like_a_result_is_none(tmp_path, rest):
    assert read(saved(tmp_path, f"{four_fields(FENS[0])} {rest}\n"))[1] == []


def test_a_row_with_a_line_break_may_lie_in_two_blocks():
    blocks = [f'{FENS[0]},"a\nb",1\n{FENS[1]},"c\n', f'd",0\n{FENS[2]},"never closed,1\n', f"{FENS[3]},e,1"]
    rows = list(read_rows(map(str.encode, blocks), "blocks", Notices(strict=True)))
    assert [line for part in rows for line in part.lines] == [1, 3, 5, 6]


def test_bad_lines_are_counted_with_their_places(tmp_path):
    lines = [f"{FENS[0]} [1.0]", f"{FENS[1]} [7]", FENS[2], "8/8/8/8/8/8/8/8 w - - [0.5]", "what?", f"{FENS[3]} [0]"]
    _, scores, notices = read(saved(tmp_path, "\n".join(lines)))
    assert scores == [1, 0]
    assert sorted(re.findall(r"line (\d)", " ".join(notices.skipped.first))) == list("2345")


def test_a_castling_right_without_its_rook_is_dropped_with_a_warning(tmp_path):
    fens, _, notices = read(saved(tmp_path, "4k3/8/8/8/8/8/8/R3K3 w KQ - 0 1; [1.0]"))
    assert (fens, notices.mended.count) == (["4k3/8/8/8/8/8/8/R3K3 w Q -"], 1)


@pytest.mark.parametrize(("line", "message"), [("{},1,0", "several columns"), ("{} [2]", "labels include 2")])
def test_ambiguous_labels_are_refused(tmp_path, line, message):
    with pytest.raises(selfplay.SelfplayError, match=message):
        read(saved(tmp_path, "\n".join(map(line.format, FENS))))


def test_the_dialects_of_a_book():
    counters = [str(position).split()[4:] for position in read_book(CHESS, INPUTS / "book_dialects.epd")]
    assert counters == [["17", "42"]] * 3 + [["0", "1"]] * 2


def test_a_books_counters_and_history_count_towards_draws():
    (position,) = read_book(CHESS, INPUTS / "mate_on_ply_100.epd")
    assert (position.play("a1a8").result, position.play("a1a2").result) == ((1, -1), (0, 0))
    assert read_book(CHESS, INPUTS / "legal_ep_no_repetition.pgn")[0].plies == 9
    with pytest.raises(selfplay.SelfplayError, match="no chess position that can be played on"):
        read_book(CHESS, INPUTS / "pinned_ep_repetition.pgn")


def test_a_bad_line_of_a_book_is_an_error(tmp_path):
    with pytest.raises(selfplay.SelfplayError, match="line 2: bad position"):
        read_book(CHESS, saved(tmp_path, f"{FENS[0]}\n{FENS[1].replace('k', '1', 1)}"))


@st.composite
def mangled_fens(draw):
    text = draw(st.sampled_from(FENS))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.text("pnbrqkPNBRQK0123456789/ w-aeé\0", max_size=2)) + text[at + 1 :]
    return text


@settings(max_examples=400)
@given(mangled_fens())
def test_a_mangled_fen_or_epd_line_is_refused_or_has_python_chesss_moves(text):
    found = [fen for rows in read_rows([text.encode()], "mangled", Notices()) for fen in write_fens(rows.boards)]
    try:
        found.append(str(CHESS.position(text)))
    except selfplay.SelfplayError as error:
        assert "position" in str(error) or "FEN" in str(error)
    for fen in found:
        position = CHESS.position(fen)
        if position.result is None:
            assert sorted(position.moves()) == sorted(move.uci() for move in chess.Board(fen).legal_moves)
