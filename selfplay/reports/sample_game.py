"""A game that a model plays against itself, drawn move by move."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from selfplay.arena.openings import Book
from selfplay.drawing.narration import Step, by_turn, expectation, last_path, status, step_to
from selfplay.drawing.renderer import Marks, Path, Renderer
from selfplay.drawing.renderers import renderer_of
from selfplay.drawing.svg import Box, drawing, tag
from selfplay.drawing.term_table import TermTable, term_table
from selfplay.evaluation.model import Model
from selfplay.reports.figures import colour
from selfplay.rules.position import Position
from selfplay.search.explanation import explain
from selfplay.search.limit import Limit
from selfplay.training.self_play import SelfPlay

_CANDIDATES = 4
_MOST_FRAMES = 240
_TERMS = 5
_GRAPH = Box(0, 0, 600, 110)


@dataclass(frozen=True)
class Frame:
    ply: int
    picture: Markup
    status: str
    summary: str
    viewer: str  # the seat that the figures are for
    expected: str  # by the search; empty where there was none
    terms: TermTable | None  # None at the end
    strategy: dict[str, float]  # in place of those two, if the model holds one


@dataclass(frozen=True)
class SampleGame:
    limit: Limit | None  # None for a mixed strategy, which does not search
    random_plies: int
    backdrop: Markup
    legend: Markup
    frames: list[Frame]
    turns: list[list[Step]]
    seats: list[str]
    graph: Markup
    graphed: dict[str, str]  # each line's seat and colour
    is_cut_short: bool


def sample_game(model: Model, backdrop_id: str) -> SampleGame:
    """The shortest of a few games that somebody won, unless all are drawn."""
    game = model.game
    recipe = model.game.recipe
    renderer = renderer_of(model.game)
    limit = Limit(depth=recipe.depth) if recipe.depth else Limit(nodes=recipe.match_nodes)
    plan = SelfPlay(
        book=Book.read(game, None), limit=limit, opening_plies=min(recipe.match_opening_plies, 2), extra_plies=0
    )
    played = plan.play(model, _CANDIDATES)
    index = min(range(len(played)), key=lambda at: (not played.payoffs[at].any(), played.lengths[at]))
    line = played.last_position(game, index).history()
    steps = [step_to(position, renderer) for position in line[1:]]
    wanted = [one for one in line if one.mover is not None or one is line[-1]]
    shown = wanted[:_MOST_FRAMES]
    values = np.vstack([played.values[played.plies_of(index)], np.full(game.players, np.nan)]).astype(float)
    expected = (1 + values) / 2 if model.link == "logistic" else values
    seats = renderer.seat_names
    graphed = seats[:1] if game.is_duel else seats
    reference = tag("use", href=f"#{backdrop_id}")
    return SampleGame(
        limit=None if model.is_strategy else limit,
        random_plies=int(played.openings[index]),
        backdrop=tag("g", renderer.backdrop(), id=backdrop_id),
        legend=renderer.legend(),
        frames=[
            _frame(model, renderer, one, last_path(steps[: one.plies]), expected[one.plies], reference) for one in shown
        ],
        turns=by_turn(steps[: shown[-1].plies]),
        seats=seats,
        graph=_graph(values[[one.plies for one in shown], : len(graphed)], model),
        graphed={name: colour(seat) for seat, name in enumerate(graphed)},
        is_cut_short=len(shown) < len(wanted),
    )


def _frame(
    model: Model, renderer: Renderer, position: Position, last: Path, expected: NDArray[np.float64], backdrop: Markup
) -> Frame:
    """In a duel the figures are always the first seat's, so that they do not change sign with each move."""
    viewer = 0 if model.game.is_duel else position.facts.turn
    has_terms = position.result is None and not model.is_strategy
    return Frame(
        ply=position.plies,
        picture=renderer.picture(position, Marks(last=last), backdrop),
        status=status(position, renderer),
        summary=renderer.summary(position),
        viewer=renderer.seat_name(viewer),
        expected="" if np.isnan(expected[viewer]) else expectation(expected[viewer], model.link),
        terms=term_table(model, explain(model, position, viewer).terms, _TERMS) if has_terms else None,
        strategy=model.strategy(position) if model.is_strategy else {},
    )


def _graph(values: NDArray[np.float64], model: Model) -> Markup:
    """What the search expected for each seat, frame by frame, about a line for a level game."""
    reach = 1.0 if model.link == "logistic" else float(np.abs(np.nan_to_num(values)).max()) or 1.0
    lowest = -reach if model.game.is_duel or (values < 0).any() else 0.0
    across = np.linspace(0, _GRAPH.width, len(values))

    def height(value: float) -> float:
        return 5 + (_GRAPH.height - 10) * (reach - value) / (reach - lowest)

    lines = [tag("path", d=f"M0 {height(0):g}H{_GRAPH.width}", stroke="#b9b4a7", stroke_dasharray="4 4")]
    for seat, column in enumerate(values.T):
        points = " ".join(f"{x:.1f},{height(value):.1f}" for x, value in zip(across, column) if not np.isnan(value))
        lines.append(tag("polyline", points=points, fill="none", stroke=colour(seat), stroke_width=2.5))
    cursor = tag("path", d=f"M0 0V{_GRAPH.height}", stroke="#22252a", stroke_width=2, class_="cursor")
    about = "The expected result through the game"
    return drawing(_GRAPH.width, _GRAPH.height, *lines, cursor, class_="graph", role="img", aria_label=about)
