import pytest

from selfplay.vocabulary import Grid, SelfplayError


def test_a_rhombus_of_hexagons():
    grid = Grid(3, 3, "half-turn", hexagonal=True)
    assert [grid.names[cell] for cell in grid.neighbours()[grid.cell("b2")]] == ["b1", "c1", "a2", "c2", "a3", "b3"]
    assert len(grid.lines(3)) == 7
    assert grid.symmetries() == [tuple(range(9)), tuple(reversed(range(9)))]
    assert grid.draw(["X", "", "", "", "O", "", "", "", ""]).splitlines() == [
        "   3 . . .",
        "  2 . O .",
        " 1 X . .",
        "  a b c",
    ]


@pytest.mark.parametrize("side", [2, 3, 5])
def test_a_hexagon_has_the_centred_hexagonal_number_of_cells(side):
    grid = Grid.hexagon(side)
    assert len(grid.playable) == 3 * side * (side - 1) + 1
    assert [len(cells) for cells in grid.neighbours()].count(3) == 6
    assert len(grid.lines(2 * side - 1)) == 3
    assert grid.draw([""] * grid.size).count(".") == len(grid.playable)


def test_squares_touch_at_edges_or_corners_too():
    assert [len(Grid(3, 3).neighbours(diagonals)[4]) for diagonals in (False, True)] == [4, 8]


def test_a_hexagonal_grid_has_no_mirror():
    with pytest.raises(SelfplayError, match="half-turn"):
        Grid(5, 5, "mirror", hexagonal=True)
