"""The options that a UCI engine declares. Engines ignore a bad value in silence, so we check it."""

import math
import re
from dataclasses import dataclass

from selfplay.storage.errors import SelfplayError, quoted

_DECLARATION = re.compile(r"option name (.+?) type (\w+)(.*)")
_BOOLEANS = dict.fromkeys(("true", "1", "yes", "on"), "true") | dict.fromkeys(("false", "0", "no", "off"), "false")


@dataclass(frozen=True)
class UciOption:
    name: str
    kind: str  # check, spin, combo, button or string
    details: str  # the rest of its declaration

    @classmethod
    def declared_by(cls, line: str) -> "UciOption | None":
        found = _DECLARATION.match(" ".join(line.split()))
        return cls(*found.groups()) if found else None

    def command(self, value: str, engine: str) -> str:
        """The `setoption` for this value, spelled as the protocol wants it."""
        spelled: str | None = value
        allowed = ""
        if self.kind == "button":
            if _BOOLEANS.get(value.lower() or "true") == "true":
                return f"setoption name {self.name}"
            spelled = None
            allowed = "true or empty, as it is a button"
        elif self.kind == "check":
            spelled = _BOOLEANS.get(value.lower())
            allowed = "true or false"
        elif self.kind == "combo":
            choices = self.details.split(" var ")[1:]
            spelled = next((choice for choice in choices if choice.lower() == value.lower()), None)
            allowed = f"one of {quoted(choices, 400)}"
        elif self.kind == "spin":
            least = self._bound("min", -math.inf)
            most = self._bound("max", math.inf)
            number = re.fullmatch(r"([-+]?[0-9]{1,20})(?:\.0*)?", value)
            spelled = str(int(number[1])) if number and least <= int(number[1]) <= most else None
            allowed = f"a whole number from {least:.0f} to {most:.0f}"
        if spelled is None:
            raise SelfplayError(f"the option {self.name} of {engine} must be {allowed}, not {quoted(value)}")
        return f"setoption name {self.name} value {spelled}"

    def _bound(self, word: str, default: float) -> float:
        found = re.search(rf" {word} (-?[0-9]+)", self.details)
        return float(found[1]) if found else default
