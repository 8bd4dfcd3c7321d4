"""Each operation of the language on NumPy arrays. An undefined value is NaN or infinite, and NaN spreads."""

from __future__ import annotations

import math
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
TRANSCENDENTAL = "exp expm1 log log1p sin cos tan sinh cosh tanh asin acos atan asinh".split()  # noqa: SIM905
_UFUNCS: dict[str, Operation] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "pow": np.power,
    "exact_pow": np.power,
    "min": np.minimum,
    "max": np.maximum,
} | {op: getattr(np, op) for op in (*TRANSCENDENTAL, "sqrt", "square", "abs", "sign", "floor")}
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
    **{f"bessel{kind}{order}": f"{kind}{order}" for kind in "jik" for order in (0, 1)},
}

_EXP_VANISHES = -746.0
_WORTH_A_LOOK = 10_000


def _is_whole(t: Array) -> Any:
    return np.floor(t) == t


def _on_integers(function: Operation) -> Operation:
    def apply(a: Array, b: Array) -> Array:
        whole = _is_whole(a) & _is_whole(b) & (np.maximum(abs(a), abs(b)) < 2.0**63)
        return np.where(whole, function(*(np.where(whole, t, 0).astype(np.int64) for t in (a, b))), np.nan)

    return apply


def _entry(matrix: Array, row: Array, column: Array) -> Any:
    """NaN where there is no such entry."""
    height, width = matrix.shape
    padded = np.full((height + 1, width + 1), np.nan)
    padded[:height, :width] = matrix
    i, j = (
        np.where(_is_whole(index) & (index >= 0) & (index < size), index, size).astype(np.intp)
        for index, size in ((row, height), (column, width))
    )
    return padded.take(i * (width + 1) + j)


def _exp(t: Array, out: Array) -> None:
    """NumPy is ten times slower where the result underflows, so if some rows show that, those entries skip it."""
    if t.size < _WORTH_A_LOOK or not t[..., ::8, :].min() < _EXP_VANISHES:
        np.exp(t, out)
    elif t.max() < _EXP_VANISHES:
        out.fill(0)
    else:
        survives = t > _EXP_VANISHES
        np.exp(np.multiply(t.clip(_EXP_VANISHES, np.inf, out), survives, out), out)
        out *= survives


def _where(test: Array, chosen: Array, otherwise: Array, out: Array) -> None:
    """Most tests are the same across a tile, and a copy is several times faster than a choice."""
    mask = test != 0
    np.copyto(out, chosen if mask.all() else np.where(mask, chosen, otherwise) if mask.any() else otherwise)


_INTO: dict[str, Operation] = {"exp": _exp, "where": _where}
_COMPOSED: dict[str, Operation] = {
    "factorial": lambda t: operation("gamma")(t + 1),
    "gcd": _on_integers(np.gcd),
    # The product is taken in floating point, where it cannot wrap round.
    "lcm": _on_integers(lambda a, b: abs(a // np.maximum(np.gcd(a, b), 1) * b.astype(float))),
    "integer": lambda t: _is_whole(t) + 0 * t,
    "where": np.where,
    "copy": np.asarray,
    "entry": _entry,
}


def operation(op: str) -> Operation:
    """The function for an operation that acts on each element."""
    if op in SPECIAL:
        found: Operation = getattr(import_module("scipy.special"), SPECIAL[op])
        return found
    return _UFUNCS.get(op) or TESTS.get(op) or _COMPOSED[op]


def operation_into(op: str) -> Operation:
    """The same, writing to the keyword `out`."""
    function = operation(op)
    if op in _INTO:
        return _INTO[op]
    if isinstance(function, np.ufunc):
        return function
    return lambda *args, out: np.copyto(out, function(*args))


def matrix_root(matrix: Array) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors of the semidefinite square root."""
    eigenvalues, basis = np.linalg.eigh(matrix.astype(float))
    return np.sqrt(eigenvalues.clip(0)), basis


def surely_finite(tile: Array) -> bool:
    """One quick pass, by the sum of squares. It is also false where that overflows."""
    squares = np.vdot(tile, tile) if tile.flags.c_contiguous else np.vecdot(tile, tile).sum()
    return math.isfinite(squares)
