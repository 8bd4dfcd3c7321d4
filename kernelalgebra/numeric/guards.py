"""Rounding. Where a root or a 0/0 would magnify a cancellation, the tree is made to give NaN instead of wrong digits,
and `careful` works those few entries out again. Where nothing magnifies it, a cheaper formula is used."""

from __future__ import annotations

from collections import Counter

from kernelalgebra.language.functions import FUNCTIONS, cos, sin, where
from kernelalgebra.language.tree import HALF, ONE, Expr, node, subterms, swap, transform
from kernelalgebra.numeric.products import (
    UNDEFINED,
    base_and_exponent,
    difference,
    factors,
    is_subtracted,
    plus,
    split,
    times,
)
from kernelalgebra.numeric.signs import literal
from kernelalgebra.numeric.simplify import JUMPS, Simplifier

# A sum that is this fraction of its terms has a relative error near 2e-13. `epsilon` is the working precision's.
_QUOTIENT_MARGIN = times(5 * 10**12, node("epsilon"))
# The same error in its square root, relative to the root of the terms.
_ROOT_MARGIN = node("pow", _QUOTIENT_MARGIN, 2)


def is_root(expr: Expr) -> bool:
    """Whether it may be a power that is infinitely steep at zero."""
    return expr.op == "pow" and (expr.args[1].op != "number" or 0 < expr.args[1].value < 1)


def is_datum(expr: Expr) -> bool:
    """Whether it is free of rounding, but for a sign."""
    bare = times(-1, expr) if is_subtracted(expr) else expr
    return bare.op in ("name", "index", "slice", "number")


def tolerant_exponents(outputs: list[Expr]) -> set[Expr]:
    """Each c * sum(...) that only an exp reads, whose value is then only added and multiplied.

    A small absolute error in one of these is a small relative error in the result.
    """
    terms = {term for output in outputs for term in subterms(output)}
    readers = Counter(outputs) + Counter(arg for term in terms for arg in term.args)
    found, pending = set(), list(outputs)
    while pending:
        term = pending.pop()
        if readers[term] == 1 and term.op in ("add", "mul"):
            pending += term.args
        elif readers[term] == 1 and term.op == "exp":
            total = split(term.args[0])[1]
            if total.op == "sum" and readers[total] == readers[term.args[0]] == 1:
                found.add(term.args[0])
    return found


class Guards:
    def __init__(self, simplify: Simplifier) -> None:
        self.simplify, self.signs, self.size = simplify, simplify.signs, simplify.size
        self._done: dict[tuple[Expr, bool], Expr] = {}
        self._bounds: dict[tuple[Expr, bool], Expr | None] = {}

    def whole(self, expr: Expr) -> Expr:
        return transform(self(expr), _with_finite_divisor)

    def __call__(self, expr: Expr, delicate: bool = False) -> Expr:
        """`delicate` says that a small value must be right in its own leading digits."""
        if not expr.points:
            return expr
        if (expr, delicate) not in self._done:
            self._done[expr, delicate] = self._rewrite(expr, delicate)
        return self._done[expr, delicate]

    def _rewrite(self, expr: Expr, delicate: bool) -> Expr:
        op = expr.op
        if op in ("sin", "cos") and not delicate and (separated := self._separated(expr)) is not None:
            return separated
        if delicate and (kept := self._without_cancelling(expr)) is not None:
            return kept
        steep = op == "log" or (op == "pow" and not (literal(expr.args[1]) and expr.args[1].value > 0))
        delicate = (delicate and op != "exp") or op == "limit" or op in JUMPS
        delicate = delicate or (steep and not self.signs.positive(expr.args[0]))
        args = [self(arg, delicate) for arg in expr.args]
        if op in ("asin", "acos"):
            args[0] = where(plus(1, times(-1, _ROOT_MARGIN)) < self.size(args[0]), UNDEFINED, args[0])
        elif is_root(expr) and (bound := self._bound(args[0], mapped=True)) is not None:
            args[0] = where(self.size(args[0]) < times(_ROOT_MARGIN, bound), UNDEFINED, args[0])
        elif op == "limit" and _divides(args[2]) and (bound := self._bound(args[2], mapped=False)) is not None:
            args[2] = where(plus(*map(self.size, args[1:])) < times(_QUOTIENT_MARGIN, bound), UNDEFINED, args[2])
        return node(op, *args, value=expr.value)

    def _separated(self, wave: Expr) -> Expr | None:
        """sin or cos of w(u - v), from those of wu and wv, which are needed once for each point."""
        rate, gap = split(wave.args[0])
        signed = gap.args[0] if gap.op == "abs" else gap
        if (ends := difference(signed)) is None:
            return None
        a, b = (node("phase", rate, self(end)) for end in ends)
        if wave.op == "cos":
            return plus(times(cos(a), cos(b)), times(sin(a), sin(b)))
        sine = plus(times(sin(a), cos(b)), times(-1, times(cos(a), sin(b))))
        return sine if signed is gap else times(node("sign", signed), sine)

    def _without_cancelling(self, expr: Expr) -> Expr | None:
        if expr.op == "log" and expr.args[0].op == "add" and ONE in (terms := list(expr.args[0].args)):
            terms.remove(ONE)
            return node("log1p", self(plus(*terms), True))
        if expr.op != "add" or len(expr.args) != 2:
            return None
        unit, other = sorted(expr.args, key=lambda term: term.op != "number")
        other = times(-1, unit, other)
        if unit not in (ONE, -ONE) or other.op not in ("exp", "cos", "cosh"):
            return None
        # The sum is unit * (1 - other).
        t = self(other.args[0], True)
        if other.op == "exp":
            return times(-1, unit, node("expm1", t))
        return times(2 if other.op == "cos" else -2, unit, node("sin" + other.op[3:], times(HALF, t)) ** 2)

    def _bound(self, expr: Expr, mapped: bool) -> Expr | None:
        """The size that its rounding error is relative to, or None if that is its own size.

        With `mapped`, the f(x) and f(y) of f(x) - f(y) count as data.
        """
        if (expr, mapped) not in self._bounds:
            self._bounds[expr, mapped] = self._work_out_bound(expr, mapped) if expr.points else None
        return self._bounds[expr, mapped]

    def _work_out_bound(self, expr: Expr, mapped: bool) -> Expr | None:
        op, args = expr.op, expr.args
        if op == "log":
            return None if is_datum(args[0]) else plus(self.size(expr), 1)
        if op not in ("add", "mul", "pow", "abs") and not (op in FUNCTIONS and FUNCTIONS[op].odd and op not in JUMPS):
            return None
        bounds = [self._bound(arg, mapped) for arg in args]
        sizes = [self.size(arg) if bound is None else bound for arg, bound in zip(args, bounds, strict=True)]
        if op == "add":
            ends = difference(expr)
            if (len(args) == 2 and all(map(is_datum, args))) or (mapped and ends and swap(ends[0]) is ends[1]):
                return None
            if not all(map(self.signs.nonnegative, args)):
                return plus(*sizes)
        if all(bound is None for bound in bounds):
            return None
        if op == "pow":
            lower = plus(args[1], -1)
            return times(sizes[0], self.simplify.power(self.size(args[0]), lower))
        return plus(*sizes) if op == "add" else times(*sizes)


def _with_finite_divisor(expr: Expr) -> Expr:
    """These functions overflow at modest arguments, and dividing by their infinity would pass for a true zero."""
    base, exponent = base_and_exponent(expr)
    if exponent > 0 or base.op not in ("gamma", "binomial", "besseli", "besselk"):
        return expr
    return where(node("abs", base) < 2**1023, base, UNDEFINED) ** exponent


def _divides(expr: Expr) -> bool:
    return any(factor.points and base_and_exponent(factor)[1] < 0 for factor in factors(expr))
