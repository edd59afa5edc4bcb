"""A game told in words: its moves, what is expected of it, and how it ended."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from selfplay.drawing.renderer import Path, Renderer
from selfplay.rules.position import Position


@dataclass(frozen=True)
class Step:
    """A move, or an outcome of chance."""

    ply: int  # how many came before it
    seat: int  # whose turn it was
    is_chance: bool
    name: str
    path: Path = ()
    comment: str = ""


def step_to(after: Position, renderer: Renderer, viewer: int | None = None) -> Step:
    """The step that led to a position, as far as the `viewer` can tell."""
    before = after.parent
    move = after.last_move
    assert before is not None
    step = functools.partial(Step, before.plies, before.facts.turn, before.mover is None)
    if before.mover is None and not renderer.lists_chance:
        return step("")
    if viewer is not None and viewer != before.mover and _is_secret(before, after, viewer):
        return step("(hidden)")
    seen_before, seen_after = (one if viewer is None else one.seen_by(viewer) for one in (before, after))
    comment = renderer.comment(seen_before, move, seen_after)
    if before.mover is None:
        return step(f"({before.move_text(move)})", (), comment)
    return step(renderer.move_name(before, move), renderer.path(before, move), comment)


def _is_secret(before: Position, after: Position, viewer: int) -> bool:
    """Whether some other move would have looked the same."""
    if before.game.observe is None:
        return False
    seen = after.seen_by(viewer)
    others = (move for move in before.move_codes if move != after.last_move)
    return any(before.after(move).seen_by(viewer) == seen for move in others)


def by_turn(steps: Iterable[Step]) -> list[list[Step]]:
    """The steps that have a name, grouped while the turn stays with one seat."""
    turns: list[list[Step]] = []
    for step in steps:
        if step.name and turns and turns[-1][-1].seat == step.seat:
            turns[-1].append(step)
        elif step.name:
            turns.append([step])
    return turns


def in_sentences(steps: Iterable[Step], renderer: Renderer) -> str:
    """What happened: each step's comment, or else its name."""
    sentences = []
    for turn in by_turn(steps):
        for has_comments, run in itertools.groupby(turn, lambda step: bool(step.comment)):
            texts = [step.comment or step.name for step in run]
            verb = ":" if any(step.is_chance for step in turn) else " played"
            sentences += texts if has_comments else [f"{renderer.subject(turn[0].seat)}{verb} {' '.join(texts)}"]
    return " ".join(f"{sentence}." for sentence in sentences)


def last_path(steps: Sequence[Step]) -> Path:
    """The path of the latest move, whatever chance has done since."""
    return next((step.path for step in reversed(steps) if not step.is_chance), ())


def status(position: Position, renderer: Renderer, viewer: int | None = None) -> str:
    """Whose move it is or, at the end, the result and its cause."""
    game = position.game
    payoffs = position.result
    if payoffs is None:
        turn = position.facts.turn
        whose = "Your move" if turn == viewer else f"{renderer.seat_name(turn)} to move"
        return "Chance is to move" if position.mover is None else whose + renderer.warning * position.facts.in_check
    names = ["You" if seat == viewer else name for seat, name in enumerate(renderer.seat_names)]
    if game.teams:
        sides = [[seat for seat, own in enumerate(game.teams) if own == team] for team in dict.fromkeys(game.teams)]
        scores = (f"{' and '.join(names[seat] for seat in side)} {payoffs[side[0]]:g}" for side in sides)
        return f"Game over: {', '.join(scores)}"
    if not game.is_duel:
        return "Game over: " + ", ".join(f"{name} {payoff:g}" for name, payoff in zip(names, payoffs))
    why = f": {position.ending}" if game.ending or position.is_repetition else ""
    if payoffs[0] == payoffs[1]:
        return f"Drawn{why}"
    winner = int(payoffs[1] > payoffs[0])
    return f"{names[winner]} win{'s' * (winner != viewer)}" + f" by {payoffs[winner]:g}" * game.is_for_points + why


def expectation(expected: float, link: str) -> str:
    """What `Model.expected` gives, for a person."""
    return f"{expected:.0%}" if link == "logistic" else f"{expected:+z.1f} points".replace("-", "−")
