"""Go's entry in the game contract: a 9×9 board and a komi of 7.5."""

from selfplay.games.go import board, notation
from selfplay.games.go.hooks import HOOKS
from selfplay.games.go.view import VIEW
from selfplay.rules.contract import Game, Recipe

GAME = Game(
    name="go",
    state=board.Board,
    max_moves=len(notation.MOVE_NAMES),
    max_plies=600,
    start=board.start,
    mover=lambda position: position.side,
    moves=board.legal_moves,
    play=board.play,
    payoff=board.payoff,
    is_over=lambda position: position.passes >= 2,
    key=board.key,
    move_text=lambda position, move: notation.MOVE_NAMES[move],
    ending=lambda position: "two passes",
    read_position=notation.read_position,
    write_position=notation.write_position,
    seat_names=("Black", "White"),
    grid=notation.GRID,
    cells=notation.cells,
    view=VIEW,
    vocabulary=f"{__package__}.vocabulary",
    hooks=HOOKS,
    recipe=Recipe(
        features=("area", "liberties", "groups", "shapes", "places"),
        first_games=200,
        growth=1.15,
        most_games=3000,
        first_nodes=10,  # That is one ply, until few moves are left.
        most_nodes=300,
        opening_plies=4,
        random_moves=0.07,
        lambda_=0.96,  # Games are long: at 0.9 the result takes many more generations to reach the opening.
        window=3,
        penalty=30.0,
        smoothing=30.0,
    ),
)
