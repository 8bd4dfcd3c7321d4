"""Failures in high dimension: a centre with shells of points, one or two on each axis.

If swapping axes does not change the kernel, three values give the mean entry between two shells however many axes
there are: on the same ray, on opposite rays, and across. So the dimension that fails is found without going there.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np

from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.language.tree import contains
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.search.refutation.elimination import whole_weights
from kernelalgebra.search.refutation.points import Point, grains, snap
from kernelalgebra.search.refutation.sampler import MARGIN, MAX_VALUES, Sampler, balance, floats
from kernelalgebra.search.refutation.shrinking import BY_HAND, shrunk
from kernelalgebra.search.refutation.trial import Steps, Trial

_MAX_POINTS, _MAX_COORDINATES = 700, 150_000
_RAY_COUNTS = sorted({round(1.07**power) for power in range(10, 90)})


def _ray_axes(trial: Trial) -> range:
    """Those of the widest block, less its ends where the formula or the domain singles them out."""
    spans = zip(trial.claim.domain.blocks, trial.domain.spans(), strict=True)
    _, (block, start, stop) = max(spans, key=lambda pair: pair[0].size or np.inf)
    axes = range(trial.dimension)[start:stop]
    if len(trial.domain.blocks) == 1 and contains(trial.instance.formula, "index", "slice"):
        return axes[1:-1]
    return axes[block.kind in ("sphere", "simplex") :]


def _tips(trial: Trial, base: Array, axes: range) -> Iterator[Array]:
    """Stacks of stars. A star is given by one point of each shell, on the first axis, and a centre is a shell too."""
    rng, radii = np.random.default_rng(0), trial.reach * 2 ** np.arange(-4, 3, 1 / 10)
    single = np.tile(base, (len(radii), 2, 1))
    single[:, 1, axes[0]] += radii
    yield single
    count = min(300, MAX_VALUES // (50 * trial.dimension))
    double = np.tile(base, (count, 4, 1))
    double[:, 2:, axes[0]] += rng.choice(radii[20:], (count, 1)) * rng.choice([1, 1, 0.8, 0.5], (count, 2))
    if others := [axis for axis in range(trial.dimension) if axis not in axes]:
        double[np.arange(count), 1::2, rng.choice(others, count)] += rng.choice(radii, (count, 1))
    yield double


class _Stars:
    """A stack of stars, with one ray on each axis or two."""

    def __init__(self, sampler: Sampler, tips: Array, axes: range, sides: int) -> None:
        self.sampler, self.axes, self.sides = sampler, axes, sides
        opposite = tips.copy()
        opposite[..., axes[0]] = 2 * tips[..., axes[1]] - tips[..., axes[0]]
        self.rays = [sampler.placed(ray[..., None, :])[..., 0, :] for ray in (tips, opposite)[:sides]]
        order = list(range(tips.shape[-1]))
        order[axes[0]], order[axes[1]] = axes[1], axes[0]
        own = sampler.gram(self.rays[0])
        self.along = own if sides == 1 else (own + sampler.gram(*self.rays)) / 2
        self.across = sampler.gram(self.rays[0], self.rays[0][..., order])
        self.factors = balance(own)[1]

    def _means(self, count: int, chosen: Array) -> Array:
        means = self.across[chosen] + (self.along[chosen] - self.across[chosen]) / count
        means = means * self.factors[chosen, :, None] * self.factors[chosen, None, :]
        self.sampler.trial.work += 40 + means.size / 4
        return np.asarray(np.where(abs(means).max((1, 2), keepdims=True) < 1e9, means, 0))

    def refutation(self, most: int) -> Counterexample | None:
        """With as few axes as will do, and at most that many."""
        failing = np.flatnonzero(np.linalg.eigvalsh(self._means(most, np.arange(len(self.along))))[:, 0] < -MARGIN)
        for count in [*(count for count in _RAY_COUNTS if count < most), most] if len(failing) else ():
            values, vectors = np.linalg.eigh(self._means(count, failing))
            best = values[:, 0].argmin()
            if values[best, 0] < -MARGIN:
                return self._built(failing[best], vectors[best, :, 0], min(count + count // 30, most))
        return None

    def _built(self, which: int, direction: Array, count: int) -> Counterexample | None:
        trial = self.sampler.trial
        grain = next(grains(trial.reach / 10_000))
        tips = [[snap(trial.domain, _rounded(tip), grain) for tip in ray[which]] for ray in self.rays]
        widths = [count] * (trial.claim.domain.dimension is None) + [len(self.axes)] * (count <= len(self.axes))
        for width in dict.fromkeys(widths):
            wider = Trial.of(trial.claim, trial.values, trial.dimension + width - len(self.axes))
            shells = [
                list(dict.fromkeys(_turned(tip, self.axes, axis, width) for axis in range(count) for tip in ends))
                for ends in zip(*tips, strict=True)
            ]
            trial.work += 30 * count * width
            if wider and (found := _weighted(Sampler(wider), shells, direction * self.factors[which])):
                return found
        return None


def _rounded(point: Array) -> list[float]:
    return [float(f"{value:.3g}") for value in point]


def _turned(tip: Point, axes: range, axis: int, width: int) -> Point:
    """The tip moved to another of `width` axes, which take the place of `axes`."""
    middle = [tip[axes[1]]] * width
    middle[axis] = tip[axes[0]]
    return (*tip[: axes.start], *middle, *tip[axes.stop :])


def _weighted(sampler: Sampler, shells: list[list[Point]], shares: Array) -> Counterexample | None:
    """Each shell's share is spread over its points. The last of each stands for the rest, as the first did before."""
    trial, sizes = sampler.trial, np.array(list(map(len, shells)))
    points = floats([point for shell in shells for point in shell])
    if not sampler.evaluator.admits(points).all():
        return None
    if len(points) <= 3 * BY_HAND:
        return shrunk(sampler, points)
    sums = np.add.reduceat(sampler.gram(points[sizes.cumsum() - 1], points), sizes.cumsum() - sizes, 1) * sizes[:, None]
    if not np.allclose(sums, sums.T):
        return None

    def works(weights: list[int]) -> bool:
        terms = sums * np.outer(np.array(weights, float), np.array(weights, float))
        return bool(terms.sum() < -MARGIN / 10 * abs(terms).sum())

    direction = (shares / sizes).tolist()
    total: Counter[Point] = Counter()
    for shell, weight in zip(shells, works(direction) and whole_weights(direction, works) or [], strict=False):
        total.update(dict.fromkeys(shell, weight))
    return trial.weighted(total)


def stars(trial: Trial) -> Steps:
    sampler, axes = Sampler(trial), _ray_axes(trial)
    stretches = trial.claim.domain.dimension is None and "dim" not in trial.claim.formula.names
    bases = [point for point in trial.centres[:2] if len({point[axis] for axis in axes}) == 1] if len(axes) > 1 else []
    for base in bases:
        for tips, sides in product(_tips(trial, floats([base])[0], axes), (2, 1)):
            rays = sides * tips.shape[1] // 2
            most = min(_MAX_POINTS // rays, int((_MAX_COORDINATES / rays) ** 0.5))
            yield _Stars(sampler, tips, axes, sides).refutation(most if stretches else min(most, len(axes)))
