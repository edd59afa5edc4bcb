"""The server behind `selfplay play --web`. It listens on loopback only, and answers only its own page."""

import socket
from collections.abc import Callable
from typing import Any

import flask
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from selfplay.drawing.renderers import renderer_of
from selfplay.play.entry import read_seat
from selfplay.play.open_games import Defaults, OpenGames
from selfplay.play.opponents import Opponents
from selfplay.play.outlook import outlook_html
from selfplay.play.page_game import PAGES, PageGame
from selfplay.storage.errors import SelfplayError
from selfplay.storage.limits import whole_number

HOST = "127.0.0.1"
MOST_REQUEST_BYTES = 32 * 1024
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Answer = dict[str, Any]


class _Routes:
    def __init__(self, opponents: Opponents, defaults: Defaults) -> None:
        self.opponents = opponents
        self.defaults = defaults
        self.games = OpenGames(opponents, defaults)

    def page(self) -> str:
        return PAGES.render(
            "play.html",
            game=self.opponents.game,
            name=self.opponents.name,
            strengths=self.games.strengths,
            strength=self.games.strength,
            seats=renderer_of(self.opponents.game).seat_names,
            defaults=self.defaults,
            **self.opponents.generations(),
        )

    def start(self) -> Answer:
        """Starts a game, or resumes one: `resume` gives the game itself, and `copy` a copy of it."""
        lost = ""
        if key := _field("copy") or _field("resume"):
            try:
                return self._describe(self.games.copy(key) if _field("copy") else key)
            except SelfplayError as error:
                lost = f"This is a new game. The last one cannot be resumed: {error}."
        # A page may remember choices that this server does not offer.
        choices = ("", "") if lost and _field("copy") else (_field("strength"), _field("generation"))
        side = read_seat(self.opponents.game, _field("side"))
        position = _field("position").strip() or self.defaults.position
        return self._describe(self.games.start(*self.games.opponent(*choices), position, side)) | {"lost": lost}

    def act(self, key: str, action: str) -> Answer:
        """An action is dropped if the `version` or `picked` that it gives has changed: it was for another board."""
        try:
            page_game = self.games.game(key)
        except SelfplayError as error:
            flask.abort(404, f"The server no longer has this game: {error}.")
        if action == "outlook":
            return _outlook(page_game)
        with page_game.lock:
            version = page_game.version
            if _field("version") in ("", str(version)) and _field("picked") in ("", str(len(page_game.picked))):
                self._change(page_game, action)
            if page_game.version != version:
                self.games.save(key, page_game)
        return self._describe(key)

    def _change(self, page_game: PageGame, action: str) -> None:
        actions: dict[str, Callable[[], None]] = {
            "pick": lambda: page_game.pick(_field("spot")),
            "grab": lambda: page_game.grab(_field("spot")),
            "move": lambda: page_game.type_move(_field("move")),
            "opponent": lambda: page_game.face(*self.games.opponent(_field("strength"), _field("generation"))),
            "cancel": page_game.cancel,
            "reply": page_game.reply,
            "undo": page_game.undo,
            "hint": page_game.hint,
            "show": lambda: None,
        }
        if action not in actions:
            flask.abort(404)
        actions[action]()

    def _describe(self, key: str) -> Answer:
        page_game = self.games.game(key)
        with page_game.lock:
            described = page_game.describe()
        return described | {"id": key, "strengths": list(self.games.strengths)} | self.menus()

    def menus(self) -> Answer:
        return {"name": self.opponents.name} | self.opponents.generations()


def _outlook(page_game: PageGame) -> Answer:
    """The game is not locked while the engine thinks, or compiles, so the person can move meanwhile."""
    human_game = page_game.human_game
    with page_game.lock:
        version = page_game.version
        advice = human_game.advice() if human_game.is_persons_turn else None
    return {"outlook": outlook_html(advice, human_game.renderer), "version": version}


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
    routes = _Routes(opponents, defaults)
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MOST_REQUEST_BYTES
    app.before_request(_check_host_and_origin)
    app.after_request(_add_headers)
    app.register_error_handler(SelfplayError, _explain_mistake)
    app.register_error_handler(HTTPException, _explain_refusal)
    app.get("/")(routes.page)
    app.get("/assets/<name>")(_asset)
    app.get("/generations")(routes.menus)
    app.post("/games")(routes.start)
    app.post("/games/<key>/<action>")(routes.act)
    return app


class _QuietHandler(WSGIRequestHandler):
    timeout = 30  # seconds for which a request that has stalled is waited for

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
