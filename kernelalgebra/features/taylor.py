"""The coefficients of a power series, from ball arithmetic."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb, arb_series, ctx, fmpq

from kernelalgebra.algebra.budget import OutOfTime, Undecided, time_limit
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.algebra.precision import precision
from kernelalgebra.features.errors import FeatureError
from kernelalgebra.features.nodes import T
from kernelalgebra.features.setting import Setting, unbound
from kernelalgebra.language.tree import PI, ZERO, Expr, number, substitute, subterms
from kernelalgebra.search.trees import simplified

_BITS, _KEPT_BITS = 2048, 64
# A division by a series that starts late loses terms at the end.
_SPARE = 16
_SECONDS = 10


def coefficients(setting: Setting, function: Expr, order: int) -> list[Fraction]:
    """Up to T^order. One that is a simple fraction is exact."""
    with precision(_BITS):
        cap, ctx.cap = ctx.cap, order + _SPARE
        try:
            done: dict[Expr, Any] = {}
            for term in subterms(function):
                done[term] = _series(setting, term, [done[arg] for arg in term.args])
            balls = (done[function].coeffs() + [arb(0)] * (order + 1))[: order + 1]
            return list(map(_fraction, balls))
        except (ValueError, ZeroDivisionError, AttributeError) as error:
            raise FeatureError(f"the Taylor coefficients of {function} cannot be worked out") from error
        finally:
            ctx.cap = cap


def written_coefficients(setting: Setting, function: Expr, order: int) -> list[Expr]:
    """Parameters that have no value stay in them, and they are then found by differentiating."""
    missing = [symbol for symbol in setting.unknowns(function) if symbol != T.value]
    if not missing:
        return list(map(number, coefficients(setting, function, order)))
    context, found = Context.of(setting.claim), list[Expr]()
    try:
        with time_limit(_SECONDS):
            for n in range(order + 1):
                function = derivative(function, T) if n else function
                context.require_defined(at_zero := substitute(function, {T: ZERO}))
                found.append(simplified(context, at_zero / math.factorial(n)))
    except (Undecided, OutOfTime):
        raise unbound(missing[0]) from None
    return found


def ball(value: Fraction) -> Any:
    return arb(fmpq(value.numerator, value.denominator))


def _fraction(value: Any) -> Fraction:
    mantissa, exponent = map(int, value.mid().man_exp())
    simple = (mantissa * Fraction(2) ** exponent).limit_denominator(10**30)
    spare = max(mantissa.bit_length() - _KEPT_BITS, 0)
    return simple if value.contains(ball(simple)) else (mantissa >> spare) * Fraction(2) ** (exponent + spare)


def _series(setting: Setting, term: Expr, args: list[Any]) -> Any:
    if term is T:
        return arb_series([0, 1])
    match term.op:
        case "number":
            return arb_series([ball(term.value)])
        case "add" | "mul":
            return reduce(lambda a, b: a + b if term.op == "add" else a * b, args)
        case "neg":
            return -args[0]
        case "div":
            return args[0] / args[1]
        case "limit":
            return args[2]
    if T.value not in term.names:
        return arb_series([arb.pi() if term is PI else arb(setting.number(term))])
    match term.op:
        case "pow" if term.args[1].op == "number" and term.args[1].value.denominator == 1 and term.args[1].value >= 0:
            return math.prod([args[0]] * int(term.args[1].value), start=arb_series([1]))
        case "pow":
            return (args[0].log() * args[1]).exp()
        case "sinh" | "cosh":
            return (args[0].exp() + (-args[0]).exp() * (1 if term.op == "cosh" else -1)) / 2
        case "tanh":
            return 1 - 2 / ((2 * args[0]).exp() + 1)
        case "besseli":
            n, half = abs(setting.whole_number(term.args[0])), args[1] / 2
            part = found = math.prod([half] * n, start=arb_series([1])) / math.factorial(n)
            for j in range(1, ctx.cap):
                part = part * half * half / (j * (j + n))
                found += part
            return found
    return getattr(args[0], term.op)()
