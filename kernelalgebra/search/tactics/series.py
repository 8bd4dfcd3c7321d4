"""Tactics for power series in x with no negative coefficient."""

from __future__ import annotations

from contextlib import suppress

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.algebra.factoring import factored
from kernelalgebra.algebra.forms import NOTHING, Atom
from kernelalgebra.checker.facts import Fact
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import REALS, parse_domain
from kernelalgebra.language.tree import (
    ONE,
    ZERO,
    E,
    Expr,
    X,
    add,
    as_written,
    contains,
    number,
    rebuild,
    substitute,
)
from kernelalgebra.search.hyperbolic import with_hyperbolic_terms
from kernelalgebra.search.prover import Prover, in_groups, need
from kernelalgebra.search.separation import points_of
from kernelalgebra.search.tactics.products import of_powers, of_written_powers
from kernelalgebra.search.tactics.structure import from_inside
from kernelalgebra.search.trees import factored_tree, from_factors, powers_of, simplified, tree

_DOMAINS = {"asin": "[-1,1]", "tan": "(-pi/2,pi/2)", "div": "(-pi/2,pi/2)"}
_MAX_DEGREE = 40


def polynomial(prover: Prover, context: Context, goal: Expr) -> Fact:
    parts = context.form(goal).by_power(context.form(X).atoms[0]) or {0: NOTHING}
    need(all(e in range(_MAX_DEGREE) and not points_of(part) for e, part in parts.items()))
    coefficients = (factored_tree(parts.get(j, NOTHING)) for j in range(int(max(parts)) + 1))
    return prover.step(context, "series_polynomial", *coefficients)


def _composed(prover: Prover, context: Context, rule: str, argument: Expr, domain: str, inner: Expr) -> Fact:
    if inner is X:
        return prover.step(context, rule, argument)
    outer = prover.step(context.on(parse_domain(domain)), rule, argument)
    return prover.step(context, "series_compose", outer, prover.guess("series", context, inner))


def _power(prover: Prover, context: Context, base: Expr, exponent: Expr) -> Fact:
    if base is E or exponent.points:
        inner = exponent if base is E else exponent * fn.log(base)
        start = simplified(context, substitute(inner, {X: ZERO}))
        fact = prover.step(
            context,
            "exp",
            prover.guess("series", context, inner if start is ZERO else simplified(context, inner - start)),
        )
        return prover.scaled(fact, simplified(context, fn.exp(start)))
    if context.evidently(exponent >= 0):
        need(exponent is not ONE)
        return prover.step(context, "power", prover.guess("series", context, base), exponent)
    if base.op == "cos" and exponent is -ONE:
        return _composed(prover, context, "series_table", 1 / fn.cos(X), _DOMAINS["div"], base.args[0])
    start = simplified(context, substitute(base, {X: ZERO}))
    need(context.evidently(start > 0))
    fact = _composed(
        prover,
        context,
        "series_binomial",
        simplified(context, -exponent),
        "(-1,1)",
        simplified(context, 1 - base / start),
    )
    return prover.scaled(fact, simplified(context, start**exponent))


def as_written_shows(prover: Prover, context: Context, goal: Expr) -> Fact:
    op = goal.op
    if op == "limit":
        return prover.step(
            context, "series_quotient", prover.guess("series", context, simplified(context, as_written(goal) * X))
        )
    if op in ("sinh", "cosh", "asin", "tan", "apply", "besseli"):
        member = rebuild(goal, (*goal.args[:-1], X))
        return _composed(prover, context, "series_table", member, _DOMAINS.get(op, str(REALS)), goal.args[-1])
    if op == "add":
        return prover.combined("sum", in_groups(goal.args, lambda terms: prover.guess("series", context, add(*terms))))
    return of_written_powers(prover, "series", context, goal, _power)


def inside(prover: Prover, context: Context, goal: Expr) -> Fact:
    return from_inside(prover, "series", context, goal)


def by_factors(prover: Prover, context: Context, goal: Expr) -> Fact:
    """Factors with one negative power are multiplied first: 1/(1 - x^2) is such a series, unlike 1/(1 + x)."""
    need(not contains(goal, "limit"))
    coefficient, factors = factored(context.form(goal))
    moving = {factor: e for factor, e in factors.items() if points_of(factor)}
    scale = factored_tree(from_factors(coefficient, {f: e for f, e in factors.items() if f not in moving}))
    pieces = powers_of((factor, e) for factor, e in moving.items() if isinstance(factor, Atom))
    pieces += [(tree(factor), number(e)) for factor, e in moving.items() if not isinstance(factor, Atom)]
    exponents: dict[Expr, Expr] = {}
    for base, e in pieces:
        if base is not E and context.evidently(substitute(base, {X: ZERO}) < 0) and e.op == "number":
            base, scale = simplified(context, -base), -scale if e.value % 2 else scale
        exponents[base] = simplified(context, exponents[base] + e) if base in exponents else e
    merged: dict[object, tuple[Expr, Expr]] = {}
    for base, e in exponents.items():
        key = e if base is not E and not context.evidently(e >= 0) else (base, e)
        merged[key] = (simplified(context, merged[key][0] * base) if key in merged else base, e)
    need(merged)
    with suppress(Undecided):
        return of_powers(prover, "series", context, scale, list(merged.values()), _power)
    terms = simplified(context, goal)
    need(terms.op == "add" and terms is not goal)
    return as_written_shows(prover, context, terms)


def by_parity(prover: Prover, context: Context, goal: Expr) -> Fact:
    """With a*exp(t) + b*exp(-t) as (a + b)*cosh(t) + (a - b)*sinh(t)."""
    need(contains(goal, "exp", "pow") and not contains(goal, "limit", "sinh", "cosh"))
    return prover.guess("series", context, with_hyperbolic_terms(context, context.form(goal)))


def by_slope(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(not any(context.domain.blocks[0].closed) and not contains(goal, "limit", "sin", "cos", "tanh", "abs"))
    need(prover.wishes is not None or context.holds(substitute(goal, {X: ZERO}) >= 0))
    slope = derivative(goal)
    # The normal form spells the hyperbolic functions through exp, which hides them.
    slope = slope if contains(goal, "sinh", "cosh", "tan") else simplified(context, slope)
    need(slope.size < goal.size + 20)
    return prover.step(context, "series_integral", prover.guess("series", context, slope), goal)
