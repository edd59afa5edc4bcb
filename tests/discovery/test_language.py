"""The operators against plain geometry, and the compiled feature file against what the search saw."""

import itertools
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay.discovery.feature import EACH, SIZE, Feature, Index, named, sentence
from selfplay.discovery.feature_file import feature_file
from selfplay.discovery.game_language import language_of
from selfplay.discovery.geometry import grid_language
from selfplay.discovery.language import Expression, SquareSet
from selfplay.discovery.positions import Positions, SetArray
from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.groups import load_group
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.regression.design import Design
from selfplay.regression.rows import Samples, pack_rows
from selfplay.rules.grid import Grid
from selfplay.rules.random_positions import position_from, random_states

ROOT = Path(__file__).parents[2]
# Whether a square belongs to the result, from the offsets (right, up) at which it lies from the operand's squares.
BY_OFFSET = {
    "above": lambda x, y: (x, y) == (0, 1),
    "below": lambda x, y: (x, y) == (0, -1),
    "left_of": lambda x, y: (x, y) == (-1, 0),
    "right_of": lambda x, y: (x, y) == (1, 0),
    "beside": lambda x, y: (abs(x), y) == (1, 0),
    "diagonal_above": lambda x, y: (abs(x), y) == (1, 1),
    "diagonal_below": lambda x, y: (abs(x), y) == (1, -1),
    "file_above": lambda x, y: x == 0 < y,
    "file_below": lambda x, y: x == 0 > y,
    "span_above": lambda x, y: abs(x) <= 1 <= y,
    "span_below": lambda x, y: abs(x) <= 1 <= -y,
    "files_of": lambda x, y: x == 0,
    "files_beside": lambda x, y: abs(x) == 1,
    "cone_above": lambda x, y: y >= max(abs(x), 1),
    "cone_below": lambda x, y: -y >= max(abs(x), 1),
    "adjacent": lambda x, y: abs(x) + abs(y) == 1,
    "diagonal": lambda x, y: abs(x) == abs(y) == 1,
    "touching": lambda x, y: max(abs(x), abs(y)) == 1,
    "within_two": lambda x, y: max(abs(x), abs(y)) <= 2,
}
AT_LEAST = {
    "above_two": ("diagonal_above", 2),
    "below_two": ("diagonal_below", 2),
    "adjacent_to_two": ("adjacent", 2),
    "adjacent_to_three": ("adjacent", 3),
}


def reference(grid, name, cells):
    if name.startswith("completing"):
        return {cell for line in grid.lines(int(name[-1])) for cell in line if set(line) - {cell} <= cells}
    if name == "from_corner":
        board = np.arange(grid.size).reshape(grid.height, grid.width)
        ring = [*board[0], *board[1:, -1], *board[-1, -2::-1], *board[-2:0:-1, 0]]
        starts = [ring.index(corner) for corner in board[:: grid.height - 1, :: grid.width - 1].ravel()]
        steps = range(max(board.shape))
        runs = ([ring[(start + way * step) % len(ring)] for step in steps] for start in starts for way in (1, -1))
        return {cell for run in runs for cell in itertools.takewhile(cells.__contains__, run)}
    name, least = AT_LEAST.get(name, (name, 1))

    def sources(cell):
        return sum(
            BY_OFFSET[name](cell % grid.width - one % grid.width, cell // grid.width - one // grid.width)
            for one in cells
        )

    return {cell for cell in range(grid.size) if sources(cell) >= least}


@pytest.mark.parametrize("grid", [Grid(8, 8), Grid(7, 6), Grid(9, 9), Grid(11, 13)], ids=lambda grid: str(grid.size))
@pytest.mark.parametrize("density", [0.04, 0.5])
def test_each_operator_is_what_plain_geometry_says(grid, density):
    rng = random.Random(1)
    cells = {0, *(cell for cell in range(grid.size) if rng.random() < density)}
    language = grid_language(grid, [SquareSet("some", "us.some", "some")])
    some = SetArray.constant(sum(1 << cell for cell in cells), -(-grid.size // 64))
    positions = Positions(language, True, {"some": some}, {})
    for operator in language.operators:
        applied = Expression(operator.name, (Expression("some"),))
        expected = reference(grid, operator.name, cells)
        assert (set(positions.cells(applied, 0)), positions.sizes(applied).item()) == (expected, len(expected)), (
            operator
        )


@pytest.mark.parametrize("grid", [Grid(7, 7, "half-turn", hexagonal=True), Grid.hexagon(5)], ids=["rhombus", "hexagon"])
def test_on_hexagons_they_follow_the_grids_neighbours(grid):
    cells = set(random.Random(1).sample(grid.playable, 12))
    near = [set(some) for some in grid.neighbours()]
    language = grid_language(grid, [SquareSet("some", "us.some", "some")])
    some = SetArray.constant(sum(1 << cell for cell in cells), -(-grid.size // 64))
    positions = Positions(language, True, {"some": some}, {})
    tests = {
        "adjacent": lambda cell, one: one in near[cell],
        "within_two": lambda cell, one: near[cell] & near[one],
        "bridge": lambda cell, one: one != cell and one not in near[cell] and len(near[cell] & near[one]) == 2,
    }
    for name in language.operator_named:
        found = set(positions.cells(of(name, of("some")), 0)) & set(grid.playable)
        if name in tests:
            assert found == {cell for cell in grid.playable if any(tests[name](cell, one) for one in cells)}, name
        else:
            assert found == reference(grid, name, cells), name
    assert set(positions.cells(of("edge"), 0)) == {cell for cell in grid.playable if len(near[cell]) < 6}
    assert set(positions.cells(of("corners"), 0)) == {cell for cell in grid.playable if len(near[cell]) < 4}


def of(name, *operands):
    return Expression(name, operands)


PASSED = of("our_pawns") & ~of("span_below", of("their_pawns"))
SAFE_MOVES = of("our_knight_attacks") & ~of("our_pieces") & ~of("their_pawn_attacks")
LONG = of("our_attacks") & of("within_two", of("their_king") & of("from_rank_7")) & ~of("cone_below", PASSED)
TURN = Index(SIZE, 2, of("to_move"))
FEATURES = {
    "chess": [
        Feature(PASSED, (Index("rank", 8),)),
        Feature(PASSED, (TURN, Index("their_king", 8))),
        Feature(SAFE_MOVES, (Index(EACH, 5, step=2),)),
        Feature(LONG & ~of("their_attacks_twice"), (Index(SIZE, 2, of("our_queens")), Index(SIZE, 4))),
        Feature(of("to_move")),
    ],
    "go": [
        Feature(of("empty") & of("adjacent_to_two", of("our_stones")), (Index("ring", 5),)),
        Feature(of("our_chains"), (TURN, Index(SIZE, 6, step=3))),
    ],
    str(ROOT / "examples/connect_four.py"): [
        Feature(of("empty") & of("completing_4", of("our_pieces")), (Index(SIZE, 2, of("seat")), Index("file", 4))),
    ],
}


@pytest.mark.parametrize("name", FEATURES, ids=lambda name: Path(name).stem)
def test_the_file_counts_what_the_search_saw_and_passes_ruff(name, tmp_path):
    game = selfplay.game(name)
    features = []
    for feature in FEATURES[name]:
        features.append(named(language_of(game), feature, [one.name for one in features]))
    file = tmp_path / "found.py"
    file.write_text(feature_file(game, features))
    layout = Layout(game, [load_group(game, file)])

    states = random_states(game, 300)
    turns = np.array([position_from(game, row).facts.turn for row in states], np.int32)
    positions = Positions.read(game, states, turns, turns)
    chunks = pack_rows(new_recorder(layout), Samples(states, turns, turns, np.zeros(300, np.float32), np.arange(300)))
    np.asarray(chunks[0].phases)[:] = 0
    counted = Design(chunks, np.arange(layout.slot_count, dtype=np.int32)[:, None], tapered=False).matrix().toarray().T
    seen = [positions.values(feature) for feature in features]
    has_few_knights = positions.sizes(of("our_knights")).max(axis=0) <= 2 if name == "chess" else slice(None)
    assert all(values.any() for values in seen)
    assert np.array_equal(counted[:, has_few_knights], np.vstack(seen)[:, has_few_knights])

    file.write_text(feature_file(game, features, Model(layout, np.linspace(-1, 1, layout.column_count))))
    for words in (["check"], ["format", "--diff"], ["format", "--diff", "--line-length", "88"]):
        done = subprocess.run(
            [sys.executable, "-m", "ruff", *words, "--no-cache", "--config", ROOT / "pyproject.toml", file],
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr


def test_a_feature_has_a_name_and_a_sentence():
    language = language_of(selfplay.game("chess"))
    feature = named(language, FEATURES["chess"][0], [])
    assert feature.name == "pawns_no_enemy_pawns_ahead_by_rank"
    words = "our pawns with none of their pawns ahead on this file or the next, by rank"
    assert sentence(language, feature) == words
    ahead = Expression("file_below", (Expression("their_king"),))
    for literal, words in ((ahead, "with"), (~ahead, "without")):
        feature = Feature(Expression("our_pawns") & literal)
        assert sentence(language, feature) == f"our pawns {words} their king ahead on this file"


def test_a_users_board_is_turned_only_if_the_seats_face_each_other():
    through, four = (
        language_of(selfplay.game(ROOT / "examples" / name)) for name in ("breakthrough.py", "connect_four.py")
    )
    assert "else (7 - cell // 8) * 8 + cell % 8" in through.definitions["cells_with"]
    assert (through.upright_seat, through.seats_differ) == (0, False)
    assert "us.seat" not in four.definitions["cells_with"]
