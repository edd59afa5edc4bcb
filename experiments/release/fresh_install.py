"""What a newcomer does: `make demo` in a fresh clone, and an install from a wheel and from a git URL.

python -m experiments.release.fresh_install [demo] [wheel] [git]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*words, folder, **variables):
    """Gives the peak memory of the largest process, in MB."""
    process = subprocess.Popen(list(map(str, words)), cwd=folder, env=ENVIRONMENT | variables)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{words} failed")
    return usage.ru_maxrss / 1024


def demo(folder):
    run("git", "clone", "--quiet", ROOT, ".", folder=folder)
    begun = time.perf_counter()
    megabytes = run("make", "demo", folder=folder, SELFPLAY_CACHE_DIR=str(folder / "cache"))
    print(f"make demo took {time.perf_counter() - begun:.0f} s and {megabytes:.0f} MB at most")


def install_and_use(requirement, folder):
    run(sys.executable, "-m", "venv", "venv", folder=folder)
    run("venv/bin/pip", "install", "--quiet", "--no-compile", requirement, folder=folder)
    (folder / "features.py").write_text("raise SystemExit('this shadowed the package')")
    run("venv/bin/selfplay", "train", "chess", "--generations", 1, "--out", "run", folder=folder)
    run("venv/bin/selfplay", "match", "run", "chess/learned", "--games", 4, "--nodes", 100, folder=folder)


def wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT, folder=folder)
    install_and_use(next(folder.glob("*.whl")), folder)


PARTS = {"demo": demo, "wheel": wheel, "git": lambda folder: install_and_use(f"git+{ROOT.as_uri()}", folder)}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as name:
            PARTS[part](Path(name))
