"""Starts several processes at once on one empty compile cache, and then another that must find everything there.

python -m tests.stress.cold_starts [PROCESSES [COMMAND...]]
"""

import json
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support.processes import output_of, started


def cold_starts(count, words):
    """Gives each one's count of nodes, with the last one's at the end."""
    with tempfile.TemporaryDirectory() as cache, ExitStack() as stack:
        racers = [stack.enter_context(started(*words, "--json", SELFPLAY_CACHE_DIR=cache)) for _ in range(count)]
        outputs = [output_of(process) for process in racers]
        with started(*words, "--json", SELFPLAY_CACHE_DIR=cache) as last:
            output, said = last.communicate()
        assert "Compiling" not in said and not list(Path(cache).glob(".*.part")), said
    return [json.loads(text)["nodes"] for text in (*outputs, output)]


if __name__ == "__main__":
    processes, *command = sys.argv[1:] or ["4"]
    nodes = cold_starts(int(processes), command or ["analyse", "tic-tac-toe/textbook", "--depth", "9"])
    print(f"All succeeded, with these counts of nodes: {nodes}")
    sys.exit(len(set(nodes)) != 1)
