"""A UCI engine that goes wrong, as its argument says, when it is asked to move."""

import subprocess
import sys
from pathlib import Path

OPTIONS = """option name Log type string default none
option name UCI_LimitStrength type check default false
option name UCI_Elo type spin default 1350 min 1350 max 2850
option name Style type combo default Normal var Normal var Very Risky
option name Clear Hash type button
uciok"""

fault, log = sys.argv[1], None
for line in [] if fault == "mute" else sys.stdin:
    words = line.split()
    if log:
        with log.open("a") as file:
            file.write(line)
    if words[0] == "uci":
        print(OPTIONS, flush=True)
    elif words[:3] == ["setoption", "name", "Log"]:
        log = Path(line.partition(" value ")[2].strip())
    elif words[0] == "isready":
        print("readyok", flush=True)
    elif words[0] == "go" and fault in ("illegal", "repeat"):
        print("bestmove", "a1h8" if fault == "illegal" else "f6g8", flush=True)
    elif words[0] == "go" and fault == "babble":
        print("x" * 3_000_000, end="", flush=True)
    elif words[0] == "go" and fault == "spawn":
        with log.with_suffix(".pids").open("a") as file:
            print(subprocess.Popen(["sleep", "60"]).pid, file=file)
    elif words[0] == "quit" or (words[0] == "go" and fault == "crash"):
        break
