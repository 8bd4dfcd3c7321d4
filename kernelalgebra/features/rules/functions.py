"""Completely monotone and Bernstein functions, as measures on the rate t in exp(-t*psi).

An entry takes a `Decay`, which gives the features of exp(-t*psi) for any t, and mixes it over the function's measure.
"""

from __future__ import annotations

from typing import NamedTuple

from kernelalgebra.checker.facts import Fact
from kernelalgebra.checker.rules.tools import times
from kernelalgebra.features import nodes
from kernelalgebra.features.builder import Builder, NoClosedForm, Table, Then, function_of
from kernelalgebra.features.laws import UNKNOWN_LAW
from kernelalgebra.features.nodes import EMPTY, Node, product, total, weight
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import HALF, ONE, PI, ZERO, Expr, equals, node

# f(psi); exp(-t*g(psi)); and the parts of g.
MONOTONE, SUBORDINATORS, JUMPS = Table(), Table(), Table()
UNIT_UNIFORM, EXPONENTIAL = node("Uniform", 0, 1), node("Gamma", 1)


class Decay(NamedTuple):
    """`floor` is the least value of psi if that is known and positive, else 0. It only steers the draws.

    A measure may also be applied to something other than an exponential, for which adding rates is not multiplying.
    """

    at: Then
    floor: Expr = ZERO
    exponential: bool = True

    def require_exponential(self, fact: Fact) -> None:
        if not self.exponential:
            raise NoClosedForm(fact.rule)

    def after(self, t: Expr) -> Decay:
        return self._replace(at=lambda s: self.at(t + s))


class Parts(NamedTuple):
    """A Bernstein function is g(0) + drift*x + the integral of 1 - exp(-t*x) against its Levy measure.

    These give features for the first two, from their coefficients, and for each jump t.
    """

    start: Then
    drift: Then
    jump: Decay


def half_line(tail: Expr = HALF) -> Expr:
    """Lebesgue measure, for an integrand that falls off in log(t) about as fast as exp(-tail*|log(t)|)."""
    return node("HalfLine", tail)


def monotone(b: Builder, f: Fact, decay: Decay) -> Node:
    if f.rule in MONOTONE:
        return b.apply(MONOTONE, f, decay)
    return b.mixture(node(UNKNOWN_LAW, function_of(f), value=f.rule), decay.at)


def subordinated(b: Builder, g: Fact, decay: Decay) -> Decay:
    """From the decay of psi, that of g(psi)."""

    def at(t: Expr) -> Node:
        if g.rule in SUBORDINATORS:
            return b.apply(SUBORDINATORS, g, decay, t)
        return b.mixture(node(UNKNOWN_LAW, fn.exp(-t * function_of(g)), value=g.rule), decay.at)

    defined = decay.floor is not ZERO or g.context.domain.blocks[0].closed[0]
    floor = b.constant_diagonal(function_of(g, decay.floor), ZERO) if defined else ZERO
    return decay._replace(at=at, floor=floor)


def split(b: Builder, g: Fact, parts: Parts) -> Node:
    return b.apply(JUMPS, g, parts)


def inverse_power(b: Builder, a: Expr, decay: Decay) -> Node:
    """psi^(-a). Where psi has a floor, the gamma law takes up that much of the decay."""
    if decay.floor is ZERO:
        return b.mixture(node("Power", a), decay.at)
    tilted = b.mixture(node("Gamma", a), lambda s: b.product(weight(fn.exp(s)), decay.at(s / decay.floor)))
    return product(weight(ONE if decay.floor is ONE else decay.floor**-a), tilted)


@MONOTONE.entries("rewrite", "continuity")
def _same_measure(b: Builder, fact: Fact, decay: Decay, premise: Fact, other: Expr) -> Node:
    return monotone(b, premise, decay)


@MONOTONE.entry
def _sum(b: Builder, fact: Fact, decay: Decay, *terms: Fact) -> Node:
    return total(monotone(b, term, decay) for term in terms)


@MONOTONE.entry
def _product(b: Builder, fact: Fact, decay: Decay, first: Fact, *rest: Fact) -> Node:
    if decay.exponential:
        return b.product(*(monotone(b, factor, decay) for factor in (first, *rest)))
    return monotone(b, first, decay._replace(at=lambda t: _product(b, fact, decay.after(t), *rest)) if rest else decay)


@MONOTONE.entries("scale")
def _scaled_measure(b: Builder, fact: Fact, decay: Decay, premise: Fact, c: Expr) -> Node:
    return b.product(weight(c), monotone(b, premise, decay))


@MONOTONE.entry
def _power(b: Builder, fact: Fact, decay: Decay, premise: Fact, n: Expr) -> Node:
    decay.require_exponential(fact)
    return nodes.power(monotone(b, premise, decay), n)


@MONOTONE.entry
def _exp(b: Builder, fact: Fact, decay: Decay, premise: Fact) -> Node:
    decay.require_exponential(fact)
    return b.exp_of(monotone(b, premise, decay), ONE, ONE)


@MONOTONE.entries("compose")
def _composed_measure(b: Builder, fact: Fact, decay: Decay, outer: Fact, inner: Fact) -> Node:
    return monotone(b, outer, subordinated(b, inner, decay))


@MONOTONE.entry
def _cm_exp(b: Builder, fact: Fact, decay: Decay, a: Expr) -> Node:
    return decay.at(a)


@MONOTONE.entry
def _cm_power(b: Builder, fact: Fact, decay: Decay, a: Expr) -> Node:
    return inverse_power(b, a, decay)


def _matern(b: Builder, nu: Expr, decay: Decay) -> Node:
    return b.mixture(node("Gamma", nu), lambda g: decay.at(1 / (4 * g)), "g")


@MONOTONE.entry
def _cm_matern(b: Builder, fact: Fact, decay: Decay, nu: Expr) -> Node:
    if b.context.holds(nu > 0):
        return product(weight(2 ** (nu - 1) * fn.gamma(nu)), _matern(b, nu, decay))
    return b.mixture(half_line(ONE), lambda g: product(weight((2 * g) ** (nu - 1) / fn.exp(g)), decay.at(1 / (4 * g))))


@MONOTONE.entry
def _cm_matern_polynomial(b: Builder, fact: Fact, decay: Decay, order: Expr) -> Node:
    return _matern(b, b.tidy(order + HALF), decay)


@MONOTONE.entry
def _cm_erfc(b: Builder, fact: Fact, decay: Decay) -> Node:
    return b.mixture(node("Uniform", 0, PI / 2), lambda u: decay.at(1 / fn.sin(u) ** 2), "u")


@MONOTONE.entry
def _cm_erf(b: Builder, fact: Fact, decay: Decay) -> Node:
    return product(weight(2 / fn.sqrt(PI)), b.mixture(UNIT_UNIFORM, lambda u: decay.at(u**2), "u"))


@MONOTONE.entry
def _cm_atan(b: Builder, fact: Fact, decay: Decay) -> Node:
    return b.mixture(UNIT_UNIFORM, lambda u: b.mixture(EXPONENTIAL, lambda g: decay.at(g * u**2), "g"), "u")


@MONOTONE.entry
def _cm_tanh(b: Builder, fact: Fact, decay: Decay) -> Node:
    def pole(j: Expr) -> Node:
        rate = ((j - HALF) * PI) ** 2
        return product(weight(2 / rate), b.mixture(EXPONENTIAL, lambda g: decay.at(g / rate), "g"))

    return b.mixture(node("Counting"), pole, "j")


@MONOTONE.entry
def _cm_quotient(b: Builder, fact: Fact, decay: Decay, g: Fact) -> Node:
    def jump(t: Expr) -> Node:
        return product(weight(t), b.mixture(UNIT_UNIFORM, lambda u: decay.at(t * u), "u"))

    def start(c: Expr) -> Node:
        return product(weight(c), inverse_power(b, ONE, decay))

    return split(b, g, Parts(start, lambda c: product(weight(c), decay.at(ZERO)), Decay(jump, exponential=False)))


@SUBORDINATORS.entries("rewrite", "continuity")
def _same_time(b: Builder, fact: Fact, decay: Decay, t: Expr, premise: Fact, other: Expr) -> Node:
    return subordinated(b, premise, decay).at(t)


@SUBORDINATORS.entries("sum")
def _added_times(b: Builder, fact: Fact, decay: Decay, t: Expr, *terms: Fact) -> Node:
    decay.require_exponential(fact)
    return b.product(*(subordinated(b, term, decay).at(t) for term in terms))


@SUBORDINATORS.entries("scale")
def _scaled_time(b: Builder, fact: Fact, decay: Decay, t: Expr, premise: Fact, c: Expr) -> Node:
    return subordinated(b, premise, decay).at(times(c, t))


@SUBORDINATORS.entries("compose")
def _composed_time(b: Builder, fact: Fact, decay: Decay, t: Expr, outer: Fact, inner: Fact) -> Node:
    return subordinated(b, outer, subordinated(b, inner, decay)).at(t)


@SUBORDINATORS.entries("bernstein_affine")
def _affine_time(b: Builder, fact: Fact, decay: Decay, t: Expr, start: Expr, slope: Expr) -> Node:
    return b.product(weight(fn.exp(-times(start, t))), decay.at(ZERO if slope is ZERO else times(slope, t)))


@SUBORDINATORS.entries("bernstein_power")
def _stable_time(b: Builder, fact: Fact, decay: Decay, t: Expr, a: Expr) -> Node:
    if a is ONE:
        return decay.at(t)
    scale, lost = b.tidy(t ** (1 / a)) if a is not ZERO else ZERO, ONE
    if not b.context.holds(a > 0):
        scale, lost = fn.where(a > 0, scale, 0), fn.where(a > 0, 1, fn.exp(-t))
    return product(weight(lost), b.mixture(node("Stable", a), lambda s: decay.at(times(scale, s)), "s"))


@SUBORDINATORS.entries("bernstein_log")
def _gamma_time(b: Builder, fact: Fact, decay: Decay, t: Expr) -> Node:
    shifted = Decay(lambda s: b.product(weight(fn.exp(-s)), decay.at(s)), b.tidy(1 + decay.floor))
    return inverse_power(b, t, shifted)


@SUBORDINATORS.entries("bernstein_complement")
def _poisson_time(b: Builder, fact: Fact, decay: Decay, t: Expr, f: Fact) -> Node:
    decay.require_exponential(fact)
    start = function_of(f, ZERO)
    jumps = b.exp_of(monotone(b, f, decay), t, b.constant_diagonal(start, ONE))
    return b.product(weight(fn.exp(-times(t, start))), jumps)


@JUMPS.entries("rewrite", "continuity", "sum")
def _added_parts(b: Builder, fact: Fact, parts: Parts, *_: object) -> Node:
    return total(split(b, premise, parts) for premise in fact.premises)


@JUMPS.entries("scale")
def _scaled_parts(b: Builder, fact: Fact, parts: Parts, premise: Fact, c: Expr) -> Node:
    return product(weight(c), split(b, premise, parts))


@JUMPS.entries("compose")
def _composed_parts(b: Builder, fact: Fact, parts: Parts, outer: Fact, inner: Fact) -> Node:
    """A jump t of the outer function is a time for the inner one, which must start from 0."""
    if not (inner.context.domain.blocks[0].closed[0] and b.context.holds(equals(function_of(inner, ZERO), 0))):
        raise NoClosedForm(fact.rule)
    jump = subordinated(b, inner, parts.jump)
    return split(b, outer, Parts(parts.start, lambda c: product(weight(c), split(b, inner, parts)), jump))


@JUMPS.entries("bernstein_affine")
def _affine_parts(b: Builder, fact: Fact, parts: Parts, start: Expr, slope: Expr) -> Node:
    return total([parts.start(start), parts.drift(slope)])


def at_ends(b: Builder, a: Expr, end: int, features: Node) -> Node:
    """An atom that a measure has only when a parameter is at the end of its range."""
    if b.context.holds(node("!=", a, end)):
        return EMPTY
    return product(weight(ONE if b.context.holds(equals(a, end)) else equals(a, end)), features)


def power_jumps(b: Builder, a: Expr, jump: Then) -> Node:
    """Over the Levy measure of x^a, which has no mass at a = 0 or 1."""
    if a in (ZERO, ONE):
        return EMPTY
    size = a * (1 - a) / fn.gamma(2 - a)
    return b.mixture(half_line(fn.minimum(a, 1 - a)), lambda t: b.product(weight(size * t ** (-1 - a)), jump(t)))


@JUMPS.entries("bernstein_power")
def _power_parts(b: Builder, fact: Fact, parts: Parts, a: Expr) -> Node:
    return total(
        [at_ends(b, a, 0, parts.start(ONE)), at_ends(b, a, 1, parts.drift(ONE)), power_jumps(b, a, parts.jump.at)]
    )


@JUMPS.entries("bernstein_log")
def _log_parts(b: Builder, fact: Fact, parts: Parts) -> Node:
    return b.mixture(EXPONENTIAL, lambda t: product(weight(1 / t), parts.jump.at(t)))


@JUMPS.entries("bernstein_complement")
def _complement_parts(b: Builder, fact: Fact, parts: Parts, f: Fact) -> Node:
    return monotone(b, f, parts.jump)
