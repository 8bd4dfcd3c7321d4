"""Signs that a tree shows by its shape. They only choose between formulas that agree on paper."""

from __future__ import annotations

from collections.abc import Iterable

from kernelalgebra.language.tree import COMPARISONS, CONNECTIVES, DIM, PI, E, Expr

_UNKNOWN, _NONNEGATIVE, _POSITIVE = range(3)


def literal(expr: Expr, denominator: int = 1) -> bool:
    """Whether it is a written number, and a multiple of 1/denominator."""
    return expr.op == "number" and denominator % expr.value.denominator == 0


def is_even(expr: Expr) -> bool:
    return literal(expr) and expr.value % 2 == 0


class Signs:
    def __init__(self, positive: Iterable[Expr], nonnegative: Iterable[Expr]) -> None:
        self._known = dict.fromkeys(nonnegative, _NONNEGATIVE) | dict.fromkeys([*positive, PI, E, DIM], _POSITIVE)

    def positive(self, expr: Expr) -> bool:
        return self._sign(expr) == _POSITIVE

    def nonnegative(self, expr: Expr) -> bool:
        return self._sign(expr) >= _NONNEGATIVE

    def _sign(self, expr: Expr) -> int:
        if expr not in self._known:
            self._known[expr] = self._work_out(expr)
        return self._known[expr]

    def _work_out(self, expr: Expr) -> int:
        signs = [self._sign(arg) for arg in expr.args]
        match expr.op:
            case "number":
                return int(expr.value >= 0) + int(expr.value > 0)
            case "exp" | "cosh":
                return _POSITIVE
            case "add":
                return min(signs) and max(signs)
            case "mul" | "div" | "min" | "sum" | "prod" | "index" | "slice" | "list":
                return min(signs)
            case "max":
                return max(signs)
            case "where":
                return min(signs[1:])
            case "pow":
                return max(signs[0], int(is_even(expr.args[1])))
        return int(expr.op in ("abs", "norm", "noise", *COMPARISONS, *CONNECTIVES))
