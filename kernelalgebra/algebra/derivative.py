"""Differentiation of a tree. The result is the derivative wherever it and the original are both defined."""

from __future__ import annotations

from kernelalgebra.algebra.budget import Undecided, checkpoint
from kernelalgebra.language.functions import FUNCTIONS, log
from kernelalgebra.language.tree import ONE, ZERO, Expr, X, add, mul, number


def _plus(terms: list[Expr]) -> Expr:
    return add(*(term for term in terms if term is not ZERO))


def _times(*factors: Expr) -> Expr:
    return ZERO if ZERO in factors else mul(*(factor for factor in factors if factor is not ONE))


def derivative(expr: Expr, variable: Expr = X) -> Expr:
    """With respect to a name that stands for a number."""
    done: dict[Expr, Expr] = {variable: ONE}

    def slope(term: Expr) -> Expr:
        if term not in done:
            checkpoint()
            done[term] = work_out(term) if variable.value in term.names else ZERO
        return done[term]

    def work_out(term: Expr) -> Expr:
        args = term.args
        match term.op:
            case "add":
                return _plus([slope(arg) for arg in args])
            case "neg":
                return -slope(args[0])
            case "mul":
                return _plus([_times(*args[:i], slope(arg), *args[i + 1 :]) for i, arg in enumerate(args)])
            case "div":
                top, bottom = args
                return _plus([_times(slope(top), 1 / bottom), -_times(slope(bottom), top / bottom**2)])
            case "pow" if variable.value in args[1].names:
                return _times(term, slope(args[1] * log(args[0])))
            case "pow":
                base, exponent = args
                lower = number(exponent.value - 1) if exponent.op == "number" else exponent - 1
                return _times(exponent, base**lower, slope(base))
        rule = FUNCTIONS[term.op].derivative if term.op in FUNCTIONS else None
        if rule is None or any(variable.value in arg.names for arg in args[:-1]):
            raise Undecided(f"{term} has no derivative in the table")
        return _times(rule(*args), slope(args[-1]))

    return slope(expr)
