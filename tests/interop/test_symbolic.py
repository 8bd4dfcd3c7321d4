import numpy as np
import pytest
import sympy as sp

import kernelalgebra as ka
from kernelalgebra.kernels.sympy_form import sympy_form
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.parser import parse

x, y, z, i, n = sp.symbols("x y z i n")
xs, ys = sp.IndexedBase("x"), sp.IndexedBase("y")
u, v = sp.MatrixSymbol("x", 2, 1), sp.MatrixSymbol("y", 2, 1)


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("exp(-norm(x-y)^2/2) + dot(x,y)/dim", "R^d"),
        ("exp(-norm(x-y, 1))*prod(1 + x*y)", "R^d"),
        ("x[-1]*y[-1] + norm(x - y, inf)", "R^3"),
        ("dot(x, [[2, 1], [1, 2]] @ y) + dot([x[0], 1], [y[0], 1])", "R^2"),
        ("where(abs(x-y) < 1/2 and x != y, 1 - abs(x-y), 0) + delta(x, y)", "R"),
        ("besselj(0, x - y) + min(x, y)*erf(x) + gamma(x + y) + noise(2)", "(0,inf)"),
        ("1/sqrt(1 + (x-y)^2) - e^(-x*y)*pi", "R"),
    ],
)
def test_a_round_trip_keeps_the_values(formula, domain):
    kernel = ka.kernel(formula, domain)
    X = np.random.default_rng(0).uniform(0.1, 1, (4, kernel.domain.dimension or 3))
    np.testing.assert_allclose(ka.kernel(ka.to_sympy(kernel), domain).gram(X), kernel.gram(X))


def test_exported_expressions_use_plain_symbols():
    assert ka.to_sympy(ka.Polynomial(2, offset=0.1), "R") == (x * y + sp.Rational(1, 10)) ** 2
    assert ka.to_sympy("dot(x,y)", "R^2") == xs[0] * ys[0] + xs[1] * ys[1]
    assert ka.to_sympy(parse("dot(x[1:], y[1:])")).subs("dim", 3).doit() == xs[1] * ys[1] + xs[2] * ys[2]
    assert str(ka.to_sympy("gcd(x, y)", "N+")) == "gcd(x, y)"
    assert ka.to_sympy("f(x)*f(y)", "R", "function(f)") == sp.Function("f")(x) * sp.Function("f")(y)
    assert sympy_form(parse("2*x"), read_claim("1", "R^2")) == sp.Matrix([2 * xs[0], 2 * xs[1]])
    with pytest.raises(ka.FormulaError, match="every dimension"):
        ka.to_sympy("norm(x - y, inf)")


@pytest.mark.parametrize(
    ("expression", "formula", "domain"),
    [
        (sp.exp(-((x - z) ** 2)), "exp(-(x - y)^2)", "R"),
        (sp.Lambda(sp.symbols("a b"), sp.Min(*sp.symbols("a b"))), "min(x, y)", "R"),
        (0.1 * x * sp.Symbol("x'") / sp.Symbol("σ"), "0.1*x*y/sigma", "R"),
        (sp.Symbol("x_{1}") * sp.Symbol("y_1"), "x[0]*y[0]", "R^d"),
        (sp.Matrix(sp.symbols("x0:2")).T * sp.Matrix(sp.symbols("y0:2")), "x[0]*y[0] + x[1]*y[1]", "R^d"),
        (u.T * v, "x[0]*y[0] + x[1]*y[1]", "R^2"),
        (sp.Sum(xs[i] * ys[i], (i, 1, n)) / n, "sum(x*y)/dim", "R^d"),
        (sp.Sum((x * y) ** i, (i, 0, 1)), "1 + x*y", "R"),
        (sp.sinc(x - y), "sin(x - y)/(x - y)", "R"),
        (sp.sech(x - y), "1/cosh(x - y)", "R"),
    ],
    ids=str,
)
def test_an_expression_is_imported(expression, formula, domain):
    claim = ka.kernel(expression).claim()
    assert (str(claim.formula), str(claim.domain)) == (formula, domain)


def test_what_symbols_are_declared_to_be_is_assumed():
    s, t, width = sp.symbols("s t sigma", positive=True)
    degree = sp.Symbol("n", integer=True, nonnegative=True)
    expression = (sp.Min(s, t) / width) ** degree
    assumed = set(map(str, ka.kernel(expression).assumptions.conditions))
    assert assumed == {"x > 0", "sigma > 0", "n >= 0", "integer(n)"}
    assert "x > 0" not in str(ka.kernel(expression, "R").assumptions)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (sp.I * x * y, "ImaginaryUnit"),
        (sp.Integral(x * y * z, (z, 0, 1)), "Integral"),
        (sp.Function("f")(x) * y, r"assume function\(f\)"),
        (sp.Piecewise((1, x < y)), "cover every pair"),
        (sp.Sum((x * y) ** i, (i, 0, sp.oo)), "between two numbers"),
        (sp.Sum(i * xs[i] * ys[i], (i, 0, n - 1)), "counts the coordinates"),
        (sp.Symbol("e") * x * y, "rename it"),
        (sp.Symbol("xy") * x * y, "xy"),
        (sp.Symbol("x", positive=True) * x * y, "both named x"),
        (u * v.T, "is a matrix"),
        (sp.Lambda(x, x), "two points"),
    ],
    ids=str,
)
def test_what_has_no_formula_is_refused(expression, message):
    with pytest.raises(ka.FormulaError, match=message):
        ka.kernel(expression)
