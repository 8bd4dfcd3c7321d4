"""A claim's formula on data: the way into this package."""

from __future__ import annotations

import math
import sys
from functools import lru_cache, partial
from types import MappingProxyType
from typing import Any

import numpy as np

from kernelalgebra.language.claim import Claim
from kernelalgebra.language.functions import where
from kernelalgebra.language.tree import name, node
from kernelalgebra.numeric import facts, inputs, matrices
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.careful import Careful
from kernelalgebra.numeric.direct import Direct
from kernelalgebra.numeric.inputs import Values
from kernelalgebra.numeric.plan import Binding, chosen_backend
from kernelalgebra.numeric.tiles import Progress

NO_VALUES: Values = MappingProxyType({})
_EQUAL_POINTS = node("delta", name("x"), name("y"))
_SINGLE, _DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


class Evaluator:
    """Safe to share between threads. What is compiled is kept for the claim, so making another one is cheap."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._conditions = inputs.point_conditions(claim)
        self._latest: tuple[object, Binding] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.claim,)

    def unchecked(self, X: Array, Y: Array | None = None, values: Values = NO_VALUES) -> Array:
        """The Gram matrix of a few points, with no checks and no compiling: NaN or infinite where undefined.

        X is (n, d), or a stack (..., n, d) of point sets, which gives a stack of matrices.
        """
        x, y = X[..., :, None, :], (X if Y is None else Y)[..., None, :, :]
        same = np.eye(X.shape[-2], dtype=bool)[..., None] if Y is None else False
        formula, exact = facts.completed(self.claim), facts.at_equal_points(self.claim)
        direct = Direct({**values, "x": x, "y": y}, X.shape[-1], same)
        with np.errstate(all="ignore"):
            value = direct(formula if exact is formula else where(_EQUAL_POINTS, exact, formula))
        return np.broadcast_to(value[..., 0], np.broadcast_shapes(x.shape, y.shape)[:-1]).copy()

    def admits(self, X: Array, values: Values = NO_VALUES) -> Array:
        """For each point of X (..., d), whether it and the values meet the domain and the assumptions."""
        direct = Direct({**values, "x": X}, X.shape[-1])
        admitted = np.ones(X.shape[:-1], bool)
        with np.errstate(all="ignore"):
            for condition in dict.fromkeys(self._conditions + inputs.assumed(self.claim)):
                admitted &= inputs.holds(condition, direct)
        return admitted

    def gram(self, X: Any, Y: Any = None, values: Values = NO_VALUES, progress: Progress | None = None) -> Any:
        """`progress` is called now and then, from one thread at a time, with the fraction that is done."""
        dask = sys.modules.get("dask.array")
        if dask and (isinstance(X, dask.Array) or isinstance(Y, dask.Array)):
            return self._lazy_gram(X, Y, values)
        return self._block(X, Y, values, progress)

    def diag(self, X: Any, values: Values = NO_VALUES) -> Array:
        given = inputs.as_points(X)
        binding = self._bind(given.shape[1], values)
        x, rows = self._admitted(given, binding, "X"), np.arange(len(given))
        with np.errstate(all="ignore"):
            diagonal: Array = Careful(binding, x, x, square=True)(rows, rows)[0].astype(_result_type(given, given))
        return diagonal

    def with_derivatives(self, X: Any, Y: Any = None, values: Values = NO_VALUES) -> Array:
        """One array of matrices: K, then its derivative in each entry of each parameter that `gradient` names."""
        return self._differentiated(X, Y, values)[1]

    def gradient(self, X: Any, values: Values = NO_VALUES) -> tuple[Array, dict[str, Array]]:
        """K, and its derivative in each parameter not assumed whole, of shape K.shape + the parameter's shape."""
        binding, block = self._differentiated(X, None, values)
        slopes, start = {}, 1
        for symbol, shape in binding.plan.shapes.items():
            stop = start + math.prod(shape)
            slopes[symbol] = block[start:stop].transpose(1, 2, 0).reshape(block.shape[1:] + shape)
            start = stop
        return block[0], slopes

    def operator(self, X: Any, values: Values = NO_VALUES) -> Any:
        from kernelalgebra.numeric.linear_operator import GramOperator

        given = inputs.as_points(X)
        binding = self._bind(given.shape[1], values)
        return GramOperator(binding, self._admitted(given, binding, "X"), _result_type(given, given), chosen_backend())

    def _block(
        self, X: Any, Y: Any, values: Values, progress: Progress | None = None, offsets: tuple[int, int] = (0, 0)
    ) -> Array:
        x, y = inputs.as_pair(X, Y, offsets)
        matrix: Array = self._matrices(self._bind(x.shape[1], values), x, y, progress, offsets)[0]
        return matrix

    def _differentiated(self, X: Any, Y: Any, values: Values) -> tuple[Binding, Array]:
        x, y = inputs.as_pair(X, Y, (0, 0))
        binding = self._bind(x.shape[1], values, gradient=True)
        return binding, np.asarray(self._matrices(binding, x, y, None, (0, 0)))

    def _matrices(
        self, binding: Binding, X: Array, Y: Array | None, progress: Progress | None, offsets: tuple[int, int]
    ) -> Any:
        x = self._admitted(X, binding, "X", offsets[0])
        y = x if Y is None else self._admitted(Y, binding, "Y", offsets[1])
        dtype, entries = _result_type(X, X if Y is None else Y), len(x) * len(y)
        if not entries:
            return np.empty((len(binding.plan.outputs), len(x), len(y)), dtype)
        if entries > matrices.SMALL:
            return matrices.large(Careful(binding, x, y, Y is None, offsets), dtype, chosen_backend(), progress)
        found = matrices.small(binding, x, y, Y is None, offsets)
        return found if dtype is _DOUBLE else np.asarray(found, dtype)

    def _lazy_gram(self, X: Any, Y: Any, values: Values) -> Any:
        from kernelalgebra.numeric import blocks

        x = blocks.chunked_points(X, "X")
        y = x if Y is None else blocks.chunked_points(Y, "Y")
        inputs.require_same_columns(x, y)
        binding = self._bind(x.shape[1], values)
        block = partial(self._block, values=binding.values)
        return blocks.lazy_gram(block, x, None if Y is None else y, binding.plan.symmetric, _result_type(x, y))

    def _bind(self, dimension: int, values: Values, gradient: bool = False) -> Binding:
        """Values are checked, and constants worked out, only when they differ from the last call's."""
        latest = self._latest
        key = (dimension, gradient, inputs.fingerprint(values))
        if latest is None or latest[0] != key:
            inputs.require_dimension(self.claim, dimension)
            with np.errstate(all="ignore"):
                arrays = inputs.checked_values(self.claim, values, dimension)
            latest = self._latest = key, Binding(self.claim, dimension, arrays, gradient)
        return latest[1]

    def _admitted(self, points: Array, binding: Binding, label: str, offset: int = 0) -> Array:
        points = np.ascontiguousarray(points, _DOUBLE)
        if not self._conditions:
            return points
        with np.errstate(all="ignore"):
            inputs.require_admitted(self.claim, self._conditions, points, binding.values, label, offset)
        return inputs.on_domain(self.claim.domain, points)


# A Dask worker unpickles the evaluator for each block.
@lru_cache(maxsize=16)
def _restored(claim: Claim) -> Evaluator:
    return Evaluator(claim)


def _result_type(x: Any, y: Any) -> np.dtype[Any]:
    return _SINGLE if x.dtype == y.dtype == _SINGLE else _DOUBLE
