"""A counterexample should survive being redone on a calculator, where 1/3 + 2/3 - 1 need not be zero."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

from kernelalgebra.algebra.balls import Evaluation, coordinates, vector
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import NO, Gap, Real, Scalar, enclose
from kernelalgebra.checker.entries import LENIENT
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import Expr, X, Y, subterms

_WORD_LENGTHS = (53, 64, 113, 203, 402)


def _rounded(value: Scalar) -> Scalar:
    if isinstance(value, Gap) or not abs(enclose(value)) < 1e300:
        return value
    return enclose(value).mid().fmpq() if abs(enclose(value).mid()) > 1e-300 else NO


class _Floating:
    def leaf(self, term: Expr) -> Scalar:
        return _rounded(LENIENT.leaf(term))

    def truth(self, value: Scalar) -> bool | Gap:
        return LENIENT.truth(value)

    def calculate(self, op: str, args: Sequence[Any]) -> Scalar:
        return _rounded(LENIENT.calculate(op, args))


def hinges_on_rounding(instance: Claim, points: Sequence[Sequence[Real]]) -> bool:
    """Whether the argument of a `sign`, or a denominator off the diagonal, is zero only in exact arithmetic."""
    watched = [term for term in subterms(instance.formula) if term.points and term.op in ("sign", "div")]
    for term, x, y in product(watched, points, points):
        subject = term.args[-1]
        if not subject.points or (term.op == "div" and x is y):
            continue
        exact = coordinates(Evaluation(LENIENT, {X: vector(x), Y: vector(y)})(subject))
        zeros = [place for place, part in enumerate(exact) if LENIENT.sign(part) in (0, Gap.IMPRECISE)]
        for bits in _WORD_LENGTHS if zeros else ():
            with precision(bits):
                near = Evaluation(_Floating(), {X: vector(map(_rounded, x)), Y: vector(map(_rounded, y))})(subject)
            if any(coordinates(near)[place] != 0 for place in zeros):
                return True
    return False
