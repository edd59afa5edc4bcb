"""Oh Hell's entry in the game contract, with the hands hidden."""

from selfplay.games.oh_hell import deal, display, hidden, notation
from selfplay.games.oh_hell.view import VIEW
from selfplay.rules.cards import CARDS, find_card
from selfplay.rules.contract import Game, Recipe

GAME: Game = Game(
    name="oh-hell",
    state=deal.Deal,
    players=deal.PLAYERS,
    zero_sum=False,
    max_moves=CARDS,
    max_plies=2 * deal.DEALT + 1 + deal.PLAYERS,
    max_payoff=deal.TRICKS + deal.BONUS,
    mover=deal.mover,
    moves=hidden.moves,
    probability=deal.probability,
    play=deal.play,
    payoff=deal.payoff,
    is_over=deal.is_over,
    observe=hidden.observe,
    sample=hidden.sample,
    move_text=notation.move_text,
    ending=lambda state: "last trick",
    read_move=lambda state, text: find_card(text),
    read_position=lambda text: notation.read_position(GAME, text),
    write_position=notation.write_position,
    seat_names=display.SEAT_NAMES,
    draw=display.draw,
    view=VIEW,
    vocabulary=f"{__package__}.vocabulary",
    recipe=Recipe(
        features=("tricks", "contract", "cards"),
        link="identity",
        depth=3,
        first_games=500,
        most_games=2000,
        opening_plies=0,
        random_moves=0.05,
        lambda_=0.9,  # The search cannot see the true deal, so more must come from the outcome.
        positions_per_game=24,
        window=3,
        match_opening_plies=0,
    ),
)
