"""The compile cache, and its key."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from selfplay.native.cache import cache_folder
from selfplay.native.fingerprint import Fingerprint

PROGRAM = """
import logging
from selfplay.native.build import build
import helper
logging.basicConfig(level=logging.INFO)
def entry(number: int) -> int:
    return helper.scaled(number)
entry.__module__ = "selfplay.example"
print(build("the example", entry)["entry"](7))
"""


@pytest.fixture
def start(tmp_path):
    """Runs the program in a new process, and gives its answer and whether it compiled."""
    (tmp_path / "program.py").write_text(PROGRAM)

    def run(factor, comment="", cache=tmp_path / "cache"):
        (tmp_path / "helper.py").write_text(f"FACTOR = {factor}\ndef scaled(n):\n    return n * FACTOR  {comment}\n")
        settings = {"SELFPLAY_CACHE_DIR": str(cache), "PYTHONPATH": str(Path(__file__).parents[2])}
        command = [sys.executable, "-B", tmp_path / "program.py"]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=True)
        return int(done.stdout), "Compiling the example" in done.stderr

    return run


def test_the_cache_follows_edits_and_recovers_from_damage(start, tmp_path):
    assert start(2) == (14, True)
    assert start(2, "# a comment") == (14, False)
    assert start(3) == (21, True)
    for file in (tmp_path / "cache").iterdir():
        data = file.read_bytes()
        file.write_bytes(data[:200] + bytes([data[200] ^ 1]) + data[201:])
    assert start(3) == (21, True)
    assert start(3) == (21, False)


def test_it_works_with_nowhere_to_write(start, tmp_path):
    assert start(2, cache=tmp_path / "program.py" / "not a folder") == (14, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has other folders")
def test_the_cache_folder_follows_its_variables_in_order(monkeypatch):
    places = {
        "SELFPLAY_CACHE_DIR": ("/a", "/a"),
        "NUMBA_CACHE_DIR": ("/b", "/b/selfplay"),
        "XDG_CACHE_HOME": ("/c", "/c/selfplay"),
        "HOME": ("/d", "/d/.cache/selfplay"),
    }
    for name, (value, _) in places.items():
        monkeypatch.setenv(name, value)
    for name, (_, folder) in places.items():
        assert cache_folder() == Path(folder)
        monkeypatch.delenv(name)


def key_of(text, number):
    scope = {"__name__": "example"}
    imports = "import collections, dataclasses, enum, functools, types, typing; import numpy as np\n"
    exec(imports + "from selfplay.vocabulary import *\n" + text.replace("#", str(number)), scope)
    return str(Fingerprint(scope["f"]))


@pytest.mark.parametrize(
    "text",
    [
        "def f(x=#): return x",
        "def f(*, x=#): return x",
        "f = (lambda k: lambda: k)(#)",
        "D = {'a': [np.arange(5000) == 2000 + #]}\nf = lambda: D",
        "D = {'a': lambda: #}\nf = lambda: D",
        "D = collections.defaultdict(lambda: #)\nf = lambda: D",
        "D = collections.deque([np.arange(5000) == 2000 + #])\nf = lambda: D",
        "S = {(1, #)}\nf = lambda: S",
        "class E(enum.IntEnum): A = #\nf = lambda: E.A",
        "class E(enum.Enum): A = 0; B = #\nf = lambda: E(0)",
        "class C: A = #\nf = lambda: C.A",
        "class B: A = #\nclass C(B): pass\nc = C()\nf = lambda: g(c)\ng = lambda c: c.A",
        "class C:\n __repr__ = lambda self: 'C'\nc = C(); c.a = #\nf = lambda: c.a",
        "class C:\n a = property(lambda self: #)\nc = C()\nf = lambda: c.a",
        "class C:\n a = staticmethod(lambda: #)\nf = lambda: C.a()",
        "class C:\n __getitem__ = lambda self, at: #\nc = C()\nf = lambda: c[0]",
        "c = types.SimpleNamespace(a=np.arange(5000) == 2000 + #)\nf = lambda: c.a",
        "class P(typing.NamedTuple): a: int = #\nf = lambda: P()",
        "P = collections.namedtuple('P', 'a# b')\nf = lambda: P(1, 2)",
        "g = functools.partial(lambda k: k + #, 1)\nf = lambda: g()",
        "class S(Struct): a = array(#)\nf = lambda: local(S)",
        "class S(Struct):\n K = #\n a = lambda self: self.b()\n b = lambda self: self.K\nf = lambda: local(S).a()",
    ],
)
def test_the_key_changes_with_whatever_the_code_can_reach_and_with_nothing_else(text):
    assert key_of(text, 1) == key_of(text, 1) != key_of(text, 2)


def test_the_key_ignores_what_is_not_reached():
    text = "class C: A = 0; B = #\nA = #\ng = lambda: #\nf = lambda: C.A"
    assert key_of(text, 1) == key_of(text, 2)
