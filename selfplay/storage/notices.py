"""What went wrong while reading files: how often, and the first few places."""

from dataclasses import dataclass, field

from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText

_PLACES_KEPT = 5


@dataclass
class Tally:
    count: int = 0
    first: list[str] = field(default_factory=list)

    def add(self, problem: SelfplayError) -> None:
        self.count += 1
        if len(self.first) < _PLACES_KEPT:
            self.first.append(str(problem))

    def lines(self) -> list[str]:
        more = self.count - len(self.first)
        return self.first + [f"and {more:,} more"] * (more > 0)


@dataclass
class Notices:
    """Games and lines that were skipped, and those that were read after a repair. If `strict`, a skip raises."""

    strict: bool = False
    skipped: Tally = field(default_factory=Tally)
    mended: Tally = field(default_factory=Tally)

    def skip(self, cause: str, path: PathText, line: int | None = None) -> None:
        if self.strict:
            raise SelfplayError(cause, path, line)
        self.skipped.add(SelfplayError(cause, path, line))

    def mend(self, cause: str, path: PathText, line: int) -> None:
        self.mended.add(SelfplayError(cause, path, line))
