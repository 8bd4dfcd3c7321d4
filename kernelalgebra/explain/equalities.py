"""Identities that make a chain of equalities easier to read. Each holds wherever its left side is defined."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import (
    HALF,
    ONE,
    PI,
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


def tidied(expr: Expr, context: Context, kept: Collection[Expr] = ()) -> Expr:
    """As a person would write it: arithmetic done, no factors of 1, one fraction bar. `kept` terms stay."""

    def change(term: Expr) -> Expr:
        if term in kept or not term.args:
            return term
        if term.op in _ARITHMETIC and all(arg.op == "number" for arg in term.args):
            with suppress(Undecided):
                context.require_defined(term)
                exact = context.form(term).rational
                if exact is not None and abs(exact.numerator) + exact.denominator < 10**9:
                    return number(exact)
        if term.op == "pow" and term.args[0] is ZERO and not term.args[1].names - set(context.claim.parameters):
            with suppress(Undecided):
                return ZERO if context.evidently(term.args[1] > 0) else term
        return _tidy(term)

    return transform(as_written(expr), change)


def outline(expr: Expr, context: Context) -> Expr:
    """The same for two formulas that differ only in tidiness, or in the order of their terms and factors."""

    def ordered(term: Expr) -> Expr:
        return node(term.op, *sorted(term.args, key=id)) if term.op in ("add", "mul", "min", "max") else term

    return transform(tidied(expr, context), ordered)


def _tidy(term: Expr) -> Expr:
    op, args = term.op, term.args
    if op in ("mul", "div") and term not in ORIGINS:
        return _one_fraction(term)
    if op == "add":
        terms = [part for arg in args for part in (arg.args if arg.op == "add" else [arg]) if part is not ZERO]
        first = next((place for place, part in enumerate(terms) if not is_negated(part)), 0)
        return add(*terms[first : first + 1], *terms[:first], *terms[first + 1 :])
    if op == ">" and args[0].op == "number":
        return args[1] < args[0]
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
        elif factor.op == "div":
            pending += [(factor.args[1], -side), (factor.args[0], side)]
        else:
            sides[side].append(factor)
    # A decimal such as 0.37 reads better whole.
    under = scale.denominator if scale.denominator < 100 else 1
    over = abs(scale) * under
    top = mul(*([over] if over != 1 else []), *_gathered(sides[1]))
    bottom = mul(*([under] if under != 1 else []), *sides[-1])
    whole = top if bottom is ONE else top / bottom
    return whole if scale > 0 else -whole


def _gathered(factors: list[Expr]) -> list[Expr]:
    """Equal factors make a power, and pi and the letters go in front: pi*t*acos(t)."""

    def rank(factor: Expr) -> int:
        base = factor.args[0] if factor.op == "pow" else factor
        return 0 if base is PI else 1 if base.op == "name" and not factor.points else 2

    return sorted((factor**count if count > 1 else factor for factor, count in Counter(factors).items()), key=rank)


def _power(term: Expr, base: Expr, exponent: Expr) -> Expr:
    if exponent is ONE or exponent is -ONE:
        return base if exponent is ONE else 1 / base
    if base.op == "sqrt" and exponent is _TWO:
        return base.args[0]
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
