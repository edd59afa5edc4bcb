"""The games that the page's server holds, one for each tab."""

import copy
import dataclasses
import secrets
import threading
from dataclasses import dataclass

from selfplay.evaluation.model import Model
from selfplay.play.human_game import HumanGame
from selfplay.play.opponents import Opponents
from selfplay.play.page_game import PageGame
from selfplay.play.saved_games import Opponent, SavedGame, SavedGames
from selfplay.search.engine import DEFAULT_NODES
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError, quoted, unknown

MAX_MILLISECONDS = 5000  # of thought for one move, whatever limit is asked for
_MAX_IN_MEMORY = 16  # Any other game is read from its file when it is next wanted.
_USUAL = "Strong: 200,000 positions"
_STRENGTHS = {
    "Weakest: one move ahead": Limit(depth=1),
    "Easy: 1,000 positions": Limit(nodes=1000),
    "Medium: 20,000 positions": Limit(nodes=20_000),
    _USUAL: Limit(nodes=DEFAULT_NODES),
    "Strongest: 5 seconds": Limit(movetime=MAX_MILLISECONDS),
}


@dataclass(frozen=True)
class Defaults:
    """What the command line asked for. The page can change all but the seed."""

    limit: Limit | None = None
    generation: int | None = None
    seat: int | None = None
    position: str | None = None
    seed: int | None = None


class OpenGames:
    def __init__(self, opponents: Opponents, defaults: Defaults) -> None:
        self.opponents = opponents
        self.defaults = defaults
        given = {f"As given: {defaults.limit}": defaults.limit} if defaults.limit else {}
        self.strengths = _STRENGTHS | given
        self.strength = next(iter(given), _USUAL)
        self._saved = SavedGames()
        self._games: dict[str, PageGame] = {}
        self._lock = threading.RLock()

    def opponent(self, strength: str, generation: str) -> tuple[Opponent, Model]:
        """The opponent that the page names. Empty text stands for the default."""
        strength = strength or self.strength
        if strength not in self.strengths:
            raise SelfplayError(unknown("strength", strength, self.strengths))
        if generation and not (generation.isdecimal() and len(generation) < 10):
            raise SelfplayError(f"a generation is a number, not {quoted(generation)}")
        number = int(generation) if generation else self.defaults.generation
        number = self.opponents.latest() if number is None else number
        limit = self.strengths[strength]
        movetime = MAX_MILLISECONDS if limit.movetime is None else min(limit.movetime, MAX_MILLISECONDS)
        opponent = Opponent(self.opponents.name, number, strength, dataclasses.replace(limit, movetime=movetime))
        return opponent, self.opponents.model(number)

    def start(self, opponent: Opponent, model: Model, position: str | None, side: int | None) -> str:
        """Starts a game, and gives its key."""
        human_game = HumanGame(model, opponent.limit, position, side, self.defaults.seed)
        saved = SavedGame(
            game=model.game.name,
            opponent=opponent,
            position=position,
            side=side,
            seed=human_game.seed,
            moves=human_game.moves,
            changes=1,
        )
        return self._add(PageGame(human_game, saved))

    def copy(self, key: str) -> str:
        """Copies a game, and gives the copy's key. A page that loads takes a copy, so that no two tabs share a game."""
        return self._add(self._restored(copy.copy(self.game(key).saved)))

    def game(self, key: str) -> PageGame:
        with self._lock:
            self._games[key] = self._games.pop(key) if key in self._games else self._restored(self._saved.read(key))
            for old in list(self._games)[:-_MAX_IN_MEMORY]:
                del self._games[old]
            return self._games[key]

    def save(self, key: str, page_game: PageGame) -> None:
        self._saved.write(key, page_game.saved)

    def _add(self, page_game: PageGame) -> str:
        key = secrets.token_hex(8)
        self._saved.drop_oldest()
        self.save(key, page_game)
        with self._lock:
            self._games[key] = page_game
        return key

    def _restored(self, saved: SavedGame) -> PageGame:
        """The game keeps its strength, even one that this server's command did not ask for."""
        old = saved.opponent
        if (saved.game, old.name) != (self.opponents.game.name, self.opponents.name):
            raise SelfplayError(f"it is a game against {old.name}; serve that again to go on with it")
        if saved.side not in (None, *range(self.opponents.game.players)):
            raise SelfplayError("its file is damaged: there is no such side")
        self.strengths = self.strengths | {old.strength: self.strengths.get(old.strength, old.limit)}
        saved.opponent, model = self.opponent(old.strength, "" if old.generation is None else str(old.generation))
        return PageGame(
            HumanGame(model, saved.opponent.limit, saved.position, saved.side, saved.seed, saved.moves), saved
        )
