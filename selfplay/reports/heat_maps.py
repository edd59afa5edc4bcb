"""A model's weights on the game's own board, as a picture for a file."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from selfplay.drawing.grid import GridRenderer
from selfplay.drawing.pages import signed
from selfplay.evaluation.model import Model
from selfplay.reports.board_weights import BLANK, BoardWeights, board_weights, shade
from selfplay.reports.figures import literal
from selfplay.storage.errors import SelfplayError

_MOST_ACROSS = 4
_INCHES = 3.4


def heat_maps_figure(model: Model, is_seen: NDArray[np.bool_] | None = None) -> Figure:
    boards = board_weights(model, is_seen)
    if not boards:
        raise SelfplayError(f"{model.name} has no term with a weight for each square, so there is nothing to draw")
    across = min(len(boards), _MOST_ACROSS)
    down = -(-len(boards) // across)
    figure = Figure(figsize=(max(_INCHES * across, 5), (_INCHES + 0.2) * down + 0.4), layout="constrained")
    figure.suptitle(
        literal(f"{model.name}: blue is good, red is bad, grey was never seen"), fontweight="bold", fontsize=11
    )
    for index, board in enumerate(boards):
        draw_board(figure.add_subplot(down, across, index + 1), board)
    return figure


def draw_board(axes: Axes, board: BoardWeights) -> None:
    renderer = board.renderer
    places = board.renderer.places()
    for name, box in places.items():
        weight = board.weights.get(name)
        fill, ink = (BLANK, "black") if weight is None else shade(weight, board.reach)
        number = "" if weight is None else signed(weight, board.reach)
        text = number if isinstance(renderer, GridRenderer) else f"{name}\n\n{number}"
        size = min(50 * box.width / renderer.width + 1, 10)
        axes.add_patch(Rectangle((box.x, box.y), box.width, box.height, facecolor=fill, edgecolor="white"))
        axes.text(*box.centre, text, color=ink, fontsize=size, ha="center", va="center", in_layout=False)
    margin = 0 if isinstance(renderer, GridRenderer) else 0.08  # Boards with no coordinates would run together.
    axes.set(aspect="equal", frame_on=False, xticks=[], yticks=[], xmargin=margin, ymargin=0, yinverted=True)
    axes.autoscale_view()
    if isinstance(renderer, GridRenderer):
        grid = renderer.grid
        axes.set_xticks([box.centre[0] for box in renderer.boxes[: grid.width]], list(grid.letters[: grid.width]))
        axes.set_yticks([box.centre[1] for box in renderer.boxes[:: grid.width]], map(str, range(1, grid.height + 1)))
        axes.tick_params(length=0, labelsize=8)
    axes.set_title(literal(", ".join(filter(None, [board.term, board.detail]))), fontsize=10)
