"""Tactics for distances along a circle, a sphere and hyperbolic space."""

from __future__ import annotations

from collections.abc import Iterator

from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import Fact
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import Expr, X, contains, number, substitute, subterms
from kernelalgebra.search.prover import Prover, first, need
from kernelalgebra.search.separation import select, weighted_features
from kernelalgebra.search.tactics import radial
from kernelalgebra.search.tactics.anchoring import anchored
from kernelalgebra.search.trees import form_of, simplified, tree


def geodesic(prover: Prover, context: Context, goal: Expr) -> Fact:
    """The distance round a circle or in hyperbolic space that the goal is written with, as a cnd kernel."""

    def round_circle(call: Expr) -> Fact:
        gaps = [t for t in subterms(call) if t.op in ("abs", "norm") and len(t.points) == 2]
        length = simplified(context, call.args[0] + call.args[1])
        need(gaps and not length.points and not context.shapes(length))
        inner = form_of(context, gaps[0].args[0])
        return prover.step(context, "arc_length", tree(select(inner, "x")), length)

    def attempt(call: Expr) -> Fact:
        if call.op == "min":
            return round_circle(call)
        options = anchored(context, 1 + 2 * call.args[0] ** 2)
        return first(
            lambda option: prover.step(context, "hyperbolic", prover.guess("cnd", context, option[1], exact=True)),
            options,
        )

    return first(attempt, (t for t in subterms(goal) if t.op in ("min", "asinh") and len(t.points) == 2))


def of_angle(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A function with compact support, of the great-circle distance."""
    prover.allows("great_circle_radial")
    need(contains(goal, "acos", "asin") and not context.shapes(goal))

    def options() -> Iterator[tuple[Expr, list[Expr]]]:
        for function, _, core in prover.readings(context, goal):
            if core.atom and core.atom.kind == "acos":
                found = weighted_features(context, core.atom.args[0])
                yield function, [g if w.rational == 1 else fn.sqrt(tree(w)) * g for w, g in found]

    def attempt(option: tuple[Expr, list[Expr]]) -> Fact:
        function, maps = option
        on_circle = context.evidently(tools.count_of(context, maps) <= 2)
        return radial.with_profile(
            prover,
            context,
            substitute(function, {fn.absolute(X): X}),
            number(1 if on_circle else 3),
            lambda profile, unit: prover.step(context, "great_circle_radial", profile, unit, *maps),
        )

    return first(attempt, options())
