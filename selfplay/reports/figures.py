"""What all our plots share. They use Matplotlib without pyplot, so they need no screen and touch no global state."""

import base64
import io
from collections.abc import Callable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, atomic_file
from selfplay.storage.outputs import check_target

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")  # Okabe and Ito's, for any eyes
_FORMATS = ("png", "svg", "pdf")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def literal(text: str) -> str:
    """A user's text, which Matplotlib must take neither for mathematics nor for a label to hide."""
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


def tidy(axes: Axes, title: str, x_label: str = "") -> None:
    axes.set_title(literal(title), loc="left", fontsize=11, fontweight="bold")
    axes.set_xlabel(x_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)


def picture_format(path: PathText) -> str:
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise SelfplayError("a picture's name must end in .png, .svg or .pdf", path)
    return kind


def save_figure(figure: Figure, path: PathText) -> None:
    kind = picture_format(path)
    check_target(path)
    with atomic_file(path) as file:
        figure.savefig(file, format=kind, dpi=110)


def panel_address(draw: Callable[[Axes], None]) -> str:
    """One chart as a `data:` address, for an <img> that needs no file and no font."""
    figure = Figure(figsize=(5.2, 3.5))
    picture = io.BytesIO()
    draw(figure.add_axes((0.14, 0.14, 0.81, 0.76)))
    figure.savefig(picture, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
