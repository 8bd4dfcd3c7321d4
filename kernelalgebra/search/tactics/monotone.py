"""Tactics for completely monotone and Bernstein functions of x."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.algebra.factoring import factored
from kernelalgebra.algebra.forms import NOTHING, UNIT, Atom, Form, Monomial, Rational, constant, total
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.checker.rules.functions import matern_coefficients
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import NONNEGATIVES, POSITIVES
from kernelalgebra.language.tree import (
    HALF,
    ONE,
    ZERO,
    E,
    Expr,
    X,
    add,
    as_written,
    contains,
    number,
    substitute,
    subterms,
)
from kernelalgebra.search.hyperbolic import with_hyperbolic_factors
from kernelalgebra.search.prover import Prover, first, in_groups, need
from kernelalgebra.search.separation import part_of, points_of, select
from kernelalgebra.search.tactics.products import of_powers, of_written_powers
from kernelalgebra.search.tactics.structure import from_inside, product_of
from kernelalgebra.search.trees import (
    cancelled,
    factored_tree,
    from_factors,
    powers_of,
    reduced_product,
    simplified,
    tree,
)


def _composed(prover: Prover, context: Context, rule: str, inner: Expr, *arguments: Expr) -> Fact:
    """A member of the table, at a Bernstein function of x."""
    if inner is X:
        return prover.step(context, rule, *arguments)
    outer = first(lambda line: prover.step(context.on(line), rule, *arguments), (NONNEGATIVES, POSITIVES))
    return prover.step(context, "compose", outer, prover.guess("bernstein", context, inner))


def _exp_of_minus(prover: Prover, inner: Fact) -> Fact:
    return prover.step(inner.context, "compose", prover.step(inner.context.on(NONNEGATIVES), "cm_exp", ONE), inner)


def _constant(prover: Prover, context: Context, value: Expr) -> Fact:
    return prover.scaled(prover.step(context, "cm_exp", ZERO), value)


def matern_polynomial(prover: Prover, context: Context, goal: Expr) -> Fact:
    """p(r)*exp(-r), as a sum of Matern functions, where r^2 is a Bernstein function."""
    need(contains(goal, "exp") and not contains(goal, "limit"))
    form = context.form(goal)
    decays = {
        tuple(pair for pair in monomial if pair[0].kind == "exp" and points_of(pair[0])) for monomial in form.terms
    }
    need(len(decays) == 1 and len(form.terms) <= 30)
    rate = -total(atom.args[0] * e for atom, e in next(iter(decays)))
    moving = {part_of(monomial, "x") for monomial in rate.terms}
    need(len(moving) == 1 and len(rate.terms) > 0)
    unit = Form({moving.pop(): 1})
    need(unit.atoms and all(0 < e < 1 for _, e in next(iter(unit.terms))))
    slope = rate * powers.power(context, unit, -UNIT)
    need(context.signs.of(slope).positive)
    left, facts = form * powers.exp(context, rate), []
    square = factored_tree(rate**2)
    steps = [UNIT]
    while len(steps) < len(form.terms) + 2:
        steps.append(steps[-1] * unit)
    for order, power in reversed(list(enumerate(steps))):
        lead = Form({part_of(m, ""): c for m, c in left.terms.items() if part_of(m, "x") in power.terms})
        if lead.terms and len(power.terms) == 1:
            coefficients = matern_coefficients(order)
            weight = cancelled(lead * powers.power(context, slope, constant(-order)) * (1 / coefficients[-1]))
            left -= weight * total(rate**j * c for j, c in enumerate(coefficients))
            facts.append((weight, order))
    need(context.is_zero(left))
    members = ((_composed(prover, context, "cm_matern_polynomial", square, number(p)), w) for w, p in facts)
    return prover.combined("sum", [prover.scaled(member, factored_tree(w)) for member, w in members])


def _cm_power(prover: Prover, context: Context, base: Expr, exponent: Expr) -> Fact:
    if base is E:
        slope = simplified(context, -exponent / X)
        if not slope.points:
            return prover.step(context, "cm_exp", slope)
        inner = bernstein_up_to_constant(prover, context, -exponent)
        fact = _exp_of_minus(prover, inner)
        return prover.scaled(fact, simplified(context, fn.exp(exponent + inner.expr)))
    if exponent.points:
        return _cm_power(prover, context, E, exponent * fn.log(base))
    need(not context.evidently(exponent > 0))
    return _composed(prover, context, "cm_power", base, simplified(context, -exponent))


def cm_as_written(prover: Prover, context: Context, goal: Expr) -> Fact:
    if not goal.points:
        return _constant(prover, context, goal)
    need(not contains(goal, "limit"))
    if goal.op == "add":
        return prover.combined("sum", in_groups(goal.args, lambda terms: prover.guess("cm", context, add(*terms))))
    return of_written_powers(prover, "cm", context, goal, _cm_power)


def cm_by_factors(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(not contains(goal, "limit"))
    coefficient, factors = factored(context.form(goal))
    moving = {factor: e for factor, e in factors.items() if points_of(factor)}
    scale = from_factors(coefficient, {factor: e for factor, e in factors.items() if factor not in moving})
    if not moving:
        return _constant(prover, context, factored_tree(scale))
    atoms = [(factor, e) for factor, e in moving.items() if isinstance(factor, Atom)]
    decays = [pair for pair in atoms if pair[0].kind == "exp" and powers_of([pair])[0][0] is E]
    pieces = powers_of(pair for pair in atoms if pair not in decays) + [powers_of([pair])[0] for pair in decays]
    pieces += [(tree(factor), number(e)) for factor, e in moving.items() if isinstance(factor, Form)]
    return of_powers(prover, "cm", context, factored_tree(scale), pieces, _cm_power)


def cm_by_terms(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(not contains(goal, "limit"))
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, c in context.form(goal).ordered:
        groups.setdefault(tuple(p for p in part_of(monomial, "x") if p[0].kind == "exp" or p[1] < 0), {})[monomial] = c
    need(len(groups) > 1)
    parts = [tree(Form(terms)) for terms in groups.values()]
    return prover.combined("sum", in_groups(parts, lambda terms: prover.guess("cm", context, add(*terms))))


def _table_members(context: Context, goal: Expr) -> Iterator[tuple[str, Expr, tuple[Expr, ...]]]:
    """A rule, the tree that stands for sqrt(x) in it, and its arguments."""
    calls = [term for term in subterms(goal) if term.points and term.args and term.op in fn.FUNCTIONS]
    simple = {"erfc": ["cm_erfc"], "erf": ["cm_erf", "cm_erfc"], "atan": ["cm_atan"], "tanh": ["cm_tanh"]}
    simple["cosh"] = ["cm_tanh"] if contains(goal, "sinh") else []
    for call in calls:
        yield from ((rule, call.args[0], ()) for rule in simple.get(call.op, []))
        if call.op == "besselk":
            yield "cm_matern", call.args[1], (call.args[0],)
        for other in calls if call.op in ("sinh", "cosh") else ():
            if other.op == call.op and other is not call:
                yield f"cm_{call.op}_ratio", other.args[0], (simplified(context, call.args[0] / other.args[0]),)


def cm_by_table(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(not contains(goal, "limit"))

    def times_rest(member: Fact) -> Fact:
        rest = reduced_product(context, goal / member.expr)
        if not rest.points:
            return prover.scaled(member, rest)
        with suppress(Undecided):
            rest = with_hyperbolic_factors(context, rest) if contains(goal, "sinh", "cosh") else rest
        need(
            sum(term.op in fn.FUNCTIONS for term in subterms(rest))
            < sum(term.op in fn.FUNCTIONS for term in subterms(goal))
        )
        return prover.step(context, "product", member, prover.guess("cm", context, rest))

    def attempt(option: tuple[str, Expr, tuple[Expr, ...]]) -> Fact:
        rule, root, arguments = option
        return times_rest(_composed(prover, context, rule, factored_tree(context.form(root**2)), *arguments))

    with suppress(Undecided):
        return first(attempt, _table_members(context, goal))
    need(contains(goal, "sinh", "cosh"))
    # A negative power of cosh + c, or of sinh(r)/r.
    inner = _hyperbolic_logarithm(prover, context, -fn.log(goal))
    return times_rest(_exp_of_minus(prover, inner))


def _hyperbolic_logarithm(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A multiple of log(cosh(r) + c) or of log(sinh(r)/r) that differs from the goal by a constant."""

    def attempt(call: Expr) -> Fact:
        root = call.args[0]
        sums = [term for term in subterms(goal) if term.op == "add" and any(t is call for t in subterms(term))]
        shift: tuple[Expr, ...] = () if call.op == "sinh" else (ZERO,)
        if shift and sums and not (marked := substitute(sums[0], {call: ZERO})).points:
            shift = (simplified(context, marked * call / (sums[0] - marked)),)
        rule = f"bernstein_log_{call.op}"
        member = _composed(prover, context, rule, factored_tree(context.form(root**2)), *shift)
        weight = reduced_product(context, derivative(goal) / derivative(member.expr))
        need(not weight.points)
        return prover.scaled(member, weight)

    return first(attempt, (term for term in subterms(goal) if term.op in ("sinh", "cosh") and term.points))


def cm_as_hyperbolic(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(contains(goal, "exp", "sinh", "cosh", "tanh") and not contains(goal, "limit"))
    return cm_by_table(prover, context, admitted(context, with_hyperbolic_factors(context, goal)))


def cm_by_bernstein(prover: Prover, context: Context, goal: Expr) -> Fact:
    """g(x)/x, or c - g(x)."""
    need(not contains(goal, "limit"))
    if context.domain == POSITIVES:
        with suppress(Undecided):
            return prover.step(
                context, "cm_quotient", prover.guess("bernstein", context, simplified(context, goal * X))
            )
    ceiling = select(context.form(goal), "")
    need(ceiling.terms)
    inner = prover.guess("bernstein", context, tree(ceiling - context.form(goal)))
    return prover.step(context, "cm_complement", inner, tree(ceiling))


def cm_inside(prover: Prover, context: Context, goal: Expr) -> Fact:
    return from_inside(prover, "cm", context, goal)


def cm_by_slope(prover: Prover, context: Context, goal: Expr) -> Fact:
    """Through the derivative, or as a function of sqrt(x)."""
    need(context.domain == POSITIVES and prover.guesses < 5)
    if any(
        atom.kind == "name" and e.denominator == 2
        for m in _all_monomials(context.form(goal))
        for atom, e in m
        if points_of(atom)
    ):
        with suppress(Undecided):
            outer = prover.guess("cm", context, simplified(context, substitute(goal, {X: X**2})))
            return prover.step(context, "compose", outer, prover.step(context, "bernstein_power", HALF))
    need(not contains(goal, "sin", "cos", "abs", "max", "min", "where", "besselj") and context.holds(goal >= 0))
    slope = prover.guess("cm", context, simplified(context, -derivative(goal)))
    return prover.step(context, "cm_integral", slope, goal)


def _all_monomials(form: Form) -> Iterator[Monomial]:
    yield from form.terms
    for atom in form.nested_atoms():
        for arg in atom.args:
            yield from arg.terms


def _bernstein_term(prover: Prover, context: Context, term: Form) -> Fact:
    """A Bernstein function that differs from one term by a constant."""
    ((monomial, c),) = term.terms.items()
    weight, moving = Form({part_of(monomial, ""): c}), part_of(monomial, "x")
    (base, exponent), *others = powers_of(moving)
    scale = factored_tree(weight)
    if context.signs.of(weight).high <= 0:
        closed = context.on(NONNEGATIVES)
        fact = prover.step(
            closed,
            "bernstein_complement",
            prover.guess("cm", closed, admitted(closed, tree(Form({moving: 1})))),
        )
        if closed is not context:
            fact = prover.step(context, "compose", fact, prover.step(context, "bernstein_affine", ZERO, ONE))
        return prover.scaled(fact, factored_tree(-weight))
    need(not others and base is not E and not exponent.points)
    if base is X and exponent is ONE:
        return prover.step(context, "bernstein_affine", ZERO, scale)
    if base.op == "log" and exponent is ONE:
        start = simplified(context.on(NONNEGATIVES), substitute(base.args[0], {X: ZERO}))
        need(context.evidently(start > 0))
        return prover.scaled(
            _composed(prover, context, "bernstein_log", simplified(context, base.args[0] / start - 1)), scale
        )
    need(exponent is not ONE)
    return prover.scaled(_composed(prover, context, "bernstein_power", base, exponent), scale)


def bernstein_up_to_constant(prover: Prover, context: Context, goal: Expr) -> Fact:
    if contains(goal, "sinh", "cosh") and contains(goal, "log"):
        with suppress(Undecided):
            return _hyperbolic_logarithm(prover, context, goal)
    need(not contains(goal, "limit"))
    moving = select(context.form(goal), "x")
    groups: dict[Monomial, Form] = {}
    for monomial, c in moving.ordered:
        groups[part_of(monomial, "x")] = groups.get(part_of(monomial, "x"), NOTHING) + Form({part_of(monomial, ""): c})
    need(groups)

    def of_group(part: Monomial, weight: Form) -> Fact:
        if len(weight.terms) == 1:
            return _bernstein_term(prover, context, weight * Form({part: 1}))
        side = -1 if context.signs.of(weight).high <= 0 else 1
        return prover.scaled(_bernstein_term(prover, context, Form({part: side})), factored_tree(weight * side))

    with suppress(Undecided):
        return prover.combined("sum", [of_group(*pair) for pair in groups.items()])
    return _bernstein_as_written(prover, context, goal)


def _bernstein_as_written(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A multiple of a power, of a logarithm or of a rational function that rises to a limit."""
    factors = factors_of(add(*(term for term in (goal.args if goal.op == "add" else [goal]) if term.points)))
    moving = [pair for pair in factors if pair[0].points]
    scale = product_of([pair for pair in factors if not pair[0].points])
    head = moving[0][0] if len(moving) == 1 and moving[0][1] is ONE else ZERO
    if head.op in ("pow", "sqrt") and head.args[0] is not X and not head.args[-1].points - head.args[0].points:
        order = head.args[1] if head.op == "pow" else HALF
        return prover.scaled(
            _composed(prover, context, "bernstein_power", head.args[0], order), simplified(context, scale)
        )
    if head.op == "log":
        start = simplified(context.on(NONNEGATIVES), substitute(head.args[0], {X: ZERO}))
        need(context.evidently(start > 0))
        return prover.scaled(
            _composed(prover, context, "bernstein_log", simplified(context, head.args[0] / start - 1)),
            simplified(context, scale),
        )
    # g/(c + g) is 1 - c/(c + g).
    form = cancelled(context.form(goal))
    for atom in form.atoms:
        if atom.kind == "base" and form.by_power(atom).keys() <= {0, -1} and points_of(atom):
            above, below = form.by_power(atom)[-1], atom.args[0]
            level = cancelled(select(above, "x") * powers.power(context, select(below, "x"), -UNIT))
            need(not points_of(level) and select(above, "x").terms)
            return bernstein_up_to_constant(
                prover,
                context,
                tree(form.by_power(atom).get(0, NOTHING)) + factored_tree(above - level * below) / tree(below),
            )
    raise Undecided("not a known Bernstein function")


def bernstein_by_terms(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(not contains(goal, "limit"))
    form = context.form(goal)
    slope = (
        select(form, "x") * context.form(1 / X)
        if context.domain == POSITIVES
        else form.by_power(context.form(X).atoms[0]).get(1, NOTHING)
    )
    if not points_of(slope) and select(form, "x") == slope * context.form(X):
        return prover.step(context, "bernstein_affine", factored_tree(select(form, "")), factored_tree(slope))
    fact = bernstein_up_to_constant(prover, context, goal)
    gap = simplified(context, goal - fact.expr)
    need(not gap.points)
    return (
        fact if gap is ZERO else prover.step(context, "sum", prover.step(context, "bernstein_affine", gap, ZERO), fact)
    )


def bernstein_inside(prover: Prover, context: Context, goal: Expr) -> Fact:
    return from_inside(prover, "bernstein", context, goal)


def bernstein_by_slope(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(
        context.domain == POSITIVES
        and prover.guesses < 6
        and not contains(goal, "sin", "cos", "abs", "where", "max", "min")
    )
    need(context.holds(goal >= 0))
    return prover.step(
        context,
        "bernstein_integral",
        prover.guess("cm", context, simplified(context, derivative(as_written(goal)))),
        goal,
    )
