"""Each statement that the algebra proves, beside a false neighbour that it must not prove."""

import pytest

from kernelalgebra.algebra.budget import OutOfTime, TooLarge, Undecided, time_limit
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.factoring import MAX_DEGREE_EACH, factored, value_of
from kernelalgebra.algebra.forms import product
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.parser import parse


def context_of(domain="R", assume=""):
    return Context.of(read_claim("0", domain, assume))


def proves(statement, domain="R", assume=""):
    context = context_of(domain, assume)
    condition = parse(statement, context.claim.assumptions.callables)
    try:
        context.require_defined(condition)
    except Undecided:
        return False
    return context.holds(condition)


@pytest.mark.parametrize(
    ("statement", "enough", "too_little"),
    [
        ("sqrt(a^2) == a", "a >= 0", ""),
        ("sqrt(a*b) == sqrt(abs(a))*sqrt(b)", "a >= 0, b >= 0", "b >= 0"),
        ("log(a*b) == log(a) + log(b)", "a > 0, b > 0", "a*b > 0"),
        ("0^a == 0", "a > 0", "a >= 0"),
        ("a^b > 0", "a > 0", "a >= 0, b >= 0"),
        ("(a^2)^b == a^(2*b)", "a > 0", "a < 0, integer(2*b)"),
        ("a^(b + c) == a^b*a^c", "a >= 0, b >= 0, c >= 0", "a >= 0, b + c >= 0"),
        ("(-1)^(2*n) == 1", "integer(n)", "integer(2*n)"),
        ("a/a == 1", "a != 0", ""),
        ("0*(1/a) == 0", "a < 0", "a <= 0"),
        ("sign(a)^2 == 1", "a != 0", "a >= 0"),
        ("where(a > 0, log(a), 0) <= 0", "a <= 1", "a <= 1.001"),
        ("floor(a) == 0", "0 <= a < 1", "0 <= a <= 1"),
        ("a/3 - floor(a/3) <= 2/3", "integer(a)", "integer(2*a)"),
        ("gcd(a, b) == 1", "integer(a), b == 1", "integer(a), b == 2"),
        ("a >= 1", "integer(a), a > 0", "a > 0"),
        ("cos(pi*n)^2 == 1", "integer(n)", ""),
        ("sin(a) > 0", "0 < a < pi", "0 < a <= pi"),
        ("acos(a) > 0", "-1 <= a < 1", "-1 <= a <= 1"),
        ("gamma(a) > 0", "a > 0", "a > -1, a != 0"),
        ("besselj(a, 0) == 0", "a > 0", "a >= 0"),
        ("besselj(1/2, a)^2*pi*a == 2*sin(a)^2", "a > 0", "a != 0"),
        ("gcd(a, b)*lcm(a, b) == a*b", "integer(a), integer(b), a > 0, b > 0", "integer(a), integer(b)"),
        ("a^2 + c*a*b + b^2 >= 0", "abs(c) <= 2", "abs(c) <= 2.001"),
        ("B[0, 0] >= 0", "psd(B)", "matrix(B)"),
        ("B[0, 1] == B[1, 0]", "psd(B)", "matrix(B)"),
    ],
)
def test_a_statement_needs_its_assumptions(statement, enough, too_little):
    assert proves(statement, assume=enough)
    assert not proves(statement, assume=too_little)


@pytest.mark.parametrize(
    ("statement", "narrow", "wide"),
    [
        ("dot(x, y) <= 1", "S^d", "[-1,1]^d"),
        ("dot(x, y) < 1", "B^d", "S^d"),
        ("sum(x) == dot(x, x)", "{0,1}^d", "[0,1]^d"),
        ("sum(x) == dot(x, x)", "{0,1}^d", "{-1,0,1}^d"),
        ("sum(x) <= 3", "[0,1]^3", "[0,1]^d"),
        ("sum(x)^2 == sum(x^2)", "R", "R^d"),
        ("x[0] > 0", "(0,1) x R^d", "R^d x (0,1)"),
        ("x[-1] > 0", "R^d x (0,1)", "(0,1) x R^d"),
        ("where(x == 0, sum(x), 0) == 0", "R", "R^d"),
        # In one dimension, x[1:] has no coordinates.
        ("sum(exp(x[1:])) > 0", "R x R^d", "R^d"),
        ("norm(1 + x[1:]^2) > 0", "R x R^d", "R^d"),
        ("prod(2 + 0*x[1:]) > 1", "R^3", "R^d"),
        ("norm(1 + 0*x[1:], inf) == 1", "R^2", "R^d"),
        ("delta(x[1:], x[1:] + 1) == 0", "R^2", "R^d"),
    ],
)
def test_a_statement_needs_its_domain(statement, narrow, wide):
    assert proves(statement, narrow)
    assert not proves(statement, wide)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("log(1 + 1e-15) > 1e-16", "1e-16 > log(1 + 1e-15)"),
        ("tanh(sin(1)^2 + cos(1)^2 - 1) == 0", "tanh(sin(1)^2 + cos(1)^2 - 1) < 0"),
        ("sqrt(2)*cos(x + pi/4) == cos(x) - sin(x)", "sqrt(2)*cos(x + pi/4) == cos(x) + sin(x)"),
        ("2*cos(x + 2*pi/3) == -cos(x) - sqrt(3)*sin(x)", "2*cos(x + 2*pi/3) == cos(x) - sqrt(3)*sin(x)"),
        ("exp(2*sin(x)^2) == exp(1 - cos(2*x))", "exp(2*sin(x)^2) == exp(1 + cos(2*x))"),
        ("1 - 2*sin(x)*cos(x) >= 0", "1 - 2*sin(x)*cos(x) > 0"),
        ("cos(acos(sin(x))) == sin(x)", "acos(cos(x)) == x"),
        ("where(x > 0, x, y) == where(x <= 0, y, x)", "where(x > 0, x, y) == where(x < 0, y, x)"),
        ("where(x < y, 3*x - y, 2*y) == 3*min(x, y) - y", "where(x < y, 3*x - y, 2*y) == 3*max(x, y) - y"),
        ("0^0 == 1", "log(-1)^0 == 1"),
        ("noise(-2)^2 == noise(4)", "noise(-2)^2 == noise(-2)"),
        ("noise(-1)^3 <= 0", "noise(-1)^3 >= 0"),
        ("sqrt(noise(x)^2) == noise(abs(x))", "sqrt(noise(x)^2) == noise(x)"),
        ("sqrt(noise(4)) == noise(2)", "sqrt(noise(-4))^2 == noise(-4)"),
        ("noise(2)^0 == 1", "noise(2)^0 == noise(1)"),
        ("1/(1 + noise(1)) == 1 - noise(1/2)", "noise(1)/noise(1) == 1"),
        ("abs(x)^(sin(y)^2 + cos(y)^2 + 1) == x^2", "abs(x)^(sin(y)^2 - cos(y)^2 + 2) == x^2"),
        ("2^(2*sin(x)^2) == 2^(1 - cos(2*x))", "2^(2*sin(x)^2) == 2^(1 + cos(2*x))"),
        ("(x^2)^((sin(y)^2 + cos(y)^2)/2) == abs(x)", "(x^2)^((sin(y)^2 + cos(y)^2)/2) == x"),
    ],
)
def test_an_identity_is_told_from_its_neighbour(true, false):
    assert proves(true)
    assert not proves(false)


@pytest.mark.parametrize(
    ("left", "same", "other"),
    [
        ("(x*y + 1)^999", "(1 + y*x)^999", "(1 + y*x)^998"),
        ("(x + 1)^999*(x*y)", "y*x*(x + 1)^999", "y*y*x*(x + 1)^999"),
        ("(x + 1)^999 + (x + y)", "y + x + (x + 1)^999", "y*x*(x + 1)^999"),
        ("(x + 1)^999*cos(x - y)", "(1 + x)^999*cos(y - x)", "(1 + x)^999*cos(y + x)"),
        ("(x + 1)^999*cos(x - y)", "(1 + x)^999*cos(y - x)", "(1 + x)^999*cos(y - x)*y"),
    ],
)
def test_trees_too_large_to_expand_are_equal_only_if_their_parts_are(left, same, other):
    assert context_of().equal(parse(left), parse(same))
    assert not context_of().equal(parse(left), parse(other))


def test_a_factor_that_is_a_vector_is_not_a_number():
    context, number = context_of("R^d"), parse("2*cos(0*sum(x))")
    assert context.equal(number, parse("2*cos(0*sum(y))"))
    assert not context.equal(number, parse("2*cos(0*x)"))


@pytest.mark.parametrize(("degree", "count"), [(MAX_DEGREE_EACH - 1, 2), (MAX_DEGREE_EACH, 1)])
def test_a_product_of_too_high_a_degree_stays_whole(degree, count):
    form = context_of().form(parse(f"(x^{degree} + y + 1)*(x + y)"))
    coefficient, factors = factored(form)
    assert len(factors) == count
    assert product(value_of(factor) ** power for factor, power in factors.items()) * coefficient == form


def test_a_branch_keeps_what_it_knows_to_itself():
    context, positive = context_of(), parse("x > 0")
    assert context.given(positive).holds(parse("abs(x) == x"))
    assert not context.holds(parse("abs(x) == x"))
    assert context.given(positive).given(parse("x < 0")).is_empty() and not context.given(positive).is_empty()


def test_nested_tests_are_each_read_once():
    text = "x"
    for _ in range(50):
        text = f"where({text} > 0, x, y)"
    with time_limit(60):
        assert context_of().form(parse(text)).atom.kind == "where"


@pytest.mark.parametrize("text", ["(x + y + a + b + 1)^200", "((x + 1)^200 + 1)^200", "exp(cos(x)^100000)"])
def test_a_huge_expansion_is_given_up_and_not_tried_again(text):
    context = context_of()
    with pytest.raises(TooLarge):
        context.form(parse(text))
    with time_limit(-1), pytest.raises(TooLarge):
        context.form(parse(text))


@pytest.mark.parametrize("text", ["9^9^9^9", "(x*y + 1)^1000000"])
def test_a_huge_power_is_not_begun(text):
    with pytest.raises(Undecided, match="too large"):
        context_of().form(parse(text))


def test_a_deadline_stops_work_and_leaves_no_answer_behind():
    context, statement = context_of(), parse("x^2 + y^2 >= 2*x*y")
    with time_limit(-1), pytest.raises(OutOfTime):
        context.holds(statement)
    assert context.holds(statement)
