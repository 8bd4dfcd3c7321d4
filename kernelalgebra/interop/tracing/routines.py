"""NumPy's array routines on symbolic arrays. An argument that is not modelled raises, which ends the trace."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from kernelalgebra.interop.constants import exact
from kernelalgebra.interop.tracing.arrays import (
    COORDINATE,
    ROUTINES,
    ROW,
    UNIT,
    Traced,
    combine,
    filled,
    is_traced,
    lift,
    operate,
    outer,
    vector,
)
from kernelalgebra.interop.tracing.elementwise import condition
from kernelalgebra.interop.tracing.paths import length, refuse
from kernelalgebra.language.functions import absolute, dot, maximum, minimum, norm, total, where
from kernelalgebra.language.tree import DIM, INF, ONE, ZERO, Expr, X, equals, node


def _reduction(
    formula: Callable[[Traced], Expr], value: Any, axis: Any = None, *, keepdims: bool = False, boolean: bool = False
) -> Traced:
    array = lift(value)
    chosen = range(array.ndim) if axis is None else normalize_axis_tuple(axis, array.ndim)
    labels = [array.axes[place] for place in chosen]
    if ROW in labels:
        refuse("it combines several rows, so an entry depends on more than its two points")
    axes = [
        UNIT if place in chosen else label for place, label in enumerate(array.axes) if keepdims or place not in chosen
    ]
    if COORDINATE in array.axes and COORDINATE not in labels:
        return Traced(array.expr, axes) if formula is _sum else refuse("it reduces an axis of length one")
    return Traced(formula(array), axes, boolean)


def _sum(array: Traced) -> Expr:
    return total(array.expr) if length(array.expr) else array.expr


def _prod(array: Traced) -> Expr:
    return node("prod", array.expr) if length(array.expr) else array.expr


def _mean(array: Traced) -> Expr:
    return _sum(array) / lift(array.size).expr


def _max(array: Traced) -> Expr:
    if array.expr.op == "abs" and length(array.expr):
        return norm(array.expr.args[0], INF)
    return reduce(maximum, array.coordinates())


def _min(array: Traced) -> Expr:
    return reduce(minimum, array.coordinates())


def _all(array: Traced) -> Expr:
    test = condition(array.expr)
    if test.op == "==" and length(test.args[0]) == length(test.args[1]):
        return node("delta", *test.args)
    return equals(total(node("not", test)), 0)


def _any(array: Traced) -> Expr:
    return total(condition(array.expr)) > 0


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Traced:
    if ord is not None and (isinstance(axis, tuple) or (axis is None and lift(x).ndim > 1) or not ord > 0):
        refuse("it takes a matrix norm, or a norm of an order that is not positive")
    order = [] if ord is None else [INF if isinstance(ord, float) and ord == math.inf else lift(ord).expr]
    return _reduction(
        lambda v: norm(v.expr, *order) if length(v.expr) else absolute(v.expr), x, axis, keepdims=keepdims
    )


def _written_out(matrix: Any) -> Expr:
    """An inverse or a product is symmetric only up to rounding, which is not the asymmetry that a verdict is about."""
    if matrix.shape == matrix.T.shape and np.abs(matrix - matrix.T).max() <= 4 * math.ulp(np.abs(matrix).max()):
        matrix = np.triu(matrix) + np.triu(matrix, 1).T
    return node("list", *(node("list", *map(exact, row)) for row in matrix.tolist()))


def _is_matrix(value: Any) -> bool:
    return not is_traced(value) and np.ndim(value) == 2 and min(np.shape(value)) > 1


def _matmul(left: Any, right: Any) -> Traced:
    if _is_matrix(left):
        return _matmul(lift(right).T, np.asarray(left).T).T
    first = lift(left)
    if _is_matrix(right):
        if first.axes[-1] != COORDINATE:
            refuse("it applies a matrix to the rows")
        return Traced(node("matmul", _written_out(np.asarray(right, float).T), first.expr), first.axes)
    second = lift(right)
    inner = {first.axes[-1], second.axes[0]}
    if second.ndim > 2 or (first.boolean and second.boolean) or inner not in ({COORDINATE}, {UNIT}):
        refuse("it has a matrix product that is not a sum of numbers over the coordinates")
    product = dot(first.expr, second.expr) if COORDINATE in inner else first.expr * second.expr
    return Traced(product, first.axes[:-1] + second.axes[1:])


def _dot(a: Any, b: Any) -> Traced:
    is_number = any(not _is_matrix(value) and lift(value).ndim == 0 for value in (a, b))
    return operate("multiply", a, b) if is_number else _matmul(a, b)


def _einsum(subscripts: str, *values: Any, optimize: Any = False) -> Traced:
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    letters = sorted(set(inputs) - {","})
    kept = list(output) if arrow else [letter for letter in letters if inputs.count(letter) == 1]
    order = kept + [letter for letter in letters if letter not in kept]
    factors = []
    for term, array in zip(inputs.split(","), map(lift, values), strict=True):
        labels = dict(zip(term, array.axes, strict=True))
        if len(labels) < len(term) or "." in term:
            refuse(f"it uses einsum with the subscripts {subscripts}")
        factors.append(array.view_as([labels.get(letter, UNIT) for letter in order]))
    return _reduction(_sum, reduce(partial(operate, "multiply"), factors), tuple(range(len(kept), len(order))))


def _reshape(value: Any, *shape: Any) -> Traced:
    array = lift(value)
    sizes = [lift(size).expr for size in (shape[0] if isinstance(shape[0], tuple | list) else shape)]
    long = [place for place, size in enumerate(sizes) if size is not ONE]
    if COORDINATE in array.axes:
        label, long = COORDINATE, [place for place in long if sizes[place] is lift(array.size).expr] or long
    else:
        label, long = ROW if ROW in array.axes else UNIT, [place for place in long if sizes[place] is -ONE]
    if len(long) > 1 or any(size not in (ONE, -ONE, lift(array.size).expr) for size in sizes):
        refuse("it folds the coordinates into a matrix")
    # A count of rows is 1 here, like a new axis, so only a -1 in front is known to stand for rows.
    rows = [0] if long == [0] or label == COORDINATE else []
    axes = [ROW if place in rows and ROW in array.axes else UNIT for place in range(len(sizes))]
    if label == COORDINATE:
        axes[long[0]] = COORDINATE
    return array.view_as(axes)


def _ravel(value: Any) -> Traced:
    return _reshape(value, -1)


def _squeeze(value: Any, axis: Any = None) -> Traced:
    array = lift(value)
    chosen = range(array.ndim) if axis is None else normalize_axis_tuple(axis, array.ndim)
    return array.view_as([label for place, label in enumerate(array.axes) if label != UNIT or place not in chosen])


def _expand_dims(value: Any, axis: int) -> Traced:
    array = lift(value)
    place = normalize_axis_index(axis, array.ndim + 1)
    return array.view_as((*array.axes[:place], UNIT, *array.axes[place:]))


def _at_least(rank: int, *values: Any) -> Traced | tuple[Traced, ...]:
    arrays = tuple(array.view_as((UNIT,) * (rank - array.ndim) + array.axes) for array in map(lift, values))
    return arrays[0] if len(arrays) == 1 else arrays


def _transpose(value: Any, *order: Any) -> Traced:
    array = lift(value)
    places = order[0] if len(order) == 1 else order
    return array.view_as([array.axes[place] for place in places]) if places else array.T


def _concatenate(values: Sequence[Any], axis: int = 0) -> Traced:
    arrays = list(map(lift, values))
    if len(arrays) == 1:
        return _copy(arrays[0])
    if any(array.axes[axis] == ROW or (array.axes[axis] == UNIT and length(array.expr)) for array in arrays):
        refuse("it stacks rows, or forms a matrix of coordinates")
    axes = list(max((array.axes for array in arrays), key=lambda labels: labels.count(ROW)))
    axes[axis] = COORDINATE
    parts = [part for array in arrays for part in array.coordinates()]
    return Traced(vector(parts), axes, all(array.boolean for array in arrays))


def _stack(values: Sequence[Any], axis: int = 0) -> Traced:
    return _concatenate([_expand_dims(value, axis) for value in values], axis)


def _hstack(values: Sequence[Any]) -> Traced:
    return _concatenate([_at_least(1, value) for value in values], -1)


def _column_stack(values: Sequence[Any]) -> Traced:
    return _concatenate([_expand_dims(array, 1) if array.ndim == 1 else array for array in map(lift, values)], 1)


def _asarray(value: Any, dtype: Any = None) -> Traced:
    array = lift(value)
    if dtype is None or np.dtype(dtype) == array.dtype:
        return array
    if np.dtype(dtype) != float and not (array.boolean and np.dtype(dtype) == int):
        refuse(f"it converts values to {np.dtype(dtype)}")
    return Traced(array.expr, array.axes)


def _copy(value: Any, dtype: Any = None) -> Traced:
    array = _asarray(value, dtype)
    return Traced(array.expr, array.axes, array.boolean)


def _clip(value: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Traced:
    result = _copy(value)
    for name, bound in (("maximum", a_min), ("maximum", min), ("minimum", a_max), ("minimum", max)):
        if bound is not None and not (isinstance(bound, float) and math.isinf(bound)):
            result = operate(name, result, bound)
    return result


def _full_like(like: Any, fill_value: Any, dtype: Any = None) -> Traced:
    array = _asarray(like, dtype)
    return Traced(filled(array, lift(fill_value).expr), array.axes, array.boolean)


def _full(shape: Any, fill_value: Any, dtype: Any = float) -> Any:
    """Symbolic even for a plain shape, since the function may go on to write into it."""
    sizes = list(shape) if isinstance(shape, tuple | list) else [shape]
    if not is_traced(sizes):
        array = np.full(sizes, 0, dtype)
        if _is_matrix(array) or array.dtype != float:
            return np.full(sizes, fill_value, dtype)
        return _full_like(array, fill_value)
    if any(lift(size).expr not in (ONE, DIM) for size in sizes):
        refuse("it makes an array whose length is computed from its points")
    return _full_like(Traced(X, [COORDINATE if is_traced(size) else UNIT for size in sizes]), fill_value, dtype)


def _eye(size: Any, *rest: Any, **options: Any) -> Any:
    if is_traced(size) or size == 1:
        refuse("it uses an identity matrix as large as its input; for white noise, write the formula with noise(s)")
    return np.eye(size, *rest, **options)


def _count_nonzero(value: Any, axis: Any = None) -> Traced:
    return _reduction(_sum, combine(condition, value), axis)


def _where(test: Any, chosen: Any, otherwise: Any) -> Traced:
    boolean = lift(chosen).boolean and lift(otherwise).boolean
    return combine(lambda t, a, b: where(condition(t), a, b), test, chosen, otherwise, boolean=boolean)


# These make arrays from nothing, so they are modelled whether or not an argument is symbolic.
CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    "full": _full,
    "zeros": lambda shape, dtype=float: _full(shape, 0, dtype),
    "empty": lambda shape, dtype=float: _full(shape, 0, dtype),
    "ones": lambda shape, dtype=float: _full(shape, 1, dtype),
    "eye": _eye,
    "identity": _eye,
}
ROUTINES.update(
    CONSTRUCTORS,
    sum=partial(_reduction, _sum),
    prod=partial(_reduction, _prod),
    mean=partial(_reduction, _mean),
    max=partial(_reduction, _max),
    amax=partial(_reduction, _max),
    min=partial(_reduction, _min),
    amin=partial(_reduction, _min),
    all=partial(_reduction, _all, boolean=True),
    any=partial(_reduction, _any, boolean=True),
    array_equal=lambda a, b: _reduction(_all, operate("equal", a, b), boolean=True),
    count_nonzero=_count_nonzero,
    norm=_norm,
    matmul=_matmul,
    dot=_dot,
    vdot=lambda a, b: _matmul(_ravel(a), _ravel(b)),
    inner=lambda a, b: _dot(a, np.transpose(b)),
    outer=lambda a, b: outer("multiply", _ravel(a), _ravel(b)),
    solve=lambda matrix, b: _matmul(np.linalg.inv(matrix), b),
    einsum=_einsum,
    reshape=_reshape,
    ravel=_ravel,
    flatten=lambda value: _copy(_ravel(value)),
    squeeze=_squeeze,
    expand_dims=_expand_dims,
    atleast_1d=partial(_at_least, 1),
    atleast_2d=partial(_at_least, 2),
    transpose=_transpose,
    concatenate=_concatenate,
    append=lambda a, b: _concatenate([_ravel(a), _ravel(b)]),
    stack=_stack,
    hstack=_hstack,
    column_stack=_column_stack,
    asarray=_asarray,
    asanyarray=_asarray,
    array=_copy,
    astype=_copy,
    copy=_copy,
    real=_asarray,
    item=lambda array: array.view_as(()) if array.size == 1 else refuse("it takes item() of a vector"),
    ndim=lambda value: lift(value).ndim,
    shape=lambda value: lift(value).shape,
    size=lambda value: lift(value).size,
    isscalar=lambda value: isinstance(value, Traced) and not value.ndim,
    clip=_clip,
    where=_where,
    sinc=partial(operate, "sinc"),
    full_like=_full_like,
    zeros_like=lambda like, dtype=None: _full_like(like, Traced(ZERO), dtype),
    ones_like=lambda like, dtype=None: _full_like(like, 1, dtype),
)
