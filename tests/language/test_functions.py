"""The table of functions, against mpmath."""

from fractions import Fraction

import mpmath
import pytest
from flint import arb

from kernelalgebra.kernels.constants import approximate, truth
from kernelalgebra.language.functions import FUNCTIONS, power_domain
from kernelalgebra.language.tree import node, number

PLACES = [Fraction(text) for text in ("-2", "-3/2", "-1", "-1/3", "0", "2/5", "1", "7/3")]
EVALUATED = [op for op, function in FUNCTIONS.items() if function.ball]


def reference(op, *args):
    function = {"abs": abs, "min": min, "max": max}.get(op) or getattr(mpmath, op)
    return function(
        *(mpmath.mpf(arg.numerator) / arg.denominator if isinstance(arg, Fraction) else arg for arg in args)
    )


def admitted(op):
    function = FUNCTIONS[op]
    firsts = [()] if function.arities == (1,) else [(Fraction(3, 2),), (Fraction(2),)]
    candidates = [(*first, place) for first in firsts for place in PLACES]
    return [args for args in candidates if truth(function.domain(*map(number, args)))]


@pytest.mark.parametrize("op", EVALUATED)
def test_values_are_real_on_the_domain_and_lie_in_the_range(op):
    assert admitted(op)
    for args in admitted(op):
        expected = reference(op, *args)
        assert float(FUNCTIONS[op].ball(*(arb(float(arg)) for arg in args))) == pytest.approx(float(expected))
        assert False not in map(truth, FUNCTIONS[op].range(node(op, *args)))


@pytest.mark.parametrize("op", [op for op in EVALUATED if FUNCTIONS[op].derivative])
def test_derivatives(op):
    for *first, last in (args for args in admitted(op) if args[-1].denominator > 1):
        expected = mpmath.diff(lambda t, first=first: reference(op, *first, t), float(last))
        assert approximate(FUNCTIONS[op].derivative(*map(number, (*first, last)))) == pytest.approx(float(expected))


@pytest.mark.parametrize("op", [op for op in EVALUATED if FUNCTIONS[op].slope or FUNCTIONS[op].odd])
def test_slopes_and_parity(op):
    function, values = FUNCTIONS[op], [reference(op, *args) for args in admitted(op)]
    assert not function.slope or values == sorted(set(values), reverse=function.slope < 0)
    assert not function.odd or reference(op, -0.5) == -reference(op, 0.5)


@pytest.mark.parametrize(
    ("base", "exponent", "defined"),
    [
        (0, 0, True),
        (0, -1, False),
        (-2, 3, True),
        (-2, -1, True),
        (-2, Fraction(1, 2), False),
        (0, Fraction(1, 2), True),
    ],
)
def test_where_a_power_is_defined(base, exponent, defined):
    assert truth(power_domain(number(base), number(exponent))) is defined
