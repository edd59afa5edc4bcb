"""Large text files, read a block at a time however they were compressed or encoded."""

import bz2
import codecs
import gzip
import itertools
import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from io import BufferedIOBase, BufferedReader
from pathlib import Path

import zstandard

from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, decode, decoded, reason
from selfplay.storage.limits import MAX_LINE_CHARACTERS
from selfplay.storage.notices import Notices

_BLOCK_BYTES = 2**20
_MARK_BYTES = 8  # a byte-order mark, and some text after it
_ZSTANDARD_STEP = 2048  # compressed bytes; they cannot grow to more than 64 MB
_ZSTANDARD_MARKS = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")  # a frame, or the padding that pzstd starts with
_LONE_ZERO = re.compile(b"\0(?<!\0\0)(?!\0)")
_ARCHIVE_MARKS = (b"PK\x03\x04", b"7z\xbc\xaf", b"Rar!")


def text_blocks(path: PathText, notices: Notices) -> Iterator[bytes]:
    """Whole lines of UTF-8 or Latin-1, with plain line ends and no byte-order marks.

    If a compressed file is damaged, the lines before the damage are given and the rest is noted as skipped.
    """
    rest = b""
    lines = 0  # that have been given
    try:
        for data in _narrowed(_regrouped(_decompressed(path))):
            data = rest + _LONE_ZERO.sub(b"", data)  # as in `decode`
            cut = max(data.rfind(b"\n"), data.rfind(b"\r", 0, len(data) - 1)) + 1
            rest = data[cut:]
            if _starts_with_overlong_line(data):  # Any later line lies within one block, which is no longer.
                cause = f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
                raise SelfplayError(cause, path, lines + 1)
            if cut:
                block = _tidied(data[:cut])
                lines += block.count(b"\n")
                yield block
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError) as error:
        notices.skip(f"the file is damaged or cut short, so its end is lost ({error})", path)
    else:
        if rest := _tidied(rest).rstrip(b"\x1a"):  # DOS marked the end of a file so.
            yield rest


def _starts_with_overlong_line(data: bytes) -> bool:
    return min(end for end in (data.find(b"\n"), data.find(b"\r"), len(data)) if end >= 0) > MAX_LINE_CHARACTERS


def text_lines(blocks: Iterable[bytes]) -> Iterator[tuple[int, str]]:
    """Each line with its number, but for those that are blank or start with #."""
    lines = (line.strip() for block in blocks for line in decode(block).removesuffix("\n").split("\n"))
    return ((number, line) for number, line in enumerate(lines, 1) if line and not line.startswith("#"))


def _tidied(data: bytes) -> bytes:
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.isascii() else data.replace(codecs.BOM_UTF8, b"").replace(b"\xc2\xa0", b" ")


def _decompressed(path: PathText) -> Iterator[bytes]:
    try:
        file = Path(path).open("rb")  # noqa: SIM115 (only a failure to open is the user's to mend)
    except (OSError, ValueError) as error:
        raise SelfplayError(f"cannot read it: {reason(error)}", path) from None
    with file:
        head = file.peek(6)
        if head.startswith(_ARCHIVE_MARKS):
            raise SelfplayError("it is an archive; unpack it first (gz, zst, bz2 and xz are read as they are)", path)
        if head.startswith(_ZSTANDARD_MARKS):
            yield from _zstandard_frames(file)
        else:
            yield from iter(partial(_opened_by_mark(file, head).read1, _BLOCK_BYTES), b"")


def _opened_by_mark(file: BufferedReader, head: bytes) -> BufferedIOBase:
    if head.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if head.startswith(b"BZh"):
        return bz2.BZ2File(file)
    return lzma.LZMAFile(file) if head.startswith(b"\xfd7zXZ") else file


def _zstandard_frames(file: BufferedReader) -> Iterator[bytes]:
    """Unlike the library's stream reader, this notices when the last frame is cut short."""
    decompressor = zstandard.ZstdDecompressor(max_window_size=2**31)
    frame = None
    while data := file.read(_ZSTANDARD_STEP):
        while data:
            frame = frame or decompressor.decompressobj()
            yield frame.decompress(data)
            data, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    if frame is not None:
        raise EOFError("it ends inside a frame")


def _regrouped(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The same bytes in blocks of an even size. What came before an error is given before the error is."""
    waiting = bytearray()
    try:
        for piece in pieces:
            waiting += piece
            while len(waiting) >= _BLOCK_BYTES:
                yield bytes(waiting[:_BLOCK_BYTES])
                del waiting[:_BLOCK_BYTES]
    except Exception:
        yield bytes(waiting)
        raise
    yield bytes(waiting)


def _narrowed(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-16 and UTF-32 become UTF-8. Other text is decoded piece by piece, as joined files mix encodings."""
    first = next(blocks)
    blocks = itertools.chain([first], blocks)
    encoding = decoded(first[:_MARK_BYTES] or b" ").detector.sniffed_encoding or ""
    if encoding.startswith(("utf-16", "utf-32")):
        return (text.encode(errors="replace") for text in codecs.iterdecode(blocks, encoding, errors="replace"))
    return blocks
