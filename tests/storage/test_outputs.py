"""No command writes over what it reads; and one progress callback serves them all."""

import os
import shutil
from pathlib import Path

import pytest

import selfplay
from selfplay.storage.outputs import check_target

TESTS = Path(__file__).parents[1]
BOOK = TESTS / "inputs" / "rare_feature.book"


@pytest.fixture
def files(cli):
    shutil.copytree(TESTS / "stored/runs/chess-book", "run")
    shutil.copy(TESTS / "inputs/zero_castling.pgn", "book.pgn")
    shutil.copy(BOOK, "data.book")
    for name in ("m.json", "m.png"):
        selfplay.load("chess/textbook").save(name)
    for name in ("f.py", "helper.py", "m.0123456789ab.tables", "weights.csv", "tree.svg"):
        Path(name).write_text("kept")
    Path("run/report.html").write_text("kept")
    Path("link.pgn").symlink_to("book.pgn")
    Path("link.json").symlink_to("helper.py")
    os.link("m.json", "hard.json")
    return lambda: {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "match m.json random --book book.pgn --pgn book.pgn",
        "match m.json random --book link.pgn --pgn run/../book.pgn",
        "match m.json random --pgn m.json",
        "match random m.json --records hard.json",
        "match run random --pgn run/model.json",
        "match run/model.json random --pgn run/generations/0001/00000.games",
        "match m.json random --pgn m.0123456789ab.tables",
        "fit chess run --out run/run.json",
        "fit chess run --out run/model.json",
        "fit chess data.book --features material,f.py --out f.py",
        "fit chess data.book --features f.py --out helper.py",
        "fit chess data.book --features f.py --out link.json",
        "export run --format pgn --out run/generations/0002/model.json",
        "export m.json --format csv --out m.json",
        "import chess weights.csv --out weights.csv",
        "plot m.png --out m.png",
        "tree tree.svg --out tree.svg",
        "tournament m.json random --book book.pgn --pgn book.pgn",
        "tournament m.png random --plot m.png",
        "train chess --init run --out run",
        "discover chess --base run/model.json --out run",
        "balance chess --out run",
        "try pawns --base run --out run",
    ],
)
def test_an_input_is_never_an_output(cli, files, command):
    before = files()
    assert "choose another name" in cli(*command.split()).error
    assert files() == before


def test_nor_is_it_from_python(files):
    before = files()
    model = selfplay.load("m.json")
    for write in (
        lambda: selfplay.match(model, "random", pgn="m.json"),
        lambda: selfplay.export(model, "m.json", format="csv"),
        lambda: selfplay.export(selfplay.Run("run"), "run/model.json", format="c"),
        lambda: model.save("f.py"),
        lambda: check_target("weights.csv", inputs=["uci:engine --net=weights.csv"]),
        lambda: check_target("weights.csv", inputs=[{"EvalFile": "weights.csv"}]),
    ):
        with pytest.raises(selfplay.SelfplayError, match="choose another name"):
            write()
    assert files() == before


def test_a_model_may_be_refitted_in_place_and_beside_its_run(cli, files):
    assert cli("fit", "chess", "data.book", "--init", "m.json", "--out", "m.json").code == 0
    assert cli("fit", "chess", "run", "--out", "run/refitted.json").code == 0


@pytest.mark.parametrize(
    ("work", "released_field"),
    [
        (lambda **given: selfplay.fit("chess", BOOK, features="material", **given), "used"),
        (lambda **given: selfplay.match("tic-tac-toe/textbook", "random", games=4, depth=1, **given), "wins"),
        (lambda **given: selfplay.trial("lines", base="tic-tac-toe/zero", minutes=0.001, **given), "fraction"),
    ],
)
def test_one_progress_callback_serves_everywhere(cli, work, released_field):
    pairs, objects = [], []
    work(progress=lambda fraction, text: pairs.append((fraction, text)))
    work(progress=objects.append)
    assert pairs
    assert all(0 <= fraction <= 1 and text.strip() for fraction, text in pairs)
    assert hasattr(objects[0], released_field)
