"""The stated limits on input. Each is far above real use; docs/limits.md lists them."""

import math
import numbers
from contextlib import suppress

from selfplay.storage.errors import SelfplayError, quoted

MAX_FILE_BYTES = 64 * 2**20  # of a file that is read whole; games and labelled positions are streamed instead
MAX_LINE_CHARACTERS = 2**20
MAX_NESTING = 100
MAX_DEPTH = 100
MAX_HASH_MEGABYTES = 16_384
MAX_WEIGHTS = 8_000_000
MAX_WEIGHT_SIZE = 1e9
MAX_PENALTY = 1e12
MAX_WORKERS = 1024
MAX_GAMES = 10**9
MAX_GENERATIONS = 9999
MAX_NODES = 10**15
MAX_SECONDS = 10**8
MAX_SEED = 2**63 - 1


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """`value`, if it is a whole number in the range."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise SelfplayError(f"{name} must be a whole number from {least:,} to {most:,}, not {quoted(value)}")
    return int(value)


def real_number(name: str, value: object, least: float, most: float) -> float:
    """`value`, if it is a finite number in the range."""
    number = math.nan
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            number = float(value)
    if not least <= number <= most:
        raise SelfplayError(f"{name} must be a number from {least:g} to {most:g}, not {quoted(value)}")
    return number
