"""A limit is filled in only where it exists, and with its value."""

import pytest

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import admitted
from kernelalgebra.language.claim import read_claim
from tests.reference import Sample, mp


def filled(formula, domain):
    claim = read_claim(formula, domain)
    return admitted(Context.of(claim), claim.formula)


@pytest.mark.parametrize(
    ("formula", "domain", "x", "y", "value"),
    [
        ("sin(2*(x - y))/(x - y)", "R", 1, 1, 2),
        ("sin(2*(x - y))/(x - y)", "Z", 1, 1, 2),
        ("(1 - cos(x - y))/(x - y)^2", "R", 0, 0, 0.5),
        ("abs(x - y)*besselk(1, 2*abs(x - y))", "R", 3, 3, 0.5),
        ("besselj(1, abs(x - y))/abs(x - y)", "R", 0, 0, 0.5),
        ("(x^3 - y^3)/(x - y)", "R", 2, 2, 12),
        ("norm(x)*(x^3 - y^3)/(x - y)", "R", -2, -2, 24),
        ("x*y/(x + y)", "[0,inf)", 0, 0, 0),
        ("x*log(x/(x + y))", "[0,inf)", 0, 1, 0),
        ("x*log((x + y)/x)", "[0,inf)", 0, 0, 0),
        ("(exp(3*x*y) - 1)/(x*y)", "R", 0, 2, 3),
        ("sin(4*pi*(x - y))/sin(pi*(x - y))", "R", 1, 0, -4),
        ("sin(3*abs(x - y))/sin(abs(x - y))", "R", 1, 1, 3),
        ("sign(x)^2*sin(x)/x", "R", 0, 0, 0),
    ],
)
def test_a_limit_has_its_value(formula, domain, x, y, value):
    assert Sample({"x": [mp.mpf(x)], "y": [mp.mpf(y)]}).number(filled(formula, domain)) == value


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("abs(x - y)/(x - y)", "R"),
        ("sin(x - y)/(x - y)^2", "R"),
        ("x*y/(x^2 + y^2)", "R"),
        ("x*y/(x + y)", "R"),
        ("x/(x + y)", "[0,inf)"),
        ("x*log(y)", "[0,1]"),
        ("(x^2 - y^2)/(x^3 - y^3)", "R"),
        ("besselk(0, abs(x - y))*abs(x - y)^0", "R"),
        ("norm(x - y)/(x - y)", "R"),
        ("(x[0] - y[0])/(x[1] - y[1])", "R^2"),
        ("sin(3*x/2)/sin(x)", "R"),
        ("(exp(x*y) - 1)/(x*y)^2", "R"),
        ("(exp(x + y) - 1)/(x*y)", "R"),
        ("(2 - (x*y)^5)/(1 - x*y)", "R"),
        ("x*log(y/x)", "[0,inf)"),
        ("sin(2*x)/sin(x)^2", "R"),
        ("0^abs(x)*sin(x)/x", "R"),
        # Each of these is 0/0 on a whole open set, so there is nothing to approach it from.
        ("sin(abs(x) + x)/(abs(x) + x)", "R"),
        ("sin(norm(x) - 1)/(norm(x) - 1)", "S^2"),
        ("sin(2*pi*exp(abs(x) + x))/sin(pi*exp(abs(x) + x))", "R"),
        ("sin(2*(a*x + pi))/sin(a*x + pi)", "R"),
    ],
)
def test_a_singularity_with_no_limit_stays_undefined(formula, domain):
    with pytest.raises(Undecided, match="must be defined"):
        filled(formula, domain)
