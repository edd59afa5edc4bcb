"""The strength of the bundled models other than chess's. `time`, `minute` and `rhino` need an idle machine.

python -m experiments.games.strength GAME FIGURE...
"""

import argparse
import tempfile

import selfplay

GNU_GO = "gtp:gnugo --mode gtp --level 1 --chinese-rules --positional-superko --capture-all-dead --never-resign"
RHINO = "gtp:gtp-rhino -b 0 -l 3"
SEED = 101  # No model was chosen by it.


def play(player, opponent, games, **settings):
    print(selfplay.match(player, opponent, games=games, seed=SEED, **settings), end="\n\n", flush=True)


def minute(game):
    """One minute of training from zero, against the textbook model."""
    with tempfile.TemporaryDirectory() as folder:
        run = selfplay.train(game, minutes=1, seed=SEED, out=f"{folder}/run")
        # A game of Go can be drawn only by the move cap.
        print(f"{run.games:,} games of self-play, {sum(one.draws for one in run.curve):,} of them drawn")
        play(run.model, f"{game}/textbook", 100, nodes=1000)


def league(game):
    """The Othello League's protocol."""
    play(f"{game}/learned", f"{game}/textbook", 10_000, depth=1, plain=True, random_moves=0.1, opening_plies=0)


FIGURES = {
    "zero": lambda game: play(f"{game}/textbook", f"{game}/zero", 120),
    "default": lambda game: play(f"{game}/learned", f"{game}/textbook", 3000),
    "time": lambda game: play(f"{game}/learned", f"{game}/textbook", 200, movetime=2),
    "deeper": lambda game: play(f"{game}/learned", f"{game}/learned", 3000, depth=2, second={"depth": 1}),
    "minute": minute,
    "league": league,
    "rhino": lambda game: play(f"{game}/learned", RHINO, 100, movetime=20),
    "gnugo": lambda game: play(f"{game}/learned", GNU_GO, 200, nodes=10_000),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("figures", nargs="+", choices=FIGURES)
    options = parser.parse_args()
    for figure in options.figures:
        FIGURES[figure](options.game)
