"""Values and truth of expressions that have no free names. Nothing here decides a verdict."""

from __future__ import annotations

import math
import operator
from fractions import Fraction

from kernelalgebra.errors import DataError
from kernelalgebra.language.tree import PI, E, Expr

_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def approximate(constant: Expr) -> float:
    values = [approximate(arg) for arg in constant.args]
    try:
        match constant.op:
            case "number":
                return float(constant.value)
            case "name":
                return {PI: math.pi, E: math.e}[constant]
            case "add":
                return sum(values)
            case "mul":
                return math.prod(values)
            case "neg":
                return -values[0]
            case "div":
                return values[0] / values[1]
        return float(getattr(math, constant.op)(*values))
    except (ArithmeticError, ValueError, AttributeError, KeyError):
        raise DataError(f"{constant} is not a finite real number") from None


def truth(condition: Expr) -> bool | None:
    args = condition.args
    if condition.op in ("and", "or"):
        parts = [truth(arg) for arg in args]
        decisive = condition.op == "or"
        return decisive if decisive in parts else None if None in parts else not decisive
    if all(arg.op == "number" for arg in args):
        if condition.op in _COMPARE:
            return bool(_COMPARE[condition.op](args[0].value, args[1].value))
        if condition.op == "integer":
            return Fraction(args[0].value).denominator == 1
    return None


def fails(condition: Expr) -> bool:
    return truth(condition) is False
