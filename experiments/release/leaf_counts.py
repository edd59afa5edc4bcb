"""Counts the leaves that alpha-beta evaluates on uniform trees, and plots them beside our engine's nodes on chess.

python -m experiments.release.leaf_counts
"""

import statistics
from pathlib import Path

from matplotlib.figure import Figure

import selfplay
from selfplay.reports.figures import colour, save_figure, tidy
from selfplay.rules.perft import perft
from selfplay.search.trees.reference import search_tree
from tests.oracles.uniform_trees import best_case, perfectly_ordered, random_tree

PICTURE = Path(__file__).resolve().parents[2] / "docs" / "images" / "leaf-counts.png"
BRANCHING, DEPTHS, RANDOM_TREES = 4, range(1, 8), 10
CHESS = "r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/3P1N2/PPP2PPP/RNBQK2R w KQkq - 1 5"
CHESS_DEPTHS = range(1, 8)


def uniform_counts():
    def leaves(tree, algorithm="alphabeta"):
        return search_tree(tree, algorithm).leaves

    trees = [[random_tree(BRANCHING, depth, seed) for seed in range(RANDOM_TREES)] for depth in DEPTHS]
    return {
        "minimax": [leaves(some[0], "minimax") for some in trees],
        "alpha-beta, random order": [statistics.mean(map(leaves, some)) for some in trees],
        "alpha-beta, perfect order": [leaves(perfectly_ordered(some[0])) for some in trees],
        "formula": [best_case(BRANCHING, depth) for depth in DEPTHS],
    }


def chess_counts():
    """The engine's nodes are all the moves that it makes, in every iteration, and not only its leaves."""
    position, engine = selfplay.game("chess").position(CHESS), selfplay.Engine("chess/textbook")
    whole = [perft(position, depth) for depth in CHESS_DEPTHS[:5]]
    branching = whole[-1] ** (1 / len(whole))
    print(f"Chess has {branching:.1f} moves a position here")
    return {
        "minimax's leaves": whole,
        "our engine's nodes, --plain": [engine.search(position, depth=d, plain=True).nodes for d in CHESS_DEPTHS],
        "our engine's nodes": [engine.search(position, depth=depth).nodes for depth in CHESS_DEPTHS],
        "formula": [round(best_case(branching, depth)) for depth in CHESS_DEPTHS],
    }


def main():
    figure = Figure(figsize=(10, 4), layout="constrained")
    panels = {f"Leaves of uniform trees, b = {BRANCHING}": uniform_counts(), "A chess opening": chess_counts()}
    for axes, (title, counts) in zip(figure.subplots(1, 2), panels.items()):
        for index, (name, row) in enumerate(counts.items()):
            print(f"{title}, {name}: {row}")
            depths = range(1, len(row) + 1)
            if name == "formula":
                axes.semilogy(depths, row, "k--", label=r"$b^{\lceil m/2 \rceil} + b^{\lfloor m/2 \rfloor} - 1$")
            else:
                axes.semilogy(depths, row, "o-", color=colour(index), label=name)
        tidy(axes, title, "depth m")
        axes.legend(frameon=False)
    save_figure(figure, PICTURE)


if __name__ == "__main__":
    main()
