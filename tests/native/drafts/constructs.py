"""Ordinary Python. Each `case_` function is run both compiled and as it stands, on a Board and two small numbers."""

import copy
import enum
import functools
import heapq
import itertools
import math
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass, field

import numpy as np

from selfplay.vocabulary import Int8, Span, Squares, State, array

RAGGED = [[1, 2, 3], [], [4], [5, 6]]
SQUARE = [[3 * row + column for column in range(3)] for row in range(3)]
VALUES = {"pawn": 1, "knight": 3, "rook": 5}
BY_PAIR = {(0, 1): [7, 8], (1, 0): [9], (2, 2): []}
AROUND = [{(cell + 1) % 9, (cell + 8) % 9, 16 * cell} for cell in range(9)]
CORNERS = {64, 0, 56, 8, 2}
TOP_ROW = 0xFF00000000000000
MATRIX = np.arange(12).reshape(3, 4)
Step = namedtuple("Step", "across up")


class Board(State):
    cells: Span[Int8] = array(9)
    mask: int

    @property
    def stones(self):
        return sum(1 for cell in self.cells if cell)


class Piece(enum.IntEnum):
    EMPTY = 0
    MAN = 1
    KING = 2


class Outcome(enum.Enum):
    WIN = "win"
    LOSS = "loss"


@dataclass(frozen=True)
class Cell:
    x: int
    y: int = 1


@dataclass
class Group:
    colour: int
    stones: list = field(default_factory=list)


class UnionFind:
    def __init__(self, size):
        self.parent = list(range(size))

    def find(self, item):
        if self.parent[item] != item:
            self.parent[item] = self.find(self.parent[item])
        return self.parent[item]


def digest(value):
    """A number that depends on every part of a value, and on their order."""
    if value is None:
        return 77
    if isinstance(value, str):
        return sum(ord(letter) for letter in value)
    if isinstance(value, (int, float, np.integer)):
        return int(float(value) * 8 % 1000003)
    total = 1
    for item in value:
        total = (31 * total + digest(item)) % 1000003
    return total


def numbers(board):
    return [int(cell) for cell in board.cells]


def case_list_methods(board, a, b):
    items = numbers(board)
    items.insert(a, 5)
    items.extend(items)
    items += [a, b]
    items.reverse()
    items.remove(5)
    del items[1]
    return items.pop(b), items.pop(0), items.count(1), items.index(a), [0] * a + items, items[a], a in items


def case_slices(board, a, b):
    items = numbers(board)
    items[a:b] = [9, 9]
    del items[:a:2]
    board.cells[-3:] = [a, b, 1]
    board.cells[:2] = 2
    board.cells[a] = 7
    return items[a:b], items[:: b or -1], list(board.cells[a:b]), list(board.cells[::-2]), SQUARE[1][a:], (a, b, 3)[a:]


def case_sorting(board, a, b):
    pairs = [(cell, at * a % 5) for at, cell in enumerate(numbers(board))]
    best = max(pairs, key=lambda pair: pair[1] * b), min(pairs), min((x for x, y in pairs if y > a), default=None)
    return sorted(pairs), sorted(pairs, key=lambda pair: pair[0], reverse=True), best, pairs < [(a, b)]


def case_comprehensions(board, a, b):
    rows = [[x * y for x in range(a) if x != y] for y in range(3)]
    flags = any(cell == a for cell in board.cells), all(board.cells[at] for at in range(b, 12))
    doubled = [twice for cell in numbers(board) if (twice := 2 * cell) > a]
    return rows, flags, doubled, sum(x * y for x, y in zip(numbers(board), range(b, 99))), list(zip(*SQUARE))


def case_sets_keep_pythons_order(board, a, b):
    seen = {at * a * 7 - b for at in range(30) if board.cells[at % 9]}
    seen.discard(-b)
    seen.add(1000)
    other = {(cell, a) for cell in numbers(board)}
    evens = set(range(0, 40, 2))
    return seen.pop(), list(seen), list(other), list(seen & evens), list(seen | evens), list(seen - evens)


def case_constant_sets(board, a, b):
    return a in CORNERS, list(CORNERS), list(AROUND[a]), b in AROUND[a], {a, b} <= CORNERS, sorted(CORNERS ^ {a})


def case_dicts(board, a, b):
    parent = {a: None}
    for at, cell in enumerate(numbers(board)):
        parent[at * b] = cell
    parent.pop(3, None)
    groups = defaultdict(list)
    for key, value in parent.items():
        groups[value].append(key)
    return list(parent.items()), list(groups.values()), parent.get(4), Counter(numbers(board)).most_common(2), parent[b]


def case_constant_tables(board, a, b):
    name = ("pawn", "knight", "rook")[a % 3]
    found = BY_PAIR.get((a, b), [])
    return (
        VALUES[name],
        name == "rook",
        name,
        found,
        sum(VALUES.values()),
        int(MATRIX[a % 3, b % 4]),
        RAGGED[a],
        SQUARE[b],
    )


def first_empty(board, *, start=0):
    for at in range(start, 9):
        if not board.cells[at]:
            return at
    return None


def case_none(board, a, b):
    found = first_empty(board, start=a % 9)
    best = None
    for cell in numbers(board):
        if best is None or cell * b > best[0]:
            best = (cell * b, cell)
    return found, found == b, found or -1, best, first_empty(board) + 1


def case_enums(board, a, b):
    piece = Piece(a % 3)
    outcome = Outcome.WIN if b > 0 else Outcome.LOSS
    kings = sum(1 for cell in board.cells if cell == Piece.KING)
    return piece.name, piece + 1, outcome is Outcome.WIN, outcome.value, kings, [member.value for member in Piece]


def case_bit_63(board, a, b):
    mask = TOP_ROW | 1 << (a % 64)
    wide = 1 << 80 + a
    squares = Squares(b) & TOP_ROW
    hashed = (mask * 0x9E3779B97F4A7C15 & 2**64 - 1) >> 58
    return mask >> 56, mask > 0, mask % 97, bin(mask).count("1"), wide.bit_length(), len(squares), hashed, a >> 70


def case_inner_functions(board, a, b):
    seen, count = set(), 0

    def flood(cell):
        nonlocal count
        if cell in seen or not 0 <= cell < 9 or board.cells[cell] != colour:
            return 0
        seen.add(cell)
        count += b
        return 1 + sum(flood(cell + step) for step in (-3, -1, 1, 3))

    colour = a % 3
    return [flood(cell) for cell in range(9)], count


def neighbours(cell):
    if cell % 3:
        yield cell - 1
    yield from (other for other in (cell - 3, cell + 3) if 0 <= other < 9)
    if cell % 3 < 2:
        yield cell + 1


def case_searches(board, a, b):
    queue, distance = deque([a % 9]), [math.inf] * 9
    distance[a % 9] = 0
    while queue:
        cell = queue.popleft()
        for other in neighbours(cell):
            if distance[other] == math.inf:
                distance[other] = distance[cell] + 1
                queue.append(other)
    heap = []
    for at, cell in enumerate(numbers(board)):
        heapq.heappush(heap, (cell * b, at))
    return distance, numbers(board)[distance[0]], [heapq.heappop(heap) for _ in range(4)]


def paths(path, left):
    return [path] if left == 0 else [whole for step in (1, 2) for whole in paths([*path, step], left - 1)]


@functools.cache
def fibonacci(number):
    return number if number < 2 else fibonacci(number - 1) + fibonacci(number - 2)


def case_recursion(board, a, b):
    return paths([b], a % 4), fibonacci(a)


def case_classes(board, a, b):
    sets = UnionFind(9)
    sets.parent[sets.find(a % 9)] = sets.find(b % 9)
    group = Group(a)
    group.stones.append(Step(a, up=b)._replace(across=4))
    cells = {Cell(a), Cell(b, 1)}
    return sets.find(a % 9), group.stones[0].up, group.stones, len(cells), Cell(0) in cells, board.stones


def case_copies(board, a, b):
    twin = copy.deepcopy(board)
    twin.cells[0] = a
    rows = [[a], [b]]
    other = copy.deepcopy(rows)
    other[0].append(1)
    board.cells = numbers(twin)[::-1]
    return rows, other, numbers(twin), int((board.cells == 1).sum())


def case_itertools(board, a, b):
    items = numbers(board)[:4]
    runs = [(key, len(list(run))) for key, run in itertools.groupby(numbers(board))]
    pairs = [x * y for x, y in itertools.combinations(items, 2)], list(itertools.product((a, b), repeat=2))
    first = next((n for n in itertools.count(a) if n % 7 == 0), None)
    return runs, pairs, first, list(itertools.chain(items, reversed(items))), list(map(abs, filter(None, [a, b, 0])))


def case_unpacking_and_match(board, a, b):
    head, *middle, last = numbers(board)
    path = ()
    for cell in middle[: a % 4]:
        path += (cell,)
    match a, b:
        case 0, _:
            label = "zero"
        case (1 | 2, other) if other > 0:
            label = "small"
        case _:
            label = "any"
    return head, middle, last, path, label


def case_arithmetic(board, a, b):
    return a**3, 2 ** (a % 9), round(a / 2), pow(a, b % 4), divmod(a, b), a / b, math.hypot(a, b) > 3, int(np.sign(b))
