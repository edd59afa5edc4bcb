"""The sections of a file in Fairy-Stockfish's ini format. Each option keeps its line, for messages."""

import re
from dataclasses import dataclass, field

from selfplay.storage.errors import SelfplayError, quoted

_HEADER = re.compile(r"\[\s*([^:\]\s]+)\s*(?::\s*([^:\]\s]+)\s*)?\]")
_COMMENT = re.compile(r"(^|\s)[#;].*")


@dataclass(frozen=True)
class Option:
    name: str
    value: str
    path: str | None = None
    line: int | None = None

    def error(self, cause: str) -> SelfplayError:
        return SelfplayError(f"{self.name}: {cause}", self.path, self.line)


@dataclass
class Section:
    name: str
    parent: str | None
    path: str | None = None
    line: int | None = None
    options: list[Option] = field(default_factory=list)

    def __str__(self) -> str:
        header = f"[{self.name}:{self.parent}]" if self.parent else f"[{self.name}]"
        return "\n".join([header, *(f"{option.name} = {option.value}" for option in self.options)])


def read_sections(text: str, path: str | None) -> list[Section]:
    sections: list[Section] = []
    for number, whole in enumerate(text.splitlines(), 1):
        line = _COMMENT.sub("", whole).strip()
        name, equals, value = (part.strip() for part in line.partition("="))
        if header := _HEADER.fullmatch(line):
            sections.append(Section(header[1], header[2], path, number))
        elif equals and name and sections:
            sections[-1].options.append(Option(name, value, path, number))
        elif line:
            wanted = "OPTION = VALUE, [NAME] or [NAME:PARENT]" if sections else "[NAME] or [NAME:PARENT]"
            raise SelfplayError(f"{quoted(line)} must be {wanted}", path, number)
    return sections
