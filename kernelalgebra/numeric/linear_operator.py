"""K(X, X) as a SciPy operator. Each product computes the tiles afresh, so memory grows with the points alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator

from kernelalgebra.numeric import threads
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.careful import Careful
from kernelalgebra.numeric.plan import Backend, Binding
from kernelalgebra.numeric.tiles import Tiling


class _Product:
    """One thread's share of K @ vectors, or of K.T @ vectors."""

    def __init__(self, vectors: Array, transposed: bool) -> None:
        self.vectors, self.transposed = vectors, transposed
        self.total = np.zeros(vectors.shape)

    def target(self, rows: slice, columns: slice) -> None:
        return None

    def put(self, rows: slice, columns: slice, tiles: Sequence[Array]) -> None:
        if self.transposed:
            self.total[columns] += tiles[0].T @ self.vectors[rows]
        else:
            self.total[rows] += tiles[0] @ self.vectors[columns]

    def patch(self, rows: Array, columns: Array, values: Array) -> None:
        if self.transposed:
            rows, columns = columns, rows
        np.add.at(self.total, rows, values.T * self.vectors[columns])


class GramOperator(LinearOperator):  # type: ignore[misc]
    def __init__(self, binding: Binding, x: Array, dtype: Any, backend: Backend) -> None:
        super().__init__(dtype, (len(x), len(x)))
        # A copy, so that the operator does not change when the caller's array does.
        self._binding, self._x, self._backend = binding, x.copy(), backend

    def _matmat(self, vectors: Array, transposed: bool = False) -> Array:
        vectors = np.asarray(vectors)
        dtype = np.result_type(self.dtype, vectors.dtype)
        if not vectors.size:
            return np.zeros(vectors.shape, dtype)
        # Real and imaginary parts go through as columns of their own.
        working = np.complex128 if dtype.kind == "c" else np.float64
        columns = np.ascontiguousarray(vectors, working).view(np.float64)
        with threads.cores() as cores:
            job = Tiling(Careful(self._binding, self._x, self._x, square=True), self._backend)
            shares = [_Product(columns, transposed) for _ in range(min(cores, job.count))]
            job.run(shares, repeatable=True)
        total: Array = np.sum([share.total for share in shares], axis=0)
        return total.view(working).astype(dtype, copy=False)

    def _rmatmat(self, vectors: Array) -> Array:
        return self._matmat(vectors, transposed=True)

    def _rmatvec(self, vector: Array) -> Array:
        return self._rmatmat(vector.reshape(-1, 1))
