"""Tactics that read a kernel as differences of another one: centring, increments and conditioning."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.forms import UNIT, Form
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import NONNEGATIVES, REALS, parse_domain
from kernelalgebra.language.tree import (
    ONE,
    ZERO,
    Expr,
    X,
    Y,
    add,
    contains,
    diagonal,
    number,
    rebuild,
    substitute,
    swap,
)
from kernelalgebra.search.prover import Prover, first, need
from kernelalgebra.search.separation import part_of, points_of, select
from kernelalgebra.search.tactics.anchoring import anchors
from kernelalgebra.search.tactics.structure import product_of
from kernelalgebra.search.trees import cancelled, factored_tree, form_of, point_at, power_factors, simplified, tree


def _whole_space(context: Context) -> Context:
    size = context.domain.dimension
    return context.on(parse_domain("R" if size == 1 else f"R^{size or 'd'}"))


def _plus_rest(prover: Prover, context: Context, fact: Fact, goal: Expr) -> Fact:
    rest = cancelled(form_of(context, goal) - form_of(context, fact.expr))
    if not context.is_zero(rest):
        need(len(select(rest, "xy").terms) < len(select(form_of(context, goal), "xy").terms))
        fact = prover.step(context, "sum", fact, prover.guess("psd", context, tree(rest)))
    return prover.rewritten(fact, goal)


def by_increments(prover: Prover, context: Context, goal: Expr) -> Fact:
    prover.allows("centre")
    need(not contains(goal, "limit", "noise") and not context.shapes(goal) and prover.guesses <= 1)
    form = context.form(goal)
    joint = Form({m: c for m, c in form.terms.items() if part_of(m, "xy")})
    need(joint.terms and len(form.terms) > 1)
    spaces = list(dict.fromkeys([context, _whole_space(context)]))
    if not context.shapes(X) and context.evidently(X > 0):
        spaces.insert(1, context.on(NONNEGATIVES))

    def centred(option: tuple[Expr, Context, Form]) -> Fact:
        z, space, part = option
        need(all(map(context.evidently, space.domain.conditions(z))))
        psi = prover.guess("cnd", space, admitted(space, (factored_tree if contains(goal, "log") else tree)(-part)))
        return _plus_rest(prover, context, prover.step(context, "centre", psi, z), goal)

    parts = list(dict.fromkeys([select(form, "xy"), joint]))
    with suppress(Undecided):
        return first(
            centred, ((z, space, part) for z in anchors(context, goal) for part in parts for space in spaces[:2])
        )

    def combined(option: tuple[Form, str, list[Expr]]) -> Fact:
        part, judgment, weights_and_maps = option
        base = tree(part if judgment == "psd" else -part)
        pairs = list(zip(weights_and_maps[::2], weights_and_maps[1::2], strict=True))
        guess = context.form(add(*(c * d * substitute(base, {X: g, Y: swap(h)}) for c, g in pairs for d, h in pairs)))
        lead = next(iter(part.terms))
        need(lead in guess.terms)
        share = joint.terms[lead] / Fraction(guess.terms[lead]) * (1 if judgment == "psd" else -1)
        left = select(form - guess * (share if judgment == "psd" else -share), "xy")
        need(share > 0 and len(left.terms) <= len(select(form, "xy").terms) - 2)
        premise = prover.guess(judgment, spaces[-1], admitted(spaces[-1], base))
        fact = prover.step(context, "combination" if judgment == "psd" else "increments", premise, *weights_and_maps)
        return _plus_rest(prover, context, prover.scaled(fact, number(share)), goal)

    return first(combined, _patterns(context, joint))


def _patterns(context: Context, joint: Form) -> Iterator[tuple[Form, str, list[Expr]]]:
    """A part that depends on x - y, whether it is to be valid or cnd, and the weights and maps to combine it by."""
    shifted = {X: X + 1, Y: Y + 1}
    steady = Form(
        {m: c for m, c in joint.terms.items() if context.form(substitute(tree(Form({m: c})), shifted)) == Form({m: c})}
    )
    if not steady.terms or len(joint.terms) < 2:
        return
    if steady != joint:
        for judgment, pattern in (("psd", [ONE, X, ONE, -X]), ("psd", [ONE, X, -ONE, -X]), ("cnd", [ONE, X, -ONE, -X])):
            yield steady, judgment, pattern
        yield steady, "cnd", [ONE, X, ONE, -X, number(-2), point_at(context, ZERO)]
    gaps = [atom.args[0] for atom in steady.nested_atoms() if atom.kind == "abs" and len(points_of(atom)) == 2]
    central = Form(
        {
            m: c
            for m, c in steady.terms.items()
            if not any(select(arg, "").terms for a in Form({m: 1}).nested_atoms() if a.kind == "abs" for arg in a.args)
        }
    )
    for gap in gaps if central.terms and not context.shapes(X) else ():
        if select(gap, "").terms:
            step = tree(
                select(gap, "")
                * powers.power(context, select(gap, "x").by_power(context.form(X).atoms[0]).get(1, UNIT), -UNIT),
            )
            for judgment in ("cnd", "psd"):
                yield central, judgment, [ONE, X + step, -ONE, X]


def by_combination(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A weighted sum of one declared kernel at g(x) and h(y), over all pairs from a set of maps."""
    prover.allows("combination")
    need(goal.op == "add")
    weights: dict[tuple[Expr, Expr], Expr] = {}
    calls = set()
    for term in goal.args:
        factors = factors_of(term)
        found = [base for base, e in factors if base.op == "apply" and len(base.args) == 2 and e is ONE]
        need(len(found) == 1)
        g, h = sorted(found[0].args, key=lambda arg: ("y" in arg.names) - ("x" in arg.names))
        weights[g, swap(h)] = product_of([pair for pair in factors if pair[0] is not found[0]])
        calls.add(rebuild(found[0], (X, Y)))
    need(len(calls) == 1)
    lead = next(iter(weights))[0]
    need((lead, lead) in weights)
    column = [(simplified(context, w / weights[lead, lead]), g) for (g, h), w in weights.items() if h is lead]
    space = _whole_space(context) if context.shapes(lead) else context.on(REALS)
    premise = prover.step(space, "declared", calls.pop())
    fact = prover.step(context, "combination", premise, *(part for pair in column for part in pair))
    return prover.scaled(fact, weights[lead, lead])


def by_conditioning(prover: Prover, context: Context, goal: Expr) -> Fact:
    """k - f(x)*f(y), where f is the part of k that one observation explains."""
    prover.allows("posterior")
    need(goal.op == "add" and not context.shapes(goal) and not contains(goal, "limit"))
    kept = [term for term in goal.args if any(len(points_of(atom)) == 2 for atom in context.form(term).atoms)]
    need(0 < len(kept) < len(goal.args))

    def attempt(option: tuple[Expr, Context]) -> Fact:
        z, space = option
        prior = prover.guess("psd", space, admitted(space, add(*kept)))
        fact = prover.step(context, "posterior", prior, z)
        rest = simplified(context, goal - fact.expr)
        return prover.rewritten(
            fact if rest is ZERO else prover.step(context, "sum", fact, prover.guess("psd", context, rest)), goal
        )

    return first(
        attempt,
        ((z, space) for z in anchors(context, goal) for space in dict.fromkeys([context, _whole_space(context)])),
    )


def by_gap(prover: Prover, context: Context, goal: Expr) -> Fact:
    """(f(x) + f(y))^a - psi^a, as in bifractional Brownian motion."""
    prover.allows("bernstein_gap")
    need(goal.op == "add" and len(goal.args) == 2 and not context.shapes(goal))
    kept, taken = sorted(goal.args, key=lambda term: term.op == "neg")
    pieces = power_factors(kept)
    moving = [piece for piece in pieces if piece[0].points]
    need(len(moving) == 1 and taken.op == "neg")
    ((both, order),), line = moving, context.on(NONNEGATIVES)
    scale = product_of([piece for piece in pieces if piece not in moving])
    if both.op == "log":
        both, function, psi = both.args[0] - 1, fn.log(1 + X), fn.exp(-taken / scale) - 1
    else:
        need(order is not ONE and not order.points)
        function, psi = X**order, simplified(context, -taken / scale) ** (1 / order)
    outer = prover.guess("bernstein", line, admitted(line, function))
    kernel = prover.guess("psd", context, simplified(context, both - psi))
    half = factored_tree(context.form(diagonal(both) / 2))
    return prover.scaled(prover.step(context, "bernstein_gap", outer, kernel, half), scale)
