"""Arithmetic on single numbers: exact while they are rational, in Arb balls after that."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.tree import Expr, node, number

# Longer fractions become balls, so that no formula can fill the memory.
MAX_BITS = 20_000
_MAX_OPERANDS = 64  # in one sum or product, before its length is looked at
_MAX_BESSEL_WORK = 10**7  # its order times the precision: Arb's time grows with both, and cannot be interrupted
NO, YES = fmpq(0), fmpq(1)
SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
_RING: dict[str, Callable[..., Any]] = {"add": operator.add, "mul": operator.mul}
# Monotone functions on a closed interval, with its ends.
_CLOSED = {"sqrt": (0, None), "asin": (-1, 1), "acos": (-1, 1)}
_GROWING = ("neg", "abs", "sqrt", "log", "sinh", "cosh", "asinh")


class Gap(Enum):
    """Why there is no number. Only the first two prove that a kernel is undefined."""

    NOT_REAL = "a value that is not real"
    POLE = "a pole"
    UNRESOLVED = "0/0 or a similar form that is not resolved"
    IMPRECISE = "a value that the precision does not decide"


@dataclass(frozen=True, eq=False)
class Ball:
    """An enclosure of `op` applied to `args`. Without arguments, `op` is pi or e."""

    enclosure: arb
    op: str
    args: Sequence[Real] = ()

    @cached_property
    def tree(self) -> Expr:
        return node(self.op, *map(tree_of, self.args)) if self.args else node("name", value=self.op)


Real: TypeAlias = fmpq | Ball
Scalar: TypeAlias = Real | Gap


class _Failure(Exception):
    """Carries a Gap out of one operation."""


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def tree_of(value: Real) -> Expr:
    return value.tree if isinstance(value, Ball) else number(fraction(value))


def enclose(value: Real) -> arb:
    return value.enclosure if isinstance(value, Ball) else arb(value)


def _ball(enclosure: arb, op: str, args: Sequence[Real]) -> Real:
    if not enclosure.is_finite():
        raise _Failure(Gap.IMPRECISE)
    if enclosure.is_integer() and abs(enclosure) < 2**64:
        return fmpq(enclosure.unique_fmpz())
    return Ball(enclosure, op, args)


def _bounded(value: fmpq, op: str, args: Sequence[Real]) -> Real:
    return value if value.height_bits() <= MAX_BITS else Ball(arb(value), op, args)


def _root(value: fmpq, degree: int) -> fmpq | None:
    """Of a nonnegative number, if it is rational."""
    if degree > MAX_BITS:
        return None
    top, bottom = value.p.root(degree), value.q.root(degree)
    return fmpq(top, bottom) if top**degree == value.p and bottom**degree == value.q else None


@dataclass(frozen=True)
class Arithmetic:
    """Call it inside `precision`.

    `exactly` gives the value of a constant tree that it can prove rational; it settles what balls cannot.
    With `presume_real`, a ball across the edge of a function's domain is cut to the part inside. The result then
    encloses the value if there is one. That is enough to refute a kernel, which is invalid if there is none.
    """

    exactly: Callable[[Expr], Fraction | int | None] = lambda _: None
    presume_real: bool = False

    def leaf(self, term: Expr) -> Scalar:
        if term.op == "number":
            return rational(term.value)
        return Ball({"pi": arb.pi, "e": arb.const_e}[term.value](), term.value)

    def truth(self, value: Scalar) -> bool | Gap:
        sign = self.sign(value)
        return sign if isinstance(sign, Gap) else sign != 0

    def sign(self, value: Scalar) -> int | Gap:
        if isinstance(value, Gap):
            return _spread("sign", [value])
        try:
            return self._compare(value, NO)
        except _Failure:
            return Gap.IMPRECISE

    def calculate(self, op: str, args: Sequence[Any]) -> Scalar:
        if not args:  # A sum, a product or a delta over a slice with no coordinates.
            return NO if op == "add" else YES
        if len(args) > _MAX_OPERANDS and op in _RING:
            checkpoint()
            args = [self.calculate(op, half) for half in (args[: len(args) // 2], args[len(args) // 2 :])]
        kinds = set(map(type, args))
        if Gap in kinds:
            return _spread(op, args)
        if op in _RING and Ball not in kinds:
            return _bounded(reduce(_RING[op], args), op, args)
        try:
            return self._calculate(op, args)
        except _Failure as failure:
            return Gap(failure.args[0])

    def _calculate(self, op: str, args: Sequence[Real]) -> Real:
        first, last = args[0], args[-1]
        match op:
            case "add" | "mul":
                return _ball(reduce(_RING[op], map(enclose, args)), op, args)
            case "neg":
                return Ball(-first.enclosure, op, args) if isinstance(first, Ball) else -first
            case "div":
                return self._divide(first, last)
            case "pow":
                return self._power(first, last)
            case "sqrt" if isinstance(first, fmpq) and first >= 0 and (root := _root(first, 2)) is not None:
                return root
            case "abs" if isinstance(first, fmpq):
                return abs(first)
            case "min" | "max" if not enclose(first).overlaps(enclose(last)) or Ball not in map(type, args):
                return first if (self._compare(first, last) < 0) == (op == "min") else last
            case "sign":
                return fmpq(self._compare(first, NO))
            case "floor":
                return self._floor(first)
            case "integer":
                return YES if self._whole(first) else NO
            case "gcd" | "lcm":
                if not all(map(self._whole, args)):
                    raise _Failure(Gap.UNRESOLVED)
                return fmpq(getattr(self._floor(first).p, op)(self._floor(last).p))
            case "and" | "or" | "not":
                truths = [self._compare(arg, NO) != 0 for arg in args]
                return YES if {"and": all(truths), "or": any(truths), "not": not truths[0]}[op] else NO
        if op in SIGNS:
            return YES if self._compare(first, last) in SIGNS[op] else NO
        return self._function(op, args)

    def _compare(self, left: Real, right: Real) -> int:
        if isinstance(left, fmpq) and isinstance(right, fmpq):
            return int(left > right) - int(left < right)
        difference = enclose(left) - enclose(right)
        if difference > 0 or difference < 0:
            return 1 if difference > 0 else -1
        exact = 0 if tree_of(left) is tree_of(right) else self.exactly(tree_of(left) - tree_of(right))
        if exact is None:
            raise _Failure(Gap.IMPRECISE)
        return (exact > 0) - (exact < 0)

    def _floor(self, value: Real) -> fmpq:
        if isinstance(value, fmpq):
            return fmpq(value.floor())
        nearest = value.enclosure.mid() + 0.5
        candidate = nearest.mid().floor().unique_fmpz() if abs(nearest) < 2**MAX_BITS else None
        if candidate is None or not abs(value.enclosure - candidate) < 1:
            raise _Failure(Gap.IMPRECISE)
        return fmpq(candidate - int(self._compare(value, fmpq(candidate)) < 0))

    def _whole(self, value: Real) -> bool:
        return self._compare(value, self._floor(value)) == 0

    def _divide(self, top: Real, bottom: Real) -> Real:
        if self._compare(bottom, NO) == 0:
            raise _Failure(Gap.POLE if self._compare(top, NO) else Gap.UNRESOLVED)
        if isinstance(top, fmpq) and isinstance(bottom, fmpq):
            return _bounded(top / bottom, "div", (top, bottom))
        return _ball(enclose(top) / enclose(bottom), "div", (top, bottom))

    def _power(self, base: Real, exponent: Real) -> Real:
        args, ball, height = (base, exponent), enclose(base), enclose(exponent)
        if isinstance(exponent, fmpq):
            if exponent == 0:
                return YES
            if isinstance(base, Ball) and base.op == "sqrt" and isinstance(base.args[0], fmpq):
                return self._power(base.args[0], exponent / 2)
            if isinstance(base, fmpq) and base != 0 and base.height_bits() * abs(exponent.p) <= MAX_BITS:
                root = base if exponent.q == 1 else _root(base, int(exponent.q)) if base > 0 else None
                if root is not None:
                    return root ** int(exponent.p)
        if ball > 0:
            return _ball(ball**height, "pow", args)
        if ball < 0:
            if not self._whole(exponent):
                raise _Failure(Gap.NOT_REAL)
            return _ball(ball ** self._floor(exponent).p, "pow", args)
        if height > 0 and not ball.is_zero() and (self.presume_real or self._whole(exponent)):
            return _ball(arb(0, 1) * ball.abs_upper() ** height, "pow", args)
        if self._compare(base, NO) != 0:
            raise _Failure(Gap.IMPRECISE)
        if self._compare(exponent, NO) < 0:
            raise _Failure(Gap.POLE)
        return NO if self._compare(exponent, NO) else YES

    def _function(self, op: str, args: Sequence[Real]) -> Real:
        evaluate = FUNCTIONS[op].ball
        if evaluate is None:
            raise _Failure(Gap.UNRESOLVED)
        if op.startswith("bessel") and not abs(enclose(args[0])) * ctx.prec < _MAX_BESSEL_WORK:
            raise _Failure(Gap.IMPRECISE)
        enclosure = evaluate(*map(enclose, args))
        if enclosure.is_finite():
            return _ball(enclosure, op, args)
        last = args[-1]
        if isinstance(last, Ball) and (exact := self.exactly(last.tree)) is not None:
            return self._calculate(op, [*args[:-1], rational(exact)])
        if op not in _CLOSED:
            raise _Failure(self._fault(op, args))
        (low, high), ball = _CLOSED[op], enclose(last)
        if ball < low or (high is not None and ball > high):
            raise _Failure(Gap.NOT_REAL)
        if not self.presume_real:
            raise _Failure(Gap.IMPRECISE)
        ends = (ball.lower().max(low), ball.upper() if high is None else ball.upper().min(high))
        return _ball(evaluate(ends[0]).union(evaluate(ends[1])), op, args)

    def _fault(self, op: str, args: Sequence[Real]) -> Gap:
        """What is proved about a function whose ball is not finite."""
        last = args[-1]
        if op in ("log", "besselk"):
            return (Gap.NOT_REAL, Gap.POLE, Gap.IMPRECISE)[self._compare(last, NO) + 1]
        if op in ("besselj", "besseli") and not self._whole(args[0]) and self._compare(last, NO) < 0:
            return Gap.NOT_REAL
        if op in ("gamma", "factorial") and self._whole(last):
            return Gap.POLE if self._floor(last) < int(op == "gamma") else Gap.IMPRECISE
        if op == "tan" and self._compare(self._function("cos", args), NO) == 0:
            return Gap.POLE
        return Gap.IMPRECISE if Ball in map(type, args) else Gap.UNRESOLVED


def _spread(op: str, args: Sequence[Scalar]) -> Gap:
    """The outcome of an operation of which some argument is a Gap."""
    gaps = [arg for arg in args if isinstance(arg, Gap)]
    if Gap.NOT_REAL in gaps and op not in ("and", "or", "not", "integer"):
        return Gap.NOT_REAL
    if Gap.IMPRECISE in gaps:
        return Gap.IMPRECISE
    if set(gaps) != {Gap.POLE}:
        return Gap.UNRESOLVED
    # A pole is a size that grows without bound on every approach, so it survives what cannot shrink it.
    finite = [enclose(arg) for arg in args if not isinstance(arg, Gap)]
    survives = {
        "add": len(gaps) == 1,
        "mul": not any(factor.contains(0) for factor in finite),
        "div": args[0] is Gap.POLE and len(gaps) == 1,
        "pow": args[0] is Gap.POLE and len(gaps) == 1 and all(exponent > 0 for exponent in finite),
    }
    return Gap.POLE if survives.get(op, op in _GROWING) else Gap.UNRESOLVED
