"""Tactics that start again from another spelling. The checker decides whether it is the same kernel."""

from __future__ import annotations

from collections.abc import Iterator

from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import (
    COMPARISONS,
    ONE,
    ZERO,
    E,
    Expr,
    add,
    as_written,
    diagonal,
    equals,
    mul,
    node,
    substitute,
    subterms,
    swap,
    transform,
)
from kernelalgebra.search.prover import Prover, first, need
from kernelalgebra.search.trees import factored_tree, form_of, power_factors, reduced_product, tree


def by_filled_value(prover: Prover, context: Context, goal: Expr) -> Fact:
    """The value at a removable singularity may be a formula for the whole, as in Dirichlet's kernel."""
    need(goal.op == "limit" and len(goal.args[1].points) == 2)
    return prover.guess("psd", context, admitted(context, goal.args[1]))


def as_exponential(prover: Prover, context: Context, goal: Expr) -> Fact:
    """e^t and 1/exp(t), as exp(t) and exp(-t)."""
    factors = [pair for pair in power_factors(goal) if pair[0] is not ONE]
    need(goal.op != "exp" and [base for base, _ in factors] == [E])
    return prover.prove("psd", context, fn.exp(factors[0][1]))


def by_sincs(prover: Prover, context: Context, goal: Expr) -> Fact:
    """With the denominator shared out, so that each sine or Bessel function has its own."""
    need(goal.op == "limit")
    parts = []
    for base, e in factors_of(as_written(goal)):
        if base.op in ("sin", "besselj") and len(base.points) == 2 and e.value > 0:
            below = base.args[0] if base.op == "sin" else base.args[1] ** base.args[0]
            parts += [base / below] * int(e.value)
    need(1 < len(parts) < 20)
    fact = prover.combined("product", [prover.guess("psd", context, admitted(context, part)) for part in parts])
    return prover.times(fact, reduced_product(context, as_written(goal) / mul(*parts)))


def _half_angle(term: Expr) -> Expr:
    is_versine = term.op == "add" and len(term.args) == 2 and term.args[0] is ONE and (-term.args[1]).op == "cos"
    return 2 * fn.sin((-term.args[1]).args[0] / 2) ** 2 if is_versine else term


def _unguarded(term: Expr) -> Expr:
    """Without the test that a program puts round 0/0, or puts round 0*log(0)."""
    if term.op != "where" or not term.args[0].points:
        return term
    moving = [branch for branch in term.args[1:] if branch.points]
    test = term.args[0]
    return moving[-1] if test.op == "==" and moving else moving[0] if len(moving) == 1 and ZERO in test.args else term


def _through_delta(term: Expr) -> Expr:
    """With a test of whether two points agree as a factor that is 1 where they do."""
    if term.op in COMPARISONS and term.args[0].op == "delta" and term.args[1].op == "number":
        agree = term.op in (">", "!=") if term.args[1] is ZERO else term.op in ("==", ">=", ">")
        return term.args[0] if agree else 1 - term.args[0]
    if term.op == "!=" and swap(term.args[0]) is term.args[1]:
        return 1 - equals(*term.args)
    if term.op == "where":
        test, yes, no = term.args
        if test.op == "add" and test.args[0] is ONE and len(test.args) == 2:
            test, yes, no = -test.args[1], no, yes
        if test.op in ("delta", "==") and swap(test.args[0]) is test.args[1]:
            gap = diagonal(yes - no)
            return add(no, node("mul", *([fn.sqrt(gap), swap(fn.sqrt(gap))] if gap.points else [gap]), test))
    return term


def _spellings(context: Context, goal: Expr) -> Iterator[Expr]:
    written = as_written(goal)
    for change in (_half_angle, _through_delta, _unguarded):
        if (other := transform(written, change)) is not written:
            yield other
    for test in (t for t in subterms(written) if t.op in ("delta", "==", "!=") and not context.shapes(t)):
        # A function of something that is 0 or 1 is a straight line.
        off, on = (substitute(written, {test: value}) for value in (ZERO, ONE))
        if not off.points:
            yield on + (off - on) * equals(*test.args) if test.op == "!=" else off + (on - off) * test
    plain = tree(form_of(context, goal))

    def over_one_denominator(term: Expr) -> Expr:
        is_split = term.op == "exp" and term.args[0].op == "add" and len(term.points) == 2
        return fn.exp(factored_tree(form_of(context, term.args[0]))) if is_split else term

    yield from dict.fromkeys([transform(plain, over_one_denominator), plain])


def respelled(prover: Prover, context: Context, goal: Expr) -> Fact:
    need(not prover.guesses)
    return first(
        lambda other: prover.rewritten(prover.guess("psd", context, admitted(context, other)), goal),
        _spellings(context, goal),
    )
