import http.client
import json
import random
import re
import signal
import socket

import pytest
from pages import MODELS, SCRIPT, Page, quick_advice, script_run, short_name  # noqa: F401

import selfplay
from selfplay.play.open_games import MAX_MILLISECONDS, Defaults
from selfplay.play.opponents import Opponents
from selfplay.play.web import MOST_REQUEST_BYTES, application
from selfplay.search.engine import Engine
from selfplay.search.limit import Limit
from tests.support.processes import started

WEAK = Limit(depth=1)


class Visitor:
    """Sends what the page would send, with no socket."""

    def __init__(self, model, limit=WEAK, seed=1, **fields):
        self.client = application(Opponents(str(model)), Defaults(limit, seed=seed)).test_client()
        self.page_game = self.client.post("/games", json=fields).json
        self.address = f"/games/{self.page_game.get('id')}"

    def act(self, action, **fields):
        answer = self.client.post(f"{self.address}/{action}", json=fields).json
        self.page_game = answer if "board" in answer else self.page_game
        return answer

    def offered(self):
        return [one["data-spot"] for one in Page(self.page_game["board"]).of_class("offered")] + self.page_game[
            "choices"
        ]


@pytest.fixture
def searches(monkeypatch):
    """The model and the limit of each search. It is really made only to depth 1."""
    made, search = [], Engine.search

    def noted(engine, position, **limit):
        made.append((engine.model, limit))
        return search(engine, position, depth=1)

    monkeypatch.setattr(Engine, "search", noted)
    return made


@pytest.mark.parametrize("model", MODELS, ids=short_name)
def test_any_game_is_played_by_clicking_what_is_offered(model):
    visitor, chooser = Visitor(model), random.Random(1)
    for click in range(70):
        if visitor.page_game["turn"] == "over":
            break
        is_ours = visitor.page_game["turn"] == "yours"
        answer = visitor.act("pick", spot=chooser.choice(visitor.offered())) if is_ours else visitor.act("reply")
        assert "error" not in answer
        if click % 10 == 5 and answer["turn"] == "yours":
            assert re.search("Eval for you|Eval plays no part", visitor.act("outlook")["outlook"])
    assert len(re.findall("data-ply", visitor.page_game["moves"])) >= (2 if visitor.page_game["turn"] == "over" else 5)
    assert "error" not in visitor.act("undo")
    assert visitor.act("hint")["hinted"][0] in visitor.offered()


def test_an_illegal_move_gets_a_message_and_the_game_goes_on():
    visitor = Visitor("chess/textbook")
    assert "'e5' is not a legal move" in visitor.act("move", move="e5")["error"]
    assert "not a legal move" in visitor.act("pick", spot="e7")["error"]
    assert "no move of yours" in visitor.act("undo")["error"]
    assert "4P3" in visitor.act("move", move="e4")["position"]
    assert visitor.act("move", move="e5") == {"error": "It is not your turn."}
    assert visitor.act("reply")["turn"] == "yours"


def test_a_piece_in_hand_can_be_changed_or_put_back():
    visitor = Visitor("chess/textbook")
    pieces = visitor.offered()
    for spot, wanted in [("e2", ["e3", "e4"]), ("g1", ["f3", "h3"]), ("g1", pieces)]:
        visitor.act("pick", spot=spot)
        assert visitor.offered() == wanted


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"position": "nonsense"}, "Bad chess position"),
        ({"side": "3"}, "side"),
        ({"strength": "endless"}, "strength"),
        ({"generation": "-1"}, "is a number"),
        ({"generation": "1"}, "only a run's folder"),
        ({"position": 5}, "whose values are text"),
    ],
)
def test_a_bad_setting_is_explained(fields, message):
    assert message in Visitor("chess/textbook", **fields).page_game["error"]


@pytest.mark.parametrize("body", ["", "{", "[]", "[" * 20_000], ids=["empty", "cut", "list", "deep"])
def test_a_request_that_is_not_an_object_is_refused(body):
    response = Visitor("tic-tac-toe/textbook").client.post("/games", data=body, content_type="application/json")
    assert response.status_code == 400


@pytest.mark.parametrize("model", MODELS, ids=short_name)
def test_any_game_goes_on_after_a_restart_as_it_would_have(model):
    def go_on(visitor):
        for _ in range(5):
            is_ours = visitor.page_game["turn"] == "yours"
            visitor.act("pick", spot=visitor.offered()[0]) if is_ours else visitor.act("reply")
        return visitor.act("cancel") | {"id": "", "strengths": []}

    first = Visitor(model)
    before = go_on(first)
    second = Visitor(model, Limit(depth=2), seed=2, copy=first.page_game["id"])
    assert second.page_game | {"id": "", "strengths": []} == before
    assert go_on(second) == go_on(first)


def test_games_that_cannot_be_saved_are_kept_in_memory(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SELFPLAY_GAMES_DIR", str(tmp_path / "file" / "games"))
    visitor = Visitor("tic-tac-toe/textbook")
    visitor.act("move", move="b2")
    for _ in range(20):
        visitor.client.post("/games", json={})
    assert visitor.act("show")["position"] == "----X----"
    assert caplog.text.count("will not survive a restart") == 1


def test_a_game_that_cannot_be_resumed_is_not_replaced_in_silence(tmp_path):
    key = Visitor("tic-tac-toe/textbook").page_game["id"]
    assert "against tic-tac-toe/textbook" in Visitor("tic-tac-toe/zero", resume=key).page_game["lost"]
    (tmp_path / ".games" / f"{key}.json").write_text("{")
    visitor = Visitor("tic-tac-toe/textbook", resume=key)
    assert "damaged" in visitor.page_game["lost"]
    assert "no longer has this game" in visitor.client.post(f"/games/{key}/reply", json={}).json["error"]


def test_a_game_saved_in_the_first_format_is_resumed(tmp_path):
    (tmp_path / ".games").mkdir()
    (tmp_path / ".games" / f"{'0' * 16}.json").write_text(
        """{"format": "selfplay-game", "version": 1, "game": "tic-tac-toe", "position": null, "side": 1, "seed": 5,
        "opponent": {"name": "tic-tac-toe/textbook", "generation": null, "strength": "Deep", "limit": {"depth": 3}},
        "moves": ["b2"], "changes": 2}"""
    )
    resumed = Visitor("tic-tac-toe/textbook", resume="0" * 16).page_game
    assert (resumed["position"], resumed["status"]) == ("----X----", "Your move as O")
    assert resumed["opponent"]["strength"] == "Deep"


def test_a_request_that_is_sent_twice_acts_once():
    visitor = Visitor("chess/textbook")
    for _ in range(2):
        assert visitor.act("pick", spot="e2", version="1", picked="0")["picked"] == ["e2"]
    visitor.act("pick", spot="e4", version="1", picked="1")
    visitor.act("reply")
    assert visitor.act("undo", version="1", picked="0")["can_undo"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example"},
        {"Host": "localhost:81"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused(headers):
    visitor = Visitor("tic-tac-toe/textbook")
    for method, path in [("GET", "/"), ("GET", "/assets/play.js"), ("POST", "/games")]:
        assert visitor.client.open(path, method=method, json={}, headers=headers).status_code == 403
        with visitor.client.open(path, method=method, json={}, headers={"Origin": "http://localhost"}) as response:
            assert response.status_code == 200


def test_no_file_outside_the_assets_is_served(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    client, private = Visitor("tic-tac-toe/textbook").client, f"{tmp_path}/private.txt"
    for name in [
        "../pages.py",
        "%2e%2e/pages.py",
        "..%2ftemplates/play.html",
        private,
        "../" * 20 + private[1:],
        "%00",
    ]:
        assert client.get(f"/assets/{name}", follow_redirects=True).status_code == 404, name


def test_a_large_request_is_refused():
    visitor = Visitor("tic-tac-toe/textbook")
    assert visitor.client.post(f"{visitor.address}/move", json={"move": "x" * MOST_REQUEST_BYTES}).status_code == 413
    assert visitor.act("move", move="b2")["turn"] == "engine"


@pytest.mark.parametrize("limit", [Limit(depth=60), Limit(nodes=10**12), Limit(movetime=10**7)], ids=str)
def test_thinking_time_is_capped_whatever_the_limit(limit, searches):
    visitor = Visitor("tic-tac-toe/textbook", limit)
    strengths = re.search(r'name="strength">(.*?)</select>', visitor.client.get("/").text, re.DOTALL)[1]
    for strength in re.findall(r">([^<>]+)</option>", strengths):
        visitor.act("opponent", strength=strength)
        visitor.act("move", move="b2")
        visitor.act("reply")
        visitor.act("undo")
    assert [made["movetime"] for _, made in searches] == [MAX_MILLISECONDS] * 6
    assert (searches[-1][1]["depth"], searches[-1][1]["nodes"]) == (limit.depth, limit.nodes)


def test_nothing_that_the_page_receives_depends_on_the_hidden_cards():
    def received(others):
        visitor = Visitor("oh-hell/textbook", position=f"K84.9.2.AT/{others} TD 1,5,5")
        answers = [visitor.page_game, *map(visitor.act, ("outlook", "hint")), visitor.act("move", move="nonsense")]
        answers += [visitor.act("move", move="KS"), visitor.act("outlook"), visitor.act("undo")]
        return json.dumps(answers).replace(visitor.page_game["id"], "") + visitor.client.get("/").text

    assert received("T65.A.4.K7/92.J.AK3.2") == received("..AKQJ987./AQJ.KQ.6.3")


def test_through_a_whole_deal_no_card_is_named_before_it_is_played():
    visitor = Visitor("oh-hell/textbook", position="K84.9.2.AT/T65.A.4.K7/92.J.AK3.2 TD")
    hidden = {"TS", "6S", "5S", "AH", "4D", "KC", "7C", "9S", "2S", "JH", "AD", "KD", "3D", "2C"}
    while visitor.page_game["turn"] != "over":
        hidden -= set(visitor.page_game["position"].split()[-1].split(","))
        sent = json.dumps([visitor.page_game, visitor.act("outlook"), visitor.act("hint")], ensure_ascii=False)
        sent = re.sub("10(?=[♠♥♦♣])", "T", sent).translate(str.maketrans("♠♥♦♣", "SHDC"))
        assert not hidden & set(re.findall(r"\w+", sent))
        assert visitor.page_game["board"].count("#35589c") == len(hidden)  # the colour of a card's back
        visitor.act("pick", spot=visitor.offered()[0]) if visitor.page_game["turn"] == "yours" else visitor.act("reply")
    assert visitor.page_game["status"].startswith("Game over: You ")


def test_any_generation_of_a_run_can_be_faced_and_names_show_as_text(tmp_path, searches):
    run = script_run(tmp_path)
    visitor = Visitor(run.path, generation="1", side="2")
    visitor.act("reply")
    assert searches[-1][0].weights == run.model_of(1).weights != run.model.weights
    visitor.act("opponent", generation="0")
    visitor.act("hint")
    assert not searches[-1][0].vector.any()
    assert "generations 0 to 2" in visitor.act("opponent", generation="3")["error"]
    page = Page(visitor.client.get("/").text)
    assert SCRIPT in page.text
    assert [script.get("src") for script in page.all("script")] == ["/assets/play.js"]


def test_the_generation_menu_follows_the_run_and_names_the_one_that_plays(tmp_path):
    def train(generations):
        return selfplay.train("tic-tac-toe", out=tmp_path / "run", generations=generations, games=20, workers=1)

    visitor = Visitor(train(1).path)
    last = train(2).curve[-1]
    shown = visitor.act("show")
    assert [number for number, _ in shown["generations"]] == [2, 1, 0]
    assert shown["generations"][0][1].endswith(f"± {last.elo_error:.0f}")
    assert shown["opponent"]["generation"] == "1"
    limit = selfplay.match("tic-tac-toe/textbook", "tic-tac-toe/zero", games=2, workers=1).limit
    assert str(limit) in shown["rating"]
    assert "tic-tac-toe/textbook is the textbook model" in shown["rating"]


def test_the_command_serves_on_loopback_until_it_is_stopped():
    with started("play", "tic-tac-toe/textbook", "--web", "--side", "O") as process:
        port = int(re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())[1])
        connection = http.client.HTTPConnection("127.0.0.1", port)
        for headers, status in [({"Host": f"elsewhere.example:{port}"}, 403), ({}, 200)]:
            connection.request("GET", "/", headers=headers)
            response = connection.getresponse()
            page = Page(response.read().decode())
            assert response.status == status
        connection.close()
        assert {"value": "2", "selected": None} in page.all("option")
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == 130


def test_a_port_in_use_is_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "choose another --port" in cli("play", "chess/textbook", "--web", "--port", taken.getsockname()[1]).error
