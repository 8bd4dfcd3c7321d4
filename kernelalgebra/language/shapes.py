"""Which subterms are numbers and which are vectors, and of what length."""

from __future__ import annotations

from typing import NamedTuple

from kernelalgebra.errors import FormulaError
from kernelalgebra.language.assumptions import CALLABLE_KINDS, Assumptions
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.tree import INF, POINTS, Expr


class Length(NamedTuple):
    """`symbol + offset` coordinates. The symbol is "dim", a declared function's size, or None for zero."""

    symbol: str | None
    offset: int

    def __str__(self) -> str:
        return f"{self.symbol}{self.offset:+}".removesuffix("+0") if self.symbol else str(self.offset)


def fixed(count: int) -> Length | None:
    """A vector with one coordinate is a number."""
    return None if count == 1 else Length(None, count)


def length_of(dimension: int | None) -> Length | None:
    return Length("dim", 0) if dimension is None else fixed(dimension)


class Shapes:
    """The length of each subterm (None for a number), or a FormulaError that says what does not fit."""

    def __init__(
        self,
        point: Length | None,
        claimed: Length | None,
        assumptions: Assumptions,
        least: dict[str, int] | None = None,
    ) -> None:
        """A proof may pass through other domains, so the claim's own points may have another length.

        With `least`, an index must exist already when each symbol has that value.
        """
        self.point, self.claimed, self.assumptions, self.least = point, claimed, assumptions, least
        # The least value of each symbol at which every index and slice seen so far exists.
        self.needs: dict[str, int] = {}
        self._known: dict[Expr, Length | None] = {}

    def __call__(self, expr: Expr) -> Length | None:
        if expr not in self._known:
            self._known[expr] = self._infer(expr)
        return self._known[expr]

    def common(self, expr: Expr, args: tuple[Expr, ...]) -> Length | None:
        lengths = {length for arg in args if (length := self(arg))}
        if len(lengths) > 1:
            raise FormulaError(f"{expr} mixes vectors of lengths {' and '.join(sorted(map(str, lengths)))}")
        return lengths.pop() if lengths else None

    def require_numbers(self, expr: Expr, args: tuple[Expr, ...]) -> None:
        for arg in args:
            if self(arg):
                raise FormulaError(f"in {expr}, {arg} is a vector where a number is expected")

    def _infer(self, expr: Expr) -> Length | None:
        op, args = expr.op, expr.args
        match op:
            case "name":
                return self._name(expr.value)
            case "apply":
                return self._application(expr)
            case "index" | "slice":
                return self._part(expr)
            case "list":
                self.require_numbers(expr, args)
                return fixed(len(args))
            case "matmul":
                rows, columns = self._matrix(args[0]) or (None, None)
                if columns and fixed(columns) != self(args[1]):
                    raise FormulaError(f"{expr} needs a vector of length {columns}: give a domain of that dimension")
                return fixed(rows) if rows else self(args[1])
            case "entry":
                self._matrix(args[0])
                self.require_numbers(expr, args[1:])
                return None
            case "sqrtm":
                raise FormulaError(f"{expr} is a matrix: expected @ and a vector after it")
            case "noise":
                self.require_numbers(expr, args)
            case "norm":
                self.require_numbers(expr, tuple(order for order in args[1:] if order is not INF))
                args = args[:1]
        length = self.common(expr, args)
        return None if op in FUNCTIONS and FUNCTIONS[op].reduces else length

    def _name(self, symbol: str) -> Length | None:
        declared = self.assumptions.declaration(symbol)
        if symbol == "inf":
            raise FormulaError("inf is not a number: it may only be the order of a norm or the end of an interval")
        if declared is None:
            return self.point if symbol in POINTS else None
        if declared.kind != "vector":
            use = f"{symbol}(...)" if declared.kind in CALLABLE_KINDS else f"{symbol} @ y or {symbol}[i, j]"
            raise FormulaError(f"{symbol} is declared by {declared}, so it is not a number: write {use}")
        return self.claimed if declared.size is None else self._sized(declared.size)

    def _sized(self, size: int | str) -> Length | None:
        if isinstance(size, int):
            return fixed(size)
        return self.claimed if size in ("d", "dim") else Length(size, 0)

    def _application(self, expr: Expr) -> Length | None:
        declared = self.assumptions.declaration(expr.value)
        if declared is None or declared.kind not in CALLABLE_KINDS:
            raise FormulaError(f"{expr.value} is not a declared function or kernel")
        arity = 2 if declared.kind == "kernel" else 1
        if len(expr.args) != arity:
            raise FormulaError(f"{declared} takes {arity} argument(s), unlike {expr}")
        if declared.kind == "series":
            self.require_numbers(expr, expr.args)
        if self(expr.args[0]) != self(expr.args[-1]):
            raise FormulaError(f"the two arguments of {expr} must have the same length")
        return None if declared.size is None else self._sized(declared.size)

    def _matrix(self, expr: Expr) -> tuple[int, int] | None:
        """The size of a written-out matrix. A declared one is square, and fits whatever it multiplies."""
        if expr.op == "list" and all(row.op == "list" for row in expr.args) and len(set(map(self, expr.args))) == 1:
            return len(expr.args), len(expr.args[0].args)
        subject, kinds = (expr.args[0], ["psd"]) if expr.op == "sqrtm" else (expr, ["matrix", "psd"])
        if subject.op != "name" or self.assumptions.kind(subject.value) not in kinds:
            advice = " or ".join(f"{kind}({subject})" for kind in kinds) if subject.op == "name" else "dot(u, A @ v)"
            raise FormulaError(f"{subject} is used as a matrix but is not declared as one: use {advice}")
        return None

    def _part(self, expr: Expr) -> Length | None:
        base = expr.args[0]
        whole = self(base)
        if whole is None and base.op == "name" and base.value not in POINTS and not self.assumptions.kind(base.value):
            raise FormulaError(f"{base} is used as an array but is not declared as one: assume vector({base})")
        symbol, count = whole or (None, 1)
        start, stop = (expr.value, expr.value + 1 or None) if expr.op == "index" else expr.value
        from_back = stop is None or stop < 0
        if symbol is None:
            size = len(range(count)[start:stop]) if -count <= start and (stop or 0) <= count else 0
        elif start >= 0 and from_back:
            # A proof may speak of the coordinates that are left over, even where there are none.
            self._need(symbol, start - (stop or 0) + (self.least is None) - count)
            return Length(symbol, count - start + (stop or 0))
        else:
            size = (stop or 0) - start if (start < 0) == from_back else 0
            self._need(symbol, max(-start, stop or 0) - count)
        if size < 1:
            raise FormulaError(f"{expr} does not exist: {base} has {whole or 1} coordinate(s), counted from 0")
        return fixed(size)

    def _need(self, symbol: str, least: int) -> None:
        if self.least is not None and least > self.least.get(symbol, 1):
            raise FormulaError(f"an index needs {symbol} >= {least}, which the claim does not ensure")
        self.needs[symbol] = max(self.needs.get(symbol, 1), least)
