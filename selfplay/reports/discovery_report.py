"""The page on found features: each on real boards, and their Elo against their number."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from selfplay.discovery.campaign import Point, Verdict
from selfplay.discovery.feature import Feature, sentence
from selfplay.discovery.feature_file import GROUP, weight_rows
from selfplay.discovery.game_language import language_of
from selfplay.discovery.positions import Positions
from selfplay.discovery.residuals import joined as joined_samples
from selfplay.discovery.residuals import parts_of_eval
from selfplay.drawing.grid import GridRenderer
from selfplay.drawing.pages import signed
from selfplay.drawing.renderer import Marks
from selfplay.drawing.renderers import renderer_of
from selfplay.drawing.svg import NOTHING, joined, tag
from selfplay.evaluation.model import Model
from selfplay.reports.figures import colour, panel_address, tidy
from selfplay.reports.report import PAGES
from selfplay.rules.random_positions import position_from
from selfplay.storage.files import PathText, write_file
from selfplay.training.run import RunFolder
from selfplay.training.targets import Sampling, samples_from

_BOARDS = 3  # for each feature
_MOST_BATCHES = 8
_POSITIONS_A_GAME = 10
_LARGEST_ELO = 800  # An unbounded estimate is drawn here.
_MARKED = "#e6007e"


@dataclass(frozen=True)
class Example:
    picture: Markup
    caption: str


class Gallery:
    """Positions from a run's last games, as the seat sees them whose board is not turned."""

    def __init__(self, run: RunFolder, model: Model) -> None:
        self.game = game = model.game
        last = run.generations[-1]
        sampling = Sampling(1.0, True, _POSITIONS_A_GAME)
        batches = [run.read_batch(last.number, index) for index in range(min(last.batches, _MOST_BATCHES))]
        parts = [
            samples_from(game, played, sampling, seed=0, first_game=1000 * at) for at, played in enumerate(batches)
        ]
        self.seat = language_of(game).upright_seat
        samples = joined_samples(parts)
        self.samples = samples = dataclasses.replace(samples, viewers=np.full_like(samples.turns, self.seat))
        self.positions = Positions.read(game, samples.states, samples.turns, samples.viewers)
        self.parts = dict(zip(model.layout.terms, parts_of_eval(model, samples)[0] * model.scale))
        renderer = renderer_of(game)
        self.renderer = renderer if isinstance(renderer, GridRenderer) or not game.cells else GridRenderer(game)

    def examples(self, feature: Feature, backdrop: Markup | None = None) -> list[Example]:
        """From different games: positions in which it has squares for that seat, and does much to Eval."""
        positions = self.positions
        parts = self.parts[f"{GROUP}.{feature.name}"]
        sizes = positions.sizes(feature.counted)
        strengths = np.abs(parts) * (sizes[0] > 0) * (positions.net(sizes) >= 0)
        order = np.argsort(-strengths, kind="stable")
        order = order[np.count_nonzero(strengths) // 20 :]  # The very strongest are freaks.
        firsts = np.sort(np.unique(self.samples.games[order], return_index=True)[1])
        return [self._example(feature, int(at), float(parts[at]), backdrop) for at in order[firsts[:_BOARDS]]]

    def _example(self, feature: Feature, at: int, part: float, backdrop: Markup | None) -> Example:
        renderer = self.renderer
        position = position_from(self.game, self.samples.states[at])
        cells = self.positions.cells(feature.counted, at)
        grid = self.positions.language.grid
        seat = renderer.seat_name(self.seat)
        caption = f"{signed(part)} for {seat}; {renderer.seat_name(int(self.samples.turns[at]))} to move"
        if not isinstance(renderer, GridRenderer):
            names = " ".join(grid.names[cell] for cell in cells)
            return Example(renderer.picture(position, Marks()), f"{names}: {caption}" if names else caption)
        boxes = [renderer.boxes[cell].inset(4) for cell in cells]
        tints = joined(box.rect(_MARKED, opacity=0.3) for box in boxes)
        frames = joined(box.rect("none", stroke=_MARKED, stroke_width=8, rx=8, class_="counted") for box in boxes)
        scene = renderer.scene(position, Marks())
        return Example(renderer.framed(backdrop or renderer.backdrop(), tints, scene, frames), caption)


def draw_elo(axes: Axes, points: Sequence[Point]) -> None:
    counts = [0, *(point.features for point in points)]
    estimates = [(0.0, 0.0, 0.0), *((one.match.elo, one.match.elo_low, one.match.elo_high) for one in points)]
    elo, low, high = np.array(estimates).clip(-_LARGEST_ELO, _LARGEST_ELO).T
    axes.errorbar(counts, elo, [elo - low, high - elo], fmt="o-", color=colour(0), capsize=3)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    tidy(axes, "Elo over the control, with 95% intervals", "features")


def write_discovery_report(
    run: RunFolder,
    model: Model,
    features: Sequence[Feature],
    verdict: Verdict | None,
    movetime: float,
    conclusion: str,
    path: PathText,
) -> None:
    """`model` is the one with the found features, whether or not it was kept."""
    cards = []
    backdrop = NOTHING
    if features:
        gallery = Gallery(run, model)
        backdrop = tag("g", gallery.renderer.backdrop(), id="backdrop")
        cards = [
            {
                "feature": feature,
                "sentence": sentence(gallery.positions.language, feature),
                "weights": list(weight_rows(feature, model)),
                "examples": gallery.examples(feature, tag("use", href="#backdrop")),
            }
            for feature in features
        ]
    page = PAGES.render(
        "discovery.html",
        run=run,
        game=model.game,
        conclusion=conclusion,
        cards=cards,
        backdrop=backdrop,
        verdict=verdict,
        movetime=movetime,
        chart=panel_address(lambda axes: draw_elo(axes, verdict.points)) if verdict else "",
        unit="log-odds" if model.link == "logistic" and model.scale == 1 else "the model's units",
    )
    write_file(path, page)
