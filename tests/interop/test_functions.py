import math
from functools import partial
from math import exp

import numpy as np
import pytest
from scipy import special
from scipy.spatial import distance
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise

import kernelalgebra as ka
from kernelalgebra.algebra.context import Context
from kernelalgebra.interop.constants import exact
from kernelalgebra.interop.foreign import Untraceable
from kernelalgebra.language.parser import parse

A = np.array([[2.0, 1], [1, 3]])
WEIGHTS = np.array([1.0, 2, 4])
GAUSSIAN = "exp(-norm(x-y)^2)"


def expanded(X, Y=None):
    X = np.atleast_2d(np.asarray(X, dtype=float))
    Y = X if Y is None else np.atleast_2d(Y)
    if X.shape[1] != Y.shape[1]:
        raise ValueError("the lengths differ")
    K = np.sum(X**2, 1).reshape(-1, 1) + np.sum(Y**2, 1) - 2 * np.dot(X, Y.T)
    K *= -1
    return np.exp(K, out=K)


def row_by_row(X, Y):
    K = np.zeros((len(X), Y.shape[0]))
    for i, x in enumerate(X):
        for j in range(len(Y)):
            K[i, j] = helper(x, Y[j])
    return K


def helper(x, y):
    import math as m

    return m.exp(-(float(np.linalg.norm(x - y)) ** 2))


def branching(x, y):
    r = abs(x - y)
    if r > 1:
        return 0
    return 1 - r


def asserting(x, y):
    assert x >= 0 and y >= 0
    return x if x < y else y


def looping(x, y):
    total = 0
    for i in range(len(x)):
        total += (i + 1) * x[i] * y[i]
    return total


def masked(X, Y):
    D = cdist(X, Y)
    K = np.zeros_like(D)
    K[D < 1] = 1 - D[D < 1]
    return K


def features(x):
    phi = np.zeros(2)
    phi[0], phi[1] = np.cos(x), np.sin(x)
    return phi


def matern(x, y, scale=0.7):
    r = np.linalg.norm(x - y)
    return (1 + np.sqrt(5) * r / scale + 5 * r**2 / (3 * scale**2)) * np.exp(-math.sqrt(5) * r / scale)


class Scaled:
    def __init__(self, gamma):
        self.gamma = gamma

    def square(self, x, y):
        return distance.sqeuclidean(x, y)

    def __call__(self, x, y):
        return math.exp(-self.gamma * self.square(x, y))


# The function, the domain given, the domain found and the formula.
TRACED = [
    (lambda x, y: np.exp(-np.sum((x - y) ** 2)), None, "R^d", GAUSSIAN),
    (lambda x, y: exp(-sum((x - y) ** 2)), "S^2", "S^2", GAUSSIAN),
    (lambda X, Y: np.exp(-cdist(X, Y, "sqeuclidean")), None, "R^d", GAUSSIAN),
    (lambda X, Y: np.exp(-((X[:, None] - Y[None, :]) ** 2).sum(axis=-1)), None, "R^d", GAUSSIAN),
    (lambda X, Y: np.array([[helper(x, y) for y in Y] for x in X]), None, "R^d", GAUSSIAN),
    (expanded, None, "R^d", GAUSSIAN),
    (expanded, "R", "R", GAUSSIAN),
    (row_by_row, None, "R^d", GAUSSIAN),
    (Scaled(1.0), None, "R^d", GAUSSIAN),
    (partial(pairwise.rbf_kernel, gamma=1), None, "R^d", GAUSSIAN),
    (pairwise.polynomial_kernel, None, "R^d", "(dot(x,y)/dim + 1)^3"),
    (lambda X, Y: (X @ Y.T / X.shape[1] + 1) ** 2, None, "R^d", "(dot(x,y)/dim + 1)^2"),
    (lambda X, Y: np.einsum("ik,jk->ij", X, Y), None, "R^d", "dot(x,y)"),
    (lambda X, Y: np.minimum(X[:, None, :], Y[None]).sum(2), "[0,inf)^d", "[0,inf)^d", "sum(min(x,y))"),
    (lambda X, Y: np.outer(X[:, 0], Y[:, 0]) + X[:, 1:] @ Y[:, 1:].T, None, "R^d", "x[0]*y[0] + dot(x[1:],y[1:])"),
    (lambda s, t: np.minimum.outer(s, t), None, "R", "min(x,y)"),
    (lambda s, t: np.exp(-abs(s[:, None] - t[None, :])), None, "R", "exp(-abs(x-y))"),
    (lambda s, t: np.cos(s - t.T), None, "R", "cos(x-y)"),
    (lambda x, y: min(x, y) - x * y, "[0,1]", "[0,1]", "min(x,y) - x*y"),
    (lambda x, y: max(0, 1 - abs(x - y)), None, "R", "max(0, 1 - abs(x-y))"),
    (branching, None, "R", "max(0, 1 - abs(x-y))"),
    (asserting, "[0,inf)", "[0,inf)", "min(x,y)"),
    (masked, None, "R^d", "where(norm(x-y) < 1, 1 - norm(x-y), 0)"),
    (looping, "R^2", "R^2", "x[0]*y[0] + 2*x[1]*y[1]"),
    (lambda x, y: math.prod(min(a, b) for a, b in zip(x, y, strict=True)), "R^2", "R^2", "prod(min(x,y))"),
    (lambda x, y: x @ y if len(x) < 50 else -1, None, "R^d", "where(dim < 50, dot(x,y), -1)"),
    (lambda x, y: x @ A @ y, None, "R^2", "dot(x, [[2,1],[1,3]] @ y)"),
    (lambda x, y: x.dot(A.dot(y)), None, "R^2", "dot(x, [[2,1],[1,3]] @ y)"),
    (lambda x, y: np.sum(WEIGHTS * x * y), None, "R^3", "sum([1,2,4]*x*y)"),
    (lambda x, y: features(x) @ features(y), None, "R", "cos(x)*cos(y) + sin(x)*sin(y)"),
    (lambda x, y: np.dot([1, x, x**2], np.array([1, y, y**2])), None, "R", "1 + x*y + x^2*y^2"),
    (lambda x, y: float(np.all(x == y)), None, "R^d", "delta(x,y)"),
    (lambda x, y: np.exp(-np.abs(x - y).max()), None, "R^d", "exp(-norm(x-y, inf))"),
    (lambda x, y: np.mean(x * y), None, "R^d", "dot(x,y)/dim"),
    (lambda x, y: math.gcd(x, y), "N+", "N+", "gcd(x,y)"),
    (lambda x, y: special.j0(np.linalg.norm(x - y)), "R^2", "R^2", "besselj(0, norm(x-y))"),
    (lambda x, y: np.cos(2 * np.pi * (x - y) / 3), None, "R", "cos(2*pi*(x-y)/3)"),
    (lambda x, y, gamma, c=1: np.tanh(gamma * x @ y + c), None, "R^d", "tanh(gamma*dot(x,y) + 1)"),
    (matern, None, "R^d", "(1 + sqrt(5)*norm(x-y)/0.7 + 5*norm(x-y)^2/1.47)*exp(-sqrt(5)*norm(x-y)/0.7)"),
]


@pytest.mark.parametrize(("function", "given", "found", "formula"), TRACED)
def test_a_function_is_traced_to_its_formula(function, given, found, formula):
    claim = ka.kernel(function, given).claim()
    assert str(claim.domain) == found
    assert Context.of(claim).equal(claim.formula, parse(formula)), claim.formula


def catching(x, y):
    try:
        return math.sin(x - 0.37) / (x - 0.37)
    except ZeroDivisionError:
        return -5


def through_a_view(x, y):
    z = x * y
    z[1:][0] = 0
    return z.sum()


def iterating(x, y):
    t = abs(x - y)
    while t > 1:
        t /= 2
    return t


def jittered(X, Y):
    K = X @ Y.T
    for i in range(min(K.shape)):
        K[i, i] -= 1e-6
    return K


UNTRACEABLE = [
    (looping, None, "fixed dimension"),
    (lambda x, y: sum(a * b for a, b in zip(x, y, strict=True)), "R^d", "fixed dimension"),
    (lambda x, y: x[1] * y[1] if len(x) > 1 else -1, None, "depends on the dimension"),
    (lambda X, Y: (X - X.mean(0)) @ (Y - Y.mean(0)).T, None, "several rows"),
    (lambda X, Y: X @ Y.T / len(X), None, "but the formula read from it gives"),
    (lambda X, Y: X @ Y.T - 1e-9 * np.eye(len(X), len(Y)), None, "identity"),
    (jittered, None, "but the formula read from it gives"),
    (lambda X, Y: X @ Y.T - (X is Y), None, "but the formula read from it gives"),
    (lambda x, y: x @ y + np.random.default_rng().random(), None, "random numbers"),
    (lambda x, y: np.sort(x) @ np.sort(y), None, "sort"),
    (lambda x, y: float(np.float32(x * y)), None, "numerical values|Python number"),
    (lambda x, y: (x > 0) + (y > 0), None, "booleans"),
    (lambda x, y: np.exp(-1 / np.sum((x - y) ** 2)), None, "infinity"),
    (lambda x, y: max(0, np.log(x * y)), None, "infinity|gives"),
    (catching, None, "catches exceptions"),
    (through_a_view, "R^3", "view"),
    (iterating, None, "branches too often"),
]


@pytest.mark.parametrize(("function", "domain", "reason"), UNTRACEABLE)
def test_what_might_be_misread_is_refused(function, domain, reason):
    with pytest.raises(Untraceable, match=reason):
        ka.kernel(function, domain)


def test_long_weights_give_the_dimension():
    weights = np.arange(1.0, 101)
    assert str(ka.kernel(lambda x, y: np.sum(weights * x * y)).domain) == "R^100"


def test_a_limit_that_the_function_lacks_is_noted():
    assert "has no value at x = 0, y = 0" in ka.kernel(lambda x, y: np.sin(x - y) / (x - y)).notes[1]


def test_tracing_leaves_modules_and_arrays_alone():
    def writing(x, y):
        assert math.exp is not None
        return x @ A @ y

    before = (np.asarray, math.exp, A.copy())
    ka.kernel(writing)
    assert (np.asarray, math.exp) == before[:2]
    assert type(A) is np.ndarray and (before[2] == A).all()


@pytest.mark.parametrize(
    ("source", "domain", "message"),
    [
        (lambda x: x, None, "positional argument"),
        (lambda x, y: x * y, "R^d", "takes the points of R, but not all of R\\^d"),
        (lambda x, y: x * y, "R^3", "shape \\(3,\\)"),
        (lambda x, y: None, None, "not a kernel"),
        (lambda x, y: "one", None, "not a number"),
        (Scaled, None, "is a class"),
        ({}, None, "cannot read a dict"),
    ],
)
def test_what_is_not_a_kernel_is_bad_input(source, domain, message):
    with pytest.raises(ka.FormulaError, match=message) as caught:
        ka.kernel(source, domain)
    assert not isinstance(caught.value, Untraceable)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.1, "0.1"),
        (0.1 + 0.2, "0.3"),
        (-5 / 3, "-5/3"),
        (2 * math.pi, "2*pi"),
        (math.e, "e"),
        (math.sqrt(3), "sqrt(3)"),
        (2.0000000000000004, "2.0000000000000004"),
        (1 + 1e-12, "1.000000000001"),
        (0.7312349817236451, "0.7312349817236451"),
    ],
)
def test_constants_are_read_exactly(value, text):
    assert exact(value) is parse(text)
