"""The whole loop from Python: train, load the model into the engine, match it, and plot.

python examples/quickstart.py [FOLDER [MINUTES]]
"""

import sys
from pathlib import Path

import selfplay

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "runs/quickstart")
run = selfplay.train("chess", minutes=float(sys.argv[2]) if len(sys.argv) > 2 else 1, seed=1, out=folder)
model = selfplay.load(folder / "model.json")

position = selfplay.game("chess").position().play("e2e4")
print("After 1. e4 it plays", selfplay.Engine(model).search(position, depth=6).move)
print("The largest terms of Eval:", list(model.explain(position).items())[:3])
print(selfplay.match(model, "chess/textbook", games=40, nodes=500))
run.plot(folder / "curve.svg")
