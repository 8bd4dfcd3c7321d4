"""Reading a kernel as a function of one simpler quantity."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.factoring import factored, value_of
from kernelalgebra.algebra.forms import NOTHING, UNIT, Atom, Form, Rational
from kernelalgebra.algebra.singularities import factors_of
from kernelalgebra.algebra.space import reads_whole_vectors
from kernelalgebra.language import functions as fn
from kernelalgebra.language.domains import REALS
from kernelalgebra.language.tree import (
    Expr,
    X,
    Y,
    add,
    as_written,
    equals,
    name,
    number,
    rebuild,
    substitute,
    subterms,
    transform,
)
from kernelalgebra.search.separation import part_of, points_of, select
from kernelalgebra.search.trees import factored_tree, form_of, from_factors, place_of, quotient, tree

# Stands for the quantity while other uses of the points remain. No formula can spell it.
T = name("t#")
_MAX_CANDIDATES = 7


class Shape(NamedTuple):
    """A value as shift + scale * core^order, with abs(core) if `unsigned`."""

    core: Form
    order: Rational
    scale: Form
    shift: Form
    unsigned: bool


def shape_of(context: Context, expr: Expr) -> Shape:
    form = form_of(context, expr)
    shift = select(form, "") if expr.op == "add" else NOTHING
    coefficient, factors = factored(form - shift)
    moving = {factor: e for factor, e in factors.items() if points_of(factor)}
    scale = from_factors(coefficient, {factor: e for factor, e in factors.items() if factor not in moving})
    if len(moving) != 1:
        core = from_factors(1, moving)
        return Shape(core.primitive, 1, scale * core.content, shift, False)
    ((factor, order),) = moving.items()
    wrapper = factor.kind if isinstance(factor, Atom) else ""
    core = factor.args[0] if isinstance(factor, Atom) and wrapper in ("abs", "base") else value_of(factor)
    if order.denominator == 1 and wrapper != "abs" and context.signs.of(core).high <= 0:
        core, scale = -core, scale * (-1 if order % 2 else 1)
    return Shape(core, order, scale, shift, wrapper == "abs")


def _power_of_t(shape: Shape, base: Expr) -> Expr:
    moving = (fn.absolute(base) if shape.unsigned else base, number(shape.order))
    scale = shape.scale.rational
    scaled = quotient(scale, [moving]) if scale is not None else _times(factored_tree(shape.scale), moving)
    return add(tree(shape.shift), scaled) if shape.shift.terms else scaled


def _times(scale: Expr, moving: tuple[Expr, Expr]) -> Expr:
    return scale * quotient(1, [moving])


def replaced(context: Context, goal: Expr, core: Form, reach: int) -> Expr:
    """The goal with T for the core, wherever a subterm no deeper than `reach` is a power of it."""
    done: dict[Expr, Expr] = {}

    def visit(term: Expr) -> Expr:
        if term not in done:
            opaque = len(term.points) < 2 or reads_whole_vectors(term) or term.op in ("index", "slice", "noise")
            done[term] = term if opaque else rebuild(term, map(visit, term.args))
            if len(term.points) == 2 and done[term].points and term.depth <= reach:
                with suppress(Undecided):
                    shape = shape_of(context, term)
                    if shape.core in (core, -core):
                        done[term] = _power_of_t(shape, T if shape.core == core else -T)
        return done[term]

    return visit(goal)


def solved_for(context: Context, goal: Expr, core: Form) -> Expr:
    """The goal with T for the core, by solving core = T for one of its atoms."""
    inner = context.given(equals(core.expr, T), place_of(context, goal))
    return tree(form_of(inner, goal))


class Reading(NamedTuple):
    """The goal is `function`, written in x, of `inner`, whose normal form is `core`."""

    function: Expr
    inner: Expr
    core: Form


def mixed_subterms(expr: Expr) -> list[Expr]:
    """Those that depend on both points and are read at the same position as the whole, smallest first."""
    found: dict[Expr, None] = {}

    def visit(term: Expr) -> None:
        if len(term.points) == 2 and term not in found:
            found[term] = None
            for arg in () if reads_whole_vectors(term) or term.op in ("index", "slice") else term.args:
                visit(arg)

    visit(expr)
    return sorted(found, key=lambda term: term.depth)


def spelled(context: Context, goal: Expr, form: Form) -> Expr:
    """A tree for the form: the user's own, if it is a multiple of an inner product or a squared norm in the goal."""
    for term in mixed_subterms(as_written(goal)):
        if term.op == "dot" or (term.op == "norm" and not term.args[1:]):
            with suppress(Undecided):
                own = term if term.op == "dot" else term**2
                if form == form_of(context, own):
                    return own
                wanted, found = shape_of(context, form.expr), shape_of(context, own)
                if (wanted.core, wanted.order) == (found.core, found.order):
                    ratio = wanted.scale * powers.power(context, found.scale, -UNIT)
                    return own if ratio == UNIT else factored_tree(ratio) * own
    return tree(form)


def cores(context: Context, goal: Expr) -> dict[Form, int]:
    """The quantities that the goal may be a function of, each with the depth of a subterm that shows it."""
    found: dict[Form, int] = {}
    for term in mixed_subterms(goal):
        if len(found) < _MAX_CANDIDATES and (term is not goal or reads_whole_vectors(term)):
            with suppress(Undecided):
                core = shape_of(context, term).core
                if len(points_of(core)) == 2 and -core not in found:
                    found.setdefault(core, term.depth)
    return found


def is_skewed(context: Context, expr: Expr) -> bool:
    """Whether it is a sum of squares of mixed coordinates, which are hard to find again once they are expanded."""
    moving = ([e for base, e in factors_of(term) if base.points] for term in expr.args)
    is_squares = expr.op == "add" and all(orders == [number(2)] for orders in moving)
    return is_squares and len(form_of(context, expr).terms) > 3 * len(expr.args)


def readings(context: Context, goal: Expr) -> Iterator[Reading]:
    """Ways to see the goal as a function of one quantity, the innermost first."""
    goal = as_written(goal)
    seen, unsolved = set(), []
    for term in mixed_subterms(goal):
        if term is not goal and is_skewed(context, term) and not (function := substitute(goal, {term: T})).points:
            yield Reading(substitute(function, {T: X}), term, form_of(context, term))
    for core, depth in cores(context, goal).items():
        function = replaced(context, goal, core, depth + 4)
        if function.points:
            unsolved.append(core)
        else:
            seen.add(core)
            yield Reading(substitute(function, {T: X}), spelled(context, goal, core), core)
    # A p-norm or a symbolic power has no core of its own.
    for term in mixed_subterms(goal):
        if (
            term is not goal
            and term.op == "norm"
            and term.args[1:]
            and not (function := substitute(goal, {term: T})).points
        ):
            yield Reading(substitute(function, {T: X}), term, form_of(context, term))
    usual = [X - Y] if context.shapes(goal) or not context.shapes(X) else [fn.norm(X - Y) ** 2, fn.dot(X, Y)]
    sources: list[Expr | Form] = [*usual, *unsolved[:3]]
    for source in sources:
        with suppress(Undecided):
            core = source if isinstance(source, Form) else form_of(context, source)
            if core not in seen and -core not in seen and not (function := solved_for(context, goal, core)).points:
                seen.add(core)
                yield Reading(substitute(function, {T: X}), tree(core), core)


def at_root(function: Expr) -> Expr:
    """f(sqrt(x)), with the roots taken where that is plain."""
    root = fn.sqrt(X)

    def tidy(term: Expr) -> Expr:
        if term.op == "abs" and term.args[0] in (root, -root):
            return root
        is_even = term.op == "pow" and term.args[1].op == "number" and term.args[1].value % 2 == 0
        if is_even and term.args[0] in (root, -root):
            return quotient(1, [(X, number(term.args[1].value / 2))])
        return term

    return transform(substitute(function, {X: root}), tidy)


def is_affine(context: Context, function: Expr) -> bool:
    if any(term.points and term.op not in ("add", "mul", "neg", "div", "name") for term in subterms(function)):
        return False
    with suppress(Undecided):
        line = context.on(REALS)
        return all(
            part in ((), ((line.form(X).atoms[0], 1),)) for m in line.form(function).terms for part in [part_of(m, "x")]
        )
    return False
