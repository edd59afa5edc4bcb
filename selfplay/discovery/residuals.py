"""What a model gets wrong in games that it was not fitted to, and the least squares that candidates are judged by.

A loss is taken to be quadratic about the model's predictions. With each position scaled by the root of the loss's
second derivative there, adding a feature is ordinary least squares, and its gain is that of one Newton step.
"""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, special

from selfplay.discovery.positions import Floats, Positions
from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.model import Model
from selfplay.native.build import lazily_built
from selfplay.native.structs import Float32, Int32, Span, Struct
from selfplay.regression.design import Design
from selfplay.regression.rows import Rows, Samples, get_entry, pack_rows

_HELD_OUT_OF_FIVE = 2  # games, which only confirm what the search has found in the others
_LEAST_CURVATURE = 0.02
_OVERDISPERSION = 2.0  # as the positions of one game err together
_POSITIONS_A_CHUNK = 10_000
# For the test of whether the model's own weights could do a feature's job.
_ROWS_FOR_NOVELTY = 6000
_COLUMNS_FOR_NOVELTY = 1600


class _Splitting(Struct):
    terms: Span[Int32]  # by slot
    weights: Span[float]  # [slot, phase]
    phases: int
    is_tapered: bool
    term_count: int


def _split_by_term(splitting: _Splitting, rows: Rows, parts: Span[Float32]) -> None:
    """Fills in [row, term]: the term's part of Eval."""
    at = 0
    for row in range(len(rows.ends)):
        phase = rows.phases[row]
        while at < rows.ends[row]:
            slot, value, at = get_entry(rows.entries, at)
            weights = splitting.weights[slot * splitting.phases :]
            weight = weights[0] + (weights[1] - weights[0]) * phase if splitting.is_tapered else weights[int(phase)]
            parts[row * splitting.term_count + splitting.terms[slot]] += weight * value


compiled_split = lazily_built("the parts of Eval", _split_by_term)


def parts_of_eval(model: Model, samples: Samples) -> tuple[Floats, Floats, int]:
    """[term, position], each position's phase, and how many entries they have in all."""
    layout = model.layout
    sizes = [placed.term.size for placed in layout.terms.values()]
    splitting = _Splitting(phases=len(layout.phases), is_tapered=layout.tapered, term_count=len(sizes))
    splitting.terms = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    splitting.weights = model.vector[layout.columns_by_slot].ravel() / model.scale
    parts = np.zeros((len(samples), len(sizes)), np.float32)
    phases = np.zeros(len(samples), np.float32)
    recorder = new_recorder(layout)
    done = 0
    entries = 0
    while done < len(samples):
        for rows in pack_rows(recorder, samples.where(slice(done, done + _POSITIONS_A_CHUNK))):
            compiled_split()(splitting, rows, parts[done:].reshape(-1))
            phases[done : done + len(rows.ends)] = np.asarray(rows.phases)
            done += len(rows.ends)
            entries += len(rows.entries)
    return parts.T.copy(), phases, entries


@dataclass
class Residuals:
    """Positions of the searched games come first, and then those of the held-out ones. Columns are scaled."""

    model: Model
    samples: Samples
    positions: Positions
    searched: int  # how many positions
    scales: Floats
    errors: Floats  # scaled, and as the model leaves them
    unexplained: Floats  # what is left of them if each term of the model may grow or shrink
    total: float  # the sum of squared errors, of which gains are shares
    terms: Floats  # [term, position]: its part of Eval
    term_norms: Floats
    entries_a_position: float
    chance_gain: float  # what one free weight takes off the sum of squared errors by chance
    basis: Floats  # orthonormal rows that span the terms
    phases: Floats  # [position]
    by_phase: Floats  # [phase, position]: the share of that phase's weight, scaled

    @classmethod
    def of(cls, model: Model, samples: Samples) -> "Residuals":
        is_held_out = samples.games % 5 < _HELD_OUT_OF_FIVE
        samples = joined([samples.where(~is_held_out), samples.where(is_held_out)])
        terms, phases, entries = parts_of_eval(model, samples)
        predictions = terms.sum(axis=0)
        if model.link == "logistic":
            probabilities = special.expit(predictions)
            errors = (1 + samples.targets) / 2 - probabilities
            scales = np.sqrt(np.maximum(probabilities * (1 - probabilities), _LEAST_CURVATURE))
        else:
            errors = samples.targets - predictions
            scales = np.ones_like(errors)
        total = len(errors) * float(np.mean(errors**2) / np.mean(scales**2))
        errors = errors / scales
        terms *= scales
        basis = orthonormal(terms)
        count = len(model.layout.phases)
        shares = np.stack([1 - phases, phases]) if model.layout.tapered else np.arange(count)[:, None] == phases // 1
        return cls(
            model=model,
            samples=samples,
            positions=Positions.read(model.game, samples.states, samples.turns, samples.viewers),
            searched=int(np.sum(~is_held_out)),
            scales=scales,
            errors=errors,
            unexplained=errors - basis @ errors @ basis,
            total=max(total, 1e-9),
            terms=terms,
            term_norms=np.sqrt(squared_norms(terms)),
            entries_a_position=entries / len(samples),
            chance_gain=_OVERDISPERSION * total / len(samples),
            basis=basis,
            phases=phases,
            by_phase=shares * scales,
        )

    @functools.cached_property
    def _dual_basis(self) -> NDArray[np.float64]:
        coordinates = (self.terms @ self.basis.T).astype(np.float64) / (self.term_norms[:, None] + 1e-20)
        return np.linalg.pinv(coordinates)

    def unique_direction(self, term: int) -> Floats:
        """The unit vector along the part of a term that no other term gives."""
        coordinates = self._dual_basis[:, term]
        direction: Floats = (coordinates / (np.linalg.norm(coordinates) + 1e-30)).astype(np.float32) @ self.basis
        return direction

    def novelty(self, columns: Floats) -> NDArray[np.float64]:
        """For each column, about what share of it no change to the model's commoner weights could give."""
        layout = self.model.layout
        chosen = slice(None, None, len(self.samples) // _ROWS_FOR_NOVELTY + 1)
        matrix = Design.of(layout, pack_rows(new_recorder(layout), self.samples.where(chosen))).matrix()
        uses = np.bincount(matrix.indices, minlength=matrix.shape[1])
        most = min(_COLUMNS_FOR_NOVELTY, matrix.shape[0] // 3, int(np.count_nonzero(uses)))
        known = matrix[:, np.argsort(-uses, kind="stable")[:most]].astype(np.float32).toarray()
        asked = columns[:, chosen] / self.scales[chosen]
        gram = (known.T @ known).astype(np.float64)
        gram[np.diag_indices(most)] *= 1.0001
        left = asked - (linalg.solve(gram, known.T @ asked.T, assume_a="pos").T @ known.T if most else 0)
        squares = np.sum(asked**2, axis=1)
        shares: NDArray[np.float64] = np.divide(
            np.sum(left**2, axis=1), squares, np.ones(len(asked)), where=squares > 0
        )
        return shares


def joined(parts: Iterable[Samples]) -> Samples:
    return Samples(*map(np.concatenate, zip(*(vars(part).values() for part in parts))))


def orthonormal(rows: Floats) -> Floats:
    """Orthonormal rows with the same span, leaving out directions that are mere rounding."""
    gram = (rows @ rows.T).astype(np.float64)
    norms = np.sqrt(gram.diagonal()) + 1e-20
    values, vectors = np.linalg.eigh(gram / np.outer(norms, norms))
    kept = values > 1e-4
    basis: Floats = (vectors[:, kept] / np.sqrt(values[kept]) / norms[:, None]).T.astype(np.float32) @ rows
    return basis


def squared_norms(rows: Floats) -> Floats:
    norms: Floats = np.einsum("ij,ij->i", rows, rows)
    return norms
