"""Positions with the results of their games, from a file with one on each line or in a game's own formats."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfplay.native.structs import bytes_of
from selfplay.regression.labels import POSITION, Labels
from selfplay.rules.contract import Game
from selfplay.rules.random_positions import States
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices
from selfplay.storage.streams import text_blocks, text_lines

NO_MOVE = -1
_LINES_AT_ONCE = 10_000
_TEXT_AND_LABEL = re.compile(r"(.*)(\[[^\[\]]*\])\s*")


@dataclass(frozen=True)
class Labelled:
    """Some positions from a file."""

    states: States
    scores: NDArray[np.float64]  # the first player's, from 0 to 1
    next_moves: NDArray[np.int64]  # what was played, or NO_MOVE
    units: NDArray[np.int64]  # numbered from 0: the game, or else the line, that each is from
    games: int  # 0 for lines

    @classmethod
    def of_lines(cls, states: States, scores: NDArray[np.float64]) -> "Labelled":
        return cls(states, scores, np.full(len(scores), NO_MOVE), np.arange(len(scores)), 0)


_NO_READER: Callable[[PathText, Notices], Iterator[Labelled]] | None = None


def read_labelled(game: Game, path: PathText, notices: Notices) -> Iterator[Labelled]:
    """Streams a file. What cannot be read, or has no result, is noted and left out."""
    if reader := game.part("labelled.read_labelled", _NO_READER):
        return reader(path, notices)
    return _from_position_texts(game, text_blocks(path, notices), path, notices)


def labels_for(remarks: list[bytes], header: str, path: PathText) -> Labels:
    try:
        return Labels(remarks, header)
    except SelfplayError as error:
        raise SelfplayError(error.cause, path) from None


def with_scores(
    states: States, remarks: list[bytes], lines: Iterable[int], labels: Labels, path: PathText, notices: Notices
) -> Labelled:
    scores = np.fromiter(map(labels.score, remarks), np.float64, len(remarks))
    lacks_score = np.isnan(scores)
    if not lacks_score.any():
        return Labelled.of_lines(states, scores)
    for remark, line in itertools.compress(zip(remarks, lines), lacks_score):
        notices.skip(labels.complaint(remark), path, int(line))
    return Labelled.of_lines(states[~lacks_score], scores[~lacks_score])


def _from_position_texts(game: Game, blocks: Iterable[bytes], path: PathText, notices: Notices) -> Iterator[Labelled]:
    """Any game's lines of `POSITION [RESULT]`."""
    parsed = _parsed_lines(game, blocks, path, notices)
    labels = None
    while some := list(itertools.islice(parsed, _LINES_AT_ONCE)):
        lines, states, remarks = zip(*some)
        labels = labels or labels_for(list(remarks), "", path)
        yield with_scores(np.array(states), list(remarks), lines, labels, path, notices)


def _parsed_lines(
    game: Game, blocks: Iterable[bytes], path: PathText, notices: Notices
) -> Iterator[tuple[int, States, bytes]]:
    for number, line in text_lines(blocks):
        try:
            parts = _TEXT_AND_LABEL.fullmatch(line)
            if parts is None:
                raise SelfplayError(f"{quoted(line)} must be a position and its result, such as [1.0]")
            position = game.position(parts[1])
        except SelfplayError as error:
            notices.skip(error.cause, path, number)
        else:
            yield number, bytes_of(position.state), (POSITION + parts[2]).encode()
