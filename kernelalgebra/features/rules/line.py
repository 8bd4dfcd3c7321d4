"""Kernels that rest on the order of the real line."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.checker.facts import Fact
from kernelalgebra.checker.rules.tools import times
from kernelalgebra.features import nodes
from kernelalgebra.features.builder import KERNELS, Builder, NoClosedForm, Then
from kernelalgebra.features.nodes import Explicit, Node, Term, feature, product, total, weight
from kernelalgebra.features.rules.functions import at_ends, half_line
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import REALS
from kernelalgebra.language.tree import (
    ONE,
    PI,
    ZERO,
    Expr,
    X,
    Y,
    add,
    diagonal,
    differs,
    node,
    number,
    substitute,
    subterms,
)
from kernelalgebra.search.trees import tree


def _up_to(b: Builder, end: Expr | None, body: Then) -> Node:
    return b.mixture(half_line() if end is None else node("Interval", 0, end), body)


@KERNELS.entry
def _minimum(b: Builder, fact: Fact, f: Expr) -> Node:
    signs = b.context.signs
    highest = max((signs.of_tree(f, at) & signs.of(b.context.form(f, at))).high for at in b.context.positions(f))
    return _up_to(b, None if highest == math.inf else number(Fraction(highest)), lambda t: feature(t <= f))


@KERNELS.entry
def _markov(b: Builder, fact: Fact, u: Expr, v: Expr) -> Node:
    """Numerical factors are taken out of u and v, so that t is on the scale of x."""
    (left, u), (right, v) = _without_content(b, u), _without_content(b, v)
    return product(weight(number(left * right)), _up_to(b, None, lambda t: feature(times(v, times(t, v) <= u))))


def _without_content(b: Builder, f: Expr) -> tuple[Fraction, Expr]:
    content = abs(Fraction(b.context.form(f).content))
    return content, f if content == 1 else b.tidy(f / content)


@KERNELS.entry
def _double_integral(b: Builder, fact: Fact, premise: Fact, start: Expr, branch: Expr) -> Node:
    kink = b.tidy(diagonal(derivative(branch, X) - derivative(branch, Y)))
    block = b.context.domain.blocks[0]

    def beyond(end: Expr | None, side: int) -> Node:
        def step(t: Expr) -> Node:
            place = b.tidy(start + side * t)
            return product(weight(substitute(kink, {X: place})), feature(place <= X if side > 0 else place >= X))

        return nodes.EMPTY if end is start else _up_to(b, None if end is None else b.tidy(side * (end - start)), step)

    return total([_integrated(b, b.fold(premise), start), beyond(block.high, 1), beyond(block.low, -1)])


def _integrated(b: Builder, inner: Node, start: Expr, factor: Term = Term(ONE, ONE)) -> Node:  # noqa: B008
    """Each feature, times a factor, integrated from `start` to x."""
    match inner:
        case Explicit(terms):
            pairs = ((times(factor.weight, w), times(factor.feature, f)) for w, f in terms)
            return Explicit(tuple(Term(w, _integral(b, f, start)) for w, f in pairs))
        case nodes.Sum(parts):
            return total(_integrated(b, part, start, factor) for part in parts)
        case nodes.Mixture():
            return replace(inner, inner=_integrated(b, inner.inner, start, factor), rest=None)
        case nodes.Product((first, second)) if term := nodes.lone_term(first):
            return _integrated(b, second, start, Term(*map(times, factor, term)))
    raise NoClosedForm("double_integral")


def _integral(b: Builder, f: Expr, start: Expr) -> Expr:
    """Of a polynomial in x that may change once, where x passes a constant."""
    step = next((term for term in subterms(f) if term.op in ("<=", ">=") and term.points), None)
    if step is None:
        return _polynomial_integral(b, f, start)
    line = _by_power(b, step.args[1] - step.args[0])
    if line.keys() - {0} != {1} or any(c.points for c in line.values()) or not b.context.holds(differs(line[1], 0)):
        raise NoClosedForm("double_integral")
    place = b.tidy(-line.get(0, ZERO) / line[1])
    before, after = (substitute(f, {step: value}) for value in (ZERO, ONE))
    change = times(step, _polynomial_integral(b, after - before, place))
    # A mixture's variable is positive, so its step has not been passed at 0.
    at_start = ZERO if start is ZERO and step is (place <= X) and place.value in b.taken else change
    parts = [_polynomial_integral(b, before, start), change, -substitute(at_start, {X: start})]
    return add(*(part for part in parts if part is not ZERO))


def _polynomial_integral(b: Builder, f: Expr, start: Expr) -> Expr:
    powers = _by_power(b, f)
    if any(e < 0 or e % 1 or c.points for e, c in powers.items()):
        raise NoClosedForm("double_integral")
    return b.tidy(add(*(c * (X ** (e + 1) - start ** (e + 1)) / (e + 1) for e, c in powers.items())))


def _by_power(b: Builder, f: Expr) -> dict[int | Fraction, Expr]:
    line = b.context.on(REALS)
    return {e: tree(c) for e, c in line.form(f).by_power(line.form(X).atoms[0]).items()}


@KERNELS.entry
def _loewner_power(b: Builder, fact: Fact, g: Expr, a: Expr) -> Node:
    def at(t: Expr) -> Node:
        return product(weight(fn.sin(PI * a) / PI * t**a), feature(1 / (t + g)))

    return total([at_ends(b, a, 1, weight(ONE)), b.mixture(half_line(fn.minimum(1, 1 - a)), at)])


@KERNELS.entry
def _loewner_log(b: Builder, fact: Fact, g: Expr) -> Node:
    return b.mixture(half_line(), lambda t: feature(1 / (t + g)))


@KERNELS.entry
def _kwong(b: Builder, fact: Fact, g: Expr, a: Expr) -> Node:
    def at(t: Expr) -> Node:
        size = fn.sin(PI * (1 - fn.absolute(a)) / 2) / PI * t ** ((a - 1) / 2)
        return Explicit((Term(size, g / (t + g**2)), Term(size * t, 1 / (t + g**2))))

    ends = [at_ends(b, a, 1, weight(ONE)), at_ends(b, a, -1, feature(1 / g))]
    return total([*ends, b.mixture(half_line((1 - fn.absolute(a)) / 2), at)])


def circle(angle: Expr, size: Expr = ONE) -> Node:
    return Explicit((Term(size, fn.cos(angle)), Term(size, fn.sin(angle))))


@KERNELS.entry
def _periodic_polynomial(b: Builder, fact: Fact, period: Expr, f: Expr) -> Node:
    """Integrating by parts gives the cosine coefficient of harmonic j as a sum of c/j^(e + 1), over odd e."""
    powers = _by_power(b, f)
    mean = b.tidy(add(*(c * period**e / (e + 1) for e, c in powers.items())))
    odd = {
        int(e): b.tidy(c * period**e * (4 * math.factorial(int(e)) * (-1) ** ((e + 1) // 2)) / (2 * PI) ** (e + 1))
        for e, c in powers.items()
        if e % 2
    }

    def harmonic(j: Expr) -> Node:
        return circle(2 * PI * j * X / period, add(*(c / j ** (e + 1) for e, c in odd.items())))

    def rest(j: Expr) -> Expr:
        return add(*(fn.absolute(c) / (e * j**e) for e, c in odd.items()))

    return total([weight(mean), b.mixture(node("Counting"), harmonic, "j", rest)])
