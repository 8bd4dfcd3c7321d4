"""Users' arrays and parameter values, converted and checked against a claim."""

from __future__ import annotations

import pickle
from collections.abc import Mapping
from typing import Any

import numpy as np

from kernelalgebra.errors import DataError
from kernelalgebra.language.assumptions import ARRAY_KINDS, CALLABLE_KINDS
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Domain
from kernelalgebra.language.tree import Expr, X, conjuncts, subterms
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.direct import Direct

Values = Mapping[str, Any]
# Data cannot lie exactly on a sphere or a simplex. This admits single precision, and files with six digits.
_EQUALITY_SLACK = 1e-5
_ROUNDING_SLACK = 1e-12


def _real_array(data: Any, label: str) -> Array:
    if type(data) is np.ndarray and data.dtype.kind == "f":
        return data
    if hasattr(data, "detach"):
        # PyTorch will not convert a tensor that tracks gradients.
        data = data.detach().cpu()
    if hasattr(data, "toarray"):
        raise DataError(f"{label} is sparse: pass {label}.toarray()")
    try:
        array = np.asarray(data)
    except ValueError:
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in data]
        row = next((i for i, length in enumerate(lengths) if length != lengths[0]), 0)
        raise DataError(f"{label} is ragged: row {row} is not a list of {lengths[0]} number(s)") from None
    if array.dtype.kind in "OUS":
        array = _from_objects(array, label)
    if array.dtype.kind not in "fiub":
        raise DataError(f"{label} must hold real numbers, not {array.dtype}")
    return np.where(data.mask, np.nan, array) if isinstance(data, np.ma.MaskedArray) else array


def _place(label: str, index: tuple[int, ...], offset: int = 0) -> str:
    index = (*(row + offset for row in index[:1]), *index[1:])
    return ", ".join([label, *(f"{axis} {i}" for axis, i in zip(("row", "column"), index, strict=False))])


def _from_objects(array: Array, label: str) -> Array:
    converted = np.empty(array.shape)
    for index, item in np.ndenumerate(array.astype(object)):
        try:
            converted[index] = float(item)
        except (TypeError, ValueError, OverflowError):
            raise DataError(f"{_place(label, index)} is {repr(item)[:40]}, which is not a real number") from None
    return converted


def _finite(array: Array, label: str, offset: int = 0) -> Array:
    finite = np.isfinite(array)
    if np.count_nonzero(finite) < array.size:
        index = tuple(np.argwhere(~finite)[0])
        raise DataError(f"{_place(label, index, offset)} is {array[index]}: every value must be finite, and not NaN")
    return array


def as_points(data: Any, label: str = "X", offset: int = 0) -> Array:
    """A finite array with a row for each point, in its own dtype. It may share memory with `data`.

    Errors count rows from `offset`.
    """
    array = _real_array(data, label)
    if array.ndim not in (1, 2) or 0 in array.shape[1:]:
        raise DataError(f"{label} must have a row for each point, or be a list of numbers; its shape is {array.shape}")
    return _finite(array[:, None] if array.ndim == 1 else array, label, offset)


def as_pair(X: Any, Y: Any, offsets: tuple[int, int]) -> tuple[Array, Array | None]:
    x = as_points(X, "X", offsets[0])
    if Y is None:
        return x, None
    y = as_points(Y, "Y", offsets[1])
    require_same_columns(x, y)
    return x, y


def require_same_columns(x: Any, y: Any) -> None:
    if x.shape[1] != y.shape[1]:
        raise DataError(f"X has {x.shape[1]} column(s), but Y has {y.shape[1]}")


def require_dimension(claim: Claim, dimension: int) -> None:
    exact, least = claim.domain.dimension, claim.least_dimension
    if dimension < least or exact not in (None, dimension):
        needed = exact or f"at least {least}"
        raise DataError(f"X has {dimension} column(s), but on {claim.domain} the kernel takes {needed}")


def holds(condition: Expr, direct: Direct) -> Array:
    """Whether it is true in every coordinate, allowing for the rounding of an equality or a closed bound."""
    met = direct(condition) == 1
    if condition.op in ("==", "<=", ">="):
        left, right = map(direct, condition.args)
        slack = _EQUALITY_SLACK if condition.op == "==" and condition.points else _ROUNDING_SLACK
        if any(side.names and side.args for side in condition.args):
            met = met | (abs(left - right) <= slack * np.maximum(abs(left), abs(right)))
    verdict: Array = met.all(-1)
    return verdict


def assumed(claim: Claim) -> list[Expr]:
    return [part for condition in claim.assumptions.conditions for part in conjuncts(condition)]


def point_conditions(claim: Claim) -> list[Expr]:
    """What the domain and the assumptions ask of a point."""
    return claim.domain.conditions(X) + [condition for condition in assumed(claim) if condition.points]


def require_admitted(
    claim: Claim, conditions: list[Expr], points: Array, values: Values, label: str, offset: int
) -> None:
    direct = Direct({**values, "x": points}, points.shape[1])
    for condition in conditions:
        met = holds(condition, direct)
        if not met.all():
            row = int(np.argmin(met))
            columns = direct(condition)[row]
            whole = len(columns) == points.shape[1] and X in condition.args
            place = _place(label, (row, int(np.argmin(columns == 1))) if whole else (row,), offset)
            shown = np.array2string(points[row], threshold=8, separator=", ")
            raise DataError(f"{place} is outside the kernel's domain, {claim.domain}: {shown} fails {condition}")


def on_domain(domain: Domain, points: Array) -> Array:
    """With the coordinates that should lie on a sphere moved onto it, in the array's own precision."""
    for block, start, stop in domain.spans():
        if block.kind == "sphere":
            points = points.copy()
            points[:, start:stop] /= np.linalg.norm(points[:, start:stop], axis=1, keepdims=True)
    return points


def fingerprint(values: Values) -> list[object]:
    """Equal for equal values, and unaffected if an array among them is changed later."""
    return [(symbol, v if isinstance(v, float) else pickle.dumps(v)) for symbol, v in values.items()]


def checked_values(claim: Claim, values: Values, dimension: int) -> dict[str, Array]:
    """A private float64 array for each parameter, of the declared shape and within the assumptions."""
    kind = claim.assumptions.kind
    used = claim.formula.names.union(*(condition.names for condition in assumed(claim) if condition.points))
    needed = [symbol for symbol in claim.parameters if symbol in used or symbol in values]
    if missing := [symbol for symbol in needed if symbol not in values or kind(symbol) in CALLABLE_KINDS]:
        example = '"..."' if kind(missing[0]) in CALLABLE_KINDS else "..."
        advice = f"use bind({missing[0]}={example}), or --set on the command line"
        raise DataError(f"no value is bound to the parameter {', '.join(missing)}: {advice}")
    arrays = {
        symbol: _finite(_real_array(values[symbol], f"the parameter {symbol}"), f"the parameter {symbol}").astype(float)
        for symbol in needed
    }
    arrays = {symbol: _shaped(symbol, array, kind(symbol)) for symbol, array in arrays.items()}
    _require_sizes(claim, arrays, dimension)
    direct = Direct(arrays, dimension)
    for condition in assumed(claim):
        if condition.names <= {*arrays, "dim", "pi", "e"} and not holds(condition, direct):
            given = [f"{symbol} = {array}" for symbol, array in arrays.items() if symbol in condition.names]
            raise DataError(f"the assumption {condition} fails at {', '.join(given) or f'dim = {dimension}'}")
    return arrays


def _shaped(symbol: str, array: Array, kind: str | None) -> Array:
    if kind not in ARRAY_KINDS:
        if array.size != 1:
            raise DataError(f"the parameter {symbol} must be one number; for an array, assume vector({symbol})")
        return array.reshape(())
    if kind == "vector":
        if array.ndim > 1 or not array.size:
            raise DataError(f"the parameter {symbol} must be a vector, but its shape is {array.shape}")
        return array.reshape(-1)
    if array.ndim != 2 or not array.size or len(array) != len(array.T):
        raise DataError(f"the parameter {symbol} must be a square matrix, but its shape is {array.shape}")
    if kind == "psd":
        slack = _ROUNDING_SLACK * len(array) * abs(array).max()
        if abs(array - array.T).max() > slack or np.linalg.eigvalsh(array)[0] < -slack:
            raise DataError(f"the parameter {symbol} is declared psd, but is not symmetric and positive semidefinite")
        array = (array + array.T) / 2
    return array


def _require_sizes(claim: Claim, arrays: dict[str, Array], dimension: int) -> None:
    sizes: dict[str | None, int] = {None: 0, "dim": dimension}

    def require(symbol: str, vector: Expr) -> None:
        size, offset = claim.shapes(vector) or (None, 1)
        given = len(arrays[symbol])
        needed = sizes.setdefault(size, max(given - offset, claim.least_sizes.get(size or "", 1))) + offset
        if given != needed:
            raise DataError(
                f"the parameter {symbol} has length {given}, but with {dimension} column(s) of data it needs {needed}"
            )

    for term in (term for expr in (claim.formula, *claim.assumptions.conditions) for term in subterms(expr)):
        if term.op == "name" and term.value in arrays and claim.assumptions.kind(term.value) == "vector":
            require(term.value, term)
        elif term.op == "matmul" and term.args[0].op != "list":
            for symbol in term.args[0].names & arrays.keys():
                require(symbol, term.args[1])
