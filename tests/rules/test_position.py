import pytest

import selfplay


@pytest.mark.parametrize(
    ("game", "text", "moves", "ending"),
    [
        ("chess", None, "f3 e5 g4", None),
        ("chess", None, "f3 e5 g4 Qh4", "checkmate"),
        ("chess", None, "Nf3 Nf6 Ng1 Ng8 " * 2, "threefold repetition"),
        ("chess", "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "", "stalemate"),
        ("chess", "7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra2", "fifty-move rule"),
        ("chess", "7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra8", "checkmate"),
        ("chess", "7k/8/6K1/8/8/8/8/B7 b - - 0 1", "", "insufficient material"),
        ("tic-tac-toe", "XXXOO----", "", "three in a row"),
        ("tic-tac-toe", "XOXXOOOXX", "", "full board"),
        ("othello", None, "d3 c3 b3 d2 e1 d6 d7 e3 f4", "neither side can move"),
        ("go", None, "pass pass", "two passes"),
        ("backgammon", "4P8PAAABAAAAAA 21", "1/off", "gammon"),
    ],
)
def test_a_position_says_why_the_game_ended(game, text, moves, ending):
    assert selfplay.game(game).position(text).play_all(moves.split()).ending == ending


def test_lines_that_branch_keep_their_own_repetitions():
    fork = selfplay.game("chess").position().play_all(["Nf3", "Nf6", "Ng1", "Ng8", "Nf3", "Nf6"])
    away = fork.play_all(["Nd4", "Nd5", "Nf3"])
    back = fork.play("Ng1")
    assert (away.play("Nf6").result, back.play("Ng8").result) == ((0, 0), (0, 0))
    assert (away.play("Nb6").result, back.play("Nd5").result) == (None, None)
    for position in (fork, away, back):
        assert position.recent_keys == [earlier.facts.key for earlier in position.history()]


@pytest.mark.parametrize(
    ("text", "plain", "mover"),
    [
        ("4HPwATDgc/ABMA:cIkFAAAAAAAA", "4HPwATDgc/ABMA 31", 0),
        ("4HPwATDgc/ABMA:cAkAAAAAAAAA", "4HPwATDgc/ABMA", None),
        ("GNUBgID: 4HPwATDgc/ABMA:QYkqASAAIAAA", "4HPwATDgc/ABMA 52", 0),  # the example in GNU Backgammon's manual
        ("Position ID: sGfwATDgc/ABMA\n Match ID   : MIEFAAAAAAAA", "sGfwATDgc/ABMA 31", 1),
    ],
)
def test_backgammon_reads_a_match_id(text, plain, mover):
    game = selfplay.game("backgammon")
    position = game.position(text)
    assert (str(position), position.mover) == (plain, mover)
    assert position.moves() == game.position(plain).moves()
    assert game.position(position.exact_text()) == position
