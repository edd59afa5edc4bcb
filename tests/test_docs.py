"""Runs each page's examples in order, in an empty folder. Only `minutes` is cut down.

A block whose first line is `# NAME.py` or `# NAME.ini` is saved under that name, and a JSON block as model.json.
"""

import io
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# experiments/release/fresh_install.py, test_cluster.py and test_web.py run these.
RUN_ELSEWHERE = re.compile(r"(make|pip|dask|python -m (experiments|tests))\b|.*--(web|cluster)\b")


def blocks(page):
    text = re.sub(r"(minutes[ =])[\d.]+", r"\g<1>0.01", page.read_text(encoding="utf-8"))
    return re.findall(r"^```(sh|python|json|ini)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_examples(page, cli, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.setattr("sys.stdin", io.StringIO())
    names = {}
    for language, code in blocks(page):
        if language == "json":
            Path("model.json").write_text(code)
            assert cli("show", "model.json").code == 0
        elif file := re.match(r"# (\w+\.(?:py|ini))\n", code):
            Path(file[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, names)
        else:
            for line in (line for line in code.splitlines() if not RUN_ELSEWHERE.match(line)):
                if piped := re.match(r"printf '(.*)' \| (.*)", line):
                    monkeypatch.setattr("sys.stdin", io.StringIO(piped[1].replace("\\n", "\n")))
                program, *words = shlex.split(piped[2] if piped else line, comments=True)
                outcome = cli(*words)
                assert (program, outcome.code) == ("selfplay", 0), f"{line}\n{outcome.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_experiments_exist(page):
    text = re.sub(r"```python.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, heading in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if heading else [""]
        assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
    for name in re.findall(r"\b(?:experiments|tests)(?:\.\w+)+", text):
        assert (ROOT / f"{name.replace('.', '/')}.py").exists(), name


def test_the_quickstart(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["quickstart", str(tmp_path), "0.01"])
    runpy.run_path(str(ROOT / "examples" / "quickstart.py"))
    assert "Elo" in capsys.readouterr().out
    assert (tmp_path / "curve.svg").exists()


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run: python -m tests.support.reference"
