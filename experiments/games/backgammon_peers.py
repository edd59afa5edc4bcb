"""Plays a backgammon model against Tesauro's pubeval or GNU Backgammon, on the same dice with the sides swapped.

python -m experiments.games.backgammon_peers --pubeval pubeval.json --games 20000
python -m experiments.games.backgammon_peers --gnubg gnubg --games 4000

pubeval.json has its two vectors of 122 weights, as "contact" and "race". Given both peers, it plays them against each
other, as a check on this script.
"""

import argparse
import json
import random
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

import selfplay
from selfplay.arena.results import GameResult, MatchResult
from selfplay.evaluation.groups import load_group
from selfplay.evaluation.layout import Layout
from selfplay.games.backgammon.board import PLACES, STEP_BITS, Board, step_code
from selfplay.games.backgammon.notation import men_by_point, write_position
from selfplay.native.build import build
from selfplay.native.stopping import new_stop
from selfplay.native.structs import bytes_of
from selfplay.rules.compiled import Facts
from selfplay.search.limit import Limit
from selfplay.search.session import _start
from selfplay.search.setup import new_searcher, set_limit

GAME = selfplay.game("backgammon")
ROUNDS_AT_ONCE = 500
GNUBG_SCRIPT = """
import sys, gnubg
gnubg.command("set jacoby off")
gnubg.command("new game")
cube, cubeless_zero_ply = gnubg.cubeinfo(), gnubg.evalcontext(0, 0, 1, 0, 0.0)
for line in sys.stdin:
    name, roll = line.split()
    move = gnubg.findbestmove(gnubg.positionfromid(name), cube, cubeless_zero_ply, (int(roll[0]), int(roll[1])))
    print("move", *(move or ()), flush=True)
"""


def model_player(model, depth):
    """A function from a board to a move. It skips Engine's checks and text, which cost more than one ply does."""
    searcher, start = new_searcher(model, 1, new_stop()), build("the engine", _start)["_start"]
    set_limit(searcher, model, Limit(depth=depth))
    root = np.asarray(searcher.states)[: len(bytes_of(Board()))]

    def choose(board):
        root[:] = bytes_of(board)
        start(searcher, False)
        while searcher.deepen(searcher):
            pass
        return searcher.best_move

    return choose


def pubeval_player(path):
    """It picks its weights by the position before the move. The large scale keeps its scores from saturating."""
    weights = json.loads(Path(path).read_text())
    layout = Layout(GAME, [load_group(GAME, Path(__file__).with_name("pubeval_inputs.py"))])
    players = {name: model_player(selfplay.Model(layout, weights[name], scale=1000), 1) for name in ("contact", "race")}

    def choose(board):
        return players[phase(board)](board)

    check_pubeval(choose, weights)
    return choose


def phase(board):
    men = board.men.tobytes()
    return "contact" if len(men[:PLACES].rstrip(b"\0")) + len(men[PLACES:].rstrip(b"\0")) - 2 > 25 else "race"


def check_pubeval(choose, weights):
    """Holds the compiled player to pubeval written out plainly, over a few games."""

    def score(before, move):
        after = before.after(move).state
        ours, theirs = men_by_point(after, before.mover), men_by_point(after, 1 - before.mover)
        counts = [ours[point] - theirs[25 - point] for point in range(24, 0, -1)]
        inputs = [x for n in counts for x in (n == -1, n == 1, n >= 2, n == 3, (n - 3) / 2 if n >= 4 else 0)]
        return 1e8 if ours[0] == 15 else np.dot([*inputs, theirs[25] / 2, ours[0] / 15], weights[phase(before.state)])

    dice = random.Random(0)
    for _ in range(3):
        position = GAME.position()
        while position.result is None:
            position = position.after(dice.choice(position.move_codes))
            move = choose(position.state)
            assert score(position, move) >= max(score(position, other) for other in position.move_codes) - 1e-9
            position = position.after(move)


@contextmanager
def gnubg_player(program):
    def answer():
        points = [int(word) for word in next(line for line in process.stdout if line.startswith("move")).split()[1:]]
        steps = [step_code(source, source - target) for source, target in zip(points[::2], points[1::2]) if source]
        return sum(step << STEP_BITS * at for at, step in enumerate(steps))

    def choose_for_each(boards):
        process.stdin.writelines(f"{write_position(board)}\n" for board in boards)
        process.stdin.flush()
        return [answer() for _ in boards]

    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "player.py")).write_text(GNUBG_SCRIPT)
        command = [program, "-t", "-q", "-r", "-p", str(script)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            yield choose_for_each
            process.communicate()


def for_each(choose):
    return lambda boards: [choose(board) for board in boards]


def play_games(players, seeds):
    """The first seat's points in each game. They go on side by side, so that a peer is sent many positions at once."""
    advance, facts = GAME.rules.advance, Facts()
    games = [(GAME.position().state, Board(), random.Random(seed)) for seed in seeds]
    going, turns = games, 0
    while going:
        for board, rolled, dice in going:
            pair = dice.choices(range(1, 7), k=2) if turns else dice.sample(range(1, 7), 2)
            advance(board, 10 * max(pair) + min(pair), rolled, facts)
        moves, unfinished = players[turns % 2]([rolled for _, rolled, _ in going]), []
        for (board, rolled, dice), move in zip(going, moves):
            advance(rolled, move, board, facts)
            unfinished += [] if facts.is_over else [(board, rolled, dice)]
        going, turns = unfinished, turns + 1
    return [GAME.rules.payoff(board, 0) for board, _, _ in games]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="backgammon/learned")
    parser.add_argument("--depth", type=int, default=1)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pubeval", metavar="FILE")
    parser.add_argument("--gnubg", metavar="PROGRAM")
    given = parser.parse_args()
    if not (given.pubeval or given.gnubg):
        parser.error("give --pubeval, --gnubg or both")
    with ExitStack() as stack:
        own = model_player(selfplay.load(given.model), given.depth)
        players = {f"{given.model} at depth {given.depth}": for_each(own)}
        players |= {"pubeval": for_each(pubeval_player(given.pubeval))} if given.pubeval else {}
        players |= {"gnubg at 0 ply": stack.enter_context(gnubg_player(given.gnubg))} if given.gnubg else {}
        names, (ours, theirs) = zip(*list(players.items())[-2:])
        result = MatchResult(GAME, names)
        for first in range(0, given.games // 2, ROUNDS_AT_ONCE):
            seeds = [f"{given.seed} {number}" for number in range(given.games // 2)[first : first + ROUNDS_AT_ONCE]]
            for seed, won, lost in zip(seeds, play_games((ours, theirs), seeds), play_games((theirs, ours), seeds)):
                result.add_round([GameResult(won, hash(seed)), GameResult(-lost, hash(seed))])
    print(result)


if __name__ == "__main__":
    main()
