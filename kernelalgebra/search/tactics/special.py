"""Tactics for finite sets, integers, spheres and moment kernels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.forms import NOTHING, UNIT, Form, alone, constant, total
from kernelalgebra.checker.facts import Fact
from kernelalgebra.checker.rules import tools
from kernelalgebra.checker.rules.special import gegenbauer_polynomial
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import (
    ONE,
    ZERO,
    Expr,
    X,
    Y,
    as_written,
    contains,
    diagonal,
    equals,
    node,
    number,
    substitute,
    subterms,
)
from kernelalgebra.search.prover import Prover, first, need
from kernelalgebra.search.separation import distance_maps, part_of, points_of, select, swapped
from kernelalgebra.search.trees import (
    cancelled,
    factored_tree,
    factors_in,
    form_of,
    powers_of,
    reduced_product,
    simplified,
    tree,
)

_MAX_LAG = 8


def times_rest(prover: Prover, member: Fact, goal: Expr) -> Fact:
    """A known kernel, times the constant by which the goal differs from it."""
    context = member.context
    scale = reduced_product(context, goal / member.expr)
    need(not scale.points)
    return prover.rewritten(prover.scaled(member, scale), goal)


def by_table(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A goal that is one function of the table, or a power of one."""
    need(not contains(goal, "limit"))
    form = form_of(context, goal)
    return first(
        lambda option: times_rest(prover, prover.step(context, option[0], *option[1:]), goal), _members(context, form)
    )


def _half_diagonal(context: Context, form: Form) -> Expr:
    return simplified(context, diagonal(tree(form)) / 2)


def _members(context: Context, form: Form) -> Iterator[tuple[Any, ...]]:
    mixed = [atom for atom in form.atoms if len(points_of(atom)) == 2]
    for atom in mixed if len(mixed) <= 2 else ():
        if atom.kind == "abs" and len(form.terms) > 1:
            # min(f(x), f(y)) is half of f(x) + f(y) - abs(f(x) - f(y)).
            yield "minimum", simplified(context, diagonal(tree(form)))
        elif atom.kind == "sign" and select(atom.args[0], "x").terms and not form.generic:
            parts = [select(atom.args[0], "x")] if not select(atom.args[0], "xy").terms else []
            yield from (("delta", tree(part)) for part in parts)
            with suppress(Undecided):
                yield (
                    "delta",
                    *distance_maps(context, atom.args[0] if context.signs.of(atom.args[0]).low >= 0 else -atom.args[0]),
                )
        elif atom.kind == "gamma":
            yield "gamma_moment", _half_diagonal(context, atom.args[0])
            yield "gamma_moment", _half_diagonal(context, atom.args[0] + 1)
            for other in mixed:
                if other.kind == "gamma" and other is not atom:
                    yield (
                        "beta_moment",
                        _half_diagonal(context, atom.args[0]),
                        tree(other.args[0] - atom.args[0]),
                    )
        elif atom.kind == "log" and (inner := atom.args[0].atom) and inner.kind == "gcd":
            yield "gcd_log", tree(min(inner.args, key=lambda arg: "y" in arg.names))
    for base, exponent in powers_of(part_of(next(iter(form.terms)), "xy")) if len(form.terms) == 1 else ():
        if base.op == "gcd" and not exponent.points:
            yield "gcd_power", base.args[0], exponent
        elif not base.points and exponent.op == "abs" and context.evidently(fn.integer(exponent)):
            yield "geometric", tree(select(form_of(context, exponent.args[0]), "x")), base
        elif base.op == "noise":
            yield "noise", ONE


def by_rare_rules(prover: Prover, context: Context, goal: Expr) -> Fact:
    tactics = (_finite, _sequence, _sphere, _anova, _multiplier, _centred_sum, _shifted_gamma, _uniform_moment)
    return first(lambda tactic: prover.rewritten(tactic(prover, context, goal), goal), tactics)


def _finite(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(all(block.members for block in context.domain.blocks))
    return prover.step(context, "finite_table", goal)


def _sequence(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(not context.shapes(X) and context.evidently(fn.integer(X)))
    values = [simplified(context, substitute(goal, {X: number(lag + 1), Y: ONE})) for lag in range(_MAX_LAG + 2)]
    need(values[-1] is values[-2] is ZERO)
    while values[1:] and values[-1] is ZERO:
        values.pop()
    return prover.step(context, "sequence", X, *values)


def _sphere(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A polynomial in the cosine of the angle, by its Gegenbauer coefficients."""
    need(context.shapes(X) and not context.shapes(goal) and context.evidently(equals(fn.dot(X, X), 1)))
    inner, line, facts = context.form(fn.dot(X, Y)), context.on(tools.CLOSED_UNIT), []
    functions = [function for function, _, core in prover.readings(context, goal) if core == inner]
    cosine = line.form(X).atoms[0] if functions else inner.atoms[0]
    left = line.form(functions[0]) if functions else context.form(goal)
    while left.terms:
        parts = left.by_power(cosine)
        degree = max(parts)
        need(all(e in range(tools.MAX_ORDER) and not points_of(part) for e, part in parts.items()))
        member = line.form(gegenbauer_polynomial(alone(cosine).expr, tools.count_of(context, [X]), int(degree)))
        weight = cancelled(parts[degree] * powers.power(context, member.by_power(cosine)[degree], -UNIT))
        rest = (left - weight * member).by_power(cosine)
        lower = ((e, part) for e, part in rest.items() if e < degree and not context.is_zero(part))
        left = total(cancelled(part) * alone(cosine) ** int(e) for e, part in lower)
        facts.append(prover.scaled(prover.step(context, "gegenbauer", X, number(degree)), factored_tree(weight)))
    return prover.combined("sum", facts)


def _anova(prover: Prover, context: Context, goal: Expr) -> Fact:
    """The highest power of the first power sum gives the order."""
    form = form_of(context, goal)
    bodies = (
        term.args[0] if term.op == "sum" else term.args[0] * term.args[1]
        for term in subterms(goal)
        if term.op in ("sum", "dot") and len(term.points) == 2
    )

    def attempt(body: Expr) -> Fact:
        order = max((e for atom in context.form(fn.total(body)).atoms for e in form.by_power(atom)), default=0)
        need(order in range(2, 7))
        return times_rest(
            prover, prover.step(context, "anova", prover.guess("psd", context, body), number(order)), goal
        )

    return first(attempt, bodies)


def _multiplier(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(not context.shapes(X) and contains(goal, "div") and context.evidently(node("and", X > -1, X < 1)))
    x, outer = context.form(X).atoms[0], cancelled(context.form(goal * (X * Y - 1)))
    rows = outer.by_power(x)
    need(any(rows) and all(e in range(12) for e in rows))
    degree = max(rows)
    y = context.form(Y).atoms[0]
    corner = rows[degree].by_power(y).get(degree, NOTHING)
    need(not points_of(corner) and context.signs.of(corner).positive)
    b = rows[degree] * powers.power(context, corner, constant(Fraction(-1, 2)))
    scale = b * swapped(context, b) - outer
    need(not points_of(scale) and context.signs.of(scale).positive)
    column = (b * powers.power(context, scale, constant(Fraction(-1, 2)))).by_power(y)
    coefficients = (tree(column.get(j, NOTHING)) for j in range(int(degree) + 1))
    return prover.scaled(prover.step(context, "contractive_multiplier", X, *coefficients), tree(scale))


def _centred_sum(prover: Prover, context: Context, goal: Expr) -> Fact:
    """a*dot(x, y) - b*sum(x)*sum(y) is the inner product of x - c*sum(x), if b*dim <= a."""
    need(context.shapes(X) and not context.shapes(goal))
    inner = context.form(fn.dot(X, Y)).atom
    a = context.form(goal).by_power(inner).get(1) if inner else None
    if a is None:
        raise Undecided("not a multiple of the inner product")
    scale, size = tree(a), tools.count_of(context, [X])
    b = simplified(context, (scale * fn.dot(X, Y) - goal) / (fn.total(X) * fn.total(Y)))
    need(not b.points and not scale.points)
    centred = prover.scaled(prover.step(context, "features", X - fn.total(X) / size), scale)
    mean = prover.scaled(prover.step(context, "features", fn.total(X)), simplified(context, scale / size - b))
    return prover.step(context, "sum", centred, mean)


def _shifted_gamma(prover: Prover, context: Context, goal: Expr) -> Fact:
    """The normal form takes whole steps out of a gamma function, so read it as written, times f(x)*f(y)."""

    def attempt(call: Expr) -> Fact:
        first_argument = call.args[0] + int(call.op in ("factorial", "binomial"))
        g = simplified(context, diagonal(first_argument) / 2)
        member = (
            prover.step(context, "beta_moment", g, call.args[1])
            if call.op == "beta"
            else prover.step(context, "gamma_moment", g)
        )
        rest = reduced_product(context, goal / member.expr)
        return prover.times(member, rest)

    calls = (
        t for t in subterms(goal) if t.op in ("gamma", "factorial", "binomial", "beta") and len(t.args[0].points) == 2
    )
    return first(attempt, calls if not prover.guesses else ())


def _uniform_moment(prover: Prover, context: Context, goal: Expr) -> Fact:
    """(exp(a*s) - exp(b*s))/s with s = g(x) + g(y), times f(x)*f(y)."""
    written = as_written(goal)
    need(contains(written, "exp", "sinh", "pow") and contains(written, "div"))
    sums = (atom.args[0] for atom, e in factors_in(context, written)[1].items() if atom.kind == "base" and e == 1)

    def attempt(top: Form) -> Fact:
        need(len(top.terms) == 2 and all(atom.kind == "exp" for atom in top.atoms))
        high, low = (total(atom.args[0] * e for atom, e in monomial) for monomial, _ in top.ordered)
        g = factored_tree(select(high - low, "x") + select(high - low, "") * Fraction(1, 2))
        member = prover.step(context, "uniform_moment", g)
        rest = reduced_product(context, written / member.expr.args[2])
        return prover.times(member, rest)

    return first(attempt, sums)
