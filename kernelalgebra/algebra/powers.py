"""Identities for powers, exp, log, abs and sign. Each presumes that its value is defined."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from flint import fmpz

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.factoring import factored, value_of
from kernelalgebra.algebra.forms import (
    NOTHING,
    UNIT,
    Atom,
    Form,
    Rational,
    constant,
    magnitude,
    make_atom,
    product,
    rational_power,
    term,
    total,
)

if TYPE_CHECKING:
    from kernelalgebra.algebra.context import Context

Powers = list[tuple[Atom | Form, Rational]]


def _raised(factor: Atom | Form, exponent: Rational) -> Form:
    """A factor that is not negative if the exponent is a fraction."""
    if isinstance(factor, Atom) and not (factor.kind == "pow" and factor.args[0].rational == -1 and exponent % 1):
        return term([(factor, exponent)])
    return term([(make_atom("base", (value_of(factor),)), exponent)])


def _primes(value: Rational) -> Powers:
    """Of a positive number. A large one is only searched for small primes."""
    return [
        (constant(int(prime)), side * int(count))
        for side, whole in ((1, value.numerator), (-1, value.denominator))
        for prime, count in (fmpz(whole).factor_smooth(12) if whole.bit_length() < 400 else [(whole, 1)])
    ]


def _nonnegative_factors(context: Context, form: Form) -> Powers:
    """A form that is not negative or identically zero, as a product of powers of such forms."""
    coefficient, factors = factored(form)
    settled: Powers = _primes(magnitude(coefficient))
    unsettled: Powers = []
    for factor, count in factors.items():
        value = value_of(factor)
        if count.denominator > 1 or context.signs.of(value).low >= 0:
            settled.append((factor, count))
        elif context.signs.of(value).high <= 0:
            settled.append((-value, count))
            coefficient *= -1 if count % 2 else 1
        elif count % 2 == 0:
            size = absolute(context, value)
            settled.append((size.atom or size, count))
        else:
            unsettled.append((factor, count))
    if not unsettled and coefficient > 0:
        return settled
    # Where a factor vanishes, the others may have any sign, so it stays with them.
    vanishing = [pair for pair in settled if pair[1] > 0 and not context.signs.of(value_of(pair[0])).nonzero]
    rest = product(_raised(*pair) for pair in unsettled + vanishing) * (1 if coefficient > 0 else -1)
    return [pair for pair in settled if pair not in vanishing] + [(rest, 1)]


def power(context: Context, base: Form, exponent: Form) -> Form:
    order = exponent.rational
    if order is None:
        return _symbolic_power(context, base, exponent)
    if order.denominator == 1 and order >= 0:
        return base ** int(order)
    coefficient, factors = factored(base)
    if not coefficient:
        if order < 0:
            raise Undecided("a denominator is zero")
        return NOTHING
    if order.denominator == 1:
        scale = rational_power(coefficient, int(order))
        return product(_raised(factor, count * order) for factor, count in factors.items()) * scale
    if base.rational is not None and coefficient < 0:
        raise Undecided("a root is not real")
    return product(_raised(factor, count * order) for factor, count in _nonnegative_factors(context, base))


def _symbolic_power(context: Context, base: Form, exponent: Form) -> Form:
    values = context.signs.of(base)
    if values.positive:
        return exp(context, exponent * log(context, base))
    if not factored(base)[0]:
        return NOTHING if context.signs.of(exponent).positive else context.atom("pow", base, exponent)
    if values.negative:
        parts = [Form({m: 1}) for m in exponent.terms]
        if not all(map(context.signs.is_integer, parts)) or any(c % 1 for c in exponent.terms.values()):
            return context.atom("pow", base, exponent)
        odd = (part for part, c in zip(parts, exponent.terms.values(), strict=True) if c % 2)
        signs = (-UNIT if part == UNIT else context.atom("pow", -UNIT, part) for part in odd)
        return product([*signs, _symbolic_power(context, -base, exponent)])
    if values.low < 0:
        return context.atom("pow", base, exponent)
    return product(
        _factor_power(context, factor, exponent * count) for factor, count in _nonnegative_factors(context, base)
    )


def _factor_power(context: Context, factor: Atom | Form, exponent: Form) -> Form:
    """b^(s + t) = b^s * b^t needs b > 0, or s and t not negative."""
    value = value_of(factor)
    if context.signs.of(value).positive:
        return exp(context, exponent * log(context, value))
    if isinstance(factor, Atom) and factor.kind == "pow" and context.signs.of(factor.args[0]).low >= 0:
        value, exponent = factor.args[0], exponent * factor.args[1]
    parts = [Form({monomial: c}) for monomial, c in exponent.terms.items()]
    if not all(context.signs.of(part).low >= 0 for part in parts):
        parts = [exponent]
    return product(
        power(context, value, part)
        if part.rational is not None
        else term(
            [(make_atom("pow", (value, part * (1 / Fraction(magnitude(part.content))))), magnitude(part.content))]
        )
        for part in parts
    )


def exp(context: Context, form: Form) -> Form:
    def of_term(part: Form, coefficient: Rational) -> Form:
        if part.atom and part.atom.kind == "log":
            return power(context, part.atom.args[0], constant(coefficient))
        return term([(make_atom("exp", (part,)), coefficient)])

    return product(of_term(Form({monomial: 1}), c) for monomial, c in form.terms.items())


def log(context: Context, form: Form) -> Form:
    coefficient, factors = factored(form)
    if not coefficient:
        raise Undecided("a logarithm of zero")

    def of_factor(factor: Atom | Form) -> Form:
        if isinstance(factor, Atom) and factor.kind == "exp":
            return factor.args[0]
        if isinstance(factor, Atom) and factor.kind == "base":
            return (
                log(context, factor.args[0]) if factor.args[0].rational is None else context.atom("log", *factor.args)
            )
        return context.atom("log", _size(context, factor))

    # This is log|form|, which is what a `base` that may be negative needs.
    return total(of_factor(factor) * count for factor, count in [*_primes(magnitude(coefficient)), *factors.items()])


def _size(context: Context, factor: Atom | Form) -> Form:
    value = value_of(factor)
    values = context.signs.of(value)
    return (
        value
        if values.low >= 0
        else -value
        if values.high <= 0
        else context.atom("abs", value.primitive) * magnitude(value.content)
    )


def absolute(context: Context, form: Form) -> Form:
    values = context.signs.of(form)
    if values.low >= 0 or values.high <= 0:
        return form if values.low >= 0 else -form
    coefficient, factors = factored(form)
    return product(
        _raised(factor, count) if count % 2 != 1 else power(context, _size(context, factor), constant(count))
        for factor, count in factors.items()
    ) * magnitude(coefficient)


def sign(context: Context, form: Form) -> Form:
    coefficient, factors = factored(form)

    def of_factor(factor: Atom | Form, count: Rational) -> Form:
        value = value_of(factor)
        values = context.signs.of(value)
        if values.meets("=="):
            return NOTHING
        if values.positive or values.negative:
            return -UNIT if values.negative and count % 2 == 1 else UNIT
        if isinstance(factor, Atom) and factor.kind == "abs":
            return sign(context, factor.args[0]) ** 2
        plain = context.atom("sign", value.primitive) * (1 if value.content > 0 else -1)
        if count % 2 != 1 or values.low >= 0:
            return plain**2
        return -(plain**2) if values.high <= 0 else plain

    return product(of_factor(*pair) for pair in factors.items()) * ((coefficient > 0) - (coefficient < 0))
