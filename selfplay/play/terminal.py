"""Play in a terminal."""

import sys
from collections.abc import Callable
from contextlib import suppress

from selfplay.drawing.narration import by_turn
from selfplay.drawing.pages import signed
from selfplay.play import entry
from selfplay.play.human_game import HumanGame
from selfplay.storage.errors import SelfplayError

_QUIT = ("quit", "exit", "resign")


class Terminal:
    def __init__(self, human_game: HumanGame) -> None:
        self.human_game = human_game
        self._told = 0  # how many of the game's steps
        self._commands: dict[str, Callable[[], None]] = {
            "undo": self._undo,
            "hint": self._hint,
            "why": self._why,
            "moves": self._moves,
            "board": self._board,
            "position": self._position,
            "help": self._help,
        }

    def run(self) -> None:
        """Until the person quits or the input ends. After the game's end, moves can still be taken back."""
        with suppress(ImportError):
            import readline  # noqa: F401 (importing it gives `input` editing and history)
        print(f"You are {self.human_game.renderer.seat_name(self.human_game.seat)}. Type a move, or help.")
        self._catch_up()
        while (text := self._ask()) is not None and text.lower() not in _QUIT:
            try:
                self._obey(text)
            except SelfplayError as error:
                print(f"{error}.".replace("?.", "?"))

    def _ask(self) -> str | None:
        if sys.stdin is None:  # It was closed.
            return None
        try:
            return input("undo or quit> " if self.human_game.is_over else "Your move> ").strip()
        except (EOFError, KeyboardInterrupt):
            print()
            return None

    def _obey(self, text: str) -> None:
        human_game = self.human_game
        word = "help" if text == "?" else text.lower()
        if word in self._commands and word not in human_game.seen.moves():
            self._commands[word]()
        elif text:
            human_game.check_persons_turn()
            human_game.play(entry.read_move(human_game.seen, human_game.renderer, text))
            self._catch_up()

    def _catch_up(self) -> None:
        """Lets the engine move, and says what has happened."""
        human_game = self.human_game
        while not human_game.is_over and not human_game.is_persons_turn:
            human_game.reply()
        for turn in by_turn(human_game.steps[self._told :]):
            who = "You" if turn[0].seat == human_game.seat else human_game.renderer.seat_name(turn[0].seat)
            print(f"{who}: {' '.join(step.name for step in turn)}")
        self._told = len(human_game.steps)
        self._board()

    def _board(self) -> None:
        """Draw the board again."""
        human_game = self.human_game
        print(f"\n{human_game.renderer.diagram(human_game.seen)}\n")
        if human_game.status != "Your move":
            print(f"{human_game.status}.")

    def _undo(self) -> None:
        """Take back your last move."""
        self.human_game.undo()
        self._told = len(self.human_game.steps)
        self._board()

    def _hint(self) -> None:
        """Ask the engine for a move."""
        outlook = self.human_game.outlook()
        print(f"Try {outlook.line[0]}. {outlook.headline} ({outlook.caption}). Line: {', '.join(outlook.line)}")

    def _why(self) -> None:
        """Break Eval into its terms."""
        terms = self.human_game.outlook().terms
        rows = [("Eval for you", sum(value for _, value in terms)), *((f"  {name}", value) for name, value in terms)]
        width, reach = max(len(name) for name, _ in rows), max(abs(value) for _, value in rows)
        print("\n".join(f"{name:<{width}}  {signed(value, reach):>7}" for name, value in rows))

    def _moves(self) -> None:
        """List the legal moves."""
        self.human_game.check_persons_turn()
        print(entry.listed(self.human_game.seen, self.human_game.renderer))

    def _position(self) -> None:
        """Print the position as text, for --position."""
        print(str(self.human_game.seen) or "This position has no text.")

    def _help(self) -> None:
        """Print this list."""
        print("\n".join(f"{name:<10}{command.__doc__}" for name, command in self._commands.items()))
        print(f"{_QUIT[0]:<10}Leave.")
