"""What discovery is worth: a fresh match at 5 ms a move with a control that trained as long, on an idle machine.

python -m experiments.discovery.targets FOLDER ROW... [--base-minutes 2 --minutes 2]

The runs stay in FOLDER, so the same command resumes, and rows share their bases.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import selfplay
from selfplay.discovery.campaign import PENALTY_ON_BASE

EXAMPLES = Path(__file__).parents[2] / "examples"
SEED = 1
MATCH_SEED = 101  # No model was chosen by it.


@dataclass(frozen=True)
class Row:
    game: str
    features: str | None  # of the base; None for the game's default ones
    minutes: float
    target: str
    base: str | None = None  # a model, in place of one that is trained here
    is_control_by_hand: bool = False  # whether it has the game's default groups, and starts from zero
    sprt: tuple[float, float] | None = None
    penalty: float | None = None  # of the control: large tables gain from discovery's, so it gets that too


ROWS = {
    "chess": Row("chess", "material,squares", 10, "+130"),
    "chess-hour": Row("chess", "material,squares", 60, "+30", is_control_by_hand=True),
    "chess-learned": Row(
        "chess", None, 60, "accepted by the SPRT", base="chess/learned", sprt=(0, 10), penalty=PENALTY_ON_BASE
    ),
    "checkers": Row("checkers", "material,squares", 10, "+100"),
    "othello": Row("othello", "squares", 10, "+100"),
    "connect-four": Row(str(EXAMPLES / "connect_four.py"), None, 10, "+50", penalty=PENALTY_ON_BASE),
    "breakthrough": Row(str(EXAMPLES / "breakthrough.py"), None, 10, "+50", penalty=PENALTY_ON_BASE),
}


def measure(name, folder, base_minutes, minutes, games, workers):
    row = ROWS[name]
    minutes = minutes or row.minutes
    base = row.base
    shared = {"seed": SEED, "workers": workers}
    if base is None:
        out = folder / f"{Path(row.game).stem}-base"
        base = selfplay.train(row.game, features=row.features, minutes=base_minutes, out=out, **shared).path
    found = selfplay.discover(row.game, base=base, minutes=minutes, out=folder / f"{name}-found", **shared)
    start = {"init": base, "minutes": minutes, "penalty": row.penalty}
    if row.is_control_by_hand:
        start = {"minutes": minutes + base_minutes}
    control = selfplay.train(row.game, seed=SEED + 1, workers=workers, out=folder / f"{name}-control", **start)
    length = {"sprt": row.sprt, "games": 20 * games} if row.sprt else {"games": games}
    match = selfplay.match(found.model, control.model, movetime=5, seed=MATCH_SEED, workers=workers, **length)
    weights = sum(weight.startswith("found.") for weight in found.model.weights)
    print(f"{name}: {found.features} terms and {weights} weights in {minutes:g} minutes; the target is {row.target}")
    print(*(f"{one.gain:6.2%} {one.sentence}" for one in found.found), match, sep="\n", end="\n\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", nargs="+", choices=ROWS)
    parser.add_argument("--base-minutes", type=float, default=10)
    parser.add_argument("--minutes", type=float, help="of discovery, in place of the row's")
    parser.add_argument("--games", type=int, default=600, help="of the match")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    for name in options.rows:
        measure(name, options.folder, options.base_minutes, options.minutes, options.games, options.workers)
