"""Random clouds and grids, at many scales and places."""

from __future__ import annotations

import numpy as np

from kernelalgebra.numeric.arrays import Array
from kernelalgebra.search.refutation.sampler import MAX_VALUES, Sampler
from kernelalgebra.search.refutation.shrinking import from_sets
from kernelalgebra.search.refutation.trial import Steps, Trial

_SIZES = (5, 9, 16, 27, 9, 48, 16, 81, 27, 128, 5, 64, 216, 16, 343)
_ENTRIES_A_STEP = 12_000


def _shape(rng: np.random.Generator, size: int, axes: int) -> Array:
    """Points with gaps of about 1."""
    side = max(2, round(size ** (1 / axes)))
    match rng.integers(6):
        case 0 | 1 | 2 if axes <= 8:
            cells = np.stack(
                np.unravel_index(np.arange(min(max(side, 3) ** axes, 4 * size)), (max(side, 3),) * axes), 1
            )
            if side == 2 or len(cells) == 4 * size:
                cells = rng.integers(side, size=(4 * size, axes))
                cells = cells[np.sort(np.unique(cells, axis=0, return_index=True)[1])]
            grid = np.resize(cells, (size, axes)) - side // 2.0
            if axes > 1 and rng.random() < 0.3:  # Staggered rows pack more closely.
                grid[:, 0] += grid[:, 1:].sum(1) % 2 / 2
                grid[:, 1:] *= 0.875
            return np.asarray(grid)
        case 3:
            return rng.normal(size=(size, axes)) * side / 3
        case 4:
            return np.asarray(np.exp(rng.normal(size=(size, axes)) * rng.choice([1, 2, 4])))
    return np.asarray(rng.integers(-1, 2, size=(size, axes)) * rng.random((size, 1)) ** rng.integers(2))


def _cloud(sampler: Sampler, rng: np.random.Generator, size: int) -> Array:
    groups, free = sampler.trial.axis_groups, sampler.trial.claim.domain.dimension is None
    group = groups[rng.integers(len(groups))] if groups[1:] and rng.random() < 0.5 else groups[0]
    dimension = len(group)
    axes = dimension if free or rng.random() < 0.6 else int(rng.integers(1, min(dimension, 6) + 1))
    moving = rng.permutation(group)[:axes]
    unit = sampler.units[moving] if rng.random() < 0.7 else 1
    scale = unit * 2.0 ** (rng.integers(-8, 6) / 4 if rng.random() < 0.6 else rng.integers(-6, 7))
    stretch = 2.0 ** rng.integers(-3, 4, size=axes) if rng.random() < 0.25 else 1
    points = np.tile(sampler.anchors[int(len(sampler.anchors) * rng.random() ** 3)], (size, 1))
    points[:, moving] += _shape(rng, size, axes) * scale * stretch
    return points


def clouds(trial: Trial) -> Steps:
    sampler, rng = Sampler(trial), np.random.default_rng(0)
    for size in _SIZES * 30:
        if size * size * trial.dimension <= MAX_VALUES:
            count = min(max(_ENTRIES_A_STEP // (size * size * (1 + trial.dimension // 4)), 1), 30)
            trial.work += 80 * count
            yield from_sets(sampler, sampler.placed(np.stack([_cloud(sampler, rng, size) for _ in range(count)])))
