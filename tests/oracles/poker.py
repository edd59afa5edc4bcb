"""Kuhn poker and Leduc hold'em beside OpenSpiel's: every history, and exploitability."""

import pyspiel
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability

import selfplay

_CARDS = {"kuhn": ["J", "Q", "K"], "leduc": ["Js", "Jh", "Qs", "Qh", "Ks", "Kh"]}


def their_game(name):
    return pyspiel.load_game(f"{name}_poker")


def our_move(name, ours, theirs, action):
    """Our code for one of OpenSpiel's actions."""
    return ours.move_code(_CARDS[name][action] if theirs.is_chance_node() else theirs.action_to_string(action))


def histories(name):
    """Each of OpenSpiel's states, with our position after the same moves."""
    waiting = [(selfplay.game(name).position(), their_game(name).new_initial_state())]
    while waiting:
        ours, theirs = waiting.pop()
        yield ours, theirs
        waiting += [
            (ours.after(our_move(name, ours, theirs, one)), theirs.child(one)) for one in theirs.legal_actions()
        ]


def their_exploitability(model):
    name = model.game.name
    table = policy.TabularPolicy(their_game(name))
    decisions = {
        theirs.information_state_string(): (ours, theirs)
        for ours, theirs in histories(name)
        if ours.mover is not None and ours.result is None
    }
    for key, (ours, theirs) in decisions.items():
        shares = model.move_probabilities(ours)
        for action in theirs.legal_actions():
            table.policy_for_key(key)[action] = shares[our_move(name, ours, theirs, action)]
    return exploitability.exploitability(table.game, table)
