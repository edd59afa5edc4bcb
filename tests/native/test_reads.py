"""What a feature group reads decides what its view fills in, and what its cache is keyed by."""

import numpy as np
from playing import random_model

import selfplay
from selfplay.evaluation.groups import load_group
from selfplay.rules.loader import load_game

THROUGH_A_METHOD = """
class Counter(Struct):
    total: int

    def count(self, side):
        self.total = attacked(side)

def attacked(side):
    return len(side.attacks)

@features(attacks=COUNT)
def mine(us, them, f):
    counter = local(Counter)
    counter.count(us)
    f.attacks += counter.total + len(us.pawns)
"""

SLOW_ARRAY = """
class Row(State):
    cells = array(3)
    turn: int

class Seen(Side):
    marks: Span[int] = array(3)

def moves(row, found):
    for cell in range(3):
        if not row.cells[cell]:
            found.add(cell)

def play(row, move):
    row.cells[move] = row.turn + 1
    row.turn = 1 - row.turn

def describe(row, seat, side):
    for cell in range(3):
        side.marks[cell] = row.cells[cell] == seat + 1

@features(last=COUNT)
def ends(us, them, f):
    f.last += us.marks[2]

GAME = Game(state=Row, max_moves=3, max_plies=9, mover=lambda row: row.turn, moves=moves, play=play,
            payoff=lambda row, seat: 0, view=View(side=Seen, describe=describe, slow=("marks",)))
"""


def test_a_field_read_inside_a_structs_method_counts_as_read(tmp_path):
    (tmp_path / "mine.py").write_text(THROUGH_A_METHOD)
    group = load_group(load_game("chess"), tmp_path / "mine.py")
    assert group.reads == {"attacks", "pawns"}
    assert group.wants_detail
    assert not group.is_cached


def test_the_whole_of_a_slow_array_keys_the_cache(tmp_path):
    (tmp_path / "row.py").write_text(SLOW_ARRAY)
    layout = random_model(tmp_path / "row.py").layout
    engine = selfplay.Engine(selfplay.Model(layout, np.ones(layout.column_count)))
    assert layout.groups[0].is_cached
    assert str(engine.search(layout.game.position(), depth=1).move) == "2"
