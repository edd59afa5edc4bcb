"""What a game must say about itself. Everything above this layer knows a game only through `Game`.

The functions that take a State are compiled (see docs/architecture.md); those that take or give text are plain Python.
"""

import functools
import importlib.util
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from selfplay.native.random import Random
from selfplay.rules.compiled import Rules, compile_rules
from selfplay.rules.declaration import check_declaration
from selfplay.rules.definition import Definition
from selfplay.rules.display import Display
from selfplay.rules.former_names import former_names
from selfplay.rules.grid import Grid
from selfplay.rules.position import Position
from selfplay.rules.state import CHANCE, Moves, Side, State
from selfplay.storage.sources import Source

__all__ = ["CHANCE", "DeclaredFeatures", "Game", "Hooks", "Moves", "Pieces", "Recipe", "Side", "State", "View"]

T = TypeVar("T")


class DeclaredFeatures:
    """What `@features` makes of a function. This layer needs only to recognise one in a game's file."""


@former_names(stages="phases", stage="phase")
@dataclass(frozen=True, kw_only=True)
class View:
    """How features see a position."""

    side: type[Side]  # the class of `us` and `them`
    # (state, seat, side): fills in every field of the seat's side, from that seat's own point of view.
    describe: Callable[[Any, int, Any], None]
    # (side): adds the `costly` fields. It is skipped for a model whose features mention none of them.
    detail: Callable[[Any], None] | None = None
    costly: tuple[str, ...] = ()  # the fields that `detail` fills in
    # (side, seen): copies a side as the opponent sees it. Without this, `them` is the next seat's own side.
    reflect: Callable[[Any, Any], None] | None = None
    # Fields that few moves change. A group that reads no others is remembered rather than worked out again.
    slow: tuple[str, ...] = ()
    # For @per_piece groups: up to seven fields that are sets of pieces, no two on a square.
    pieces: tuple[str, ...] = ()
    anchor: str | None = None  # a field that is a square, such as the king's, from which their worth may be judged
    phases: tuple[str, ...] = ("all",)  # their names; a `tapered` term has a weight for each
    # (state): the phase's number or, if `tapered`, how far the game is from the first phase (0) to the second (1).
    phase: Callable[[Any], float] | None = None
    tapered: bool = False  # whether two phases' weights are blended, rather than one being chosen


@former_names(wins_exchange="see_at_least", may_skip="allows_null_move", skip="null_move")
@dataclass(frozen=True, kw_only=True)
class Hooks:
    """What a game can tell alpha-beta to make it faster and stronger. Each part is optional."""

    # (state, move): from 1 to 7 for a noisy move, one that changes Eval sharply, by how much it wins; else 0.
    gain: Callable[[Any, int], int] | None = None
    # (state, moves): adds only the noisy moves. Without it, all moves are sifted by `gain`.
    noisy_moves: Callable[[Any, Moves], None] | None = None
    # (state, moves): adds only the other moves.
    quiet_moves: Callable[[Any, Moves], None] | None = None
    # (state, moves): adds the quiet moves but for those that are never worth playing, such as filling one's own eye.
    # It must leave the position a move. Only the plain search looks at the rest.
    sensible_moves: Callable[[Any, Moves], None] | None = None
    # (state, move): whether any number below 65,536 is a legal move. With it, a remembered move is tried before any
    # is generated. Only for games whose moves all fit in 16 bits.
    is_legal: Callable[[Any, int], bool] | None = None
    # (state, move, least): whether static exchange evaluation (SEE) gives at least so many hundredths of a man.
    see_at_least: Callable[[Any, int, int], bool] | None = None
    # (state, move): the key after the move, at least for most moves, so that its table entry can be fetched early.
    key_after: Callable[[Any, int], int] | None = None
    # (state): whether the mover must answer a threat, so that Eval means little.
    in_check: Callable[[Any], bool] | None = None
    # (state): whether moving is surely better than passing, so that null-move pruning is safe.
    allows_null_move: Callable[[Any], bool] | None = None
    # (state): hands the turn over.
    null_move: Callable[[Any], None] | None = None
    # (state, move): a number below `kinds` under which the move's success is remembered. It should tell the
    # two seats' moves apart.
    kind: Callable[[Any, int], int] | None = None
    kinds: int = 256  # how many values `kind` has
    # The butterfly history is indexed by the mover and so many low bits of a move, such as its origin and target.
    butterfly_bits: int = 14
    # With so many reversible plies a draw by rule is near, which the key does not show: the table gives no cutoffs.
    draw_warning_plies: int | None = None
    # So many plies beyond the search's depth, quiescence follows only the first move. It is for a game with long runs
    # of forced captures, where it cannot stand pat and would try every order of them.
    quiescence_plies: int | None = None
    # (state, move): how promising a quiet move looks, on the scale of history, which reaches ±16,384.
    promise: Callable[[Any, int], int] | None = None
    # (state): a hash of the position's lasting structure, under which Eval's recent error is remembered.
    structure: Callable[[Any], int] | None = None
    more_structures: tuple[Callable[[Any], int], ...] = ()  # up to three, each with a correction history of its own
    # (state, earlier): whether one move leads to that earlier position. The search then sees a repetition coming.
    can_return: Callable[[Any, Any], bool] | None = None
    # (state): at most how many moves are left, passes aside. With it, the end of the game is solved exactly.
    moves_left: Callable[[Any], int] | None = None
    # (state): a quick guess, from 0 to 1,000, at how many good choices the mover has. That solver tries first the
    # moves that leave the fewest. By default it counts the legal moves.
    freedom: Callable[[Any], int] | None = None
    # The selective techniques (search/techniques.py) that pay in this game. Each can miss a move, so is off unasked.
    selective: tuple[str, ...] = ()

    @property
    def structures(self) -> tuple[Callable[[Any], int], ...]:
        return (self.structure, *self.more_structures) if self.structure else ()


@dataclass(frozen=True, kw_only=True)
class Pieces:
    """Kinds of piece whose worth can be measured by taking one off the board."""

    names: tuple[str, ...]
    # (state, seat, kind, nth): removes the seat's nth piece of that kind; False if there is none.
    remove: Callable[[Any, int, int, int], bool]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How the game is best learned. docs/learning.md explains each setting."""

    features: tuple[str, ...] = ()  # the groups to learn; in a user's game, by default all that come with it
    link: str = "logistic"  # "logistic" learns the chance of winning, and "identity" the payoff
    first_games: int = 200  # in the first generation; each later one has `growth` times more, up to `most_games`
    growth: float = 1.3  # of the number of games, from one generation to the next
    most_games: int = 5000  # in a generation
    depth: int | None = None  # if given, self-play searches to this depth instead of counting nodes
    first_nodes: int = 100  # a move; it grows once generations have reached their full size, up to `most_nodes`
    most_nodes: int = 1000  # for a move of self-play
    opening_plies: int = 2  # random moves that start each game
    random_moves: float = 0.05  # the share of later moves that are random
    adjudicate: bool = False  # whether self-play ends a game once both sides agree that it is decided
    # Whether self-play sees what is hidden. Sampled deals are searched face up, so this learns the Eval of that search,
    # and many times faster. Matches and play hide as ever.
    face_up: bool = False
    learns_before_chance: bool = False  # from the positions before each roll, if those are the search's leaves
    lambda_: float = 0.85  # the target, from 0, the search's score, to 1, the game's outcome
    lambda_ramp: int = 1  # generations over which λ falls from 1, while the search's scores are still worth little
    positions_per_game: int = 40  # the most that are learned from
    window: int = 4  # generations that each fit sees
    fit_steps: int = 60  # of the optimiser, in each generation; an incremental fit takes 8
    # Whether the penalty pulls towards the last generation's weights instead of zero. The weights then remember games
    # that have left the window, and a short fit is enough, which suits large tables.
    incremental: bool = False
    penalty: float = 3.0  # the L2 penalty on the weights
    # The same for a fit to files, if it differs: their positions are fewer, and less alike, than those of self-play.
    file_penalty: float | None = None
    smoothing: float = 0.0  # the penalty on differences between neighbouring weights
    # The limit of a match that is given none. With chance, hidden cards or more players, `depth` serves as a default.
    match_depth: int | None = None
    match_nodes: int = 1000  # a move, if there is no such depth
    match_opening_plies: int = 4  # random moves that start each game of a match


@former_names(odds="probability")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Game:
    """A game's rules. It ends when `is_over` or `is_drawn` says so, when there is no move, or at `max_plies`."""

    name: str = ""  # by default the file's
    variant_of: str = ""  # the folder of feature groups that this built-in game shares with others
    state: type[State]  # the class of its positions
    players: int = 2  # how many seats there are
    zero_sum: bool = True  # With two players, Eval is then my features minus theirs; otherwise it is mine alone.
    teams: tuple[int, ...] = ()  # each seat's team, from 0, if some play together; partners have equal payoffs
    max_moves: int  # in one position
    max_plies: int  # self-play and matches call a game drawn at this length
    max_payoff: float = 1  # above 1, the game is played for points
    # Whether a match gives all the games of one deal to the player with more points over them, as duplicate bridge
    # does. It suits a game in which the cards decide who wins, and skill only by how much.
    duplicate: bool = False

    # (state): sets up a state that is all zeros.
    start: Callable[[Any], None] = lambda state: None
    # (state): the seat to move, from 0, or CHANCE. Turns need not alternate.
    mover: Callable[[Any], int]
    # (state, moves): adds each legal move, or outcome of chance. A pass is a move like any other.
    moves: Callable[[Any, Moves], None]
    # (state, move): changes the state in place.
    play: Callable[[Any, int], None]
    # (state, seat): the seat's result, once the game has ended other than by a draw rule.
    payoff: Callable[[Any, int], float]
    # (state): a quick test for the end. It must see every ending, and `moves` is not called after one.
    is_over: Callable[[Any], bool] | None = None
    # (state): whether it is a draw by rule, worth 0 to all. Having no move outranks it, and perft ignores it.
    is_drawn: Callable[[Any], bool] | None = None
    # (state): a hash, equal for positions that count as the same; by default of all bytes.
    key: Callable[[Any], int] | None = None
    repetitions: int = 0  # if not 0, the game is drawn when a key occurs this often
    # (state): how far back a repetition can lie.
    reversible_plies: Callable[[Any], int] | None = None

    # (state, move): the probability of an outcome of chance.
    probability: Callable[[Any, int], float] | None = None
    # (state): whose turn it is, even before their roll; by default the mover.
    turn: Callable[[Any], int] | None = None
    # (state, seat): erases from the state all that the seat cannot see.
    observe: Callable[[Any, int], None] | None = None
    # (state, seat, random): fills in what was erased, at random.
    sample: Callable[[Any, int, Random], None] | None = None

    # (state, move): how a move is written.
    move_text: Callable[[Any, int], str] = lambda state, move: str(move)
    # (state): why the game has ended, in a few words such as "checkmate". It is not asked about a repetition.
    ending: Callable[[Any], str] | None = None
    # (state, text): a legal move written in some other way than `move_text`; None if it is not one.
    read_move: Callable[[Any, str], int | None] | None = None
    # (text): the State that it describes. Raises SelfplayError for anything that the compiled rules could not bear.
    read_position: Callable[[str], State] | None = None
    # (state): text that `read_position` reads back.
    write_position: Callable[[Any], str] | None = None
    seat_names: tuple[str, ...] = ()  # by default the marks, or Player 1, Player 2, ...
    grid: Grid | None = None  # the board, if it is one of cells
    # (state, cell): 0 if it is empty, else the number of its mark, from 1. In a user's file it is `state.cells[cell]`
    # by default, and brings a drawing, notation and pattern features.
    piece: Callable[[Any, int], int] | None = None
    marks: str = ""  # a letter for each kind of piece; by default one for each seat
    # (state): a letter for what is on each cell of the grid, or "".
    cells: Callable[[Any], Sequence[str]] | None = None
    # (state): the position for a terminal; by default from `grid` and `cells`.
    draw: Callable[[Any], str] | None = None
    display: Display = field(default_factory=Display)  # how the web page shows it

    view: View | None = None  # what features see; without one they read `us.state`
    vocabulary: str = "selfplay.vocabulary"  # the module whose names a feature file may use without importing them
    constants: Mapping[str, Any] = field(default_factory=dict)  # this game's own values for names of its vocabulary
    hooks: Hooks = field(default_factory=Hooks)  # what makes the search stronger
    pieces: Pieces | None = None  # for measuring piece values
    recipe: Recipe = field(default_factory=Recipe)  # the defaults for learning
    # Hand-designed weights by name, as in a model's file, and perhaps a "scale". They make the model GAME/textbook.
    textbook: Mapping[str, Any] = field(default_factory=dict)
    definition: Definition | None = None  # if the game is described by data
    # The loader sets these for a user's file.
    source: Source | None = None
    own_features: Mapping[str, DeclaredFeatures] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_declaration(self)

    def position(self, text: str | None = None) -> Position:
        """The starting position, or the one that `text` describes."""
        return Position.read(self, text)

    @functools.cached_property
    def rules(self) -> Rules:
        return compile_rules(self)

    @property
    def is_built_in(self) -> bool:
        """Any other game is compiled with bounds checks, and brings its own feature groups."""
        return self.source is None and self.state.__module__.startswith("selfplay.")

    def part(self, name: str, default: T) -> T:
        """What the game's package has as `MODULE.NAME`, such as "renderer.RENDERER"; else the default.

        The package is that of the state's class. A part is imported only when it is asked for.
        """
        package = self.state.__module__.rpartition(".")[0]
        return default if self.source or not package else part_of(package, name, default)

    @property
    def is_duel(self) -> bool:
        """Whether there are two players, and one's gain is the other's loss."""
        return self.players == 2 and self.zero_sum

    def team_of(self, seat: int) -> int:
        """Without teams, each seat is one."""
        return self.teams[seat] if self.teams else seat

    @property
    def team_count(self) -> int:
        return len(set(self.teams)) or self.players

    @property
    def has_two_sides(self) -> bool:
        """Whether it is a duel, or between two teams, each of which is taken to play against the other."""
        return self.is_duel or len(set(self.teams)) == 2

    @property
    def is_for_points(self) -> bool:
        """Whether `max_payoff` is above 1."""
        return self.max_payoff > 1

    def seat_name(self, seat: int) -> str:
        """From `seat_names`, or else such as Player 1."""
        return self.seat_names[seat] if self.seat_names else f"Player {seat + 1}"

    def __repr__(self) -> str:
        return f"<Game {self.name}>"


def part_of(package: str, name: str, default: T) -> T:
    """What a package has as `MODULE.NAME`; else the default."""
    module, _, attribute = f"{package}.{name}".rpartition(".")
    return getattr(importlib.import_module(module), attribute, default) if importlib.util.find_spec(module) else default
