"""Learn a game's evaluation function by self-play.

    run = selfplay.train("chess", minutes=1, out="runs/first")
    selfplay.match(run.model, "chess/textbook", games=200, nodes=2000).elo

Each name is imported when it is first used, so that the engine starts without scikit-learn or Matplotlib.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from selfplay.api.ablation import ablate
    from selfplay.api.balances import balance
    from selfplay.api.data import dataset, fit
    from selfplay.api.discovery import discover
    from selfplay.api.engines import Engine, Model, Position, SelfplayError, game, load
    from selfplay.api.estimators import Regression
    from selfplay.api.exploits import exploit
    from selfplay.api.exports import export
    from selfplay.api.imports import import_weights
    from selfplay.api.matches import match, tournament
    from selfplay.api.runs import Run, train
    from selfplay.api.trials import trial
    from selfplay.api.tuning import tune

__version__ = "0.1.0"
__all__ = ["Engine", "Model", "Position", "Regression", "Run", "SelfplayError", "game", "load", "match", "train"]
__all__ += ["ablate", "balance", "dataset", "discover", "exploit", "export", "fit", "import_weights"]
__all__ += ["tournament", "trial", "tune"]

_HOMES = {
    "balances": ("balance",),
    "ablation": ("ablate",),
    "data": ("dataset", "fit"),
    "discovery": ("discover",),
    "engines": ("Engine", "Model", "Position", "SelfplayError", "game", "load"),
    "estimators": ("Regression",),
    "exploits": ("exploit",),
    "exports": ("export",),
    "imports": ("import_weights",),
    "matches": ("match", "tournament"),
    "runs": ("Run", "train"),
    "trials": ("trial",),
    "tuning": ("tune",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"selfplay.api.{module}"), name)
    raise AttributeError(f"module 'selfplay' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
