import pytest

from kernelalgebra.errors import FormulaError
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.parser import parse


@pytest.mark.parametrize(
    ("formula", "domain"),
    [("x*y", "R"), ("min(x,y)", "R"), ("dot(x,y)", "R^d"), ("1", "R^d"), ("x[0]*y[0]", "R^d"), ("norm(x)*y", "R")],
)
def test_the_default_domain(formula, domain):
    assert str(read_claim(formula).domain) == domain


@pytest.mark.parametrize(
    ("formula", "domain", "least"),
    [
        ("x[2]*y[2]", "R^d", 3),
        ("x[-2]*y[-2]", "R^d", 2),
        ("dot(x[1:-1], y[1:-1])", "R^d", 3),
        ("dot(x[:2], y[:2])", "R^d", 2),
        ("dot(x, y)", "S^d x R", 3),
    ],
)
def test_indices_raise_the_least_dimension(formula, domain, least):
    assert read_claim(formula, domain).least_dimension == least


@pytest.mark.parametrize(
    ("term", "length"),
    [
        ("exp(x - y)", "dim"),
        ("x[1:]", "dim-1"),
        ("x[-2:]", "2"),
        ("x[:1]", "None"),
        ("l", "dim"),
        ("A @ x[1:]", "dim-1"),
        ("g(x)", "m"),
        ("[[1, 2], [3, 4], [5, 6]] @ x[:2]", "3"),
        ("norm(x, inf)", "None"),
    ],
)
def test_lengths(term, length):
    claim = read_claim("1", "R^d", "vector(l), matrix(A), function(g, R^m)")
    assert str(claim.shapes(parse(term, ["g"]))) == length


def test_parameters_come_in_order_of_appearance():
    assert read_claim("b*f(x)*f(y)*pi*dim + a", assume="function(f), c > a").parameters == ("b", "f", "a", "c")


@pytest.mark.parametrize(
    ("formula", "domain", "assume", "message"),
    [
        ("x*y", "R^3", "", "did you mean dot"),
        ("x[3]*y[3]", "R^3", "", "does not exist"),
        ("sum(x[2:1])", "R^d", "", "does not exist"),
        ("dot(x, y[1:])", "R^d", "", "mixes vectors"),
        ("norm(x, y)", "R^2", "", "where a number is expected"),
        ("l[0]*x*y", "R", "", r"assume vector\(l\)"),
        ("dot(x, A @ y)", "R^d", "", r"psd\(A\)"),
        ("dot(x, sqrtm(A) @ y)", "R^d", "matrix(A)", r"psd\(A\)"),
        ("dot(x, [[1, 0], [0, 1]] @ y)", "R^3", "", "length 2"),
        ("A*x*y", "R", "psd(A)", "not a number"),
        ("k1(x)", "R", "kernel(k1)", "takes 2"),
        ("k1(x, y[0])", "R^2", "kernel(k1)", "same length"),
        ("p(x)", "R^2", "series(p)", "where a number is expected"),
        ("inf*x*y", "R", "", "inf is not a number"),
        ("x*y", "R", "y > 0", "state it for x"),
        ("dot(x,y)", "R^2", "not x > 0", "ambiguous"),
    ],
)
def test_what_does_not_fit_is_refused(formula, domain, assume, message):
    with pytest.raises(FormulaError, match=message):
        read_claim(formula, domain, assume)
