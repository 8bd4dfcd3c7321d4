"""Values at exact points, and limits along a path. Only a proved fault may be called a pole or not real."""

import pytest
from flint import fmpq

from kernelalgebra.algebra.balls import Evaluation
from kernelalgebra.algebra.germs import GermArithmetic
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Ball, Gap
from kernelalgebra.checker.entries import LENIENT, STRICT
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import X

# Zero, though neither a ball nor the normal form shows it.
HIDDEN = "(atan(1) - pi/4)"


def value(text, arithmetic=STRICT):
    with precision(64):
        return Evaluation(arithmetic, {})(parse(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0^0", 1),
        ("dot(2[1:], 3[1:]) + norm(2[1:], inf) + 10*prod(2[1:]) + delta(2[1:], 3[1:])", 11),
        ("(8/27)^(2/3)", fmpq(4, 9)),
        ("(-2)^(-3)", fmpq(-1, 8)),
        ("sqrt(2)^2", 2),
        ("floor(sqrt(2)*sqrt(8))", 4),
        ("floor(-pi)", -4),
        ("sign(sin(pi))", 0),
        ("acos(sqrt(2)*sqrt(2)/2)", 0),
        ("gcd(-4, 6) + lcm(4, 6)", 14),
        ("where(1 > 2, log(-1), 3)", 3),
        ("norm([3, -4]) + norm([3, -4], 1) + norm([3, -4], inf)", 16),
        ("sum([[1, 2], [3, 4]] @ [1, -1]) + [[1, 2], [3, 4]][1, 0]", 1),
    ],
)
def test_a_rational_value_is_exact(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    ("gap", "texts"),
    [
        (Gap.NOT_REAL, ["log(-1)^0", "(-8)^(1/3)", "asin(1.001)", "besselj(1/2, -1)", "max(sqrt(-1), 2)"]),
        (Gap.POLE, ["1/0", "log(0)", "0^(-1)", "gamma(0)", "factorial(-1)", "tan(pi/2)", "2*abs(1/0) + 1"]),
        (
            Gap.UNRESOLVED,
            ["0/0", "0*(1/0)", "1/0 - 1/0", "1/(1/0)", "exp(log(0))", "atan(1/0)", "(1/0)^0", "norm(1, 0)"],
        ),
        (Gap.IMPRECISE, [f"1/{HIDDEN}", f"sqrt({HIDDEN})", f"{HIDDEN} > 0", f"floor({HIDDEN})", "besselk(1e9, 1)"]),
    ],
)
def test_a_missing_value_has_its_reason(gap, texts):
    assert {text: value(text) for text in texts} == dict.fromkeys(texts, gap)


def test_a_value_at_the_edge_is_enclosed_only_if_it_is_presumed_real():
    assert value(f"sqrt({HIDDEN})", LENIENT).enclosure.contains(0)
    assert value("sqrt(-1e-30*pi)", LENIENT) is Gap.NOT_REAL


def test_a_long_fraction_becomes_a_ball():
    assert isinstance(value("*".join(["(1e999 + 1)"] * 10)), Ball)


def along(text, frozen=True):
    """The germ as x falls to 0."""
    germs = GermArithmetic(STRICT, frozen)
    with precision(64):
        return germs.limit(Evaluation(germs, {X: germs.line(fmpq(0), fmpq(1))})(parse(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(sin(x) - x)/x^3", fmpq(-1, 6)),
        ("abs(-x)/x", 1),
        ("max(x, 2*x)/min(x, 2*x)", 2),
        ("x*log(x)", 0),
        ("x^x", 1),
        ("x^2*besselk(2, x)", 2),
        ("besseli(1, x)/x", fmpq(1, 2)),
        ("acos(1 - x)", 0),
        ("sin(x)/x^2", Gap.POLE),
        ("(x - x)/(x - x)", Gap.UNRESOLVED),
        ("(sin(x) - x + x^3/6)/x^5", Gap.UNRESOLVED),
        ("sin(1/x)", Gap.UNRESOLVED),
        (f"{HIDDEN}/x", Gap.UNRESOLVED),
    ],
)
def test_a_limit_along_a_path(text, expected):
    assert along(text) == expected


def test_a_step_keeps_its_value_in_a_kernel_but_not_in_a_condition():
    assert (along("x > 0"), along("x > 0", frozen=False)) == (0, 1)
    assert (along("floor(-x)"), along("floor(-x)", frozen=False)) == (0, Gap.UNRESOLVED)
