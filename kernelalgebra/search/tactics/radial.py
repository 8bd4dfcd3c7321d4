"""Tactics for functions of a distance x that are valid up to some dimension."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.algebra.factoring import factored
from kernelalgebra.algebra.forms import NOTHING, PI_FORM, UNIT, Atom, Form, Rational, alone, make_atom, product, total
from kernelalgebra.algebra.special import cosine, linearised, sine
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import NONNEGATIVES, POSITIVES
from kernelalgebra.language.tree import ONE, ZERO, Expr, X, Y, as_written, contains, node, number, substitute, subterms
from kernelalgebra.search.prover import Prover, first, need
from kernelalgebra.search.separation import part_of, points_of
from kernelalgebra.search.trees import factored_tree, factors_in, from_factors, reduced_product, simplified, tree


def with_profile(
    prover: Prover, context: Context, function: Expr, dimension: Expr, conclude: Callable[[Fact, Expr], Fact]
) -> Fact:
    """The rules have unit scale, so `conclude` gets a fact about function(unit*x), and the unit."""
    line, outer = context.on(NONNEGATIVES), prover.dimension

    def attempt(unit: Expr) -> Fact:
        # Coordinate by coordinate, another spelling of the function would be too large to compare with the goal.
        scaled = admitted(line, substitute(function, {X: tools.times(unit, X)}))
        return conclude(prover.guess("radial", line, scaled, exact=context.cuts[0] > 1), unit)

    prover.dimension = dimension
    try:
        return first(attempt, dict.fromkeys([*_units(context.on(POSITIVES), function), ONE]))
    finally:
        prover.dimension = outer


def kernel_of(prover: Prover, context: Context, function: Expr, maps: list[Expr]) -> Fact:
    """The function of the distance between the maps."""
    prover.allows("radial_kernel")

    def conclude(profile: Fact, unit: Expr) -> Fact:
        return prover.step(context, "radial_kernel", profile, *(g if unit is ONE else g / unit for g in maps))

    def of_part(part: Expr) -> Fact:
        if not part.points:
            return prover.step(context, "constant", part)
        return with_profile(prover, context, part, simplified(context, tools.count_of(context, maps)), conclude)

    with suppress(Undecided):
        return prover.combined("sum", list(map(of_part, _layers(context.on(POSITIVES), function))))
    return of_part(function)


def _layers(context: Context, function: Expr) -> list[Expr]:
    """A function with several pieces, as a sum of functions that each vanish from one break on, and its tail."""
    ends = _breaks(context, as_written(function))
    need(len(ends) == 1 or (ends and all(end.rational for end in ends)))
    ends.sort(key=lambda end: end.terms.get((), 0))
    pieces = [_between(context, function, *span) for span in zip([NOTHING, *ends], [*ends, None], strict=True)]
    need(len(ends) > 1 or pieces[-1].terms)
    steps = zip(ends, pieces, pieces[1:], strict=False)
    cuts = [fn.where(tree(end) > X, tree(here - beyond), 0) for end, here, beyond in steps]
    return cuts + [tree(tail) for tail in pieces[-1:] if tail.terms]


def _variable(context: Context) -> Atom:
    return context.form(X).atoms[0]


def _breaks(context: Context, function: Expr) -> list[Form]:
    """The positive distances at which the formula changes."""
    found = []
    for atom in context.form(function).nested_atoms():
        if atom.kind in ("abs", "sign") and points_of(atom):
            parts = atom.args[0].by_power(_variable(context))
            if len(parts) == 2 and 0 in parts and not any(map(points_of, parts.values())):
                place = powers.power(
                    context,
                    -parts[0] * powers.power(context, parts[max(parts)], -UNIT),
                    UNIT * (1 / Fraction(max(parts))),
                )
                found += [place] if context.signs.of(place).positive else []
    return list(dict.fromkeys(found))


def _units(context: Context, function: Expr) -> Iterator[Expr]:
    with suppress(Undecided):
        yield from (factored_tree(place) for place in _breaks(context, function)[:1])
        for term in subterms(function):
            if term.op in ("besselj", "sin", "cos") and term.points:
                unit = simplified(context, fn.absolute(X / term.args[-1]))
                if (
                    not unit.points
                    and context.evidently(unit > 0)
                    and (term.op == "besselj" or contains(function, "div", "exp"))
                ):
                    yield unit


def _between(context: Context, goal: Expr, low: Form, high: Form | None) -> Form:
    part = context.on(POSITIVES).given(low.expr < X)
    return (part.given(high.expr > X) if high else part).form(as_written(goal))


def _least_dimension(prover: Prover) -> int:
    need(prover.dimension.op == "number")
    return int(prover.dimension.value)


def compact(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A function that vanishes from some distance on."""
    open_line, n = context.on(POSITIVES), prover.dimension
    ends = _breaks(open_line, as_written(goal))
    need(ends)
    if ends != [UNIT]:
        return _compact_spectrum(prover, context, goal, ends)
    need(open_line.is_zero(_between(context, goal, UNIT, None)))
    segment = context.on(tools.UNIT_SEGMENT.interior())
    profile = simplified(segment, as_written(goal))
    cut, slope = fn.where(X < 1, profile, 0), simplified(segment, derivative(profile))

    def askey() -> Fact:
        order = reduced_product(segment, -(1 - X) * slope / profile)
        need(not order.points)
        return prover.scaled(
            prover.step(context, "askey", n, order), reduced_product(segment, profile / (1 - X) ** order)
        )

    def overlap(m: int) -> Fact:
        scale = reduced_product(segment, -slope / (1 - X**2) ** Fraction(m - 1, 2))
        need(not scale.points)
        return prover.step(context, "ball_overlap", n, number(m), scale, cut)

    def montee() -> Fact:
        lower = simplified(segment, -slope / X)
        need(all(e >= 0 for m in segment.form(lower).terms for atom, e in m if atom is _variable(segment)))
        prover.dimension = simplified(context, n + 2)
        try:
            premise = prover.guess("radial", context, admitted(context, fn.where(X < 1, lower, 0)))
        finally:
            prover.dimension = n
        return prover.step(context, "montee", premise, n, cut)

    def peeled() -> Fact:
        """Take out the Askey function with the same slope at 0, so that the rest is a montee."""
        order = number(factors_in(segment, profile)[1].get(make_atom("base", (segment.form(1 - X),)), 0))
        weight = simplified(context, -substitute(slope, {X: ZERO}) / order) if order is not ZERO else ZERO
        need(weight is not ZERO and not contains(profile, "log", "sqrt"))
        rest = fn.where(X < 1, simplified(segment, profile - weight * (1 - X) ** order), 0)
        return prover.step(
            context,
            "sum",
            prover.scaled(prover.step(context, "askey", n, order), weight),
            prover.guess("radial", context, rest),
        )

    def overlaps() -> Fact:
        return first(overlap, range(_least_dimension(prover), _least_dimension(prover) + 7))

    def monotone() -> Fact:
        return prover.step(context, "polya", n, number(_least_dimension(prover) // 2 + 1), cut)

    def spectrum() -> Fact:
        return _compact_spectrum(prover, context, goal, ends)

    return first(lambda tactic: prover.rewritten(tactic(), goal), [askey, overlaps, montee, monotone, peeled, spectrum])


def _compact_spectrum(prover: Prover, context: Context, goal: Expr, ends: list[Form]) -> Fact:
    size = _least_dimension(prover)
    need(size <= 3 and all(end.rational for end in ends))
    ends = sorted(ends, key=lambda end: end.terms[()])
    branches = [_between(context, goal, low, high) for low, high in zip([NOTHING, *ends], [*ends, None], strict=True)]
    need(not branches[-1].terms)
    plane = context.on(POSITIVES)
    wave = plane.form(fn.cos(X * Y) if size == 1 else X * fn.sin(X * Y))
    waves = {
        atom.args[0].by_power(_variable(plane))[1]
        for b in branches
        for atom in b.atoms
        if atom.kind in ("sin", "cos") and points_of(atom)
    }
    need(len(waves) <= 1)
    degree = 2 + int(max(max(b.by_power(_variable(plane)), default=0) for b in branches))
    frequency = tree(waves.pop()) if waves else ZERO
    multiplier = [number(degree), frequency, number(0 if frequency is ZERO else (degree + 1) // 2)]
    weight = plane.form(Y ** multiplier[0] * (Y**2 - frequency**2) ** (2 * multiplier[2]))
    pieces = []
    for end, here, beyond in zip(ends, branches, branches[1:], strict=False):
        integral = _antiderivative(plane, (here - beyond) * wave, weight)
        pieces.append(node("list", tree(end), tree(here - beyond), tree(integral)))
    return prover.step(context, "compact_spectrum", number(1 if size == 1 else 3), node("list", *multiplier), *pieces)


def _antiderivative(context: Context, form: Form, weight: Form) -> Form:
    """Of weight * form, for a form that is a polynomial in x times sines and cosines, by parts."""
    x, parts = _variable(context), []
    for monomial, c in linearised(context, form).terms.items():
        degree, moving = (
            dict(monomial).get(x, 0),
            [pair for pair in monomial if pair[0] is not x and "x" in pair[0].names],
        )
        need(degree in range(30) and len(moving) == 1 and moving[0][0].kind in ("sin", "cos") and moving[0][1] == 1)
        wave = moving[0][0]
        angle = wave.args[0] - PI_FORM * (Fraction(1, 2) if wave.kind == "sin" else 0)
        rate, scale = angle.by_power(x)[1], Form({tuple(pair for pair in monomial if "x" not in pair[0].names): c})
        for j in range(int(degree) + 1):
            quotient = from_factors(*factored(weight * powers.power(context, rate, UNIT * (-j - 1))))
            turn = sine(context, angle + PI_FORM * Fraction(j, 2))
            parts.append(product([scale, quotient, turn, alone(x) ** (int(degree) - j)]) * math.perm(int(degree), j))
    return total(parts)


def bessel(prover: Prover, context: Context, goal: Expr) -> Fact:
    open_line = context.on(POSITIVES)

    def attempt(order: Expr | None) -> Fact:
        member = (
            prover.step(context, "sinc", prover.dimension)
            if order is None
            else prover.step(context, "bessel", prover.dimension, order)
        )
        scale = reduced_product(open_line, as_written(goal / member.expr))
        need(not scale.points)
        return prover.scaled(member, scale)

    orders: list[Expr | None] = [term.args[0] for term in subterms(goal) if term.op == "besselj" and term.points]
    if contains(goal, "sin") and contains(goal, "limit"):
        # The elementary ones, by the lowest power of x in them.
        lowest = min(open_line.form(as_written(goal)).by_power(_variable(open_line)), default=0)
        orders.append(None if lowest == -1 else number(Fraction(-lowest) / 2))
    return first(attempt, dict.fromkeys(orders))


def by_spectrum(prover: Prover, context: Context, goal: Expr) -> Fact:
    """Polynomials times exponentials and sinusoids, or times Gaussians."""
    x, n = _variable(context), prover.dimension
    groups: dict[tuple[Rational, Rational, Form, Form], list[Form]] = {}
    for monomial, c in linearised(context, context.form(goal)).ordered:
        moving = dict(part_of(monomial, "x"))
        degree = moving.pop(x, 0)
        waves = [atom for atom, e in moving.items() if atom.kind in ("sin", "cos") and e == 1]
        need(all(atom.kind == "exp" or atom in waves for atom in moving) and len(waves) <= 1 and degree in range(12))
        decay = (-total(atom.args[0] * e for atom, e in moving.items() if atom.kind == "exp")).by_power(x)
        angle = (
            (waves[0].args[0] - PI_FORM * (Fraction(1, 2) if waves[0].kind == "sin" else 0)).by_power(x)
            if waves
            else {}
        )
        need(
            list(decay) in ([1], [2])
            and angle.keys() <= {0, 1}
            and not any(map(points_of, [*decay.values(), *angle.values()]))
        )
        ((order, rate),) = decay.items()
        weight, phase = Form({part_of(monomial, ""): c}), angle.get(0, NOTHING)
        pair = groups.setdefault((order, degree, rate, angle.get(1, NOTHING)), [NOTHING, NOTHING])
        pair[:] = pair[0] + weight * cosine(context, phase), pair[1] - weight * sine(context, phase)
    orders = {order for order, *_ in groups}
    need(len(orders) == 1)
    rows = [[number(k), *(factored_tree(part) for part in (a, b, *pair))] for (_, k, a, b), pair in groups.items()]
    if orders == {2}:
        need(all(b is ZERO and k.value % 2 == 0 for k, _, b, _, _ in rows))
        return prover.step(
            context, "gaussian_spectrum", n, *(node("list", k.value / 2, a, c) for k, a, _, c, _ in rows)
        )
    size = _least_dimension(prover)
    if size % 2 == 0 and any(row[2] is not ZERO for row in rows):
        if len(rows) == 1 and rows[0][0] is rows[0][4] is ZERO and rows[0][2] is ONE and size == 2:
            return prover.scaled(prover.step(context, "damped_cosine", n, rows[0][1]), rows[0][3])
        n = number(size + 1)
    return prover.step(context, "exponential_spectrum", n, *(node("list", *row) for row in rows))


def convex(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(not contains(goal, "sin", "cos", "besselj", "where", "max", "min"))
    profile = simplified(context, goal) if not contains(goal, "limit") else goal
    return prover.step(context, "polya", prover.dimension, number(_least_dimension(prover) // 2 + 1), profile)
