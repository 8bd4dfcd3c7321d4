"""Kernels on finite sets, integers and spheres, and moment kernels."""

from __future__ import annotations

from kernelalgebra.checker.facts import Fact
from kernelalgebra.checker.rules.special import finite_points
from kernelalgebra.features import nodes
from kernelalgebra.features.builder import KERNELS, Builder
from kernelalgebra.features.factoring import squares
from kernelalgebra.features.nodes import Node, feature, product, weight
from kernelalgebra.features.rules.functions import UNIT_UNIFORM, half_line
from kernelalgebra.features.rules.line import circle
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import ONE, PI, Expr, X, Y, add, all_of, equals, node, substitute

_ANGLE = node("Uniform", -PI, PI)


@KERNELS.entry
def _delta(b: Builder, fact: Fact, g: Expr) -> Node:
    return nodes.Delta(nodes.whole(g) if b.context.shapes(g) else g)


@KERNELS.entry
def _finite_table(b: Builder, fact: Fact, kernel: Expr) -> Node:
    points = finite_points(b.context)
    table = [[b.context.form(substitute(kernel, {X: p, Y: q})) for q in points] for p in points]
    return nodes.Explicit(squares(b.context, list(map(is_at, points)), table))


def is_at(point: Expr) -> Expr:
    if point.op != "list":
        return equals(X, point)
    return all_of(equals(node("index", X, value=place), value) for place, value in enumerate(point.args))


@KERNELS.entries("gcd_power", "gcd_log")
def _divisors(b: Builder, fact: Fact, g: Expr, a: Expr = ONE) -> Node:
    law, diagonal = (node("Jordan", a), g**a) if fact.rule == "gcd_power" else (node("Mangoldt"), fn.log(g))
    return b.mixture(
        law, lambda j: feature(fn.integer(g / j)), "j", lambda j: diagonal * fn.minimum(fn.maximum(g - j, 0), 1)
    )


@KERNELS.entry
def _sequence(b: Builder, fact: Fact, g: Expr, first: Expr, *others: Expr) -> Node:
    def at(t: Expr) -> Node:
        return circle(t * g, add(first, *(2 * c * fn.cos(j * t) for j, c in enumerate(others, 1))))

    return b.mixture(_ANGLE, at)


@KERNELS.entry
def _geometric(b: Builder, fact: Fact, g: Expr, ratio: Expr) -> Node:
    def at(t: Expr) -> Node:
        return circle(g * fn.where(ratio > -1, 2 * node("atan", (1 - ratio) / (1 + ratio) * fn.tan(t / 2)), PI))

    return b.mixture(_ANGLE, at)


@KERNELS.entry
def _gegenbauer(b: Builder, fact: Fact, g: Expr, degree: Expr) -> Node:
    return nodes.Harmonics(nodes.whole(g), int(degree.value))


@KERNELS.entry
def _gamma_moment(b: Builder, fact: Fact, g: Expr) -> Node:
    return b.mixture(half_line(), lambda t: product(weight(1 / t), feature(fn.exp(g * fn.log(t) - t / 2))))


@KERNELS.entry
def _uniform_moment(b: Builder, fact: Fact, g: Expr) -> Node:
    return b.mixture(UNIT_UNIFORM, lambda t: feature(fn.exp(t * g)))


@KERNELS.entry
def _beta_moment(b: Builder, fact: Fact, g: Expr, c: Expr) -> Node:
    def at(t: Expr) -> Node:
        # This is 1 - exp(-t), in a form that keeps its digits near 0.
        complement = 2 * fn.tanh(t / 2) / (1 + fn.tanh(t / 2))
        return product(weight(complement ** (c - 1)), feature(fn.exp(-t * g)))

    return b.mixture(half_line(fn.minimum(c, 1)), at)
