"""A trial in double precision: Gram matrices of many point sets at once, and their least eigenvalues."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.language.domains import Block
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.evaluator import Evaluator
from kernelalgebra.search.refutation.points import Point, ends, size_of
from kernelalgebra.search.refutation.trial import Trial

# Rounding reaches 1e-8 under a square root or an arc cosine. Smaller defects are left to the exact strategies.
MARGIN = 2e-7
MAX_VALUES = 1_500_000  # in one array
_COMPARED_DIMENSIONS = range(2, 25)


def floats(points: Sequence[Point]) -> Array:
    return np.array([list(map(size_of, point)) for point in points])


class Sampler:
    """Point sets are (..., n, d) arrays. Use it inside `np.errstate(all="ignore")`."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.evaluator = trial, Evaluator(trial.instance)

    @cached_property
    def anchors(self) -> Array:
        """Admitted points to start from, the plainest first."""
        points = self.trial.centres + (self.trial.marked_points[:24] if self.trial.dimension <= 4 else [])
        return floats(points).reshape(-1, self.trial.dimension)

    @cached_property
    def units(self) -> Array:
        """The reach along each axis. They are in the ratio of the lengthscales, where the columns have their own."""
        trial, centre = self.trial, self.anchors[:1]
        units = np.full(trial.dimension, float(trial.reach))
        if trial.dimension not in _COMPARED_DIMENSIONS or any(block.curved for block in trial.domain.blocks):
            return units
        axes, own = np.eye(trial.dimension)[:, None], self.gram(centre).item()
        grid = units[:, None] * 2.0 ** np.linspace(-30, 30, 121)
        for _ in range(5):
            others = (centre + grid[..., None] * axes)[..., None, :]
            moved = abs(self.gram(centre, others) / np.sqrt(own * self.gram(others)) - 1)[..., 0, 0] > 0.2
            first, rows = moved.argmax(1), np.arange(trial.dimension)
            grid = np.linspace(grid[rows, first - 1], grid[rows, first], 40, axis=1)
        lengths = np.where(first > 0, grid[:, 0], np.nan)
        return np.asarray(units * np.nan_to_num(lengths / lengths[np.isfinite(lengths).argmax()], nan=1))

    def gram(self, points: Array, others: Array | None = None) -> Array:
        checkpoint()
        matrix = self.evaluator.unchecked(points, others)
        self.trial.work += 15 * self.trial.operations + matrix.size / 150 * self.trial.cost
        return matrix

    def placed(self, points: Array) -> Array:
        """Moved into the domain, rigidly where that is possible."""
        spans = self.trial.domain.spans()
        points = np.concatenate([_placed(block, points[..., start:stop]) for block, start, stop in spans], -1)
        if not self.trial.confined:
            return points
        return np.where(self.evaluator.admits(points)[..., None], points, self.anchors[0])

    def least(self, matrices: Array) -> Array:
        """The least eigenvalue of each, once its diagonal is scaled to 1."""
        size = matrices.shape[-1]
        self.trial.work += matrices.size * (0.06 + size / 8000)
        found: Array = np.linalg.eigvalsh(balance(matrices)[0])[..., 0]
        return found


def balance(matrices: Array) -> tuple[Array, Array]:
    """With a unit diagonal, and the factor for each row. Rows with an entry that is not a number become zero."""
    bad = ~(abs(matrices) < 1e50)
    if bad.any():
        dropped = np.tril(bad | bad.swapaxes(-1, -2))
        own = np.diagonal(bad, axis1=-2, axis2=-1)
        rows = own | (dropped & ~own[..., None, :]).any(-1)
        matrices = np.where(rows[..., :, None] | rows[..., None, :], 0, matrices)
    sizes, largest = abs(np.diagonal(matrices, axis1=-2, axis2=-1)), abs(matrices).max(-1)
    # An entry far below the others in the set may be all rounding.
    factors = (
        np.maximum(sizes, 1e-6 * np.maximum(largest, 1e-3 * np.median(largest, -1, keepdims=True)) + 1e-60) ** -0.5
    )
    return matrices * factors[..., :, None] * factors[..., None, :], factors


def _placed(block: Block, values: Array) -> Array:
    if block.kind in ("sphere", "simplex"):
        values = abs(values) if block.kind == "simplex" else values
        lengths = np.linalg.norm(values, 1 if block.kind == "simplex" else 2, -1, keepdims=True)
        return np.asarray(np.where(lengths > 0, values / lengths, np.eye(1, values.shape[-1])[0]))
    if block.kind == "ball":
        lengths = np.linalg.norm(values, axis=-1, keepdims=True)
        return np.where(lengths > 0.9, values / lengths * (1 - 0.09 / lengths), values)
    low, high = ends(block)
    if block.kind == "interval":
        inset = min(high - low, 1) / 1024
        low, high = low + inset * (not block.closed[0]), high - inset * (not block.closed[1])
    if math.isfinite(high):
        values = values - np.maximum(values.max(-2, keepdims=True) - high, 0)
    if math.isfinite(low):
        values = np.minimum(values + np.maximum(low - values.min(-2, keepdims=True), 0), high)
    if block.members:
        members = np.sort(list(map(size_of, block.members)))
        return np.asarray(members[np.searchsorted((members[1:] + members[:-1]) / 2, values)])
    return np.floor(values + 0.5) if block.kind == "integers" else values
