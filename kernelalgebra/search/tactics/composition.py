"""A kernel as a function of a distance, or of another kernel."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.forms import NOTHING, UNIT, Form, Monomial, constant
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import NONNEGATIVES, POSITIVES, REALS, parse_domain
from kernelalgebra.language.tree import ONE, PI, Expr, X, as_written, contains, diagonal, number, substitute, subterms
from kernelalgebra.search.abstraction import (
    Reading,
    T,
    at_root,
    cores,
    is_affine,
    mixed_subterms,
    replaced,
    shape_of,
    spelled,
)
from kernelalgebra.search.prover import Prover, first, need
from kernelalgebra.search.separation import distance_maps, points_of, select, swapped
from kernelalgebra.search.tactics import radial
from kernelalgebra.search.tactics.structure import product_of
from kernelalgebra.search.trees import (
    cancelled,
    factored_tree,
    form_of,
    power_factors,
    reduced_product,
    simplified,
    simplified_throughout,
    tree,
)

_NEVER_MONOTONE = ("abs", "max", "min", "where", "sin", "cos", "besselj", "sign", "floor")


def distances(prover: Prover, context: Context, goal: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Pairs (f, psi) with goal = f(psi), for a symmetric psi that may be cnd."""
    for function, inner, core in prover.readings(context, goal):
        if is_affine(context, function):
            continue
        mirror, values = swapped(context, core), context.signs.of(core)
        if inner.op != "norm" and context.is_zero(core + mirror):
            yield at_root(function), inner**2
        elif context.is_zero(core - mirror):
            if values.high > 0:
                yield function, inner
            if values.low < 0:
                yield substitute(function, {X: -X}), tree(-core)


def line_for(context: Context, psi: Expr) -> Context:
    """The half-line on which a function of psi is needed."""
    return context.on(POSITIVES if context.holds(diagonal(psi) > 0) else NONNEGATIVES)


def with_least_value_at_zero(context: Context, function: Expr, psi: Expr) -> tuple[Expr, Expr]:
    """Measure psi from the least value of its diagonal: that is the weakest demand on the function."""
    with suppress(Undecided):
        floor = form_of(context, diagonal(psi))
        if points_of(floor):
            least = context.signs.of(floor).low
            floor = NOTHING if isinstance(least, float) or least.denominator > 100 else constant(least)
        if floor.terms and not floor.generic:
            return substitute(function, {X: X + tree(floor)}), tree(form_of(context, psi) - floor)
    return function, psi


def of_distance(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(prover.rules & {"mixture", "radial_kernel"})

    def attempt(pair: tuple[Expr, Expr]) -> Fact:
        function, psi = with_least_value_at_zero(context, *pair)
        need(prover.wishes is not None or context.holds(diagonal(psi) >= 0))
        line = line_for(context, psi)
        need(not line.shapes(function))
        if not (
            contains(function, *_NEVER_MONOTONE) and contains(simplified(line, as_written(function)), *_NEVER_MONOTONE)
        ) and not prover.screen.refutes("cnd", context, psi):
            with suppress(Undecided):
                profile = prover.guess("cm", line, admitted(line, function))
                return prover.rewritten(
                    prover.step(context, "mixture", profile, prover.guess("cnd", context, psi, exact=True)), goal
                )
        need(not context.shapes(goal))
        maps = distance_maps(context, form_of(context, psi))
        return prover.rewritten(
            radial.kernel_of(prover, context, substitute(function, {fn.sqrt(X): X, X: X**2}), maps), goal
        )

    return first(attempt, distances(prover, context, goal))


def _scales(context: Context, goal: Expr, core: Form) -> list[Form]:
    """Multiples of the core that are likely to be the variable of a series, in which the radius is 1."""
    found = []
    for term in reversed(mixed_subterms(as_written(goal))[:-1]):
        with suppress(Undecided):
            shape = shape_of(context, term)
            if shape.core in (core, -core) and shape.order == 1:
                scale = shape.scale if shape.core == core else -shape.scale
                found += [-scale * powers.power(context, shape.shift, -UNIT)] if shape.shift.terms else []
                found.append(scale)
    return list(dict.fromkeys([*found[:2], UNIT, -UNIT]))


def of_kernel(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A power series of a kernel."""
    prover.allows("power_series")

    def attempt(option: tuple[Reading, Form]) -> Fact:
        (function, _, core), scale = option
        need(context.signs.of(scale).nonzero and not scale.generic)
        inner = spelled(context, goal, core * scale)
        need(not prover.screen.refutes("psd", context, inner))
        if scale != UNIT:
            function = substitute(function, {X: tools.times(tree(powers.power(context, scale, -UNIT)), X)})
        top = diagonal(inner)
        domains = [("(-1,1)", top < 1), ("[-1,1]", top <= 1), ("(-pi/2,pi/2)", top < PI / 2)]

        def on(line: Context) -> Fact:
            series = prover.guess("series", line, admitted(line, function))
            return prover.rewritten(
                prover.step(context, "power_series", series, prover.guess("psd", context, inner, exact=True)), goal
            )

        with suppress(Undecided):
            context.on(REALS).require_defined(admitted(context.on(REALS), function))
            return on(context.on(REALS))
        fitting = (text for text, fits in domains if context.holds(fits))
        chosen = next(fitting, None)
        return first(
            on,
            (
                context.on(parse_domain(t))
                for t in ([chosen] if chosen else ["[-1,1]", "(-1,1)"] if prover.wishes is not None else [])
            ),
        )

    usable = (
        r
        for r in prover.readings(context, goal)
        if not is_affine(context, r.function) and context.is_zero(r.core - swapped(context, r.core))
    )

    def options() -> Iterator[tuple[Reading, Form]]:
        for reading in usable:
            yield from ((reading, scale) for scale in _scales(context, goal, reading.core))
            if len(reading.core.terms) == 1 and context.signs.of(reading.core).positive:
                inverse = powers.power(context, reading.core, -UNIT)
                function = factored_tree(context.on(POSITIVES).form(substitute(reading.function, {X: 1 / X})))
                yield Reading(function, tree(inverse), inverse), UNIT

    return first(attempt, options())


def _has_varying_width(goal: Expr) -> bool:
    """Whether it is a product, and inside one factor something is divided by a function of the points."""
    factors = [pair for pair in power_factors(goal) if pair[0].points or pair[1].points]
    inner = (term for pair in factors for part in pair for term in subterms(part) if term.op in ("div", "pow"))
    return len(factors) > 1 and any(
        base.points and (e.op != "number" or e.value < 0) and not e.points and len(term.points) == 2
        for term in inner
        for base, e in power_factors(term)
    )


def space_time(prover: Prover, context: Context, goal: Expr) -> Fact:
    """f(r^2/h)/h^(n/2) times a kernel, which covers Gneiting's class and varying lengthscales."""
    prover.allows("gneiting")
    written = as_written(goal)
    need(_has_varying_width(written) and not context.shapes(goal))

    def attempt(option: tuple[Form, int]) -> Fact:
        core, depth = option
        odd = context.is_zero(core + swapped(context, core))
        maps = distance_maps(context, core**2 if odd else core)
        factors = [(replaced(context, base, core, depth + 4), base, e) for base, e in factors_of(written)]
        moving = product_of([(new, e) for new, _, e in factors if T.value in new.names])
        need(moving.points)
        inside = context.given(T > 0)
        h = _width(inside, moving, 2 if odd else 1)
        spread = fn.sqrt(T * h) if odd else T * h
        function = simplified_throughout(inside, substitute(moving, {T: spread}))
        leftover = ONE
        if function.points:
            # A factor free of the distance may have been written under the same exponential.
            leftover = simplified(inside, substitute(function, {T: number(0)}))
            function = simplified(inside, function / leftover)
        need(not function.points)
        line, order = context.on(NONNEGATIVES), simplified(context, tools.count_of(context, maps) / 2)
        profile = prover.guess("cm", line, admitted(line, substitute(function, {T: X})))
        fact = prover.step(context, "gneiting", profile, prover.guess("cnd", context, h, exact=True), order, *maps)
        others = product_of([(base, e) for new, base, e in factors if T.value not in new.names])
        rest = reduced_product(context, others * leftover * h**order)
        whole = prover.times(fact, rest)
        return prover.rewritten(whole, goal)

    return first(attempt, cores(context, written).items())


def poisson(prover: Prover, context: Context, goal: Expr) -> Fact:
    """h/(h^2 + r^2)^((n + 1)/2) times a kernel."""
    prover.allows("poisson")
    need(not context.shapes(goal) and not prover.guesses)
    brackets = [base for base, e in power_factors(goal) if base.op == "add" and context.evidently(e < 0)]

    def attempt(option: tuple[Expr, Expr]) -> Fact:
        bracket, square = option
        need(square.op == "pow" and square.args[1] is number(2) and square.args[0].op == "add")
        maps = distance_maps(context, context.form(bracket - square))
        fact = prover.step(context, "poisson", prover.guess("cnd", context, square.args[0], exact=True), *maps)
        rest = reduced_product(context, goal / fact.expr)
        return prover.times(fact, rest)

    return first(attempt, ((bracket, term) for bracket in brackets for term in bracket.args))


def _monomials(form: Form) -> Iterator[Monomial]:
    for monomial, _ in form.ordered:
        for atom, _ in monomial:
            for arg in atom.args:
                yield from _monomials(arg)
        yield monomial


def _width(context: Context, function: Expr, order: int) -> Expr:
    """h, such that the function depends on T through T^order/h."""
    log_t = context.form(fn.log(T)).atoms[0]
    products = (context.form(term) for term in subterms(function) if term.op in ("mul", "div") and term.points)
    for monomial in chain.from_iterable(map(_monomials, chain(products, [context.form(function)]))):
        part = Form({monomial: 1})
        with suppress(Undecided):
            need(T.value in part.names and points_of(part))
            parts = powers.log(context, part).by_power(log_t)
            need(parts.keys() == {0, 1} and T.value not in parts[0].names and not points_of(parts[1]))
            varying = parts[0] - select(parts[0], "")
            exponent = cancelled(varying * powers.power(context, parts[1], -UNIT) * Fraction(-order))
            return factored_tree(powers.exp(context, exponent))
    raise Undecided("the distance is not divided by anything")
