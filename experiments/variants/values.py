"""What `balance` finds in the variants whose answers are known. It needs an idle machine.

python -m experiments.variants.values capablanca antichess torpedo new-piece --minutes 10
"""

import argparse
import time
from pathlib import Path

import selfplay

EXAMPLES = Path(__file__).parents[2] / "examples" / "variants.ini"


def capablanca(game):
    values = game["piece_values"]
    rook, queen = values["rook"], values["queen"]
    pieces = [values["archbishop"], values["chancellor"]]
    return {"between rook and queen": all(rook[0] < value and low <= queen[2] for value, low, _ in pieces)}


def antichess(game):
    return {f"{name} below nothing": value < 0 for name, (value, _, _) in game["piece_values"].items()}


def torpedo(game, chess):
    officers = list(chess["piece_values"])[1:]
    cheaper = {f"cheaper {name}": game["piece_values"][name][0] < chess["piece_values"][name][0] for name in officers}
    return {"fewer draws": game["draws"] < chess["draws"]} | cheaper


TARGETS = {
    "capablanca": (["capablanca"], capablanca),
    "antichess": (["antichess"], antichess),
    "torpedo": (["torpedo", "chess"], torpedo),
    "new-piece": ([f"{EXAMPLES}:rider"], lambda game: {}),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+", choices=TARGETS)
    parser.add_argument("--minutes", type=float, default=10, help="for each target")
    parser.add_argument("--out", type=Path, default=Path("balance"))
    options = parser.parse_args()
    for target in options.targets:
        names, check = TARGETS[target]
        started = time.monotonic()
        games = selfplay.balance(*names, minutes=options.minutes, out=options.out / target, seed=101).to_json()["games"]
        print(f"{target}, in {(time.monotonic() - started) / 60:.1f} minutes: {check(*games)}")
        for game in games:
            print(f"  {game['name']}: {game['draws']:.1%} draws of {game['games']} games at {game['limit']}")
            for name, value in game["piece_values"].items():
                both = (value, game["removal_values"].get(name))
                learned, tested = ("{:.2f} ({:.2f} to {:.2f})".format(*each) if each else "none" for each in both)
                print(f"    {name}: learned {learned}, removal {tested}, overlap {game['values_agree'].get(name)}")
