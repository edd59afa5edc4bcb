"""The page's games on disk, so that they outlive the server. docs/play.md describes the files."""

import logging
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import platformdirs

from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import read_bytes, write_file

MAX_SAVED = 5000  # Beyond this, the games that have waited longest are deleted.
_KEY = re.compile(r"[0-9a-f]{16}")


class Opponent(msgspec.Struct, frozen=True):
    name: str  # of the model or the run
    generation: int | None
    strength: str  # the limit's title in the menu
    limit: Limit


class SavedGame(msgspec.Struct, kw_only=True):
    format: Literal["selfplay-game"] = "selfplay-game"
    version: Literal[1] = 1
    game: str
    opponent: Opponent
    position: str | None
    side: int | None  # as it was asked for
    seed: Annotated[int, msgspec.Meta(ge=0)]
    moves: list[str]
    changes: int  # how often the game or the opponent has changed


class SavedGames:
    """If the folder cannot be written, it says so once and keeps the games in memory."""

    def __init__(self) -> None:
        chosen = os.environ.get("SELFPLAY_GAMES_DIR")
        self._folder = Path(chosen or Path(platformdirs.user_state_dir("selfplay", appauthor=False), "games"))
        self._unwritten: dict[str, SavedGame] = {}

    def write(self, key: str, saved: SavedGame) -> None:
        try:
            write_file(self._folder / f"{key}.json", msgspec.json.encode(saved))
            self._unwritten.pop(key, None)
        except SelfplayError as error:
            if not self._unwritten:
                logging.getLogger("selfplay").warning(
                    "Games will not survive a restart; set SELFPLAY_GAMES_DIR: %s", error
                )
            self._unwritten[key] = saved

    def read(self, key: str) -> SavedGame:
        if key in self._unwritten:
            return self._unwritten[key]
        file = self._folder / f"{key}.json"
        if not _KEY.fullmatch(key) or not file.is_file():
            raise SelfplayError("it was not saved, or has been deleted")
        try:
            return msgspec.json.decode(read_bytes(file), type=SavedGame)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise SelfplayError(f"its file is damaged: {error}") from None

    def drop_oldest(self) -> None:
        with suppress(OSError):
            files = [file for file in self._folder.glob("*.json") if _KEY.fullmatch(file.stem)]
            if len(files) > MAX_SAVED:
                for file in sorted(files, key=lambda file: file.stat().st_mtime)[: MAX_SAVED // 10]:
                    file.unlink()
