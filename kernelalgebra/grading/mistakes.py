"""Says why a line does not follow, by the shape of its smallest part that fails."""

from __future__ import annotations

from collections.abc import Callable

from kernelalgebra.grading.candidates import constant_and_rest, factors, is_exponential, left_factor, tidied
from kernelalgebra.grading.comparing import difference
from kernelalgebra.grading.steps import Step
from kernelalgebra.language.functions import FUNCTIONS, integer
from kernelalgebra.language.tree import ONE, ZERO, Expr, diagonal, equals, is_negated, mul, swap

ONE_MATRIX = (
    "one Gram matrix is not a proof: a kernel is valid only if the matrix of every finite set of points is positive "
    "semidefinite. For example, 1 - x*y passes at the point 0 and fails at the point 2"
)
_DIFFERENCE = "a difference of kernels need not be valid: 1 and x*y are valid, but 1 - x*y is negative at x = y = 2"
_SCHWARZ = "a valid kernel has k(x, y)^2 <= k(x, x)*k(y, y)"
_DECAY = (
    "Unlike exp(k), exp(-k) need not be valid, since its series has negative coefficients: "
    "the Gram matrix of exp(-x*y) at 0 and 1 has determinant 1/e - 1 < 0"
)
_ROOT = (
    "a fractional power of a kernel need not be valid: dot(x, y)^2 is valid, but its root "
    "abs(dot(x, y)) fails at the four points (1, 0), (1, 1), (0, 1), (-1, 1) with weights 3, -2, 3, -2"
)
_QUOTIENT = (
    "a quotient or negative power of a kernel need not be valid: 1 + x*y is valid, but the Gram matrix of "
    "1/(1 + x*y) at 0 and 1 has determinant -1/2"
)


class Mistakes:
    def __init__(self, step: Step, show: Callable[[Expr], str]) -> None:
        """`step` has every closure rule, so that the blame falls on what none of them could give."""
        self.step, self.show, self.holds = step, show, step.context.holds

    def valid(self, expr: Expr) -> bool:
        return self.step.operand(expr) is not None

    def explain(self, expr: Expr) -> str | None:
        """None if the expression is valid by the closure rules, or if its shape suggests no mistake."""
        if self.valid(expr):
            return None
        if not expr.points:
            return self._sign(expr, "constant")
        if len(expr.points) == 1 and difference(self.step.context, expr, swap(expr)):
            return f"{self.show(expr)} is not valid: it depends on one point alone, so it is not symmetric"
        if self._vanishes_on_diagonal_only(expr):
            return f"{self.show(expr)} is not valid: it is 0 where x = y but not everywhere, and {_SCHWARZ}"
        if expr.op == "add":
            return self._sum(expr)
        if is_exponential(expr):
            exponent = expr.args[-1]
            if self.valid(-exponent):
                return f"{self.show(expr)} has minus a kernel in its exponent. {_DECAY}"
            return self._inside(exponent)
        if expr.op in ("mul", "div", "neg"):
            return self._product(expr)
        if expr.op in ("sqrt", "pow") and self.valid(expr.args[0]):
            return self._power(expr)
        if expr.op == "pow" and not expr.args[1].points:
            return self._inside(expr.args[0])
        if expr.op in FUNCTIONS and len(expr.args) == 1 and len(expr.points) == 2 and self.valid(expr.args[0]):
            return f"no closure rule gives {self.show(expr)}: a function of a valid kernel need not be valid"
        return None

    def fallacy(self, expr: Expr) -> str | None:
        """For a difference or a root of valid kernels. It may happen to be valid, but not for that reason."""
        if expr.op == "add" and any(map(is_negated, expr.args)):
            terms = (-term if is_negated(term) else term for term in expr.args)
            return self._sum(expr) if all(map(self.valid, terms)) else None
        order = expr.args[1] if expr.op == "pow" else ONE
        is_root = expr.op == "sqrt" or (order.op == "number" and order.value % 1)
        return self._power(expr) if is_root and expr.points and self.valid(expr.args[0]) else None

    def _vanishes_on_diagonal_only(self, expr: Expr) -> bool:
        context = self.step.context
        seen = difference(context, diagonal(expr), ZERO) == "" and difference(context, expr, ZERO)
        return bool(seen) and self.holds(equals(diagonal(expr), 0))

    def _inside(self, part: Expr) -> str | None:
        if self.valid(part):
            return None
        return self.explain(part) or f"no earlier line shows that {self.show(part)} is valid"

    def _sign(self, c: Expr, role: str) -> str:
        c = next(tidied(self.step.context, c), c)
        if self.holds(c <= 0):
            return f"the {role} {self.show(c)} is negative, and a valid kernel has k(x, x) >= 0"
        return f"the {role} {self.show(c)} must not be negative, and the assumptions do not ensure that"

    def _sum(self, expr: Expr) -> str | None:
        for term in expr.args:
            if is_negated(term) and self.valid(-term) and not self.valid(term):
                return f"{self.show(-term)} is subtracted, and {_DIFFERENCE}"
        return next(filter(None, map(self._inside, expr.args)), None)

    def _product(self, expr: Expr) -> str | None:
        size, rest = constant_and_rest(expr)
        if size is not ONE:
            if self.valid(rest):
                return self._sign(size, "scale")
            return self._inside(rest) if self.holds(size >= 0) else None
        parts = factors(expr)
        for part in parts:
            if part.op == "div" and len(part.points) == 2 and self.valid(part.args[1]):
                return f"it divides by {self.show(part.args[1])}, and {_QUOTIENT}"
        left, right = left_factor(expr), mul(*(part for part in parts if part.points == {"y"}))
        if not self.step.context.equal(swap(left), right):
            return (
                f"f(x)*k(x, y)*f(y) needs the same function on both sides, but x has {self.show(left)} "
                f"and y has {self.show(right)}"
            )
        return next(
            (
                self._inside(part)
                for part in parts
                if len(part.points) == 2 and part is not expr and not self.valid(part)
            ),
            None,
        )

    def _power(self, expr: Expr) -> str:
        order = expr.args[-1]
        if expr.op == "pow" and self.holds(order < 0):
            return f"{self.show(expr)} has a negative power, and {_QUOTIENT}"
        if expr.op == "pow" and order.op != "number":
            missing = order >= 0 if self.holds(integer(order)) else integer(order)
            return f"the power must be a whole number, not negative, and the assumptions do not ensure {missing}"
        return f"{self.show(expr)} takes a root, and {_ROOT}"
