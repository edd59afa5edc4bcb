"""Compiled passes over packed rows.

Weights and sums are tables laid out as the search has them: [slot][phase] in a tapered game, else [phase][slot].
"""

import math

from selfplay.native.structs import Int32, Span, Struct
from selfplay.regression.rows import Rows, get_entry, put_entry


class Pass(Struct):
    """One of `parts` equal shares of every chunk."""

    chunks: Span[Rows]
    part: int
    parts: int
    slots: int
    is_tapered: bool
    is_logistic: bool
    weights: Span[float]
    sums: Span[float]


def _entries_of(rows: Rows, row: int) -> Span[Int32]:
    return rows.entries[rows.ends[row - 1] if row else 0 : rows.ends[row]]


def _share(job: Pass, rows: Rows) -> tuple[int, int]:
    return len(rows.ends) * job.part // job.parts, len(rows.ends) * (job.part + 1) // job.parts


def _importance(rows: Rows, row: int) -> float:
    return rows.importances[row] if len(rows.importances) else 1.0


def _predict(job: Pass, entries: Span[Int32], phase: float) -> float:
    weights = job.weights
    at = 0
    early = 0.0
    late = 0.0
    if job.is_tapered:
        while at < len(entries):
            slot, value, at = get_entry(entries, at)
            early += weights[2 * slot] * value
            late += weights[2 * slot + 1] * value
        return early + (late - early) * phase
    weights = weights[int(phase) * job.slots :]
    while at < len(entries):
        slot, value, at = get_entry(entries, at)
        early += weights[slot] * value
    return early


def _spread(job: Pass, entries: Span[Int32], phase: float, amount: float) -> None:
    """Adds `amount` times the row to the sums."""
    sums = job.sums
    at = 0
    if job.is_tapered:
        early, late = amount * (1 - phase), amount * phase
        while at < len(entries):
            slot, value, at = get_entry(entries, at)
            sums[2 * slot], sums[2 * slot + 1] = sums[2 * slot] + early * value, sums[2 * slot + 1] + late * value
        return
    sums = sums[int(phase) * job.slots :]
    while at < len(entries):
        slot, value, at = get_entry(entries, at)
        sums[slot] += amount * value


def _loss_and_derivative(prediction: float, target: float, is_logistic: bool) -> tuple[float, float]:
    if not is_logistic:
        return (prediction - target) ** 2 / 2, prediction - target
    wanted = (1 + target) / 2
    small = math.exp(-abs(prediction))
    probability = (1 if prediction > 0 else small) / (1 + small)
    return max(prediction, 0.0) + math.log(1 + small) - wanted * prediction, probability - wanted


def add_gradient(job: Pass) -> float:
    """Gives the loss."""
    total = 0.0
    for rows in job.chunks:
        first, last = _share(job, rows)
        for row in range(first, last):
            importance = _importance(rows, row)
            if importance == 0:
                continue
            entries = _entries_of(rows, row)
            phase = rows.phases[row]
            loss, derivative = _loss_and_derivative(_predict(job, entries, phase), rows.targets[row], job.is_logistic)
            _spread(job, entries, phase, importance * derivative)
            total += importance * loss
    return total


def list_losses(job: Pass) -> None:
    """Puts each row's own loss in `sums`."""
    at = 0
    for rows in job.chunks:
        for row in range(len(rows.ends)):
            prediction = _predict(job, _entries_of(rows, row), rows.phases[row])
            job.sums[at] = _loss_and_derivative(prediction, rows.targets[row], job.is_logistic)[0]
            at += 1


def add_squares(job: Pass) -> float:
    """Gives 0, as there is no loss."""
    for rows in job.chunks:
        first, last = _share(job, rows)
        for row in range(first, last):
            entries = _entries_of(rows, row)
            phase = rows.phases[row]
            importance = _importance(rows, row)
            at = 0
            while at < len(entries):
                slot, value, at = get_entry(entries, at)
                if job.is_tapered:
                    job.sums[2 * slot] += importance * (value * (1 - phase)) ** 2
                    job.sums[2 * slot + 1] += importance * (value * phase) ** 2
                else:
                    job.sums[int(phase) * job.slots + slot] += importance * value**2
    return 0.0


def unpack(
    rows: Rows, slots: int, is_tapered: bool, starts: Span[Int32], places: Span[Int32], values: Span[float]
) -> int:
    """Writes the rows as a CSR matrix over places in a table, and gives the number of values."""
    used = 0
    for row in range(len(rows.ends)):
        entries = _entries_of(rows, row)
        phase = rows.phases[row]
        at = 0
        while at < len(entries):
            slot, value, at = get_entry(entries, at)
            if is_tapered:
                places[used] = 2 * slot
                values[used] = value * (1 - phase)
                places[used + 1] = 2 * slot + 1
                values[used + 1] = value * phase
            else:
                places[used] = int(phase) * slots + slot
                values[used] = value
            used += 1 + is_tapered
        starts[row + 1] = used
    return used


def pack_matrix(starts: Span[int], columns: Span[Int32], values: Span[float], rows: Rows) -> None:
    end = 0
    for row in range(len(rows.ends)):
        for at in range(starts[row], starts[row + 1]):
            end = put_entry(rows.entries, end, columns[at], values[at])
        rows.ends[row] = end
