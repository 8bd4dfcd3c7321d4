"""Kernels on finite sets, integers and spheres, and moment kernels."""

from __future__ import annotations

import math
from itertools import product

from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import insist, rule
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import (
    ONE,
    ZERO,
    Expr,
    X,
    Y,
    add,
    contains,
    equals,
    mul,
    node,
    number,
    substitute,
    swap,
)

MAX_TABLE = 64


def finite_points(context: Context) -> list[Expr]:
    blocks = context.domain.blocks
    insist(all(block.members and block.size for block in blocks), "the domain must be a finite set")
    columns = [block.members for block in blocks for _ in range(min(block.least_size, MAX_TABLE + 1))]
    insist(len(columns) <= MAX_TABLE >= math.prod(map(len, columns)), "the domain has too many points")
    return [node("list", *point) if point[1:] else point[0] for point in product(*columns)]


@rule("psd", arguments="kernel")
def finite_table(context: Context, kernel: Expr) -> Expr:
    """A kernel on a finite set is valid if the Gram matrix of all its points is positive semidefinite."""
    insist(
        not (context.confinement or contains(kernel, "noise") or context.shapes(kernel)),
        "it must be a table of numbers",
    )
    points = finite_points(context)
    tools.require_semidefinite(
        context, [[context.form(substitute(kernel, {X: p, Y: q})) for q in points] for p in points]
    )
    return kernel


def _require_counting(context: Context, g: Expr) -> None:
    context.require(node("and", fn.integer(g), g >= 1), "the values must be positive whole numbers")


@rule("psd", arguments="map number")
def gcd_power(context: Context, g: Expr, a: Expr) -> Expr:
    """gcd(g(x), g(y))^a is valid for a >= 0 and g with positive whole values."""
    _require_counting(context, g)
    context.require(a >= 0, "the power must not be negative")
    divisor = node("gcd", g, swap(g))
    return divisor if a is ONE else divisor**a


@rule("psd", arguments="map")
def gcd_log(context: Context, g: Expr) -> Expr:
    """log(gcd(g(x), g(y))) is valid for g with positive whole values."""
    _require_counting(context, g)
    return fn.log(node("gcd", g, swap(g)))


@rule("psd", arguments="function number ...")
def sequence(context: Context, g: Expr, *coefficients: Expr) -> Expr:
    """The kernel that is cj where abs(g(x) - g(y)) is j, and 0 beyond, is valid for g with whole values if
    c0 + 2*c1*cos(t) + 2*c2*cos(2*t) + ... is never negative."""
    context.require(fn.integer(g), "the values must be whole numbers")
    tools.require_cosine_series(context, coefficients)
    return add(*(tools.times(c, equals(fn.absolute(g - swap(g)), j)) for j, c in enumerate(coefficients)))


@rule("psd", arguments="map number")
def geometric(context: Context, g: Expr, ratio: Expr) -> Expr:
    """r^abs(g(x) - g(y)) is valid for -1 <= r <= 1 and g with whole values."""
    context.require(fn.integer(g), "the values must be whole numbers")
    context.require(node("and", ratio >= -1, ratio <= 1), "the ratio must be from -1 to 1")
    return ratio ** fn.absolute(g - swap(g))


@rule("psd", arguments="map number")
def gegenbauer(context: Context, g: Expr, degree: Expr) -> Expr:
    """P(dot(g(x), g(y))) is valid for unit vectors g in n >= 2 dimensions, where P is the Gegenbauer polynomial of
    any degree for that sphere, scaled to P(1) = 1: Chebyshev's on a circle, Legendre's on the 2-sphere."""
    n = tools.count_of(context, [g])
    context.require(n >= 2, "the sphere must have at least two coordinates")
    context.require(equals(fn.dot(g, g), 1), "the map must land on the unit sphere")
    return gegenbauer_polynomial(fn.dot(g, swap(g)), n, tools.whole_number(degree))


def gegenbauer_polynomial(t: Expr, n: Expr, degree: int) -> Expr:
    """By its coefficients, from the highest down."""
    lead = math.prod(((n + 2 * j - 2) / (n + j - 2) for j in range(1, degree)), start=ONE)
    terms = []
    for j in range(degree, -1, -2):
        terms.append(tools.times(lead, t**j if j else ONE))
        lead = lead * number(-j * (j - 1)) / ((degree - j + 2) * (n + degree + j - 4)) if j > 1 else ZERO
    return add(*terms)


@rule("psd", arguments="map")
def gamma_moment(context: Context, g: Expr) -> Expr:
    """gamma(g(x) + g(y)) is valid for g > 0."""
    context.require(g > 0, "the map must be positive")
    return fn.gamma(add(g, swap(g)))


@rule("psd", arguments="map")
def uniform_moment(context: Context, g: Expr) -> Expr:
    """(exp(s) - 1)/s, with s = g(x) + g(y), is valid. It is 1 where s is 0."""
    s = add(g, swap(g))
    return fn.where(equals(s, 0), 1, (fn.exp(s) - 1) / s)


@rule("psd", arguments="map number")
def beta_moment(context: Context, g: Expr, c: Expr) -> Expr:
    """beta(g(x) + g(y), c) is valid for g > 0 and c > 0."""
    context.require(g > 0, "the map must be positive")
    context.require(c > 0, "the second argument must be positive")
    return node("beta", add(g, swap(g)), c)


@rule("psd", arguments="function number ...")
def contractive_multiplier(context: Context, g: Expr, *coefficients: Expr) -> Expr:
    """(1 - b(s)*b(t))/(1 - s*t), with s = g(x) and t = g(y), is valid for -1 < g < 1 and a polynomial b that is at
    most 1 in size on the complex unit circle."""
    context.require(node("and", g > -1, g < 1), "the map must lie between -1 and 1")
    insist(len(coefficients) <= tools.MAX_ORDER, "too high a degree")
    lags = [add(*map(mul, coefficients, coefficients[lag:])) for lag in range(len(coefficients))]
    tools.require_cosine_series(context, [1 - lags[0], *(-lag for lag in lags[1:])])
    b = add(*(tools.times(c, g**j) for j, c in enumerate(coefficients) if c is not ZERO))
    return (1 - mul(b, swap(b))) / (1 - mul(g, swap(g)))
