"""Identities that make a chain of equalities easier to read. Each holds wherever its left side is defined."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import (
    HALF,
    ONE,
    ZERO,
    Expr,
    X,
    Y,
    add,
    as_written,
    is_negated,
    mul,
    node,
    number,
    rebuild,
    subterms,
    swap,
    transform,
)

_TWO = number(2)
_ARITHMETIC = {"add", "mul", "div", "pow", *(op for op, function in fn.FUNCTIONS.items() if function.ball)}
ORIGINS = (mul(0, X), mul(0, Y))  # how a proof writes the zero vector


def size(expr: Expr) -> int:
    """The number of nodes when it is written out."""
    sizes: dict[Expr, int] = {}
    for term in subterms(expr):
        sizes[term] = 1 + sum(sizes[arg] for arg in term.args)
    return sizes[expr]


def tidied(expr: Expr, context: Context, kept: Collection[Expr] = ()) -> Expr:
    """As a person would write it: arithmetic done, no factors of 1, one fraction bar. `kept` terms stay."""

    def change(term: Expr) -> Expr:
        if term in kept or not term.args:
            return term
        if term.op in _ARITHMETIC and all(arg.op == "number" for arg in term.args):
            with suppress(Undecided):
                context.require_defined(term)
                if (exact := context.form(term).rational) is not None and abs(
                    exact.numerator
                ) + exact.denominator < 10**9:
                    return number(exact)
        return _tidy(term)

    return transform(as_written(expr), change)


def _tidy(term: Expr) -> Expr:
    op, args = term.op, term.args
    if op in ("mul", "div") and term not in ORIGINS:
        return _one_fraction(term)
    if op == "add":
        return add(*(part for arg in args for part in (arg.args if arg.op == "add" else [arg]) if part is not ZERO))
    if op == "neg" and args[0].op == "add" and len(args[0].args) == 2 and is_negated(args[0].args[1]):
        return add(-args[0].args[1], -args[0].args[0])
    if op in ("pow", "sqrt"):
        return _power(term, args[0], args[1] if op == "pow" else HALF)
    if op == "apply":
        return rebuild(term, (ZERO if arg in ORIGINS else arg for arg in args))
    return term


def _one_fraction(term: Expr) -> Expr:
    sides: dict[int, list[Expr]] = {1: [], -1: []}
    pending, scale = [(term, 1)], Fraction(1)
    while pending:
        factor, side = pending.pop()
        if factor.op == "number" and factor.value:
            scale *= factor.value**side
        elif factor.op == "neg":
            pending, scale = [*pending, (-factor, side)], -scale
        elif factor.op == "mul" and factor not in ORIGINS:
            pending += [(arg, side) for arg in reversed(factor.args)]
        elif factor.op == "div" and side > 0:
            pending += [(factor.args[1], -1), (factor.args[0], 1)]
        else:
            sides[side].append(factor)
    # A decimal such as 0.37 reads better whole.
    over, under = (scale.numerator, scale.denominator) if scale.denominator < 100 else (scale, 1)
    top = mul(*([abs(over)] if abs(over) != 1 else []), *sides[1])
    bottom = mul(*([under] if under != 1 else []), *sides[-1])
    whole = top if bottom is ONE else top / bottom
    return whole if scale > 0 else -whole


def _power(term: Expr, base: Expr, exponent: Expr) -> Expr:
    if exponent is ONE or exponent is -ONE:
        return base if exponent is ONE else 1 / base
    is_whole = exponent.op == "number" and exponent.value.denominator == 1
    if base.op == "pow" and base.args[1] is _TWO and not is_whole:
        root = base.args[0] if base.args[0].op in ("norm", "abs") else fn.absolute(base.args[0])
        halved = exponent.op == "div" and exponent.args[1] is _TWO
        doubled = (
            number(2 * exponent.value) if exponent.op == "number" else exponent.args[0] if halved else 2 * exponent
        )
        return root if doubled is ONE else root**doubled
    return fn.sqrt(base) if exponent is HALF else term


def expanded(source: Expr, target: Expr) -> Expr | None:
    """The source with its squares of f(x) - f(y) multiplied out, if it has any and the target has none."""
    result = transform(source, _expand)
    return None if result is source or any(map(_is_gap, subterms(target))) else result


def _is_gap(term: Expr) -> bool:
    return term.op == "add" and len(term.args) == len(term.points) == 2 and swap(term.args[0]) is -term.args[1]


def _expand(term: Expr) -> Expr:
    if term.op != "pow" or term.args[1] is not _TWO:
        return term
    base = term.args[0]
    gap = base.args[0] if base.op in ("norm", "abs") and len(base.args) == 1 else base
    if not _is_gap(gap):
        return term
    first, second = gap.args[0], -gap.args[1]
    if base.op == "norm":
        return add(fn.norm(first) ** 2, -mul(2, fn.dot(first, second)), fn.norm(second) ** 2)
    return add(first**2, -mul(2, first, second), second**2)


def call(symbol: str, *args: Expr) -> Expr:
    """A named kernel or function at its arguments."""
    return node("apply", *args, value=symbol)
