"""Chess positions with the results of their games, from PGN, EPD or a table."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from selfplay.games.chess.epd import read_rows
from selfplay.games.chess.files import open_chess_file
from selfplay.games.chess.pgn_reader import PgnGame, read_games
from selfplay.regression.labelled import Labelled, labels_for, with_scores
from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices

_GAMES_AT_ONCE = 250


def read_labelled(path: PathText, notices: Notices) -> Iterator[Labelled]:
    is_pgn, blocks = open_chess_file(path, notices)
    return (_from_pgn if is_pgn else _from_epd)(blocks, path, notices)


def _finished(games: Iterable[PgnGame], path: PathText, notices: Notices) -> Iterator[PgnGame]:
    for game in games:
        if game.score is None:
            notices.skip(game.doubt, path, game.line)
        else:
            yield game


def _from_pgn(blocks: Iterable[bytes], path: PathText, notices: Notices) -> Iterator[Labelled]:
    """A game gives the position before each of its moves."""
    finished = _finished(read_games(blocks, path, notices), path, notices)
    while games := list(itertools.islice(finished, _GAMES_AT_ONCE)):
        plies = [len(game.moves) for game in games]
        yield Labelled(
            states=np.concatenate([game.boards[:-1] for game in games]),
            scores=np.repeat(np.array([game.score for game in games], np.float64), plies),
            next_moves=np.concatenate([game.moves for game in games]),
            units=np.repeat(np.arange(len(games)), plies),
            games=len(games),
        )


def _from_epd(blocks: Iterable[bytes], path: PathText, notices: Notices) -> Iterator[Labelled]:
    labels = None
    for rows in read_rows(blocks, path, notices):
        labels = labels or labels_for(rows.remarks, rows.header, path)
        yield with_scores(rows.boards, rows.remarks, rows.lines, labels, path, notices)
