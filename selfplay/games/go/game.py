"""Go's entry in the game contract."""

from selfplay.games import go
from selfplay.rules.contract import Game, Recipe
from selfplay.rules.parameters import name_with

from . import KOMI, WIDTH, board, notation
from .hooks import HOOKS
from .view import VIEW

_PARAMETERS = (("komi", f"{KOMI:.15g}"),) * (KOMI != go.KOMI) + (("size", str(WIDTH)),) * (WIDTH != go.WIDTH)

GAME = Game(
    name=name_with("go", _PARAMETERS),
    variant_of="go",
    state=board.Board,
    max_moves=len(notation.MOVE_NAMES),
    max_plies=600 * WIDTH**2 // 81,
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
        features=("area", "liberties", "groups", "fights", "shapes", "places"),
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
