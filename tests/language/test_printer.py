from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import X, Y, add, div, mul, node, number


@pytest.mark.parametrize(
    "text",
    [
        "exp(-norm(x - y)^2/(2*s^2))",
        "(x^2)^3 + x^(2^3) + (-2)^x + x^(-1)",
        "a - (b + c) - a*(b*c) + a/(b/c)",
        "0.001*x + 1/3",
        "dot(x[1:], A @ y[:-1]) + B[x[0], y[0]] + [1, 2][0]",
        "0 < p <= 2 or (not a > 1 and (b == 1 or b == 2))",
        "(x < y)*2",
    ],
)
def test_tidy_text_prints_as_itself(text):
    assert str(parse(text)) == text


def value(expr):
    args = [value(arg) for arg in expr.args]
    match expr.op:
        case "number":
            return expr.value
        case "name":
            return Fraction(3, 7) if expr is X else Fraction(-5, 2)
        case "add":
            return sum(args)
        case "mul":
            return args[0] * value(mul(*expr.args[1:]))
        case "div":
            return args[0] / args[1] if args[1] else Fraction(0)
        case "pow":
            return args[0] ** args[1] if args[0] else Fraction(0)
        case "<":
            return Fraction(args[0] < args[1])
    return -args[0]


TREES = st.recursive(
    st.sampled_from([X, Y]) | st.fractions(-3, 3, max_denominator=20).map(number),
    lambda trees: st.one_of(
        *(st.builds(join, trees, trees) for join in (add, mul, div, lambda a, b: a < b)),
        st.builds(lambda base, height: base**height, trees, st.integers(-2, 2)),
        trees.map(lambda tree: -tree),
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TREES)
def test_printed_text_parses_back_to_the_same_value(tree):
    assert value(parse(str(tree))) == value(tree)


def test_a_limit_prints_as_it_was_written():
    assert str(2 / node("limit", X, 1, X + Y)) == "2/(x + y)"
