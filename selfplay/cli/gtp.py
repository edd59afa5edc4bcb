"""`selfplay gtp`."""

import importlib

from selfplay.cli import options
from selfplay.cli.uci import input_lines


def command(
    model: options.ModelName = "go/learned",
    depth: options.Depth = None,
    nodes: options.Nodes = None,
    movetime: options.Movetime = None,
    plain: options.Plain = False,
    seed: options.Seed = 0,
    trust: options.Trust = None,
) -> None:
    """Be a Go or Othello engine for any program that speaks GTP.

    With no limit here and no clock from that program, a move takes a second.
    """
    from selfplay.evaluation.model_file import load_model
    from selfplay.protocols.gtp import gtp_server
    from selfplay.search.limit import Limit

    limit = Limit(depth=depth, nodes=nodes, movetime=movetime, plain=plain)
    server = gtp_server(load_model(model), limit, seed, importlib.import_module("selfplay").__version__)
    for answer in server.answers(input_lines()):
        print(answer, end="", flush=True)
