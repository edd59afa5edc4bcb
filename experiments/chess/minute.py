"""What one minute of training from zero gives, over three seeds. All but `rate` need an idle machine.

python -m experiments.chess.minute seeds FOLDER    # the defaults, each on two cores; draws the README's curve
python -m experiments.chess.minute train FOLDER    # the defaults, and material alone, each on two cores
python -m experiments.chess.minute targets FOLDER  # each target, on one core
python -m experiments.chess.minute rate FOLDER BOOK.epd PESTO.json
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import selfplay
from selfplay.arena.results import elo_text
from selfplay.games.chess.piece_tables import read_piece_tables
from selfplay.reports.figures import colour, save_figure, tidy
from selfplay.training.piece_values import in_units_of_first
from tests.support.processes import output_of, started

SEEDS = (1, 2, 3)
TARGETS = ("lambda", "outcome", "rootstrap", "treestrap")
BY_SEED = {f"default-{seed}": ["--seed", seed] for seed in SEEDS}
ON_TWO_CORES = BY_SEED | {"material": ["--features", "material"]}
BY_TARGET = {
    f"{target}-{seed}": ["--target", target, "--seed", seed, "--workers", 1] for target in TARGETS for seed in SEEDS
}
IMAGES = Path(__file__).parents[2] / "docs" / "images"


def train(folder, runs, at_once):
    def train_one(name):
        with started("train", "chess", "--minutes", 1, "--out", folder / name, *runs[name]) as process:
            output_of(process)

    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(train_one, runs))


def rate(folder, book, tables):
    def against(opponent, games, nodes):
        result = selfplay.match(run.model, opponent, games=games, nodes=nodes, book=book, seed=7)
        return f"{elo_text(result.elo)} ({elo_text(result.elo_low)} to {elo_text(result.elo_high)})"

    pesto = read_piece_tables(selfplay.game("chess"), tables)
    for name in (name for name in ON_TWO_CORES | BY_TARGET if (folder / name).exists()):
        run = selfplay.Run(folder / name)
        values = " ".join(f"{value:.1f}" for value in in_units_of_first(run.curve[-1].piece_values).values())
        line = f"{name}: {run.games} games, piece values {values}"
        if name.startswith("default"):
            line += f", textbook {against('chess/textbook', 300, 2000)}, PeSTO {against(pesto, 400, 1000)}"
        elif name in BY_TARGET:
            line += f", PeSTO {against(pesto, 100, 1000)}"
        print(line, flush=True)


def draw(folder):
    figure = Figure(figsize=(6.5, 3.8), layout="constrained")
    axes = figure.add_subplot()
    for index, target in enumerate(TARGETS):
        for seed in SEEDS:
            curve = selfplay.Run(folder / f"{target}-{seed}").curve
            seconds, elo = np.cumsum([one.seconds for one in curve]), [one.elo for one in curve]
            axes.plot(seconds, elo, color=colour(index), alpha=0.8, label=target if seed == SEEDS[0] else None)
    axes.legend(frameon=False)
    tidy(axes, "Elo above chess/textbook, three seeds for each target", "seconds of training on one core")
    save_figure(figure, IMAGES / "chess-targets.png")


if __name__ == "__main__":
    part, runs_folder = sys.argv[1], Path(sys.argv[2])
    if part == "seeds":
        train(runs_folder, BY_SEED, at_once=1)
        selfplay.Run(runs_folder / "default-1").plot(IMAGES / "chess-minute.png")
    elif part == "train":
        train(runs_folder, ON_TWO_CORES, at_once=1)
    elif part == "targets":
        train(runs_folder, BY_TARGET, at_once=2)
        draw(runs_folder)
    else:
        rate(runs_folder, *sys.argv[3:])
