"""The game loop, for self-play and for matches alike.

It is compiled, and plays a whole game in one call. It returns early only when the referee must ask for a move.
"""

from selfplay.native.primitives import is_raised
from selfplay.native.random import Random, mix
from selfplay.native.structs import Float32, Span, Struct, UInt16
from selfplay.rules.compiled import Facts, NotedMoves, Rules, times_seen
from selfplay.rules.contract import CHANCE, Moves, State
from selfplay.search.searcher import Searcher
from selfplay.storage.errors import SelfplayError

NOT_SEARCHED = float("nan")
BY_RULES, BY_LENGTH, BY_ADJUDICATION, BY_FORFEIT = range(4)  # how a game ended
SEARCHES, PLAYS_AT_RANDOM, IS_ASKED = range(3)  # how a seat finds its moves

# A game is adjudicated once both sides have agreed on its result for some plies.
_WON = 0.97
_WON_PLIES = 6
_LEVEL = 0.03
_LEVEL_PLIES = 12
_LEVEL_FROM_PLY = 80
_TRIES_AT_AN_OPENING = 100


class Seat(Struct):
    kind: int
    searcher: Searcher
    sees_all: bool


class GameInProgress(Struct):
    rules: Rules
    seats: Span[Seat]  # by seat
    stop: Span[int]
    random_moves: float  # the share of moves after the opening that are made at random
    adjudicates: bool

    first: State
    state: State
    spare: State
    facts: Facts
    moves: Moves
    sensible: NotedMoves
    keys: Span[int]  # of the positions that a book passed through, and then of the game's own
    book_plies: int
    dice: Random  # for the opening and for chance; the same for each seating of a round
    random: Random

    # The record: each move's place in the list of legal ones, and each seat's expected result before it.
    plies: int
    opening_plies: int
    choices: Span[UInt16]
    values: Span[Float32]
    payoffs: Span[float]
    ending: int
    nodes: int


def _list_moves(game: GameInProgress) -> None:
    game.keys[game.book_plies + game.plies] = game.facts.key
    game.rules.moves(game.state, game.moves)


def _make(game: GameInProgress, choice: int) -> None:
    game.rules.advance(game.state, game.moves.items[choice], game.spare, game.facts)
    game.state, game.spare = game.spare, game.state
    game.choices[game.plies] = choice
    game.plies += 1
    _list_moves(game)


def _has_ended(game: GameInProgress) -> bool:
    """If it has, this also fills in the payoffs."""
    rules = game.rules
    facts = game.facts
    is_repeated = 0 < rules.repetitions <= times_seen(game.keys, game.book_plies + game.plies, facts.reversible_plies)
    is_over = game.moves.count == 0 or facts.is_drawn or is_repeated
    if is_over or game.plies >= rules.max_plies:
        game.ending = BY_RULES if is_over else BY_LENGTH
        for seat in range(rules.players):
            game.payoffs[seat] = rules.payoff(game.state, seat) if game.moves.count == 0 else 0.0
        return True
    return False


def _roll(game: GameInProgress) -> int:
    left = game.dice.fraction()
    for choice in range(game.moves.count - 1):
        left -= game.rules.probability(game.state, game.moves.items[choice])
        if left < 0:
            return choice
    return game.moves.count - 1


def _choice_of(game: GameInProgress, move: int) -> int:
    for choice in range(game.moves.count):
        if game.moves.items[choice] == move:
            return choice
    raise SelfplayError("a move was chosen that is not legal: does the game's key, sample or a hook lose something?")


def _sensible_choice(game: GameInProgress, random: Random) -> int:
    """A random move, but not one that the game says is never worth playing."""
    moves = game.sensible
    moves.count = 0
    game.rules.noisy_moves(game.state, moves)
    game.rules.sensible_moves(game.state, moves)
    return _choice_of(game, moves.items[random.below(moves.count)])


def _make_unsearched(game: GameInProgress, choice: int) -> None:
    for seat in range(game.rules.players):
        game.values[game.plies * game.rules.players + seat] = NOT_SEARCHED
    _make(game, choice)


def play_opening(game: GameInProgress, seed: int, plies: int) -> None:
    """Makes so many random moves from `first`, trying again if they end the game."""
    game.dice.seed(seed)
    for attempt in range(_TRIES_AT_AN_OPENING + 1):
        game.rules.duplicate(game.first, game.state)
        game.rules.inspect(game.state, game.facts)
        game.plies = 0
        left = plies if attempt < _TRIES_AT_AN_OPENING else 0
        _list_moves(game)
        while left > 0 and not _has_ended(game):
            is_chance = game.facts.mover == CHANCE
            _make_unsearched(game, _roll(game) if is_chance else _sensible_choice(game, game.dice))
            left -= not is_chance
        if not _has_ended(game):
            break
    game.opening_plies = game.plies


def _search(game: GameInProgress, mover: Seat) -> int:
    """Hands the searcher what its seat can see, and gives its choice."""
    rules = game.rules
    searcher = mover.searcher
    root = searcher.frames[0].state
    rules.duplicate(game.state, root)
    if not mover.sees_all:
        rules.observe(root, game.facts.mover)
    now = game.book_plies + game.plies
    remembered = min(game.facts.reversible_plies, now, rules.max_plies) if rules.repetitions and not rules.hides else 0
    for at in range(remembered):
        searcher.keys[at] = game.keys[now - remembered + at]
    searcher.earlier_keys = remembered
    searcher.think()
    game.nodes += searcher.nodes
    for seat in range(rules.players):
        game.values[game.plies * rules.players + seat] = searcher.expected[seat]
    return _choice_of(game, searcher.best_move)


def _stayed_within(game: GameInProgress, plies: int, least: float, most: float) -> bool:
    """Whether the first seat's expected result has lately kept within these bounds."""
    for ply in range(max(game.plies - plies, 0), game.plies):
        if not least <= game.values[2 * ply] <= most:
            return False
    return game.plies >= plies


def _adjudicate(game: GameInProgress) -> bool:
    lead = int(_stayed_within(game, _WON_PLIES, _WON, 1.0)) - int(_stayed_within(game, _WON_PLIES, -1.0, -_WON))
    if lead or (game.plies >= _LEVEL_FROM_PLY and _stayed_within(game, _LEVEL_PLIES, -_LEVEL, _LEVEL)):
        game.payoffs[0] = lead
        game.payoffs[1] = -lead
        game.ending = BY_ADJUDICATION
        return True
    return False


def begin_play(game: GameInProgress, seed: int) -> None:
    """Resets the players, once the opening has been played."""
    game.random.seed(seed)
    game.nodes = 0
    for seat in range(game.rules.players):
        if game.seats[seat].kind == SEARCHES:
            searcher = game.seats[seat].searcher
            if searcher.depth > 0:  # It may have been cleared just now, for another seat.
                searcher.forget(searcher)
                searcher.depth = 0
            searcher.random.seed(mix(seed) + seat)


def play_on(game: GameInProgress) -> bool:
    """Plays until the game ends or `stop` is raised; or, giving True, until the mover must be asked."""
    while not (_has_ended(game) or (game.adjudicates and _adjudicate(game)) or is_raised(game.stop)):
        if game.facts.mover == CHANCE:
            _make_unsearched(game, _roll(game))
        elif game.seats[game.facts.mover].kind == PLAYS_AT_RANDOM:
            _make_unsearched(game, game.random.below(game.moves.count))
        elif game.random.fraction() < game.random_moves:
            _make_unsearched(game, _sensible_choice(game, game.random))
        elif game.seats[game.facts.mover].kind == IS_ASKED:
            return True
        else:
            _make(game, _search(game, game.seats[game.facts.mover]))
    return False


def make_move(game: GameInProgress, move: int) -> None:
    """Makes the move that a seat was asked for."""
    _make_unsearched(game, _choice_of(game, move))
