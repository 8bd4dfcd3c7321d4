"""Every construct of the language, against plain Python on one pair of points at a time."""

import math

import numpy as np
import pytest
from scipy import special

from kernelalgebra.language.functions import FUNCTIONS
from tests.numeric.support import assert_close, evaluator, normal

norm = np.linalg.norm
A = normal(6, 6, seed=1) / 3
B = A @ A.T
L = np.linspace(0.5, 2, 6)
ROOT = np.linalg.svd(A)[0] * np.linalg.svd(A)[1] @ np.linalg.svd(A)[0].T
VALUES = {"A": A, "B": B, "l": L, "p": 1.3}
DECLARED = "matrix(A), psd(B), vector(l)"
ON_VECTORS = {
    "exp(-norm((x-y)/l)^2)": lambda x, y: np.exp(-(norm((x - y) / L) ** 2)),
    "norm(x/l - y/l) + norm(x+y)^2": lambda x, y: norm((x - y) / L) + norm(x + y) ** 2,
    "sum((l - 1)*(y-x)^2)": lambda x, y: sum((L - 1) * (x - y) ** 2),
    "norm(x-y, 1) - norm(y-x, inf)*delta(x,y)": lambda x, y: norm(x - y, 1),
    "norm(x-y, p) + norm(x*y, inf) + norm(x-y, 3)": lambda x, y: norm(x - y, 1.3) + max(abs(x * y)) + norm(x - y, 3),
    "norm(1e4*(x-y), 200)": lambda x, y: 1e4 * norm(x - y, 200),
    "dot(x, A @ y) + dot(x, sqrtm(B) @ y)": lambda x, y: x @ (A + ROOT) @ y,
    "dot(x-y, A @ (x-y)) + norm(sqrtm(B) @ (x-y))": lambda x, y: (x - y) @ A @ (x - y) + norm(ROOT @ (x - y)),
    "norm(A @ (x-y), 1) + (A @ (x*y))[2]": lambda x, y: norm(A @ (x - y), 1) + (A @ (x * y))[2],
    "dot(x[:2], [[1, p], [0, 2]] @ y[-2:])": lambda x, y: x[:2] @ [[1, 1.3], [0, 2]] @ y[-2:],
    "sum([[1], [2]] @ (x[0]*y[0])) + sum([[1, 2]] @ x[:2])": lambda x, y: 3 * x[0] * y[0] + x[0] + 2 * x[1],
    "norm([x[0]-y[1], x[-1]*y[2], 1])": lambda x, y: norm([x[0] - y[1], x[-1] * y[2], 1]),
    "sum((x*y)[1:][:-1]) + (x-y)[1:][0]*dim": lambda x, y: sum((x * y)[1:-1]) + (x - y)[1] * 6,
    "prod(exp(-(x-y)^2/9)*cos(p*(x-y)))": lambda x, y: np.prod(np.exp(-((x - y) ** 2) / 9) * np.cos(1.3 * (x - y))),
    "sum(min(x,y)/(1 + norm(x-y)*l) + (x > y))": lambda x, y: sum(np.minimum(x, y) / (1 + norm(x - y) * L) + (x > y)),
    "sum(where(x < y, tanh(x*y), dot(x,y)))": lambda x, y: sum(np.where(x < y, np.tanh(x * y), x @ y)),
    "B[(x[0] > 0), 2*(y[0] > 0)]": lambda x, y: B[int(x[0] > 0), 2 * int(y[0] > 0)],
    "[[p, x[1]], [2, x[1]*y[1]]][(x[0] > 0), (y[0] > 0)]": lambda x, y: np.array([[1.3, x[1]], [2, x[1] * y[1]]])[
        int(x[0] > 0), int(y[0] > 0)
    ],
    "(x[0] > y[0] and x[1] > 0 or not y[1] <= x[2]) + delta(x,y)": lambda x, y: (
        int((x[0] > y[0] and x[1] > 0) or y[1] > x[2]) + all(x == y)
    ),
    "norm(x)^3": lambda x, y: norm(x) ** 3,
    "pi*e^p": lambda x, y: math.pi * math.e**1.3,
}
UNARY = {op: getattr(math, op) for op in FUNCTIONS if hasattr(math, op) and FUNCTIONS[op].arities == (1,)} | {
    "abs": abs,
    "sign": np.sign,
    "integer": float.is_integer,
    "factorial": lambda t: math.gamma(t + 1),
    "prod": float,
}
ON_NUMBERS = {f"{op}(x*y)": lambda x, y, f=f: f(x * y) for op, f in UNARY.items()} | {
    "beta(x, y) + binomial(x + 3, y)": lambda x, y: special.beta(x, y) + special.binom(x + 3, y),
    "besselj(p, x*y) + besseli(2, x-y)": lambda x, y: special.jv(1.3, x * y) + special.iv(2, x - y),
    "besselk(7/2, x+y+2) + besselk(p, x+y)": lambda x, y: special.kv(3.5, x + y + 2) + special.kv(1.3, x + y),
    "besselj(0, x-y) + besseli(1, x-y) + besselk(1, x+y)": lambda x, y: (
        special.jv(0, x - y) + special.iv(1, x - y) + special.kv(1, x + y)
    ),
    "gcd(floor(9*x), floor(7*y)) - lcm(floor(9*x), floor(7*y))": lambda x, y: (
        math.gcd(int(9 * x), int(7 * y)) - math.lcm(int(9 * x), int(7 * y))
    ),
    "x^y + (x-y)^5 + (x+y)^(-7/4) + (x-y)^0": lambda x, y: x**y + (x - y) ** 5 + (x + y) ** -1.75 + 1,
    "sin(3*abs(x-y)) + cos(y-x) + sin(x+y)^2": lambda x, y: (
        math.sin(3 * abs(x - y)) + math.cos(y - x) + math.sin(x + y) ** 2
    ),
    "where(x > y, log(x-y), max(x, y))": lambda x, y: math.log(x - y) if x > y else y,
}
CASES = [(f, "R^6", reference) for f, reference in ON_VECTORS.items()] + [(f, "R", r) for f, r in ON_NUMBERS.items()]


def compare(formula, domain, reference, count):
    points = normal(count, 6) if domain == "R^6" else np.random.default_rng(0).uniform(0.1, 1, count)
    kernel = evaluator(formula, domain, DECLARED)
    picked = np.linspace(0, count - 1, 6).astype(int)
    expected = np.array([[reference(x, y) for y in points[picked]] for x in points[picked]], float)
    assert_close(kernel.gram(points, None, VALUES)[np.ix_(picked, picked)], expected)
    assert_close(kernel.gram(points, points[::-1], VALUES)[np.ix_(picked, count - 1 - picked)], expected)
    return kernel, points[picked].reshape(6, -1), expected


@pytest.mark.parametrize(("formula", "domain", "reference"), CASES, ids=[case[0] for case in CASES])
def test_every_entry_point_agrees_with_the_reference(formula, domain, reference):
    compare(formula, domain, reference, 6)
    kernel, points, expected = compare(formula, domain, reference, 270)
    assert_close(kernel.diag(points, VALUES), np.diag(expected))
    assert_close(kernel.unchecked(points, None, VALUES), expected)
    assert_close(kernel.operator(points, VALUES) @ np.eye(6), expected)


@pytest.mark.parametrize(("domain", "table"), [("R^6", ON_VECTORS), ("R", ON_NUMBERS)])
def test_all_of_it_in_one_program(backend, domain, table):
    chosen = {formula: reference for formula, reference in table.items() if "1e4" not in formula}
    compare(" + ".join(f"({f})" for f in chosen), domain, lambda x, y: sum(r(x, y) for r in chosen.values()), 270)


@pytest.mark.parametrize("count", [3, 300])
def test_noise_goes_by_index(backend, count):
    kernel, points = evaluator("x*y + noise(s)"), np.ones(count)
    assert_close(kernel.gram(points, None, {"s": 2}), 1 + 2 * np.eye(count))
    assert_close(kernel.gram(points, points, {"s": 2}), np.ones((count, count)))
    assert_close(kernel.diag(points, {"s": 2}), 3 * points)


def test_a_quotient_under_a_jump_is_exact():
    points = np.arange(0, 49 * 9, 49)
    assert_close(evaluator("floor((x-y)/49)").gram(points), np.subtract.outer(points, points) // 49)


def test_a_power_under_a_jump_is_exact(backend):
    points = np.arange(150) % 15
    assert np.array_equal(evaluator("floor(3^(x+y))").gram(points), 3 ** np.add.outer(points, points))


def test_whole_numbers_stay_exact_through_the_matrix_product():
    points = np.random.default_rng(0).integers(0, 3, (300, 7))
    expected = ((points[:, None] - points) ** 2).sum(-1) <= 9
    assert np.array_equal(evaluator("norm(x-y) <= 3").gram(points), expected)


def test_a_long_sum_needs_no_deep_recursion():
    kernel = evaluator(" + ".join(f"x*y*{k}" for k in range(1, 1201)))
    assert_close(kernel.gram([1.0, 2], [1.0]), [[720600], [1441200]])


def test_unchecked_takes_stacks_and_marks_undefined_entries():
    kernel = evaluator("log(x*y) > 0", "R")
    stack = np.array([[[2.0], [-2.0]], [[0.5], [3.0]]])
    np.testing.assert_array_equal(kernel.unchecked(stack), [[[1, np.nan], [np.nan, 1]], [[0, 1], [1, 1]]])


def test_admits_reads_the_domain_and_the_assumptions():
    kernel = evaluator("a*x*y", "[0,inf)", "a > 0, x < a")
    assert kernel.admits(np.array([[-1.0], [1], [3]]), {"a": 2.0}).tolist() == [False, True, False]
