"""Bridge's entry in the game contract, with the hands hidden."""

from selfplay.games.bridge import deal, hidden, notation, pbn
from selfplay.games.bridge.view import VIEW
from selfplay.rules.cards import CARDS, find_card
from selfplay.rules.contract import Game, Hooks, Recipe

GAME: Game = Game(
    name="bridge",
    state=deal.Deal,
    players=deal.SEATS,
    teams=(0, 1, 0, 1),
    zero_sum=False,
    max_moves=CARDS,
    max_plies=2 * CARDS + 1,
    max_payoff=deal.TRICKS,
    duplicate=True,
    mover=deal.mover,
    moves=hidden.moves,
    probability=deal.probability,
    play=deal.play,
    payoff=deal.payoff,
    is_over=deal.is_over,
    observe=hidden.observe,
    sample=hidden.sample,
    move_text=notation.move_text,
    read_move=lambda state, text: find_card(text),
    read_position=lambda text: pbn.read_position(GAME, text),
    write_position=notation.write_position,
    seat_names=notation.SEAT_NAMES,
    draw=notation.draw,
    view=VIEW,
    vocabulary=f"{__package__}.vocabulary",
    hooks=Hooks(
        sensible_moves=deal.unequal_cards,
        # Eval means little in the middle of a trick, so the search plays each one out, as it would a check.
        in_check=lambda state: state.played_count % deal.SEATS > 0,
        selective=("extensions",),
    ),
    recipe=Recipe(
        features=("points", "suits", "play"),
        link="identity",
        depth=1,
        # With hidden cards so shallow a search defends badly, and Eval would give declarer 0.6 tricks too many.
        face_up=True,
        first_games=500,
        most_games=15_000,
        opening_plies=0,
        random_moves=0.0,
        lambda_=0.97,
        window=3,
        penalty=10.0,
        smoothing=30.0,
        match_opening_plies=0,
    ),
)
