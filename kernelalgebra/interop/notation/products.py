"""A run of factors as one product: how far a division reaches, and which vectors meet in an inner product."""

from __future__ import annotations

from dataclasses import dataclass, replace

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.tokens import Token
from kernelalgebra.language import limits
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.tree import POINTS, Expr, div, mul, node

# A node that lives only until its product is read.
TRANSPOSE = "transpose"


@dataclass(frozen=True)
class Factor:
    """`op` joins it to the factor before: *, /, ·, @, min, max, or nothing."""

    op: str
    value: Expr
    token: Token


class Products:
    def __init__(self, assumptions: Assumptions, on_numbers: bool, notes: list[str]) -> None:
        self.assumptions, self.on_numbers, self.notes = assumptions, on_numbers, notes

    def is_vector(self, expr: Expr) -> bool:
        """In the sense of linear algebra, so x - y is one, but min(x, y) is not."""
        op, args = expr.op, expr.args
        if op in ("name", "apply"):
            declared = self.assumptions.declaration(expr.value)
            return expr.value in POINTS or bool(declared and (declared.kind == "vector" or declared.size))
        if op in ("add", "neg"):
            return any(map(self.is_vector, args)) and all(
                self.is_vector(a) or a.op == "name" or a.op == "neg" for a in args
            )
        if op == "mul":
            return sum(map(self.is_vector, args)) == 1
        return self.is_vector(args[0]) if op == "div" else op in ("slice", "list", "matmul")

    def is_matrix(self, expr: Expr) -> bool:
        if expr.op in (TRANSPOSE, "sqrtm"):
            return self.is_matrix(expr.args[0])
        if expr.op == "list":
            return expr.args[0].op == "list"
        return expr.op == "name" and self.assumptions.kind(expr.value) in ("matrix", "psd")

    def inner(self, left: Expr, right: Expr) -> Expr:
        left, right = (side.args[0] if side.op == TRANSPOSE else side for side in (left, right))
        for side in (left, right):
            if side.op == "name" and not self.is_vector(side) and not self.on_numbers:
                raise FormulaError(f"{side} is used as an array but is not declared as one: assume vector({side})")
        return node("dot", left, right)

    def dot(self, left: Expr, right: Expr) -> Expr:
        """NumPy's dot, which also multiplies by a matrix."""
        if not self.is_matrix(right):
            return node("matmul", left, right) if self.is_matrix(left) else self.inner(left, right)
        if self.assumptions.kind(right.value) != "psd":
            raise FormulaError("only a psd matrix may come after a vector here: write dot(x, A @ y)")
        return node("matmul", right, left.args[0] if left.op == TRANSPOSE else left)

    def product(self, factors: list[Factor]) -> Expr:
        if len(factors) == 1:
            return factors[0].value
        if wedge := next((factor for factor in factors if factor.op in ("min", "max")), None):
            if len(factors) > 2:
                raise wedge.token.error(f"the reach of this {wedge.op} is ambiguous: write {wedge.op}(a, b)")
            return node(wedge.op, factors[0].value, factors[1].value)
        above: list[Expr] = []
        for factor in self._contracted(self._with_denominators(factors)):
            if factor.op == "/":
                above = [div(mul(*above), factor.value)]
            else:
                above.append(factor.value)
            if above[0].depth > 2 * limits.MAX_NESTING:
                raise factor.token.error(f"operations are nested more than {2 * limits.MAX_NESTING} deep")
        return mul(*above)

    def _with_denominators(self, factors: list[Factor]) -> list[Factor]:
        """‖x−y‖²/2σ² divides by 2σ², and 1/2 ‖x−y‖² by 2 alone. Where usage is split, ask."""
        done: list[Factor] = []
        place, points_above = 0, False
        while place < len(factors):
            first, end = factors[place], place + 1
            while first.op == "/" and end < len(factors) and not factors[end].op:
                if not self._joins_denominator(first, factors[end], points_above):
                    self.notes += [f"the division is by {first.value} alone"] if end == place + 1 else []
                    break
                end += 1
            if end > place + 1:
                first = replace(first, value=self.product([replace(first, op=""), *factors[place + 1 : end]]))
                self.notes.append(f"the division is by all of {first.value}")
            done.append(first)
            place, points_above = end, points_above or bool(first.value.points)
        return done

    @staticmethod
    def _joins_denominator(below: Factor, following: Factor, points_above: bool) -> bool:
        tight, is_name = following.token.tight, following.token.kind == "NAME"
        if not following.value.points:
            if not below.value.points and (tight or (points_above and is_name)):
                return True
            if not below.value.points and below.value.op == "number" and not is_name:
                return False
        elif below.value.points:
            both_lengths = {below.value.op, following.value.op} <= {"norm", "abs"}
            if both_lengths or (tight and following.token.kind != "FUNCTION") or below.value.op == TRANSPOSE:
                return True
        elif not tight or not (points_above or following.value.op == "name") or following.token.text == "exp":
            return False
        raise following.token.error(
            "a/b c is ambiguous: write a/(b*c) if this factor is below the line, or (a/b)*c if it is above"
        )

    def _contracted(self, factors: list[Factor]) -> list[Factor]:
        done: list[Factor] = []
        pending = factors[::-1]
        while pending:
            factor = pending.pop()
            value, upcoming = factor.value, pending[-1] if pending else None
            if self.is_matrix(value) and upcoming and upcoming.op != "/":
                pending.append(replace(factor, value=self._applied(value, pending)))
            elif value.op == TRANSPOSE and (row := self._row_times(value.args[0], pending)) is not None:
                done.append(replace(factor, value=row))
            elif value.op == TRANSPOSE and done and done[-1].op != "/" != factor.op and self.is_vector(done[-1].value):
                done[-1] = replace(done[-1], value=self.inner(done[-1].value, value))
            elif upcoming and factor.op != "/" and self._meets(value, upcoming, pending):
                row = self._row_times(value, pending)
                done.append(factor if row is None else replace(factor, value=row))
            else:
                done.append(factor)
        return done

    def _meets(self, value: Expr, upcoming: Factor, pending: list[Factor]) -> bool:
        """Whether a sign between this factor and the next stands for an inner product."""
        if upcoming.op == "@":
            return True
        if upcoming.op != "·" or self.on_numbers or not self.is_vector(value):
            return False
        # In x·2y the number is only a scale.
        scaled = upcoming.value.op == "number" and len(pending) > 1 and not pending[-2].op
        return self.is_vector(pending[-2].value if scaled else upcoming.value)

    def _applied(self, matrix: Expr, pending: list[Factor]) -> Expr:
        following = pending.pop()
        value = following.value
        if value.op == "list" and len(value.args) == 2 and not following.op and following.token.tight:
            return node("entry", matrix, *value.args)
        if self.is_matrix(value) and pending and len(pending) < limits.MAX_NESTING:
            value = self._applied(value, pending)
        if matrix.op == TRANSPOSE:
            raise following.token.error("a transposed matrix can only come first, as in x^T A^T y, which is (A x)^T y")
        return node("matmul", matrix, value)

    def _row_times(self, row: Expr, pending: list[Factor]) -> Expr | None:
        """The row times the matrices and the one vector that follow it, or None if no vector does."""
        scales = []
        while pending and pending[-1].op != "/":
            factor = pending[-1]
            value = factor.value
            if value.op == "number":
                scales.append(pending.pop().value)
            elif self.is_matrix(value) and value.op == TRANSPOSE:
                row = node("matmul", pending.pop().value.args[0], row)
            elif self.is_matrix(value) and len(pending) > 1:
                pending.pop()
                pending.append(replace(factor, value=self._applied(value, pending)))
            elif value.op == TRANSPOSE and factor.op != "@":
                break
            elif value.points or self.is_vector(value):
                if value.op == "pow" and row.op != "pow" and factor.token.kind == "NAME":
                    raise factor.token.error("x^T y^2 is ambiguous: write (x^T y)^2, or x^T (y^2)")
                if not self.is_vector(value) and self.is_vector(row) and value.op in ("dot", "norm"):
                    break
                return mul(*scales, self.inner(row, pending.pop().value))
            else:
                label = value.value if value.op == "name" else "A"
                raise factor.token.error(
                    f"{value} is used as a matrix or a vector but is not declared as one: name it, and assume "
                    f"psd({label}), matrix({label}) or vector({label})"
                )
        if scales:
            raise FormulaError("expected a vector after the transposed one")
        return None
