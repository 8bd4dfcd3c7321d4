"""A closed form, summed and integrated as it reads, gives the kernel."""

import math

import numpy as np
import pytest
import sympy
from scipy import stats

import kernelalgebra as ka
from kernelalgebra.features.families import Family

LEVELS = (np.arange(3000) + 0.5) / 3000


def quadrature(statement, values):
    """Nodes and weights for one index."""
    if statement.startswith("= 0, 1, ..."):
        return np.arange(24), np.ones(24)
    if statement.startswith("= {}, ..., {}"):
        return np.arange(int(values[0]), int(values[1]) + 1), np.ones(int(values[1] - values[0]) + 1)
    if statement == "~ Normal(0, 1)":
        nodes, weights = np.polynomial.hermite_e.hermegauss(20)
        return nodes, weights / weights.sum()
    if statement == "in (0, inf)":
        return LEVELS / (1 - LEVELS), 1 / (1 - LEVELS) ** 2 / len(LEVELS)
    numbers, even = list(map(float, values)), np.full(len(LEVELS), 1 / len(LEVELS))
    if statement == "~ Gamma({})":
        return stats.gamma(*numbers).ppf(LEVELS), even
    low, high = numbers
    return low + (high - low) * LEVELS, even * {"in ({}, {})": high - low, "~ Uniform({}, {})": 1}[statement]


def inner_product(family, x, y, values):
    family = family.subs(values)
    feature = (family.feature if isinstance(family, Family) else family).doit()
    axes, conditions = {}, []
    for index in family.indices if isinstance(family, Family) else ():
        variable, statement, *numbers = index.args
        entries = [each for each in feature.atoms(sympy.Indexed) if each.base == getattr(variable, "base", None)]
        axes |= dict.fromkeys(entries or [variable], quadrature(statement.name, numbers))
        conditions += [(numbers[-2] - numbers[-1]).doit()] if " with " in statement.name else []
    plain = {variable: sympy.Dummy() if variable.is_Indexed else variable for variable in axes}
    kept = sympy.Piecewise((feature, sympy.And(*(sympy.Eq(c, 0) for c in conditions))), (0, True))
    at = sympy.lambdify([sympy.Symbol("x"), *plain.values()], kept.xreplace(plain), "scipy")
    nodes, weights = (np.ix_(*(axis[side] for axis in axes.values())) for side in range(2))
    return np.sum(at(x, *nodes) * at(y, *nodes) * math.prod(weights))


@pytest.mark.parametrize(
    ("formula", "domain"),
    [
        ("(a*x*y + 1)^3", "R"),
        ("(dot(x, y) + a)^3", "R^d"),
        ("(dot(x, y) + 1)^12", "R^d"),
        ("cos(a*(x - y))", "R"),
        ("prod(1 + a*x*y)", "R^d"),
        ("dot(x, y)*x[0]*y[0]", "R^d"),
        ("exp(a*x*y)", "R"),
        ("exp(x*y) - x*y", "R"),
        ("sinh(a*x*y)", "R"),
        ("exp(-norm(x - y)^2/(2*a^2))", "R^d"),
        ("exp(-(x - y)^2)*(1 + x*y)^2 + x*y", "R"),
        ("1/(1 - x*y)", "(-1,1)"),
        ("(2 - x*y)^(-a)", "(-1,1)"),
        ("-log(1 - x*y)", "(-1,1)"),
        ("pi - acos(x*y)", "[-1,1]"),
        ("1 - sqrt(1 - x*y)", "[-1,1]"),
        ("min(x, y)", "[0,inf)"),
        ("min(x, y) - x*y", "[0,1]"),
        ("sum(min(x, y))", "[0,1]^d"),
        ("(x + y + 1)^(-a)", "(0,inf)"),
        ("(x + y)^(-a)", "(0,inf)"),
        ("(1 + (x - y)^2)^(-a)", "R"),
        ("min(x, y)^2*max(x, y)/2 - min(x, y)^3/6", "[0,1]"),
    ],
)
def test_a_closed_form_gives_the_kernel(formula, domain):
    values = {"a": 1.5} if "a" in ka.kernel(formula).parameters else {}
    phi = ka.feature_map(formula, domain, "a > 0" if values else "", timeout=60)
    x, y = (np.array([0.3, 0.6]), np.array([0.7, 0.2])) if domain.endswith("^d") else (0.4, 0.7)
    expected = phi.kernel.bind(**values).gram([x], [y])[0, 0]
    is_sum = "truncate" in phi.methods or "exact" in phi.methods
    for features, tolerance in [
        (phi.symbolic(), 1e-9 if is_sum else 3e-3),
        *[(phi.symbolic(True), 3e-3)] * ("exp(-" in formula),
    ]:
        found = sum(inner_product(feature, x, y, values | {"dim": 2}) for feature in features)
        assert found == pytest.approx(expected, rel=tolerance)


def test_a_sum_does_not_capture_the_index_of_its_family():
    (family,) = ka.feature_map("dot(x, A @ y)", assume="psd(A)").symbolic()
    assert str(family.feature) == "Sum(sqrtm(A)[i, k]*x[k], (k, 0, dim - 1))"


def test_a_high_power_is_stated_without_working_out_its_factorial():
    assert "factorial(9999)" in str(ka.feature_map("(x*y + 1)^9999"))


def test_a_truncated_series_keeps_its_parameters():
    a, x = sympy.symbols("a x")
    features = ka.feature_map("(1 - x*y)^(-a)", "(-1,1)", "a > 0").truncate(2).symbolic()
    assert [sympy.factor(feature**2) for feature in features] == [1, a * x**2, a * (a + 1) * x**4 / 2]
