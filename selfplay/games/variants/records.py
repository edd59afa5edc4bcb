"""A variant's games as PGN."""

import itertools
from collections.abc import Mapping

from selfplay.arena.records import GameRecord
from selfplay.games.chess.pgn_writer import pgn_of_words
from selfplay.games.chess.records import match_tags
from selfplay.rules.position import Position, replay

from .board import Board
from .game import variant_of
from .notation import san_text

# As Lichess writes them, since most readers of PGN know those names. Any other is Fairy-Stockfish's.
_TAG_NAMES = {"fischerandom": "Chess960", "3check": "Three-check", "kingofthehill": "King of the Hill"}
_TAG_NAMES |= {"racingkings": "Racing Kings", "nocastle": "From Position"}
_TAG_NAMES |= {name: name.title() for name in ("antichess", "atomic", "crazyhouse", "horde")}


def pgn_game(last: Position, tags: Mapping[str, str], comment: str = "") -> str:
    """The game that led to a position."""
    variant = variant_of(last.game)
    line = last.history()
    first = line[0].state
    assert isinstance(first, Board)
    name = variant.uci_name or last.game.name
    tags = {**tags, "Variant": _TAG_NAMES.get(name, name), "SetUp": "1", "FEN": str(line[0])}
    words = [san_text(variant, before, after.last_move) for before, after in itertools.pairwise(line)]
    return pgn_of_words(words, first.side, first.move_number, tags, comment)


def write_game(record: GameRecord) -> str:
    return pgn_game(replay(record.game, record.start, record.moves), match_tags(record), record.fault)
