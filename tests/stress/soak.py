"""Runs every game through all its compiled code with bounds checks on. An access out of range raises.

python -m tests.stress.soak [--games chess,go] [--rounds 20] [--search-only]
"""

import argparse
import os
import random
import tempfile
from pathlib import Path

import numpy as np

import selfplay
from selfplay.arena.books import read_book
from selfplay.evaluation.groups import built_in_groups, load_groups
from selfplay.evaluation.layout import Layout
from selfplay.games.chess.pgn_writer import pgn_game
from selfplay.native.build import build
from selfplay.native.structs import Span
from selfplay.rules.loader import built_in_games

MOST_MOVES = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1"  # Nenad Petrović's 218
LONG_GAME = 1000


def past_the_end(numbers: Span[int]) -> int:
    return numbers[len(numbers)]


def check_the_checks():
    past_the_end.__module__ = "selfplay.soak"  # so that it is compiled as the package's own code is
    try:
        build("a read out of range", past_the_end)["past_the_end"](np.zeros(3, np.int64)[:2])
    except (IndexError, selfplay.SelfplayError):
        return
    raise SystemExit("The bounds checks are off.")


def random_model(game, features):
    layout = Layout(game, load_groups(game, features))
    return selfplay.Model(layout, np.random.default_rng(0).normal(0, 0.1, layout.column_count), game.recipe.link)


def searched(engine, position):
    """Gives the nodes."""
    limits = [{"nodes": 2000}, {"depth": 2, "nodes": 2000, "plain": True}]
    return sum(engine.search(position, **limit).nodes for limit in limits)


def soak_search(engine, rounds, rng):
    """Every position of random games is evaluated and written, and one in ten is searched."""
    game, positions, nodes = engine.model.game, 0, 0
    for _ in range(rounds):
        position = game.position()
        while position.result is None and position.plies < game.max_plies:
            position = position.play(rng.choice(position.moves()))
            engine.model.evaluate(game.position(str(position)))
            nodes += searched(engine, position) if rng.random() < 0.1 else 0
            positions += 1
    return positions, nodes


def long_chess_game(rng):
    """Captures and pawn moves are saved until the fifty-move rule draws near."""
    position = selfplay.game("chess").position()
    while position.plies < LONG_GAME:
        wants_reset = position.state.halfmove_clock > 60
        following = [after for move in position.move_codes if (after := position.after(move)).result is None]
        position = rng.choice([one for one in following if (one.state.halfmove_clock == 0) == wants_reset] or following)
    return position


def soak_chess_extremes(engine, rng):
    crowded, last = engine.model.game.position(MOST_MOVES), long_chess_game(rng)
    assert len(crowded.moves()) == 218
    for position in (crowded, *map(crowded.play, crowded.moves()), *last.history()[::25]):
        searched(engine, position)
    locked = engine.model.game.position("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - - 0 1")
    depth = engine.search(locked, depth=100, nodes=2_000_000).depth
    print(f"chess: a position with 218 moves, a game of {last.plies:,} plies, and a search to depth {depth}")
    return last


def soak_training(game, features, rounds, folder):
    run = selfplay.train(game, out=folder / game.name, features=features, generations=5, games=2 * rounds)
    return run.games + selfplay.match(run.model, "random", games=rounds, nodes=200).games


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", default=",".join(built_in_games()))
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--search-only", action="store_true", help="with one feature group; it compiles far less")
    given, rng = parser.parse_args(), random.Random(1)
    os.environ["SELFPLAY_BOUNDSCHECK"] = "1"
    check_the_checks()
    for game in map(selfplay.game, given.games.split(",")):
        features = game.recipe.features[:1] if given.search_only else built_in_groups(game)
        engine = selfplay.Engine(random_model(game, features), hash_mb=0.1)
        positions, nodes = soak_search(engine, given.rounds, rng)
        print(f"{game.name}: {positions:,} positions, {nodes:,} nodes", flush=True)
        long_game = soak_chess_extremes(engine, rng) if game.name == "chess" else None
        if given.search_only:
            continue
        with tempfile.TemporaryDirectory() as folder:
            print(f"{game.name}: {soak_training(game, features, given.rounds, Path(folder))} games", flush=True)
            if long_game:
                (book := Path(folder, "long.pgn")).write_text(pgn_game(long_game, {}))
                assert read_book(game, book) == [long_game]
                selfplay.match(engine.model, "random", games=2, nodes=200, book=book)
    print("No access was out of range.")


if __name__ == "__main__":
    main()
