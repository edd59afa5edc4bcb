"""The words for a game's result."""

import re

WORDS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}  # by the first player's score

_SCORES = {"1-0": 1.0, "0-1": 0.0} | dict.fromkeys(("1/2-1/2", "1/2", "½-½", "½", "0.5-0.5", "0,5-0,5"), 0.5)
_DASH = re.compile(r"\s*[-–—−:]\s*")


def score_of(word: str) -> float | None:
    """The first player's score, if the word is a result such as 1-0."""
    return _SCORES[word] if word in _SCORES else _SCORES.get(_DASH.sub("-", word.strip()))
