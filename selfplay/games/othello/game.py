"""Othello's entry in the game contract. It is played for the final margin in discs."""

from selfplay.games.othello import board, notation
from selfplay.games.othello.view import VIEW
from selfplay.rules.contract import Game, Hooks, Recipe

GAME = Game(
    name="othello",
    state=board.Board,
    max_moves=64,
    max_plies=128,  # A pass may come before every move.
    max_payoff=64,
    start=board.start,
    mover=lambda position: position.seat,
    moves=board.moves,
    play=board.play,
    payoff=board.payoff,
    is_over=board.is_over,
    key=board.key,
    move_text=notation.move_text,
    ending=lambda position: "neither side can move" if board.empty_count(position) else "full board",
    read_move=notation.read_move,
    read_position=notation.read_position,
    write_position=notation.write_position,
    seat_names=("Black", "White"),
    grid=notation.GRID,
    cells=notation.cells,
    view=VIEW,
    vocabulary=f"{__package__}.vocabulary",
    hooks=Hooks(is_legal=board.is_legal, moves_left=board.empty_count, freedom=board.freedom),
    recipe=Recipe(
        features=("squares", "mobility", "danger", "patterns"),
        link="identity",
        depth=1,
        first_games=2000,
        growth=1.2,
        most_games=20_000,
        opening_plies=2,
        random_moves=0.3,  # With fewer, it never meets an opponent who takes many discs, and is wiped out by one.
        lambda_=0.8,
        window=1,
        incremental=True,
        penalty=10.0,
    ),
)
