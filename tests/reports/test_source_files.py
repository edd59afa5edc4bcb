"""Exported C and Rust are compiled, and follow their own instructions to reach their own test values."""

import shutil
import subprocess

import pytest
from playing import random_model

import selfplay

# Eval of material and squares from packed pairs, as an engine would have it.
CHESS_IN_RUST = r"""
#![allow(dead_code)]
include!("weights.rs");

fn main() {
    let material = [MATERIAL_PAWN, MATERIAL_KNIGHT, MATERIAL_BISHOP, MATERIAL_ROOK, MATERIAL_QUEEN, 0];
    let squares = [SQUARES_PAWN, SQUARES_KNIGHT, SQUARES_BISHOP, SQUARES_ROOK, SQUARES_QUEEN, SQUARES_KING];
    assert_eq!(AXIS_1[8], "a2");
    for (fen, wanted) in TEST_POSITIONS.iter().zip(TEST_EVALS) {
        let (mut at, mut sum, mut phase) = (56i32, 0, 0);
        for c in fen.split(' ').next().unwrap().chars() {
            if let Some(kind) = "pnbrqk".find(c.to_ascii_lowercase()) {
                let (sign, flip) = if c.is_uppercase() { (1, 0) } else { (-1, 56) };
                sum += sign * (material[kind] + squares[kind][(at ^ flip) as usize]);
                phase = (phase + [0, 1, 1, 2, 4, 0][kind]).min(24);
                at += 1;
            } else {
                at += if c == '/' { -16 } else { c as i32 - 48 };
            }
        }
        let eval = (first(sum) * phase + second(sum) * (24 - phase)) as f64 / 24.0;
        println!("{} {}", if fen.contains(" w ") { eval } else { -eval }, wanted);
    }
}
"""
# A pattern is counted once, for the side to move.
PATTERNS = """
group = patterns(Grid(3, 3, "square"), lambda us, them, cell: (cell in us.marks) + 2 * (cell in them.marks),
                 {"edge": "a1 b1 c1"})
"""
LABELS = r"""
@features(odd=table(['*/ "q" \\', "é??/", "two\nlines"]), number=table(20))
def odd(us, them, f):
    f.number[len(us.marks)] += 1
"""
PATTERN_IN_C = r"""
#include <stdio.h>
#include <string.h>
#include "weights.h"

int main(void) {
    if (strcmp(SELFPLAY_AXIS_1[0], "*/ \"q\" \\") || strcmp(SELFPLAY_AXIS_1[2], "two\nlines")) return 1;
    for (int test = 0; test < 12; test++) {
        int cells[9], marks[2] = {0, 0}, cell = 0;
        for (const char *c = SELFPLAY_TEST_POSITIONS[test]; cell < 9; c++, cell++) {
            cells[cell] = *c == 'X' ? 1 : *c == 'O' ? 2 : 0;
            if (cells[cell]) marks[cells[cell] - 1]++;
        }
        int mover = marks[0] - marks[1];
        double eval = SELFPLAY_ODD_NUMBER[marks[mover]] - SELFPLAY_ODD_NUMBER[marks[1 - mover]];
        for (int row = 0; row < 4; row++) {
            int code = 0;
            for (int at = 0; at < 3; at++) {
                int held = cells[SELFPLAY_EDGES_EDGE_CELLS[row][at]];
                code = 3 * code + (held && mover ? 3 - held : held);
            }
            eval += SELFPLAY_EDGES_EDGE[SELFPLAY_EDGES_EDGE_ENTRY[code]];
        }
        printf("%.9f %.9f\n", eval, SELFPLAY_TEST_EVALS[test]);
    }
}
"""
PAIRS_IN_C = r"""
#include <stdio.h>
#include "weights.h"

int main(void) {
    int sum = SELFPLAY_MATERIAL_PAWN - SELFPLAY_MATERIAL_ROOK + SELFPLAY_S(-7, 900);
    printf("%d -407 %d 500\n", SELFPLAY_FIRST(sum), SELFPLAY_SECOND(sum));
}
"""
COMPILERS = {"main.c": ["gcc", "-Wall", "-Werror", "-pedantic", "-std=c99"], "main.rs": ["rustc", "-D", "warnings"]}


def assert_agrees(folder, name, program):
    """The program prints pairs of what it found and what it should have."""
    if not shutil.which(COMPILERS[name][0]):
        pytest.skip(f"{COMPILERS[name][0]} is not installed")
    (folder / name).write_text(program)
    subprocess.run([*COMPILERS[name], name, "-o", "main"], cwd=folder, check=True)
    numbers = list(map(float, subprocess.check_output([folder / "main"], text=True).split()))
    assert numbers[0::2] == pytest.approx(numbers[1::2], abs=1e-6)
    assert len(set(numbers)) > 1


def test_packed_pairs_in_rust_give_the_test_positions_values(tmp_path):
    model = random_model("chess", features="material,squares")
    model = model.with_weights({"material.pawn": 3, "material.queen": [25, -27]})
    selfplay.export(model, tmp_path / "weights.rs", packed=True)
    assert_agrees(tmp_path, "main.rs", CHESS_IN_RUST)


def test_packed_pairs_in_c_add_up(tmp_path):
    selfplay.export("chess/textbook", tmp_path / "weights.h", packed=True)
    assert_agrees(tmp_path, "main.c", PAIRS_IN_C)


def test_patterns_are_counted_once_and_labels_stay_text(tmp_path):
    (tmp_path / "edges.py").write_text(PATTERNS)
    (tmp_path / "odd.py").write_text(LABELS, "utf-8")
    model = random_model("tic-tac-toe", features=[tmp_path / "edges.py", tmp_path / "odd.py"])
    for name in ("weights.h", "weights.rs"):
        selfplay.export(model, tmp_path / name)
        text = (tmp_path / name).read_text()
        assert "The terms of edges are counted once" in text
        assert "Counted as: f.number[len(us.marks)] += 1" in text
    assert_agrees(tmp_path, "main.c", PATTERN_IN_C)
    program = '#![allow(dead_code)]\ninclude!("weights.rs");\nfn main() { println!("{} 5 0 0", AXIS_1[1].len()); }'
    assert_agrees(tmp_path, "main.rs", program)
