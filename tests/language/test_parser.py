from fractions import Fraction

import pytest

from kernelalgebra.errors import FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.parser import parse, parse_list
from kernelalgebra.language.tree import X, Y, name, node


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("-x^2", "-(x^2)"),
        ("2^-x^2", "2^(-(x^2))"),
        ("x^y^2", "x^(y^2)"),
        ("x**2", "x^2"),
        ("x/a/b", "(x/a)/b"),
        ("x/a*b", "(x/a)*b"),
        ("x - -y", "x + y"),
        ("x[0]^2", "(x[0])^2"),
        ("a*A @ y", "(a*A) @ y"),
        ("0 < p <= 2", "(0 < p) and (p <= 2)"),
        ("a < 1 or b < 1 and not c < 1", "(a < 1) or ((b < 1) and (not (c < 1)))"),
    ],
)
def test_precedence_is_pythons(text, bracketed):
    assert parse(text) is parse(bracketed)


@pytest.mark.parametrize(
    ("text", "value"), [("0.1", "1/10"), (".5", "1/2"), ("2.", "2"), ("1e-3", "1/1000"), ("-3/6", "-1/2")]
)
def test_numbers_are_exact(text, value):
    assert parse(text).value == Fraction(value)


def test_nothing_is_simplified():
    assert parse("(x-y)/(x-y)") is node("div", X - Y, X - Y)
    assert parse("sqrt(x)^2") is node("sqrt", X) ** 2
    assert parse("1/0").op == "div"


def test_subscripts():
    assert [parse(text).value for text in ("x[-1]", "x[1:]", "x[:-1]", "x[:]")] == [-1, (1, None), (0, -1), (0, None)]
    assert parse("B[x, y]") is node("entry", name("B"), X, Y)


def test_a_name_is_a_function_only_before_a_bracket():
    assert parse("gamma*gamma(lambda)") is name("gamma") * node("gamma", name("lambda"))
    assert parse("f(x)", ["f"]) is node("apply", X, value="f")
    assert parse_list("x, min(x, y)") == [X, node("min", X, Y)]


@pytest.mark.parametrize(
    ("text", "message", "place"),
    [
        ("1 + epx(x)", "did you mean exp", "epx"),
        ("q(x)", r"assume function\(q\)", "q("),
        ("min(x,y) - xy", r"did you mean x\*y", "xy"),
        ("2 x", "expected an operator", "x"),
        ("(x + y", "the text ends", ""),
        ("x + * y", "expected a number", "* y"),
        ("x = y", "write ==", "= y"),
        ("1 + min(x)", "takes 2 argument", "min"),
        ("exp + 1", "is a function", "exp"),
        ("x[a]", "whole number", "a]"),
        ("x[1/2]", "whole number", "1/2"),
        ("x + ٣", "expected a number", "٣"),
        ("__import__('os')", "unknown function", "__import__"),
        ("x.real", "expected an operator", ".real"),
    ],
)
def test_an_error_says_what_is_wrong_and_where(text, message, place):
    with pytest.raises(FormulaError, match=message) as caught:
        parse(text)
    _, excerpt, pointer = str(caught.value).split("\n")
    assert excerpt[pointer.index("^") :].startswith(place)


@pytest.mark.parametrize(
    "text",
    [
        "(" * 10_000 + "x" + ")" * 10_000,
        "x" + "^x" * 1_000,
        "x" + "/a" * 1_000,
        "x" + "[0]" * 1_000,
        "not " * 1_000 + "x",
        "9" * (limits.MAX_DIGITS + 1),
        "1e999999999",
        "x+" * limits.MAX_CHARACTERS,
        "x[1000000]",
    ],
    ids=lambda text: text[:10],
)
def test_limits(text):
    with pytest.raises(FormulaError, match="nested more than|at most|limit is|up to"):
        parse(text)


def test_a_long_sum_is_one_node():
    assert len(parse("+".join(["x*y"] * 5_000)).args) == 5_000
