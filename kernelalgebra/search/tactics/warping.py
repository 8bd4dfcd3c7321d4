"""Tactics that read a kernel as a simpler one of g(x) and g(y)."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import reduce

from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.intervals import Interval
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import Domain, parse_domain
from kernelalgebra.language.tree import (
    Expr,
    X,
    Y,
    as_written,
    name,
    number,
    substitute,
    subterms,
    swap,
)
from kernelalgebra.search.prover import Prover, first, need

_MAX_MAPS = 8
_PARTS = ("index", "slice")


def _line_holding(context: Context, g: Expr) -> Domain:
    """The smallest simple domain that holds the values of a map."""
    coordinate = g if g.op == "name" or not g.args else g.args[0]
    if coordinate is X and g.op in ("name", "index", "slice"):
        blocks = {context.block_at(context.form(g, at).atoms[0].value[1]) for at in context.positions(g)}
        block = blocks.pop() if len(blocks) == 1 else None
        if block and not block.curved:
            return parse_domain(block.base)
    bounds = [context.signs.of_tree(g, at) & context.signs.of(context.form(g, at)) for at in context.positions(g)]
    values = reduce(Interval.hull, bounds)
    if context.evidently(fn.integer(g)):
        return parse_domain("N+" if values.low >= 1 else "N0" if values.low >= 0 else "Z")
    low = "-inf" if isinstance(values.low, float) else number(Fraction(math.floor(values.low * 1000), 1000))
    high = "inf" if isinstance(values.high, float) else number(Fraction(math.ceil(values.high * 1000), 1000))
    opening = "(" if values.low_open or (values.nonzero and not values.low) else "["
    return parse_domain(f"{opening}{low},{high}{')' if values.high_open else ']'}")


def through_map(prover: Prover, judgment: str, context: Context, goal: Expr, early: bool = False) -> Fact:
    """`early` leaves out x itself and its parts."""
    prover.allows("input_map")
    written = as_written(goal)

    def attempt(g: Expr) -> Fact:
        marks = {g: name("s#"), swap(g): name("t#")}
        marked = substitute(written, marks)
        need(not marked.points)
        domain = _line_holding(context, g)
        if context.shapes(g) != context.shapes(goal):
            need(g is not X and context.shapes(g) == context.shapes(X))
            domain = parse_domain(f"{domain}^{context.domain.dimension or 'd'}")
        space = context.on(domain)
        need(space is not context or g is not X)
        plain = substitute(marked, dict(zip(marks.values(), (X, Y), strict=True)))
        need(not space.shapes(plain))
        return prover.step(context, "input_map", prover.prove(judgment, space, admitted(space, plain)), g)

    maps = [t for t in subterms(written) if t.points == {"x"} and not (early and t.size <= 1 + (t.op in _PARTS))]
    return first(attempt, sorted(maps, key=lambda term: -term.depth)[:_MAX_MAPS])


def by_written_map(prover: Prover, context: Context, goal: Expr) -> Fact:
    """A map is set aside before anything is expanded, which would hide the rest. Plain features need no map."""
    need(goal.op not in ("add", "mul") or any(len(arg.points) == 2 and arg.depth > 3 for arg in goal.args))
    return through_map(prover, "psd", context, goal, early=True)


def by_map(prover: Prover, context: Context, goal: Expr) -> Fact:
    return through_map(prover, "psd", context, goal)


def cnd_by_written_map(prover: Prover, context: Context, goal: Expr) -> Fact:
    return through_map(prover, "cnd", context, goal, early=True)


def cnd_by_map(prover: Prover, context: Context, goal: Expr) -> Fact:
    return through_map(prover, "cnd", context, goal)
