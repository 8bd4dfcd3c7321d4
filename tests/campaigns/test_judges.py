"""The campaigns can fail: their hunter and their judge catch false answers."""

import pytest

from kernelalgebra.language.claim import read_claim
from tests.campaigns.formulas import Wrong, judged
from tests.campaigns.hunting import hunt
from tests.campaigns.judging import refutes


@pytest.mark.parametrize(
    "formula, domain, assume",
    [
        ("exp(-abs(x-y)^2.01)", "R", ""),
        ("exp(-norm(x-y)^q)", "R^d", "0 < q <= 3"),
        ("max(0,1-norm(x-y))^(1/2)", "R^2", ""),
        ("1/(x+y)", "[0,1]", ""),
        ("x*y/(x^2+y^2)", "R", ""),
        ("x*y + x/1000", "Z", ""),
        ("3*dot(x,y)^2-1", "S^d", ""),
        ("min(x,y)-1.01*x*y", "[0,1]", ""),
        ("k1(x,y)-k2(x,y)", "R^d", "kernel(k1), kernel(k2)"),
        ("dot(x,A@y)", "simplex^3", "matrix(A)"),
        ("min(x[0],y[0])", "S^1 x [0,1]", ""),
    ],
)
def test_a_false_valid_is_caught(formula, domain, assume):
    with pytest.raises(Wrong, match="is refuted by"):
        judged({"verdict": "valid", "formula": formula, "domain": domain, "assume": assume, "certificate": {"": 0}})


@pytest.mark.parametrize(
    "formula, domain, assume",
    [
        ("sin(x-y)/(x-y)", "R", ""),
        ("x*y/(x+y)", "[0,1]", ""),
        ("(-1)^(x-y)*sin(x-y)/(x-y)", "Z", ""),
        ("abs(x-y)^(1/16)*besselk(1/16,abs(x-y))", "R", ""),
        ("pi/2-acos(dot(x,y))", "S^d", ""),
        ("min(x,y)", "R", "x >= 0"),
        ("a*cos(x-y) + noise(1)", "R", "a >= 0"),
    ],
)
def test_a_valid_kernel_survives_the_hunt(formula, domain, assume):
    assert hunt(read_claim(formula, domain, assume)) is None


@pytest.mark.parametrize(
    "formula, domain, assume, kind, expected",
    [
        ("a*max(x,y)", "R", "", "indefinite", True),
        ("a*min(x,y)", "R", "", "indefinite", False),
        ("a*max(x,y)", "(0,1]", "", "indefinite", False),
        ("a*max(x,y)", "R", "a > 1", "indefinite", False),
        ("a*max(x,y)", "R", "x != 1", "indefinite", False),
        ("a*x", "R", "", "asymmetric", True),
        ("a*cos(x-y)", "R", "", "asymmetric", False),
        ("a/(x*y)", "R", "", "undefined", True),
        ("a/sign(x*y)", "[0,1]", "", "undefined", True),
        ("a*sin(x*y)/(x*y)", "R", "", "undefined", False),
    ],
)
def test_a_counterexample_is_judged(formula, domain, assume, kind, expected):
    witness = {"kind": kind, "parameters": {"a": "1"}, "points": [["0"], ["1"]], "weights": ["1", "-1/2"]}
    assert refutes(read_claim(formula, domain, assume), witness) == expected
