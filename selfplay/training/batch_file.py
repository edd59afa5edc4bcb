"""A batch of games on disk: a format line, a SHA-256 checksum, and a body compressed with Zstandard.

The body is a line of JSON, with the number of games and the positions that they start from, and then the columns below,
little-endian. It holds no state in the layout of our compiled code, which is free to change.
"""

import hashlib
import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from selfplay.arena.records import PlayedGames
from selfplay.native.structs import bytes_of, size_of
from selfplay.rules.contract import Game
from selfplay.rules.position import replay
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import read_bytes, write_file

_HEADER = b"selfplay-games 1\n"
_BY_GAME = {"starts": "<u4", "lengths": "<i4", "openings": "<i4", "endings": "u1", "nodes": "<i8", "payoffs": "<f8"}
_BY_PLY = {"choices": "<u2", "values": "<f2"}
_BY_SEAT_TOO = ("payoffs", "values")
_MOST_BYTES = 2**30


def _head(label: str, body: bytes) -> bytes:
    return _HEADER + hashlib.sha256(label.encode() + body).digest()


def write_batch(path: Path, label: str, game: Game, played: PlayedGames) -> None:
    """`label` says which batch of which run this is. It enters the checksum, so a file cannot stand in for another."""
    places: dict[bytes, int] = {}
    columns = vars(played) | {"starts": [places.setdefault(start.tobytes(), len(places)) for start in played.starts]}
    contents = json.dumps({"games": len(played), "starts": [_start_text(game, start) for start in places]})
    parts = [np.asarray(columns[name], kind).tobytes() for name, kind in (_BY_GAME | _BY_PLY).items()]
    body = zstandard.compress(b"".join([contents.encode(), b"\n", *parts]))
    write_file(path, _head(label, body) + body)


def checked_body(path: Path, label: str | None) -> bytes:
    """With no label, the checksum is ignored."""
    data = read_bytes(path)
    body = data[len(_head("", b"")) :]
    if not data.startswith(_HEADER if label is None else _head(label, body)):
        raise SelfplayError("the batch of games is damaged", path)
    return body


def read_batch(path: Path, label: str | None, game: Game) -> PlayedGames:
    """A checksum finds accidents only, and a run may come from anyone, so what compiled code relies on is checked."""
    body = checked_body(path, label)
    try:
        if zstandard.frame_content_size(body) > _MOST_BYTES:
            raise ValueError("it is too large")
        return _parsed(io.BytesIO(zstandard.decompress(body)), game)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, zstandard.ZstdError) as error:
        raise SelfplayError(f"the batch of games is damaged ({error})", path) from None


def _parsed(body: io.BytesIO, game: Game) -> PlayedGames:
    def column(name: str, kind: str, rows: int) -> NDArray[Any]:
        shape = (rows, game.players) if name in _BY_SEAT_TOO else (rows,)
        values = np.frombuffer(body.read(int(np.prod(shape)) * np.dtype(kind).itemsize), kind).reshape(shape)
        return values.astype(values.dtype.newbyteorder("="))

    contents = json.loads(body.readline())
    columns: dict[str, Any] = {name: column(name, kind, contents["games"]) for name, kind in _BY_GAME.items()}
    lengths = columns["lengths"]
    openings = columns["openings"]
    if not (len(lengths) and np.all((openings >= 0) & (openings <= lengths) & (lengths <= game.max_plies))):
        raise ValueError("a game has an impossible length")
    if not np.isfinite(columns["payoffs"]).all():
        raise ValueError("a game has an impossible result")
    columns |= {name: column(name, kind, int(lengths.sum())) for name, kind in _BY_PLY.items()}
    columns["starts"] = np.array([_start_state(game, text) for text in contents["starts"]])[columns["starts"]]
    return PlayedGames(**columns)


def _start_text(game: Game, state: bytes) -> str | None:
    """None for the usual start. A user's game may have no notation, but its hash fixes its layout, so it is in hex."""
    position = replay(game, state, ())
    return None if position == game.position() else state.hex() if game.source else position.exact_text()


def _start_state(game: Game, text: str | None) -> NDArray[np.uint8]:
    if text is not None and game.source:  # Such a game's code is bounds-checked.
        return np.frombuffer(bytes.fromhex(text), np.uint8).reshape(size_of(game.state))
    return bytes_of(game.position(text).state).copy()
