"""Makes a variant's entry in the game contract."""

from selfplay.games.variants.geometry import most_moves
from selfplay.games.variants.textbook import textbook_weights
from selfplay.games.variants.variant import BLACK, WHITE, Variant
from selfplay.rules.compiled import Facts
from selfplay.rules.contract import Game, Pieces, Recipe
from selfplay.rules.definition import Definition
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError

from . import fen, notation, play
from .board import Board
from .hooks import hooks_for
from .movegen import legal_moves
from .tables import Tables
from .tabulation import tables_for, valued_kinds
from .view import remove_piece, view_for
from .vocabulary import constants_for

_GOALS = {play.BY_EXTINCTION: "extinction", play.BY_FLAG: "flag region reached", play.BY_CHECKS: "check count"}


def game_for(variant: Variant, name: str, definition: Definition | None) -> Game:
    start = _start_of(variant)
    tables = tables_for(variant, start)
    full_checks = (int(start.checks_left[WHITE]), int(start.checks_left[BLACK]))

    game: Game = Game(
        name=name,
        variant_of="variants",
        definition=definition,
        state=Board,
        max_moves=most_moves(variant),
        max_plies=600,
        start=lambda board: play.start(tables, board),
        mover=lambda board: board.side,
        moves=lambda board, found: legal_moves(tables, board, found),
        play=lambda board, move: play.play(tables, board, move),
        payoff=lambda board, seat: play.payoff(tables, board, seat),
        is_drawn=lambda board: play.is_drawn(tables, board),
        key=play.key,
        repetitions=variant.n_fold_rule,
        reversible_plies=lambda board: play.reversible_plies(tables, board),
        move_text=lambda board, move: notation.uci_text(variant, board, move),
        ending=lambda board: _ending(variant, tables, Position(game, board)),
        read_move=lambda board, text: notation.find_move(variant, Position(game, board), text),
        read_position=lambda text: _set_up(game, variant, fen.read_fen(variant, text, full_checks), start),
        write_position=lambda board: fen.write_fen(variant, board),
        seat_names=fen.SEAT_NAMES,
        grid=variant.grid,
        cells=lambda board: fen.cells(variant, board),
        draw=lambda board: _diagram(variant, board),
        view=view_for(tables),
        vocabulary=f"{__package__}.vocabulary",
        constants=constants_for(variant),
        hooks=hooks_for(variant, tables),
        pieces=Pieces(
            names=tuple(variant.pieces[kind].name for kind in valued_kinds(variant, start)),
            remove=lambda board, seat, kind, nth: remove_piece(tables, board, seat, kind, nth),
        ),
        recipe=_recipe(variant),
        textbook=textbook_weights(variant),
    )
    return game


def variant_of(game: Game) -> Variant:
    variant = game.constants["VARIANT"]
    assert isinstance(variant, Variant)
    return variant


def _start_of(variant: Variant) -> Board:
    try:
        board = fen.read_fen(variant, variant.start_fen)
        fen.check_waiting_king(variant, board)
    except SelfplayError as error:
        raise variant.error("start_fen", f"{error.cause}, in {variant.start_fen}") from None
    return board


def _set_up(game: Game, variant: Variant, read: Board, start: Board) -> Board:
    for colour in (WHITE, BLACK):
        for king in variant.kinds("king"):
            if fen.count_of(read, king, colour) < fen.count_of(start, king, colour):
                raise SelfplayError(f"{fen.SEAT_NAMES[colour]} has no king")
    fen.check_waiting_king(variant, read)
    board = Board()
    game.rules.advance(read, play.SET_UP, board, Facts())
    return board


def _ending(variant: Variant, tables: Tables, position: Position) -> str:
    board = position.state
    assert isinstance(board, Board)
    if not position.move_codes:
        return _GOALS.get(board.ending) or ("checkmate" if board.checkers else "stalemate")
    if board.halfmove_clock < tables.drawing_plies:
        return "insufficient material"
    return f"{'fifty' if variant.n_move_rule == 50 else variant.n_move_rule}-move rule"


def _diagram(variant: Variant, board: Board) -> str:
    return "\n".join([variant.grid.draw(fen.cells(variant, board)), *fen.notes(variant, board)])


def _recipe(variant: Variant) -> Recipe:
    wanted = {"material": True, "squares": True, "pawns": variant.kind("pawn") >= 0, "activity": True}
    wanted |= {"hands": variant.piece_drops, "goals": variant.check_counting or variant.has_flag}
    wanted |= {"captures": variant.must_capture or variant.blast_on_capture or variant.extinction_value is not None}
    return Recipe(
        features=tuple(group for group, is_wanted in wanted.items() if is_wanted),
        first_games=400,
        growth=1.2,
        most_games=8000,
        first_nodes=40,
        most_nodes=400,
        opening_plies=6,
        random_moves=0.0,
        adjudicate=True,
        lambda_=0.9,
        lambda_ramp=10,
        positions_per_game=60,
        penalty=2.0,
        smoothing=20.0,
        match_nodes=2000,
        match_opening_plies=4,
    )
