import numpy as np
import pytest
from playing import random_model, random_positions

import selfplay
from selfplay.native.build import build
from selfplay.search.transposition import EXACT, Entry, TranspositionTable, new_table
from selfplay.search.trees.reference import minimax

CHESS = selfplay.game("chess")
MATE_IN_THREE = "r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1"


@pytest.mark.parametrize("threads", [1, 3])
def test_each_line_has_its_moves_minimax_value(threads):
    model = random_model("tic-tac-toe")
    engine = selfplay.Engine(model, threads=threads)
    for position in random_positions("tic-tac-toe", 8, seed=5, most_plies=2):
        found = engine.search(position, depth=2, plain=True, lines=4)
        values = sorted(((-minimax(model, position.play(move), 1), move) for move in position.moves()), reverse=True)
        assert [one.score for one in found.lines] == pytest.approx([value for value, _ in values[:4]])
        assert [-minimax(model, position.play(one.move), 1) for one in found.lines] == pytest.approx(
            [one.score for one in found.lines]
        )
        assert len({one.move for one in found.lines}) == 4
        assert (found.move, found.score, found.depth) == (found.lines[0].move, found.lines[0].score, 2)


def test_there_are_no_more_lines_than_moves_and_they_share_the_nodes():
    position = CHESS.position(MATE_IN_THREE)
    found = selfplay.Engine("chess/textbook").search(position, nodes=300_000, lines=99)
    assert sorted(one.move for one in found.lines) == sorted(position.moves())
    assert (found.move, found.mate, found.nodes) == ("f6a6", 3, 300_000)
    assert all(position.play_all(one.line) for one in found.lines)


@pytest.mark.parametrize("game", ["backgammon", "oh-hell"])
def test_lines_in_games_of_chance_start_with_the_best_move(game):
    position = next(one for one in random_positions(game, 30, seed=2) if one.mover is not None and len(one.moves()) > 2)
    engine = selfplay.Engine(f"{game}/textbook")
    found = engine.search(position, depth=1, lines=3)
    assert len({one.move for one in found.lines}) == 3
    assert found.lines[0].score == pytest.approx(engine.search(position, depth=1).score)
    assert found.lines[0].score >= found.lines[1].score >= found.lines[2].score


def test_threads_find_the_mate_within_their_shared_nodes():
    engine = selfplay.Engine("chess/textbook", threads=2)
    for _ in range(3):
        found = engine.search(CHESS.position(MATE_IN_THREE), nodes=200_000)
        assert (found.move, found.mate) == ("f6a6", 3)
        assert found.nodes <= 200_000


def test_a_search_that_has_no_threads_says_so(caplog):
    selfplay.Engine("backgammon/textbook", threads=2)
    assert "searched with one" in caplog.text


def _store(table: TranspositionTable, key: int, score: int) -> None:
    table.store(key, 5, EXACT, score, -score, 77, False)


def _probe(table: TranspositionTable, key: int, entry: Entry) -> None:
    table.probe(key, entry)


def test_a_slot_that_is_half_of_one_write_and_half_of_another_is_not_believed():
    for function in (_store, _probe):
        function.__module__ = "selfplay.tests"  # Annotations are binding only in the package.
    store, probe = build("a table", _store, _probe).values()
    table, entry, key = new_table(0), Entry(), 0x1234_5678_9ABC_DEF0
    store(table, key, -300)
    probe(table, key, entry)
    assert (entry.is_known, entry.score, entry.raw_eval, entry.move, entry.depth) == (True, -300, 300, 77, 5)
    words = table.slots.memory.view(np.int64)
    first_guards = words[:, 1].copy()
    store(table, key, 400)
    words[:, 1] = first_guards
    probe(table, key, entry)
    assert not entry.is_known


def test_the_command_and_a_match_take_threads_and_lines(cli):
    found = cli("analyse", "chess/textbook", "--depth", 4, "--lines", 3, "--threads", 2, "--json").json
    assert len(found["lines"]) == 3
    assert (found["lines"][0]["move"], found["lines"][0]["score"]) == (found["move"], found["score"])
    played = cli(
        "match", "tic-tac-toe/textbook", "random", "--games", 4, "--depth", 9, "--first", "threads=2", "--json"
    )
    assert played.json["losses"] == 0
    assert "2 threads" in played.json["limit"]


@pytest.mark.parametrize("arguments", [{"threads": 0}, {"threads": 1.5}, {"lines": 0}])
def test_bad_numbers_are_refused(arguments):
    with pytest.raises(selfplay.SelfplayError, match=next(iter(arguments))):
        engine = selfplay.Engine("chess/textbook", threads=arguments.get("threads", 1))
        engine.search(CHESS.position(), lines=arguments.get("lines", 1))
