"""A position that knows how it was reached."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from selfplay.native.structs import bytes_of, from_bytes
from selfplay.rules.compiled import Facts, new_moves
from selfplay.rules.state import CHANCE, State
from selfplay.storage.errors import SelfplayError, quoted

if TYPE_CHECKING:
    from selfplay.rules.contract import Game

_LONGEST_TEXT = 10_000


class Position:
    """A position of a game. It never changes: `play` gives a new one."""

    def __init__(self, game: "Game", state: State, parent: "Position | None" = None, move: int = -1) -> None:
        self.game = game
        self.state = state
        self.parent = parent
        self.last_move = move
        self.plies: int = parent.plies + 1 if parent else 0
        self.facts = Facts()
        game.rules.inspect(state, self.facts)
        self._keys: list[int] = []  # Those up to `_key_count` lead here. Descendants share the list, and extend it.
        self._key_count = 0
        if game.repetitions:
            self._add_key(parent)

    def _add_key(self, parent: "Position | None") -> None:
        key = self.facts.key
        if parent and len(parent._keys) == parent._key_count:
            parent._keys.append(key)
        if parent and parent._keys[parent._key_count] == key:
            self._keys = parent._keys
            self._key_count = parent._key_count + 1
        else:
            self._keys = [*parent.recent_keys, key] if parent else [key]
            self._key_count = len(self._keys)

    @property
    def recent_keys(self) -> list[int]:
        """The keys of the positions that could still be repeated, ending with this one's."""
        return self._keys[max(self._key_count - 1 - self.facts.reversible_plies, 0) : self._key_count]

    @classmethod
    def read(cls, game: "Game", text: str | None) -> "Position":
        if text is None:
            state = game.state()
            game.rules.start(state)
            return cls(game, state)
        if not isinstance(text, str) or len(text) > _LONGEST_TEXT:
            raise SelfplayError(f"a position must be text of at most {_LONGEST_TEXT:,} characters")
        if game.read_position is None:
            return cls.read(game, None).play_all(text.split())
        try:
            return cls(game, game.read_position(text.strip().lstrip("\ufeff")))
        except SelfplayError as error:
            raise SelfplayError(f"bad {game.name} position {quoted(text)}: {error}") from None

    @property
    def mover(self) -> int | None:
        """The seat to move, from 0; None before a roll or a deal."""
        return None if self.facts.mover == CHANCE else self.facts.mover

    @functools.cached_property
    def move_codes(self) -> tuple[int, ...]:
        """The moves that the rules allow, as compiled code knows them. A draw by rule does not take them away."""
        found = new_moves(self.game)
        self.game.rules.moves(self.state, found)
        return tuple(np.asarray(found.items)[: found.count].tolist())

    @property
    def is_repetition(self) -> bool:
        return 0 < self.game.repetitions <= self.recent_keys.count(self.facts.key)

    @property
    def result(self) -> tuple[float, ...] | None:
        """None while the game goes on; then a payoff for each player, such as (1, -1) or (0, 0)."""
        if not self.move_codes:
            return tuple(self.game.rules.payoff(self.state, seat) + 0.0 for seat in range(self.game.players))
        return (0.0,) * self.game.players if self.facts.is_drawn or self.is_repetition else None

    @property
    def ending(self) -> str | None:
        """None while the game goes on; then why it ended, such as "checkmate" or "threefold repetition"."""
        if (result := self.result) is None:
            return None
        if self.move_codes and not self.facts.is_drawn:
            return repetition_text(self.game)
        if self.game.ending:
            return str(self.game.ending(self.state))
        if self.move_codes or self.facts.is_over:
            return "decided by the rules" if any(result) else "drawn by the rules"
        return "no legal move"

    def moves(self) -> list[str]:
        """The legal moves, or the outcomes of chance, as text; none once the game is over."""
        return [self.move_text(move) for move in self.move_codes] if self.result is None else []

    def play(self, move: str) -> "Position":
        """The position after a move that is given as text."""
        if self.result is not None:
            raise SelfplayError(f"illegal move {quoted(move)}: the game is over in {self}")
        return self.after(self.move_code(move))

    def play_all(self, moves: Iterable[str]) -> "Position":
        return functools.reduce(Position.play, moves, self)

    def move_text(self, move: int) -> str:
        return self.game.move_text(self.state, move)

    def move_code(self, text: str) -> int:
        """The legal move that `text` names."""
        if isinstance(text, str) and len(text) <= _LONGEST_TEXT:
            wanted = " ".join(text.lower().split())
            for move in self.move_codes:
                if self.move_text(move).lower() == wanted:
                    return move
            other = self.game.read_move(self.state, text.strip()) if self.game.read_move else None
            if other is not None and other in self.move_codes:
                return other
        legal = [self.move_text(move) for move in self.move_codes]
        listed = ", ".join(legal[:40]) + ", ..." * (len(legal) > 40) or "none"
        raise SelfplayError(f"illegal move {quoted(text)} in {self}; the legal moves are {listed}")

    def after(self, move: int) -> "Position":
        """The position after one of `move_codes`."""
        if move not in self.move_codes:
            raise SelfplayError(f"illegal move code {quoted(move)} in {self}")
        state = self.game.state()
        self.game.rules.advance(self.state, move, state, Facts())
        return Position(self.game, state, self, move)

    def seen_by(self, seat: int) -> "Position":
        """This position with all that the seat cannot see erased, and with no history to give it away."""
        if self.game.observe is None:
            return self
        state = from_bytes(self.game.state, bytes_of(self.state))
        self.game.rules.observe(state, seat)
        return Position(self.game, state)

    def history(self) -> list["Position"]:
        """Every position from the first to this one."""
        line = [self]
        while line[-1].parent is not None:
            line.append(line[-1].parent)
        return line[::-1]

    def line_text(self, moves: Iterable[int]) -> list[str]:
        """A sequence of move codes from here, as text."""
        texts = []
        position = self
        for move in moves:
            texts.append(position.move_text(move))
            position = position.after(move)
        return texts

    def diagram(self) -> str:
        """A drawing for a terminal."""
        game = self.game
        if game.draw:
            return game.draw(self.state)
        if game.display.diagrams:
            return "\n\n".join(f"{one.title}\n{one.grid.draw(one.cells)}" for one in game.display.diagrams(self.state))
        return game.grid.draw(game.cells(self.state)) if game.grid and game.cells else str(self)

    def exact_text(self) -> str:
        """Text that reads back as this position, even where the usual notation leaves out whose turn it is."""
        write = self.game.part("notation.exact_text", None)
        return str(write(self.state) if write else self)

    def __str__(self) -> str:
        if self.game.write_position:
            return self.game.write_position(self.state)
        first, *later = self.history()
        return " ".join(first.line_text(position.last_move for position in later))

    def __repr__(self) -> str:
        return f"<Position of {self.game.name}: {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[str, bytes]:
        return self.game.name, bytes_of(self.state).tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        first, *later = self.history()
        return replay, (self.game, bytes_of(first.state).tobytes(), [position.last_move for position in later])


def repetition_text(game: "Game") -> str:
    return "threefold repetition" if game.repetitions == 3 else "repetition"


def replay(game: "Game", start: bytes, moves: Iterable[int]) -> Position:
    """The position that these move codes reach from a state that the game's own code made."""
    first = Position(game, from_bytes(game.state, np.frombuffer(start, np.uint8)))
    return functools.reduce(Position.after, moves, first)
