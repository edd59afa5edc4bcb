"""An interrupted match goes on from its journal, and ends as an undisturbed one does."""

import itertools

import chess.pgn
import pytest

import selfplay
from selfplay.arena import match as match_module
from selfplay.workers import journal
from selfplay.workers.journal import resumable
from selfplay.workers.pool import Workers


@pytest.fixture(autouse=True)
def journals(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "cache_folder", lambda: tmp_path / "cache")
    return lambda: list((tmp_path / "cache").glob("unfinished/*.journal"))


@pytest.fixture
def played(monkeypatch):
    """The batches that were really played."""
    batches, play_batch = [], match_module.play_batch
    monkeypatch.setattr(match_module, "play_batch", lambda *given: batches.append(given[0]) or play_batch(*given))
    return batches


def match(**changes):
    settings = {"games": 64, "depth": 1, "seed": 2, "workers": 1} | changes
    return selfplay.match("tic-tac-toe/textbook", "random", **settings).to_json() | {"seconds": None}


def interrupt(play=match, games=20, **changes):
    def progress(result):
        if result.games >= games:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play(progress=progress, **changes)


@pytest.mark.parametrize("sprt", [None, (0, 100)])
def test_the_same_match_plays_only_what_is_missing(played, journals, sprt):
    whole, batches = match(sprt=sprt), len(played)
    assert not journals()
    interrupt(games=4, sprt=sprt)
    interrupt(games=8, sprt=sprt)
    assert match(sprt=sprt) == whole
    assert len(played) == 2 * batches
    assert not journals()


@pytest.mark.parametrize("change", [{"seed": 3}, {"depth": 2}, {"random_moves": 0.5}])
def test_another_match_takes_nothing_from_the_journal(played, journals, change):
    interrupt()
    played.clear()
    match(**change)
    assert len(played) == 32
    assert len(journals()) == 1


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-5], lambda data: data[:8150] + b"???" + data[8153:], lambda _: b"?"]
)
def test_a_damaged_journal_costs_only_time(journals, damage):
    whole = match()
    interrupt()
    (file,) = journals()
    file.write_bytes(damage(file.read_bytes()))
    assert match() == whole


def test_a_match_goes_on_when_its_journal_cannot_be_written(monkeypatch, cli):
    monkeypatch.setattr(journal, "_SET_UP", journal._SET_UP + "PRAGMA max_page_count = 3;")
    outcome = cli("match", "tic-tac-toe/textbook", "random", "--games", 640, "--json")
    assert outcome.json["games"] == 640
    assert outcome.err.count("disk is full") == 1


def test_two_copies_of_a_match_can_run_at_once():
    inner = []
    outer = match(progress=lambda result: inner.append(match()) if result.games == 10 else None)
    assert inner == [outer]


def test_a_rebuilt_engine_is_a_change_of_circumstances(tmp_path):
    from selfplay.arena.outside import engine_files
    from selfplay.arena.players import make_limit, make_player

    def files(text):
        (tmp_path / "engine").write_text(text)
        players = tuple(make_player(name, make_limit(1)) for name in (f"uci:{tmp_path / 'engine'} --quiet", "random"))
        return engine_files(players)

    assert files("old") != files("rebuilt")


_serial = itertools.count()


def numbered(task, stop):
    return task, next(_serial)


def phases(*lists, circumstances=None):
    """Several maps in one journal, as a trial has, interrupted at the very end."""
    results = []
    with pytest.raises(KeyboardInterrupt), resumable(Workers.local(2), circumstances) as workers:
        for tasks in lists:
            with workers.map(numbered, tasks) as found:
                results += found
        raise KeyboardInterrupt
    return results


def test_a_journal_serves_several_phases_up_to_the_first_task_that_differs():
    first = phases("ab", "cde")
    assert phases("ab", "cde") == first
    changed = phases("ab", "cxe")
    assert [task for task, _ in changed] == list("abcxe")
    assert changed[:3] == first[:3]
    assert changed[4] != first[4]
    assert not set(phases("ab", circumstances="other")) & set(first)


def test_an_interrupted_match_leaves_a_whole_pgn_and_resuming_completes_it(tmp_path):
    def play(pgn, **more):
        selfplay.match("random", "random", game="chess", games=8, pgn=pgn, **more)

    def moves_in(path):
        with path.open() as file:
            return [str(game.mainline()) for game in iter(lambda: chess.pgn.read_game(file), None)]

    play(whole := tmp_path / "whole.pgn")
    interrupt(play, games=4, pgn=(parts := tmp_path / "parts.pgn"))
    assert moves_in(parts) == moves_in(whole)[:4]
    play(parts)
    assert moves_in(parts) == moves_in(whole)
    assert not list(tmp_path.glob(".*.part"))
