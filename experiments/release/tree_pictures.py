"""Draws the pictures of docs/game-trees.md, by running each `selfplay tree` command on that page.

python -m experiments.release.tree_pictures
"""

import subprocess
import sys

from tests.support.manual import ROOT, commands_on

for words in commands_on("game-trees.md", "tree [a-z]"):
    subprocess.run([sys.executable, "-m", "selfplay", *words], cwd=ROOT / "docs" / "images", check=True)
