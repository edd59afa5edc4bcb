"""A game in progress as the page shows it."""

import threading
from typing import Any

from selfplay.drawing.narration import by_turn, in_sentences, last_path
from selfplay.drawing.pages import Pages
from selfplay.drawing.renderer import Marks, Path
from selfplay.evaluation.model import Model
from selfplay.play import entry
from selfplay.play.clicks import Clicks
from selfplay.play.human_game import HumanGame
from selfplay.play.saved_games import Opponent, SavedGame

PAGES = Pages(__file__)
_MAX_NEWS = 12  # steps


class PageGame:
    def __init__(self, human_game: HumanGame, saved: SavedGame) -> None:
        self.human_game = human_game
        self.saved = saved  # kept up to date
        self.lock = threading.Lock()
        self._clicks = Clicks(human_game.seen, human_game.renderer, human_game.is_persons_turn)
        self._is_hinted = False

    @property
    def version(self) -> int:
        """It changes whenever the engine's advice may have."""
        return self.saved.changes

    @property
    def picked(self) -> Path:
        return self._clicks.picked

    def _note_change(self) -> None:
        human_game = self.human_game
        self.saved.changes += 1
        self.saved.moves = human_game.moves
        self._clicks = Clicks(human_game.seen, human_game.renderer, human_game.is_persons_turn)
        self._is_hinted = False

    def pick(self, spot: str) -> None:
        self.human_game.check_persons_turn()
        if (move := self._clicks.pick(spot)) is not None:
            self.human_game.play(move)
            self._note_change()

    def grab(self, spot: str) -> None:
        self._clicks.grab(spot)

    def cancel(self) -> None:
        """Drops a half-made move."""
        self._clicks.picked = ()

    def type_move(self, text: str) -> None:
        self.human_game.check_persons_turn()
        self.human_game.play(entry.read_move(self.human_game.seen, self.human_game.renderer, text))
        self._note_change()

    def reply(self) -> None:
        self.human_game.reply()
        self._note_change()

    def undo(self) -> None:
        """Cancels a half-made move if there is one, and otherwise takes back a whole move."""
        if self._clicks.picked:
            self.cancel()
        else:
            self.human_game.undo()
            self._note_change()

    def face(self, opponent: Opponent, model: Model) -> None:
        self.human_game.face(model, opponent.limit)
        self.saved.opponent = opponent
        self._note_change()

    def hint(self) -> None:
        """The hint stays until the position changes."""
        self.human_game.check_persons_turn()
        self.cancel()
        self._is_hinted = True

    def describe(self) -> dict[str, Any]:
        """All that the page is ever told of the game. It comes from the person's view alone."""
        human_game = self.human_game
        renderer = human_game.renderer
        seen = human_game.seen
        steps = human_game.steps
        clicks = self._clicks
        hint = human_game.advice().move if self._is_hinted else None
        marks = Marks(
            last=() if clicks.picked else last_path(steps),
            picked=clicks.picked,
            hinted=() if hint is None else renderer.path(seen, hint),
            offered=clicks.offered(),
            shortcuts=clicks.shortcuts(),
            draggable=clicks.draggable(),
        )
        on_board = renderer.spots(seen, clicks.picked)
        seats = renderer.seat_names
        first_number = renderer.move_number(human_game.first)
        opponent = self.saved.opponent
        return {
            "version": self.version,
            "turn": "over" if human_game.is_over else "yours" if human_game.is_persons_turn else "engine",
            "status": human_game.status.replace("Your move", f"Your move as {seats[human_game.seat]}"),
            "board": renderer.picture(seen, marks) + renderer.legend(),
            "choices": [spot for spot in clicks.offered() if spot not in on_board],
            "picked": clicks.picked,
            "hinted": marks.hinted,
            "message": "" if hint is None else f"Try {renderer.move_name(seen, hint)}.",
            "news": in_sentences(steps[human_game.last_own_ply :][-_MAX_NEWS:], renderer),
            "summary": renderer.summary(seen),
            "moves": PAGES.render("moves.html", turns=by_turn(steps), seats=seats, first_number=first_number),
            "position": renderer.position_text(seen),
            "can_undo": bool(clicks.picked) or human_game.last_own_ply is not None,
            "opponent": {
                "strength": opponent.strength,
                "generation": "" if opponent.generation is None else str(opponent.generation),
            },
        }
