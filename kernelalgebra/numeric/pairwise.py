"""Steps that a library does for a whole tile. Each takes its operands for all the points, and returns a tile filler."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from kernelalgebra.numeric.arrays import Array

Filler = Callable[[slice, slice, Array], Any]
# Below this fraction of the point's squared norm, the expanded square has lost too many digits.
_NEAR = 2e-3
# Differences beat a matrix product up to this many coordinates, or this many coordinates of pairs in all.
_FEW_COORDINATES, _LITTLE_WORK = 3, 60_000
# An exponent whose terms are no larger than this is right to about 3e-14, however much they cancel.
_MODEST_EXPONENT = 64
_CENTRE_SAMPLE = 64
_GATHERED_NUMBERS = 1 << 16


@cache
def _cdist() -> Any:
    from scipy.spatial.distance import cdist

    return cdist


def _by_differences(metric: str, u: Array, v: Array, **options: Array) -> Filler:
    cdist = _cdist()
    return lambda rows, columns, out: cdist(u[rows], v[columns], metric, out=out, **options)


def inner(u: Array, v: Array) -> Filler:
    return lambda rows, columns, out: np.matmul(u[rows], v[columns].T, out)


def squared_distance(u: Array, v: Array, mapping: Array, weights: Array) -> Filler:
    """g·(weights g), for g = mapping (u - v). The mapping is 1 or a matrix; the weights may also be a vector."""
    direct = None
    if mapping.ndim == 0 and (weights.ndim == 0 or (weights.ndim == 1 and weights.min() >= 0)):
        direct = _by_differences("sqeuclidean", u, v, **({"w": weights} if weights.ndim else {}))
        if u.shape[1] <= _FEW_COORDINATES or u.size * len(v) <= _LITTLE_WORK:
            return direct
    return _Expanded(u, v, mapping, weights, direct)


def exponent(u: Array, v: Array, mapping: Array, weights: Array, rate: Array) -> Filler:
    """rate * squared_distance, right to a small absolute error. On modest data that is one matrix product."""
    distance = squared_distance(u, v, mapping, weights)

    def accurate(rows: slice, columns: slice, out: Array) -> None:
        distance(rows, columns, out)
        out *= rate

    if u.size * len(v) <= _LITTLE_WORK or mapping.ndim or weights.ndim > 1 or weights.min() < 0:
        return accurate
    expanded = distance if isinstance(distance, _Expanded) else _Expanded(u, v, mapping, weights, None)
    if not abs(rate) * (expanded.left[:, -2].max() + expanded.right[:, -1].max()) <= _MODEST_EXPONENT:
        return accurate
    product = inner(rate * expanded.left, expanded.right)
    # The diagonal of K(X, X) stays exact.
    return lambda rows, columns, out: (accurate if rows == columns else product)(rows, columns, out)


class _Expanded:
    """|a|² + |b|² - 2 a·b about a central point, with the entries that cancel done again from differences."""

    def __init__(self, u: Array, v: Array, mapping: Array, weights: Array, direct: Filler | None) -> None:
        self.u, self.v, self.mapping, self.direct = u, v, mapping, direct
        self.weights = (weights + weights.T) / 2
        # A median is one of the data's own values, so whole numbers stay exact.
        sample = np.sort(u[:: -(-len(u) // _CENTRE_SAMPLE)], axis=0)
        centre = sample[len(sample) // 2]
        self.left, self.near = self._extended(u, centre, first=True)
        self.right, _ = self._extended(v, centre, first=False)

    def _mapped(self, gaps: Array) -> Array:
        return gaps @ self.mapping.T if self.mapping.ndim else gaps

    def _weighted(self, gaps: Array) -> Any:
        if self.weights.ndim == 0:
            return gaps
        return gaps * self.weights if self.weights.ndim == 1 else gaps @ self.weights

    def _extended(self, points: Array, centre: Array, first: bool) -> tuple[Array, Array]:
        """Rows (-2 Wa, a·Wa, 1) or (b, 1, b·Wb), and the distance below which each point's entries are redone."""
        extended = np.ones((len(points), 2 + len(self.mapping if self.mapping.ndim else centre)))
        plain = extended[:, :-2]
        if self.mapping.ndim == 0:
            np.subtract(points, centre, plain)
        else:
            plain[:] = self._mapped(points - centre)
        weighted = self._weighted(plain)
        squares = np.vecdot(plain, weighted)
        extended[:, -2 if first else -1] = squares
        if first:
            np.multiply(weighted, -2, plain)
        return extended, _NEAR * abs(squares)[:, None]

    def __call__(self, rows: slice, columns: slice, out: Array) -> None:
        np.matmul(self.left[rows], self.right[columns].T, out)
        if out.min() > self.near[rows].max():
            return
        places = np.flatnonzero(out <= self.near[rows])
        if self.direct and len(places) > out.size // 8:
            self.direct(rows, columns, out)
            return
        batch = max(1, _GATHERED_NUMBERS // self.u.shape[1])
        for start in range(0, len(places), batch):
            i, j = np.divmod(places[start : start + batch], out.shape[1])
            gaps = self._mapped(self.u[rows][i] - self.v[columns][j])
            out[i, j] = np.vecdot(gaps, self._weighted(gaps))


DISTANCES: dict[str, Callable[..., Filler]] = {
    "squared_distance": squared_distance,
    "exponent": exponent,
    "cityblock": partial(_by_differences, "cityblock"),
    "chebyshev": partial(_by_differences, "chebyshev"),
}
ROUTINES = {"inner": inner, **DISTANCES}
