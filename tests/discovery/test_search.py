"""The search, on chess positions whose targets have a planted cause. python-chess says what is a passed pawn."""

import dataclasses

import chess
import numpy as np
import pytest

import selfplay
from selfplay.discovery.positions import Positions
from selfplay.discovery.selection import revised_features
from selfplay.regression.rows import Samples
from selfplay.rules.random_positions import position_from, random_states
from selfplay.workers.pool import Workers

COUNT = 3000


def passed_pawns(board, colour):
    def stops(other, square):
        ahead = (chess.square_rank(other) - chess.square_rank(square)) * (1 if colour else -1)
        return ahead > 0 and abs(chess.square_file(other) - chess.square_file(square)) <= 1

    theirs = list(board.pieces(chess.PAWN, not colour))
    return sum(not any(stops(other, square) for other in theirs) for square in board.pieces(chess.PAWN, colour))


@pytest.fixture(scope="module")
def noise():
    """Samples whose targets are noise, and by how many passed pawns the mover leads."""
    game = selfplay.game("chess")
    states = random_states(game, COUNT)
    boards = [chess.Board(str(position_from(game, row))) for row in states]
    turns = np.array([not board.turn for board in boards], np.int32)
    targets = np.random.default_rng(1).normal(0, 0.2, COUNT).astype(np.float32)
    leads = np.array([passed_pawns(board, board.turn) - passed_pawns(board, not board.turn) for board in boards])
    return Samples(states, turns, turns, targets, np.arange(COUNT) // 3), leads


def test_a_planted_feature_is_found_and_nothing_else(noise):
    samples, leads = noise
    planted = dataclasses.replace(samples, targets=samples.targets + (0.1 * leads).astype(np.float32))
    [found] = revised_features(selfplay.load("chess/zero"), [], planted, 60, 1, Workers(2))
    positions = Positions.read(selfplay.game("chess"), samples.states, samples.turns, samples.viewers)
    assert np.array_equal(positions.values(found), [leads])
    assert found.gain == pytest.approx(np.mean((0.1 * leads) ** 2) / np.mean(planted.targets**2), rel=0.2)


def test_nothing_is_found_in_noise(noise):
    assert revised_features(selfplay.load("chess/zero"), [], noise[0], 60, 1, Workers(2)) == []
