"""Looks in floating point for points at which code fails to be a kernel. What it finds is a suspicion, not a proof."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf

from kernelalgebra.interop.blackbox import BlackBox
from kernelalgebra.interop.confirming import show_point
from kernelalgebra.interop.samples import sample
from kernelalgebra.language.domains import Domain
from kernelalgebra.numeric.arrays import Array

_SECONDS = 3
_SIZES = (6, 16, 40)
_SCALES = (1, 3, 0.3, 10, 0.1, 0.01, 100)
_EXTRA_DIMENSIONS = (0, 1, 2, 4, 9)
# A violation of fewer roundings than this may come from the function's own arithmetic.
_SUSPICIOUS = 1e3
_PLAIN = 1e9


@dataclass(frozen=True)
class _Finding:
    # The violation as a multiple of the rounding error.
    ratio: float
    lines: tuple[str, ...]


def hunt(box: BlackBox, domain: Domain) -> list[str]:
    """Lines of text, the most important first."""
    deadline = time.monotonic() + _SECONDS
    worst, tried = _Finding(0, ()), 0
    for points in _clouds(domain):
        if tried and (worst.ratio > _PLAIN or time.monotonic() > deadline):
            break
        tried += 1
        worst = max(worst, _examine(box, points, worst.ratio), key=lambda finding: finding.ratio)
    if worst.lines:
        return [*worst.lines, "This was found in floating point, so it is a suspicion and not a proof."]
    return [f"No violation beyond rounding was found on {tried} random sets of points, which proves nothing."]


def _clouds(domain: Domain) -> Iterator[Array]:
    random = np.random.default_rng(0)
    extras = (0,) if domain.dimension else _EXTRA_DIMENSIONS
    for size, scale, extra in itertools.product(_SIZES, _SCALES, extras):
        for _ in range(len(_EXTRA_DIMENSIONS) // len(extras)):
            points = sample(domain, domain.least_dimension + extra, size, scale, random)
            # Short decimals are easier to retype, but would leave a curved or bounded domain.
            if all(block.base == "R" for block in domain.blocks):
                points = points.round(2 - int(np.floor(np.log10(scale)))) + 0.0
            yield points


def _examine(box: BlackBox, points: Array, to_beat: float) -> _Finding:
    matrix = box.gram(points)
    # Overflow at far points says nothing about the kernel.
    if not np.isfinite(matrix).all():
        if abs(points).max() > 5 or np.isfinite(matrix).sum() == 0 < np.isinf(matrix).sum():
            return _Finding(0, ())
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        place = f"x = {show_point(points[row])}, y = {show_point(points[column])}"
        return _Finding(np.inf, (f"Probably invalid: it has no finite real value at {place}.",))
    rounding = box.epsilon * abs(matrix).max()
    if rounding == 0:
        return _Finding(0, ())
    threshold = max(to_beat, _SUSPICIOUS)
    gaps = abs(matrix - matrix.T)
    # Code that subtracts squared norms loses half its digits, and not symmetrically.
    if gaps.max() > max(threshold, box.epsilon**-0.5) * rounding:
        row, column = np.unravel_index(gaps.argmax(), gaps.shape)
        ratio = gaps.max() / rounding
        return _Finding(
            ratio,
            (
                f"Probably invalid: k(x, y) = {matrix[row, column]:.6g} but k(y, x) = {matrix[column, row]:.6g}, "
                f"a gap {ratio:.1e} times the rounding error.",
                f"Points: x = {show_point(points[row])}, y = {show_point(points[column])}",
            ),
        )
    matrix = (matrix + matrix.T) / 2 / abs(matrix).max()
    if _violation(matrix, box.epsilon) <= threshold:
        return _Finding(0, ())
    rows = fewest_rows(matrix, _SUSPICIOUS * len(matrix) * box.epsilon)
    eigenvalues, vectors = np.linalg.eigh(matrix[np.ix_(rows, rows)])
    ratio = _violation(matrix[np.ix_(rows, rows)], box.epsilon)
    return _Finding(
        ratio,
        (
            f"{'Probably' if ratio > _PLAIN else 'Possibly'} invalid: on {len(rows)} point(s) its Gram matrix has the "
            f"eigenvalue {eigenvalues[0] * rounding / box.epsilon:.3g}, {ratio:.1e} times the rounding error.",
            f"Points: {', '.join(show_point(points[row]) for row in rows)}",
            f"Weights: {', '.join(f'{weight:.6g}' for weight in vectors[:, 0])}",
        ),
    )


def _violation(matrix: Array, epsilon: float) -> float:
    """Of a matrix scaled to entries of at most 1."""
    return float(-np.linalg.eigvalsh(matrix)[0] / (len(matrix) * epsilon))


def fewest_rows(matrix: Array, margin: float) -> list[int]:
    """Drop rows, lightest first, while a hundredth of the negative eigenvalue remains, and at least `margin`."""
    eigenvalues, vectors = np.linalg.eigh(matrix)
    shifted = matrix + max(-eigenvalues[0] / 100, margin) * np.eye(len(matrix))
    rows = np.argsort(abs(vectors[:, 0])).tolist()
    # Runs of rows at first. Single ones only when few are left, since each costs a factorization.
    run = len(rows) // 2
    while run > len(rows) // 64:
        start = 0
        while start < len(rows):
            rest = rows[:start] + rows[start + run :]
            if rest and dpotrf(shifted[np.ix_(rest, rest)])[1]:
                rows = rest
            else:
                start += run
        run //= 2
    return sorted(rows)
