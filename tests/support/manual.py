"""The commands that the manual's pages show."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def commands_on(page, pattern):
    """The arguments of each `selfplay` command that matches, with the paths of examples made absolute."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    commands = (shlex.split(line, comments=True) for line in re.findall(f"^selfplay ({pattern}.*)", text, re.MULTILINE))
    return [[str(ROOT / word) if word.startswith("examples/") else word for word in words] for words in commands]
