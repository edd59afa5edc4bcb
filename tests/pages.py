"""What the tests of the report, of play and of the notebook share."""

from html.parser import HTMLParser
from pathlib import Path

import pytest

import selfplay
from selfplay.rules.loader import built_in_games
from selfplay.search.limit import Limit

EXAMPLES = Path(__file__).parents[1] / "examples"
OWN_GAMES = [str(EXAMPLES / f"{name}.py") for name in ("connect_four", "pig", "battleships")]
MODELS = [f"{game}/textbook" for game in built_in_games()] + [f"{game}/zero" for game in OWN_GAMES]
SCRIPT = "<script>alert(1)</script>"
_SCRIPT_FEATURES = f"""
@features(corners=table([{SCRIPT!r}]), **{{{SCRIPT!r}: COUNT}})
def count(us, them, f):
    f.corners[0] += len(us.marks & Squares(0b101000101))
"""


def short_name(model):
    return Path(model).parent.stem


@pytest.fixture(autouse=True)
def quick_advice(monkeypatch):
    """It also keeps the clock out of hints."""
    monkeypatch.setattr("selfplay.play.advice._LIMIT", Limit(nodes=2000))


def script_run(parent):
    """A run in which the folder, a term and a table's entry are all named SCRIPT, and so is the model."""
    parent.mkdir(exist_ok=True)
    features = parent / "<img src=x onerror=alert(1)>.py"
    features.write_text(_SCRIPT_FEATURES)
    return selfplay.train("tic-tac-toe", out=parent / SCRIPT, features=[features], generations=2, games=40, workers=1)


class Page(HTMLParser):
    """HTML as a browser would read it."""

    def __init__(self, html):
        super().__init__()
        self.elements, self._texts = [], []
        self.feed(html)
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self._texts.append(" " * (tag != "wbr"))

    def handle_data(self, data):
        if self.cdata_elem is None:  # neither a script nor a style
            self._texts.append(data)

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]

    def of_class(self, name):
        return [attributes for _, attributes in self.elements if name in attributes.get("class", "").split()]
