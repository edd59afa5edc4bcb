"""The techniques of a search that can be switched off. docs/search.md says what each is worth."""

from collections.abc import Iterable

from selfplay.native.structs import Struct, fields_of
from selfplay.rules.contract import Game
from selfplay.storage.errors import SelfplayError, unknown


class Techniques(Struct):
    table: bool  # scores from the transposition table; its moves are always used
    quiescence: bool
    pvs: bool
    aspiration: bool
    history: bool
    continuation: bool
    star1: bool  # These two prune at expectiminimax's chance nodes.
    star2: bool
    endgame: bool  # only for a game that has the hook `moves_left`
    repetition: bool  # only for a game that has the hook `can_return`
    # The selective techniques, which a game must ask for.
    null_move: bool
    futility: bool
    late_moves: bool
    reductions: bool
    exchanges: bool
    extensions: bool
    correction: bool
    probcut: bool


NAMES = tuple(fields_of(Techniques))
_FOR_EVERY_GAME = NAMES[: NAMES.index("null_move")]
_PLAIN = ("history", "star1", "star2")  # They never change the value.


def chosen_techniques(game: Game, without: Iterable[str], plain: bool) -> Techniques:
    dropped = [name.strip().lower().replace("-", "_") for name in without]
    for name in (*dropped, *game.hooks.selective):
        if name not in NAMES:
            raise SelfplayError(unknown("search technique", name, NAMES))
    dropped += [] if game.hooks.moves_left else ["endgame"]
    dropped += [] if game.hooks.can_return else ["repetition"]
    wanted = _PLAIN if plain else (*_FOR_EVERY_GAME, *game.hooks.selective)
    return Techniques(**{name: name not in dropped for name in wanted})
