import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from kernelalgebra.algebra import budget
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.parser import parse
from kernelalgebra.search.refutation import refute, refute_on_points, refute_quickly
from kernelalgebra.search.refutation.boundary import nearer
from tests.search.refutation.recomputing import assert_refutes, refuted, value_of


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("tanh(dot(x,y) + 1)", "R^d"),
        ("max(x,y)", "[0,inf)"),
        ("exp(-abs(x-y)^3)", "R"),
        ("cos(norm(x-y))", "R^2"),
        ("exp(-norm(x-y,1)^2)", "R^d"),
        ("abs(dot(x,y))", "R^2"),
        ("lcm(x,y)", "N+"),
    ],
)
def test_a_classic_can_be_redone_on_a_calculator(formula, domain):
    witness = refuted(formula, domain)
    assert len(witness.points) <= 4
    assert len(witness.points[0]) <= 2
    assert all(len(text) <= 5 for point in witness.points for text in point)
    assert all(abs(int(weight)) <= 20 for weight in witness.weights)


@pytest.mark.parametrize(
    ("formula", "domain", "kind"),
    [
        ("exp(-(x-y)^2) + x/10^9", "R", "asymmetric"),
        ("exp(-(x-y)^2) + (x > 1000)*(y > 2000)", "R", "asymmetric"),
        ("log(x)*log(y)", "[0,1]", "undefined"),
        ("sqrt((x-17.3)^2 - 0.001) * sqrt((y-17.3)^2 - 0.001)", "R", "undefined"),
        ("x*y/(x^2 + y^2)", "R", "undefined"),
    ],
)
def test_the_kind_of_failure(formula, domain, kind):
    assert refuted(formula, domain).kind == kind


@pytest.mark.parametrize("denominator", ["7*t - 22", "t^2 - 3", "t^2 - 5*t + 1"])
def test_a_lone_pole_is_hit_exactly(denominator):
    claim = read_claim(f"1/({denominator.replace('t', 'x')})/({denominator.replace('t', 'y')})", "R")
    witness = refute(claim)
    assert witness.kind == "undefined"
    assert abs(value_of(denominator.replace("t", f"({witness.points[-1][0]})"))) < 1e-80


@pytest.mark.parametrize("scale", ["10^6", "1000", "1/1000", "1/10^6"])
@pytest.mark.parametrize("shape", ["exp(-R^2.001)", "exp(-2*sin(R)^2)", "max(0, 1 - R)"])
def test_the_lengthscale_does_not_matter(shape, scale):
    assert refuted(shape.replace("R", f"(norm(x-y)*{scale})"), "R^2").kind == "indefinite"


@pytest.mark.parametrize(
    ("formula", "domain", "assume"),
    [
        ("1/(1 + x*y)", "R", "17.2 < x < 17.3"),
        ("atan(dot(x,y))", "R^d", "norm(x) > 100, norm(x) < 101"),
        ("cos(norm(x-y))", "R^3", "x[0] + x[1] + x[2] == 1"),
        ("exp(-norm(x-y)^p)", "R^d", "p^2 > 4.1, 0 < p < 2.03"),
        ("a*cos(x-y) + b", "R", "a*b < -1000, a + b > 7"),
        ("(dot(x,y) + c)^n", "R^d", "integer(n), n > 10, c < 0"),
        ("p(k1(x,y)) - k1(x,y)", "R^d", "kernel(k1), series(p)"),
        ("cos(norm(f(x) - f(y)))", "R", "function(f, R^2)"),
        ("cos(norm((x-y)/l))", "R^d", "vector(l), l > 0"),
        ("dot(x, B @ y) - dot(x,y)/100", "R^d", "psd(B)"),
        ("where(dim < 7, 1, cos(norm(x-y)))", "R^d", ""),
    ],
)
def test_points_and_values_meet_the_assumptions(formula, domain, assume):
    assert refuted(formula, domain, assume)


def test_a_value_that_merely_divides_by_zero_refutes_nothing():
    assert refute_quickly(read_claim("exp(-(x-y)^2/(s-1)^2)", "R")) is None


def test_the_search_ends_by_itself_on_a_valid_kernel():
    assert refute(read_claim("min(x,y)", "{1,2,3}")) is None


@pytest.mark.parametrize(
    ("formula", "outside", "condition", "value"),
    [("exp(-abs(x-y)^p)", "p > 2", "p <= 2", "2.1"), ("x*y + p", "p < 0", "p >= 0", "-0.1")],
)
def test_a_parameter_moves_to_just_outside_its_condition(formula, outside, condition, value):
    claim = read_claim(formula, "R", outside)
    witness = nearer(claim, parse(condition), refute(claim))
    assert_refutes(claim, witness)
    assert Fraction(witness.parameters["p"]) == Fraction(value)
    assert len(witness.points) <= 4


def test_a_parameter_moves_only_as_far_as_few_points_allow():
    claim = read_claim("delta(x,y) - p", "Z", "p > 0")
    found = refute(claim)
    witness = nearer(claim, parse("p <= 0"), found)
    assert Fraction(1, 4) <= Fraction(witness.parameters["p"]) < Fraction(found.parameters["p"])


@pytest.mark.parametrize("readings", [1, 30, 3000, 10_000])
def test_the_search_stops_at_the_first_reading_past_its_deadline(monkeypatch, readings):
    class Clock:
        ticks = 0

        def monotonic(self):
            self.ticks += 1
            return self.ticks

    monkeypatch.setattr(budget, "time", clock := Clock())
    with budget.time_limit(readings):
        assert refute(read_claim("exp(-norm(x-y))", "R^d")) is None
    assert readings < clock.ticks < readings + 10


def _printed(program, seed="0"):
    environment = os.environ | {"PYTHONHASHSEED": seed}
    prelude = "import sys; from kernelalgebra.language.claim import *; from kernelalgebra.search.refutation import *; "
    return subprocess.check_output([sys.executable, "-c", prelude + program], env=environment, text=True)


def test_two_processes_find_the_same_counterexample():
    program = "print(refute(read_claim('max(0, 1 - norm(x-y)/l)^nu', 'R^2', 'l > 0, 1 <= nu < 1.1')))"
    first = _printed(program, "1")
    assert "indefinite" in first
    assert first == _printed(program, "2")


def test_an_easy_refutation_does_not_import_numpy():
    assert _printed("print(refute(read_claim('tanh(dot(x,y) + 1)')).kind, 'numpy' in sys.modules)") == (
        "indefinite False\n"
    )


def test_rows_of_data_give_exact_points_near_them():
    rows = np.random.default_rng(0).normal(size=(60, 3))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    claim = read_claim("exp(-acos(dot(x,y))^2/8)", "S^2")
    assert_refutes(claim, refute_on_points(claim, rows))
    assert refute_on_points(read_claim("exp(-acos(dot(x,y)))", "S^2"), rows) is None
