"""The speed of 8×8 variants beside chess's, in processor time: perft, and a search with the textbook model.

python -m experiments.variants.speed
"""

import time

import selfplay
from selfplay.rules.perft import perft

GAMES = ["chess", "chess960", "no-castling", "torpedo", "three-check", "king-of-the-hill", "atomic", "crazyhouse"]
GAMES += ["antichess", "shatranj"]
MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/8/1P2PN2/PBPPBPPP/RN1Q1RK1 w - - 0 8"
TRIES = 12


def millions_a_second(count):
    started = time.process_time()
    return count() / (time.process_time() - started) / 1e6


def counters(name):
    model = selfplay.load(f"{name}/textbook")
    engine = selfplay.Engine(model)
    start, middle = model.game.position(), model.game.position(MIDDLEGAME)
    return (
        lambda: perft(start, 5),
        lambda: sum(engine.search(each, nodes=200_000).nodes for each in (start, middle)),
    )


def best_rates():
    """The games take turns, so that a slow spell of the machine does not fall on one of them."""
    counts = {name: counters(name) for name in GAMES}
    best = {name: [0.0, 0.0] for name in GAMES}
    for _ in range(TRIES):
        for name in GAMES:
            best[name] = [max(rate, millions_a_second(count)) for rate, count in zip(best[name], counts[name])]
    return best


if __name__ == "__main__":
    found = best_rates()
    print(f"{'Millions a second':18}{'perft leaves':>18}{'search nodes':>18}")
    for name, rates in found.items():
        print(f"{name:18}" + "".join(f"{rate:11.1f} ({rate / own:4.0%})" for rate, own in zip(rates, found["chess"])))
