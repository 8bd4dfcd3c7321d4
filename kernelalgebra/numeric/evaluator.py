"""A claim's formula on data."""

from __future__ import annotations

from types import MappingProxyType
from typing import Any

import numpy as np

from kernelalgebra.errors import DataError
from kernelalgebra.language.claim import Claim
from kernelalgebra.numeric import inputs
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.direct import Direct
from kernelalgebra.numeric.inputs import Values

NO_VALUES: Values = MappingProxyType({})


class Evaluator:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim

    def unchecked(self, X: Array, Y: Array | None = None, values: Values = NO_VALUES) -> Array:
        """The Gram matrix of a few points, with no checks and no compiling: NaN or infinite where undefined.

        X is (n, d), or a stack (..., n, d) of point sets, which gives a stack of matrices.
        """
        x, y = X[..., :, None, :], (X if Y is None else Y)[..., None, :, :]
        same = np.eye(X.shape[-2], dtype=bool)[..., None] if Y is None else False
        with np.errstate(all="ignore"):
            value = Direct({**values, "x": x, "y": y}, X.shape[-1], same)(self.claim.formula)
        return np.broadcast_to(value[..., 0], np.broadcast_shapes(x.shape, y.shape)[:-1]).copy()

    def admits(self, X: Array, values: Values = NO_VALUES) -> Array:
        """For each point of X (..., d), whether it and the values meet the domain and the assumptions."""
        direct = Direct({**values, "x": X}, X.shape[-1])
        admitted = np.ones(X.shape[:-1], bool)
        with np.errstate(all="ignore"):
            for condition in dict.fromkeys(inputs.point_conditions(self.claim) + inputs.assumed(self.claim)):
                admitted &= inputs.holds(condition, direct)
        return admitted

    def _checked(self, X: Any, values: Values, label: str = "X") -> tuple[Array, dict[str, Array]]:
        points = inputs.as_points(X, label)
        inputs.require_dimension(self.claim, points.shape[1], label)
        with np.errstate(all="ignore"):
            arrays = inputs.checked_values(self.claim, values, points.shape[1])
            inputs.require_admitted(self.claim, inputs.point_conditions(self.claim), points, arrays, label)
        return points, arrays

    def gram(self, X: Any, Y: Any = None, values: Values = NO_VALUES) -> Array:
        x, arrays = self._checked(X, values)
        y = None if Y is None else self._checked(Y, values, "Y")[0]
        if y is not None and x.shape[1] != y.shape[1]:
            raise DataError(f"X has {x.shape[1]} column(s), but Y has {y.shape[1]}")
        matrix = self.unchecked(x, y, arrays)
        if np.isnan(matrix).any():
            row, column = np.argwhere(np.isnan(matrix))[0]
            raise DataError(f"the kernel is undefined at rows {row} and {column}")
        return matrix.astype(np.float32) if x.dtype == np.float32 else matrix

    def diag(self, X: Any, values: Values = NO_VALUES) -> Array:
        x, arrays = self._checked(X, values)
        return self.unchecked(x[:, None], None, arrays)[:, 0, 0]

    def gradient(self, X: Any, values: Values = NO_VALUES) -> tuple[Array, dict[str, Array]]:
        """K and its derivative in each parameter, of shape K.shape + the parameter's shape."""
        x, arrays = self._checked(X, values)
        slopes = {}
        for symbol, array in arrays.items():
            slopes[symbol] = np.empty((len(x), len(x), *array.shape))
            for index in np.ndindex(array.shape):
                step = np.zeros(array.shape)
                step[index] = 1e-6 * (abs(array[index]) or 1)
                up, down = (self.unchecked(x, None, arrays | {symbol: array + s}) for s in (step, -step))
                slopes[symbol][:, :, *index] = (up - down) / (2 * step[index])
        return self.gram(X, None, values), slopes

    def operator(self, X: Any, values: Values = NO_VALUES) -> Any:
        from scipy.sparse.linalg import aslinearoperator

        return aslinearoperator(self.gram(X, None, values))
