"""Backgammon's entry in the game contract."""

from selfplay.games.backgammon import board, display, movegen, notation
from selfplay.games.backgammon.view import VIEW
from selfplay.rules.contract import Game, Hooks, Recipe
from selfplay.rules.position import Position


def read_move(state: board.Board, text: str) -> int | None:
    return notation.find_move(state, text, Position(GAME, state).move_codes) if state.roll else notation.read_roll(text)


GAME = Game(
    name="backgammon",
    state=board.Board,
    max_moves=movegen.MAX_MOVES,
    max_plies=4000,  # rolls and moves; random players take about 200
    max_payoff=3,
    start=board.start,
    mover=board.mover,
    turn=lambda state: state.turn,
    moves=movegen.moves,
    probability=board.probability,
    play=board.play,
    payoff=board.payoff,
    is_over=board.is_over,
    move_text=notation.move_text,
    ending=lambda state: ("single game", "gammon", "backgammon")[int(abs(board.payoff(state, 0))) - 1],
    read_move=read_move,
    read_position=notation.read_position,
    write_position=notation.write_position,
    seat_names=display.SEAT_NAMES,
    draw=display.draw,
    view=VIEW,
    vocabulary=f"{__package__}.vocabulary",
    hooks=Hooks(selective=("late_moves",)),
    recipe=Recipe(
        features=("points", "pips", "shots", "primes", "anchors"),
        depth=1,
        first_games=300,
        growth=1.2,
        most_games=15_000,
        opening_plies=0,
        random_moves=0.0,
        learns_before_chance=True,
        lambda_=0.88,
        positions_per_game=12,
        window=2,
        penalty=1.0,
        match_opening_plies=0,
    ),
)
