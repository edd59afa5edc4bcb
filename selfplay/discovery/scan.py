"""Scores every way to narrow some sets by one more set, at an AND and a popcount for each side of a position."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from selfplay.discovery.language import Expression
from selfplay.discovery.residuals import Residuals
from selfplay.native.build import lazily_built
from selfplay.native.squares import Squares
from selfplay.native.stopping import Stop
from selfplay.native.structs import Block, Float32, Span, Struct
from selfplay.workers.pool import Workers

_BLOCK = 128  # positions, whose sets stay in the processor's cache while every pair is tried
_MOST_WORDS_A_STRATUM = 4096
_FEWEST_STRATA = 4
_RIDGE = 3.0  # as if so many more positions, with no error, had each candidate


class _Occurrence(Struct):
    """A position in which the parent set has squares."""

    at: int
    ours: Squares
    theirs: Squares
    gradient: float
    curvature: float
    parent: float  # the parent's count, times the curvature


class _Scan(Struct):
    count: int  # of positions
    parents: Span[Squares]  # [set, position, side]
    others: Span[Squares]
    gradients: Span[Float32]
    curvatures: Span[Float32]
    occurrences: Span[_Occurrence]
    sums: Span[float]  # [parent, other, 3]: Σ gradient·x, Σ curvature·x² and Σ curvature·x·parent


def _list_occurrences(scan: _Scan, parent: Span[Squares], first: int) -> Span[_Occurrence]:
    found = 0
    for at in range(first, min(first + _BLOCK, scan.count)):
        one = scan.occurrences[found]
        one.at = 2 * at
        one.ours = parent[2 * at]
        one.theirs = parent[2 * at + 1]
        one.gradient = scan.gradients[at]
        one.curvature = scan.curvatures[at]
        one.parent = one.curvature * (len(one.ours) - len(one.theirs))
        found += bool(one.ours | one.theirs)
    return scan.occurrences[:found]


def _add_sums(occurrences: Span[_Occurrence], other: Span[Squares], sums: Span[float]) -> None:
    gradient = 0.0
    square = 0.0
    product = 0.0
    for one in occurrences:
        x = float(len(one.ours & other[one.at]) - len(one.theirs & other[one.at + 1]))
        gradient += one.gradient * x
        square += one.curvature * x * x
        product += one.parent * x
    sums[0] += gradient
    sums[1] += square
    sums[2] += product


def _scan(scan: _Scan) -> None:
    length = 2 * scan.count
    other_count = len(scan.others) // length
    for first in range(0, scan.count, _BLOCK):
        for parent in range(len(scan.parents) // length):
            occurrences = _list_occurrences(scan, scan.parents[parent * length :], first)
            for other in range(other_count):
                _add_sums(occurrences, scan.others[other * length :], scan.sums[3 * (parent * other_count + other) :])


compiled_scan = lazily_built("the search for features", _scan)


def _stratum_sums(
    residuals: Residuals, parents: Sequence[Expression], others: Sequence[Expression], chosen: NDArray[np.intp], _: Stop
) -> NDArray[np.float64]:
    """One more other is added: all squares. Each word of a wide set counts as a position, which suits the gradient."""
    positions = residuals.positions.part(chosen)
    words = len(next(iter(positions.sets.values())).words)
    parent_sets = np.empty((len(parents), words, len(chosen), 2), np.uint64)
    other_sets = np.full((len(others) + 1, words, len(chosen), 2), ~np.uint64(0))
    for target, expression in (*zip(parent_sets, parents), *zip(other_sets, others)):
        target.transpose(0, 2, 1)[:] = positions.squares(expression).words
    parent_sets[..., 1] *= positions.is_duel
    sums = np.zeros((len(parents), len(others) + 1, 3))
    scan = _Scan(count=words * len(chosen), occurrences=Block(_Occurrence, _BLOCK), sums=sums.ravel())
    scan.parents = parent_sets.ravel()
    scan.others = other_sets.ravel()
    scan.gradients = np.tile(residuals.unexplained[chosen] * residuals.scales[chosen], words)
    scan.curvatures = np.tile(residuals.scales[chosen] ** 2, words)
    compiled_scan()(scan)
    return sums


def narrowing_gains(
    residuals: Residuals, parents: Sequence[Expression], others: Sequence[Expression], workers: Workers
) -> NDArray[np.float64]:
    """[parent, other]: what the size of their intersection would gain beside the parent's own, in the searched games.

    Positions are taken in strata of like phase, so that a weight may also change through the game.
    """
    order = np.argsort(residuals.phases[: residuals.searched], kind="stable")
    words = len(order) * -(-residuals.positions.language.grid.size // 64)
    strata = np.array_split(order, max(words // _MOST_WORDS_A_STRATUM, _FEWEST_STRATA))
    phases = np.array([residuals.phases[stratum].mean(dtype=np.float64) for stratum in strata])
    trend = (phases - phases.mean()) / (phases.std() + 1e-9)
    totals = np.zeros((2, 3, len(parents), len(others) + 1))
    with workers.map(functools.partial(_stratum_sums, residuals, parents, others), strata) as results:
        for factor, sums in zip(trend, results):
            totals += np.array([[1, 1, 1], [factor, factor**2, factor**2]])[..., None, None] * sums.transpose(2, 0, 1)
    gradient, square, product = totals.transpose(1, 0, 2, 3)
    ridge = _RIDGE * float(np.mean(residuals.scales**2))
    slope = product / (square[..., -1:] + ridge)
    gains = (gradient - slope * gradient[..., -1:]) ** 2 / (np.maximum(square - slope * product, 0) + ridge)
    shares: NDArray[np.float64] = gains.sum(axis=0)[:, :-1] / residuals.total
    return shares
