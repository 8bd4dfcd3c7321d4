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
_DIMENSIONS = range(2, 13)
_SIZES = (96, 320, 560)
_SPREADS = (3, 3.8, 2.3, 1.7)  # the radius of a start, in radians of the dip's wave for each point along an axis
_SHORT, _LONG = 40, 200  # evaluations


def _embedded(sampler: Sampler, axes: range, offsets: Array) -> Array:
    points = np.tile(sampler.anchors[0], (len(offsets), 1))
    points[:, axes] += offsets * sampler.units[axes]
    return points


def _profile(sampler: Sampler, axes: range) -> Array | None:
    """The correlation at each of the radii, if along those axes it seems to depend on distance alone."""
    values = sampler.gram(sampler.anchors[:1], _embedded(sampler, axes, _RADII[:, None] * np.eye(1, len(axes))))[0]
    probes = np.random.default_rng(0).normal(size=(8, len(axes))) / math.sqrt(2 * len(axes))
    expected = np.interp(np.linalg.norm(probes[:, None] - probes, axis=-1), _RADII, values)
    radial = abs(sampler.gram(_embedded(sampler, axes, probes)) - expected).max() < values[0] / 100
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

    def __init__(self, trial: Trial, dimension: int, profile: Array, frequency: float, size: int) -> None:
        self.trial, self.dimension = trial, dimension
        self.frequency, self.pace = frequency, max(frequency, 2)
        mirrors = np.array(list(product((1, -1), repeat=min(dimension, 3))))
        self.images = mirrors[:, None, np.arange(dimension) % mirrors.shape[1]] * 2 / self.pace
        self.seeds, self.side = size // len(mirrors), size ** (1 / dimension)
        gauge = _wave(dimension, frequency * _RADII) * np.exp(-((_RADII * self.pace / (5 * self.side)) ** 2))
        self.tables = [(table, np.diff(table, append=table[-1])) for table in (profile, gauge)]

    def start(self, spread: float) -> Array:
        rng, dimension = np.random.default_rng(0), self.dimension
        places = rng.normal(size=(self.seeds, dimension))
        lengths = rng.random((self.seeds, 1)) ** (1 / dimension) * spread * self.side / 2
        places *= lengths / np.linalg.norm(places, axis=1, keepdims=True)
        return np.column_stack([np.cos(places[:, 0] * 2 * self.frequency / self.pace), places]).ravel()

    def points(self, state: Array) -> Array:
        return np.asarray(self.images * state.reshape(self.seeds, -1)[:, 1:]).reshape(-1, self.dimension)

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


def _descend(sampler: Sampler, axes: range, profile: Array, frequency: float) -> Steps:
    for size in _SIZES:
        yield None
        landscape = _Landscape(sampler.trial, len(axes), profile, frequency, size)
        starts = [landscape.lowered(landscape.start(spread), _SHORT) for spread in _SPREADS]
        height, state = min(starts, key=lambda pair: pair[0])
        for _ in range(3):
            yield None
            before, (height, state) = height, landscape.lowered(state, _LONG)
            if height < 0:
                points = _embedded(sampler, axes, landscape.points(state))
                yield from_sets(sampler, sampler.placed(points)[None])
            if height > before / 2:
                break


def descent(trial: Trial) -> Steps:
    sampler = Sampler(trial)
    for axes in trial.axis_groups:
        if len(axes) in _DIMENSIONS and (profile := _profile(sampler, axes)) is not None:
            trial.work += 8000
            if (frequency := _dip(profile, len(axes))) is not None:
                yield from _descend(sampler, axes, profile, frequency)
