"""exp, log, sin, cos and powers without branches or calls, so that numba can vectorise the loops that use them.

Each is within a few units in the last place, and overflows, underflows and fails where NumPy's does.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_REAL, _BITS = types.float64, types.int64


def _inlined(function: Callable[..., float]) -> Any:
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function)


def _pointer(_: Any, array: Any) -> Any:
    """Indexing a pointer, unlike an array, has no test for a negative index."""
    return types.CPointer(_REAL)(
        array
    ), lambda context, build, _, args: context.make_array(array)(context, build, args[0]).data


def _select(_: Any, test: Any, a: Any, b: Any) -> Any:
    return _REAL(types.boolean, _REAL, _REAL), lambda _, build, __, args: build.select(*args)


def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    return _REAL(_REAL, _REAL, _REAL), lambda _, build, __, args: build.fma(*args)


def _reinterpret(_: Any, value: Any) -> Any:
    """A float as its bits, or bits as a float."""
    source, target = (_REAL, _BITS) if value == _REAL else (_BITS, _REAL)
    return target(source), lambda context, build, _, args: build.bitcast(args[0], context.get_value_type(target))


def _horner(_: Any, t: Any, coefficients: Any) -> Any:
    """A polynomial, from its highest coefficient down."""

    def generate(context: Any, build: Any, _: Any, args: Any) -> Any:
        total = build.extract_value(args[1], 0)
        for place in range(1, len(coefficients)):
            total = build.fma(total, args[0], build.extract_value(args[1], place))
        return total

    return _REAL(_REAL, coefficients), generate


def _stream(_: Any, target: Any, place: Any, value: Any) -> Any:
    """target[place] = bits, straight to memory."""

    def generate(context: Any, build: Any, _: Any, args: Any) -> None:
        address = build.bitcast(build.gep(args[0], [args[1]]), args[2].type.as_pointer())
        hint = build.module.add_metadata([context.get_constant(types.int32, 1)])
        build.store(args[2], address).set_metadata("nontemporal", hint)

    return types.void(target, types.intp, _BITS), generate


pointer, select, fma, reinterpret, horner = map(intrinsic, (_pointer, _select, _fma, _reinterpret, _horner))
stream = intrinsic(_stream)

# Adding this rounds to a whole number, and leaves that number in the low bits.
_ROUNDER = 1.5 * 2.0**52
_LN2, _LN2_REST = 0.6931471805599453, 2.3190468138462996e-17
_HALF_PI = (1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33)
_EXP = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_ATANH = tuple(2 / k for k in range(21, 1, -2))
_SIN = tuple((-1) ** (k // 2) / math.factorial(k) for k in range(17, 1, -2))
_COS = tuple((-1) ** (k // 2) / math.factorial(k) for k in range(16, -1, -2))
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@_inlined
def _power_of_two(rounded: float) -> Any:
    return reinterpret((reinterpret(rounded) + 1023) << 52)


@_inlined
def exp(t: float) -> Any:
    vanishes = t < -746.0
    t = select(vanishes, 0.0, select(t > 710.0, 710.0, t))
    k = fma(t, 1 / _LN2, _ROUNDER) - _ROUNDER
    value = horner(fma(k, -_LN2_REST, fma(k, -_LN2, t)), _EXP)
    # In two halves, since 2^k alone may be out of range where the result is not.
    half = fma(k, 0.5, _ROUNDER)
    return select(vanishes, 0.0, value * _power_of_two(half) * _power_of_two(k - (half - _ROUNDER) + _ROUNDER))


@_inlined
def log(t: float) -> Any:
    tiny = t < 2.0**-1000
    bits = reinterpret(select(tiny, t * 2.0**100, t))
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    gap = reinterpret(bits - (exponent << 52)) - 1.0
    k = reinterpret(reinterpret(_ROUNDER) + exponent) - select(tiny, _ROUNDER + 100, _ROUNDER)
    s = gap / (gap + 2.0)
    value = fma(k, _LN2, fma(k, _LN2_REST, fma(s, fma(s * s, horner(s * s, _ATANH), -gap), gap)))
    return select((t > 0) & (t < np.inf), value, select(t == 0, -np.inf, select(t > 0, t, np.nan)))


@_inlined
def power(base: float, exponent: float) -> Any:
    size = exp(exponent * log(abs(base)))
    signed = select(np.floor(exponent / 2) == exponent / 2, size, select(np.floor(exponent) == exponent, -size, np.nan))
    return select(exponent == 0, 1.0, select(base < 0, signed, size))


@_inlined
def _wave(t: float, quarter_turns: int) -> Any:
    rounded = fma(t, 1 / _HALF_PI[0], _ROUNDER)
    k = _ROUNDER - rounded
    r = fma(k, _HALF_PI[2], fma(k, _HALF_PI[1], fma(k, _HALF_PI[0], t)))
    quadrant = reinterpret(rounded) + quarter_turns
    value = select(quadrant & 1 == 0, fma(r * r * r, horner(r * r, _SIN), r), horner(r * r, _COS))
    # A larger argument needs more digits of pi, so it is left to `careful`.
    return select(abs(t) < 2.0**45, select(quadrant & 2 == 0, value, -value), np.nan)


@_inlined
def sin(t: float) -> Any:
    return _wave(t, 0)


@_inlined
def cos(t: float) -> Any:
    return _wave(t, 1)
