"""What a trial changes in a model's features."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from selfplay.evaluation.groups import Group
from selfplay.evaluation.layout import Layout, Placed
from selfplay.evaluation.model import Model
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.trials.ablation import without


@dataclass(frozen=True)
class Change:
    """Groups to add to a base, and groups or terms to drop. An added group replaces the base's of the same name."""

    base: Model
    added: tuple[Group, ...]
    dropped_groups: tuple[str, ...]
    dropped_terms: tuple[str, ...]  # They are held at zero, as their group's code still counts them.

    @classmethod
    def of(cls, base: Model, added: Sequence[Group], dropped: Iterable[str]) -> "Change":
        for group in added:
            if any(own.name == group.name and own.source == group.source for own in base.layout.groups):
                raise SelfplayError(f"{base.name} already has {quoted(group.name)}; --drop shows what it is worth")
        names = {name.lower(): name for name in base.features}
        wanted = [name.strip().lower().removesuffix(".py") for name in dropped]
        if not added and not wanted:
            raise SelfplayError("name a feature file to try, or a group or term to --drop")
        groups = tuple(names[name] for name in wanted if name in names)
        kept = cls(base, tuple(added), groups, ()).candidate()
        terms = (placed.name for name in wanted if name not in names for placed in _terms_called(name, kept))
        return cls(base, tuple(added), groups, tuple(dict.fromkeys(terms)))

    @property
    def dropped(self) -> tuple[str, ...]:
        return self.dropped_groups + self.dropped_terms

    def __str__(self) -> str:
        parts = [("adding", [group.name for group in self.added]), ("dropping", list(self.dropped))]
        return " and ".join(f"{verb} {', '.join(names)}" for verb, names in parts if names)

    def candidate(self) -> Model:
        gone = {name.lower() for name in (*self.dropped_groups, *(group.name for group in self.added))}
        kept = [group for group in self.base.layout.groups if group.name.lower() not in gone]
        layout = Layout(self.base.game, [*kept, *self.added])
        return without(self.base.with_layout(layout), [layout.terms[name] for name in self.dropped_terms])

    def is_new(self, placed: Placed) -> bool:
        """Whether the base has no term of this name and shape."""
        old = self.base.layout.terms.get(placed.name)
        return old is None or old.term.shape != placed.term.shape


def _terms_called(name: str, model: Model) -> list[Placed]:
    """By a full name or a pattern, or by a term's own name if only one group has it."""
    with suppress(SelfplayError):
        return model.layout.matching(name)
    found = [placed for placed in model.layout.terms.values() if placed.name.lower().endswith(f".{name}")]
    if len(found) != 1:
        known = [placed.name for placed in found] or [*model.features, *model.layout.terms]
        raise SelfplayError(f"cannot drop from {model.name} the {unknown('group or term', name, known)}")
    return found
