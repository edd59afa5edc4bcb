"""Self-play that measures regrets: Monte Carlo counterfactual regret, with a rollout for each action.

In each game one seat, the *explorer*, moves at random, and the others follow the strategy. So the explorer meets each
of its decisions as often as the others and chance lead there, which is the weight that counterfactual regret gives it,
and the others meet theirs as often as they lead there themselves, which is the weight of the average strategy.
"""

import numpy as np

from selfplay.evaluation.evaluator import Evaluator, Recorder, new_recorder
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.strategy import draw_choice, find_strategy
from selfplay.native.build import lazily_built
from selfplay.native.random import Random
from selfplay.native.structs import Span, Struct
from selfplay.regression.rows import Rows, put_row
from selfplay.rules.compiled import Facts, Rules, list_room, new_moves
from selfplay.rules.contract import CHANCE, Game, Moves, State

_MOST_ROWS = 2**16  # of each kind, in one call
_MOST_ENTRIES = 2**21


class _Line(Struct):
    """A game in progress, with the probabilities of its next move."""

    state: State
    spare: State
    seen: State  # by the mover
    facts: Facts
    moves: Moves
    probabilities: Span[float]
    plies: int


class _Output(Struct):
    rows: Rows
    count: int


class _Sampler(Struct):
    rules: Rules
    evaluator: Evaluator
    recorder: Recorder
    random: Random
    game: _Line
    rollout: _Line
    payoffs: Span[float]  # of each action's rollout
    regrets: _Output  # a row for each of the explorer's actions, with its regret
    strategy: _Output  # a row for each of the others' actions, with its probability
    is_full: bool
    nodes: int


def _goes_on(sampler: _Sampler, line: _Line) -> bool:
    """If it does, this also finds the probability of each move."""
    rules = sampler.rules
    rules.moves(line.state, line.moves)
    if line.moves.count == 0 or line.facts.is_drawn or line.plies >= rules.max_plies:
        return False
    if line.facts.mover == CHANCE:
        for at in range(line.moves.count):
            line.probabilities[at] = rules.probability(line.state, line.moves.items[at])
    else:
        rules.duplicate(line.state, line.seen)
        rules.observe(line.seen, line.facts.mover)
        find_strategy(sampler.evaluator, line.seen, line.facts.mover, line.moves, line.probabilities)
    return True


def _advance(sampler: _Sampler, source: _Line, choice: int, target: _Line) -> None:
    sampler.rules.advance(source.state, source.moves.items[choice], target.spare, target.facts)
    target.state, target.spare = target.spare, target.state
    target.plies = source.plies + 1
    sampler.nodes += 1


def _draw(sampler: _Sampler, line: _Line) -> int:
    return draw_choice(line.probabilities[: line.moves.count], sampler.random)


def _roll_out(sampler: _Sampler, choice: int, seat: int) -> float:
    """The seat's payoff after this move, if all follow the strategy from there."""
    line = sampler.rollout
    _advance(sampler, sampler.game, choice, line)
    while _goes_on(sampler, line):
        _advance(sampler, line, _draw(sampler, line), line)
    return sampler.rules.payoff(line.state, seat) if line.moves.count == 0 else 0.0


def _add_row(sampler: _Sampler, output: _Output, choice: int, target: float) -> None:
    line = sampler.game
    seat = line.facts.mover
    rows = output.rows
    sampler.recorder.views.seats[seat].us.action = line.moves.items[choice]
    features = sampler.recorder.list_features(line.seen, seat, seat)
    end = rows.ends[output.count - 1] if output.count else 0
    sampler.is_full |= output.count == len(rows.ends) or end + 2 * features > len(rows.entries)
    if not sampler.is_full:
        put_row(sampler.recorder, features, rows, output.count)
        rows.targets[output.count] = target
        output.count += 1


def _add_regrets(sampler: _Sampler) -> None:
    line = sampler.game
    expected = 0.0
    for choice in range(line.moves.count):
        sampler.payoffs[choice] = _roll_out(sampler, choice, line.facts.mover)
        expected += line.probabilities[choice] * sampler.payoffs[choice]
    for choice in range(line.moves.count):
        _add_row(sampler, sampler.regrets, choice, sampler.payoffs[choice] - expected)


def _play_game(sampler: _Sampler, explorer: int) -> None:
    line = sampler.game
    sampler.rules.start(line.state)
    sampler.rules.inspect(line.state, line.facts)
    line.plies = 0
    while not sampler.is_full and _goes_on(sampler, line):
        if line.facts.mover == explorer:
            _add_regrets(sampler)
            _advance(sampler, line, sampler.random.below(line.moves.count), line)
            continue
        if line.facts.mover != CHANCE:
            for choice in range(line.moves.count):
                _add_row(sampler, sampler.strategy, choice, line.probabilities[choice])
        _advance(sampler, line, _draw(sampler, line), line)


def _play(sampler: _Sampler, games: int, explorer: int, seed: int) -> int:
    """Gives the number of games that there was room for."""
    sampler.random.seed(seed)
    sampler.regrets.count = sampler.strategy.count = sampler.nodes = 0
    sampler.is_full = False
    for played in range(games):
        if sampler.is_full:
            return played
        _play_game(sampler, explorer)
    return games


_compiled_play = lazily_built("the sampling of regrets", _play)


class RegretSampler:
    def __init__(self, layout: Layout) -> None:
        game = layout.game
        self._play = _compiled_play()
        self._sampler = _Sampler(rules=game.rules, recorder=new_recorder(layout), random=Random())
        self._sampler.game, self._sampler.rollout = _new_line(game), _new_line(game)
        self._sampler.regrets, self._sampler.strategy = _new_output(), _new_output()
        self._sampler.payoffs = np.zeros(list_room(game))

    def play(self, current: Model, games: int, explorer: int, seed: int) -> int:
        """Gives the number played, which is smaller if games are very long. Their rows last until the next call."""
        self._sampler.evaluator = current.new_evaluator()
        return int(self._play(self._sampler, games, explorer, seed))

    @property
    def regrets(self) -> Rows:
        return _filled_part(self._sampler.regrets)

    @property
    def strategy(self) -> Rows:
        return _filled_part(self._sampler.strategy)

    @property
    def nodes(self) -> int:
        return self._sampler.nodes


def _new_line(game: Game) -> _Line:
    states = {name: game.state() for name in ("state", "spare", "seen")}
    return _Line(facts=Facts(), moves=new_moves(game), probabilities=np.zeros(list_room(game)), **states)


def _new_output() -> _Output:
    rows = Rows(entries=np.zeros(_MOST_ENTRIES, np.int32), ends=np.zeros(_MOST_ROWS, np.int32))
    rows.phases, rows.targets = np.zeros(_MOST_ROWS, np.float32), np.zeros(_MOST_ROWS, np.float32)
    return _Output(rows=rows)


def _filled_part(output: _Output) -> Rows:
    rows = output.rows
    count = output.count
    columns = {name: getattr(rows, name)[:count] for name in ("ends", "phases", "targets")}
    return Rows(entries=rows.entries[: rows.ends[count - 1] if count else 0], **columns)
