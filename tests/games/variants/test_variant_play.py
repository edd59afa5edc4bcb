"""Variants with models: features, PGN, books, UCI and the board. The 8×8 ones with six pieces share every build."""

import io
import shlex
import sys
from pathlib import Path

import chess.pgn
import pytest

import selfplay
from selfplay.drawing.renderer import Marks
from selfplay.drawing.renderers import renderer_of
from selfplay.evaluation.groups import built_in_groups, load_groups, try_out
from selfplay.protocols.uci import UciServer
from selfplay.rules.random_positions import random_states

ELEVEN = "chess960 no-castling torpedo three-check king-of-the-hill antichess atomic crazyhouse capablanca los-alamos"
ELEVEN += " shatranj"


@pytest.mark.parametrize("name", ELEVEN.split())
def test_each_has_a_textbook_model_and_default_features(name):
    model = selfplay.load(f"{name}/textbook")
    assert model.game is selfplay.game(name) and set(model.game.recipe.features) <= set(built_in_groups(model.game))
    assert (model.weights["material.piece[rook]@middlegame"] < 0) == (name == "antichess")


@pytest.mark.parametrize("name", ["three-check", "king-of-the-hill", "antichess", "atomic", "crazyhouse"])
def test_every_group_bears_random_positions(name):
    game = selfplay.game(name)
    for group in load_groups(game, game.recipe.features):
        try_out(group, random_states(game, 300))


def test_eval_counts_hands_and_is_the_same_for_either_colour():
    model = selfplay.load("crazyhouse/textbook")
    white, black = "4k3/8/8/8/8/8/8/R3K3[Qp] w - - 0 1", "r3k3/8/8/8/8/8/8/4K3[Pq] b - - 0 1"
    assert model.evaluate(model.game.position(white)) == model.evaluate(model.game.position(black)) == 2 + 4 - 1


@pytest.mark.parametrize(
    ("name", "fen", "move"),
    [
        ("atomic", "rnbqkbnr/1ppppppp/8/p3N3/8/8/PPPPPPPP/RNBQKB1R w KQkq - 0 3", ("e5f7", "e5d7")),
        ("crazyhouse", "6rk/6pp/8/8/8/8/8/4K3[N] w - - 0 1", ("N@f7",)),
        ("king-of-the-hill", "r6k/8/8/8/8/2K5/8/8 w - - 0 1", ("c3d4",)),
    ],
)
def test_the_search_sees_a_win(name, fen, move):
    model = selfplay.load(f"{name}/textbook")
    found = selfplay.Engine(model).search(model.game.position(fen), depth=2)
    assert found.move in move and found.mate == 1


@pytest.mark.parametrize("name", ["chess960", "atomic", "crazyhouse", "three-check", "antichess"])
def test_pgn_is_read_by_python_chess_and_as_a_book(cli, name):
    assert cli("match", f"{name}/textbook", "random", "--games", 2, "--nodes", 100, "--pgn", "games.pgn").code == 0
    text = Path("games.pgn").read_text()
    read = chess.pgn.read_game(io.StringIO(text))
    assert not read.errors and read.end().board().result(claim_draw=True) == read.headers["Result"]
    tags, moves = text.split("\n\n")[:2]
    Path("book.pgn").write_text(f"{tags}\n\n{{a (comment\n}} {moves.partition('4.')[0]} (3. a3 ) $1 *\n")
    cli("match", f"{name}/textbook", "random", "--games", 2, "--nodes", 9, "--book", "book.pgn", "--pgn", "b.pgn")
    assert moves.partition("4.")[0] in Path("b.pgn").read_text()


def uci(*commands):
    answers = []
    UciServer("atomic/textbook", "1", answers.append).serve(commands)
    return answers


def test_uci_switches_variant_and_the_notation_of_castling():
    (combo,) = (line for line in uci("uci") if "UCI_Variant" in line)
    assert "default atomic" in combo and "var 3check" in combo
    drop = ["position fen 6rk/6pp/8/8/8/8/8/4K3[N] w - - 0 1", "go depth 2"]
    assert uci("setoption name UCI_Variant value crazyhouse", *drop)[-1].startswith("bestmove N@f7")
    castle = ["position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1", "go depth 1 searchmoves e1g1 e1h1"]
    assert uci(*castle)[-1].startswith("bestmove e1g1")
    assert uci("setoption name UCI_Chess960 value true", *castle)[-1].startswith("bestmove e1h1")
    assert any("unknown variant 'shogi'" in line for line in uci("setoption name UCI_Variant value shogi", "isready"))


def test_an_outside_engine_is_told_the_variant_or_refused(cli):
    engine = "uci:" + shlex.join([sys.executable, "-m", "selfplay", "uci", "atomic/textbook"])
    assert cli("match", "three-check/textbook", engine, "--games", 2, "--depth", 1, "--json").json["faults"] == {}
    assert "UCI_Variant" in cli("match", "atomic:castling=false/textbook", engine, "--games", 2, "--depth", 1).error


@pytest.mark.parametrize(
    ("name", "fen", "path", "move"),
    [
        ("crazyhouse", "4k3/8/8/8/8/8/8/4K3[Nq] w - - 0 1", ("N@", "e4"), "N@e4"),
        ("capablanca", "5k4/P9/10/10/10/10/10/5K4 w - - 0 1", ("a7", "a8", "chancellor"), "a7a8c"),
        ("chess960", "4k3/8/8/8/8/8/8/5KR1 w G - 0 1", ("f1", "g1"), "f1g1"),
        ("torpedo:mandatoryPawnPromotion=false", "4k3/P7/8/8/8/8/8/4K3 w", ("a7", "a8", "no promotion"), "a7a8"),
    ],
)
def test_a_move_is_made_by_clicks_on_the_board(name, fen, path, move):
    position = selfplay.game(name).position(fen)
    renderer = renderer_of(position.game, 0)
    assert position.move_text(renderer.ways(position)[path]) == move
    for clicks, spot in enumerate(path):
        assert f'data-spot="{spot}"' in renderer.picture(position, Marks(picked=path[:clicks], offered=[spot]))


def test_a_run_of_forced_captures_does_not_swamp_the_first_iteration():
    melee = selfplay.game("antichess").position("8/1r1n1b2/pPpPpPpP/NqBkRnQb/PpPpPpPp/1K1R1N1r/2B5/8 w - - 0 1")
    assert selfplay.Engine("antichess/textbook").search(melee, depth=1).nodes < 1_000_000
