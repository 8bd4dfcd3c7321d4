"""Tactics for distances along a circle, a sphere and hyperbolic space."""

from __future__ import annotations

from collections.abc import Iterator

from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.forms import Atom
from kernelalgebra.checker.facts import Fact
from kernelalgebra.checker.rules import tools
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import Expr, X, contains, number, substitute
from kernelalgebra.search.prover import Prover, first, need
from kernelalgebra.search.separation import points_of, select, weighted_features
from kernelalgebra.search.tactics import radial
from kernelalgebra.search.tactics.anchoring import anchored
from kernelalgebra.search.trees import form_of, simplified, tree


def geodesic(prover: Prover, context: Context, goal: Expr) -> Fact:
    """The distance round a circle or in hyperbolic space that the goal is written with, as a cnd kernel."""

    def round_circle(fold: Atom) -> Fact:
        """min(r, L - r) is L/2 - abs(r - L/2) in the normal form, however it was written."""
        gaps = [atom for atom in fold.args[0].atoms if points_of(atom)]
        need(len(gaps) == 1 and gaps[0].kind == "abs")
        parts = fold.args[0].by_power(gaps[0])
        need(parts.keys() == {0, 1})
        length = simplified(context, -2 * tree(parts[0]) / tree(parts[1]))
        return prover.step(context, "arc_length", tree(select(gaps[0].args[0], "x")), length)

    def attempt(atom: Atom) -> Fact:
        if atom.kind == "abs":
            return round_circle(atom)
        return first(
            lambda option: prover.step(context, "hyperbolic", prover.guess("cnd", context, option[1], exact=True)),
            anchored(context, 1 + 2 * tree(atom.args[0]) ** 2),
        )

    atoms = form_of(context, goal).atoms
    return first(attempt, (atom for atom in atoms if atom.kind in ("abs", "asinh") and len(points_of(atom)) == 2))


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
