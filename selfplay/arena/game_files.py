"""The files that a match or tournament saves its games in."""

import glob
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from selfplay.arena.records import GameRecord
from selfplay.rules.contract import Game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, atomic_file, remove_drafts
from selfplay.storage.outputs import check_target

Writer = Callable[[GameRecord], str]


@dataclass(frozen=True)
class GameFiles:
    writers: tuple[Writer, ...] = ()
    files: tuple[IO[bytes], ...] = ()

    def save(self, texts: Sequence[str]) -> None:
        """One game, as each writer gave it."""
        for file, text in zip(self.files, texts):
            file.write(text.encode(errors="replace"))


@contextmanager
def open_game_files(
    game: Game, pgn: PathText | None, records: PathText | None, inputs: Sequence[object]
) -> Iterator[GameFiles]:
    """If play is cut short, each file still gets the games so far, unless there are none or writing failed."""
    writers: dict[Path, Writer] = {}
    if pgn is not None:
        if (write_pgn := game.part("records.write_game", None)) is None:
            raise SelfplayError(f"PGN is not for {game.name}; save its games with --records")
        writers[Path(pgn)] = write_pgn
    if records is not None:
        if pgn is not None and os.path.realpath(pgn) == os.path.realpath(records):
            raise SelfplayError("--pgn and --records need a file each", records)
        writers[Path(records)] = GameRecord.json_line
    for path in writers:
        check_target(path, inputs)
        remove_drafts(path.parent, glob.escape(path.name))
    with ExitStack() as stack:
        files = tuple(stack.enter_context(atomic_file(path)) for path in writers)
        try:
            yield GameFiles(tuple(writers.values()), files)
        except (KeyboardInterrupt, SelfplayError):
            if any(file.tell() for file in files):
                stack.close()
            raise
