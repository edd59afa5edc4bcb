"""Works out, while compiling, operations whose operands are all constants."""

from collections.abc import Callable
from typing import Any

from selfplay.native.compiler.frames import Frame
from selfplay.native.compiler.values import Constant, Value


def are_constants(*values: Value) -> bool:
    return all(isinstance(value, Constant) for value in values)


def fold(at: Frame, function: Callable[..., Any], *operands: Any, **named: Any) -> Constant:
    """Gives the same object in every pass, since the type of a constant set or dict goes by its identity."""
    values = [operand.value for operand in operands]
    keywords = {name: operand.value for name, operand in named.items()}
    key = (
        function,
        *keywords,
        *(repr(v) if type(v) in (int, float, str) else id(v) for v in (*values, *keywords.values())),
    )
    if key not in at.program.folded:
        try:
            at.program.folded[key] = function(*values, **keywords), values, keywords
        except (ArithmeticError, LookupError) as error:
            length = (
                f": index {values[1]}, length {len(values[0])}" if isinstance(error, IndexError) and values[1:] else ""
            )
            at.fail(type(error), f"{error}{length}")
        except Exception as error:
            if any(value is None for value in values):  # It may be None only until a loop has gone round.
                at.fail(TypeError, str(error))
            raise at.refusal(str(error)) from None
    return Constant(at.program.folded[key][0])


def as_tuple(*items: Any) -> tuple[Any, ...]:
    return items
