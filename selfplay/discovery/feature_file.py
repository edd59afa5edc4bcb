"""Writes found features as an ordinary feature file."""

import ast
import collections
import importlib
import importlib.util
import keyword
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from selfplay.discovery.feature import EACH, SIZE, Feature, Index, entry_labels, identifier, sentence, unused
from selfplay.discovery.game_language import language_of
from selfplay.discovery.geometry import set_type
from selfplay.discovery.language import AND, NOT, Expression, Language, intersection, names_in
from selfplay.evaluation import vocabulary
from selfplay.evaluation.model import Model
from selfplay.evaluation.views import view_of
from selfplay.rules.contract import Game

GROUP = "found"
FILE_NAME = f"{GROUP}.py"
_WIDTH = 88  # so that a formatter leaves the file as it is
_LONGEST_TITLE = 116
_LONGEST_INLINE = 40
_ABOUT = '''"""Features that selfplay found by playing itself.

Each is counted for us and then, with the opposite sign, for them. Its gain is the
share of the model's squared error that it removes, given the other features. Its
weights are shown as they were when this file was written; the model has its own.
"""'''


def feature_file(game: Game, features: Sequence[Feature], model: Model | None = None) -> str:
    """The file's text. With a model that uses these features, its comments give their weights too."""
    if not features:
        return '"""selfplay found no feature that helps."""\n'
    language = language_of(game)
    writer = _Writer(language, features)
    titles = []
    for feature in features:
        about = sentence(language, feature)
        about = about[0].upper() + about[1:]
        titles.append(textwrap.shorten(f"{feature.name}: {about}", _LONGEST_TITLE, placeholder=" ..."))
        comments = textwrap.wrap(f"{about}. Gain {feature.gain:.2%}.", _WIDTH - 6)
        comments += _weight_lines(feature, model) if model else ()
        writer.lines += ["", *(f"# {line}" for line in comments)]
        writer.add(feature)
    is_phased = len(view_of(game).phases) > 1
    terms = [f"    {feature.name}={_shape(language, feature, is_phased)}," for feature in features]
    body = textwrap.indent(
        "\n".join(['"""The features, the most useful first.', "", *titles, '"""', *writer.lines[1:]]), "    "
    )
    function = "\n".join(["@features(", *terms, ")", f"def {GROUP}(us, them, f: Terms) -> None:", body])
    return f"{_ABOUT}\n\n{module_text(game, function)}"


def module_text(game: Game, function: str) -> str:
    """A function, after the imports and definitions that it needs."""
    language = language_of(game)
    axes = [f"{name} = {code}" for name, code in _axis_constants(language).items() if name in names_in(function)]
    sources = language.definitions_for(function)
    constants = [*(source for source in sources if not source.startswith("def ")), *axes]
    functions = [*(source for source in sources if source.startswith("def ")), function]
    if set_type(language.grid) in names_in(" ".join([*constants, *functions])) - {"Squares"}:
        constants.insert(0, f"{set_type(language.grid)} = squares_for({language.grid.size})")
    nodes = list(ast.walk(ast.parse("\n".join([*constants, *functions]))))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    wanted = {name.id for name in names} - assigned - set(language.definitions)
    head = "\n\n".join(filter(None, ["\n".join(_imports(game, wanted)), "\n".join(constants)]))
    return "\n\n\n".join([head, *functions]) + "\n"


def _imports(game: Game, wanted: set[str]) -> Iterator[str]:
    public = "selfplay.vocabulary." + game.vocabulary.removesuffix(".vocabulary").rpartition(".")[2]
    own = set(importlib.import_module(game.vocabulary).__all__) - set(vocabulary.__all__)
    home = public if own and importlib.util.find_spec(public) else game.vocabulary
    for module, offered in (("selfplay.vocabulary", vocabulary.__all__), (home, own)):
        if names := sorted(wanted.intersection(offered), key=lambda name: (not name.isupper(), name.islower(), name)):
            line = f"from {module} import {', '.join(names)}"
            rows = "".join(f"    {name},\n" for name in names)
            yield line if len(line) <= _WIDTH else f"from {module} import (\n{rows})"


def _shape(language: Language, feature: Feature, is_phased: bool) -> str:
    axes = ", ".join(_axis(language, index) for index in feature.indices)
    shape = axes if axes.isidentifier() else f"table({axes})" if axes else "COUNT"
    return f"tapered({shape})" if is_phased else shape


def _axis(language: Language, index: Index) -> str:
    """One whose entries are not numbered from 0 is a constant."""
    declared = language.index_named.get(index.kind)
    return (
        "TURN" if index.is_turn else f"BY_{declared.name.upper()}" if declared and declared.first else str(index.length)
    )


def _axis_constants(language: Language) -> dict[str, str]:
    ranges = {f"BY_{one.name.upper()}": range(one.first, one.first + one.size) for one in language.indices}
    return {name: f"ordered({labels})" for name, labels in ranges.items()} | {"TURN": 'table(["waiting", "to move"])'}


class WeightRow(NamedTuple):
    title: str
    labels: Sequence[str]
    weights: list[float]


def weight_rows(feature: Feature, model: Model) -> Iterator[WeightRow]:
    """A row for each phase and, in a table with two axes, for each entry of the first."""
    placed = model.layout.terms[f"{GROUP}.{feature.name}"]
    axes = [entry_labels(language_of(model.game), index) for index in feature.indices] or [[""]]
    outer = [f", {label}" for label in axes[0]] if len(axes) > 1 else [""]
    for phase, weights in zip(model.layout.phases, placed.of(model.vector).T):
        for label, row in zip(outer, weights.reshape(len(outer), -1)):
            yield WeightRow((phase if placed.phases > 1 else "weight") + label, axes[-1], row.tolist())


def _weight_lines(feature: Feature, model: Model) -> Iterator[str]:
    """A table, in several parts if it is wide."""
    rows = list(weight_rows(feature, model))
    decimals = 2 if max(abs(weight) for row in rows for weight in row.weights) >= 0.1 else 3
    table = [("", rows[0].labels)] * bool(feature.indices)
    table += [(row.title, [f"{weight:+z.{decimals}f}" for weight in row.weights]) for row in rows]
    margin = 2 + max(len(title) for title, _ in table)
    width = 1 + max(len(cell) for _, cells in table for cell in cells)
    columns = max((_LONGEST_TITLE - 2 - margin) // width, 1)
    for first in range(0, len(rows[0].weights), columns):
        for title, cells in table:
            yield f"  {title}".ljust(margin) + "".join(cell.rjust(width) for cell in cells[first : first + columns])


class _Writer:
    """The statements of the feature function. A part that is long, or is used twice, becomes a variable."""

    def __init__(self, language: Language, features: Sequence[Feature]) -> None:
        self.language = language
        self.lines: list[str] = []
        self._variables: dict[Expression, str] = {}
        tops = [top for feature in features for top in (feature.counted, *(index.of for index in feature.indices))]
        parts = {part for feature in features for part in feature.parts()}
        self._uses = collections.Counter([*tops, *(operand for part in parts for operand in part.operands)])
        for part in parts:  # A set is needed wherever its complement is.
            self._uses[~part] += self._uses[part] - 1 if part.name == NOT else 0

    def add(self, feature: Feature) -> None:
        start = len(self.lines)
        known = dict(self._variables)
        statements = self._statements(feature, must_be_short=False)
        if max(map(len, statements)) > _WIDTH - 4:
            del self.lines[start:]
            self._variables = known
            statements = self._statements(feature, must_be_short=True)
        self.lines += statements

    def _statements(self, feature: Feature, must_be_short: bool) -> list[str]:
        counted = feature.counted
        loop = []
        if any(index.kind == EACH for index in feature.indices):
            subject, *rest = counted.literals
            pieces, reach = self.language.set_named[subject.name].each or ("", "")
            among = f" & {self._short('among', intersection(rest), True)}" if rest else ""
            loop = [f"for square in {self._code(Expression(pieces))}:"]
            size = f"len({reach}{among})"
        elif counted.name in self.language.number_named:
            size = self._code(counted)
        else:
            squares = self._short("squares", counted, must_be_short)
            size = f"len({squares})"
            if any(index.kind != SIZE for index in feature.indices):
                loop = [f"for square in {squares}:"]
        entries = [self._entry(index, counted, size) for index in feature.indices]
        before = []
        if must_be_short:
            before = [f"{name} = {entry}" for name, entry in zip("ij", entries)]
            entries = list("ij"[: len(entries)])
        is_one = loop or any(index.is_own_size for index in feature.indices)
        entry = f"[{', '.join(entries)}]" * bool(entries)
        count = f"f.{feature.name}{entry} += {1 if is_one else size}"
        return [*loop, *("    " * len(loop) + line for line in (*before, count))]

    def _short(self, name: str, expression: Expression, must_be_short: bool) -> str:
        """Its code or, if that is long, a variable that holds it until the next feature."""
        if expression.name != AND or self._uses[expression] > 1:
            return self._code(expression)
        literals = [self._code(literal) for literal in expression.literals]
        if not must_be_short:
            return " & ".join(literals)
        self._assign(name, literals)
        return name

    def _entry(self, index: Index, counted: Expression, own_size: str) -> str:
        if index.kind not in (SIZE, EACH):
            return self.language.index_named[index.kind].code
        of = index.of or counted
        if of.name in ("to_move", "seat"):
            return self._code(of)
        if of.name in self.language.number_named:
            size = f"max({self._code(of)}, 0)"
        else:
            size = f"len({self._code(of)})" if index.of else own_size
        return f"min({size}{f' // {index.step}' * (index.step > 1)}, {index.length - 1})"

    def _code(self, expression: Expression) -> str:
        if expression in self._variables:
            return self._variables[expression]
        if expression.name == NOT:
            return "~" + self._code(~expression)
        if number := self.language.number_named.get(expression.name):
            return number.code
        if declared := self.language.set_named.get(expression.name):
            for other in self.language.sets:
                if other.name in names_in(declared.code) and Expression(other.name) not in self._variables:
                    self._bind(Expression(other.name), other.name, [other.code])
            is_plain = re.fullmatch(r"[\w.]+", declared.code)
            return declared.code if is_plain else self._bind(expression, declared.name, [declared.code])
        operands = [self._code(operand) for operand in expression.operands]
        parts = operands if expression.name == AND else [f"{expression.name}({operands[0]})"]
        if self._uses[expression] < 2 and len(" & ".join(parts)) <= _LONGEST_INLINE:
            return " & ".join(parts)
        taken = [*self._variables.values(), *self.language.set_named, *self.language.definitions, *keyword.kwlist]
        return self._bind(expression, unused(identifier(self.language, expression, 32), taken), parts)

    def _bind(self, expression: Expression, name: str, literals: list[str]) -> str:
        self._assign(name, literals)
        self._variables[expression] = name
        return name

    def _assign(self, name: str, literals: list[str]) -> None:
        self.lines.append(f"{name} = {literals[0]}")
        for literal in literals[1:]:
            if len(self.lines[-1]) + len(literal) + 3 <= _WIDTH - 4:
                self.lines[-1] += f" & {literal}"
            else:
                self.lines.append(f"{name} &= {literal}")
