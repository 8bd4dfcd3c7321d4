"""Completely monotone functions, Bernstein functions and power series, each a function of x."""

from __future__ import annotations

import math
from fractions import Fraction

from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.definedness import is_continuous
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.checker.facts import Fact, admitted, insist, rule
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import POSITIVES
from kernelalgebra.language.tree import ONE, ZERO, Expr, X, add, as_written, equals, node, number, substitute

ROOT = fn.sqrt(X)


def _between(context: Context, low: Expr, value: Expr, high: Expr, what: str) -> None:
    context.require(node("and", low <= value, value <= high), f"{what} must be from {low} to {high}")


def _require_slope(context: Context, f: Expr, slope: Expr) -> None:
    """That f has this derivative on an open interval."""
    block = tools.interval_of(context)
    insist(not any(block.closed) and is_continuous(f), "the function must be smooth on an open interval")
    found = derivative(f)
    context.require_defined(found)
    insist(context.equal(found, slope), "the premise is not shown to be the derivative")


@rule("cm", arguments="number")
def cm_exp(context: Context, a: Expr) -> Expr:
    """exp(-a*x) is completely monotone for a >= 0."""
    context.require(a >= 0, "the rate must not be negative")
    return fn.exp(-tools.times(a, X)) if a is not ZERO else ONE


@rule("cm", arguments="number")
def cm_power(context: Context, a: Expr) -> Expr:
    """x^(-a) is completely monotone on (0, inf) for a >= 0."""
    insist(context.domain == POSITIVES, "the domain must be (0,inf)")
    context.require(a >= 0, "the power must not be positive")
    return X**-a


@rule("cm", arguments="number")
def cm_matern(context: Context, nu: Expr) -> Expr:
    """sqrt(x)^nu*besselk(nu, sqrt(x)) is completely monotone on (0, inf). For nu > 0 it has a limit at 0."""
    return admitted(context, ROOT**nu * node("besselk", nu, ROOT))


@rule("cm", arguments="number")
def cm_matern_polynomial(context: Context, order: Expr) -> Expr:
    """With r = sqrt(x), the Matern functions exp(-r), (1 + r)*exp(-r), (1 + r + r^2/3)*exp(-r), ... of order
    0, 1, 2, ... are completely monotone."""
    p = tools.whole_number(order)
    terms = (
        tools.times(number(c), ROOT**j if j > 1 else ROOT if j else ONE) for j, c in enumerate(matern_coefficients(p))
    )
    return tools.times(add(*terms), fn.exp(-ROOT))


def matern_coefficients(p: int) -> list[Fraction]:
    return [Fraction(2**j * math.comb(p, j), math.perm(2 * p, j)) for j in range(p + 1)]


@rule("cm")
def cm_erfc(context: Context) -> Expr:
    """erfc(sqrt(x)) is completely monotone."""
    return fn.erfc(ROOT)


@rule("cm")
def cm_erf(context: Context) -> Expr:
    """erf(sqrt(x))/sqrt(x) is completely monotone."""
    return admitted(context, node("erf", ROOT) / ROOT)


@rule("cm")
def cm_atan(context: Context) -> Expr:
    """atan(sqrt(x))/sqrt(x) is completely monotone."""
    return admitted(context, node("atan", ROOT) / ROOT)


@rule("cm")
def cm_tanh(context: Context) -> Expr:
    """tanh(sqrt(x))/sqrt(x) is completely monotone."""
    return admitted(context, fn.tanh(ROOT) / ROOT)


@rule("cm", arguments="number")
def cm_cosh_ratio(context: Context, a: Expr) -> Expr:
    """cosh(a*sqrt(x))/cosh(sqrt(x)) is completely monotone for -1 <= a <= 1."""
    _between(context, -ONE, a, ONE, "the ratio of the rates")
    return fn.cosh(a * ROOT) / fn.cosh(ROOT)


@rule("cm", arguments="number")
def cm_sinh_ratio(context: Context, a: Expr) -> Expr:
    """sinh(a*sqrt(x))/sinh(sqrt(x)) is completely monotone for 0 <= a <= 1."""
    _between(context, ZERO, a, ONE, "the ratio of the rates")
    return admitted(context, fn.sinh(a * ROOT) / fn.sinh(ROOT))


@rule("cm", "bernstein")
def cm_quotient(context: Context, g: Fact) -> Expr:
    """g(x)/x is completely monotone on (0, inf) for a Bernstein function g."""
    insist(context.domain == POSITIVES, "the domain must be (0,inf)")
    return g.expr / X


@rule("cm", "bernstein", "number")
def cm_complement(context: Context, g: Fact, c: Expr) -> Expr:
    """c - g(x) is completely monotone for a Bernstein function g <= c."""
    context.require(g.expr <= c, "the Bernstein function must stay below the constant")
    return c - g.expr


@rule("cm", "cm", "function")
def cm_integral(context: Context, slope: Fact, f: Expr) -> Expr:
    """f is completely monotone on (0, inf) if f >= 0 and -f' is completely monotone."""
    _require_slope(context, f, -slope.expr)
    context.require(f >= 0, "the function must not be negative")
    return f


@rule("bernstein", arguments="number number")
def bernstein_affine(context: Context, a: Expr, b: Expr) -> Expr:
    """a + b*x is a Bernstein function for a >= 0 and b >= 0."""
    context.require(a >= 0, "the constant must not be negative")
    context.require(b >= 0, "the slope must not be negative")
    return add(*([] if a is ZERO else [a]), *([] if b is ZERO else [tools.times(b, X)]))


@rule("bernstein", arguments="number")
def bernstein_power(context: Context, a: Expr) -> Expr:
    """x^a is a Bernstein function for 0 <= a <= 1."""
    _between(context, ZERO, a, ONE, "the power")
    return X**a


@rule("bernstein")
def bernstein_log(context: Context) -> Expr:
    """log(1 + x) is a Bernstein function."""
    return fn.log(1 + X)


@rule("bernstein", arguments="number")
def bernstein_log_cosh(context: Context, c: Expr) -> Expr:
    """log((cosh(sqrt(x)) + c)/(1 + c)) is a Bernstein function for -1 < c <= 1."""
    context.require(node("and", c > -1, c <= 1), "the constant must be above -1 and at most 1")
    return fn.log(fn.cosh(ROOT) if c is ZERO else (fn.cosh(ROOT) + c) / (1 + c))


@rule("bernstein")
def bernstein_log_sinh(context: Context) -> Expr:
    """log(sinh(sqrt(x))/sqrt(x)) is a Bernstein function on (0, inf)."""
    insist(context.domain == POSITIVES, "the domain must be (0,inf)")
    return fn.log(fn.sinh(ROOT) / ROOT)


@rule("bernstein", "cm")
def bernstein_complement(context: Context, f: Fact) -> Expr:
    """f(0) - f(x) is a Bernstein function for a completely monotone f that is continuous at 0."""
    insist(context.domain != POSITIVES, "the function must be defined at 0")
    return substitute(f.expr, {X: ZERO}) - f.expr


@rule("bernstein", "cm", "function")
def bernstein_integral(context: Context, slope: Fact, g: Expr) -> Expr:
    """g is a Bernstein function on (0, inf) if g >= 0 and g' is completely monotone."""
    _require_slope(context, g, slope.expr)
    context.require(g >= 0, "the function must not be negative")
    return g


@rule("cm bernstein", "same bernstein", moves=True)
def compose(context: Context, outer: Fact, inner: Fact) -> Expr:
    """f(g(x)) is completely monotone if f is, and Bernstein if f is, for a Bernstein g that lands where f is
    defined."""
    insist(inner.context is context, "the inner function is proved on another domain")
    if outer.context.domain == POSITIVES:  # A Bernstein function is never negative.
        tools.require_inside(context, inner.expr, outer.context)
    return tools.evaluate(context, outer, inner.expr)


@rule("series", arguments="number ...")
def series_polynomial(context: Context, *coefficients: Expr) -> Expr:
    """c0 + c1*x + c2*x^2 + ... is such a series if no coefficient is negative."""
    for c in coefficients:
        context.require(c >= 0, "a coefficient must not be negative")
    return add(
        *(tools.times(c, X**j if j > 1 else X if j else ONE) for j, c in enumerate(coefficients) if c is not ZERO)
    )


@rule("series", arguments="number")
def series_binomial(context: Context, a: Expr) -> Expr:
    """(1 - x)^(-a) has no negative coefficient on (-1, 1), for a >= 0."""
    context.require(X < 1, "the domain must lie within (-1, 1)")
    context.require(a >= 0, "the power must not be positive")
    return (1 - X) ** -a


@rule("series", arguments="function")
def series_table(context: Context, f: Expr) -> Expr:
    """These have no negative coefficient: sinh(x), cosh(x) and any declared series; asin(x) on [-1, 1];
    tan(x) and 1/cos(x) on (-pi/2, pi/2); besseli(n, x) for a whole number n."""
    # That f is defined on an interval around 0 already confines the interval, and makes the order whole.
    is_bessel = f.op == "besseli" and f.args[1] is X and not f.args[0].points
    is_declared = f.op == "apply" and f.args == (X,) and context.kind(f.value) == "series"
    is_listed = f in (fn.sinh(X), fn.cosh(X), node("asin", X), fn.tan(X), 1 / fn.cos(X))
    insist(is_listed or is_bessel or is_declared, "the function is not in the table")
    return f


@rule("series", "series", "function")
def series_integral(context: Context, slope: Fact, f: Expr) -> Expr:
    """f has no negative coefficient on an open interval if f(0) >= 0 and f' has none."""
    _require_slope(context, f, slope.expr)
    context.require(substitute(f, {X: ZERO}) >= 0, "the value at 0 must not be negative")
    return f


@rule("series", "series")
def series_quotient(context: Context, f: Fact) -> Expr:
    """f(x)/x has no negative coefficient if f has none and f(0) = 0."""
    context.require(equals(substitute(f.expr, {X: ZERO}), 0), "the value at 0 must be zero")
    # In a limit, a step such as sign(x)^2 would keep its value at 0.
    insist(is_continuous(f.expr), "the function is not shown to be continuous")
    return admitted(context, as_written(f.expr) / X)


@rule("series", "series series", moves=True)
def series_compose(context: Context, outer: Fact, inner: Fact) -> Expr:
    """f(g(x)) has no negative coefficient if f and g have none, and g lands where the series of f converges."""
    insist(inner.context is context, "the inner function is proved on another domain")
    tools.require_inside(context, inner.expr, outer.context)
    return tools.evaluate(context, outer, inner.expr)


@rule("psd", "series psd")
def power_series(context: Context, function: Fact, premise: Fact) -> Expr:
    """f(k) is valid for a valid k and a power series f with no negative coefficient that converges at k(x, x)."""
    return tools.of_kernel(context, function, premise)
