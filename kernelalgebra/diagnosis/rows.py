"""What exact arithmetic says about a kernel on the user's own rows."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from flint import arb_mat
from scipy.linalg import get_lapack_funcs

from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, enclose
from kernelalgebra.checker.entries import Entries, constant
from kernelalgebra.checker.instance import instantiate, read_constant
from kernelalgebra.checker.witness import Confirmed, Counterexample, confirm
from kernelalgebra.errors import CertificateError
from kernelalgebra.interop.hunting import fewest_rows
from kernelalgebra.language.claim import Claim
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.evaluator import Evaluator
from kernelalgebra.search.refutation import refute_on_points
from kernelalgebra.search.refutation.elimination import whole_weights

# A defect counts above this, on a matrix scaled to a diagonal of 1.
_MARGIN = 1e-11
_SINGULAR_BITS = (256, 2048)


def written(points: Array) -> list[list[str]]:
    """Each number as the shortest decimal of its own type, which is how it prints and how it was saved."""
    return [[str(value).removesuffix(".0") for value in point] for point in points]


def undefined_rows(claim: Claim, points: Array) -> list[int]:
    evaluator, doubles = Evaluator(claim), points.astype(float)
    for row, point in enumerate(doubles):
        gaps = np.flatnonzero(~np.isfinite(evaluator.unchecked(point[None], doubles)))
        if len(gaps):
            return [row] if row in gaps else [row, int(gaps[0])]
    return []


def refuted_on_rows(claim: Claim, points: Array, matrix: Array | None) -> tuple[list[int], Confirmed] | None:
    """A few rows and the checked counterexample on them. `matrix` is in double precision, or None if undefined."""
    kind, rows, weights = ("undefined", undefined_rows(claim, points), None) if matrix is None else _suspect(matrix)
    if not rows:
        return None
    with suppress(CertificateError):
        return rows, confirm(claim, Counterexample(kind, {}, written(points[rows]), weights))
    # Decimals do not lie exactly on a sphere, so look for exact points near them.
    nearby = refute_on_points(claim, points[rows].astype(float))
    return (rows, confirm(claim, nearby)) if nearby else None


def _suspect(matrix: Array) -> tuple[str, list[int], list[str] | None]:
    if not np.isfinite(matrix).all():
        return "undefined", [], None
    diagonal = np.diagonal(matrix)
    if diagonal.min() < 0:
        return "indefinite", [int(diagonal.argmin())], ["1"]
    factors = 1 / np.sqrt(np.where(diagonal > 0, diagonal, abs(matrix).max() or 1))
    scaled = matrix * factors * factors[:, None]
    gaps = abs(scaled - scaled.T)
    if gaps.max() > _MARGIN:
        return "asymmetric", sorted(map(int, np.unravel_index(gaps.argmax(), gaps.shape))), None
    rows = _indefinite_rows(scaled)
    if not rows:
        return "indefinite", [], None
    part = scaled[np.ix_(rows, rows)]

    def works(weights: list[int]) -> bool:
        direction = np.array(weights, float) / factors[rows]
        return bool(direction @ part @ direction < -_MARGIN / 2 * (direction @ direction))

    weights = whole_weights((np.linalg.eigh(part)[1][:, 0] * factors[rows]).tolist(), works) or []
    kept = {row: str(weight) for row, weight in zip(rows, weights, strict=False) if weight}
    return "indefinite", list(kept), list(kept.values())


def _indefinite_rows(scaled: Array) -> list[int]:
    """Cholesky with pivoting takes the most distinct rows first, and so meets a defect after few of them."""
    shifted = scaled + 4 * _MARGIN * np.eye(len(scaled))
    factor, order, rank, _ = get_lapack_funcs("pstrf", (shifted,))(shifted, tol=0, lower=True)
    if rank == len(scaled):
        return []
    order = order - 1
    # What is left of each diagonal entry after each step, among the rows that were never pivots.
    left = np.diagonal(shifted)[order[rank:], None] - np.cumsum(factor[rank:, :rank] ** 2, axis=1)
    step = int(np.argmax(left.min(axis=0) <= min(0, left.min() / 1e6)))
    rows = np.sort([*order[: step + 1], order[rank + left[:, step].argmin()]])
    return [int(rows[place]) for place in fewest_rows(scaled[np.ix_(rows, rows)], _MARGIN)]


def is_singular(claim: Claim, points: Array) -> bool:
    """Whether the determinant on these rows cannot be told from zero with 600 digits."""
    instance = instantiate(claim, {}, points.shape[1])
    for bits in _SINGULAR_BITS:
        with precision(bits):
            exact = [[constant(read_constant(text)) for text in point] for point in written(points)]
            entries = Entries(instance, exact)
            lower = [[entries(i, j) for j in range(i + 1)] for i in range(len(points))]
            balls = [[enclose(value) for value in row if not isinstance(value, Gap)] for row in lower]
            if list(map(len, balls)) != list(map(len, lower)):
                return False
            matrix = arb_mat([[balls[max(i, j)][min(i, j)] for j in range(len(balls))] for i in range(len(balls))])
            if not matrix.det().contains(0):
                return False
    return True
