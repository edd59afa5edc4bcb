import hashlib

import selfplay
from selfplay.arena.openings import Book
from selfplay.games.chess.fen import write_fens
from selfplay.rules.random_positions import random_states

CHESS = selfplay.game("chess")


def test_a_book_of_many_pages_keeps_its_order_and_counters(tmp_path):
    states = random_states(CHESS, 300)
    fens = write_fens(states)
    epds = ['{} {} {} {} c0 "hmvc 9"; hmvc {}; FMVN {};'.format(*fen.split()) for fen in fens[100:200]]
    (tmp_path / "book.epd").write_text("\n".join([*fens[:100], *epds, *fens[200:]]))
    book = Book.read(CHESS, tmp_path / "book.epd")
    assert [str(book.opening(index, 0, 0).position(CHESS)) for index in range(301)] == [*fens, fens[0]]
    assert book.digest == hashlib.sha256(states.tobytes()).hexdigest()[:16]


def test_a_match_parses_only_a_sample_of_a_long_book(tmp_path, monkeypatch):
    monkeypatch.setattr("selfplay.arena.books._FEWEST_LINES_PARSED", 4)
    game = selfplay.game("tic-tac-toe")
    (book := tmp_path / "book.txt").write_text("".join(f"{'-' * cell}X{'-' * (8 - cell)}\n" for cell in range(9)))
    assert [len(Book.read(game, book, wanted)) for wanted in (None, 2, 6, 20)] == [9, 4, 6, 9]
    assert Book.read(game, book, 2, seed=1) == Book.read(game, book, 2, seed=1) != Book.read(game, book, 2, seed=2)
