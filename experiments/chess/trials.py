"""A good idea and a useless one go through `try`, and a user's file is timed against ours. Use an idle machine.

python -m experiments.chess.trials [verdicts] [speed]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import selfplay
from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.layout import Layout
from selfplay.search.bench import bench
from tests.support.processes import output_of, started

ROOT = Path(__file__).resolve().parents[2]
NOISE = """
@features(noise=tapered(table(8)))
def noise(us, them, f):
    f.noise[int(Squares(int(us.pieces) * 0x2545F4914F6CDD1D) >> 61)] += 1
"""
SEARCH_WITH_FILE = """
import sys, selfplay
from selfplay.training.starting import starting_model
chess = selfplay.game("chess")
selfplay.Engine(starting_model(chess, chess.recipe, sys.argv[1], "chess/learned")).search(chess.position(), depth=5)
"""


def verdicts(folder):
    base = selfplay.train("chess", features="material,squares", generations=16, seed=1, out=folder / "base").model
    (folder / "noise.py").write_text(NOISE)
    for file, minutes in ((ROOT / "examples" / "passed.py", 4.8), (folder / "noise.py", 1.5)):
        begun = time.perf_counter()
        result = selfplay.trial(file, base=base, minutes=minutes, out=folder / file.stem)
        print(f"{result}\nThat took {time.perf_counter() - begun:.0f} s.\n", flush=True)
    shutil.copy(folder / "passed" / "trial.png", ROOT / "docs" / "images" / "trial.png")


def speed(folder):
    ours, copy = selfplay.load("chess/learned"), shutil.copy(ROOT / "features" / "chess" / "activity.py", folder)
    names = [copy if name == "activity" else name for name in ours.features]
    theirs = ours.with_layout(Layout(ours.game, load_groups(ours.game, names)))
    timings = [[bench(model, 9) for model in (ours, theirs)] for _ in range(7)]
    built_in, own = (min(column, key=lambda timing: timing.seconds) for column in zip(*timings))
    assert built_in.nodes == own.nodes
    print(f"A user's copy of activity.py searches at {built_in.seconds / own.seconds:.1%} of the built-in speed")

    edited = folder / "edited.py"
    edited.write_text((ROOT / "examples" / "passed.py").read_text().replace("+= 1", f"+= {time.time() % 1}"))
    begun = time.perf_counter()
    with started(edited, program=("-c", SEARCH_WITH_FILE)) as process:
        output_of(process)
    print(f"From saving an edit to the end of a search, in a new process: {time.perf_counter() - begun:.1f} s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("verdicts", "speed"):
        with tempfile.TemporaryDirectory() as name:
            {"verdicts": verdicts, "speed": speed}[part](Path(name))
