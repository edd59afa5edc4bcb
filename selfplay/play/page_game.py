"""A game in progress as the page shows it, with a move put together from clicks."""

from typing import Any

from selfplay.drawing.narration import by_turn, last_path
from selfplay.drawing.pages import Pages
from selfplay.drawing.renderer import Marks, Path
from selfplay.play import entry
from selfplay.play.human_game import HumanGame
from selfplay.storage.errors import SelfplayError

PAGES = Pages(__file__)


class PageGame:
    def __init__(self, human_game: HumanGame) -> None:
        self.human_game = human_game
        self._version = 0  # It changes whenever the engine's outlook may have.
        self.reset()

    def reset(self) -> None:
        """Drops the half-made move and lists the legal ones. Call it after any change to the game."""
        human_game = self.human_game
        self._version += 1
        self._picked: Path = ()
        self._ways = human_game.renderer.ways(human_game.seen) if human_game.is_persons_turn else {}

    def pick(self, spot: str) -> None:
        """Adds a click to the move, and plays it once it is whole. A piece in hand may be put back, or changed."""
        self.human_game.check_persons_turn()
        picked = self._picked
        is_holding = len(self._picked) % 2 == 1
        if spot in self._offered(picked):
            self._picked = (*picked, spot)
        elif picked[-1:] == (spot,) and is_holding:
            self._picked = picked[:-1]
        elif is_holding and spot in self._offered(picked[:-1]):
            self._picked = (*picked[:-1], spot)
        else:
            raise SelfplayError("that is not a legal move; the legal ones are marked")
        if self._picked in self._ways:
            self.human_game.play(self._ways[self._picked])
            self.reset()

    def type_move(self, text: str) -> None:
        self.human_game.check_persons_turn()
        self.human_game.play(entry.read_move(self.human_game.seen, self.human_game.renderer, text))
        self.reset()

    def reply(self) -> None:
        self.human_game.reply()
        self.reset()

    def undo(self) -> None:
        """Cancels a half-made move if there is one, and otherwise takes back a whole move."""
        if self._picked:
            self._picked = ()
        else:
            self.human_game.undo()
            self.reset()

    def hint(self) -> dict[str, Any]:
        human_game = self.human_game
        self._picked = ()
        outlook = human_game.outlook()
        return self.describe(f"Try {outlook.line[0]}.", human_game.renderer.path(human_game.seen, outlook.move))

    def outlook(self) -> str:
        human_game = self.human_game
        outlook = human_game.outlook() if human_game.is_persons_turn else None
        return PAGES.render("outlook.html", outlook=outlook, hides=human_game.game.observe is not None)

    def _offered(self, picked: Path) -> list[str]:
        return list(dict.fromkeys(path[len(picked)] for path in self._ways if path[: len(picked)] == picked))

    def describe(self, message: str = "", hinted: Path = ()) -> dict[str, Any]:
        """All that the page is ever told of the game. It comes from the person's view alone."""
        human_game = self.human_game
        renderer = human_game.renderer
        seen = human_game.seen
        offered = self._offered(self._picked)
        last = () if self._picked else last_path(human_game.steps)
        on_board = renderer.spots(seen, self._picked)
        seats = renderer.seat_names
        whose = human_game.status.replace("Your move", f"Your move as {seats[human_game.seat]}")
        return {
            "version": self._version,
            "turn": "over" if human_game.is_over else "yours" if human_game.is_persons_turn else "engine",
            "status": whose,
            "board": renderer.picture(seen, Marks(last, self._picked, hinted, offered)),
            "choices": [spot for spot in offered if spot not in on_board],
            "hinted": hinted,
            "moves": PAGES.render("moves.html", turns=by_turn(human_game.steps), seats=seats),
            "position": str(seen),
            "can_undo": bool(self._picked) or human_game.can_undo,
            "message": message,
        }
