"""The design matrix, kept as packed rows, and the sums over it that a fit needs."""

import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from selfplay.evaluation.layout import Layout
from selfplay.native.build import Native, build
from selfplay.native.structs import Block
from selfplay.regression import passes
from selfplay.regression.rows import Rows

Vector = NDArray[np.float64]
_MOST_PARTS = 16
_ENTRIES_A_PART = 2**21


@functools.cache
def compiled_passes() -> dict[str, Native]:
    entries = (passes.add_gradient, passes.list_losses, passes.add_squares, passes.unpack, passes.pack_matrix)
    return build("the regression", *entries)


class Design:
    """Rows of features with their targets. `columns[slot, phase]` is where each weight lies in the weight vector."""

    def __init__(self, chunks: Sequence[Rows], columns: NDArray[np.int32], tapered: bool, threads: int = 1) -> None:
        self.chunks = list(chunks)
        self.tapered = tapered
        self.threads = threads
        self.shape = (sum(len(chunk.ends) for chunk in chunks), int(columns.max(initial=-1)) + 1)
        self.importances: NDArray[Any] | None = None
        self._products: dict[tuple[int, int], tuple[Any, int]] = {}
        self._columns_by_slot = columns
        self._slots = len(columns)
        self._columns = np.ascontiguousarray(columns if tapered else columns.T).ravel()  # by place in a table
        self._block = Block(Rows, len(chunks))
        for index, chunk in enumerate(chunks):
            self._block[index] = chunk  # The copy refers to arrays that `self.chunks` keeps alive.
        # The sums are split by the size of the data alone, so that they are the same for any number of threads.
        entries = sum(len(chunk.entries) for chunk in chunks)
        self._parts = 2 * min(1 + entries // max(_ENTRIES_A_PART, 20 * len(self._columns)) // 2, _MOST_PARTS // 2)

    @classmethod
    def of(cls, layout: Layout, chunks: Sequence[Rows], threads: int = 1) -> "Design":
        return cls(chunks, layout.columns_by_slot, layout.tapered, threads)

    @classmethod
    def from_matrix(cls, matrix: Any, targets: NDArray[Any], threads: int = 1) -> "Design":
        """From anything that SciPy can make sparse. Values are kept to single precision."""
        csr = sparse.csr_array(matrix, dtype=np.float64)
        count = csr.shape[0]
        rows = Rows(entries=np.empty(2 * csr.nnz, np.int32), ends=np.empty(count, np.int32), games=np.arange(count))
        rows.phases = np.zeros(count, np.float32)
        rows.targets = np.ascontiguousarray(targets, np.float32)
        compiled_passes()["pack_matrix"](csr.indptr.astype(np.int64), csr.indices.astype(np.int32), csr.data, rows)
        return cls([rows], np.arange(csr.shape[1], dtype=np.int32)[:, None], tapered=False, threads=threads)

    def weighted(self, importances: NDArray[Any]) -> "Design":
        """The same rows, not copied, each counting so many times in the sums. `matrix` takes no account of it."""
        parts = np.split(np.array(importances, np.float64), np.cumsum([len(chunk.ends) for chunk in self.chunks]))
        shared = ("entries", "ends", "phases", "targets", "games")
        chunks = [
            Rows(importances=part, **{name: getattr(chunk, name) for name in shared})
            for chunk, part in zip(self.chunks, parts)
        ]
        design = Design(chunks, self._columns_by_slot, self.tapered, self.threads)
        design.importances = importances
        design._products = self._products
        return design

    @property
    def targets(self) -> NDArray[np.float32]:
        return np.concatenate([np.zeros(0, np.float32), *(np.asarray(chunk.targets) for chunk in self.chunks)])

    @property
    def games(self) -> NDArray[np.int64]:
        return np.concatenate([np.zeros(0, np.int64), *(np.asarray(chunk.games) for chunk in self.chunks)])

    def loss_and_gradient(self, weights: Vector, is_logistic: bool) -> tuple[float, Vector]:
        """Summed over the rows: cross-entropy for the logistic link, else half the squared error."""
        return self._sum("add_gradient", weights[self._columns], is_logistic)

    def losses(self, weights: Vector, is_logistic: bool) -> Vector:
        """Each row's."""
        losses = np.zeros(self.shape[0])
        compiled_passes()["list_losses"](self._job(0, weights[self._columns], losses, is_logistic))
        return losses

    def squares(self) -> Vector:
        """Each column's sum of squares, counting a slot's phases apart."""
        return self._sum("add_squares", np.zeros(0), False)[1]

    def _job(self, part: int, table: Vector, sums: Vector, is_logistic: bool) -> passes.Pass:
        job = passes.Pass(chunks=self._block, part=part, parts=self._parts, weights=table, sums=sums)
        job.slots = self._slots
        job.is_tapered = self.tapered
        job.is_logistic = is_logistic
        return job

    def _sum(self, name: str, table: Vector, is_logistic: bool) -> tuple[float, Vector]:
        def one_part(part: int) -> tuple[float, Vector]:
            sums = np.zeros(len(self._columns))
            return compiled_passes()[name](self._job(part, table, sums, is_logistic)), sums

        with ThreadPoolExecutor(self.threads) as pool:
            loss, sums = functools.reduce(
                lambda a, b: (a[0] + b[0], a[1] + b[1]), pool.map(one_part, range(self._parts))
            )
        return loss, np.bincount(self._columns, sums, self.shape[1]).astype(np.float64, copy=False)

    def matrix(self) -> Any:
        """As a SciPy CSR array, with a column for each weight."""
        return self._matrix_of(self.chunks, 1)

    def sampled_products(self, rows: int, chunks: int) -> tuple[Any, int]:
        """XᵀX, sparse, for about so many rows from at most so many chunks; and how many rows that was. It is kept."""
        if (rows, chunks) not in self._products:
            chosen = self.chunks[:: -(-len(self.chunks) // chunks)]
            sample = self._matrix_of(chosen, max(sum(len(chunk.ends) for chunk in chosen) // rows, 1))
            self._products[rows, chunks] = (sample.T @ sample).tocsr(), sample.shape[0]
        return self._products[rows, chunks]

    def _matrix_of(self, chunks: Sequence[Rows], step: int) -> Any:
        blocks = [sparse.csr_array((0, self.shape[1]))]
        for chunk in chunks:
            room = len(chunk.entries) * (2 if self.tapered else 1)
            starts = np.zeros(len(chunk.ends) + 1, np.int32)
            places = np.empty(room, np.int32)
            values = np.empty(room)
            used = compiled_passes()["unpack"](chunk, self._slots, self.tapered, starts, places, values)
            parts = (values[:used], self._columns[places[:used]], starts)
            block = sparse.csr_array(parts, shape=(len(chunk.ends), self.shape[1]))
            blocks.append(block if step == 1 else block[::step])
        whole = sparse.vstack(blocks, format="csr")
        whole.sum_duplicates()
        whole.eliminate_zeros()
        return whole
