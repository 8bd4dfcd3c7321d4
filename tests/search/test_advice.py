"""What a result says beside its verdict: conditions, hints and obstacles."""

from fractions import Fraction

import pytest

import kernelalgebra as ka
from kernelalgebra.language.claim import read_claim
from kernelalgebra.search import hints
from kernelalgebra.search.refutation import refute
from kernelalgebra.search.rulesets import allowed_rules


@pytest.fixture
def hints_for(monkeypatch):
    monkeypatch.setattr(hints, "_SECONDS_EACH", 60)

    def find(formula, domain, wanted):
        claim = read_claim(formula, domain)
        found = hints.find_hints(claim, refute(claim), allowed_rules(None))
        return [(h.verdict, str(h.claim.formula), str(h.claim.domain)) for advice, h in found if advice == wanted]

    return find


def test_the_highest_dimension_proved_and_the_lowest_refuted(hints_for):
    found = hints_for("(1-norm(x-y)^2)*exp(-norm(x-y)^2)", "R^d", "dimension")
    assert [(verdict, domain) for verdict, _, domain in found] == [("valid", "R^2"), ("invalid", "R^3")]


@pytest.mark.parametrize(
    ("formula", "domain", "advice", "better", "where"),
    [
        ("min(x,y)", "R", "domain", "min(x, y)", "[0,inf)"),
        ("-norm(x-y)", "R^d", "svm", "norm(x - y)", "R^d"),
        ("cos(norm(x-y))", "R^2", "product", "prod(cos(abs(x - y)))", "R^2"),
        ("exp(-acos(dot(x,y))^2)", "S^2", "chord", "exp(-norm(x - y)^2)", "S^2"),
        ("exp(-norm(x-y,1)^2)", "R^2", "euclidean", "exp(-norm(x - y)^2)", "R^2"),
    ],
)
def test_what_does_hold(hints_for, formula, domain, advice, better, where):
    assert hints_for(formula, domain, advice) == [("valid", better, where)]


def test_a_varying_lengthscale_gets_gibbs_factor(hints_for):
    ((verdict, formula, _),) = hints_for("exp(-(x-y)^2/(exp(2*x)+exp(2*y)))", "R", "gibbs")
    assert verdict == "valid"
    gibbs = ka.kernel("sqrt(2*exp(x+y)/(exp(2*x)+exp(2*y)))*exp(-(x-y)^2/(exp(2*x)+exp(2*y)))")
    assert ka.kernel(formula).gram([0, 1, 3]) == pytest.approx(gibbs.gram([0, 1, 3]))


def test_a_condition_comes_with_a_counterexample_just_outside():
    result = ka.check("exp(-norm(x-y)^p)", assume="p > 0", timeout=90)
    assert result.condition == "p <= 2"
    assert 2 < Fraction(result.counterexample.parameters["p"]) <= 2.5


@pytest.mark.parametrize(
    ("formula", "domain", "condition"),
    [
        ("(a*x*y + b)^2", "R", "(a >= 0 and b >= 0) or (a <= 0 and b <= 0)"),
        ("dot(x,y)^2 - c", "S^2", "c <= 1/3"),
        ("min(x,y) + a*x*y", "[0,4]", "a >= -1/4"),
    ],
)
def test_a_condition_reaches_past_the_first_proof(formula, domain, condition):
    assert ka.check(formula, domain, timeout=90).condition == condition


def test_a_value_that_divides_by_zero_is_assumed_away():
    result = ka.check("exp(-(x-y)^2/s^2)")
    assert (result.verdict, str(result.claim.assumptions)) == ("valid", "s != 0")


def test_an_unknown_result_names_the_part_that_blocked_it():
    result = ka.check("x*y + exp(-abs(x-y))", rules="basic", timeout=3)
    assert (result.verdict, result.obstacle.part) == ("unknown", "exp(-abs(x - y))")
    assert "confined" in result.explain()
