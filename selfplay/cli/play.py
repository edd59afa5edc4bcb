"""`selfplay play`."""

from typing import Annotated

from typer import Option

from selfplay.cli import options
from selfplay.storage.errors import SelfplayError


def command(
    model: options.ModelName,
    web: Annotated[bool, Option("--web", help="Serve a page on this computer, and play by clicking.")] = False,
    port: Annotated[int | None, Option(help="The page's port. By default any that is free.")] = None,
    side: Annotated[str | None, Option(help="Your side, by name or from 1. By default the one to move.")] = None,
    position: options.PositionText = None,
    generation: Annotated[int | None, Option(help="Which of a run's generations. By default the latest.")] = None,
    depth: options.Depth = None,
    nodes: options.Nodes = None,
    movetime: options.Movetime = None,
    seed: Annotated[
        int | None, Option(help="The same seed gives the same dice and deals. By default new ones.")
    ] = None,
    trust: options.Trust = None,
) -> None:
    """Play against a model, in the terminal or in a browser."""
    from selfplay.play.entry import read_seat
    from selfplay.play.human_game import HumanGame
    from selfplay.play.opponents import Opponents
    from selfplay.play.terminal import Terminal
    from selfplay.search.engine import Engine
    from selfplay.search.limit import Limit

    if port is not None and not web:
        raise SelfplayError("--port is for --web")
    opponents = Opponents(model)
    limit = Limit(depth=depth, nodes=nodes, movetime=movetime)
    seat = read_seat(opponents.game, side)
    # For the page too, so that mistakes are found and the engine is compiled before anyone is sent there.
    human_game = HumanGame(opponents.model(generation), limit, position, seat, seed)
    Engine(human_game.model)
    if not web:
        Terminal(human_game).run()
        return

    from selfplay.play.open_games import Defaults
    from selfplay.play.web import HOST, application, open_server

    defaults = Defaults(None if limit.is_endless else limit, generation, seat, position, seed)
    server = open_server(application(opponents, defaults), port or 0)
    print(f"Open http://{HOST}:{server.port}/ in a browser. Ctrl-C stops the server.", flush=True)
    server.serve_forever()
