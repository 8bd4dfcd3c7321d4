"""Sums and products in the form that `simplify` gives them: a minus sign is a factor, and a quotient is a power."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from kernelalgebra.language.tree import ONE, POINTS, ZERO, Expr, Operand, lift, node, number
from kernelalgebra.numeric.signs import literal

UNDEFINED = node("div", ZERO, ZERO)


def is_pair(expr: Expr) -> bool:
    """Whether it has a value for each pair of points."""
    return expr.names >= POINTS


def factors(expr: Expr) -> tuple[Expr, ...]:
    return expr.args if expr.op == "mul" else (expr,)


def base_and_exponent(expr: Expr) -> tuple[Expr, Fraction]:
    written = expr.op == "pow" and expr.args[1].op == "number"
    return (expr.args[0], expr.args[1].value) if written else (expr, Fraction(1))


def is_subtracted(term: Expr) -> bool:
    first = factors(term)[0]
    return first.op == "number" and first.value < 0


def times(*operands: Operand) -> Expr:
    coefficient = Fraction(1)
    # Powers of opposite signs stay apart, so that t/t is still undefined at 0.
    powers: dict[tuple[Expr, bool], Fraction] = {}
    for factor in (factor for operand in operands for factor in factors(lift(operand))):
        if factor.op == "number":
            coefficient *= factor.value
            continue
        base, exponent = base_and_exponent(factor)
        if exponent.denominator > 1:
            base, exponent = factor, Fraction(1)
        powers[base, exponent > 0] = powers.get((base, exponent > 0), 0) + exponent
    rest = [base if exponent == 1 else base**exponent for (base, _), exponent in powers.items()]
    exponentials = [factor for factor in rest if factor.op == "exp"]
    if len(exponentials) > 1 and any(map(is_pair, exponentials)):
        merged = node("exp", plus(*(factor.args[0] for factor in exponentials)))
        rest = [*(factor for factor in rest if factor.op != "exp"), merged]
    parts = rest if coefficient == 1 and rest else [number(coefficient), *rest]
    return parts[0] if len(parts) == 1 else node("mul", *parts)


def split(expr: Expr) -> tuple[Expr, Expr]:
    """A constant, and the product of the factors that depend on a point."""
    return times(*(f for f in factors(expr) if not f.points)), times(*(f for f in factors(expr) if f.points))


def plus(*operands: Operand) -> Expr:
    """The terms keep their order and their brackets, which decide what cancels exactly."""
    terms = [term for term in map(lift, operands) if term is not ZERO]
    if all(term.op == "number" for term in terms):
        return number(sum(term.value for term in terms))
    if len(terms) == 2 and not any(map(is_pair, terms)):
        (scale, left), (other, right) = map(split, terms)
        # x/l - y/l loses the digits that (x - y)/l keeps.
        if left.points and right.points and scale is times(-1, other) and not (literal(scale) and scale.value**2 == 1):
            return times(scale, node("add", left, times(-1, right)))
    return terms[0] if len(terms) == 1 else node("add", *terms)


def difference(expr: Expr) -> tuple[Expr, Expr] | None:
    """u and v, if it is u - v where each depends on its own point."""
    if expr.op == "add" and len(expr.args) == 2 and is_pair(expr) and not any(map(is_pair, expr.args)):
        return expr.args[0], times(-1, expr.args[1])
    return None


def by_points(parts: Iterable[Expr]) -> tuple[Expr, Expr, Expr, list[Expr]]:
    """The products of the factors in no point, in x and in y, and the factors in both."""
    listed = list(parts)
    constant, left, right = (times(*(f for f in listed if f.points == set(points))) for points in ("", "x", "y"))
    return constant, left, right, [factor for factor in listed if is_pair(factor)]


def without_one(*parts: Expr) -> list[Expr]:
    return [part for part in parts if part is not ONE]
