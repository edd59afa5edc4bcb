import io
import re

import pytest
from pages import MODELS, OWN_GAMES, quick_advice, short_name  # noqa: F401
from playing import random_positions

import selfplay
from selfplay.drawing.narration import status
from selfplay.drawing.renderers import renderer_of
from selfplay.play.entry import read_move
from selfplay.play.human_game import HumanGame
from selfplay.search.limit import Limit

PROMOTION = "7k/P7/8/8/8/8/8/K7 w - - 0 1"
OPENING_ROLL = "4HPwATDgc/ABMA 31"


@pytest.fixture
def play(cli, monkeypatch):
    def run(model, typed, *options):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        outcome = cli("play", model, "--depth", 1, "--seed", 1, *options)
        assert outcome.code == 0, outcome.err
        return outcome.out

    return run


# A hand of Kuhn poker can end with the first reply.
@pytest.mark.parametrize("model", [model for model in MODELS if model != "kuhn/textbook"], ids=short_name)
def test_in_any_game_the_hint_can_be_typed_and_taken_back(play, model):
    hint = re.search(r"Try (.*?)\. ", play(model, ["hint", "why", "moves", "board", "position", "help"]))[1]
    _, before, played, taken_back, _ = play(model, ["board", hint, "undo"]).split("Your move> ")
    assert f"You: {hint}" in played
    assert taken_back == before != played


def test_chess_is_played_in_san_to_the_end(play):
    out = play(
        "chess/textbook", ["hint", "Ra8", "Kh2", "undo", "quit"], "--position", "6k1/5ppp/8/8/8/8/8/R6K w - - 0 1"
    )
    assert "Try Ra8#. You win in 1" in out
    assert re.search(r"You: Ra8#.*You win: checkmate\..*the game is over.*1 R \. ", out, re.DOTALL)


def test_the_engine_opens_when_the_person_is_black_and_the_board_is_turned(play):
    out = play("chess/textbook", ["undo"], "--side", "black")
    assert re.search(r"You are Black.*White: \w+.*h g f e d c b a", out, re.DOTALL)
    assert "there is no move of yours to take back" in out


def test_an_illegal_move_is_answered_and_the_game_goes_on(play):
    out = play("chess/textbook", ["e5", "N", "", "nf3"])
    assert "'e5' is not a legal move; you can play Na3," in out
    assert "did you mean Na3, Nc3, Nf3, Nh3?" in out
    assert "You: Nf3" in out


def test_a_check_and_a_forced_capture_are_each_called_by_their_name():
    checked, forced = (
        selfplay.game("chess").position("7k/8/8/8/8/8/8/K6R b - - 0 1"),
        selfplay.game("checkers").position("B:W18:B15"),
    )
    assert status(checked, renderer_of(checked.game)) == "Black to move, in check"
    assert status(forced, renderer_of(forced.game)) == "Black to move, with a capture to make"


def test_why_gives_evals_terms(play):
    out = play("chess/textbook", ["why"], "--position", "7k/8/8/p7/P7/P7/8/K7 w - - 0 1")
    assert re.search(
        r"After K.*\nEval for you +(\+1\S*) +Worth 64%. In pawns.*\n +Number of pawns +\1  a3 a4 a5\n", out
    )


@pytest.mark.parametrize(
    ("game", "position", "typed", "meant"),
    [
        ("chess", None, "E2-E4", "e2e4"),
        ("chess", None, "g1 f3", "g1f3"),
        ("chess", PROMOTION, "a8=N", "a7a8n"),
        ("chess", PROMOTION, "a7 a8 rook", "a7a8r"),
        ("chess", "4k3/8/8/8/8/8/8/4K2R w K - 0 1", "o-o", "e1g1"),
        ("checkers", None, "11 15", "11-15"),
        ("backgammon", OPENING_ROLL, "6-5 8-5", "8/5 6/5"),
        ("go", None, "p", "pass"),
        ("oh-hell", "K84.9.2.AT/???????/??????? TD 1,5,5", "10♣", "TC"),
        (OWN_GAMES[0], None, "d", "d1"),
        (OWN_GAMES[1], "4", "H", "hold"),
    ],
)
def test_move_entry_is_forgiving(game, position, typed, meant):
    start = selfplay.game(game).position(position)
    assert read_move(start, renderer_of(start.game), typed) == start.move_code(meant)


@pytest.mark.parametrize(
    ("game", "position", "typed"),
    [("chess", PROMOTION, "a7a8"), ("chess", None, "?!"), ("checkers", None, "1-115"), ("go", None, "a")],
)
def test_move_entry_does_not_guess(game, position, typed):
    start = selfplay.game(game).position(position)
    with pytest.raises(selfplay.SelfplayError):
        read_move(start, renderer_of(start.game), typed)


@pytest.mark.parametrize("model", MODELS, ids=short_name)
def test_every_legal_move_can_be_clicked_and_typed(model):
    for position in random_positions(model.rpartition("/")[0], 12, seed=2):
        if position.mover is not None:
            renderer = renderer_of(position.game, position.mover)
            ways = renderer.ways(position)
            assert set(ways.values()) == set(position.move_codes), position
            assert not any(path[:length] in ways for path in ways for length in range(len(path))), position
            for move in position.move_codes[:: len(position.move_codes) // 8 + 1]:
                assert ways[renderer.path(position, move)] == move, position
                assert read_move(position, renderer, renderer.move_name(position, move)) == move, position


def test_taking_a_move_back_does_not_throw_the_dice_again():
    sitting = HumanGame(selfplay.load("backgammon/textbook"), Limit(depth=1), OPENING_ROLL, None, seed=None)
    rolls = set()
    for move in sitting.seen.move_codes[:6]:
        sitting.play(move)
        rolls.add(sitting.steps[-1].name)
        sitting.undo()
    assert len(rolls) == 1


def test_one_seats_view_of_a_deal_is_played_from_that_seat(play):
    out = play("oh-hell/textbook", [], "--position", "???????/K84.9.2.AT/??????? TD")
    assert "You are North" in out
    assert set(re.findall(r"\b[2-9TJQKA][SHDC]\b", out)) == {"KS", "8S", "4S", "9H", "2D", "AC", "TC", "TD"}


def test_the_opponents_secret_moves_are_not_told(play):
    out = play(f"{OWN_GAMES[2]}/zero", [], "--side", 2)
    assert "Player 1: (hidden) (hidden)" in out
    assert "#" not in out.replace("# ship", "")


def test_closed_input_ends_the_game_and_bytes_that_are_not_text_are_no_move(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    assert cli("play", "tic-tac-toe/textbook").code == 0
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xff\n"), "utf-8"))
    assert "is not a legal move" in cli("play", "tic-tac-toe/textbook").out


def test_mistakes_in_the_command_are_explained(cli):
    assert "White" in cli("play", "chess/textbook", "--side", "red").error
    assert "bad chess position" in cli("play", "chess/textbook", "--position", "nonsense").error
    assert "only a run's folder has generations" in cli("play", "chess/textbook", "--generation", 1).error
    assert "--port is for --web" in cli("play", "chess/textbook", "--port", 8000).error
