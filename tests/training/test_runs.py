"""A run gives the same weights whatever happens to it. An undisturbed run is the reference."""

import dataclasses
import errno
import hashlib
import itertools
import json
import os
import shutil
import stat
import weakref

import numpy as np
import pytest
import zstandard
from small_runs import COMMAND, CORNERS, train, without_plots  # noqa: F401 (a fixture)

import selfplay
from selfplay.training import trainer as training
from selfplay.training.refit import StoredGames
from selfplay.training.run import RunFolder
from tests.stress.kill_runs import games_and_models


def stop_at(games):
    def progress(now):
        if now.games >= games:
            raise KeyboardInterrupt

    return progress


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return train(tmp_path_factory.mktemp("undisturbed"), workers=2)


@pytest.fixture
def copy(undisturbed, tmp_path):
    return shutil.copytree(undisturbed.path, tmp_path / "copy")


@pytest.mark.parametrize("workers", [1, 5])
def test_the_number_of_workers_changes_nothing(undisturbed, tmp_path, workers):
    assert games_and_models(train(tmp_path, workers=workers).path) == games_and_models(undisturbed.path)
    assert undisturbed.model.weights != undisturbed.model_of(3).weights


def test_a_larger_budget_extends_a_run_and_a_smaller_one_leaves_it(undisturbed, cli):
    for generations, total in [(1, 1), (3, 3), (2, 3), (4, 4)]:
        assert cli(*COMMAND, "--generations", generations, "--out", "run", "--json").json["generations"] == total
    assert selfplay.load("run").weights == undisturbed.model.weights


def test_an_interrupted_run_keeps_its_last_model_and_its_games(undisturbed, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, progress=stop_at(200))
    assert selfplay.load(tmp_path).weights == undisturbed.model_of(2).weights
    kept = {file: file.stat().st_ino for file in tmp_path.glob("generations/0003/*.games")}
    assert len(kept) == 2
    assert train(tmp_path).model.weights == undisturbed.model.weights
    assert kept == {file: file.stat().st_ino for file in kept}


def test_without_a_folder_the_same_command_resumes_and_another_starts_afresh(cli):
    first, again = (cli(*COMMAND, "--generations", count, "--json") for count in (1, 2))
    other = cli(*COMMAND, "--generations", 1, "--lambda", 0.25, "--json")
    assert first.json["model"] == again.json["model"] != other.json["model"]
    assert "Resuming" in again.err


@pytest.mark.parametrize(
    ("words", "difference"),
    [
        (("--seed", 6), "seed is 5 there and 6 here"),
        (("--features", "cells"), "features is cells,lines there and cells here"),
        (("--games", 50), "games is 75 there and 50 here"),
        (("--estimator", "ridge"), "estimator is not set there and Ridge"),
        (("--init", "tic-tac-toe/textbook"), "init is not set there"),
    ],
)
def test_other_settings_are_refused_by_name(copy, cli, words, difference):
    before = (copy / "run.json").read_bytes()
    assert difference in cli(*COMMAND, *words, "--generations", 5, "--out", copy).error
    assert (copy / "run.json").read_bytes() == before


def test_a_run_keeps_the_defaults_that_it_began_with(undisturbed, tmp_path, monkeypatch):
    train(tmp_path, 2)
    game = selfplay.game("tic-tac-toe")
    monkeypatch.setitem(vars(game), "recipe", dataclasses.replace(game.recipe, penalty=50.0, features=("cells",)))
    assert train(tmp_path).model.weights == undisturbed.model.weights


def test_a_folder_of_other_files_is_left_alone(cli, tmp_path):
    (tmp_path / "model.json").write_text("mine")
    assert "is not a run" in cli(*COMMAND, "--out", tmp_path).error
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


DAMAGE = {
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:-9]),
    "emptied": lambda file: file.write_bytes(b""),
    "one bit": lambda file: file.write_bytes(file.read_bytes()[:-1] + bytes([file.read_bytes()[-1] ^ 1])),
    "another batch": lambda file: shutil.copy(file.with_name("00000.games"), file),
}


@pytest.mark.parametrize("generation", [1, 4])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_batch_is_named_and_played_again(undisturbed, copy, cli, damage, generation):
    DAMAGE[damage](file := copy / f"generations/{generation:04}/00001.games")
    assert f"{file}: the batch of games is damaged" in cli(*COMMAND, "--generations", 4, "--out", copy).err
    assert games_and_models(copy) == games_and_models(undisturbed.path)


def test_old_games_may_be_deleted_and_recent_ones_come_back(undisturbed, copy):
    for file in copy.glob("generations/*/*.games"):
        file.unlink()
    train(copy)
    assert {file.parent.name for file in copy.glob("generations/*/*.games")} == {"0003", "0004"}
    assert games_and_models(copy).items() < games_and_models(undisturbed.path).items()


def test_damaged_models_are_fitted_again(undisturbed, copy, cli):
    for file in copy.glob("**/model.json"):
        file.write_text("{")
    assert "0004/model.json" in cli(*COMMAND, "--generations", 4, "--out", copy).err
    assert games_and_models(copy) == games_and_models(undisturbed.path)
    assert selfplay.load(copy).weights == undisturbed.model.weights


RECORD_DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "cut in the defaults": lambda file: file.write_text(file.read_text().partition('"match_nodes"')[0]),
    "cut in the generations": lambda file: file.write_bytes(file.read_bytes()[:-600]),
    "a wrong type": lambda file: file.write_text(file.read_text().replace('"number": 2', '"number": "2"')),
}


@pytest.mark.parametrize("has_copy", [True, False], ids=["with its copy", "as the release left it"])
@pytest.mark.parametrize("damage", RECORD_DAMAGE)
def test_a_damaged_record_is_made_again(undisturbed, copy, cli, damage, has_copy):
    if not has_copy:
        (copy / "generations/record.json").unlink()
    RECORD_DAMAGE[damage](copy / "run.json")
    assert "Error" in cli(*COMMAND, "--lambda", 0.25, "--generations", 1, "--out", copy).err
    assert "run.json" in cli(*COMMAND, "--generations", 1, "--out", copy).err
    assert games_and_models(copy) == games_and_models(undisturbed.path)
    assert selfplay.load(copy).weights == undisturbed.model.weights
    figures = [
        [(one.games, one.nodes, one.validation_loss) for one in run.curve] for run in (selfplay.Run(copy), undisturbed)
    ]
    assert figures[0] == figures[1]
    assert len(json.loads((copy / "run.json").read_text())["generations"]) == 4


def test_a_damaged_record_can_be_read_as_far_as_it_goes(undisturbed, copy):
    record = copy / "run.json"
    record.write_text(record.read_text().replace('"seed": 5', '"seed": 7'))
    assert RunFolder.open(copy).settings["seed"] == 5
    shutil.move(copy / "generations/record.json", record)
    RECORD_DAMAGE["cut in the generations"](record)
    assert selfplay.Run(copy).curve == undisturbed.curve[:2]
    RECORD_DAMAGE["emptied"](record)
    with pytest.raises(selfplay.SelfplayError, match="makes it again: selfplay train tic-tac-toe --games 75"):
        selfplay.Run(copy)


def test_a_run_that_has_lost_its_settings_goes_on_under_new_defaults(undisturbed, copy, monkeypatch):
    for name in ("run.json", "generations/record.json"):
        (copy / name).unlink()
    game = selfplay.game("tic-tac-toe")
    monkeypatch.setitem(vars(game), "recipe", dataclasses.replace(game.recipe, depth=1))
    run = train(copy, 5)
    assert run.model_of(4).weights == undisturbed.model.weights
    assert [one.nodes for one in run.curve[:4]] == [one.nodes for one in undisturbed.curve]


def test_generations_extend_a_run_that_the_clock_cut_short(tmp_path):
    assert train(tmp_path, None, minutes=1e-4, games=5000).games < 5000
    assert train(tmp_path, 2, games=5000).generations == 2


@pytest.mark.parametrize("contents", [{"games": 26}, {"games": -1}, {"starts": []}, {"starts": ["XXXXXXXXXX"]}])
def test_a_forged_batch_with_a_true_checksum_is_refused(copy, contents):
    run = RunFolder.open(copy)
    path, label = run._place(1, 0)
    line, _, columns = zstandard.decompress(path.read_bytes()[17 + 32 :]).partition(b"\n")
    body = zstandard.compress(json.dumps(json.loads(line) | contents).encode() + b"\n" + columns)
    path.write_bytes(b"selfplay-games 1\n" + hashlib.sha256(label.encode() + body).digest() + body)
    run.check_batch(1, 0)
    with pytest.raises(selfplay.SelfplayError, match=r"00000.games: .* damaged \("):
        run.read_batch(1, 0)


def test_a_folder_in_use_is_refused(tmp_path, cli):
    errors = []
    train(tmp_path / "run", 1, progress=lambda _: errors.append(cli(*COMMAND, "--out", "run").error))
    assert errors
    assert all("another process is working on this run" in error for error in errors)


def test_a_disk_that_fills_at_any_write_leaves_a_run_that_resumes(undisturbed, cli, monkeypatch, tmp_path):
    for room in itertools.count():
        writes = itertools.count()

        def sync(descriptor, writes=writes, room=room):
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode) and next(writes) >= room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", sync)
            outcome = cli(*COMMAND, "--generations", 2, "--out", room)
        if outcome.code == 0:
            break
        assert "No space left on device; the run is unharmed, and the same command resumes it" in outcome.error
        assert not list(tmp_path.glob("**/*.part"))
        assert train(str(room), 2).model.weights == undisturbed.model_of(2).weights
    assert room >= 15


def test_a_run_with_a_users_file_and_book_resumes_until_either_changes(cli, tmp_path):
    (tmp_path / "corners.py").write_text(CORNERS)
    (tmp_path / "book.txt").write_text("X--------\n----X---O\n")
    command = (*COMMAND, "--features", "lines,corners.py", "--book", "book.txt", "--json", "--out")
    for folder, generations in [("whole", 3), ("parts", 2), ("parts", 3)]:
        assert cli(*command, folder, "--generations", generations).json["generations"] == generations
    assert selfplay.load("parts").weights == selfplay.load("whole").weights
    assert selfplay.load("parts").weights["corners.corner"] != 0

    (tmp_path / "book.txt").write_text("X--------\n")
    assert "book is" in cli(*command, "parts").error
    (tmp_path / "corners.py").write_text(CORNERS + "# edited\n")
    assert "features is lines,corners.py (hash " in cli(*command, "parts").error


def test_only_the_window_of_generations_stays_in_memory(tmp_path, monkeypatch):
    alive, counts, pack_rows = weakref.WeakSet(), [], training.pack_rows

    def watched(recorder, samples):
        alive.update(chunks := pack_rows(recorder, samples))
        return chunks

    monkeypatch.setattr(training, "pack_rows", watched)
    train(tmp_path, 8, progress=lambda now: now.finished and counts.append(len(alive)))
    assert counts[1:] == [2 * counts[0]] * 7


def test_stored_games_give_the_positions_that_training_saw(undisturbed):
    stored = StoredGames(undisturbed.path, selfplay.game("tic-tac-toe"))
    assert sum(map(len, stored.samples("logistic"))) == sum(past.positions for past in undisturbed.curve[-2:])
    assert (stored.games, stored.skipped) == (150, 0)


def test_stored_games_can_have_other_targets_and_skip_a_damaged_batch(copy):
    DAMAGE["cut short"](copy / "generations/0001/00000.games")
    stored = StoredGames(copy, selfplay.game("tic-tac-toe"), lambda_=1, window=9)
    assert set(np.concatenate([samples.targets for samples in stored.samples("logistic")])) == {-1, 0, 1}
    assert (stored.games, stored.skipped) == (275, 25)
