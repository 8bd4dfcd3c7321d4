"""What floating point says about a Gram matrix: whether it factors, and what jitter makes it."""

from __future__ import annotations

import math

import numpy as np
from scipy.linalg import eigh, get_lapack_funcs

from kernelalgebra.numeric.arrays import Array

_STEPS = (1, 2, 5)


def _least_pivot(matrix: Array, jitter: float, lower: bool) -> float:
    """Relative to its diagonal entry; 0 if Cholesky fails."""
    shifted = np.array(matrix, order="F")
    diagonal = np.diagonal(matrix) + matrix.dtype.type(jitter)
    np.fill_diagonal(shifted, diagonal)
    factor, failed = get_lapack_funcs("potrf", (shifted,))(shifted, lower=lower, overwrite_a=True, clean=False)
    return 0.0 if failed else float(np.min(np.diagonal(factor) ** 2 / diagonal))


def factors(matrix: Array, jitter: float = 0.0) -> bool:
    """By SciPy from either triangle, and by NumPy: each rounds in its own way, and the user may have called any."""
    if not all(_least_pivot(matrix, jitter, lower) > 0 for lower in (True, False)):
        return False
    try:
        np.linalg.cholesky(matrix + np.diag(np.full(len(matrix), jitter, matrix.dtype)))
    except np.linalg.LinAlgError:
        return False
    return True


def is_definite(matrix: Array) -> bool:
    """A singular matrix may factor by luck, with a pivot that is nothing but rounding."""
    return _least_pivot(matrix, 0, True) > 8 * np.finfo(matrix.dtype).eps and factors(matrix)


def least_jitter(matrix: Array) -> float | None:
    """The least of ..., 1e-9, 2e-9, 5e-9, 1e-8, ... with which it factors. None if the sum would overflow."""
    size = float(abs(matrix).max()) or 1.0
    limits = np.finfo(matrix.dtype)
    low, high = max(size * float(limits.eps) / 2, float(limits.tiny)), min(size * len(matrix), float(limits.max) / 100)
    exponents = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    grid = [jitter for exponent in exponents for step in _STEPS if (jitter := float(f"{step}e{exponent}")) >= low]
    # Most answers lie near the bottom, and a factorization that fails stops early, so bisect from there.
    failing, working = -1, 0
    while working < len(grid) - 1 and not _least_pivot(matrix, grid[working], True):
        failing, working = working, min(2 * working + 2, len(grid) - 1)
    while working - failing > 1:
        middle = (failing + working) // 2
        failing, working = (failing, middle) if _least_pivot(matrix, grid[middle], True) else (middle, working)
    return next((jitter for jitter in grid[working:] if factors(matrix, jitter)), None)


def is_semidefinite(matrix: Array) -> bool:
    """Up to rounding."""
    size = float(abs(matrix).max()) or 1.0
    rounding = 8 * len(matrix) * float(np.finfo(matrix.dtype).eps)
    scaled = matrix.astype(float) / size
    return bool(abs(scaled - scaled.T).max() <= rounding) and _least_pivot(scaled, rounding, True) > 0


def least_eigenvalue(matrix: Array) -> float:
    """Of the symmetric part."""
    return float(eigh((matrix.astype(float) + matrix.T) / 2, eigvals_only=True, subset_by_index=(0, 0))[0])


def independent_rows(matrix: Array) -> tuple[int, list[int]]:
    """The rank up to rounding, and the rows with the independent ones first."""
    tolerance = len(matrix) * np.finfo(matrix.dtype).eps * np.diagonal(matrix).max()
    _, order, rank, _ = get_lapack_funcs("pstrf", (matrix,))(matrix, tol=tolerance)
    return int(rank), (order - 1).tolist()


def repeated_rows(points: Array, matrix: Array) -> list[list[int]]:
    """Groups of equal points, unless noise on the diagonal tells them apart."""
    _, labels, counts = np.unique(points + 0.0, axis=0, return_inverse=True, return_counts=True)
    groups = np.split(np.argsort(labels.ravel(), kind="stable"), np.cumsum(counts)[:-1])
    slack = 8 * np.finfo(matrix.dtype).eps
    return sorted(
        rows.tolist()
        for rows in groups
        if len(rows) > 1 and matrix[rows[0], rows[1]] >= matrix[rows[0], rows[0]] * (1 - slack)
    )
