"""The rules of variants, against pyffish, python-chess and published counts. All share two builds."""

import random

import chess.variant
import pyffish
import pytest

import selfplay
from selfplay.games.variants import SECTIONS
from selfplay.rules.compiled import new_moves
from selfplay.rules.perft import perft
from selfplay.rules.random_positions import position_from, random_states
from tests.oracles.variants import compare_game, compare_random_variant

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


@pytest.mark.parametrize("name", [name for name in SECTIONS if name != "chess"])
def test_a_built_in_variant_agrees_with_pyffish(name):
    game = selfplay.game(name)
    assert selfplay.game(SECTIONS[name].upper()) is game
    compare_game(game, SECTIONS[name], random.Random(1), 3)
    states = random_states(game, 400, seed=1)
    compare_game(game, SECTIONS[name], random.Random(1), 20, str(position_from(game, states[-1])))


@pytest.mark.parametrize("seed", range(16))
def test_random_options_agree_with_pyffish(seed, tmp_path):
    assert compare_random_variant(tmp_path, seed, games=1, most_plies=30)


@pytest.mark.parametrize(
    ("name", "fen", "depth", "count"),
    [  # From the Chess Programming Wiki's tables of perft results.
        ("chess:castling=true", KIWIPETE, 4, 4_085_603),
        ("chess:castling=true", "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 5, 674_624),
        ("chess:castling=true", "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 4, 422_333),
        ("chess960", "bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9", 4, 326_672),
    ],
)
def test_published_counts(name, fen, depth, count):
    assert perft(selfplay.game(name).position(fen), depth) == count


@pytest.mark.parametrize("name", ["atomic", "antichess", "crazyhouse", "three-check", "king-of-the-hill"])
def test_whole_games_and_san_agree_with_python_chess(name):
    game = selfplay.game(name)
    renderer = game.part("renderer.RENDERER", None)(game)
    chance = random.Random(2)
    for _ in range(2):
        ours, theirs = game.position(), chess.variant.find_variant(SECTIONS[name])()
        while ours.result is None and ours.plies < 150:
            assert sorted(ours.moves()) == sorted(move.uci() for move in theirs.legal_moves), ours
            move = ours.move_code(text := chance.choice(ours.moves()))
            san = renderer.move_name(ours, move)
            assert theirs.parse_san(san).uci() == text and ours.move_code(theirs.san(theirs.parse_uci(text))) == move
            ours = ours.after(move)
            theirs.push_uci(text)
        if ours.result and any(ours.result):
            assert theirs.result() == ("1-0" if ours.result[0] > 0 else "0-1")


@pytest.mark.parametrize("name", ["chess960", "atomic", "crazyhouse", "antichess", "torpedo:checking=false"])
def test_the_hooks_agree_with_the_list_of_moves(name):
    game = selfplay.game(name)
    positions = [position_from(game, row) for row in random_states(game, 300, seed=3)] + [game.position(KIWIPETE)]
    moves = {move for position in positions for move in position.move_codes}
    for position in positions[::-6]:
        assert {move for move in moves if game.rules.is_legal(position.state, move)} == set(position.move_codes)
        found = new_moves(game)
        game.rules.noisy_moves(position.state, found)
        noisy = found.count
        game.rules.quiet_moves(position.state, found)
        assert sorted(found.items[: found.count]) == sorted(position.move_codes)
        assert all(found.gains[:noisy]) and not any(found.gains[noisy : found.count])


@pytest.mark.parametrize(
    ("name", "fen", "move", "result", "ending"),
    [
        ("king-of-the-hill", "7k/8/8/8/8/4K3/8/8 w - - 0 1", "e3e4", (1, -1), "flag region reached"),
        ("three-check", "7k/8/8/8/8/8/8/R3K3 w - - 0 1 +2+0", "Ra8+", (1, -1), "check count"),
        ("atomic", "6nk/8/8/8/8/8/8/4K1R1 w - - 0 1", "Rxg8", (1, -1), "extinction"),
        ("antichess", "8/8/8/8/8/8/p7/R7 w - - 0 1", "a1a2", (-1, 1), "extinction"),
        ("shatranj", "7k/8/8/8/8/8/p7/R3K1R1 w - - 0 1", "a1a2", (1, -1), "extinction"),
        ("no-castling:stalemateValue=loss", "7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "f1f7", (1, -1), "stalemate"),
        ("crazyhouse", "7k/8/6K1/8/8/8/8/8/R w - - 0 1", "R@a8", (1, -1), "checkmate"),
        ("torpedo", "7k/8/8/8/8/8/r7/KN6 w - - 0 1", "a1a2", (0, 0), "insufficient material"),
        ("shatranj", "r6k/8/8/8/8/8/8/1R2K3 w - - 139 90", "b1b2", (0, 0), "70-move rule"),
    ],
)
def test_endings(name, fen, move, result, ending):
    last = selfplay.game(name).position(fen).play(move)
    assert (last.result, last.ending) == (result, ending)


def test_a_repetition_may_span_captures_and_drops():
    start = selfplay.game("crazyhouse").position("4k3/8/8/r7/8/8/8/R3K3[Nn] w - - 0 1")
    cycle = ["N@a4", "a5a4", "e1e2", "N@a2", "a1a2", "a4a5", "a2a1", "e8e7", "e2f2", "e7d7", "f2e1", "d7e8"]
    assert start.play_all(cycle).result is None
    assert start.play_all(cycle * 2).ending == "threefold repetition"


def test_chess960_starts_from_every_array():
    game = selfplay.game("chess960")
    fens = {str(position_from(game, row)) for row in game.part("books.start_states", None)(game)}
    assert {fen.split()[0] for fen in fens} == {chess.Board.from_chess960_pos(n).board_fen() for n in range(960)}
    assert all(
        pyffish.get_fen("fischerandom", fen, [], True) == fen and "-" not in fen.split()[2] for fen in [*fens][:9]
    )
