"""Power series applied to a kernel, and radial functions applied to a distance."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from kernelalgebra.checker.facts import Fact
from kernelalgebra.checker.rules.tools import times
from kernelalgebra.features import nodes
from kernelalgebra.features.builder import KERNELS, Builder, Table, function_of
from kernelalgebra.features.descriptions import SERIES_RULES, SPECTRAL_RULES
from kernelalgebra.features.nodes import Node, product, total, weight
from kernelalgebra.features.rules.functions import UNIT_UNIFORM
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import HALF, ONE, PI, ZERO, Expr, X, node, number

SERIES, RADIAL = Table(), Table()


class Operand(NamedTuple):
    """What a function is applied to: features and, for a series, the kernel that they give.

    A series is taken at scale*kernel. The scale is kept apart because it may hold a mixture's variable.
    """

    features: Node
    kernel: Expr = ONE
    scale: Expr = ONE

    @property
    def scaled(self) -> Node:
        return self.features if self.scale is ONE else product(weight(self.scale), self.features)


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
    if b.random and nodes.is_finite(operand.features) and (integral := _as_integral(b, fact, operand)):
        return integral
    return nodes.Series(operand.scaled, function_of(fact), fact.context.domain.blocks[0].high)


def _as_integral(b: Builder, fact: Fact, operand: Operand) -> Node | None:
    """Coefficients that fall only like a power of the degree are too slow for the degree to be sampled."""
    arcsine = product(weight(PI / 2), nodes.Hyperplanes(operand.features, operand.scale))
    if fact.expr is node("asin", X):
        return arcsine
    if fact.rule == "continuity":
        return _applied(b, fact.premises[0], operand)
    if fact.rule == "series_binomial":
        return b.mixture(node("Power", fact.arguments[0]), partial(_damped_exp, b, operand))
    if fact.rule != "series_integral":
        return None
    slope, start = fact.premises[0], weight(b.tidy(function_of(fact, ZERO)))
    if fact.context.equal(slope.expr, (1 - X**2) ** -HALF):
        return total([start, arcsine])
    # f(k) is f(0) plus k times the mean of f'(u*k).
    mean = b.mixture(UNIT_UNIFORM, lambda u: _applied(b, slope, operand._replace(scale=times(u, operand.scale))), "u")
    return total([start, b.product(operand.scaled, mean)])


def _damped_exp(b: Builder, operand: Operand, t: Expr) -> Node:
    """exp(-t*(1 - k)), of which (1 - k)^(-a) is a mixture."""
    growing = b.exp_kernel(operand.features, operand.kernel, times(t, operand.scale))
    return b.product(nodes.feature(fn.exp(-t / 2)), growing)


@SERIES.entry
def _series_polynomial(b: Builder, fact: Fact, operand: Operand, *coefficients: Expr) -> Node:
    return total(product(weight(c), nodes.power(operand.scaled, number(n))) for n, c in enumerate(coefficients))


@SERIES.entries("exp", "series_compose")
def _composed(b: Builder, fact: Fact, operand: Operand, *premises: Fact) -> Node:
    """A function of a polynomial is applied to that polynomial's features. Anything else is one series."""
    polynomial = premises[-1]
    inner = Operand(_applied(b, polynomial, operand._replace(scale=ONE)), function_of(polynomial, operand.kernel))
    if not nodes.is_finite(inner.features):
        return _series(b, fact, operand)
    if operand.scale is not ONE:
        # The scale comes out of a single power, but not out of a sum of them.
        powers = fact.context.form(polynomial.expr).by_power(fact.context.form(X).atoms[0])
        if len(powers) != 1:
            return _series(b, fact, operand)
        inner = inner._replace(scale=operand.scale ** number(*powers))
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
