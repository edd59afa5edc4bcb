"""Rules in, piece values and balance out."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selfplay.api.runs import train
from selfplay.reports import balance_tables
from selfplay.reports.balance_page import balance_page
from selfplay.rules.contract import Game
from selfplay.rules.loader import load_game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, write_file
from selfplay.storage.limits import MAX_NODES, MAX_SECONDS, MAX_SEED, real_number, whole_number
from selfplay.storage.outputs import check_target
from selfplay.storage.progress import Callback, reporter
from selfplay.trials.balance import TRAINING_SHARE, GameBalance, measure_balance, nodes_for
from selfplay.trials.differences import Difference, differences
from selfplay.workers.cluster import open_workers

_FORMAT = {"format": "selfplay-balance", "version": 1}


@dataclass(frozen=True)
class BalanceResult:
    """`to_json` has every figure."""

    games: Sequence[GameBalance]
    differences: Sequence[Difference]
    page: Path

    def to_json(self) -> dict[str, Any]:
        games = list(map(balance_tables.game_json, self.games))
        return {
            "games": games,
            "differences": list(map(balance_tables.difference_json, self.differences)),
            "page": str(self.page),
        }

    def __repr__(self) -> str:
        return f"<Balance of {', '.join(game.name for game in self.games)}: {self.page}>"


def balance(
    game: Game | PathText,
    *others: Game | PathText,
    minutes: float = 10.0,
    out: PathText | None = None,
    nodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Callback | None = None,
) -> BalanceResult:
    """Learns each game, plays it at three strengths, and writes report.html and balance.json in `out`.

    `minutes` is for all the games together, without compiling. `nodes` is the strongest level's limit for a move; by
    default it suits the time. Each game's run is kept in `out`, and the same call again does not train it afresh.
    """
    real_number("minutes", minutes, 1e-3, MAX_SECONDS / 60)
    whole_number("the seed", seed, 0, MAX_SEED)
    if nodes is not None:
        whole_number("nodes", nodes, 16, MAX_NODES)
    given = {each.name if isinstance(each, Game) else os.fspath(each): load_game(each) for each in (game, *others)}
    if len(set(given.values())) <= len(others):
        raise SelfplayError("a game is given twice")
    if ended := [name for name, each in given.items() if each.position().result is not None]:
        raise SelfplayError(f"{ended[0]} is over before its first move")
    folders = _folder_names(list(given.values()))
    folder = Path("balance", "-".join(folders)[:100]) if out is None else Path(out)
    for name in ("report.html", "balance.json"):
        check_target(folder / name, list(given))
    if (folder / "report.html").exists() and not (folder / "balance.json").exists():
        raise SelfplayError("it holds another report.html, which would be lost; choose another name", folder)
    report = reporter(progress)
    seconds = 60 * minutes / len(given)

    def measured(number: int, name: str) -> GameBalance:
        def show(fraction: float, text: str) -> None:
            report((number + min(fraction, 1)) / len(given), f"{name}: {text}")

        run = train(
            given[name],
            out=folder / folders[number],
            minutes=TRAINING_SHARE * seconds / 60,
            seed=seed,
            workers=workers,
            cluster=cluster,
            progress=lambda fraction, _: show(TRAINING_SHARE * fraction, "learning"),
        )
        with open_workers(workers, cluster) as pool:
            return measure_balance(
                name,
                run.model,
                (1 - TRAINING_SHARE) * seconds,
                nodes or nodes_for(seconds * pool.count),
                seed,
                pool,
                lambda fraction, text: show(TRAINING_SHARE + (1 - TRAINING_SHARE) * fraction, text),
            )

    games = [measured(number, name) for number, name in enumerate(given)]
    result = BalanceResult(games, differences(games), folder / "report.html")
    write_file(folder / "balance.json", json.dumps(_FORMAT | result.to_json(), indent=1) + "\n")
    write_file(result.page, balance_page(games, result.differences, minutes))
    return result


def _folder_names(games: Sequence[Game]) -> list[str]:
    names = [re.sub(r"[^\w=+-]+", "-", game.name)[:80] for game in games]
    lower = [name.lower() for name in names]
    return [f"{name}-{at + 1}" if lower.count(name.lower()) > 1 else name for at, name in enumerate(names)]
