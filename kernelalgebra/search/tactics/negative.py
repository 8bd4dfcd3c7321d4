"""Tactics for conditionally negative definite kernels."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.algebra.forms import Form
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.algebra.special import linearised
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import NONNEGATIVES
from kernelalgebra.language.tree import (
    HALF,
    INF,
    ONE,
    ZERO,
    Expr,
    X,
    Y,
    add,
    as_written,
    contains,
    diagonal,
    number,
    substitute,
    subterms,
    swap,
)
from kernelalgebra.search.abstraction import is_skewed
from kernelalgebra.search.prover import Prover, first, in_groups, need
from kernelalgebra.search.separation import part_of, points_of, select, weighted_features, with_waves_apart
from kernelalgebra.search.tactics import composition, curved, monotone, structure
from kernelalgebra.search.trees import cancelled, factored_tree, form_of, reduced_product, simplified, split_sums, tree


def completed(prover: Prover, fact: Fact, goal: Expr) -> Fact:
    """A fact that differs from the goal by f(x) + f(y), with that added."""
    context = fact.context
    gap = linearised(context, form_of(context, diagonal(goal)) - form_of(context, diagonal(fact.expr)))
    if not context.is_zero(gap):
        half = prover.step(context, "separable", tree(cancelled(gap * Fraction(1, 2))))
        fact = prover.step(context, "sum", half, fact)
    return prover.rewritten(fact, goal)


def as_written_shows(prover: Prover, context: Context, goal: Expr) -> Fact:
    if not goal.points:
        return prover.step(context, "separable", goal / 2)
    if is_skewed(context, goal):
        return by_parts(prover, context, goal)
    need(goal.op == "pow" and goal.args[1] is number(2) and not context.shapes(goal))
    gap = goal.args[0]
    gap = gap.args[0] if gap.op == "norm" and not gap.args[1:] else gap
    if gap.op == "add" and len(gap.args) == 2 and gap.args[0].points == {"x"} and -swap(gap.args[0]) is gap.args[1]:
        return prover.step(context, "squared_distance", gap.args[0])
    form = form_of(context, gap)
    need(not select(form, "xy").terms)
    return prover.step(context, "squared_distance", tree(select(form, "x")))


def by_distance(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A squared Euclidean distance between features, plus f(x) + f(y)."""
    need(not contains(goal, "limit") and not (contains(goal, "sum") and contains(goal, "sin", "cos")))
    form = form_of(context, goal)
    mixed = select(with_waves_apart(context, form), "xy")
    if not mixed.terms:
        return prover.step(context, "separable", simplified(context, diagonal(goal) / 2))
    need(not context.shapes(goal))
    by_weight: dict[Form, list[Expr]] = {}
    for weight, g in weighted_features(context, mixed * Fraction(-1, 2)):
        by_weight.setdefault(weight, []).append(g)
    squares = (
        prover.scaled(prover.step(context, "squared_distance", *maps), factored_tree(weight))
        for weight, maps in by_weight.items()
    )
    return completed(prover, prover.combined("sum", list(squares)), goal)


def by_parts(prover: Prover, context: Context, goal: Expr) -> Fact:
    op, args = goal.op, goal.args
    if op == "add":
        joint = [term for term in args if len(term.points) == 2]
        need(joint)
        facts = in_groups(joint, lambda terms: prover.prove("cnd", context, add(*terms)))
        return (
            completed(prover, prover.combined("sum", facts), goal)
            if len(joint) < len(args)
            else prover.combined("sum", facts)
        )
    if op in ("mul", "div", "neg"):
        factors = factors_of(goal)
        scale = structure.product_of([pair for pair in factors if not pair[0].points])
        rest = structure.product_of([pair for pair in factors if pair[0].points])
        need(scale is not ONE and scale is not -ONE)
        if context.evidently(scale <= 0):
            scale, rest = simplified(context, -scale), -rest
        need(rest is not goal)
        return prover.scaled(prover.prove("cnd", context, rest), scale)
    if op == "norm" and not args[1:]:
        root = prover.step(context.on(NONNEGATIVES), "bernstein_power", HALF)
        return prover.step(context, "subordinate", root, as_written_shows(prover, context, goal**2))
    if op == "norm":
        if args[1] is ONE:
            return prover.guess("cnd", context, fn.total(fn.absolute(args[0])))
        with suppress(Undecided):
            maps = _plane_map(args[0])
            return prover.step(
                context, "plane_norm", maps, ZERO if args[1] is INF else simplified(context, 1 / args[1])
            )
        need(args[1] is not INF)
        return prover.guess("cnd", context, fn.total(fn.absolute(args[0]) ** args[1]) ** (1 / args[1]))
    need(op == "sum")
    return structure.over_coordinates(prover, "cnd", context, goal)


def _plane_map(gap: Expr) -> Expr:
    """g, for a vector that is g(x) - g(y) with g linear, or written as that difference."""
    is_difference = gap.op == "add" and len(gap.args) == 2 and gap.args[0].points == {"x"}
    return gap.args[0] if is_difference else substitute(gap, {Y: 0 * X})


def of_distance(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A Bernstein function or the logarithm of a cnd kernel."""

    def attempt(pair: tuple[Expr, Expr]) -> Fact:
        function, psi = composition.with_least_value_at_zero(context, *pair)
        line = composition.line_for(context, psi)
        need(not line.shapes(function))
        with suppress(Undecided):
            outer = monotone.bernstein_up_to_constant(prover, line, admitted(line, function))
            return completed(
                prover, prover.step(context, "subordinate", outer, prover.guess("cnd", context, psi, exact=True)), goal
            )
        if line.domain == NONNEGATIVES or not contains(function, "log"):
            outer = prover.guess("bernstein", line, admitted(line, function - substitute(function, {X: ZERO})))
            return completed(
                prover, prover.step(context, "subordinate", outer, prover.guess("cnd", context, psi, exact=True)), goal
            )
        weight = simplified(line, X * derivative(function))
        need(not weight.points)
        return completed(
            prover,
            prover.scaled(prover.step(context, "logarithm", prover.guess("cnd", context, psi, exact=True)), weight),
            goal,
        )

    return first(attempt, composition.distances(prover, context, goal))


def by_mixed_terms(prover: Prover, context: Context, goal: Expr) -> Fact:
    """Term by term of the normal form, leaving out f(x) + f(y)."""
    need(not contains(goal, "limit"))
    mixed = select(form_of(context, goal), "xy")
    parts = []
    for length in dict.fromkeys(a.value for a in mixed.atoms if a.kind == "sum" and len(points_of(a)) == 2):
        inside, rest = split_sums(mixed, length)
        if inside.terms and not mixed.generic:
            parts.append(prover.step(context, "coordinate_sum", prover.guess("cnd", context, tree(inside))))
            mixed = rest
    groups: dict[object, Form] = {}
    for monomial, c in mixed.ordered:
        key = part_of(monomial, "xy")
        groups[key] = groups[key] + Form({monomial: c}) if key in groups else Form({monomial: c})

    def attempt(terms: list[Expr]) -> Fact:
        part = add(*terms)
        with suppress(Undecided):
            return _by_table(prover, context, form_of(context, part))
        return prover.guess("cnd", context, part)

    parts += in_groups([tree(group) for group in groups.values()], attempt)
    need(parts)
    return completed(prover, prover.combined("sum", parts), goal)


def _fitted(prover: Prover, mixed: Form, fact: Fact) -> Fact:
    """The multiple of a fact that has these mixed terms."""
    context = fact.context
    ratio = reduced_product(context, tree(mixed) / tree(select(form_of(context, fact.expr), "xy")))
    need(not ratio.points)
    return prover.scaled(fact, ratio)


def by_geodesic(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(contains(goal, "min", "abs", "asinh"))
    mixed = select(form_of(context, goal), "xy")
    return completed(prover, _fitted(prover, mixed, curved.geodesic(prover, context, goal)), goal)


def _by_table(prover: Prover, context: Context, form: Form) -> Fact:
    """A multiple of acos(k), of -s*log(s) or of -s^a with s = g(x) + g(y), up to f(x) + f(y)."""
    atom = next(
        (a for a in form.atoms if len(points_of(a)) == 2 and a.kind in ("acos", "log", "base", "pow", "exp")), None
    )
    if atom is None:
        raise Undecided("not in the table")

    if atom.kind == "acos":
        sides = (tree(side) for side in (atom.args[0], -atom.args[0]))
        return first(
            lambda k: _fitted(
                prover, form, prover.step(context, "great_circle", prover.guess("psd", context, k, exact=True))
            ),
            sides,
        )
    written = factored_tree(form)
    power = next((t for t in subterms(written) if t.op in ("pow", "log") and len(t.args[0].points) == 2), ZERO)
    need(power.args)
    g = simplified(context, diagonal(power.args[0]) / 2)
    need(context.equal(g + swap(g), power.args[0]))
    return _fitted(
        prover,
        form,
        prover.step(context, "entropy", g)
        if power.op == "log"
        else prover.step(context, "power_of_sum", g, power.args[1]),
    )


def by_negation(prover: Prover, context: Context, goal: Expr) -> Fact:
    """f(x) + f(y) - k for a valid k. Centring at a point gives the f for which that is easiest."""
    prover.allows("negation")

    def attempt(how: str) -> Fact:
        if how == "written":
            terms = [term for term in (goal.args if goal.op == "add" else [goal]) if len(term.points) == 2]
            kernel = add(*(-term for term in terms))
        elif how == "mixed":
            kernel = tree(-select(form_of(context, goal), "xy"))
        elif how == "level":
            kernel = factored_tree(form_of(context, add(diagonal(goal), swap(diagonal(goal))) / 2 + 1 - goal))
        else:
            edge = simplified(context, substitute(as_written(goal), {Y: 0 * X}))
            kernel = admitted(context, factored_tree(form_of(context, edge + swap(edge) - as_written(goal))))
        return completed(prover, prover.step(context, "negation", prover.guess("psd", context, kernel)), goal)

    return first(attempt, ["written", "mixed", "level", "centred"])
