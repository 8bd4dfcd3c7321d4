"""Tactics that first take out a factor f(x)*f(y) that the spelling does not show."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import POSITIVES, REALS
from kernelalgebra.language.tree import (
    ONE,
    ZERO,
    Expr,
    X,
    Y,
    as_written,
    diagonal,
    node,
    number,
    substitute,
    subterms,
    swap,
)
from kernelalgebra.search.prover import Prover, first, need
from kernelalgebra.search.trees import factored_tree, form_of, point_at, power_factors, reduced_product, simplified


def anchors(context: Context, goal: Expr) -> list[Expr]:
    """Likely special points: those in the formula, then 0, then the ends of the domain or a sphere's poles."""
    named = [arg for t in subterms(goal) if t.op == "apply" for arg in t.args if not arg.points]
    shifts = (t for t in subterms(goal) if t.op == "add" and len(t.args) == 2 and t.args[0] is X)
    named += [-t.args[1] for t in shifts if not t.args[1].points]
    blocks, size = context.domain.blocks, context.domain.dimension
    if blocks[0].kind == "sphere" and size and not blocks[1:]:
        indices = dict.fromkeys(t.value % size for t in subterms(goal) if t.op == "index")
        return [node("list", *(int(i == index) for i in range(size))) for index in indices]
    ends = (end for block in blocks for end in (block.low, block.high) if end is not None)
    return list(dict.fromkeys(z if context.shapes(z) else point_at(context, z) for z in [*named, ZERO, *ends]))[:3]


def anchored(context: Context, base: Expr) -> Iterator[tuple[Expr, Expr]]:
    """f = base(x, z) and base/(f(x)*f(y)), which is cnd if the base has only one positive square."""
    for z in (ZERO, ONE):
        with suppress(Undecided):
            edge = substitute(base, {Y: point_at(context, z)})
            context.require_defined(edge)
            f = factored_tree(form_of(context, edge))
            if f.points and context.holds(f > 0):
                yield f, simplified(context, base / (f * swap(f)))
                return


def by_anchoring(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A negative power of a(x)*a(y) - k, for a valid k."""
    prover.allows("mixture")
    mixed = [pair for pair in power_factors(goal) if len(pair[0].points) == 2 and not pair[1].points]
    need(len(mixed) == 1 and not context.evidently(mixed[0][1] >= 0) and not prover.guesses)
    ((base, order),) = mixed

    def attempt(option: tuple[Expr, Expr]) -> Fact:
        f, psi = option
        profile = prover.step(context.on(POSITIVES), "cm_power", simplified(context, -order))
        fact = prover.step(context, "mixture", profile, prover.guess("cnd", context, psi, exact=True))
        fact = prover.step(context, "conjugate", fact, f**order)
        rest = reduced_product(context, goal / base**order)
        return prover.times(fact, rest)

    return first(attempt, anchored(context, base))


def by_homogeneity(prover: Prover, context: Context, goal: Expr) -> Fact:
    """k(t*x, t*y) = t^a*k(x, y) makes k a function of log(x) - log(y), times (x*y)^(a/2)."""
    prover.allows("input_map", "conjugate")
    need(not context.shapes(X) and context.evidently(X > 0) and not prover.guesses)

    def at(first: Expr, second: Expr, kernel: Expr) -> Expr:
        return substitute(kernel, {X: first, Y: second})

    written, positives, line = as_written(goal), context.on(POSITIVES), context.on(REALS)
    whole = admitted(positives, written)
    unit, growth = at(ONE, ONE, whole), at(number(2), number(2), whole)
    need(positives.holds(unit > 0) and positives.equal(at(2 * X, 2 * Y, whole) * unit, whole * growth))
    profile = admitted(line, at(fn.exp((X - Y) / 2), fn.exp((Y - X) / 2), written))
    fact = prover.step(context, "input_map", prover.guess("psd", line, profile), fn.log(X))
    return prover.step(context, "conjugate", fact, simplified(context, fn.sqrt(diagonal(goal) / unit)))
