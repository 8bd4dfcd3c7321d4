"""Elementary functions without branches or calls, so that numba can vectorise the loops that use them.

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
from numpy.polynomial import Chebyshev, Polynomial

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


def _polynomial(_: Any, t: Any, coefficients: Any) -> Any:
    """From the constant term up, by Estrin's scheme: in Horner's, each operation would wait for the one before."""

    def generate(context: Any, build: Any, _: Any, args: Any) -> Any:
        power, terms = args[0], [build.extract_value(args[1], place) for place in range(len(coefficients))]
        while len(terms) > 1:
            pairs = [build.fma(high, power, low) for low, high in zip(terms[::2], terms[1::2], strict=False)]
            power, terms = build.fmul(power, power), pairs + terms[2 * len(pairs) :]
        return terms[0]

    return _REAL(_REAL, coefficients), generate


def _stream(_: Any, target: Any, place: Any, value: Any) -> Any:
    """target[place] = bits, straight to memory."""

    def generate(context: Any, build: Any, _: Any, args: Any) -> None:
        address = build.bitcast(build.gep(args[0], [args[1]]), args[2].type.as_pointer())
        hint = build.module.add_metadata([context.get_constant(types.int32, 1)])
        build.store(args[2], address).set_metadata("nontemporal", hint)

    return types.void(target, types.intp, _BITS), generate


def _interleave(_: Any) -> Any:
    """Have the loops above this call work on four vectors at a time, which hides each one's waiting on the last."""

    def generate(context: Any, build: Any, *_: Any) -> None:
        module = build.module
        hint = module.add_metadata(["llvm.loop.interleave.count", context.get_constant(types.int32, 4)])
        # LLVM wants a loop's properties to begin with a reference to themselves, and reads them from its last branch.
        properties = module.add_metadata([hint])
        properties.operands = (properties, hint)
        for block in build.function.blocks:
            if block.is_terminated and block.terminator.opname == "br":
                block.terminator.set_metadata("llvm.loop", properties)

    return types.void(), generate


pointer, select, fma, reinterpret, polynomial = map(intrinsic, (_pointer, _select, _fma, _reinterpret, _polynomial))
stream, interleave = map(intrinsic, (_stream, _interleave))


def _economised(series: list[float], low: float, high: float, terms: int) -> tuple[float, ...]:
    """A power series in fewer terms, for the interval alone. Only the small tail is rounded on the way."""
    tail = Polynomial([0] * terms + series[terms:]).convert([low, high], Chebyshev).truncate(terms)
    return tuple(map(float, (Polynomial(series[:terms]) + tail.convert(kind=Polynomial)).coef.real))


# Adding this rounds to a whole number, and leaves that number in the low bits.
_ROUNDER = 1.5 * 2.0**52
_LN2, _LN2_REST = 0.6931471805599453, 2.3190468138462996e-17
_HALF_PI = (1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33)
_EXP = _economised([1 / math.factorial(k) for k in range(2, 16)], -_LN2 / 2, _LN2 / 2, 10)
_ATANH = tuple(2 / k for k in range(3, 23, 2))
_SIN = tuple((-1) ** (k // 2) / math.factorial(k) for k in range(3, 19, 2))
_COS = tuple((-1) ** (k // 2) / math.factorial(k) for k in range(0, 18, 2))
_ASIN = _economised([math.comb(2 * k, k) / 4**k / (2 * k + 1) for k in range(1, 30)], 0, 0.25, 13)
_ATAN = _economised([(-1) ** k / (2 * k + 1) for k in range(1, 25)], 0, math.tan(math.pi / 8) ** 2, 11)
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@_inlined
def _exp_parts(t: float) -> Any:
    """p, a and b, with exp(t) = (1 + p) a b. Their power of two may be out of range where the result is not."""
    # Callers discard the result down here, and working it out would take the processor's slow path.
    t = select(t < -746.0, 0.0, t)
    rounded = fma(t, 1 / _LN2, _ROUNDER)
    r = fma(_ROUNDER - rounded, _LN2_REST, fma(_ROUNDER - rounded, _LN2, t))
    k = reinterpret(rounded)
    first, second = reinterpret(((k >> 1) + 1023) << 52), reinterpret((k - (k >> 1) + 1023) << 52)
    return fma(polynomial(r, _EXP), r * r, r), first, second


@_inlined
def exp(t: float) -> Any:
    p, first, second = _exp_parts(t)
    return select(t < -746.0, 0.0, select(t > 710.0, np.inf, fma(p, first, first) * second))


@_inlined
def expm1(t: float) -> Any:
    p, first, second = _exp_parts(t)
    # `second` is a power of two, whose reciprocal has the opposite exponent.
    reciprocal = reinterpret((2046 << 52) - reinterpret(second))
    return select(t < -40.0, -1.0, select(t > 710.0, np.inf, fma(p, first, first - reciprocal) * second))


@_inlined
def cosh(t: float) -> Any:
    p, first, second = _exp_parts(abs(t))
    half = fma(p, first, first) * (0.5 * second)
    return select(abs(t) > 711.0, np.inf, half + 0.25 / half)


@_inlined
def sinh(t: float) -> Any:
    rise = expm1(abs(t))
    return math.copysign(select(abs(t) > 40.0, cosh(t), 0.5 * (rise + rise / (rise + 1.0))), t)


@_inlined
def tanh(t: float) -> Any:
    fall = expm1(-2.0 * abs(t))
    return math.copysign(fall / (fall + 2.0), t)


@_inlined
def log(t: float) -> Any:
    tiny = t < 2.0**-1000
    bits = reinterpret(select(tiny, t * 2.0**100, t))
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    gap = reinterpret(bits - (exponent << 52)) - 1.0
    k = reinterpret(reinterpret(_ROUNDER) + exponent) - select(tiny, _ROUNDER + 100, _ROUNDER)
    s = gap / (gap + 2.0)
    value = fma(k, _LN2, fma(k, _LN2_REST, fma(s, fma(s * s, polynomial(s * s, _ATANH), -gap), gap)))
    return select((t > 0) & (t < np.inf), value, select(t == 0, -np.inf, select(t > 0, t, np.nan)))


@_inlined
def log1p(t: float) -> Any:
    rounded = 1.0 + t
    return log(rounded) + select((t > -1.0) & (t < np.inf), (t - (rounded - 1.0)) / rounded, 0.0)


@_inlined
def asinh(t: float) -> Any:
    huge = abs(t) > 2.0**30
    inner = log1p(abs(t) + select(huge, -1.0, t * t / (1.0 + np.sqrt(fma(t, t, 1.0)))))
    return math.copysign(inner + select(huge, _LN2, 0.0), t)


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
    value = select(quadrant & 1 == 0, fma(r * r * r, polynomial(r * r, _SIN), r), polynomial(r * r, _COS))
    # A larger argument needs more digits of pi, so it is left to `careful`.
    return select(abs(t) < 2.0**45, select(quadrant & 2 == 0, value, -value), np.nan)


@_inlined
def sin(t: float) -> Any:
    return _wave(t, 0)


@_inlined
def cos(t: float) -> Any:
    return _wave(t, 1)


@_inlined
def tan(t: float) -> Any:
    return sin(t) / cos(t)


@_inlined
def _short_arc(t: float) -> Any:
    """asin(t) up to |t| = 1/2, and beyond that half of acos(|t|)."""
    square = select(abs(t) > 0.5, fma(abs(t), -0.5, 0.5), t * t)
    sine = select(abs(t) > 0.5, np.sqrt(square), t)
    return fma(sine * square, polynomial(square, _ASIN), sine)


@_inlined
def asin(t: float) -> Any:
    arc = _short_arc(t)
    return select(abs(t) > 0.5, math.copysign(fma(arc, -2.0, _HALF_PI[0]), t), arc)


@_inlined
def acos(t: float) -> Any:
    arc = _short_arc(t)
    return select(t > 0.5, 2.0 * arc, select(t < -0.5, fma(arc, -2.0, math.pi), _HALF_PI[0] - arc))


@_inlined
def atan(t: float) -> Any:
    """Measured from the nearest of 0, pi/4 and pi/2."""
    size = abs(t)
    low, high = size < math.sqrt(2) - 1, size > math.sqrt(2) + 1
    r = select(low, size, select(high, -1.0, size - 1.0)) / select(low, 1.0, select(high, size, size + 1.0))
    start = select(low, 0.0, select(high, math.pi / 2, math.pi / 4))
    return math.copysign(start + fma(r * r * r, polynomial(r * r, _ATAN), r), t)
