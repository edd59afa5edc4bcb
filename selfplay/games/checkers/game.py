"""English checkers' entry in the game contract.

It is drawn at once by a threefold repetition, or by forty moves each with no capture and no move by a man.
"""

from selfplay.games.checkers import board, notation
from selfplay.games.checkers.board import DRAWING_PLIES
from selfplay.games.checkers.hooks import HOOKS
from selfplay.games.checkers.view import PIECES, VIEW
from selfplay.rules.contract import Game, Recipe
from selfplay.rules.position import Position

GAME: Game = Game(
    name="checkers",
    state=board.Board,
    max_moves=notation.MOST_MOVES,
    max_plies=600,
    start=board.start,
    mover=lambda position: position.side,
    moves=board.legal_moves,
    play=board.play,
    payoff=board.payoff,
    is_over=board.has_no_move,
    is_drawn=lambda position: position.halfmove_clock >= DRAWING_PLIES,
    key=board.key,
    repetitions=3,
    reversible_plies=lambda position: position.halfmove_clock,
    move_text=notation.move_text,
    ending=lambda state: "forty-move rule" if Position(GAME, state).move_codes else "no legal move",
    read_move=lambda state, text: notation.find_move(state, text, Position(GAME, state).move_codes),
    read_position=notation.read_fen,
    write_position=notation.write_fen,
    seat_names=notation.SEAT_NAMES,
    grid=notation.GRID,
    cells=notation.cells,
    draw=notation.draw,
    view=VIEW,
    vocabulary=f"{__package__}.vocabulary",
    hooks=HOOKS,
    pieces=PIECES,
    recipe=Recipe(
        features=("material", "squares", "activity", "patterns"),
        first_games=200,
        growth=1.2,
        most_games=4000,
        first_nodes=50,
        most_nodes=1000,
        opening_plies=6,
        random_moves=0.01,
        lambda_=0.94,
        window=3,
        penalty=6.0,
        smoothing=10.0,
        match_opening_plies=5,
    ),
)
