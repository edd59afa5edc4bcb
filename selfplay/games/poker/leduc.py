"""Leduc hold'em's entry in the game contract."""

from selfplay.games.poker import hand, notation
from selfplay.games.poker.view import VIEW
from selfplay.rules.contract import Game, Recipe

GAME: Game = Game(
    name="leduc",
    state=hand.Hand,
    max_moves=6,
    max_plies=11,
    max_payoff=13,
    duplicate=True,
    start=hand.start_leduc,
    mover=hand.mover,
    moves=hand.moves,
    probability=hand.probability,
    play=hand.play,
    payoff=hand.payoff,
    is_over=lambda state: state.is_over,
    observe=hand.observe,
    sample=hand.sample,
    move_text=notation.move_text,
    read_move=notation.read_move,
    read_position=lambda text: notation.read_position(GAME, text),
    write_position=notation.write_position,
    draw=notation.draw,
    view=VIEW,
    vocabulary=f"{__package__}.vocabulary",
    recipe=Recipe(
        features=("strategy",),
        link="proportional",
        depth=8,  # A model that searches sees the end of the hand.
        first_games=20_000,
        growth=1.5,
        most_games=1_000_000,
        opening_plies=0,
        random_moves=0.0,
        match_opening_plies=0,
    ),
)
