import collections
import random
from pathlib import Path

import pyspiel
import pytest
from endplay.parsers import pbn

import selfplay
from selfplay.games.bridge.deal import SOUTH
from selfplay.play.hidden import sampled
from selfplay.storage.errors import SelfplayError
from tests.oracles.bridge import leaders_tricks, random_deal

GAME = selfplay.game("bridge")
BOARDS = """\
% PBN 2.1
[Event "A club night"]
[Board "1"]
{ A comment, which goes on

[Deal "N:- - - -"] }
[Deal "W:KQ2.AT9.J832.T74 AJ4.K873.K5.A982 T9876.Q2.T96.J65 53.J654.AQ74.KQ3"]
[Declarer "N"]
[Contract "4HX"]
[Auction "N"]
1NT Pass 4H X
AP
[Play "E"]
ST S3 SQ =1= SA
S6 S5 SK S4!
*

[Board "2"]
[Deal "#"]
[Declarer ""]
[Contract "Pass"]
"""


def random_position(seed, cards):
    chooser = random.Random(seed)
    position = GAME.position(f"{random_deal(seed)} {'NESW'[seed % 4]} {('NT', *'SHDC')[seed % 5]}")
    for _ in range(cards):
        position = position.play(chooser.choice(position.moves()))
    return position


@pytest.mark.parametrize("seed", range(10))
def test_the_play_agrees_with_openspiel(seed):
    chooser = random.Random(seed)
    deal, declarer, strain = random_deal(seed), seed % 4, ("NT", *"SHDC")[seed % 5]
    ours = GAME.position(f"{deal} {'NESW'[declarer]} {strain}")
    theirs = pyspiel.load_game("bridge", {"use_double_dummy_result": False}).new_initial_state()
    hands = [
        [
            "CDHS".index(suit) + 4 * "23456789TJQKA".index(rank)
            for suit, ranks in zip("SHDC", hand.split("."))
            for rank in ranks
        ]
        for hand in deal[2:].split()
    ]
    passes = [52] * 3
    for action in [
        *(card for cards in zip(*hands) for card in cards),
        *passes[:declarer],
        55 + "CDHSN".index(strain[0]),
        *passes,
    ]:
        theirs.apply_action(action)
    while not theirs.is_terminal():
        actions = {"CDHS"[card % 4] + "23456789TJQKA"[card // 4]: card for card in theirs.legal_actions()}
        assert (set(ours.moves()), ours.mover) == (set(actions), theirs.current_player())
        move = chooser.choice(ours.moves())
        ours = ours.play(move)
        theirs.apply_action(actions[move])
    assert f"Declarer tricks won: {ours.result[declarer]:g}\n" in str(theirs)
    assert ours.result[0] == ours.result[2] == 13 - ours.result[1]


@pytest.mark.parametrize("tricks", range(1, 7))
def test_exact_endings_agree_with_a_double_dummy_solver(tricks):
    engine = selfplay.Engine("bridge-open/textbook")
    for seed in range(5):
        deal = random_deal(seed, tricks), "NESW"[seed % 4], ("NT", *"SHDC")[seed]
        found = engine.search(engine.model.game.position(" ".join(deal)), depth=4 * tricks)
        solved = leaders_tricks(*deal)
        assert found.score == solved[found.move] == max(solved.values())


def test_the_dummy_is_shown_after_the_opening_lead():
    position = GAME.position(f"{random_deal(1)} S NT")
    hidden = [
        [hand == "-" for hand in str(one.seen_by(3))[2:].split()[:4]]
        for one in (position, position.play(position.moves()[0]))
    ]
    assert hidden == [[True, True, True, False], [False, True, True, False]]


@pytest.mark.parametrize("cards", [0, 1, 6, 30, 47])
def test_a_sampled_deal_agrees_with_all_that_the_seat_has_seen(cards):
    for seed in range(8):
        position = random_position(seed, cards)
        seen = position.seen_by(position.mover)
        other = sampled(seen, position.mover, seed)
        assert other.seen_by(position.mover) == seen == GAME.position(str(seen))
        assert GAME.position(str(other)) == other  # Reading replays the cards, so a broken void would be refused.


def test_the_first_eval_needs_only_declarers_and_dummys_cards():
    model = selfplay.load("bridge/learned")
    for seed in range(5):
        north, _, south, _ = random_deal(seed)[2:].split()
        seen = GAME.position(f"N:{north} - {south} - S NT")
        evals = [model.evaluate(sampled(seen, SOUTH, deal), seat=SOUTH) for deal in range(4)]
        assert evals == pytest.approx(evals[:1] * 4)


def test_show_gives_the_textbooks_point_count(cli):
    count = cli("show", "bridge/textbook", "--json").json["summary"]["no trumps"]
    assert [count[name] for name in ("ace", "king", "queen", "jack", "ten")] == pytest.approx([4, 3, 2, 1, 0], abs=0.02)


def test_pbn_is_read_with_its_play():
    position = GAME.position(BOARDS.split('[Board "2"]')[0])
    hands = "N:AJ4.K873.K5.A982 T9876.Q2.T96.J65 53.J654.AQ74.KQ3 KQ2.AT9.J832.T74"
    assert str(position) == f"{hands} N H ST,S3,SQ,SA,S4,S6,S5,SK"


def test_a_duplicate_match_reads_pbn_and_writes_what_endplay_reads(cli):
    Path("club.pbn").write_bytes(b"\xef\xbb\xbf" + BOARDS.replace("\n", "\r\n").encode())
    found = cli("match", "bridge/textbook", "random", "--book", "club.pbn", "--games", 2, "--pbn", "out.pbn", "--json")
    assert found.json["wins"] == 2 * (found.json["margin"] > 0)
    assert "passed out" in found.err
    boards = pbn.loads(Path("out.pbn").read_text())
    assert [str(board.deal.north) for board in boards] == ["AJ4.K873.K5.A982"] * 2
    assert collections.Counter(board.info.North for board in boards) == {"bridge/textbook": 1, "random": 1}
    for board, text in zip(boards, Path("out.pbn").read_text().split("\n\n")):
        for card in board.play:
            board.deal.play(card)
        assert len(board.play) == 52
        assert GAME.position(text).result[0] == 6 + board.contract.level + board.contract.result


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("N:A... A... K... Q... S NT", "AS is there twice"),
        ("N:A... K... Q... J2... S NT", "one size"),
        ("N:A... K... Q... J... S 8NT", "not a strain"),
        ("N:A.2.. K.3.. Q.4.. J.5.. S NT SJ,H2", "North cannot play"),
    ],
)
def test_impossible_deals_are_refused(text, cause):
    with pytest.raises(SelfplayError, match=cause):
        GAME.position(text)


def test_self_play_is_face_up_and_so_learns_what_the_open_game_does(tmp_path):
    hidden, face_up = (
        selfplay.train(name, generations=1, games=30, depth=1, seed=1, out=tmp_path / name).model.weights
        for name in ("bridge", "bridge-open")
    )
    assert hidden == face_up
    assert hidden["points.won"] > 0
