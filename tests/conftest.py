import json
from dataclasses import dataclass

import pytest
from hypothesis import settings

from selfplay.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} in JSON"))

    @property
    def error(self):
        """The message of a command that was refused as bad input."""
        assert self.code == 2, self.out + self.err
        assert "Traceback" not in self.err
        return self.err


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            main([str(word) for word in words])
        return Outcome(exit.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(autouse=True)
def nothing_trusted(tmp_path_factory, monkeypatch):
    """Each test has a list of trusted files of its own, and never touches the developer's."""
    monkeypatch.setenv("SELFPLAY_TRUST_DIR", str(tmp_path_factory.mktemp("trusted")))
    monkeypatch.setattr("selfplay.storage.sources._named", {})


@pytest.fixture(autouse=True)
def no_saved_games(tmp_path, monkeypatch):
    """Nor does a test touch the games that the developer has played."""
    monkeypatch.setenv("SELFPLAY_GAMES_DIR", str(tmp_path / ".games"))
