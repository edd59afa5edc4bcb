"""A round-robin tournament: a match for each pair of players, all from the same openings."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from selfplay.arena.players import Player
from selfplay.arena.ratings import BradleyTerry
from selfplay.arena.results import MatchResult, elo_text
from selfplay.arena.statistics import Estimate

MOST_PLAYERS = 64
_DRAWN_GAMES = 0.5  # added to each match, so that a clean sweep has a finite rating


@dataclass(frozen=True)
class Standing:
    """One player's result. Elo is measured from the first player, and its interval is at 95%."""

    name: str
    limit: str
    elo: float
    elo_low: float
    elo_high: float
    score: float
    games: int


@dataclass(frozen=True, repr=False)
class Standings:
    entrants: Sequence[Player]
    matches: Mapping[tuple[int, int], MatchResult]  # by the places of its two players among those given

    @functools.cached_property
    def players(self) -> list[Standing]:
        """In the order in which they were given."""
        standings = []
        for index, (player, rating) in enumerate(zip(self.entrants, self._ratings())):
            games = sum(result.games for pair, result in self.matches.items() if index in pair)
            score = float(np.mean([score for score in self.scores[index] if score is not None]))
            standings.append(
                Standing(player.name, player.limit_text, rating.mean, rating.low, rating.high, score, games)
            )
        return standings

    def _ratings(self) -> list[Estimate]:
        places = np.eye(len(self.entrants))[:, 1:]  # The first player's rating is 0.
        scores, games = np.array([(result.score, result.effective_games) for result in self.matches.values()]).T
        evidence = BradleyTerry(
            design=np.array([places[one] - places[other] for one, other in self.matches]),
            scores=(scores * games + _DRAWN_GAMES / 2) / (games + _DRAWN_GAMES),
            games=games + _DRAWN_GAMES,
            precision=np.zeros((len(places) - 1,) * 2),
        )
        return [Estimate(0.0, 0.0, 0.0), *evidence.estimates()]

    @functools.cached_property
    def scores(self) -> list[list[float | None]]:
        """The cross table: each row's score against each column."""
        table: list[list[float | None]] = [[None] * len(self.entrants) for _ in self.entrants]
        for (one, other), result in self.matches.items():
            table[one][other] = result.score
            table[other][one] = 1 - result.score
        return table

    @property
    def ranking(self) -> list[int]:
        """The players' places among those given, the strongest first."""
        return sorted(range(len(self.players)), key=lambda index: -self.players[index].elo)

    @property
    def limit(self) -> str:
        limits = {player.limit for player in self.players if player.limit}
        return "each player's own limit" if len(limits) > 1 else min(limits, default="no search")

    @property
    def labels(self) -> list[str]:
        """The names, with the limits if those differ."""
        return [one.name if one.limit in ("", self.limit) else f"{one.name} ({one.limit})" for one in self.players]

    @property
    def heading(self) -> str:
        games = next(iter(self.matches.values())).games
        return f"{len(self.players)} players, {games:,} games for each pair, at {self.limit}"

    @property
    def warnings(self) -> list[str]:
        notes = [note for player in self.entrants for note in player.warnings]
        for (one, other), result in self.matches.items():
            pair = f"{self.labels[one]} against {self.labels[other]}"
            notes += [f"{pair}: {note}" for note in result.warnings if note not in result.notes]
        for cut in range(1, len(self.ranking)):
            above, below = self.ranking[:cut], self.ranking[cut:]
            if all(self.scores[one][other] == 1 for one, other in itertools.product(above, below)):
                notes.append(
                    f"Those above {self.labels[below[0]]} won every game against the rest, so that gap could be any "
                    "larger. A player of a strength between them would measure it."
                )
        return notes

    def to_json(self) -> dict[str, Any]:
        players = [asdict(player) for player in self.players]
        return {"players": players, "scores": self.scores, "limit": self.limit, "warnings": self.warnings}

    def __str__(self) -> str:
        width = max(map(len, self.labels))
        ranks = "".join(f"{rank:>6}" for rank in range(1, len(self.ranking) + 1))
        lines = [
            f"{self.heading}. Elo is from {self.labels[0]}.",
            "",
            f"    {'':{width}}  {'Elo':>5}  {'95% interval':>14}  {'Score':>6}{ranks}",
        ]
        for rank, index in enumerate(self.ranking, 1):
            one = self.players[index]
            interval = f"{elo_text(one.elo_low)} to {elo_text(one.elo_high)}" if index else ""
            scores = (self.scores[index][other] for other in self.ranking)
            cells = "".join(f"{'·':>6}" if score is None else f"{score:6.0%}" for score in scores)
            rating = f"{elo_text(one.elo):>5}  {interval:>14}  {one.score:6.1%}"
            lines.append(f"{rank:>2}  {self.labels[index]:{width}}  {rating}{cells}")
        return "\n".join(lines + [""] * bool(self.warnings) + self.warnings)

    __repr__ = __str__
