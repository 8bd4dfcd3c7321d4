"""Random kernels built by the closure rules, each with a NumPy evaluator that shares no code with the package."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Built(NamedTuple):
    """`text` has {x} and {y} for the points. `at` takes points that broadcast, with coordinates on the last axis."""

    text: str
    at: Callable

    @property
    def formula(self):
        return self.text.format(x="x", y="y")

    def gram(self, X, Y):
        return self.at(X[:, None], Y[None]) + np.zeros((len(X), len(Y)))


def _dot(x, y):
    return (x * y).sum(-1)


FINITE = [
    Built("dot({x}, {y})", _dot),
    Built("(dot({x}, {y}) + 1)", lambda x, y: _dot(x, y) + 1),
    Built("(3/4)", lambda x, y: 0.75),
    Built("({x}[0]*{y}[0])", lambda x, y: x[..., 0] * y[..., 0]),
    Built("cos({x}[-1] - {y}[-1])", lambda x, y: np.cos(x[..., -1] - y[..., -1])),
    Built("cosh({x}[0] + {y}[0])", lambda x, y: np.cosh(x[..., 0] + y[..., 0])),
    Built("prod(1 + {x}*{y}/2)", lambda x, y: (1 + x * y / 2).prod(-1)),
    Built("sum({x}^2*{y}^2)", lambda x, y: _dot(x**2, y**2)),
]
SERIES = [
    Built("exp(-norm({x} - {y})^2/2)", lambda x, y: np.exp(-_dot(x - y, x - y) / 2)),
    Built("exp(dot({x}, {y})/2)", lambda x, y: np.exp(_dot(x, y) / 2)),
    Built("cosh(dot({x}, {y}))", lambda x, y: np.cosh(_dot(x, y))),
    Built(
        "(1/(2 - sin({x}[0])*sin({y}[0])))",
        lambda x, y: 1 / (2 - np.sin(x[..., 0]) * np.sin(y[..., 0])),
    ),
]
INTEGRALS = [
    Built("exp(-norm({x} - {y}))", lambda x, y: np.exp(-np.sqrt(_dot(x - y, x - y)))),
    Built("(1/(1 + norm({x} - {y})^2))", lambda x, y: 1 / (1 + _dot(x - y, x - y))),
    Built("sum(min(abs({x}), abs({y})))", lambda x, y: np.minimum(abs(x), abs(y)).sum(-1)),
    Built("max(0, 1 - abs({x}[0] - {y}[0]))", lambda x, y: np.maximum(0, 1 - abs(x - y)[..., 0])),
]
WEIGHTS = [
    ("(1 + {}[0])", lambda x: 1 + x[..., 0]),
    ("cos({}[-1])", lambda x: np.cos(x[..., -1])),
    ("exp(-norm({})^2)", lambda x: np.exp(-_dot(x, x))),
]
MAPS = [("({}/2)", lambda x: x / 2), ("tanh({})", np.tanh), ("(1/2 - {}^2)", lambda x: 0.5 - x**2)]


def random_kernel(rng, depth, leaves=FINITE):
    """At least one leaf is from `leaves`. `rng` is a `random.Random`."""
    if not depth:
        return rng.choice(leaves)
    a = random_kernel(rng, depth - 1, leaves)
    b = random_kernel(rng, rng.randrange(depth), rng.choice([FINITE, leaves]))
    (weight, f), (image, g), c = rng.choice(WEIGHTS), rng.choice(MAPS), rng.randint(1, 9)
    ways = [
        Built(f"({a.text} + {b.text})", lambda x, y: a.at(x, y) + b.at(x, y)),
        Built(f"({a.text}*{b.text})", lambda x, y: a.at(x, y) * b.at(x, y)),
        Built(f"({c}/4*{a.text})", lambda x, y: c / 4 * a.at(x, y)),
        Built(f"({a.text}^2)", lambda x, y: a.at(x, y) ** 2),
        Built(f"({weight.format('{x}')}*{a.text}*{weight.format('{y}')})", lambda x, y: f(x) * a.at(x, y) * f(y)),
        Built(a.text.format(x=image.format("{x}"), y=image.format("{y}")), lambda x, y: a.at(g(x), g(y))),
    ]
    if leaves is not FINITE:
        ways.append(Built(f"exp({a.text}/4)", lambda x, y: np.exp(a.at(x, y) / 4)))
    return rng.choice(ways)


def in_ball(rng, count, dimension, radius):
    """Half of the points lie on its surface, where a truncated map is usually at its worst."""
    points = np.array([[rng.gauss(0, 1) for _ in range(dimension)] for _ in range(count)])
    lengths = np.array([rng.random() if row % 2 else 1 - 1e-15 for row in range(count)])
    return points * (radius * lengths / np.linalg.norm(points, axis=1))[:, None]
