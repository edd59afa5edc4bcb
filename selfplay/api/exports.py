"""Taking weights and games elsewhere."""

from collections.abc import Iterator
from pathlib import Path

from selfplay.api.runs import Run
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.games.chess.game import GAME as CHESS
from selfplay.reports import game_files, weight_files
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.files import PathText, atomic_file, write_file
from selfplay.storage.outputs import check_target
from selfplay.training.run import RunFolder

_OF_WEIGHTS = {
    "c": weight_files.c_header,
    "rust": weight_files.rust_constants,
    "csv": weight_files.csv_table,
    "numpy": weight_files.numpy_arrays,
}
_OF_GAMES = ("pgn", "book", "epd", "bullet")
_BY_SUFFIX = {".h": "c", ".hpp": "c", ".rs": "rust", ".csv": "csv", ".npz": "numpy"}
_BY_SUFFIX |= {".pgn": "pgn", ".book": "book", ".epd": "epd", ".txt": "bullet"}


def export(
    source: Model | Run | PathText, out: PathText, *, format: str | None = None, centipawns: bool = False
) -> None:
    """Writes a model's weights (`c`, `rust`, `csv`, `numpy`) or a run's games (`pgn`, `book`, `epd`, `bullet`).

    The format follows from the file's name unless it is given. `centipawns` gives whole weights, a pawn being 100.
    """
    kind = _BY_SUFFIX.get(Path(out).suffix.lower()) if format is None else format.lower()
    if kind is None:
        raise SelfplayError(f"its name does not show the format; end it in {', '.join(_BY_SUFFIX)}, or give one", out)
    if kind not in (*_OF_WEIGHTS, *_OF_GAMES):
        raise SelfplayError(unknown("format", kind, (*_OF_WEIGHTS, *_OF_GAMES)))
    source = source.path if isinstance(source, Run) else source
    check_target(out, inputs=[] if isinstance(source, Model) else [source, Path(source, "model.json")])
    if kind in _OF_WEIGHTS:
        model = load_model(source)
        weights = weight_files.Weights.in_centipawns(model) if centipawns else weight_files.Weights(model)
        write_file(out, _OF_WEIGHTS[kind](weights))
    elif isinstance(source, Model) or centipawns:
        raise SelfplayError(f"{kind} is a format for games, so it takes a run's folder, and no centipawns")
    else:
        with atomic_file(out) as file:
            file.writelines(text.encode() for text in _games(RunFolder.open(source), kind))


def _games(run: RunFolder, kind: str) -> Iterator[str]:
    game = run.model_of(0).game
    if kind != "book" and game is not CHESS:
        raise SelfplayError(f"{kind} is a format for chess; for {game.name}, use book")
    if not game.is_duel or game.write_position is None:
        raise SelfplayError("labelled positions need a game of two opposed players, whose positions have a text")
    for generation in range(1, len(run.generations) + 1):
        for played in run.batches_of(generation):
            yield "".join(
                game_files.pgn_games(played, generation)
                if kind == "pgn"
                else game_files.labelled_lines(game, played, kind)
            )
