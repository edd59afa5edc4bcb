import pytest
from playing import random_model, random_positions

import selfplay
from selfplay.evaluation.model_file import load_model
from selfplay.search.bench import bench
from selfplay.search.techniques import NAMES
from selfplay.search.trees.reference import minimax

CHESS, TIC_TAC_TOE = selfplay.game("chess"), selfplay.game("tic-tac-toe")
MIDDLEGAME = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


@pytest.mark.parametrize(("game", "depth", "count"), [("tic-tac-toe", 2, 20), ("tic-tac-toe", 4, 10), ("chess", 2, 8)])
def test_plain_search_is_minimax(game, depth, count):
    model = random_model(game)
    engine = selfplay.Engine(model)
    for position in random_positions(game, count, seed=depth, most_plies=200 if game == "chess" else 6):
        found = engine.search(position, depth=depth, plain=True)
        assert found.score == pytest.approx(minimax(model, position, depth), abs=1e-9)
        by_the_move = -minimax(model, position.play(found.move), depth - 1)
        one_ply_nearer = (found.mate > 0) - (found.mate < 0) if found.mate else 0
        assert by_the_move == pytest.approx(found.score + one_ply_nearer, abs=1e-9)


@pytest.mark.parametrize(
    "fen", ["7k/8/5K2/8/8/8/8/6Q1 w - - 0 1", "7k/8/5K2/8/8/8/8/R7 w - - 97 90", "k7/2P5/K7/8/8/8/8/8 w - - 0 1"]
)
def test_plain_search_is_minimax_near_mates_and_draws(fen):
    model, position = random_model("chess"), CHESS.position(fen)
    found = selfplay.Engine(model).search(position, depth=3, plain=True)
    assert found.score == pytest.approx(minimax(model, position, 3), abs=1e-9)


def test_the_sound_techniques_do_not_change_a_solved_game():
    model = load_model("tic-tac-toe/zero")
    engine = selfplay.Engine(model)
    for position in random_positions("tic-tac-toe", 25, seed=3, most_plies=8):
        if position.plies >= 3:
            assert engine.search(position, depth=9).score == minimax(model, position, 9)


def test_it_prefers_the_slowest_loss_and_the_fastest_win():
    for seed in range(10):
        engine = selfplay.Engine("tic-tac-toe/zero", seed=seed)
        losing = engine.search(TIC_TAC_TOE.position("X---X--O-"), depth=9)
        assert (losing.move, losing.mate) == ("c3", -2)
        winning = engine.search(TIC_TAC_TOE.position("X-O-X--O-"), depth=9)
        assert (winning.move, winning.mate) == ("c3", 1)


def test_ties_are_broken_by_the_seed():
    def first_move(seed):
        return selfplay.Engine("tic-tac-toe/zero", hash_mb=0.01, seed=seed).search(TIC_TAC_TOE.position(), depth=2).move

    assert len({first_move(seed) for seed in range(100)}) == 9
    assert first_move(7) == first_move(7)


@pytest.mark.parametrize("nodes", [800, 2000, 12_345])
def test_the_node_limit_is_hard(nodes):
    assert selfplay.Engine("chess/textbook").search(CHESS.position(MIDDLEGAME), nodes=nodes).nodes == nodes


@pytest.mark.parametrize("limit", [{"nodes": 1}, {"movetime": 0}])
def test_depth_1_always_finishes(limit):
    position = CHESS.position(MIDDLEGAME)
    found = selfplay.Engine("chess/textbook").search(position, **limit)
    assert found.depth == 1
    assert found.move in position.moves()


def test_quiescence_sees_the_recapture():
    position, engine = CHESS.position("4k3/8/4p3/3p4/8/8/8/3QK3 w - - 0 1"), selfplay.Engine("chess/textbook")
    assert engine.search(position, depth=1, plain=True).move == "d1d5"
    assert engine.search(position, depth=1).move != "d1d5"


def test_the_losing_side_claims_a_repetition():
    position = CHESS.position("7k/8/8/8/8/8/Q7/K7 w - - 0 1")
    position = position.play_all(["a2a3", "h8h7", "a3a2", "h7h8", "a2a3", "h8h7", "a3a2"])
    found = selfplay.Engine("chess/textbook").search(position, depth=4)
    assert (found.move, found.score) == ("h7h8", 0)


@pytest.mark.parametrize("technique", ["", *NAMES])
def test_it_finds_a_mate_without_any_one_technique(technique):
    engine = selfplay.Engine("chess/textbook", without=[technique] if technique else [])
    position = CHESS.position("r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1")
    found = engine.search(position, nodes=100_000)
    assert (found.move, found.mate) == ("f6a6", 3)
    assert position.play_all(found.line).result == (1, -1)


@pytest.mark.parametrize("limit", [{"depth": 3}, {"nodes": 200_000}])
def test_pruning_does_not_hide_a_mate_by_zugzwang(limit):
    found = selfplay.Engine("chess/textbook").search(CHESS.position("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"), **limit)
    assert (found.move, found.mate) == ("a1a6", 2)


def test_margins_follow_the_scale():
    pawns = load_model("chess/textbook")
    larger = selfplay.Model(pawns.layout, 128 * pawns.vector, scale=128 * pawns.scale)
    small, large = (selfplay.Engine(model).search(CHESS.position(MIDDLEGAME), depth=7) for model in (pawns, larger))
    assert (large.nodes, large.move, large.score) == (small.nodes, small.move, 128 * small.score)


def test_a_finished_game_has_no_move():
    found = selfplay.Engine("chess/textbook").search(CHESS.position("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1"), depth=3)
    assert (found.move, found.score, found.mate) == (None, 0, None)


def test_the_search_fingerprint():
    """A change that is meant to play better updates this number, and quotes a match. Any other leaves it alone."""
    assert bench(load_model("chess/textbook"), depth=8).nodes == 195_073
