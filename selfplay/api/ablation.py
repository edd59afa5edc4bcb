"""What each of a model's terms is worth."""

from collections.abc import Callable, Iterable
from pathlib import Path

from selfplay.api.data import Files, are_runs, default_penalty, paths_of, sources_of
from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.regression.design import Design
from selfplay.regression.rows import Rows, pack_rows
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.limits import MAX_GAMES, MAX_SEED, whole_number
from selfplay.storage.progress import Callback, reporter
from selfplay.training.self_play import SelfPlay
from selfplay.training.starting import starting_model
from selfplay.training.user_data import DataReader
from selfplay.trials.ablation import Ablation, ablation_of
from selfplay.workers.pool import Workers

_DEFAULT_GAMES = 3000
_SHARE_FOR_POSITIONS = 0.2  # of the progress


def ablate(
    model: Model | PathText,
    files: Files = (),
    *,
    features: str | Iterable[PathText] | None = None,
    terms: str | Iterable[str] = (),
    by_group: bool = False,
    games: int | None = None,
    results: str = "white",
    seed: int = 0,
    workers: int | None = None,
    progress: Callback | None = None,
) -> Ablation:
    """Refits without each term in turn, and gives the rise in held-out loss, with its standard error.

    The positions are those of `files`, as for `fit`, or else of `games` that the model plays against itself. `features`
    join the model's own. `terms` chooses some terms, groups or patterns such as `pawns.*` to go through.
    """
    base = load_model(model)
    game = base.game
    report = reporter(progress)
    pool = Workers.local(workers)
    start = starting_model(game, game.recipe, features, base)
    wanted = list(filter(None, terms.split(","))) if isinstance(terms, str) else list(terms)
    chosen = [placed.name for pattern in wanted or ["*"] for placed in start.layout.matching(pattern)]
    names = list(dict.fromkeys(name.rpartition(".")[0] if by_group else name for name in chosen))

    if files == ():
        if results != "white":
            raise SelfplayError("the view of the results is for files, and none is given")
        count = whole_number("games", _DEFAULT_GAMES if games is None else games, 1, MAX_GAMES)
        zero = Model(start.layout, link=start.link)
        self_play = SelfPlay.quick(game, seed=whole_number("the seed", seed, 0, MAX_SEED))
        penalty = game.recipe.penalty
        chunks = _rows_of_games(start, self_play, count, pool, report)
        source = f"{count:,} games of {base.name} against itself, with the targets of training"
    else:
        if games is not None:
            raise SelfplayError("give files or a number of games to play, not both")
        paths = paths_of(files)
        sources = sources_of(game, paths, None, None)
        penalty = default_penalty(game, sources)
        zero = Model(start.layout, link=start.link if are_runs(sources) else "logistic")
        reader = DataReader(zero, False, results)
        chunks = [chunk for one in sources for _, rows in reader.batches(one) for chunk in rows]
        reader.finish()
        source = ", ".join(Path(path).name for path in paths)

    def on_progress(fraction: float, text: str) -> None:
        report(_SHARE_FOR_POSITIONS + (1 - _SHARE_FOR_POSITIONS) * fraction, text)

    return ablation_of(zero, penalty, Design.of(start.layout, chunks, pool.count), names, source, on_progress)


def _rows_of_games(
    player: Model, self_play: SelfPlay, games: int, workers: Workers, report: Callable[[float, str], object]
) -> list[Rows]:
    recorder = new_recorder(player.layout)
    chunks = []
    for samples in self_play.samples([player], range(games), workers):
        chunks += pack_rows(recorder, samples)
        done = int(samples.games.max(initial=0))
        report(_SHARE_FOR_POSITIONS * done / games, f"playing game {done:,} of {games:,}")
    return chunks
