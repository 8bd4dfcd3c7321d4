import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import (
    ONE,
    ZERO,
    X,
    Y,
    add,
    as_written,
    conjuncts,
    contains,
    diagonal,
    mul,
    node,
    substitute,
    subterms,
    swap,
)


def test_equal_trees_are_one_object_across_threads_and_pickles():
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(parse, ["exp(-(x - y)^2/17)"] * 20)
    assert all(other is first for other in others)
    assert pickle.loads(pickle.dumps(first)) is first


def test_operators_build_what_the_parser_does():
    assert 1 - 2 * X * Y / (X + Y + 1) ** 2 is parse("1 - 2*x*y/(x + y + 1)^2")
    assert -X * Y is parse("-x*y")
    assert (add(), mul(), add(X)) == (ZERO, ONE, X)


def test_an_expression_has_no_truth_value():
    with pytest.raises(TypeError, match="no truth value"):
        bool(X < Y)


def test_names_and_points():
    assert parse("a*f(x)", ["f"]).names == {"a", "f", "x"}
    assert parse("a*x").points == {"x"}
    assert parse("noise(s)").points == {"x", "y"}


def test_substitution_is_simultaneous():
    assert swap(parse("x - 2*y")) is parse("y - 2*x")
    assert substitute(parse("x*y"), {X: X + Y, Y: X}) is parse("(x + y)*x")


def test_the_diagonal_keeps_the_noise():
    assert diagonal(parse("x*y + noise(s)")) is parse("x*x + s")


def test_subterms_come_once_and_before_their_parents():
    assert list(map(str, subterms(parse("(x - y)/(x - y)")))) == ["x", "y", "-y", "x - y", "(x - y)/(x - y)"]
    assert contains(parse("1 + exp(x)"), "log", "exp")
    assert not contains(parse("1 + x"), "exp")


def test_conjuncts_and_limits_unwrap():
    assert list(map(str, conjuncts(parse("0 < a < 1 and b > 0")))) == ["0 < a", "a < 1", "b > 0"]
    assert conjuncts(ONE) == []
    assert as_written(1 + node("limit", X, 1, X / X)) is parse("1 + x/x")
