"""Regression CFR (Waugh et al. 2015): counterfactual regret minimisation with a linear model in place of its tables.

Each iteration plays by regret matching on the regrets that a regression predicts. Only the average of those strategies
approaches an equilibrium, so a second regression fits that, and is the model. Both weigh an iteration by its number.
"""

import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from selfplay.evaluation.layout import Layout
from selfplay.regression.design import Design, Vector
from selfplay.regression.rows import Rows
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import read_bytes, write_file

_FORMAT = "selfplay-regrets 1"
_RIDGE = 1e-3  # It only keeps the equations solvable.
_TOLERANCE = 1e-6
_MOST_STEPS = 50  # of conjugate gradients; each solution starts from the last


@dataclass
class LeastSquares:
    """The normal equations of all the rows so far, so that no row need be kept."""

    gram: Any  # XᵀX, sparse
    moments: Vector  # Xᵀy
    weights: Vector

    @classmethod
    def empty(cls, columns: int) -> "LeastSquares":
        return cls(sparse.eye_array(columns, format="csr") * _RIDGE, np.zeros(columns), np.zeros(columns))

    def add(self, layout: Layout, rows: Rows, importance: float) -> None:
        design = Design.of(layout, [rows])
        matrix = design.matrix()
        self.gram = self.gram + importance * (matrix.T @ matrix).tocsr()
        self.moments = self.moments + importance * (matrix.T @ design.targets)

    def solve(self) -> Vector:
        """Scaled by the diagonal, so that a rare feature is fitted as well as a common one."""
        scales = 1 / np.sqrt(self.gram.diagonal())
        scaled = linalg.LinearOperator(
            self.gram.shape, lambda point: scales * (self.gram @ (scales * point)), dtype=float
        )
        start = self.weights / scales
        solution, _ = linalg.cg(scaled, scales * self.moments, start, rtol=_TOLERANCE, maxiter=_MOST_STEPS)
        self.weights = np.asarray(scales * solution, np.float64)
        return self.weights


@dataclass
class RegretState:
    """All that the iterations so far leave for the next."""

    regrets: LeastSquares
    average: LeastSquares
    iterations: int = 0

    @classmethod
    def empty(cls, columns: int) -> "RegretState":
        return cls(LeastSquares.empty(columns), LeastSquares.empty(columns))

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"format": _FORMAT, "iterations": self.iterations}
        for name, part in (("regrets", self.regrets), ("average", self.average)):
            own = {"data": part.gram.data, "indices": part.gram.indices, "indptr": part.gram.indptr}
            own |= {"moments": part.moments, "weights": part.weights}
            arrays |= {f"{name}.{key}": array for key, array in own.items()}
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)
        write_file(path, file.getvalue())

    @classmethod
    def load(cls, path: Path, columns: int) -> "RegretState":
        data = read_bytes(path)
        try:
            arrays = np.load(io.BytesIO(data))
            if arrays["format"] != _FORMAT:
                raise ValueError(f"it is not {_FORMAT}")
            return cls(_part(arrays, "regrets", columns), _part(arrays, "average", columns), int(arrays["iterations"]))
        except (ValueError, TypeError, LookupError, EOFError, OSError, zipfile.BadZipFile, zlib.error) as error:
            raise SelfplayError(f"the regrets are damaged ({error})", path) from None


def _part(arrays: Any, name: str, columns: int) -> LeastSquares:
    gram = sparse.csr_array(tuple(arrays[f"{name}.{key}"] for key in ("data", "indices", "indptr")), (columns, columns))
    gram.check_format()
    return LeastSquares(gram, *(arrays[f"{name}.{key}"].reshape(columns) for key in ("moments", "weights")))
