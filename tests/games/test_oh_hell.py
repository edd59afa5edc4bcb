import collections
import itertools
import random

import pytest
from scipy.stats import chisquare

from selfplay.games.oh_hell.display import scene_of
from selfplay.native.random import Random
from selfplay.native.structs import bytes_of, from_bytes
from selfplay.rules.loader import load_game
from selfplay.rules.position import Position
from selfplay.search.engine import Engine
from selfplay.storage.errors import SelfplayError
from tests.oracles.oh_hell import compare_game

GAME = load_game("oh-hell")
EXAMPLE = "K84.9.2.A/T65..4.K7/92.J.AK3.2 TD 1,5,5 5H,8H"


def random_position(seed, plies):
    rng, position = random.Random(seed), GAME.position()
    for _ in range(plies):
        position = position.play(rng.choice(position.moves()))
    return position


def sampled(position, seat, stream):
    state = from_bytes(GAME.state, bytes_of(position.seen_by(seat).state))
    GAME.rules.sample(state, seat, stream)
    return Position(GAME, state)


@pytest.mark.parametrize("name", ["oh-hell", "oh-hell-open"])
def test_legal_moves_and_scores_agree_with_openspiel(name):
    scores = [score for seed in range(25) for score in compare_game(seed, name)]
    assert min(scores) < 10 <= max(scores)


@pytest.mark.parametrize("plies", [0, 5, 21, 22, 24, 25, 33, 46])
def test_text_gives_back_the_position_and_each_view_of_it(plies):
    position = random_position(plies, plies)
    for shown in (position, *map(position.seen_by, range(3))):
        assert GAME.position(str(shown)) == shown


def test_a_sampled_deal_agrees_with_all_that_the_seat_has_seen():
    stream, differing = Random(), 0
    for seed in range(40):
        position = random_position(seed, 22 + seed % 22)
        other = sampled(position, position.mover, stream)
        assert other.seen_by(position.mover) == position.seen_by(position.mover)
        assert GAME.position(str(other)) == other  # Reading replays the cards, so a broken void would be refused.
        differing += other != position
    assert differing > 35


def test_every_consistent_deal_is_equally_likely():
    # North has shown out of spades and hearts and East of spades, so North's cards leave East fewer to draw from.
    position = GAME.position("..2.2/??/?? AC 1,1,1 AS,AD,AH,KS,KD,KH,QS,QD,QH,JS,JD,JH,TH,TD,9H")
    stream = Random()
    hands = [scene_of(sampled(position, 0, stream).state).hands for _ in range(1500)]
    assert not any(card[1] in "SH" for hand in hands for card in hand[1])
    hearts = collections.Counter(sum(card[1] == "H" for card in hand[2]) for hand in hands)
    # 7 hearts and 18 cards of the minor suits are unseen, and North holds two of the 18.
    pairs = [16 * 15 / 2, 7 * 16, 7 * 6 / 2]
    assert chisquare([hearts[count] for count in range(3)], [1500 * n / sum(pairs) for n in pairs]).pvalue > 0.01


@pytest.mark.parametrize("model", ["oh-hell/textbook", "oh-hell/learned"])
def test_changing_only_unseen_cards_never_changes_a_move(model):
    engine, stream = Engine(model, seed=3), Random()
    for seed in range(48):
        position = random_position(seed, 22 + seed % 24)
        alike = [position, position.seen_by(position.mover), sampled(position, position.mover, stream)]
        assert (
            len({(found.move, found.score, found.nodes) for found in (engine.search(p, depth=3) for p in alike)}) == 1
        )


def test_with_the_hands_face_up_they_do_change_it():
    engine, stream, face_up = Engine("oh-hell-open/textbook"), Random(), load_game("oh-hell-open")
    positions = [random_position(seed, 22) for seed in range(20)]
    pairs = [(position, sampled(position, 0, stream)) for position in positions]
    assert any(len({engine.search(face_up.position(str(p)), depth=3).move for p in pair}) > 1 for pair in pairs)


def test_one_seats_view_of_a_game_can_be_followed_to_the_end():
    truth = random_position(5, 46).history()
    view = truth[22].seen_by(0)
    for before, after in itertools.pairwise(truth[22:]):
        view = view.play(before.move_text(after.last_move))
        assert view == after.seen_by(0)
    assert view.result == truth[-1].result


def test_the_engine_will_not_choose_for_a_hand_that_it_is_not_shown():
    with pytest.raises(SelfplayError, match="hidden from the mover"):
        Engine("oh-hell/textbook").search(GAME.position(EXAMPLE).seen_by(0), depth=1)


def test_the_table_in_plain_python():
    scene = scene_of(GAME.position(EXAMPLE).play("j♥").play("DA").seen_by(0).state)
    assert scene.hands == (("KS", "8S", "4S", "9H", "2D", "AC"), (), ()) and scene.face_down == (0, 6, 5)
    assert (scene.bids, scene.won, scene.turned_up, scene.turn) == ((1, 5, 5), (0, 0, 1), "TD", 0)
    assert scene.last_trick == ((0, "5H"), (1, "8H"), (2, "JH")) and scene.trick == ((2, "AD"),)


def test_the_drawing_of_a_view_gives_no_hidden_card_away():
    drawing = GAME.position(EXAMPLE).seen_by(2).diagram()
    assert "AD KD 3D" in drawing and "West 5H, North 8H" in drawing and "KS" not in drawing


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("K84.9.2.A/T65..4.K7", "three hands"),
        (EXAMPLE.replace("TD", "AD"), "AD is there twice"),
        (EXAMPLE.replace("K84", "K8"), "dealt 7 cards"),
        (EXAMPLE.replace("K84", "K8X"), "not a card"),
        (EXAMPLE.replace("K84.9", "K849"), "four suits"),
        (EXAMPLE.replace("1,5,5", "1,5,1"), "East cannot bid or play '1'"),
        (EXAMPLE.replace("1,5,5", "1,5"), "bids once"),
        (EXAMPLE.replace("TD", "-"), "turned up"),
        ("K84.9.2.A/T65.8..K7/92.J.AK3.2 TD 1,5,5 5H,4D", "North cannot bid or play '4D'"),
    ],
)
def test_impossible_positions_are_refused(text, cause):
    with pytest.raises(SelfplayError, match=cause):
        GAME.position(text)


def test_no_hand_is_face_down_in_the_open_game():
    with pytest.raises(SelfplayError, match="face up"):
        load_game("oh-hell-open").position(str(GAME.position(EXAMPLE).seen_by(0)))
