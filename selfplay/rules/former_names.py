"""Keeps the released names of a dataclass's fields working after they are renamed."""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeVar

C = TypeVar("C", bound=type[Any])


def former_names(**current_by_former: str) -> Callable[[C], C]:
    """Each former name can still be given to the constructor and to `dataclasses.replace`, and be read."""

    def decorate(kind: C) -> C:
        initialise = kind.__init__

        @functools.wraps(initialise)
        def with_former_names(self: Any, **given: Any) -> None:
            renamed = {current: given.pop(former) for former, current in current_by_former.items() if former in given}
            initialise(self, **given | renamed)

        kind.__init__ = with_former_names
        for former, current in current_by_former.items():
            setattr(kind, former, property(operator.attrgetter(current)))
        return kind

    return decorate
