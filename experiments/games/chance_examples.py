"""Trains the two worked examples and plays them against zero weights, by the commands in docs/chance-and-hidden.md.

python -m experiments.games.chance_examples
"""

import subprocess
import sys
import tempfile

from tests.support.manual import commands_on

with tempfile.TemporaryDirectory() as folder:
    for words in commands_on("chance-and-hidden.md", ".*examples/"):
        subprocess.run([sys.executable, "-m", "selfplay", *words], cwd=folder, check=True)
