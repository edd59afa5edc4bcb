"""One HTML file, which needs nothing else, on what one run or several have learned."""

import base64
import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from selfplay.drawing.pages import Pages
from selfplay.drawing.ratings import rating_in_words, textbook_in_words
from selfplay.evaluation.model import Model
from selfplay.regression.rows import Samples
from selfplay.reports import weights
from selfplay.reports.board_weights import term_boards
from selfplay.reports.calibration import Calibration, calibrate, draw_calibration, held_out_samples
from selfplay.reports.comparison import Comparison, compare_pieces, compare_weights
from selfplay.reports.coverage import Coverage, coverage_of
from selfplay.reports.curves import panels_for, run_labels
from selfplay.reports.figures import colour, panel_address
from selfplay.reports.sample_game import SampleGame, sample_game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, write_file
from selfplay.storage.outputs import check_target
from selfplay.training.curve import baseline_name
from selfplay.training.piece_values import piece_values, values_in_own_games
from selfplay.training.rating import baseline_for
from selfplay.training.run import RunFolder

PAGES = Pages(__file__)


@dataclass(frozen=True)
class _RunSection:
    """All that the report says of one run."""

    run: RunFolder
    label: str
    column: str  # its heading beside the textbook
    colour: str
    model: Model
    samples: Samples | None
    calibration: Calibration | None
    coverage: Coverage | None
    heat_maps: list[weights.Tile]
    patterns: list[weights.Tile]
    tables: dict[str, list[weights.WeightTable]]
    game: SampleGame
    command: str
    baseline: str  # what stands at 0 Elo
    rating: str


def write_report(runs: Sequence[RunFolder], path: PathText) -> None:
    check_target(path, inputs=runs)
    models = [_latest_model(run) for run in runs]
    if len({model.game.name for model in models}) > 1:
        games = " and ".join(dict.fromkeys(model.game.name for model in models))
        raise SelfplayError(f"a report compares runs of one game, and these are of {games}")
    labelled = enumerate(zip(runs, run_labels(runs), models))
    sections = [_section(index, *parts, is_alone=len(runs) == 1) for index, parts in labelled]
    textbook = baseline_for(models[0].game)
    page = PAGES.render(
        "report.html",
        game=models[0].game,
        sections=sections,
        textbook=textbook_in_words(textbook) if textbook.vector.any() else "",
        charts=_charts(sections),
        pieces=_pieces(textbook, sections),
        compared=compare_weights(textbook, [(one.column, one.model) for one in sections], sections[0].samples),
        settings=_settings(runs),
        script_hash=_script_hash(),
    )
    write_file(path, page)


def _script_hash() -> str:
    """The hash by which the page's Content-Security-Policy allows its own script, and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(PAGES.asset("report.js").encode()).digest()).decode()


def _latest_model(run: RunFolder) -> Model:
    if not run.generations:
        raise SelfplayError("the run has not finished a generation yet", run.path)
    return run.model_of(len(run.generations))


def _section(index: int, run: RunFolder, label: str, model: Model, is_alone: bool) -> _RunSection:
    samples = held_out_samples(run, model)
    has_boards = any(term_boards(model, placed) for placed in model.layout.terms.values())
    coverage = coverage_of(run, model) if has_boards else None
    return _RunSection(
        run=run,
        label=label,
        column="learned" if is_alone else label,
        colour=colour(index),
        model=model,
        samples=samples,
        calibration=calibrate(model, samples) if samples else None,
        coverage=coverage,
        heat_maps=weights.heat_maps(model, coverage.is_seen if coverage else None),
        patterns=weights.strongest_patterns(model),
        tables=weights.weight_tables(model),
        game=sample_game(model, f"backdrop-{index}"),
        baseline=baseline_name(run),
        rating=rating_in_words(run),
        command=f"{run.command} --generations {len(run.generations)}",
    )


def _charts(sections: Sequence[_RunSection]) -> dict[str, str]:
    panels = panels_for([one.run for one in sections])
    if any(one.calibration for one in sections):
        calibrations = [(one.label, one.calibration) for one in sections]
        panels["calibration"] = functools.partial(draw_calibration, calibrations=calibrations)
    return {name: panel_address(draw) for name, draw in panels.items()}


def _pieces(textbook: Model, sections: Sequence[_RunSection]) -> Comparison | None:
    values = [(one.column, one.run.generations[-1].piece_values) for one in sections]
    samples = sections[0].samples
    if textbook.vector.any():
        values.insert(0, (textbook.name, piece_values(textbook, samples) if samples else values_in_own_games(textbook)))
    return compare_pieces(values)


def _settings(runs: Sequence[RunFolder]) -> dict[str, list[str]]:
    names = dict.fromkeys(name for run in runs for name in run.settings)
    return {name.replace("_", " "): [_setting_text(run.settings.get(name)) for run in runs] for name in names}


def _setting_text(value: object) -> str:
    if isinstance(value, dict):
        return str(value.get("file", value))
    if isinstance(value, list):
        return ", ".join(map(_setting_text, value)) or "none"
    return "none" if value is None else ("yes" if value else "no") if isinstance(value, bool) else str(value)
