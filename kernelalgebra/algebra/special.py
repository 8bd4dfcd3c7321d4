"""Identities for the trigonometric and special functions. Each presumes that its value is defined."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING

from kernelalgebra.algebra import powers
from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.algebra.forms import (
    NOTHING,
    PI_FORM,
    UNIT,
    Form,
    Rational,
    constant,
    product,
    require_affordable,
    term,
    total,
)
from kernelalgebra.algebra.intervals import point
from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import PI, Expr, node

if TYPE_CHECKING:
    from kernelalgebra.algebra.context import Context

HALF = Fraction(1, 2)
_PRODUCTS_PER_WAVE = 20  # what one product of two waves costs
_PI = next(iter(PI_FORM.terms))
# cos(t*pi)^2 for the t in [0, 1/2] at which it is rational.
_SQUARED_COSINES: dict[Rational, Rational] = {
    0: 1,
    Fraction(1, 6): Fraction(3, 4),
    Fraction(1, 4): HALF,
    Fraction(1, 3): Fraction(1, 4),
    HALF: 0,
}
# Functions that the normal form spells through others.
SPELLINGS: dict[str, Callable[..., Expr]] = {
    "sqrt": lambda t: t**HALF,
    "sinh": lambda t: (fn.exp(t) - fn.exp(-t)) / 2,
    "cosh": lambda t: (fn.exp(t) + fn.exp(-t)) / 2,
    "tanh": lambda t: fn.sinh(t) / fn.cosh(t),
    "tan": lambda t: fn.sin(t) / fn.cos(t),
    "sin": lambda t: fn.cos(t - PI / 2),
    "asin": lambda t: PI / 2 - node("acos", t),
    "erfc": lambda t: 1 - node("erf", t),
    "factorial": lambda t: fn.gamma(t + 1),
    "beta": lambda a, b: fn.gamma(a) * fn.gamma(b) / fn.gamma(a + b),
    "min": lambda a, b: (a + b - fn.absolute(a - b)) / 2,
    "max": lambda a, b: (a + b + fn.absolute(a - b)) / 2,
}


def _root(context: Context, form: Form) -> Form:
    return powers.power(context, form, constant(HALF))


def turned(real: Form, imaginary: Form, cos: Form, sin: Form, times: int = 1) -> tuple[Form, Form]:
    """(real + i*imaginary) * (cos + i*sin)^times."""
    for _ in range(times):
        real, imaginary = real * cos - imaginary * sin, real * sin + imaginary * cos
    return real, imaginary


def sine(context: Context, angle: Form) -> Form:
    return cosine(context, angle - PI_FORM * HALF)


def cosine(context: Context, angle: Form) -> Form:
    for monomial, count in angle.ordered:
        part = Form({monomial: 1})
        if part.atom and part.atom.kind == "acos" and count.denominator <= 2 and -20 <= count <= 20:
            value = part.atom.args[0]
            cos = _root(context, (value + 1) * HALF) if count % 1 else value
            sin = _root(context, (-value + 1) * HALF if count % 1 else -(value**2) + 1) * (1 if count > 0 else -1)
            rest = angle - part * count
            return turned(cosine(context, rest), sine(context, rest), cos, sin, abs(count.numerator))[0]
    turns = angle.terms.get(_PI, 0)
    rest = angle - PI_FORM * turns
    if rest.content < 0:
        rest, turns = -rest, -turns
    if turns % 2 >= 1:
        return -cosine(context, rest + PI_FORM * (turns % 1))
    turns %= 2
    square = _SQUARED_COSINES.get(min(turns, 1 - turns))
    if square is not None and (not rest.terms or 0 < square < 1):
        cos = _root(context, constant(square)) * (1 if turns < HALF else -1)
        sin = _root(context, constant(1 - square))
        return cosine(context, rest) * cos - sine(context, rest) * sin if rest.terms else cos
    if context.signs.is_integer(whole := rest * powers.power(context, PI_FORM, -UNIT)) and rest.terms:
        return cosine(context, PI_FORM * turns) * powers.power(context, -UNIT, whole)
    if turns == HALF:
        return -context.atom("sin", rest)
    if not turns and len(rest.terms) == 1:
        ((monomial, scale),) = rest.terms.items()
        if any(atom.kind == "abs" and e == 1 for atom, e in monomial):
            bare = (atom.args[0] if atom.kind == "abs" and e == 1 else term([(atom, e)]) for atom, e in monomial)
            return cosine(context, product(bare) * scale)
    return context.atom("cos", rest + PI_FORM * turns)


def linearised(context: Context, form: Form) -> Form:
    """With each product of sines and cosines written as a sum of them."""
    done, spent = [], 0
    while form.terms:
        pending = []
        for monomial, coefficient in form.terms.items():
            checkpoint()
            waves = [
                atom for atom, e in monomial if atom.kind in ("sin", "cos") and e >= 1 for _ in range(min(int(e), 2))
            ]
            if len(waves) < 2:
                done.append(Form({monomial: coefficient}))
                continue
            spent += _PRODUCTS_PER_WAVE
            require_affordable(spent)
            a, b = (wave.args[0] - PI_FORM * (HALF if wave.kind == "sin" else 0) for wave in waves[:2])
            rest = term([*monomial, (waves[0], -1), (waves[1], -1)]) * (coefficient * HALF)
            pending.append(rest * (cosine(context, a + b) + cosine(context, a - b)))
        form = total(pending)
    return total(done)


def _arccosine(context: Context, value: Form) -> Form:
    if value.content < 0:
        return PI_FORM - _arccosine(context, -value)
    if len(value.terms) <= 1 and context.signs.of(value).low >= 0:
        for turns, square in _SQUARED_COSINES.items():
            if (value**2).rational == square:
                return PI_FORM * turns
        # The half-angle spelling of a great-circle distance.
        if any(e == HALF and {"x", "y"} <= atom.names for monomial in value.terms for atom, e in monomial):
            return _arccosine(context, value**2 * 2 - 1) * HALF
    return context.atom("acos", value)


def _gamma(context: Context, value: Form) -> Form:
    steps = []
    while 1 <= value.terms.get((), 0) <= 200 and context.signs.of(value - 1).positive:
        value -= 1
        steps.append(value)
    last = (
        UNIT if value == UNIT else _root(context, PI_FORM) if value.rational == HALF else context.atom("gamma", value)
    )
    return product([*steps, last])


def _binomial(context: Context, n: Form, k: Form) -> Form:
    if not (context.signs.of(k + 1).positive and context.signs.of(n - k + 1).positive):
        return context.atom("binomial", n, k)
    below = _gamma(context, k + 1) * _gamma(context, n - k + 1)
    return _gamma(context, n + 1) * powers.power(context, below, -UNIT)


def _gcd(context: Context, a: Form, b: Form) -> Form:
    if a.rational is not None and b.rational is not None:
        return constant(math.gcd(int(a.rational), int(b.rational)))
    if UNIT in (a, b):
        return UNIT
    return powers.absolute(context, a) if a == b else context.atom("gcd", *sorted((a, b), key=repr))


def _lcm(context: Context, a: Form, b: Form) -> Form:
    if not context.signs.of(divisor := _gcd(context, a, b)).positive:
        return context.atom("lcm", *sorted((a, b), key=repr)) if divisor.terms else NOTHING
    return powers.absolute(context, a * b) * powers.power(context, divisor, -UNIT)


def _floor(context: Context, value: Form) -> Form:
    values = context.signs.of(value)
    if not isinstance(low := values.low, float) and values.plus(point(-math.floor(low) - 1)).negative:
        return constant(math.floor(low))
    return value if context.signs.is_integer(value) else context.atom("floor", value)


def _bessel(kind: str) -> Callable[[Context, Form, Form], Form]:
    def identity(context: Context, order: Form, value: Form) -> Form:
        if not value.terms and (not order.terms or context.signs.of(order).nonzero):
            return NOTHING if order.terms else UNIT
        steps = (order - HALF).rational
        if kind == "besselj" and steps is not None and steps in range(8) and context.signs.of(value).positive:
            return _half_order_bessel(context, int(steps), value)
        return context.atom(kind, order, value)

    return identity


def _half_order_bessel(context: Context, steps: int, value: Form) -> Form:
    """J at the order steps + 1/2, by the recurrence from the orders -1/2 and 1/2."""
    lower, upper = cosine(context, value), sine(context, value)
    for step in range(steps):
        lower, upper = upper, upper * powers.power(context, value, -UNIT) * (2 * step + 1) - lower
    return upper * powers.power(context, value * PI_FORM * HALF, constant(-HALF))


def _odd(kind: str) -> Callable[[Context, Form], Form]:
    def identity(context: Context, value: Form) -> Form:
        side = 1 if value.content > 0 else -1
        return context.atom(kind, value * side) * side if value.terms else NOTHING

    return identity


IDENTITIES: dict[str, Callable[..., Form]] = {
    "pow": lambda context, base, exponent: powers.power(context, base, linearised(context, exponent)),
    "exp": lambda context, form: powers.exp(context, linearised(context, form)),
    "log": powers.log,
    "abs": powers.absolute,
    "sign": powers.sign,
    "cos": cosine,
    "acos": _arccosine,
    "gamma": _gamma,
    "binomial": _binomial,
    "gcd": _gcd,
    "lcm": _lcm,
    "floor": _floor,
    "besselj": _bessel("besselj"),
    "besseli": _bessel("besseli"),
    **{kind: _odd(kind) for kind in ("atan", "asinh", "erf")},
}
