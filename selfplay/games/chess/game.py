"""Chess, put together. A threefold repetition or fifty moves end the game at once, without a claim."""

from selfplay.games.chess import board, endings, fen, san
from selfplay.games.chess.hooks import HOOKS
from selfplay.games.chess.movegen import legal_moves
from selfplay.games.chess.view import PIECES, VIEW
from selfplay.rules.contract import Game, Recipe
from selfplay.rules.position import Position


def uci_text(position: board.Board, move: int) -> str:
    promotion = fen.PIECE_LETTERS[board.special_of(move)] if board.is_promotion(move) else ""
    return fen.square_name(board.origin_of(move)) + fen.square_name(board.target_of(move)) + promotion


GAME: Game = Game(
    name="chess",
    state=board.Board,
    max_moves=256,  # 218 is the most that any position is known to have
    max_plies=600,
    start=board.start,
    mover=lambda position: position.side,
    moves=legal_moves,
    play=board.play,
    payoff=board.payoff,
    is_drawn=board.is_drawn,
    key=board.key,
    repetitions=3,
    reversible_plies=lambda position: position.halfmove_clock,
    move_text=uci_text,
    ending=lambda state: endings.ending(Position(GAME, state)),
    read_move=san.read_move,
    read_position=fen.read_fen,
    write_position=fen.write_fen,
    seat_names=("White", "Black"),
    grid=fen.GRID,
    cells=fen.cells,
    view=VIEW,
    vocabulary=f"{__package__}.vocabulary",
    hooks=HOOKS,
    pieces=PIECES,
    recipe=Recipe(
        features=("material", "squares", "pawns", "activity"),
        first_games=50,
        growth=1.12,
        most_games=15_000,
        first_nodes=120,
        most_nodes=400,
        opening_plies=8,
        random_moves=0.0,
        adjudicate=True,
        lambda_=0.8,
        lambda_ramp=30,
        positions_per_game=60,
        window=5,
        fit_steps=20,
        penalty=30.0,
        file_penalty=2.0,
        smoothing=200.0,
        match_nodes=2000,
        match_opening_plies=6,
    ),
)
