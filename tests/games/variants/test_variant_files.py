"""Variants in ini files: what is refused, and what is stored."""

import json
import pickle
from pathlib import Path

import pytest

import selfplay

RIDER = "[rider:chess]\ncustomPiece1 = z:NN\nstartFen = rzbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RZBQKBNR w KQkq - 0 1\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("[x:chess]\n\ngating = true", 3, "gating: this option is not supported"),
        ("[x:chess]\nmustCaptur = true", 2, "did you mean mustCapture?"),
        ("[base:chess]\nconnectN = 4\n[x:base]", 2, "connectN"),
        ("[x:shogi]", 1, "unknown parent 'shogi'"),
        ("[x:chess]\nmaxFile = 13", 2, "from 1 to 12"),
        ("[x:chess]\ncastling = maybe", 2, "true or false"),
        ("[x:chess]\ncastling = true\ncastling = false", 3, "given twice"),
        ("[x:chess]\ncustomPiece1 = z:zN", 2, "the modifier 'z'"),
        ("[x:chess]\ncustomPiece1 = z:X", 2, "no atom"),
        ("[x:chess]\ncustomPiece1 = z", 2, "z:NN"),
        ("[x:chess]\npromotionPieceTypes = qz", 2, "no piece has the letter 'z'"),
        ("[x:chess]\nflagRegionWhite = e4 z9", 2, "'z9' is not a square"),
        ("[x:chess]\nmaxRank = 6", 1, "startFen: it must have 6 ranks"),
        ("[x:chess]\nstartFen = k7/8/8/8/8/8/8/R3K3 w - - 0 1", 2, "Black is in check"),
        ("[x:chess]\nblastOnCapture = true", 2, "inherit from atomic"),
        ("[x:chess]\nmaxFile = f\nstartFen = r2k1r/6/6/6/6/6/6/R2K1R w KQ", 3, "castlingKingsideFile"),
        ("[x]\nmaxRank = 8", 1, "no pieces"),
        ("[x:chess]\n[x:chess]", 2, "defined twice"),
        ("castling = false\n[x:chess]", 1, "must be [NAME]"),
    ],
)
def test_a_fault_is_named_with_its_line(cli, text, line, cause):
    Path("mine.ini").write_text(text)
    error = " ".join(cli("perft", "mine.ini:x", "--depth", 1).error.split())
    assert f"mine.ini, line {line}: " in error and cause in error


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("8/8/8/8/8/8/8/4K3[] w - - 0 1", "Black has no king"),
        ("4k3/8/8/8/8/8/8/3KK3[] w - - 0 1", "more than one king"),
        ("4k3/8/8/8/8/8/8/4K3[K] w - - 0 1", "king cannot be in hand"),
        (f"4k3/8/8/8/8/8/8/4K3[{'P' * 300}] w", "more than 200 pieces"),
        ("4k3/8/8/8/8/8/8/4K2Z w", "'Z' is not a piece"),
        ("4k3/8/8/8/8/8/8/4K4 w", "rank 1 has 9 squares"),
        ("4k3/8/8/8/8/8/8/4K3 w - z9", "no cell 'z9'"),
    ],
)
def test_a_bad_position_is_refused(fen, cause):
    with pytest.raises(selfplay.SelfplayError, match=cause):
        selfplay.game("crazyhouse").position(fen)


def test_a_file_as_people_save_it_gives_the_same_game(tmp_path):
    (tmp_path / "a.ini").write_text(RIDER)
    untidy = "; café\n[other:chess]\ngating = true\n" + RIDER.replace("z:NN", "Z:NN  # rides").replace(
        "startFen", "STARTFEN"
    )
    (tmp_path / "B.INI").write_bytes((untidy + "pieceToCharTable = -\n").replace("\n", "\r\n").encode("utf-8-sig"))
    clean, other = (selfplay.game(f"{tmp_path}/{name}").position() for name in ("a.ini:rider", "B.INI:Rider"))
    assert "b1d5" in clean.moves() and other.moves() == clean.moves()


def test_a_model_keeps_its_variant_when_the_file_is_changed_or_lost(cli):
    Path("mine.ini").write_text(RIDER)
    model = selfplay.load("mine.ini:rider:castling=false/textbook")
    model.save("model.json")
    Path("mine.ini").write_text(RIDER.replace("NN", "N"))
    assert "b1d5" not in selfplay.game("mine.ini:rider").position().moves()
    Path("mine.ini").unlink()
    again = selfplay.load("model.json")
    assert again.game is model.game is pickle.loads(pickle.dumps(model.game)) and again.weights == model.weights
    assert "b1d5" in again.game.position().moves() and " - - " in str(again.game.position())


def test_a_stored_file_cannot_name_a_file_to_read(cli):
    Path("mine.ini").write_text(RIDER)
    selfplay.load("mine.ini:rider/zero").save("model.json")
    Path("model.json").write_text(json.dumps(json.loads(Path("model.json").read_text()) | {"game": "mine.ini:rider"}))
    assert "must be a built-in name" in cli("show", "model.json").error
