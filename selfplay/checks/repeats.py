"""Whether a term says anything new: linear dependence between columns of counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg, sparse

from selfplay.regression.standard_errors import Columns, most_alike

_MOST_ENTRIES = 200  # of a term, that are compared with others
_MOST_OTHERS = 500
_MOST_OF_ONE_TABLE = 1500  # entries seen, for a table to be tried alone
_LEAST_FIRINGS = 30  # With fewer, a likeness may be chance.
_SAME = 1e-9  # of the sum of squares, left unexplained
_MOST_NAMED = 4


class Counts:
    """A sparse matrix with a row for each position, and a run of columns for each term."""

    def __init__(self, matrix: Any, names: Sequence[str], sizes: Sequence[int]) -> None:
        self.names = list(names)
        self.sizes = np.array(sizes)
        terms = np.arange(len(sizes))
        owners = np.repeat(terms, sizes)
        sums = matrix @ sparse.csr_array((np.ones(len(owners)), (np.arange(len(owners)), owners)))
        # After the entries comes a column for each term's sum, as no single entry of a large table is much like it.
        self.matrix = sparse.hstack([matrix, sums], format="csc")
        self.matrix.eliminate_zeros()
        self.owners = np.concatenate([owners, terms])
        self.is_sum = np.arange(len(self.owners)) >= len(owners)
        self.firings = np.diff(self.matrix.indptr)

    def repeats(self, term: int) -> str:
        """How a term follows from those before it, or from a larger table after it; "" if it does not."""
        entries = self._entries_of(term)
        common = entries[np.argsort(-self.firings[entries], kind="stable")[:_MOST_ENTRIES]]
        asked = common[self.firings[common] >= _LEAST_FIRINGS]
        if not len(asked):
            return ""
        others = (np.arange(len(self.sizes)) < term) | (self.sizes > self.sizes[term])
        columns = np.flatnonzero(others[self.owners] & ~(self.is_sum & (self.sizes[self.owners] == 1)))
        alike = most_alike(self.matrix, asked, columns, _MOST_OTHERS)
        if copies := self._multiples(asked, alike):
            return self._as_multiple(copies)
        tables = [self._entries_of(int(other)) for other in np.flatnonzero(others & (self.sizes > 1))]
        for given in (*(table for table in tables if self._could_give(asked, table)), alike):
            if parts := self._parts(asked, given):
                return f"a weighted sum of {self._listed(parts)}"
        return ""

    def adds_up_to(self, term: int) -> str:
        """The single count before it of which a table's sum is a multiple; "" if there is none."""
        total = np.flatnonzero(self.is_sum & (self.owners == term) & (self.firings >= _LEAST_FIRINGS))
        counts = np.flatnonzero(self.is_sum & (self.sizes[self.owners] == 1) & (self.firings > 0))
        copies = self._multiples(total, counts) if self.sizes[term] > 1 and len(total) else []
        return self._listed(copies)

    def _entries_of(self, term: int) -> Columns:
        return np.flatnonzero((self.owners == term) & ~self.is_sum & (self.firings > 0))

    def _unit_columns(self, columns: Columns) -> Any:
        chosen = self.matrix[:, columns]
        return chosen @ sparse.diags_array(1 / np.sqrt((chosen * chosen).sum(axis=0)))

    def _multiples(self, asked: Columns, others: Columns) -> list[int]:
        """For each column asked about, the first of the others that is a multiple of it; none unless all have one."""
        if not len(others):
            return []
        is_same = abs(self._unit_columns(others).T @ self._unit_columns(asked)).toarray() > 1 - _SAME
        return list(others[is_same.argmax(axis=0)]) if is_same.any(axis=0).all() else []

    def _could_give(self, asked: Columns, table: Columns) -> bool:
        is_covered = np.isin(self.matrix[:, asked].indices, self.matrix[:, table].indices)
        return 0 < len(table) <= _MOST_OF_ONE_TABLE and bool(is_covered.all())

    def _parts(self, asked: Columns, others: Columns) -> list[int]:
        """The others of which every column asked about is a weighted sum, by least squares; none if one is not."""
        if not len(others):
            return []
        given = self._unit_columns(others)
        cosines = (given.T @ self._unit_columns(asked)).toarray()
        shares = linalg.lstsq((given.T @ given).toarray(), cosines, cond=1e-10, lapack_driver="gelsy")[0]
        if np.any(1 - np.sum(shares * cosines, axis=0) > _SAME):
            return []
        parts = np.abs(shares).sum(axis=1)
        return [others[at] for at in np.argsort(-parts) if parts[at] > 0.01 * parts.max()]

    def _as_multiple(self, columns: list[int]) -> str:
        return f"a multiple of {'the sum of ' * bool(self.is_sum[columns].all())}{self._listed(columns)}"

    def _listed(self, columns: list[int]) -> str:
        names = list(dict.fromkeys(self.names[owner] for owner in self.owners[columns]))
        return ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)
