"""Each operation of the language on NumPy arrays. An undefined value is NaN or infinite, and NaN spreads."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Operation = Callable[..., Any]

TESTS: dict[str, Operation] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
}
_UFUNCS: dict[str, Operation] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "pow": np.power,
    "min": np.minimum,
    "max": np.maximum,
} | {
    op: getattr(np, op)
    for op in "exp expm1 log log1p sqrt square abs sin cos tan sinh cosh tanh asin acos atan asinh sign floor".split()  # noqa: SIM905
}
# These come from scipy.special, which is slow to import and works in double precision only.
SPECIAL = {
    "erf": "erf",
    "erfc": "erfc",
    "gamma": "gamma",
    "digamma": "psi",
    "beta": "beta",
    "binomial": "binom",
    "besselj": "jv",
    "besseli": "iv",
    "besselk": "kv",
}


def _is_whole(t: Array) -> Array:
    return np.floor(t) == t


def _on_integers(function: Operation) -> Operation:
    def apply(a: Array, b: Array) -> Array:
        whole = _is_whole(a) & _is_whole(b) & (np.maximum(abs(a), abs(b)) < 2.0**63)
        return np.where(whole, function(*(np.where(whole, t, 0).astype(np.int64) for t in (a, b))), np.nan)

    return apply


_COMPOSED: dict[str, Operation] = {
    "factorial": lambda t: operation("gamma")(t + 1),
    "gcd": _on_integers(np.gcd),
    # The product is taken in floating point, where it cannot wrap round.
    "lcm": _on_integers(lambda a, b: abs(a // np.maximum(np.gcd(a, b), 1) * b.astype(float))),
    "integer": lambda t: _is_whole(t) + 0 * t,
    "where": lambda test, a, b: np.where(test, a, b),
}


def operation(op: str) -> Operation:
    """The function for an operation that acts on each element."""
    if op in SPECIAL:
        found: Operation = getattr(import_module("scipy.special"), SPECIAL[op])
        return found
    return _UFUNCS.get(op) or TESTS.get(op) or _COMPOSED[op]


def matrix_root(matrix: Array) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors of the semidefinite square root."""
    eigenvalues, basis = np.linalg.eigh(matrix.astype(float))
    return np.sqrt(eigenvalues.clip(0)), basis


def matrix_entry(matrix: Array, row: Array, column: Array) -> Array:
    """NaN where there is no such entry. Leading axes of the matrix broadcast with the indices."""
    height, width = matrix.shape[-2:]
    exists = _is_whole(row) & _is_whole(column) & (row >= 0) & (row < height) & (column >= 0) & (column < width)
    place = np.where(exists, row * width + column, 0).astype(np.intp)
    flat = matrix.reshape(*matrix.shape[:-2], -1)
    if flat.ndim == 1:
        return np.where(exists, flat.take(place), np.nan)
    chosen = np.where(place == np.arange(height * width), flat, 0).sum(-1, keepdims=True)
    return np.where(exists, chosen, np.nan)
