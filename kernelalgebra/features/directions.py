"""Standard normal vectors that are spread more evenly than independent ones. Each alone is exactly normal."""

from __future__ import annotations

import numpy as np

from kernelalgebra.features.errors import FeatureError
from kernelalgebra.features.laws import Source, inside_unit
from kernelalgebra.numeric.arrays import Array

# Measured on Gaussian kernels: Sobol points win in few dimensions, and repelled orthogonal ones beyond.
_MAX_SOBOL, _MAX_REPELLED = 6, 64
_SHELL, _STEPS, _STEP_LENGTH = 128, 5, 0.1
_MAX_ORTHOGONAL = 256
_MAX_ENTRIES = 2**28


def normals(source: Source, size: int) -> Array:
    """A column for each draw."""
    generator, count = source.generator, source.count
    if size * count > _MAX_ENTRIES:
        raise FeatureError(
            f"{count:,} random directions in dimension {size:,} are too many: ask for fewer features, or use nystrom(X)"
        )
    if not source.spread or not size:
        return generator.standard_normal((size, count))
    rows = _sobol(generator, count, size) if size <= _MAX_SOBOL else _shells(generator, count, size)
    # The order and the signs would otherwise tie one factor of a product to another.
    columns: Array = rows[generator.permutation(count)].T * source.signs()
    return columns


def _sobol(generator: np.random.Generator, count: int, size: int) -> Array:
    """In a half space, since w and -w give the same features."""
    from scipy.special import ndtri
    from scipy.stats import qmc

    points = qmc.Sobol(size, seed=generator).random_base2((count - 1).bit_length())[:count]
    points[:, 0] = (1 + points[:, 0]) / 2
    rows: Array = ndtri(inside_unit(points))
    return rows


def _shells(generator: np.random.Generator, count: int, size: int) -> Array:
    """Lengths are stratified. Directions start in orthogonal groups, and those of like length then repel each other.

    No step prefers any direction in space, so each stays uniform on the sphere.
    """
    from scipy.special import gammaincinv

    group = min(size, count, _MAX_ORTHOGONAL)
    frames = np.linalg.qr(generator.standard_normal((-(-count // group), size, group)))[0]
    directions = frames.transpose(0, 2, 1).reshape(-1, size)[:count].copy()
    for shell in np.array_split(directions, -(-count // _SHELL)) if size < min(count, _MAX_REPELLED) else ():
        for _ in range(_STEPS):
            cosines = shell @ shell.T
            push = (cosines * cosines * cosines) @ shell
            push -= (push * shell).sum(1, keepdims=True) * shell
            shell -= _STEP_LENGTH * push / np.sqrt((push * push).sum(1).mean() + 1e-12)
            shell /= np.linalg.norm(shell, axis=1, keepdims=True)
    levels = inside_unit((np.arange(count) + generator.random(count)) / count)
    rows: Array = directions * np.sqrt(2 * gammaincinv(size / 2, levels))[:, None]
    return rows
