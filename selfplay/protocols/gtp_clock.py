"""GTP's time control: main time, then Canadian byo-yomi, in which each period must last for so many stones."""

from dataclasses import dataclass

from selfplay.search.limit import Clock


@dataclass
class ByoYomiClock:
    """One player's time, in seconds. It runs by itself, since a controller need not send `time_left`."""

    period: float
    period_stones: int
    left: float
    stones_left: int = 0  # in this period; 0 in main time

    def for_search(self) -> Clock:
        self._start_period_if_due()
        if self.stones_left:
            return Clock(self.left, moves_to_go=self.stones_left)
        a_stone = self.period / self.period_stones if self.period_stones else 0.0
        return Clock(self.left + a_stone, increment=a_stone)

    def spend(self, seconds: float) -> None:
        """Counts one move."""
        self.left -= seconds
        self._start_period_if_due()
        if self.stones_left == 1:
            self.left = self.period
            self.stones_left = self.period_stones
        elif self.stones_left:
            self.stones_left -= 1

    def _start_period_if_due(self) -> None:
        if self.left <= 0 and not self.stones_left:
            self.left += self.period
            self.stones_left = self.period_stones
