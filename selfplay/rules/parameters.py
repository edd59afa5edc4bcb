"""A game's parameters, as in `go:size=13` or `connect_four.py:width=8,line=5`."""

import functools
import importlib.util
import sys

from selfplay.storage.errors import SelfplayError, quoted

Parameters = tuple[tuple[str, str], ...]  # names in lower case and in order, each with its value


def read_parameters(text: str) -> Parameters:
    given: dict[str, str] = {}
    for item in text.split(",") if text.strip() else ():
        name, _, value = (part.strip() for part in item.partition("="))
        if not name.isidentifier() or not value or not value.isprintable():
            raise SelfplayError(f"a game's parameter must be NAME=VALUE, as in go:size=13, not {quoted(item)}")
        if name.lower() in given:
            raise SelfplayError(f"the parameter {name} is given twice")
        given[name.lower()] = value
    return tuple(sorted(given.items()))


def write_parameters(parameters: Parameters) -> str:
    return ",".join(f"{name}={value}" for name, value in parameters)


def name_with(name: str, parameters: Parameters) -> str:
    return f"{name}:{write_parameters(parameters)}" if parameters else name


@functools.cache
def package_with(package: str, **constants: float) -> str:
    """Imports a package again under a new name, which it gives, with other values for constants of its `__init__`.

    Modules that are reached by relative imports are run again too, and so are compiled for those values.
    """
    name = package + "".join(f"_{key}_{value}" for key, value in constants.items()).lower().replace(".", "_")
    original = importlib.import_module(package)
    spec = importlib.util.spec_from_file_location(name, original.__file__)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    vars(module).update(constants)
    return name
