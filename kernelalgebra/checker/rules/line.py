"""Kernels that rest on the order of the real line."""

from __future__ import annotations

import math

from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.definedness import is_continuous
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.checker.facts import Fact, admitted, insist, rule
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import NONNEGATIVES, REALS
from kernelalgebra.language.tree import PI, Expr, X, Y, add, diagonal, equals, node, substitute, swap


def _mirrored(branch: Expr) -> Expr:
    return fn.where(X <= Y, branch, swap(branch))


@rule("psd", arguments="map")
def minimum(context: Context, f: Expr) -> Expr:
    """min(f(x), f(y)) is valid for f >= 0."""
    context.require(f >= 0, "the function must not be negative")
    return fn.minimum(f, swap(f))


@rule("psd", arguments="function function")
def markov(context: Context, u: Expr, v: Expr) -> Expr:
    """u(min(x, y))*v(max(x, y)) is valid on an interval for continuous u and v, if inside it v > 0, u >= 0
    and u/v does not decrease."""
    tools.interval_of(context)
    insist(is_continuous(u) and is_continuous(v), "the functions are not shown to be continuous")
    inside = context.on(context.domain.interior())
    growth = derivative(u) * v - u * derivative(v)
    inside.require_defined(growth)
    inside.require(v > 0, "v must be positive inside the interval")
    inside.require(u >= 0, "u must not be negative")
    inside.require(growth >= 0, "u/v must not decrease")
    return tools.times(substitute(u, {X: fn.minimum(X, Y)}), substitute(v, {X: fn.maximum(X, Y)}))


@rule("psd", "psd", "number kernel")
def double_integral(context: Context, premise: Fact, start: Expr, branch: Expr) -> Expr:
    """Let K be P(x, y) for x <= y and symmetric, with P smooth. K is valid on an interval if it vanishes when a point
    is a, its mixed derivative is valid, and dP/dx >= dP/dy on the diagonal. It is then a double integral from a,
    plus a Brownian part."""
    block = tools.interval_of(context)
    tools.require_inside(context, start, context)
    along_x, along_y = derivative(branch, X), derivative(branch, Y)
    mixed = derivative(along_x, Y)
    insist(not context.shapes(branch) and is_continuous(branch), "the kernel must be a smooth number")
    for slope in (along_x, along_y, mixed):
        context.require_defined(slope)
    if start is not block.high:
        context.require(equals(substitute(branch, {X: start}), 0), "the kernel must vanish at the start")
    if start is not block.low:
        context.require(equals(substitute(branch, {Y: start}), 0), "the kernel must vanish at the start")
    context.require(diagonal(along_x - along_y) >= 0, "the kink on the diagonal must point upwards")
    insist(context.equal(premise.expr, _mirrored(mixed)), "the premise is not shown to be the mixed derivative")
    return _mirrored(branch)


@rule("psd", arguments="map number")
def loewner_power(context: Context, g: Expr, a: Expr) -> Expr:
    """(s^a - t^a)/(s - t), with s = g(x) and t = g(y), is valid for g > 0 and 0 <= a <= 1."""
    context.require(g > 0, "the map must be positive")
    context.require(node("and", a >= 0, a <= 1), "the power must be from 0 to 1")
    return fn.where(equals(g, swap(g)), a * g ** (a - 1), (g**a - swap(g) ** a) / (g - swap(g)))


@rule("psd", arguments="map")
def loewner_log(context: Context, g: Expr) -> Expr:
    """(log(s) - log(t))/(s - t), with s = g(x) and t = g(y), is valid for g > 0."""
    context.require(g > 0, "the map must be positive")
    return fn.where(equals(g, swap(g)), 1 / g, (fn.log(g) - fn.log(swap(g))) / (g - swap(g)))


@rule("psd", arguments="map number")
def kwong(context: Context, g: Expr, a: Expr) -> Expr:
    """(s^a + t^a)/(s + t), with s = g(x) and t = g(y), is valid for g > 0 and -1 <= a <= 1."""
    context.require(g > 0, "the map must be positive")
    context.require(node("and", a >= -1, a <= 1), "the power must be from -1 to 1")
    return (g**a + swap(g) ** a) / (g + swap(g))


@rule("psd", arguments="number function")
def periodic_polynomial(context: Context, period: Expr, f: Expr) -> Expr:
    """f(abs(x - y)) is valid on an interval no longer than L, for a polynomial f with f(L - t) = f(t) whose cosine
    series of period L has no negative coefficient."""
    tools.interval_of(context)
    context.require(period > 0, "the period must be positive")
    context.require(period >= X - Y, "the interval must be no longer than the period")
    line = context.on(REALS)
    f = admitted(line, f)
    coefficients = line.form(f).by_power(line.form(X).atoms[0])
    polynomial = all(e in range(tools.MAX_ORDER) and "x" not in c.names for e, c in coefficients.items())
    insist(polynomial and line.equal(f, substitute(f, {X: period - X})), "f must be a polynomial with f(L - t) = f(t)")
    mean = add(*(c.expr * period**e / (e + 1) for e, c in coefficients.items()))
    line.require(mean >= 0, "the mean must not be negative")
    # Integrating by parts leaves the odd derivatives at 0, over powers of the squared frequency (2*pi*j/L)^2.
    odd = ((int(e), c.expr) for e, c in coefficients.items() if e % 2)
    terms = (
        c * (math.factorial(e) * (-1) ** ((e + 1) // 2)) * (period / (2 * PI * (1 + X))) ** (e + 1) for e, c in odd
    )
    context.on(NONNEGATIVES).require(add(*terms) >= 0, "the Fourier coefficients must not be negative")
    return substitute(f, {X: fn.absolute(X - Y)})
