"""Play in a terminal."""

import sys
from collections.abc import Callable
from contextlib import suppress

from selfplay.drawing.narration import by_turn
from selfplay.drawing.pages import signed
from selfplay.drawing.term_table import TermTable, counted_places, term_table
from selfplay.play import entry
from selfplay.play.human_game import HumanGame
from selfplay.storage.errors import SelfplayError

_TERMS = 7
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
            for step in turn:
                if step.comment:
                    print(f"  {step.comment}.")
        self._told = len(human_game.steps)
        self._board()

    def _board(self) -> None:
        """Draw the board again."""
        human_game = self.human_game
        print(f"\n{human_game.renderer.diagram(human_game.seen)}\n")
        if legend := human_game.game.display.legend:
            print("Key: " + ", ".join(f"{mark} {meaning}" for mark, meaning in legend.items()))
        if human_game.status != "Your move":
            print(f"{human_game.status}.")
        if summary := human_game.renderer.summary(human_game.seen):
            print(summary)

    def _undo(self) -> None:
        """Take back your last move."""
        self.human_game.undo()
        self._told = len(self.human_game.steps)
        self._board()

    def _hint(self) -> None:
        """Ask the engine for a move."""
        advice = self.human_game.advice()
        if mixture := advice.mixture(self.human_game.renderer):
            print(f"It would play: {', '.join(f'{move} {share}' for move, share in mixture)} of the time.")
            return
        line = [step.name for step in advice.line(self.human_game.renderer)]
        print("Try {}. {} ({}). Line: {}".format(line[0], *advice.headline, ", ".join(line)))

    def _why(self) -> None:
        """Break Eval at the end of the engine's line into its terms."""
        advice = self.human_game.advice()
        renderer = self.human_game.renderer
        reasons = advice.reasons()
        if not advice.strategy:
            print(f"After {', '.join(step.name for step in advice.line(renderer))}:")
        if reasons.terms is not None:
            ends = advice.positions[-1:]
            places = counted_places(advice.model, ends[0], renderer, advice.seat) if ends else {}
            _print_terms(term_table(advice.model, reasons.terms, _TERMS, places))
        for note in reasons.notes:
            print(note)

    def _moves(self) -> None:
        """List the legal moves."""
        self.human_game.check_persons_turn()
        print(entry.listed(self.human_game.seen, self.human_game.renderer))

    def _position(self) -> None:
        """Print the position as text, for --position."""
        print(self.human_game.renderer.position_text(self.human_game.seen) or "This position has no text.")

    def _help(self) -> None:
        """Print this list."""
        print("\n".join(f"{name:<10}{command.__doc__}" for name, command in self._commands.items()))
        print(f"{_QUIT[0]:<10}Leave.")


def _print_terms(table: TermTable) -> None:
    rows = [("Eval for you", table.total, table.caption)]
    rows += [(f"  {row.title}", row.value, " ".join(row.places)) for row in table.rows]
    width = max(len(title) for title, _, _ in rows)
    reach = max(abs(value) for _, value, _ in rows)
    for title, value, remark in rows:
        print(f"{title:<{width}}  {signed(value, reach):>7}  {remark}".rstrip())
