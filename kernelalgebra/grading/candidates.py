"""Guesses at a rule's arguments, from what the student wrote. A wrong guess costs time and nothing else."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.errors import FormulaError
from kernelalgebra.language.functions import sqrt
from kernelalgebra.language.tree import (
    DIM,
    ONE,
    ZERO,
    E,
    Expr,
    X,
    diagonal,
    is_negated,
    mul,
    name,
    number,
    subterms,
    swap,
)
from kernelalgebra.search.trees import simplified


def factors(expr: Expr) -> list[Expr]:
    """Of a product or a quotient, however it is bracketed. A minus sign is the factor -1."""
    if expr.op == "mul":
        return [part for arg in expr.args for part in factors(arg)]
    if expr.op == "div":
        return factors(expr.args[0]) + [1 / part for part in factors(expr.args[1])]
    return [-ONE, *factors(-expr)] if is_negated(expr) else [] if expr is ONE else [expr]


def constant_and_rest(expr: Expr) -> tuple[Expr, Expr]:
    parts = factors(expr)
    return mul(*(part for part in parts if not part.points)), mul(*(part for part in parts if part.points))


def is_exponential(expr: Expr) -> bool:
    """Its exponent is then its last argument."""
    return expr.op == "exp" or (expr.op == "pow" and expr.args[0] is E)


def left_factor(expr: Expr) -> Expr:
    return mul(*(part for part in factors(expr) if part.points == {"x"}))


def tidied(context: Context, expr: Expr) -> Iterator[Expr]:
    """The expression simplified, or nothing if the algebra cannot."""
    with suppress(Undecided, FormulaError):
        yield simplified(context, expr)


def halves(context: Context, expr: Expr) -> Iterator[Expr]:
    """Each f for which the expression may be f(x)*f(y), or dot(f(x), f(y))."""
    for form in (expr, *tidied(context, expr)):
        size, rest = constant_and_rest(form)
        inner = [part for part in factors(rest) if part.op == "dot" and part.args[1] is swap(part.args[0])]
        vectors = [X if part.args[0].points == {"y"} else part.args[0] for part in inner[:1]]
        yield mul(*([] if size is ONE else [sqrt(size)]), *factors(left_factor(rest)), *vectors)
    for square in (*tidied(context, diagonal(expr)), diagonal(expr)):
        yield sqrt(square)
    if expr.op == "pow" and not expr.args[1].points:
        yield from (half ** expr.args[1] for half in halves(context, expr.args[0]))


def pool(context: Context, kind: str, target: Expr, hints: Sequence[Expr]) -> list[Expr]:
    """Arguments of a kind, the likeliest first."""
    parts = [*hints, *reversed(list(subterms(target)))]
    numbers = [part for part in parts if not part.points]
    if kind == "kernel":
        found = [target, *hints]
    elif kind in ("number", "numbers"):
        sizes = [constant_and_rest(part)[0] for part in parts]
        found = [*numbers, *sizes, *(-each for each in numbers + sizes), ZERO, ONE, number(2), number(3), DIM]
    else:
        scales = [name(symbol) for symbol in context.claim.parameters if not context.kind(symbol)]
        stretched = [g for s in scales for g in (X / s, X * s, X * sqrt(s), X / (sqrt(2) * s))]
        found = [*(part for part in parts if part.points == {"x"}), X, *stretched, *numbers, ZERO]
    return list(dict.fromkeys(found))
