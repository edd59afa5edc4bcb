"""The speed of 8×8 variants beside chess's, in processor time: perft, and a search with the textbook model.

python -m experiments.variants.speed
"""

import time

import selfplay
from selfplay.rules.perft import perft

GAMES = ["chess", "chess960", "no-castling", "torpedo", "three-check", "king-of-the-hill", "atomic", "crazyhouse"]
GAMES += ["antichess", "shatranj"]
MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/8/1P2PN2/PBPPBPPP/RN1Q1RK1 w - - 0 8"
TRIES = 5


def millions_a_second(count):
    count()
    rates = []
    for _ in range(TRIES):
        started = time.process_time()
        rates.append(count() / (time.process_time() - started) / 1e6)
    return max(rates)


def speeds(name):
    model = selfplay.load(f"{name}/textbook")
    engine = selfplay.Engine(model)
    start, middle = model.game.position(), model.game.position(MIDDLEGAME)
    return (
        millions_a_second(lambda: perft(start, 5)),
        millions_a_second(lambda: sum(engine.search(each, nodes=200_000).nodes for each in (start, middle))),
    )


if __name__ == "__main__":
    found = {name: speeds(name) for name in GAMES}
    print(f"{'Millions a second':18}{'perft leaves':>18}{'search nodes':>18}")
    for name, rates in found.items():
        print(f"{name:18}" + "".join(f"{rate:11.1f} ({rate / own:4.0%})" for rate, own in zip(rates, found["chess"])))
