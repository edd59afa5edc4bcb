"""Taking weights and games elsewhere."""

import dataclasses
from pathlib import Path

from selfplay.api.runs import Run
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.reports import source_files, weight_files
from selfplay.reports.game_files import game_formats
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.files import PathText, atomic_file, write_file
from selfplay.storage.outputs import check_target
from selfplay.training.run import RunFolder

_OF_WEIGHTS = {
    "c": source_files.c_header,
    "rust": source_files.rust_constants,
    "csv": weight_files.csv_table,
    "numpy": weight_files.numpy_arrays,
}
_BY_SUFFIX = {".h": "c", ".hpp": "c", ".rs": "rust", ".csv": "csv", ".npz": "numpy"}


def export(
    source: Model | Run | PathText,
    out: PathText,
    *,
    format: str | None = None,
    centipawns: bool = False,
    packed: bool = False,
) -> None:
    """Writes a model's weights (`c`, `rust`, `csv`, `numpy`) or a run's games (`pgn`, `book`, `epd`, `bullet`).

    The format follows from the file's name unless it is given. `centipawns` gives whole weights, a pawn being 100.
    `packed` does too, and puts the middlegame's and the endgame's in one integer, for C or Rust.
    """
    source = source.path if isinstance(source, Run) else source
    check_target(out, inputs=[source])
    model = load_model(source)
    of_games = game_formats(model.game)
    by_suffix = _BY_SUFFIX | {one.suffix: name for name, one in of_games.items()}
    kind = by_suffix.get(Path(out).suffix.lower()) if format is None else format.lower()
    if kind is None:
        cause = f"its name does not show the format; for {model.game.name}, end it in {', '.join(by_suffix)}"
        raise SelfplayError(f"{cause}, or give one", out)
    if packed and not (kind in ("c", "rust") and model.layout.tapered):
        raise SelfplayError("packed pairs are for C or Rust, in a game whose Eval is tapered between two phases")
    if kind in _OF_WEIGHTS:
        weights = weight_files.Weights.in_centipawns(model) if centipawns or packed else weight_files.Weights(model)
        weights = dataclasses.replace(weights, are_packed=packed)
        write_file(out, _OF_WEIGHTS[kind](weights))
    elif kind not in of_games:
        raise SelfplayError(f"for {model.game.name}: {unknown('format', kind, (*_OF_WEIGHTS, *of_games))}")
    elif isinstance(source, Model) or centipawns:
        raise SelfplayError(f"{kind} is a format for games, so it takes a run's folder, and no centipawns")
    else:
        run = RunFolder.open(source)
        with atomic_file(out) as file:
            for generation in range(1, len(run.generations) + 1):
                for played in run.batches_of(generation):
                    file.write("".join(of_games[kind].write(model.game, played, generation)).encode())
