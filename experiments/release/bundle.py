"""Makes a run's model the bundled GAME/learned, with the command that reproduces it, and keeps its curve.

python -m experiments.release.bundle RUN
"""

import sys
from pathlib import Path

import selfplay

ROOT = Path(__file__).resolve().parents[2]

run = selfplay.Run(sys.argv[1])
model = run.model
about = model.about | {"command": f"{model.about['command']} --generations {run.generations}"}
bundled = selfplay.Model(model.layout, model.vector, model.link, model.scale, about=about, search=model.search)
folder = ROOT / "models" / model.game.name
for tables in folder.glob("learned.*.tables"):
    tables.unlink()
bundled.save(folder / "learned.json")
run.plot(ROOT / "docs" / "images" / f"{model.game.name}-curve.png")
print(about["command"])
