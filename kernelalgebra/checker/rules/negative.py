"""Conditionally negative definite (cnd) kernels, and the valid kernels that come from them."""

from __future__ import annotations

from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import Fact, insist, rule
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import NONNEGATIVES
from kernelalgebra.language.shapes import fixed
from kernelalgebra.language.tree import INF, Expr, X, add, diagonal, equals, node, swap


@rule("cnd", arguments="map")
def separable(context: Context, f: Expr) -> Expr:
    """f(x) + f(y) is cnd for any real f, and so is any constant."""
    return add(f, swap(f))


@rule("cnd", "psd")
def negation(context: Context, premise: Fact) -> Expr:
    """-k is cnd for a valid k."""
    return -premise.expr


@rule("cnd", arguments="map ...")
def squared_distance(context: Context, *maps: Expr) -> Expr:
    """The squared Euclidean distance between the features of x and of y is cnd."""
    return tools.squared_gap(context, maps)


@rule("cnd", arguments="map number")
def plane_norm(context: Context, g: Expr, inverse_order: Expr) -> Expr:
    """norm(g(x) - g(y), p) is cnd for g with two coordinates and 1 <= p <= inf. The argument is 1/p."""
    insist(context.shapes(g) == fixed(2), "the map must have two coordinates")
    if inverse_order.op == "number" and not inverse_order.value:
        return fn.norm(g - swap(g), INF)
    context.require(node("and", inverse_order > 0, inverse_order <= 1), "the order must be at least 1")
    return fn.norm(g - swap(g), 1 / inverse_order)


@rule("cnd", "psd")
def great_circle(context: Context, premise: Fact) -> Expr:
    """acos(k) is cnd for a valid k with k(x, x) <= 1. For dot(x, y) on a sphere it is the great-circle distance."""
    context.require(diagonal(premise.expr) <= 1, "the diagonal must be at most 1")
    context.learn(premise.expr <= 1)
    context.learn(premise.expr >= -1)
    return node("acos", premise.expr)


@rule("cnd", "bernstein cnd")
def subordinate(context: Context, function: Fact, premise: Fact) -> Expr:
    """g(psi) is cnd for a Bernstein function g and a cnd psi >= 0."""
    return tools.of_kernel(context, function, premise)


@rule("cnd", "cnd")
def logarithm(context: Context, premise: Fact) -> Expr:
    """log(psi) is cnd for a cnd psi > 0."""
    context.require(diagonal(premise.expr) > 0, "the diagonal must be positive")
    context.learn(premise.expr > 0)
    return fn.log(premise.expr)


@rule("cnd", arguments="map")
def entropy(context: Context, g: Expr) -> Expr:
    """-s*log(s), with s = g(x) + g(y), is cnd for g > 0."""
    context.require(g > 0, "the map must be positive")
    return -(add(g, swap(g)) * fn.log(add(g, swap(g))))


@rule("cnd", arguments="map number")
def power_of_sum(context: Context, g: Expr, a: Expr) -> Expr:
    """-(g(x) + g(y))^a is cnd for g >= 0 and 1 <= a <= 2."""
    context.require(g >= 0, "the map must not be negative")
    context.require(node("and", a >= 1, a <= 2), "the power must be from 1 to 2")
    return -(add(g, swap(g)) ** a)


@rule("psd", "cnd")
def schoenberg(context: Context, premise: Fact) -> Expr:
    """exp(-psi) is valid for a cnd psi."""
    return fn.exp(-premise.expr)


@rule("psd", "cm cnd")
def mixture(context: Context, function: Fact, premise: Fact) -> Expr:
    """f(psi) is valid for a completely monotone f and a cnd psi > 0, or psi >= 0 if f is continuous at 0."""
    return tools.of_kernel(context, function, premise)


@rule("psd", "cnd", "number map ...", moves=True)
def increments(context: Context, premise: Fact, *weights_and_maps: Expr) -> Expr:
    """Minus the sum of ci*cj*psi(gi(x), gj(y)) is valid for a cnd psi, if the numbers ci sum to 0."""
    weights, maps = weights_and_maps[::2], weights_and_maps[1::2]
    insist(
        len(weights) == len(maps) and not any(weight.points for weight in weights), "each map needs a constant weight"
    )
    context.require(equals(add(*weights), 0), "the weights must sum to zero")
    return -tools.combination(context, premise, list(zip(weights, maps, strict=True)))


@rule("psd", "cnd", "map", moves=True)
def centre(context: Context, premise: Fact, z: Expr) -> Expr:
    """psi(x, z) + psi(z, y) - psi(x, y) - psi(z, z) is valid for a psi that is cnd on a set with z."""
    insist(context.equal(z, swap(z)), "z must be one point")
    tools.require_evaluable(context, premise, [X, z])
    across = tools.evaluate(context, premise, X, z)
    return add(across, swap(across), -tools.evaluate(context, premise, X), -tools.evaluate(context, premise, z, z))


@rule("psd", "bernstein psd", "function")
def bernstein_gap(context: Context, function: Fact, premise: Fact, f: Expr) -> Expr:
    """g(h) - g(h - k), with h = f(x) + f(y), is valid for a Bernstein g and a valid k with k(x, x) <= 2*f(x)."""
    insist(function.context.domain == NONNEGATIVES, "the Bernstein function must be defined at 0")
    context.require(diagonal(premise.expr) <= 2 * f, "k(x, x) must be at most 2*f(x)")
    both = add(f, swap(f))
    return tools.evaluate(context, function, both) - tools.evaluate(context, function, both - premise.expr)


@rule("psd", "cm cnd", "number map ...")
def gneiting(context: Context, function: Fact, premise: Fact, order: Expr, *maps: Expr) -> Expr:
    """f(r^2/h)/h^tau is valid for a completely monotone f that is continuous at 0, a cnd h > 0, and r the
    distance between n features of x and of y, if tau >= n/2."""
    insist(function.context.domain == NONNEGATIVES, "the completely monotone function must be defined at 0")
    context.require(diagonal(premise.expr) > 0, "the diagonal of h must be positive")
    context.require(2 * order >= tools.count_of(context, maps), "the power of h must be at least half the dimension")
    context.learn(premise.expr > 0)
    return tools.evaluate(context, function, tools.squared_gap(context, maps) / premise.expr) / premise.expr**order


@rule("psd", "cnd", "map ...")
def poisson(context: Context, premise: Fact, *maps: Expr) -> Expr:
    """h/(h^2 + r^2)^((n + 1)/2) is valid for a cnd h > 0, and r the distance between n features of x and of y."""
    h = premise.expr
    context.require(diagonal(h) > 0, "the diagonal of h must be positive")
    context.learn(h > 0)
    return h / (h**2 + tools.squared_gap(context, maps)) ** ((tools.count_of(context, maps) + 1) / 2)
