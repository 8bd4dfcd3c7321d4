"""The general term of a power series, in SymPy."""

from __future__ import annotations

from typing import Any, NamedTuple

import sympy

_MAX_DERIVATIVES = 4


class Expansion(NamedTuple):
    """Some first terms, each a degree and a coefficient; then, for n = 0, 1, ..., a coefficient and a degree."""

    first: list[tuple[int, Any]]
    size: Any
    degree: Any


def expansion(z: Any, function: Any, n: Any) -> Expansion:
    """If a derivative has a known series, that is integrated. Otherwise the coefficient is stated as a derivative."""
    first, slope = list[tuple[int, Any]](), function
    for order in range(_MAX_DERIVATIVES):
        if known := _known(z, slope, n):
            size, degree = known
            if slope.has(sympy.exp, sympy.cosh, sympy.sinh):
                size = size * sympy.factorial(degree) / sympy.factorial(degree + order)
            else:
                size = size / sympy.Mul(*(degree + j + 1 for j in range(order)))
            return Expansion(first, size, degree + order)
        start = slope.subs(z, 0) / sympy.factorial(order)
        if start.has(sympy.nan, sympy.zoo):
            break
        first += [(order, start)] if start != 0 else []
        slope = slope.diff(z)
    return Expansion([], sympy.Subs(sympy.Derivative(function, (z, n)), z, 0) / sympy.factorial(n), n)


def _known(z: Any, function: Any, n: Any) -> tuple[Any, Any] | None:
    """For a multiple of exp, cosh or sinh of c*z, or of a power of a + c*z or a + c*z^2."""
    factor, varying = function.as_independent(z, as_Add=False)
    degree = {sympy.exp: n, sympy.cosh: 2 * n, sympy.sinh: 2 * n + 1}.get(varying.func)
    if degree is not None and not (rate := varying.args[0] / z).has(z):
        return factor * rate**degree / sympy.factorial(degree), degree
    base, exponent = varying.as_base_exp()
    start, rest = base.as_independent(z, as_Add=True)
    slope, step = rest.as_coeff_exponent(z)
    if exponent.has(z) or slope.has(z) or start == 0 or exponent.is_nonnegative or step not in (1, 2):
        return None
    if start.is_negative:
        factor, start, slope = factor * (-1) ** exponent, -start, -slope
    rising = sympy.S.One if exponent == -1 else sympy.rf(-exponent, n) / sympy.factorial(n)
    return factor * rising * start ** (exponent - n) * (-slope) ** n, step * n
