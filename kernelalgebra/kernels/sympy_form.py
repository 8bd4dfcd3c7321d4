"""A tree as a SymPy expression, for display and exchange. SymPy never decides a verdict."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

from kernelalgebra.errors import FormulaError
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.shapes import Length
from kernelalgebra.language.tree import COMPARISONS, CONNECTIVES, INF, Expr

# Sums over more coordinates than this stay as Sum.
_UNROLLED = 32
_SAME_NAME = """exp log sqrt sin cos tan sinh cosh tanh asin acos atan asinh erf erfc gamma factorial beta binomial
sign floor besselj besseli besselk"""
SYMPY_FUNCTIONS: dict[str, Any] = {op: getattr(sympy, op) for op in _SAME_NAME.split()} | {
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "add": sympy.Add,
    "mul": sympy.Mul,
    "pow": sympy.Pow,
    # SymPy's own gcd and lcm act on polynomials, so that gcd(x, y) would be 1.
    **{op: sympy.Function(op) for op in ("gcd", "lcm", "noise")},
}
SYMPY_CONDITIONS: dict[str, Any] = dict(
    zip(
        COMPARISONS + CONNECTIVES,
        (sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge, sympy.Eq, sympy.Ne, sympy.And, sympy.Or, sympy.Not),
        strict=True,
    )
)
SYMPY_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "inf": sympy.oo}


def sympy_form(expr: Expr, claim: Claim, coordinate: Any = None) -> Any:
    """`expr`, over the points and declarations of `claim`.

    Names are plain Symbols. A point is a Symbol in one dimension, else an IndexedBase counted from 0.
    A vector gives its entry at `coordinate` or, without one, a column Matrix.
    """
    writer = _Writer(claim)
    length = claim.shapes(expr)
    if length is None or coordinate is not None:
        return writer.entry(expr, sympy.S.Zero if coordinate is None else sympy.Integer(0) + coordinate)
    if length.symbol:
        raise FormulaError(f"{expr} has {length} coordinates: give a domain of one dimension, such as R^3")
    return sympy.Matrix([writer.entry(expr, sympy.Integer(place)) for place in range(length.offset)])


def _count(length: Length | None) -> Any:
    symbol, offset = length or (None, 1)
    return sympy.Symbol(symbol) + offset if symbol else sympy.Integer(offset)


class _Writer:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.shapes = claim, claim.shapes
        self.open_sums = 0
        self.known: dict[tuple[Expr, Any], Any] = {}

    def entry(self, expr: Expr, place: Any) -> Any:
        key = (expr, (place if self.shapes(expr) else None, self.open_sums))
        if key not in self.known:
            self.known[key] = self.convert(expr, place)
        return self.known[key]

    def over(self, length: Length | None, term: Callable[[Any], Any], product: bool = False) -> Any:
        count = _count(length)
        if count.is_Integer and count <= _UNROLLED:
            return (sympy.Mul if product else sympy.Add)(*(term(sympy.Integer(place)) for place in range(count)))
        letters = "ijklmn"
        letter = letters[self.open_sums % len(letters)] + "_" * (self.open_sums // len(letters))
        while letter in self.claim.parameters:
            letter += letter
        index = sympy.Symbol(letter, integer=True)
        self.open_sums += 1
        body = term(index)
        self.open_sums -= 1
        return (sympy.Product if product else sympy.Sum)(body, (index, 0, count - 1))

    def condition(self, expr: Expr, place: Any) -> Any:
        if expr.op in CONNECTIVES:
            return SYMPY_CONDITIONS[expr.op](*(self.condition(arg, place) for arg in expr.args))
        if expr.op in COMPARISONS:
            return SYMPY_CONDITIONS[expr.op](*(self.entry(arg, place) for arg in expr.args))
        if expr.op == "integer":
            value = self.entry(expr.args[0], place)
            return sympy.Eq(sympy.floor(value), value)
        return sympy.Ne(self.entry(expr, place), 0)

    def convert(self, expr: Expr, place: Any) -> Any:
        op, args = expr.op, expr.args
        match op:
            case "number":
                return sympy.Rational(expr.value.numerator, expr.value.denominator)
            case "name":
                return self.symbol(expr, place)
            case "neg":
                return -self.entry(args[0], place)
            case "div":
                return self.entry(args[0], place) / self.entry(args[1], place)
            case "index" | "slice":
                start = expr.value if op == "index" else expr.value[0]
                first = start + (_count(self.shapes(args[0])) if start < 0 else sympy.S.Zero)
                return self.entry(args[0], first + place if self.shapes(expr) else first)
            case "list":
                return self.chosen([self.entry(arg, place) for arg in args], place)
            case "entry":
                return self.cell(args[0], self.entry(args[1], place), self.entry(args[2], place))
            case "matmul":
                return self.over(self.shapes(args[1]), lambda j: self.cell(args[0], place, j) * self.entry(args[1], j))
            case "apply":
                return self.applied(expr, place)
            case "where" | "limit":
                test = self.condition(args[0], place)
                choice = (self.entry(args[1], place), test if op == "where" else ~test)
                return sympy.Piecewise(choice, (self.entry(args[2], place), True))
            case "dot" | "norm" | "sum" | "prod" | "delta":
                return self.reduced(expr)
        if op in SYMPY_FUNCTIONS:
            return SYMPY_FUNCTIONS[op](*(self.entry(arg, place) for arg in args))
        return sympy.Piecewise((1, self.condition(expr, place)), (0, True))

    def symbol(self, expr: Expr, place: Any) -> Any:
        if expr.value in SYMPY_CONSTANTS:
            return SYMPY_CONSTANTS[expr.value]
        if expr.value == "dim":
            return _count(self.shapes.point)
        return sympy.IndexedBase(sympy.Symbol(expr.value))[place] if self.shapes(expr) else sympy.Symbol(expr.value)

    @staticmethod
    def chosen(items: list[Any], place: Any) -> Any:
        if len(items) == 1 or place.is_Integer:
            return items[place if len(items) > 1 else 0]
        cases = [(item, sympy.Eq(place, position)) for position, item in enumerate(items[:-1])]
        return sympy.Piecewise(*cases, (items[-1], True))

    def cell(self, matrix: Expr, row: Any, column: Any) -> Any:
        if matrix.op == "list":
            return self.chosen([self.entry(line, column) for line in matrix.args], row)
        return sympy.IndexedBase(sympy.Symbol(str(matrix)))[row, column]

    def applied(self, expr: Expr, place: Any) -> Any:
        """A vector argument is passed whole, and a vector value takes its coordinate as a last argument."""
        arguments = []
        for arg in expr.args:
            length = self.shapes(arg)
            if length is None:
                arguments.append(self.entry(arg, place))
            elif length.symbol is None:
                arguments += [self.entry(arg, sympy.Integer(position)) for position in range(length.offset)]
            else:
                arguments.append(sympy.Symbol(str(arg)))
        if self.shapes(expr):
            return sympy.Function(f"{expr.value}_at")(*arguments, place)
        return sympy.Function(expr.value)(*arguments)

    def reduced(self, expr: Expr) -> Any:
        first, last = expr.args[0], expr.args[-1]
        length = self.shapes(first) or (None if expr.op == "norm" else self.shapes(last))
        if expr.op == "dot":
            return self.over(length, lambda i: self.entry(first, i) * self.entry(last, i))
        if expr.op == "delta":
            return self.over(length, lambda i: sympy.KroneckerDelta(self.entry(first, i), self.entry(last, i)), True)
        if expr.op != "norm":
            return self.over(length, lambda i: self.entry(first, i), expr.op == "prod")
        if length is None:
            return sympy.Abs(self.entry(first, sympy.S.Zero))
        if len(expr.args) == 1:
            return sympy.sqrt(self.over(length, lambda i: self.entry(first, i) ** 2))
        if last is not INF:
            order = self.entry(last, sympy.S.Zero)
            return self.over(length, lambda i: sympy.Abs(self.entry(first, i)) ** order) ** (1 / order)
        if length.symbol:
            raise FormulaError(f"SymPy has no form for {expr} in every dimension: give a domain such as R^3")
        return sympy.Max(*(sympy.Abs(self.entry(first, sympy.Integer(i))) for i in range(length.offset)))
