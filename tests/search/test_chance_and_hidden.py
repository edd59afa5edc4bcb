"""The compiled expectiminimax, max-n and search of sampled deals, against the textbook's; and the worked examples."""

import random
from pathlib import Path

import pytest

import selfplay
from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.layout import Layout
from selfplay.search.engine import Session
from selfplay.search.limit import Limit
from selfplay.search.trees.reference import search_tree, tree_of

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PIG, BATTLESHIPS = EXAMPLES / "pig.py", EXAMPLES / "battleships.py"
STARS = (["star1", "star2"], ["star2"], [])


def random_positions(game, seed):
    rng, position = random.Random(seed), game.position()
    while position.result is None:
        yield position
        position = position.after(rng.choice(position.move_codes))


def edited(example, folder, *changes):
    text = example.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / example.name).write_text(text)
    return selfplay.game(folder / example.name)


def pig_model(game, link="logistic"):
    return selfplay.Model(Layout(game, load_groups(game, "points")), [0.31, 0.23, 0.11], link)


def assert_agrees_with_the_textbook(engine, position, depth, algorithm):
    trace = search_tree(tree_of(engine.model, position, depth), algorithm)
    found = engine.search(position, depth=depth, plain=True)

    def value_of(node):
        value = trace.visits[node].value
        result = value[position.facts.turn] if algorithm == "maxn" else value
        return (1 + result) / 2 if engine.model.link == "logistic" else result

    assert found.expected == pytest.approx(value_of(trace.tree.root), abs=1e-9), position
    if position.mover is None:
        assert found.move is None and found.line == ()
    else:
        chosen = next(child for child in trace.tree.root.children if child.move == found.move)
        assert value_of(chosen) == pytest.approx(value_of(trace.tree.root), abs=1e-9), position


@pytest.mark.parametrize("link", ["logistic", "identity"])
def test_expectiminimax_agrees_with_the_textbook_where_turns_need_not_alternate(link):
    game = selfplay.game(PIG)
    engine = selfplay.Engine(pig_model(game, link))
    for position in list(random_positions(game, 1))[::-5]:
        assert_agrees_with_the_textbook(engine, position, 3, "expectiminimax")


def test_expectiminimax_agrees_with_the_textbook_in_backgammon():
    engine = selfplay.Engine("backgammon/textbook")
    positions = list(random_positions(engine.model.game, 2))
    for position in [*[one for one in positions if len(one.move_codes) in (2, 3)][:4], *positions[-3:]]:
        assert_agrees_with_the_textbook(engine, position, 1 if position.mover is None else 2, "expectiminimax")


@pytest.mark.parametrize(("name", "depth", "every"), [("backgammon", 2, 7), ("backgammon", 3, 0), ("pig", 5, 3)])
def test_star1_and_star2_keep_the_value_and_the_move_and_save_nodes(name, depth, every):
    model = pig_model(selfplay.game(PIG)) if name == "pig" else selfplay.load("backgammon/textbook")
    engines, nodes = [selfplay.Engine(model, without=without) for without in STARS], [0, 0, 0]
    positions = [position for position in random_positions(model.game, 3) if position.mover is not None]
    for position in positions[::every] if every else [one for one in positions if len(one.move_codes) == 3][:3]:
        found = [engine.search(position, depth=depth, plain=True) for engine in engines]
        assert len({(one.move, one.expected) for one in found}) == 1, position
        nodes = [total + one.nodes for total, one in zip(nodes, found)]
    assert nodes[1] < nodes[0] and (nodes[2] < nodes[1] or name == "pig")


def test_maxn_agrees_with_the_textbook_in_oh_hell():
    engine = selfplay.Engine("oh-hell-open/textbook")
    for position in list(random_positions(engine.model.game, 4))[22:]:
        assert_agrees_with_the_textbook(engine, position, 3, "maxn")


def test_maxn_gives_every_seats_value_and_stops_at_the_end_of_the_game():
    model = selfplay.load("oh-hell-open/textbook")
    position, session = list(random_positions(model.game, 5))[-9], Session(model)
    found = session.think(position, Limit(depth=50))
    assert found.depth == 9 and tuple(session.searcher.expected) == position.play_all(found.line).result


def test_a_users_game_may_have_three_players_and_chance(tmp_path):
    game = edited(PIG, tmp_path, ("PLAYERS, GOAL = 2, 50", "PLAYERS, GOAL = 3, 20"))
    engine = selfplay.Engine(pig_model(game))
    for position in list(random_positions(game, 6))[::-4]:
        assert_agrees_with_the_textbook(engine, position, 2, "maxn")


@pytest.mark.parametrize("name", ["backgammon", "oh-hell-open", "oh-hell"])
def test_a_node_limit_is_hard_after_depth_1_and_even_a_deal_has_a_horizon(name):
    engine = selfplay.Engine(f"{name}/textbook")
    positions = list(random_positions(engine.model.game, 7))
    for position in (positions[0], positions[25]):
        least = engine.search(position, nodes=1)
        assert least.depth == 1 and least.move in [None, *position.moves()]
        for limit in (2000, 4321):
            assert engine.search(position, nodes=limit).nodes == limit


def test_at_depth_1_the_score_is_the_eval_of_the_position_chosen():
    model = selfplay.load("backgammon/textbook")
    position = model.game.position("4HPwATDgc/ABMA 31")
    found = selfplay.Engine(model).search(position, depth=1)
    assert found.move == "8/5 6/5" and found.score == pytest.approx(-model.evaluate(position.play(found.move)))


def test_the_seed_breaks_ties():
    position = selfplay.game("backgammon").position("4HPwATDgc/ABMA 31")
    assert len({selfplay.Engine("backgammon/zero", seed=seed).search(position, depth=1).move for seed in range(8)}) > 2


def test_a_match_of_three_seats_reports_a_margin_with_its_interval():
    result = selfplay.match("oh-hell-open/textbook", "oh-hell-open/zero", games=600, depth=3, workers=1)
    assert result.games == 600 and 0 < result.margin_low < result.margin < result.margin_high


@pytest.mark.parametrize("name", ["backgammon", "oh-hell"])
def test_each_textbook_model_beats_zero(name):
    assert selfplay.match(f"{name}/textbook", f"{name}/zero", games=600, depth=1, workers=1).margin_low > 0


@pytest.mark.parametrize("example", [PIG, BATTLESHIPS], ids=["pig", "battleships"])
def test_the_worked_examples_learn_to_beat_zero_weights(example, tmp_path):
    run = selfplay.train(example, generations=2, seed=1, out=tmp_path, workers=1)
    assert selfplay.match(run.model, f"{example}/zero", games=200, seed=2, workers=1).elo_low > 30


def test_where_the_ships_are_never_changes_a_shot():
    game = selfplay.game(BATTLESHIPS)
    engine = selfplay.Engine(selfplay.Model(Layout(game, load_groups(game, "gunnery")), [1, 0, 0]))
    fleets = ("b3-c3-d3 a5-b5", "c2-c3-c4 e1-e2", "a1-b1-c1 c3-d3")
    found = [engine.search(game.position(f"a1-a2-a3 e4-e5 {fleet} c3 e1"), depth=1) for fleet in fleets]
    assert len({(one.move, one.score) for one in found}) == 1 and found[0].move in ("b3", "d3", "c2", "c4")
    assert "#" not in game.position(f"a1-a2-a3 e4-e5 {fleets[0]}").seen_by(0).diagram().partition("Player 2")[2]


def test_odds_that_do_not_add_up_to_1_are_refused(tmp_path):
    game = edited(PIG, tmp_path, ("1 / 6", "1 / 5"))
    with pytest.raises(selfplay.SelfplayError, match="add up to 1"):
        selfplay.Engine(f"{tmp_path / PIG.name}/zero").search(game.position(), depth=1)
