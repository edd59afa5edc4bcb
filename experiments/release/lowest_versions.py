"""Installs the lowest version of each dependency that pyproject.toml allows, and runs the tests on them.

python experiments/release/lowest_versions.py [PYTEST'S ARGUMENTS]
"""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]


def lowest(requirement):
    floor = re.match(r"([\w.\[\]-]+)>=([\w.]+)", requirement)
    if floor is None:
        sys.exit(f"{requirement} has no lowest version")
    return f"{floor[1]}=={floor[2]}"


def main(arguments):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    pins = [lowest(requirement) for requirement in project["dependencies"] + extras["cluster"]]
    tools = [tool for tool in extras["dev"] if not tool.startswith(("build", "import-linter", "mypy", "ruff"))]
    print("Testing", *pins, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        programs = Path(folder, "Scripts" if sys.platform == "win32" else "bin")
        subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", *pins, *tools, "-e", ROOT], check=True)
        environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        return subprocess.run([programs / "python", "-m", "pytest", *arguments], cwd=ROOT, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
