import numpy as np
import pytest

from kernelalgebra.numeric.careful import UndefinedEntry
from tests.numeric.support import assert_close, evaluator, normal

MATRIX = normal(3, 3, seed=2)
VALUES = {"a": 1.3, "b": 0.5, "l": np.array([0.7, 1.1, 2.0]), "A": MATRIX, "B": MATRIX @ MATRIX.T + np.eye(3)}
FORMULAS = [
    "a^2*exp(-norm(x-y)^2/(2*b^2)) + noise(b)",
    "(1 + norm((x-y)/l)*a)*exp(-norm((x-y)/l))",
    "exp(-(norm(x-y)/a)^b)",
    "(1 + norm(x-y)^2/b)^(-a)",
    "2^(1-a)/gamma(a)*(norm(x-y)/b)^a*besselk(a, norm(x-y)/b)",
    "sin(a*norm(x-y))/(a*norm(x-y))",
    "exp(-2*sum(sin(pi*(x-y)/a)^2)/b)",
    "prod(a*x*y + b*(x > 0)*(y > 0)) + prod(a*max(x, 0)*y)",
    "norm(x-y, a) + norm(x - b*y, inf) + abs(x[0] - a*y[1])",
    "max(0, 1 - norm(x-y)/(3*a))^(b+2) + min(x[0], b*y[0]) + where(x[0] > y[1], a, b^2)",
    "acos((a + dot(x,y))/sqrt((a + dot(x,x))*(a + dot(y,y))))",
    "beta(a, b + x[0]^2) + binomial(a + y[0]^2, b) + factorial(a) + erf(b*dot(x,y)) + besselj(1, a*x[0]*y[0])",
    "dot(x, A @ y) + exp(-norm(A @ (x-y))) + l[1]*sum(l[:2]*x[1:])",
    "dot(x, B @ y)*B[(x[0] > 0), (y[0] > 0)] + norm(sqrtm(B) @ (x-y))",
    "dot([a, b*x[0]], [[a, 1], [b, 2]] @ y[:2]) + [[a, 1], [1, b]][(x[0] > 0), (y[0] > 0)]",
]


def compare(formula, count):
    kernel = evaluator(formula, "R^3", "a > 0, b > 0, vector(l), matrix(A), psd(B)")
    points = normal(count, 3)
    points[1] = points[0]
    matrix, slopes = kernel.gradient(points, VALUES)
    assert_close(matrix, kernel.gram(points, None, VALUES))
    assert set(slopes) == kernel.claim.formula.names & set(VALUES)
    for symbol, slope in slopes.items():
        value = np.asarray(VALUES[symbol])
        assert slope.shape == matrix.shape + value.shape
        for index in np.ndindex(value.shape):
            step = np.zeros(value.shape)
            step[index] = 1e-6
            step = step + step.T if symbol == "B" else step
            up, down = (kernel.unchecked(points[:7], None, VALUES | {symbol: value + s}) for s in (step, -step))
            np.testing.assert_allclose(np.tensordot(slope[:7, :7], step, value.ndim), (up - down) / 2, atol=1e-13)


@pytest.mark.parametrize("formula", FORMULAS)
def test_against_differences(formula):
    compare(formula, 7)


@pytest.mark.parametrize("formula", FORMULAS[:2])
def test_over_several_tiles(backend, formula):
    compare(formula, 300)


def test_a_whole_parameter_has_no_derivative():
    points = normal(5, 2)
    _, slopes = evaluator("(dot(x,y) + c)^n", None, "integer(n)").gradient(points, {"c": 0.1, "n": 3})
    assert list(slopes) == ["c"]
    assert_close(slopes["c"], 3 * (points @ points.T + 0.1) ** 2)


def test_an_assumption_that_makes_it_symmetric_does_not_make_its_slopes_so():
    points = normal(120)
    _, slopes = evaluator("a*x + b*y", "R", "a == b").gradient(points, {"a": 1, "b": 1})
    assert_close(slopes["a"], np.outer(points, np.ones(120)))


def test_derivatives_between_two_sets_of_points():
    block = evaluator("a*x*y + b^2*x").with_derivatives([1, 2], [3], {"b": 2, "a": 5})
    assert block.tolist() == [[[19], [38]], [[3], [6]], [[4], [8]]]


def test_an_infinite_derivative_is_named():
    with pytest.raises(UndefinedEntry, match="derivative in B"):
        evaluator("dot(x, sqrtm(B) @ y)", None, "psd(B)").gradient(normal(3, 2), {"B": np.diag([1, 0])})
