"""Distances along a circle, a sphere and hyperbolic space."""

from __future__ import annotations

from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import Fact, insist, rule
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import PI, ZERO, Expr, X, add, diagonal, equals, node, swap


@rule("cnd", arguments="map number")
def arc_length(context: Context, g: Expr, length: Expr) -> Expr:
    """min(r, L - r), the distance round a circle of length L, is cnd for r = abs(g(x) - g(y)) <= L."""
    gap = fn.absolute(g - swap(g))
    context.require(gap <= length, "the points must be at most one turn apart")
    return fn.minimum(gap, length - gap)


@rule("cnd", "cnd")
def hyperbolic(context: Context, premise: Fact) -> Expr:
    """asinh(sqrt((c - 1)/2)), with c = psi(x, y)/sqrt(psi(x, x)*psi(y, y)), is cnd for a cnd psi > 0. It is half the
    distance in hyperbolic space."""
    size = diagonal(premise.expr)
    context.require(size > 0, "the diagonal must be positive")
    return node("asinh", fn.sqrt((premise.expr / fn.sqrt(size * swap(size)) - 1) / 2))


@rule("psd", "radial", "number map ...")
def great_circle_radial(context: Context, function: Fact, reach: Expr, *maps: Expr) -> Expr:
    """f(t/c), with t the angle between unit vectors of at most four coordinates, is valid for 0 < c <= pi and an f
    that is valid in dimension 3 and vanishes from 1 on. With two coordinates, dimension 1 is enough."""
    count, cosine = tools.count_of(context, maps), add(*(fn.dot(g, swap(g)) for g in maps))
    context.require(count <= 4, "the sphere must have at most four coordinates")
    needed = 1 if context.holds(count <= 2) else 3
    context.require(function.dimension >= needed, "the function must be valid in enough dimensions")
    context.require(equals(diagonal(cosine), 1), "the maps must land on the unit sphere")
    context.require(node("and", reach > 0, reach <= PI), "the reach must be above 0 and at most pi")
    insist(function.context.given(X > 1).equal(function.expr, ZERO), "the function must vanish beyond 1")
    return tools.evaluate(context, function, node("acos", cosine) / reach)
