"""Power series applied to a kernel, and radial functions applied to a distance."""

from __future__ import annotations

from typing import NamedTuple

from kernelalgebra.checker.facts import Fact
from kernelalgebra.features import nodes
from kernelalgebra.features.builder import KERNELS, Builder, Table, function_of
from kernelalgebra.features.descriptions import SERIES_RULES, SPECTRAL_RULES
from kernelalgebra.features.nodes import Node, product, total, weight
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import ONE, PI, Expr, X, node, number

SERIES, RADIAL = Table(), Table()


class Operand(NamedTuple):
    """What a function is applied to: features and, for a series, the kernel that they give."""

    features: Node
    kernel: Expr = ONE


@KERNELS.entry
def _power_series(b: Builder, fact: Fact, function: Fact, premise: Fact) -> Node:
    return _applied(b, function, Operand(b.fold(premise), premise.expr))


@KERNELS.entry
def _radial_kernel(b: Builder, fact: Fact, function: Fact, *maps: Expr) -> Node:
    return _applied(b, function, Operand(b.vectors(maps)))


def _applied(b: Builder, function: Fact, operand: Operand) -> Node:
    """Whatever rule proves it, a series has its coefficients and a radial function its spectrum."""
    table, leaf = (SERIES, _series) if function.judgment == "series" else (RADIAL, _spectrum)
    return b.apply(table, function, operand) if function.rule in table else leaf(b, function, operand)


@SERIES.entries("rewrite", "sum", "product", "scale", "power")
@RADIAL.entries("rewrite", "sum", "product", "scale", "power")
def _pointwise(b: Builder, fact: Fact, operand: Operand, *_: object) -> Node:
    """These rules act on a function's values as they act on a kernel's."""
    parts = [_applied(b, premise, operand) for premise in fact.premises]
    if fact.rule == "power":
        return nodes.power(parts[0], fact.arguments[0])
    if fact.rule == "scale":
        return product(weight(fact.arguments[0]), *parts)
    return total(parts) if fact.rule == "sum" else product(*parts)


@SERIES.entries("continuity", *SERIES_RULES)
def _series(b: Builder, fact: Fact, operand: Operand, *_: object) -> Node:
    # The coefficients of asin fall too slowly for its powers to be sampled.
    if b.random and fact.expr is node("asin", X) and nodes.is_finite(operand.features):
        return product(weight(PI / 2), nodes.Hyperplanes(operand.features))
    return nodes.Series(operand.features, function_of(fact), fact.context.domain.blocks[0].high)


@SERIES.entry
def _series_polynomial(b: Builder, fact: Fact, operand: Operand, *coefficients: Expr) -> Node:
    return total(product(weight(c), nodes.power(operand.features, number(n))) for n, c in enumerate(coefficients))


@SERIES.entries("exp", "series_compose")
def _composed(b: Builder, fact: Fact, operand: Operand, *premises: Fact) -> Node:
    """A function of a polynomial is applied to that polynomial's features. Anything else is one series."""
    inner = Operand(_applied(b, premises[-1], operand), function_of(premises[-1], operand.kernel))
    if not nodes.is_finite(inner.features):
        return _series(b, fact, operand)
    return b.exp_kernel(*inner) if fact.rule == "exp" else _applied(b, premises[0], inner)


@RADIAL.entries(*SPECTRAL_RULES)
def _spectrum(b: Builder, fact: Fact, operand: Operand, *_: object) -> Node:
    return nodes.Spectrum(operand.features, function_of(fact))


@RADIAL.entry
def _bessel(b: Builder, fact: Fact, operand: Operand, n: Expr, nu: Expr) -> Node:
    """Up to its value at 0, it is the mean wave over the unit sphere with 2*nu + 2 coordinates."""
    return product(weight(1 / (2**nu * fn.gamma(nu + 1))), nodes.Waves(operand.features, ONE, 2 * nu + 2))


@RADIAL.entry
def _sinc(b: Builder, fact: Fact, operand: Operand, n: Expr) -> Node:
    return nodes.Waves(operand.features, ONE, number(3))
