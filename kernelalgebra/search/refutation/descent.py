"""Radial kernels whose spectrum dips too little for a lattice: points and weights are moved downhill together.

Descent on the least eigenvalue stalls at 0, where points merge. So the weighted sum is measured against that of a
valid kernel whose spectrum lies in the dip, which merging points cannot please.
"""

from __future__ import annotations

import math
from itertools import product

import numpy as np

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.search.refutation.sampler import Sampler
from kernelalgebra.search.refutation.shrinking import from_sets
from kernelalgebra.search.refutation.trial import Steps, Trial

# Lengths are in units of the kernel's reach, and functions of distance are tables with this step.
_STEP = 1 / 128
_RADII = _STEP * np.arange(5000)
_FREQUENCIES = np.arange(0, 16, 1 / 8)
_SIZES = (96, 320, 560)
_SPREADS = (3, 3.8, 2.3, 1.7)  # the radius of a start, in radians of the dip's wave for each point along an axis
_SHORT, _LONG = 40, 200  # evaluations


def _profile(sampler: Sampler) -> Array | None:
    """The correlation at each of the radii, if it seems to depend on distance alone."""
    trial, centre = sampler.trial, sampler.anchors[:1]
    values = sampler.gram(centre, centre + trial.reach * _RADII[:, None] * np.eye(1, trial.dimension))[0]
    probes = np.random.default_rng(0).normal(size=(6, trial.dimension))
    expected = np.interp(np.linalg.norm(probes[:, None] - probes, axis=-1), _RADII, values)
    radial = abs(sampler.gram(centre + trial.reach * probes) - expected).max() < values[0] / 100
    return values / values[0] if radial and np.isfinite(values).all() else None


def _wave(dimension: int, phases: Array) -> Array:
    """The mean of a plane wave over all directions."""
    from scipy.special import hyp0f1

    grid = np.arange(0, phases.max() + 0.2, 0.1)
    return np.asarray(np.interp(phases, grid, hyp0f1(dimension / 2, -(grid**2) / 4)))


def _dip(profile: Array, dimension: int) -> float | None:
    """The frequency at which the spectrum is lowest, if a fair share of its mass is negative."""
    radii = _RADII[1::2]
    tapered = profile[1::2] * np.exp(-((radii / 8) ** 2)) * radii ** (dimension - 1) * 2 * _STEP
    kept = abs(tapered) > 1e-7 * abs(tapered).max()
    spectrum = _wave(dimension, np.outer(_FREQUENCIES, radii[kept])) @ tapered[kept] if kept.any() else np.zeros(1)
    masses = spectrum * (_FREQUENCIES / 2) ** (dimension - 1) * 2 * _FREQUENCIES[1] / math.gamma(dimension / 2) ** 2
    return float(_FREQUENCIES[spectrum.argmin()]) if masses[masses < 0].sum() < -2e-4 else None


class _Landscape:
    """A state has a row for each seed: its weight, then its place. The points are the seeds' mirror images."""

    def __init__(self, trial: Trial, profile: Array, frequency: float, size: int) -> None:
        self.trial, dimension = trial, trial.dimension
        self.frequency, self.pace = frequency, max(frequency, 2)
        mirrors = np.array(list(product((1, -1), repeat=min(dimension, 3))))
        self.images = mirrors[:, None, np.arange(dimension) % mirrors.shape[1]] * 2 / self.pace
        self.seeds, self.side = size // len(mirrors), size ** (1 / dimension)
        gauge = _wave(dimension, frequency * _RADII) * np.exp(-((_RADII * self.pace / (5 * self.side)) ** 2))
        self.tables = [(table, np.diff(table, append=table[-1])) for table in (profile, gauge)]

    def start(self, spread: float) -> Array:
        rng, dimension = np.random.default_rng(0), self.trial.dimension
        places = rng.normal(size=(self.seeds, dimension))
        lengths = rng.random((self.seeds, 1)) ** (1 / dimension) * spread * self.side / 2
        places *= lengths / np.linalg.norm(places, axis=1, keepdims=True)
        return np.column_stack([np.cos(places[:, 0] * 2 * self.frequency / self.pace), places]).ravel()

    def points(self, state: Array) -> Array:
        return np.asarray(self.images * state.reshape(self.seeds, -1)[:, 1:]).reshape(-1, self.trial.dimension)

    def height(self, state: Array) -> tuple[float, Array]:
        """The ratio of the two weighted sums, and its gradient."""
        checkpoint()
        points, own = self.points(state), state.reshape(self.seeds, -1)[:, 0]
        seeds, weights, squares = points[: self.seeds], np.tile(own, len(self.images)), (points**2).sum(1)
        distances = np.sqrt(np.maximum(squares[: self.seeds, None] + squares - 2 * seeds @ points.T, 1e-12))
        self.trial.work += 120 + distances.size / 60
        steps = np.minimum(distances / _STEP, len(_RADII) - 1)
        cells = steps.astype(np.intp)
        slopes = [differences[cells] for _, differences in self.tables]
        steps -= cells
        top, bottom = ((self.tables[i][0][cells] + steps * slopes[i]) @ weights for i in (0, 1))
        scale = max(own @ bottom, 1e-9)
        ratio = own @ top / scale
        pulls = (slopes[0] - ratio * slopes[1]) * weights / distances
        np.fill_diagonal(pulls, 0)
        moves = own[:, None] * (pulls.sum(1)[:, None] * seeds - pulls @ points) * self.images[0] / _STEP
        return ratio, np.column_stack([top - ratio * bottom, moves]).ravel() * 2 / scale

    def lowered(self, state: Array, evaluations: int) -> tuple[float, Array]:
        from scipy.optimize import minimize

        options = {"maxfun": evaluations, "ftol": 0, "gtol": 0}
        found = minimize(self.height, state, jac=True, method="L-BFGS-B", options=options)
        return found.fun, found.x


def descent(trial: Trial) -> Steps:
    sampler = Sampler(trial)
    flat = all(block.kind in ("interval", "ball") for block in trial.domain.blocks)
    if not flat or not 2 <= trial.dimension <= 12 or not trial.centres or (profile := _profile(sampler)) is None:
        return
    trial.work += 10_000
    if (frequency := _dip(profile, trial.dimension)) is None:
        return
    for size in _SIZES:
        yield None
        landscape = _Landscape(trial, profile, frequency, size)
        starts = [landscape.lowered(landscape.start(spread), _SHORT) for spread in _SPREADS]
        height, state = min(starts, key=lambda pair: pair[0])
        for _ in range(3):
            yield None
            before, (height, state) = height, landscape.lowered(state, _LONG)
            if height < 0:
                yield from_sets(
                    sampler, sampler.placed(sampler.anchors[0] + trial.reach * landscape.points(state))[None]
                )
            if height > before / 2:
                break
