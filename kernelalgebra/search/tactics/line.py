"""Tactics for kernels on an interval."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.algebra.factoring import factored
from kernelalgebra.algebra.forms import UNIT, Form
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import parse_domain
from kernelalgebra.language.tree import HALF, ZERO, Expr, X, Y, as_written, contains, substitute, subterms, swap
from kernelalgebra.search.prover import Prover, first, need
from kernelalgebra.search.separation import points_of, select, swapped
from kernelalgebra.search.trees import cancelled, factored_tree, from_factors, reduced_product, simplified, tree

_MAX_TERMS = 40


def by_branch(prover: Prover, context: Context, goal: Expr) -> Fact:
    """From the formula that holds where x < y."""
    need(prover.rules & {"markov", "double_integral"} and not context.shapes(goal) and not contains(goal, "limit"))
    block = tools.interval_of(context)
    whole, ordered = context.form(goal), context.given(X < Y)
    form = cancelled(ordered.form(goal))
    need(not any(atom.kind in ("abs", "sign", "where") and len(points_of(atom)) == 2 for atom in form.nested_atoms()))
    need(len(form.terms) <= _MAX_TERMS and prover.guesses <= 4)
    kinked = contains(goal, "abs", "norm", "min", "max", "where") and form != cancelled(whole)
    branch = tree(form)
    if kinked:
        with suppress(Undecided):
            return prover.rewritten(_markov(prover, context, form), goal)

    def integrated(start: Expr) -> Fact:
        # The values at the start, as a function of the other point.
        upper = start is block.high
        edge = simplified(
            context, swap(substitute(branch, {X: start})) if not upper else substitute(branch, {Y: start})
        )
        corner = simplified(context, substitute(edge, {X: start}))
        if edge is not ZERO:
            need(kinked and context.evidently(corner > 0) and not contains(branch, "sin", "cos"))
            rest = simplified(context, branch - edge * swap(edge) / corner)
            remainder = prover.guess("psd", context, fn.where(X <= Y, rest, swap(rest)))
            return prover.step(
                context,
                "sum",
                prover.scaled(prover.step(context, "features", edge), simplified(context, 1 / corner)),
                remainder,
            )
        mixed = simplified(context, derivative(derivative(branch, X), Y))
        need(kinked or not prover.guesses)
        inner = mixed if context.equal(mixed, swap(mixed)) else fn.where(X <= Y, mixed, swap(mixed))
        return prover.step(
            context, "double_integral", prover.guess("psd", context, admitted(context, inner)), start, branch
        )

    ends = [
        end for end, closed in zip((block.low, block.high), block.closed, strict=True) if closed and end is not None
    ]
    with suppress(Undecided):
        return first(
            lambda start: prover.rewritten(integrated(start), goal), ends or ([] if block.low is not None else [ZERO])
        )
    if kinked and block.low is not None and not block.closed[0]:
        with suppress(Undecided):
            return _from_closure(prover, context, goal)
    need(kinked and block.low is not None and block.high is not None)
    profile = simplified(context, substitute(branch, {X: ZERO, Y: X}))
    periods = _periods(context, profile)
    return first(lambda period: prover.step(context, "periodic_polynomial", period, profile), periods)


def _periods(context: Context, profile: Expr) -> Iterator[Expr]:
    """A polynomial with f(L - t) = f(t) has L = -2*c[n - 1]/(n*c[n])."""
    parts = context.form(profile).by_power(context.form(X).atoms[0])
    degree = max(parts, default=0)
    if degree - 1 in parts and degree > 1:
        yield simplified(context, -2 * tree(parts[degree - 1]) / (degree * tree(parts[degree])))


def _from_closure(prover: Prover, context: Context, goal: Expr) -> Fact:
    closed = context.on(parse_domain("[" + str(context.domain)[1:]))
    return prover.step(context, "input_map", prover.guess("psd", closed, admitted(closed, goal)), X)


def _markov(prover: Prover, context: Context, form: Form) -> Fact:
    coefficient, factors = factored(form)
    need(coefficient and all(len(points_of(factor)) < 2 for factor in factors))
    u = from_factors(coefficient, {factor: e for factor, e in factors.items() if "y" not in factor.names})
    v = swapped(context, from_factors(1, {factor: e for factor, e in factors.items() if "y" in factor.names}))
    inside = context.on(context.domain.interior())

    def attempt(side: int) -> Fact:
        return prover.step(context, "markov", factored_tree(u * side), factored_tree(v * side))

    with suppress(Undecided):
        return first(attempt, [side for side in (1, -1) if not inside.signs.of(v * side).negative])
    # Where v changes sign, the ratio may still be monotone.
    ratio = factored_tree(cancelled(u * powers.power(context, v, -UNIT)))
    return prover.step(context, "conjugate", prover.step(context, "minimum", ratio), factored_tree(v))


def by_divided_difference(prover: Prover, context: Context, goal: Expr) -> Fact:
    """Loewner's and Kwong's kernels of a power or a logarithm, times what is left."""
    written = as_written(goal)
    need(contains(written, "div") or contains(written, "pow"))

    def candidates() -> Iterator[tuple[str, tuple[Expr, ...], Expr]]:
        for term in subterms(written):
            if (
                term.points == {"x"}
                and term.op in ("pow", "sqrt", "log")
                and not (term.op == "pow" and term.args[1].points)
            ):
                g, h = term.args[0], swap(term.args[0])
                order = term.args[1] if term.op == "pow" else HALF
                if term.op == "log" and goal.op == "limit":
                    yield "loewner_log", (g,), (term - swap(term)) / (g - h)
                elif goal.op == "limit":
                    yield "loewner_power", (g, order), (term - swap(term)) / (g - h)
                    yield "loewner_power", (g, -order), (g**-order - h**-order) / (g - h)
                    yield "loewner_power", (term, 1 / order), (g - h) / (term - swap(term))
                elif term.op != "log":
                    yield "kwong", (g, order), (term + swap(term)) / (g + h)
                    yield "kwong", (term, 1 / order), (g + h) / (term + swap(term))

    def attempt(option: tuple[str, tuple[Expr, ...], Expr]) -> Fact:
        rule, arguments, member = option
        rest = reduced_product(context, written / member)
        need(
            sum(len(term.points) == 2 for term in subterms(rest))
            < sum(len(term.points) == 2 for term in subterms(written))
        )
        fact = prover.step(context, rule, *(simplified(context, argument) for argument in arguments))
        return prover.rewritten(prover.times(fact, admitted(context, rest)), goal)

    with suppress(Undecided):
        return first(attempt, candidates())
    # The divided difference of a sum is the sum of the divided differences.
    need(goal.op == "limit" and not context.shapes(X))
    top = context.form(written * (X - Y))
    top = cancelled(top)
    parts = [tree(Form({m: c})) for m, c in select(top, "x").ordered]
    need(len(parts) > 1 and not select(top, "xy").terms)
    return prover.combined(
        "sum", [prover.guess("psd", context, admitted(context, (f - swap(f)) / (X - Y))) for f in parts]
    )
