"""The elementary kernels, and the operations that keep a kernel valid."""

from __future__ import annotations

from kernelalgebra.checker.facts import Fact
from kernelalgebra.checker.rules import tools
from kernelalgebra.features import nodes
from kernelalgebra.features.builder import KERNELS, Builder, NoClosedForm
from kernelalgebra.features.factoring import squares
from kernelalgebra.features.nodes import Explicit, Node, feature, total, weight
from kernelalgebra.language.tree import ONE, Expr, X, swap


@KERNELS.entries("rewrite", "continuity")
def _unchanged(b: Builder, fact: Fact, premise: Fact, other: Expr) -> Node:
    return b.fold(premise)


@KERNELS.entry
def _constant(b: Builder, fact: Fact, c: Expr) -> Node:
    return total([weight(c)])


@KERNELS.entry
def _features(b: Builder, fact: Fact, *maps: Expr) -> Node:
    return b.vectors(maps)


@KERNELS.entry
def _coordinate_features(b: Builder, fact: Fact, f: Expr) -> Node:
    return feature(f)


@KERNELS.entry
def _sum(b: Builder, fact: Fact, *terms: Fact) -> Node:
    return total(map(b.fold, terms))


@KERNELS.entry
def _product(b: Builder, fact: Fact, *factors: Fact) -> Node:
    return b.product(*map(b.fold, factors))


@KERNELS.entry
def _scale(b: Builder, fact: Fact, premise: Fact, c: Expr) -> Node:
    return b.product(weight(c), b.fold(premise))


@KERNELS.entry
def _power(b: Builder, fact: Fact, premise: Fact, n: Expr) -> Node:
    return nodes.power(b.fold(premise), n)


@KERNELS.entry
def _exp(b: Builder, fact: Fact, premise: Fact) -> Node:
    return b.exp(premise)


@KERNELS.entry
def _conjugate(b: Builder, fact: Fact, premise: Fact, f: Expr) -> Node:
    return b.product(feature(f), b.fold(premise))


@KERNELS.entry
def _input_map(b: Builder, fact: Fact, premise: Fact, g: Expr) -> Node:
    return nodes.moved(b.fold(premise), g, swap(g))


@KERNELS.entries("coordinate_sum", "coordinate_product", "anova")
def _over_coordinates(b: Builder, fact: Fact, premise: Fact, order: Expr = ONE) -> Node:
    return b.across(b.fold(premise), premise.expr, None if fact.rule == "coordinate_product" else int(order.value))


@KERNELS.entry
def _matrix(b: Builder, fact: Fact, maps: Expr, *rows: Expr) -> Node:
    return Explicit(squares(b.context, maps.args, [[b.context.form(entry) for entry in row.args] for row in rows]))


@KERNELS.entry
def _combination(b: Builder, fact: Fact, premise: Fact, *weights_and_maps: Expr) -> Node:
    if premise.context.shapes(premise.expr):
        raise NoClosedForm(fact.rule)
    return b.combination(b.fold(premise), premise, weights_and_maps[::2], weights_and_maps[1::2])


@KERNELS.entry
def _posterior(b: Builder, fact: Fact, premise: Fact, z: Expr) -> Node:
    across, corner = (tools.evaluate(b.context, premise, first, z) for first in (X, z))
    return _combination(b, fact, premise, ONE, X, b.tidy(-across / corner), z)
