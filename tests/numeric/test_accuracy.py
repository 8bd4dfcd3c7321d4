"""Within 1e-12 of 80-digit arithmetic, relative to the largest entry, where the obvious formulas lose digits."""

import mpmath as mp
import numpy as np
import pytest

from kernelalgebra.numeric.careful import UndefinedEntry
from tests.numeric.support import assert_close, evaluator, normal

COUNT = 280
COSINE = "dot(x,y)/(norm(x)*norm(y))"


def near_duplicates(points):
    """Rows 2k and 2k + 1 of the first 16 are equal, or from 1e-15 to 1e-3 apart."""
    gaps = np.array([0, 1e-15, 1e-12, 1e-10, 1e-8, 1e-6, 1e-4, 1e-3])[:, None]
    points[1:16:2] = points[:16:2] + gaps * abs(normal(8, points.shape[1], seed=5))
    return points


def clusters(dimension, gap=1e8):
    return normal(COUNT, dimension) + gap * (np.arange(COUNT) % 2)[:, None]


def timestamps(spread):
    return 1.7e9 + spread * normal(COUNT, 1)


def histograms():
    counts = normal(COUNT, 9).clip(0)
    counts[:, 0] += 0.1
    return counts / counts.sum(1, keepdims=True)


def on_sphere():
    points = near_duplicates(normal(COUNT, 3))
    points[17] = -points[16]
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def distance(x, y):
    return mp.norm(x - y)


def angle(x, y):
    u, v = x / mp.norm(x), y / mp.norm(y)
    return 2 * mp.atan2(distance(u, v), distance(u, -v))


def matern(order):
    def reference(x, y):
        r = mp.sqrt(2 * order) * distance(x, y)
        return mp.mpf(2) ** (1 - order) / mp.gamma(order) * r**order * mp.besselk(order, r) if r else 1

    formula = "2^(1-nu)/gamma(nu)*(sqrt(2*nu)*norm(x-y))^nu*besselk(nu, sqrt(2*nu)*norm(x-y))"
    return formula, "R^d", near_duplicates(normal(COUNT, 2) / 9), reference, {"nu": float(order)}


def gaussian(points):
    return "exp(-norm(x-y)^2/2)", "R^d", points, lambda x, y: mp.exp(-(distance(x, y) ** 2) / 2)


def laplace(points, formula="exp(-norm(x-y))"):
    return formula, "R^d", points, lambda x, y: mp.exp(-distance(x, y))


def of_gap(formula, profile, at_zero):
    points = near_duplicates(normal(COUNT, 1))
    return formula, "R", points, lambda x, y: profile(x[0] - y[0]) if x != y else at_zero


def periodic(points):
    formula = "exp(-2*sin(pi*abs(x-y)/p)^2)"
    return formula, "R", points, lambda x, y: mp.exp(-2 * mp.sin(mp.pi * (x[0] - y[0]) / 0.7) ** 2), {"p": 0.7}


CASES = {
    "timestamps": gaussian(timestamps(2)),
    "timestamps among other columns": gaussian(np.hstack([timestamps(2), normal(COUNT, 19) / 4])),
    "timestamps scaled one by one": laplace(timestamps(2), "exp(-3*norm(x/3 - y/3))"),
    "periodic on timestamps": periodic(timestamps(1e5)),
    "clusters at the limit of a plain matrix product": gaussian(clusters(20, 2.4) / 2),
    "clusters beyond that limit": gaussian(clusters(20, 100)),
    "clusters in 3 dimensions": gaussian(clusters(3)),
    "clusters in 20 dimensions": laplace(clusters(20)),
    "near duplicates in 2 dimensions": laplace(near_duplicates(normal(COUNT, 2))),
    "near duplicates in 20 dimensions": laplace(near_duplicates(normal(COUNT, 20))),
    "an expanded distance": laplace(near_duplicates(normal(COUNT, 4)), "exp(-sqrt(dot(x,x)+dot(y,y)-2*dot(x,y)))"),
    "sinc": of_gap("sin(x-y)/(x-y)", mp.sinc, 1),
    "Fejér": of_gap("(1-cos(x-y))/(x-y)^2", lambda t: (1 - mp.cos(t)) / t**2, 0.5),
    "a quotient of exp": of_gap("(1-exp(-(x-y)^2))/(x-y)^2", lambda t: -mp.expm1(-(t**2)) / t**2, 1),
    "a quotient of log": of_gap("log(1+(x-y)^2)/(x-y)^2", lambda t: mp.log1p(t**2) / t**2, 1),
    "a third-order zero": of_gap(
        "(sin(x-y)-(x-y)*cos(x-y))/(x-y)^3", lambda t: (mp.sin(t) - t * mp.cos(t)) / t**3, 1 / 3
    ),
    "a divided difference": (
        "(log(x)-log(y))/(x-y)",
        "(0,inf)",
        near_duplicates(1 + abs(normal(COUNT, 1))),
        lambda x, y: mp.log(x[0] / y[0]) / (x[0] - y[0]) if x != y else 1 / x[0],
    ),
    **{f"Matérn {order}": matern(mp.mpf(order)) for order in (0.3, 2.5, 30.25)},
    "χ² with empty bins": (
        "exp(-sum((x-y)^2/(x+y)))",
        "[0,inf)^d",
        histograms(),
        lambda x, y: mp.exp(-sum((a - b) ** 2 / (a + b) for a, b in zip(x, y, strict=True) if a + b)),
    ),
    "additive χ²": (
        "sum(2*x*y/(x+y))",
        "simplex^d",
        histograms(),
        lambda x, y: sum(2 * a * b / (a + b) for a, b in zip(x, y, strict=True) if a + b),
    ),
    "arc-cosine 0": (
        f"1 - acos({COSINE})/pi",
        "R^d",
        near_duplicates(normal(COUNT, 5)),
        lambda x, y: 1 - angle(x, y) / mp.pi,
    ),
    "arc-cosine 1": (
        f"norm(x)*norm(y)*(sqrt(1-({COSINE})^2) + (pi-acos({COSINE}))*{COSINE})",
        "R^d",
        near_duplicates(normal(COUNT, 5)),
        lambda x, y: mp.norm(x) * mp.norm(y) * (mp.sin(t := angle(x, y)) + (mp.pi - t) * mp.cos(t)),
    ),
    "geodesic": ("exp(-acos(dot(x,y)))", "S^2", on_sphere(), lambda x, y: mp.exp(-angle(x, y))),
}


@pytest.mark.parametrize("name", CASES)
def test_against_high_precision(backend, name):
    formula, domain, points, reference, *rest = CASES[name]
    kernel, values = evaluator(formula, domain), dict(*rest)
    pairs = [(i, j) for i in range(0, 18, 2) for j in (i, i + 1, i + 2, COUNT - 2, COUNT - 1)]
    with mp.workdps(80):
        expected = [reference(mp.matrix(points[i]), mp.matrix(points[j])) for i, j in pairs]
    rows, columns = np.transpose(pairs)
    whole, few = kernel.gram(points, None, values), kernel.gram(points[:20], None, values)
    assert np.array_equal(whole, whole.T)
    assert np.array_equal(few, few.T)
    assert_close(whole[rows, columns], expected)
    assert_close(few, whole[:20, :20])
    assert_close(kernel.gram(points[:40], points, values), whole[:40])
    assert_close(kernel.diag(points, values), np.diag(whole))
    assert_close(kernel.operator(points, values) @ np.ones(COUNT), whole.sum(1))


@pytest.mark.parametrize("dimension", [3, 20])
def test_a_gaussian_is_exactly_one_where_that_matters(backend, dimension):
    points = np.tile(normal(COUNT, dimension), (2, 1))
    gaussian = "exp(-norm(x-y)^2/20)"
    assert (np.diag(evaluator(gaussian).gram(points)) == 1).all()
    assert evaluator(f"{gaussian} == 1").gram(points).sum() == 4 * COUNT


def test_underflow_is_gradual(backend):
    points = -np.linspace(340, 380, 150)
    expected = np.exp(np.add.outer(points, points))
    np.testing.assert_allclose(evaluator("exp(x+y)").gram(points), expected, rtol=1e-15, atol=1e-323)


def test_overflow_is_infinite_and_warned_of(backend):
    points = np.linspace(340, 380, 150)
    with np.errstate(over="ignore"):
        expected = np.exp(np.add.outer(points, points))
    with pytest.warns(RuntimeWarning, match="overflows at rows"):
        np.testing.assert_allclose(evaluator("exp(x+y)").gram(points), expected, rtol=1e-15)


@pytest.mark.parametrize("count", [3, 150])
def test_overflow_of_single_precision_is_warned_of(count):
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert np.isinf(evaluator("exp(x+y)").gram(np.full(count, 50, np.float32))).all()


@pytest.mark.parametrize(
    ("formula", "points", "expected"),
    [
        ("x*y*gamma(171)/gamma(172)", [1.0], 1 / 171),
        ("gamma(x+y)/gamma(x+y+2)", [85.0], 1 / (170 * 171)),
        ("cosh(x*y)/cosh(x*y + 1)", [30.0], np.exp(-1)),
        ("gamma(x+y)/gamma(x+y-1)", [200.0], 399),
    ],
)
def test_an_overflow_on_the_way_does_not_reach_the_result(formula, points, expected):
    assert_close(evaluator(formula).gram(points), [[expected]])


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("1/(x+y)", "a pole"), ("sqrt(x*y) > 1", "not real"), ("min(1, log(x*y))", "not real"), ("x*y/(x+y)", "a pole")],
)
def test_an_undefined_entry_is_named(backend, formula, cause):
    points = np.r_[np.arange(1.0, 150), -1]
    with pytest.raises(UndefinedEntry, match=f"rows 0 and 149 of X.*{cause}"):
        evaluator(formula, "R").gram(points)


def test_a_zero_over_zero_without_a_limit_is_refused():
    with pytest.raises(UndefinedEntry, match="row 1 of X and row 0 of Y.*no limit was found on R"):
        evaluator("x*y/(x^2+y^2)", "R").gram([1.0, 0], [0.0])
