"""The result of a match, from the first player's view."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from selfplay.arena.records import OUT_OF_TIME_BUT_DRAWN
from selfplay.arena.statistics import Estimate, Sprt, elo_of, estimate, round_scores, score_estimate
from selfplay.rules.contract import Game

WANTED_ERROR = 100  # Elo either way, for a default match and for the end of a learning curve
_PRIOR_ROUNDS = 8  # that stand for independent games without draws, when the variance of rounds is estimated
_STALE_ROUNDS = 30  # in a row that repeat earlier ones, after which more of them are not worth playing


@dataclass(frozen=True)
class GameResult:
    margin: float  # the first player's payoff in a duel; otherwise its lead over the others' mean
    signature: int  # equal for games with the same start and moves
    payoffs: Sequence[float] = ()  # by seat
    plies: int = 0
    ending: str = ""
    fault: str = ""  # who forfeited, and why
    texts: Sequence[str] = ()  # the game, for each file that it is saved in


@dataclass
class MatchResult:
    """Elo and its bounds are infinite where the games do not bound them."""

    game: Game
    players: tuple[str, str]
    sprt: Sprt | None = None
    limit: str = ""  # the players' limit, or each one's, in words
    notes: Sequence[str] = ()  # warnings that were known before the first game
    wins: int = 0
    draws: int = 0
    losses: int = 0
    seconds: float = 0.0
    faults: Counter[str] = field(default_factory=Counter)
    endings: Counter[str] = field(default_factory=Counter)  # how many games ended in each way
    _plies: int = 0
    _payoffs: Counter[tuple[float, ...]] = field(default_factory=Counter)
    _stale_rounds: int = 0
    _half_points: Counter[int] = field(default_factory=Counter)  # of rounds
    _margins: Counter[float] = field(default_factory=Counter)
    _signatures: set[int] = field(default_factory=set)

    def add_round(self, games: Sequence[GameResult]) -> None:
        mean_margin = sum(game.margin for game in games) / len(games)
        margins = [mean_margin if self.game.duplicate else game.margin for game in games]
        wins = sum(margin > 0 for margin in margins)
        losses = sum(margin < 0 for margin in margins)
        self.wins += wins
        self.losses += losses
        self.draws += len(games) - wins - losses
        self._half_points[len(games) + wins - losses] += 1
        self._margins[mean_margin] += 1
        signature = hash(tuple(game.signature for game in games))
        self._stale_rounds = self._stale_rounds + 1 if signature in self._signatures else 0
        self._signatures.add(signature)
        self._plies += sum(game.plies for game in games)
        self._payoffs.update(tuple(game.payoffs) for game in games if game.payoffs)
        self.endings.update(game.ending for game in games if game.ending)
        self.faults.update(game.fault for game in games if game.fault)

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def pairs(self) -> list[int]:
        """How many rounds brought 0, ½, 1, ... points."""
        return [self._half_points[count] for count in range(2 * self.game.team_count + 1)]

    @property
    def distinct_rounds(self) -> int:
        """A round that repeats another, move for move, is no new evidence, and does not narrow the interval."""
        return len(self._signatures)

    @property
    def only_repeats(self) -> bool:
        """Whether further rounds would hardly ever be new."""
        return self._stale_rounds >= _STALE_ROUNDS

    @property
    def plies(self) -> float:
        """The mean length of a game, with its opening and any rolls or deals."""
        return self._plies / self.games

    @property
    def seats(self) -> list[float]:
        """Each seat's mean score, from 0 to 1. Among several, it is the share of its opponents that it beat."""
        return self._seat_means(functools.partial(_seat_score, self.game))

    @property
    def seat_payoffs(self) -> list[float]:
        """Each seat's mean payoff, in the game's points."""
        return self._seat_means(lambda payoffs, seat: payoffs[seat])

    def _seat_means(self, value: Callable[[Sequence[float], int], float]) -> list[float]:
        return [
            sum(count * value(payoffs, seat) for payoffs, count in self._payoffs.items()) / self.games
            for seat in range(self.game.players)
        ]

    @property
    def _score(self) -> Estimate:
        return score_estimate(self.pairs, self.distinct_rounds)

    @property
    def score(self) -> float:
        return self._score.mean

    @property
    def elo(self) -> float:
        return elo_of(self.score)

    @property
    def elo_low(self) -> float:
        return elo_of(self._score.low)

    @property
    def elo_high(self) -> float:
        return elo_of(self._score.high)

    @property
    def effective_games(self) -> float:
        """As many independent games, each won or lost, as would tell as much. Draws and paired openings add to it."""
        rounds = sum(self.pairs)
        binomial = self.score * (1 - self.score) * rounds / self.games  # the variance of a round of such games
        squares = sum(count * (score - self.score) ** 2 for score, count in zip(round_scores(self.pairs), self.pairs))
        ratio = squares / rounds / binomial if binomial else 1.0
        dispersion = (ratio * self.distinct_rounds + _PRIOR_ROUNDS) / (self.distinct_rounds + _PRIOR_ROUNDS)
        return self.games * self.distinct_rounds / rounds / dispersion

    def could_narrow(self, error: float, games: int) -> bool:
        """Whether the interval is wider than ±`error` Elo, but would not be after so many such games."""

        def is_narrow(rounds: float) -> bool:
            score = score_estimate(self.pairs, rounds)
            return self.elo - error <= elo_of(score.low) and elo_of(score.high) <= self.elo + error

        if self.only_repeats or not math.isfinite(self.elo):
            return False
        return not is_narrow(self.distinct_rounds) and is_narrow(self.distinct_rounds * games / self.games)

    @property
    def _margin(self) -> Estimate:
        most = self.game.max_payoff
        values = list(self._margins)
        return estimate(
            values, list(self._margins.values()), min(-most, *values), max(most, *values), self.distinct_rounds
        )

    @property
    def margin(self) -> float:
        """Points a game."""
        return self._margin.mean

    @property
    def margin_low(self) -> float:
        return self._margin.low

    @property
    def margin_high(self) -> float:
        return self._margin.high

    @property
    def _evidence(self) -> list[float]:
        return [count * self.distinct_rounds / sum(self.pairs) for count in self.pairs]

    @property
    def llr(self) -> float | None:
        return self.sprt.llr(self._evidence) if self.sprt else None

    @property
    def verdict(self) -> str:
        """`better`, `worse` or `open`: by the SPRT if there is one, else by the interval."""
        if self.sprt:
            return self.sprt.verdict(self._evidence)
        return "better" if self.elo_low > 0 else "worse" if self.elo_high < 0 else "open"

    @property
    def has_margin(self) -> bool:
        return self.game.is_for_points or not self.game.is_duel

    @property
    def warnings(self) -> list[str]:
        notes = list(self.notes)
        for fault, count in self.faults.items():
            outcome = "drawn" if fault.endswith(OUT_OF_TIME_BUT_DRAWN) else "lost"
            notes.append(f"{fault} ({count} game{'s' * (count > 1)} {outcome} so)")
        if self.sprt and self.only_repeats and self.verdict == "open":
            notes.append("The SPRT was stopped undecided: the games only repeat, so more of them would tell nothing.")
        if self.distinct_rounds < 0.9 * sum(self.pairs):
            notes.append(
                f"Games repeat: only {self.distinct_rounds} of {sum(self.pairs)} rounds differ, and the interval "
                "counts only those. A book or more opening plies would vary them."
            )
        return notes

    def to_json(self) -> dict[str, Any]:
        names = ["games", "wins", "draws", "losses", "score", "elo", "elo_low", "elo_high", "pairs", "distinct_rounds"]
        names += ["limit", "seats", "plies", "endings"]
        names += ["margin", "margin_low", "margin_high", "seat_payoffs"] * self.has_margin + ["llr"] * bool(self.sprt)
        values = {name: getattr(self, name) for name in (*names, "verdict", "players", "seconds", "faults", "warnings")}
        return {name: None if value in (math.inf, -math.inf) else value for name, value in values.items()}

    def __str__(self) -> str:
        first, second = self.players
        lines = [
            f"{first} against {second}, {self.games:,} games{self.limit and f' at {self.limit}'}: "
            f"{self.wins:,} won, {self.draws:,} drawn, {self.losses:,} lost, a score of {self.score:.1%}",
            f"Elo of {first}: {elo_text(self.elo)} (95%: {elo_text(self.elo_low)} to {elo_text(self.elo_high)})",
        ]
        if self.game.duplicate:
            lines.append("Duplicate scoring: the games of a deal all go to the player with more points over them")
        elif self.game.team_count == 2:
            lines.append(f"Pairs with 0, ½, 1, 1½ and 2 points: {self.pairs}")
        if self.has_margin:
            lines.append(
                f"Margin: {self.margin:+z.3f} points a game (95%: {self.margin_low:+z.3f} to {self.margin_high:+z.3f})"
            )
        if self.sprt:
            test = f"SPRT of {self.sprt.elo0:g} against {self.sprt.elo1:g} Elo"
            lines.append(f"{test}: {self.verdict} (LLR {self.llr:.2f}; it stops at ±{Sprt.BOUND:.2f})")
        return "\n".join(lines + self.game_lines() + self.warnings)

    __repr__ = __str__

    def tally(self) -> str:
        """The result in a few words, for a line of progress."""
        text = f"+{self.wins} ={self.draws} -{self.losses}, Elo {elo_text(self.elo)}"
        return f"{text}, LLR {self.llr:.2f}" if self.sprt else text

    def game_lines(self) -> list[str]:
        """What the match says of the game itself, whoever played."""
        seats = [f"{self.game.seat_name(seat)} {score:.1%}" for seat, score in enumerate(self.seats)]
        if self.has_margin:
            seats = [f"{text} ({points:+z.2f} points)" for text, points in zip(seats, self.seat_payoffs)]
        endings = ", ".join(f"{ending} {count:,}" for ending, count in self.endings.most_common())
        return [f"Score by seat: {', '.join(seats)}", f"Mean length: {self.plies:.1f} plies. Endings: {endings}"]


def _seat_score(game: Game, payoffs: Sequence[float], seat: int) -> float:
    """A lone player is compared with a payoff of 0."""
    others = [payoff for other, payoff in enumerate(payoffs) if game.team_of(other) != game.team_of(seat)] or [0.0]
    return sum((payoffs[seat] > other) + (payoffs[seat] == other) / 2 for other in others) / len(others)


def elo_text(elo: float) -> str:
    return f"{elo:+z.0f}" if math.isfinite(elo) else "+∞" if elo > 0 else "-∞"
