"""The frame of a certificate: its cases, steps and example, and its limits."""

import re

import pytest

from kernelalgebra.algebra import forms
from kernelalgebra.checker.certificate import read_condition, replay
from kernelalgebra.errors import CertificateError, FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.parser import parse
from tests.checker.proofs import COORDINATES, LINEAR, SQUARE, by, steps_of

(FEATURES,) = steps_of(LINEAR)
SCALED = by("scale", LINEAR, "a")


def case(proof, **more):
    return {"steps": steps_of(proof), **more}


def check(cases, formula="x*y", domain="R", assume="", condition="1", **more):
    return replay(read_claim(formula, domain, assume), parse(condition), {"cases": cases, **more})


def rejected(reason):
    return pytest.raises(CertificateError, match=re.escape(reason))


def test_cases_may_cover_the_parameters_together():
    cases = [case(SCALED, when="a >= 0"), case(by("scale", LINEAR, "-a"), when="a < 0")]
    assert [str(proof.when) for proof in check(cases, "abs(a)*x*y")] == ["a >= 0", "a < 0"]
    with rejected("the cases must cover the condition"):
        check([cases[0] | {"when": "a > 0"}, cases[1]], "abs(a)*x*y")


def test_a_case_that_is_undefined_covers_nothing():
    with rejected("sqrt(a) must be defined"):
        check([case(SCALED, when="a >= 0 and sqrt(a) >= 0"), case(SCALED, when="sqrt(a)^2 != a and a > 0")], "a*x*y")


@pytest.mark.parametrize(
    ("cases", "reason"),
    [
        (None, "'cases' must be of type list"),
        ([], "a certificate has from 1 to"),
        ([case(LINEAR)] * (limits.MAX_CASES + 1), "a certificate has from 1 to"),
        ([[]], "'steps' must be of type list"),
        ([{"steps": []}], "a case needs a step"),
        ([{"steps": [None] * (limits.MAX_STEPS // 2 + 1)}] * 2, "a certificate has at most"),
        ([case(by("features", *["x"] * (limits.MAX_ARGUMENTS + 1)))], "'arguments' may have at most"),
        ([case(by("combination", LINEAR, *[1, "x"] * 65))], "at most 64 maps"),
        ([case(LINEAR, cuts=[0])], "the cuts must be two numbers"),
        ([case(LINEAR, cuts=[0, -1])], "the cuts must be two numbers"),
        ([case(LINEAR, cuts=[0, True])], "'cuts' must be of type int"),
        ([case(LINEAR, when="x > 0")], "number parameters alone"),
        ([case(LINEAR, when="2")], "expected a comparison"),
        ([{"steps": [{"rule": 1}]}], "'rule' must be of type str"),
        ([{"steps": [{"rule": "exp", "premises": [0]}]}], "step 1: a premise must be an earlier step"),
        ([{"steps": [FEATURES, {"rule": "exp", "premises": [-1]}]}], "step 2: a premise must be an earlier step"),
        ([case(by("features", "z"))], "an argument has a name that the claim lacks"),
        ([case(by("features", "x +"))], "step 1: expected a number"),
        ([case(LINEAR.on("Q"))], "step 1: cannot read the domain"),
        ([case(LINEAR.on("[0,1]"))], "the last step proves something else"),
        ([case(SQUARE)], "the last step proves something else"),
        ([case(by("exp", LINEAR))], "the last step proves another formula"),
    ],
)
def test_a_faulty_frame_is_rejected(cases, reason):
    with rejected(reason):
        check(cases)


def test_the_formula_itself_must_be_defined():
    with rejected("sqrt(x*y) must be defined"):
        check([case(LINEAR)], "sqrt(x*y)^2")


@pytest.mark.parametrize("cuts", [[0, 0], [1, 0], [1, 1], [10**30, 5]])
def test_any_cuts_replay(cuts):
    (proof,) = check([case(by("coordinate_sum", COORDINATES), cuts=cuts)], "dot(x, y)", "R^d")
    assert proof.steps[-1].judgment == "psd"


def test_an_argument_may_name_a_declared_size():
    (proof,) = check(
        [case(by("scale", by("features", "f(x)"), "1/m"))], "dot(f(x), f(y))/sum(1 + 0*f(x))", "R", "function(f, R^m)"
    )
    assert str(proof.steps[-1].arguments[0]) == "1/m"


def repeated(rule, start, times, copies):
    for _ in range(times):
        start = by(rule, *[start] * copies)
    return start


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        (repeated("exp", LINEAR, 245, 1), "the expression is nested too deeply"),
        (repeated("sum", LINEAR, 19, 2), "the premises are too large"),
        (by("anova", LINEAR, 25), "the expression is too large"),
        (repeated("product", by("constant", "1e999"), 12, 2), "another formula"),
    ],
)
def test_a_short_certificate_cannot_build_something_huge(proof, reason):
    with rejected(reason):
        check([case(proof)])


def test_an_elimination_that_grows_too_large_is_refused(monkeypatch):
    table = [case(by("finite_table", "min(x, y)"))]
    assert check(table, "min(x, y)", "{1,2,3,4}")
    monkeypatch.setattr(forms, "MAX_PRODUCTS", 8)
    with rejected("an expansion is too large"):
        check(table, "min(x, y)", "{1,2,3,4}")


@pytest.mark.parametrize("text", ["x > 0", "dim > 1", "b > 0", "l[5] > 0", "sum(l) > 0", "[a, a] > 0"])
def test_a_condition_speaks_of_number_parameters_alone(text):
    with pytest.raises(FormulaError, match="number parameters alone"):
        read_condition(read_claim("a*dot(l*x, l*y)", "R^d", "vector(l)"), text)


@pytest.mark.parametrize("assume", ["", "x > a", "a < dim + 1", "function(f), f(a) > 0"])
def test_an_example_shows_that_the_condition_can_be_met(assume):
    (proof,) = check([case(SCALED, when="a >= 0")], "a*x*y", "[0,1]", assume, "a >= 0", example={"a": "1/pi"})
    assert str(proof.when) == "a >= 0"


@pytest.mark.parametrize(
    ("assume", "example", "reason"),
    [
        ("", None, "'example' must be of type dict"),
        ("", {"a": 1}, "'a' must be of type str"),
        ("", {"a": "-1"}, "the example must meet"),
        ("", {}, "the example must meet"),
        ("a < 0", {"a": "1"}, "the example must meet"),
        ("", {"a": "1", "pi": "1"}, "values to number parameters alone"),
        ("", {"a": "x^2"}, "x^2 must be a number"),
        ("sum(a) > a", {"a": "[1, 1]"}, "[1, 1] must be a number"),
        ("", {"a": "1", "q": "sqrt(-1)"}, "sqrt(-1) must be defined"),
        ("sqrt(-a)^2 < 0", {"a": "1"}, "sqrt(-1) must be defined"),
        ("x > a", {"a": "2"}, "at the example, nothing meets the assumptions"),
        ("a > dim", {"a": "1"}, "at the example, nothing meets the assumptions"),
    ],
)
def test_a_false_example_is_rejected(assume, example, reason):
    with rejected(reason):
        check([case(SCALED, when="a >= 0")], "a*x*y + 0*q", "[0,1]", assume, "a >= 0", example=example)


@pytest.mark.parametrize("assume", ["x > a", "vector(l), l > a, l < 1", "x[1] > a", "x[0] + x[1] > 2*a"])
def test_an_example_must_leave_some_vector(assume):
    def at(value):
        return check([case(SCALED, when="a >= 0")], "a*dot(x, y)", "[0,1]^d", assume, "a >= 0", example={"a": value})

    assert at("1/2")
    with rejected("at the example, nothing meets the assumptions"):
        at("1")


@pytest.mark.parametrize("count", ["0", "1", "5/2"])
def test_an_example_gives_a_size_a_length_that_the_claim_admits(count):
    def at(value):
        proof = case(by("scale", by("features", "f(x)[1]"), "3 - m"), when="m <= 3")
        return check([proof], "(3 - m)*f(x)[1]*f(y)[1]", "R", "function(f, R^m)", "m <= 3", example={"m": value})

    assert at("2")
    with rejected("the example must meet"):
        at(count)
