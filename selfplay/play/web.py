"""The server behind `selfplay play --web`. It listens on loopback only, and answers only its own page."""

import dataclasses
import secrets
import socket
import threading
from dataclasses import dataclass
from typing import Any

import flask
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from selfplay.drawing.renderers import renderer_of
from selfplay.evaluation.model import Model
from selfplay.play.entry import read_seat
from selfplay.play.human_game import HumanGame
from selfplay.play.opponents import Opponents
from selfplay.play.page_game import PAGES, PageGame
from selfplay.search.engine import DEFAULT_NODES
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.limits import whole_number

HOST = "127.0.0.1"
MOST_MILLISECONDS = 5000  # of thought for one move, whatever limit is asked for
MOST_REQUEST_BYTES = 32 * 1024
_MOST_GAMES = 16  # The one that has waited longest is forgotten.
_USUAL = "Strong: 200,000 positions"
_STRENGTHS = {
    "Weakest: one move ahead": Limit(depth=1),
    "Easy: 1,000 positions": Limit(nodes=1000),
    "Medium: 20,000 positions": Limit(nodes=20_000),
    _USUAL: Limit(nodes=DEFAULT_NODES),
    "Strongest: 5 seconds": Limit(movetime=MOST_MILLISECONDS),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Answer = dict[str, Any]


@dataclass(frozen=True)
class Defaults:
    """What the command line asked for. The page can change all but the seed."""

    limit: Limit | None = None
    generation: int | None = None
    seat: int | None = None
    position: str | None = None
    seed: int | None = None


class _OpenGames:
    """The games in progress, one for each tab."""

    def __init__(self, opponents: Opponents, defaults: Defaults) -> None:
        self.opponents = opponents
        self.defaults = defaults
        given = {f"As given: {defaults.limit}": defaults.limit} if defaults.limit else {}
        self.strengths = _STRENGTHS | given
        self.strength = next(iter(given), _USUAL)
        self.games: dict[str, PageGame] = {}
        self.chosen: dict[str, dict[str, str]] = {}  # each game's opponent, as the page named it
        self.lock = threading.Lock()  # One request at a time, so that all the tabs together use one core.

    def page(self) -> str:
        opponents = self.opponents
        game = self.opponents.game
        return PAGES.render(
            "play.html",
            game=game,
            name=opponents.name,
            strengths=self.strengths,
            strength=self.strength,
            generations=opponents.generations(),
            generation=self.defaults.generation,
            seats=renderer_of(game).seat_names,
            has_position=bool(self.defaults.position),
            seat=self.defaults.seat,
        )

    def start(self) -> Answer:
        with self.lock:
            if (key := _field("resume")) not in self.games:
                seat = read_seat(self.opponents.game, _field("side"))
                seed = self.defaults.seed
                text = _field("position").strip() or self.defaults.position
                human_game = HumanGame(*self._opponent(), text, seat, seed)
                key = secrets.token_hex(8)
                self.games[key] = PageGame(human_game)
                self._note_opponent(key)
            for old in list(self.games)[:-_MOST_GAMES]:
                del self.games[old], self.chosen[old]
            return self.games[key].describe() | {"id": key, "opponent": self.chosen[key]}

    def act(self, key: str, action: str) -> Answer:
        with self.lock:
            if key not in self.games:
                flask.abort(404, "The server no longer has this game. Start a new one.")
            page_game = self.games[key] = self.games.pop(key)
            if action == "outlook":
                return {"outlook": page_game.outlook()}
            if action == "hint":
                return page_game.hint() | {"id": key}
            self._change(key, page_game, action)
            return page_game.describe() | {"id": key}

    def _change(self, key: str, page_game: PageGame, action: str) -> None:
        match action:
            case "pick":
                page_game.pick(_field("spot"))
            case "move":
                page_game.type_move(_field("move"))
            case "reply":
                page_game.reply()
            case "undo":
                page_game.undo()
            case "opponent":
                page_game.human_game.face(*self._opponent())
                page_game.reset()
                self._note_opponent(key)
            case _:
                flask.abort(404)

    def _opponent(self) -> tuple[Model, Limit]:
        strength = _field("strength") or self.strength
        generation = _field("generation")
        if strength not in self.strengths:
            raise SelfplayError(unknown("strength", strength, self.strengths))
        if generation and not (generation.isdecimal() and len(generation) < 10):
            raise SelfplayError(f"a generation is a number, not {quoted(generation)}")
        model = self.opponents.model(int(generation) if generation else self.defaults.generation)
        return model, _capped(self.strengths[strength])

    def _note_opponent(self, key: str) -> None:
        self.chosen[key] = {name: _field(name) for name in ("strength", "generation")}


def _capped(limit: Limit) -> Limit:
    asked = MOST_MILLISECONDS if limit.movetime is None else limit.movetime
    return dataclasses.replace(limit, movetime=min(asked, MOST_MILLISECONDS))


def _field(name: str) -> str:
    try:
        body = flask.request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict) or not isinstance(value := body.get(name, ""), str):
        flask.abort(400, "The request must be a JSON object whose values are text.")
    return value


def _asset(name: str) -> flask.Response:
    return flask.send_file(PAGES.assets.get(name) or flask.abort(404))


def _check_host_and_origin() -> None:
    """Any site that the person visits can send a request here, and can point a name of its own at this address."""
    request = flask.request
    own = {f"{name}:{request.environ['SERVER_PORT']}".removesuffix(":80") for name in (HOST, "localhost")}
    host = request.headers.get("Host", "")
    if host not in own or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        flask.abort(403, "This server answers only its own page.")


def _add_headers(response: flask.Response) -> flask.Response:
    response.headers.update(_HEADERS)
    return response


def _explain_mistake(error: SelfplayError) -> Answer:
    """An illegal move or a bad position is an ordinary answer, and the game goes on."""
    text = str(error)
    return {"error": text[:1].upper() + text[1:] + "." * (not text.endswith("?"))}


def _explain_refusal(error: HTTPException) -> tuple[Answer, int]:
    return {"error": error.description}, error.code or 500


def application(opponents: Opponents, defaults: Defaults) -> flask.Flask:
    open_games = _OpenGames(opponents, defaults)
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MOST_REQUEST_BYTES
    app.before_request(_check_host_and_origin)
    app.after_request(_add_headers)
    app.register_error_handler(SelfplayError, _explain_mistake)
    app.register_error_handler(HTTPException, _explain_refusal)
    app.get("/")(open_games.page)
    app.get("/assets/<name>")(_asset)
    app.post("/games")(open_games.start)
    app.post("/games/<key>/<action>")(open_games.act)
    return app


class _QuietHandler(WSGIRequestHandler):
    timeout = 30  # seconds for which a request that has stalled may hold the others up

    def log(self, type: str, message: str, *args: Any) -> None:
        """A line for each click would bury the address that the person needs."""


def open_server(app: flask.Flask, port: int) -> BaseWSGIServer:
    """Port 0 takes any that is free. The socket is bound here, since Werkzeug would exit if that failed."""
    try:
        listener = socket.create_server((HOST, whole_number("the port", port, 0, 65_535)))
    except OSError as error:
        raise SelfplayError(f"cannot listen on port {port}: {error.strerror}; choose another --port") from None
    with listener:
        return make_server(HOST, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno())
