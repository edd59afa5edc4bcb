import json
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from selfplay.api.trees import trace_search
from selfplay.evaluation.model_file import load_model
from selfplay.reports.tree_picture import tree_figure
from selfplay.search.engine import Engine
from selfplay.search.trees import reference
from selfplay.search.trees.reference import search_tree
from selfplay.search.trees.tree_file import read_tree
from tests.oracles.uniform_trees import best_case, perfectly_ordered, random_tree
from tests.support.manual import commands_on

ROOT = Path(__file__).resolve().parents[2]
TREES = ROOT / "examples" / "trees"


@pytest.fixture
def tree(cli):
    def run(given, *words):
        Path("tree.json").write_text(given if isinstance(given, str) else json.dumps(given), encoding="utf-8")
        return cli("tree", "tree.json", "--json", *words)

    return run


def answer(outcome):
    return tuple(outcome.json[key] for key in ("value", "move", "leaves"))


def test_two_coin_flips_have_the_values_3_and_minus_1(tree):
    flips = json.loads((TREES / "coins.json").read_text())
    found = tree(flips, "--algorithm", "expectiminimax")
    assert answer(found) == (3, 0, 8)
    assert [step.strip() for step in found.json["steps"] if step.startswith("    value")] == ["value 3", "value -1"]


@pytest.mark.parametrize(("algorithm", "leaves"), [("minimax", 9), ("alphabeta", 6), ("expectiminimax", 9)])
def test_the_win_draw_loss_tree_is_a_draw_by_its_first_move(tree, algorithm, leaves):
    assert answer(tree([[1, 0, 1], [1, -1, 0], [0, -1, 0]], "--algorithm", algorithm)) == (0, 0, leaves)


def test_a_roll_takes_no_turn_and_at_the_root_leaves_no_move(tree):
    assert answer(tree({"chance": [["1/3", [3, 9]], ["2/3", [[0, 6], -3]]]})) == (3, None, 5)
    assert answer(tree(7)) == (7, None, 1)


def test_maxn_lets_each_player_choose_for_itself(cli, tree):
    assert answer(cli("tree", TREES / "three-players.json", "--algorithm", "maxn", "--json")) == ([1, 2, 6], 0, 8)
    gamble = {"chance": [[0.5, {"payoffs": [8, 0]}], [0.5, [{"payoffs": [9, 1]}, {"payoffs": [2, 2]}]]]}
    assert answer(tree([{"payoffs": [4, 4]}, gamble])) == ([5, 1], 1, 4)


def test_a_search_stops_at_the_highest_possible_payoff(cli):
    without, within = (cli("tree", TREES / "sure-win.json", "--json", *more) for more in ([], ["--bounds", -1, 1]))
    assert (answer(without), answer(within)) == ((1, 1, 9), (1, 1, 6))


@pytest.mark.parametrize(("kind", "moves"), [("no-chance-", [0, 0]), ("", [0, 1])])
def test_stretching_the_leaves_keeps_minimaxs_move_and_changes_expectiminimaxs(cli, kind, moves):
    assert [
        cli("tree", TREES / f"{kind}{size}.json", "--json").json["move"] for size in ("modest", "stretched")
    ] == moves


def test_zero_weights_take_the_first_move_and_learned_ones_make_the_7_point(cli):
    words = ("--position", "4HPwATDgc/ABMA 61", "--depth", 1, "--json")
    zero, learned = (cli("tree", f"backgammon/{name}", *words).json for name in ("zero", "learned"))
    assert (zero["value"], zero["move"], learned["move_text"]) == (0, 0, "13/7 8/7")


@pytest.mark.parametrize(("branching", "depth"), [(2, 1), (2, 8), (3, 4), (3, 5), (5, 3), (7, 2)])
def test_perfect_ordering_gives_knuth_and_moores_count(branching, depth):
    ordered = perfectly_ordered(random_tree(branching, depth, seed=depth))
    assert search_tree(ordered, "alphabeta").leaves == best_case(branching, depth)


def typed_tree(rng, depth, chance):
    if depth == 0 or rng.random() < 0.1:
        return rng.randint(-4, 4)
    if rng.random() < chance:
        probability = rng.choice([[0.5, 0.5], [0.25, 0.75], [0.5, 0.25, 0.25], [1, 0]])
        return {"chance": [[p, typed_tree(rng, depth - 1, chance)] for p in probability]}
    return [typed_tree(rng, depth - 1, chance) for _ in range(rng.randint(1, 3))]


@pytest.mark.parametrize(("chance", "algorithm"), [(0, "alphabeta"), (0.4, "expectiminimax")])
def test_pruning_keeps_the_result_and_every_label_is_true(tmp_path, chance, algorithm):
    saved = 0
    for seed in range(200):
        (tmp_path / "tree.json").write_text(json.dumps(typed_tree(random.Random(seed), 5, chance)))
        tree = read_tree(tmp_path / "tree.json")
        whole = search_tree(tree, "expectiminimax")
        assert search_tree(tree, "maxn").value == (whole.value, -whole.value)
        for pruned in (search_tree(tree, algorithm), search_tree(tree, algorithm, (-4, 4))):
            assert (pruned.value, pruned.move) == (pytest.approx(whole.value), whole.move)
            saved += whole.leaves - pruned.leaves
            for node, visit in pruned.visits.items():
                excess = visit.value - whole.visits[node].value
                assert {"≤": excess > -1e-9, "≥": excess < 1e-9, "": abs(excess) < 1e-9}[visit.relation], seed
    assert saved > 500


def test_the_steps_show_alpha_and_beta_as_the_docs_do(cli):
    printed = cli("tree", TREES / "two-ply.json").out
    assert "α ≥ β: prune 1, 2" in printed and printed in (ROOT / "docs" / "game-trees.md").read_text(encoding="utf-8")


def test_a_real_position_has_the_plain_engines_value(cli):
    model = load_model("tic-tac-toe/textbook")
    for text in ("X---O---X", "XO--X---O", "---------"):
        found = cli("tree", model.name, "--position", text, "--depth", 3, "--json").json
        assert found["value"] == Engine(model).search(model.game.position(text), depth=3, plain=True).score
        assert found["move_text"] == model.game.position(text).moves()[found["move"]]


def test_every_command_in_the_docs_runs_and_draws(cli):
    for words in commands_on("game-trees.md", "tree [a-z]"):
        outcome = cli(*words)
        assert outcome.code == 0, outcome.err
    assert {file.name for file in Path().glob("*.png")} <= {file.name for file in (ROOT / "docs" / "images").iterdir()}
    assert Path("tree-pruning.png").read_bytes().startswith(b"\x89PNG")


def test_a_large_tree_is_drawn_with_stubs_and_a_huge_one_is_refused(cli, tree):
    assert cli("tree", "tic-tac-toe/textbook", "--depth", 2, "--out", "tree.svg").code == 0
    assert ElementTree.parse("tree.svg").getroot().tag.endswith("svg")
    assert "room for 600 leaves" in tree(list(range(601)), "--out", "wide.png").error


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_tree_reads_as_people_save_and_paste_it(cli, encoding):
    Path("tree.json").write_bytes("\r\n[{“Chance”: [[0.5, −2], [0.5, 4]]},\r\n 0]\r\n".encode(encoding))
    assert answer(cli("tree", "tree.json", "--json")) == (1, 0, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[1,\n {"chance": [[0.5, 1], [0.4, 2]]}]', "line 2: the probabilities of a roll sum to 0.9, not 1"),
        ('{"chance": [[0.33, 1], [0.33, 2], [0.33, 3]]}', 'write a fraction as "1/3"'),
        ('{"chance": [[1.5, 1],\n [-0.5, 2]]}', "line 1: a probability must be a number from 0 to 1"),
        ('{"chance": [[1, 2, 3]]}', "is [probability, tree]"),
        ('{"chance": []}', "at least one"),
        ("[[1],\n\n []]", "line 3: a choice is empty"),
        ('[{"payoffs": [1, 2, 6]},\n {"payoffs": [1, 2]}]', "line 2: the payoffs are of unequal length"),
        ('[{"payoffs": [1, 2, 6]}, 4]', "unequal length"),
        ('{"payoffs": []}', "a number for each"),
        ("[" * 101 + "1" + "]" * 101, "limit of 100"),
        (json.dumps([0] * 100_000), "limit of 100,000 nodes"),
        ("[1, NaN]", "a leaf must be a number"),
        ("[1, 1e999]", "a leaf must be a number"),
        ('[1, "2"]', '"2" is not a number'),
        ("[1, true]", "true is not a number"),
        ("null", "null is not a number"),
        ("[1, 2", "not valid JSON"),
        ("", "not valid JSON"),
        ('{"format": "selfplay-model"}', "give a depth"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_tree_gets_a_clear_error(tree, text, message):
    error = tree(text).error
    assert message in error and "tree.json" in error


def test_the_deepest_tree_allowed_is_searched_and_drawn(tree):
    assert answer(tree("[" * 100 + "1" + "]" * 100, "--out", "deep.svg")) == (1, 0, 1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([TREES / "coins.json", "--algorithm", "alphabeta"], "needs expectiminimax"),
        ([TREES / "three-players.json", "--algorithm", "minimax"], "needs maxn"),
        ([TREES / "coins.json", "--algorithm", "mcts"], "unknown algorithm"),
        ([TREES / "coins.json", "--bounds", 0, 9], "leaf -2 is outside"),
        ([TREES / "coins.json", "--bounds", 9, 0], "highest leaf"),
        ([TREES / "two-ply.json", "--algorithm", "minimax", "--bounds", 0, 20], "prunes nothing"),
        ([TREES / "two-ply.json", "--out", "tree.gif"], ".png, .svg or .pdf"),
        (["tic-tac-toe/zero"], "--depth"),
        (["missing.json"], "cannot read"),
    ],
)
def test_a_command_that_does_not_fit_its_tree_is_refused(cli, words, message):
    assert message in cli("tree", *words).error


def test_a_real_position_is_not_searched_without_end(cli):
    assert "smaller depth" in cli("tree", "chess/zero", "--depth", 9).error


def test_a_whole_game_is_counted(cli):
    found = cli("tree", "tic-tac-toe/zero", "--depth", 9, "--algorithm", "minimax", "--json")
    assert answer(found) == (0, 0, 255_168)


def test_counting_agrees_with_tracing(cli, monkeypatch):
    words = ("tree", "tic-tac-toe/textbook", "--position", "X---O---X", "--depth", 4, "--json")
    traced = answer(cli(*words))
    monkeypatch.setattr(reference, "MAX_TREE_NODES", 10)
    monkeypatch.setattr("selfplay.reports.tree_picture.MAX_TREE_NODES", 10)
    assert (answer(cli(*words)), cli(*words).json["steps"]) == (traced, [])
    assert "counted, but not drawn" in cli(*words, "--out", "tree.png").error


def test_endings_are_payoffs_or_words(cli):
    zero, textbook = (
        cli("tree", f"tic-tac-toe/{name}", "--position", "XOX-O--X-", "--depth", 4).out for name in ("zero", "textbook")
    )
    assert "leaf -1" in zero and "leaf +1" in zero
    assert "leaf loss in 4" in textbook and "leaf win in 3" in textbook
    assert "9999" not in zero + textbook


@pytest.mark.parametrize("algorithm", ["alphabeta", "minimax"])
def test_nothing_is_overprinted_in_a_real_positions_tree(algorithm):
    trace = trace_search("tic-tac-toe/zero", algorithm, "XOX-O--X-", 4, None)[1]
    figure = tree_figure(trace, "title")
    renderer = FigureCanvasAgg(figure).get_renderer()
    texts = [text for text in figure.axes[0].texts if text.get_text() not in ("", "X", "O")]
    boxes = [text.get_window_extent(renderer).padded(-1) for text in texts]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert len(figure.axes[0].collections) >= len(trace.visits)  # a board for each
    assert any("α = " in text.get_text() for text in texts) == (algorithm == "alphabeta")
