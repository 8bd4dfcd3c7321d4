"""The distances of SciPy and the pairwise kernels of scikit-learn, as formulas of two points."""

from __future__ import annotations

import inspect
from collections.abc import Callable

from kernelalgebra.language.functions import dot, exp, norm, tanh, total, where
from kernelalgebra.language.tree import INF, Expr, differs, equals, number

_TWO = number(2)


def _cosine_similarity(x: Expr, y: Expr) -> Expr:
    """Zero at the origin, which scikit-learn leaves unscaled."""
    return dot(*(point / where(equals(norm(point), 0), 1, norm(point)) for point in (x, y)))


def _minkowski(x: Expr, y: Expr, p: Expr = _TWO) -> Expr:
    return norm(x - y, p)


def _chi2(x: Expr, y: Expr) -> Expr:
    return total(where(differs(x + y, 0), (x - y) ** 2 / (x + y), 0))


DISTANCES: dict[str, Callable[..., Expr]] = {
    "euclidean": lambda x, y: norm(x - y),
    "sqeuclidean": lambda x, y: norm(x - y) ** 2,
    "cityblock": lambda x, y: norm(x - y, 1),
    "chebyshev": lambda x, y: norm(x - y, INF),
    "minkowski": _minkowski,
    "cosine": lambda x, y: 1 - dot(x, y) / (norm(x) * norm(y)),
}
# By scikit-learn's name for the metric. The arguments after the points are named as it names them.
KERNELS: dict[str, Callable[..., Expr]] = {
    "linear": lambda x, y: dot(x, y),
    "poly": lambda x, y, degree, gamma, coef0: (gamma * dot(x, y) + coef0) ** degree,
    "rbf": lambda x, y, gamma: exp(-gamma * norm(x - y) ** 2),
    "laplacian": lambda x, y, gamma: exp(-gamma * norm(x - y, 1)),
    "sigmoid": lambda x, y, gamma, coef0: tanh(gamma * dot(x, y) + coef0),
    "cosine": _cosine_similarity,
    "chi2": lambda x, y, gamma: exp(-gamma * _chi2(x, y)),
    "additive_chi2": lambda x, y: -_chi2(x, y),
}
KERNELS["polynomial"] = KERNELS["poly"]
# scikit-learn refuses negative coordinates for these.
ON_NONNEGATIVES = ("chi2", "additive_chi2")


def settings_of(metric: str) -> list[str]:
    """The names of a kernel's arguments after the points."""
    return list(inspect.signature(KERNELS[metric]).parameters)[2:] if metric in KERNELS else []
