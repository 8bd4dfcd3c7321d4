"""Lattices, cubes, cross-polytopes and simplices, guided by the spectrum.

A kernel that no swap or reflection of coordinates changes has a negative direction, if its spectrum dips below zero,
that is constant on each orbit of those symmetries. So the Gram matrix of hundreds of points folds into one with a
row for each orbit, and the spacing that tunes the lattice to the dip can be found by trying them all.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from kernelalgebra.numeric.arrays import Array
from kernelalgebra.search.refutation.sampler import MARGIN, MAX_VALUES, Sampler
from kernelalgebra.search.refutation.shrinking import shrunk
from kernelalgebra.search.refutation.trial import Steps, Trial

Orbit = tuple[int, ...]  # its nonzero coordinates, falling
_SIZES = (40, 130, 220, 380, 700)
_SCALES, _NEARBY = 2 ** np.arange(-4, 3, 1 / 6), 2 ** np.linspace(-0.14, 0.14, 8)
_FAMILIES: dict[str, Callable[[Orbit, int], bool]] = {
    "cubic": lambda orbit, _: True,
    "face-centred": lambda orbit, _: sum(orbit) % 2 == 0,
    "round a hole": lambda orbit, _: sum(orbit) % 2 == 1,
    "body-centred": lambda orbit, axes: sum(value % 2 for value in orbit) in (0, axes),
    "alternating": lambda orbit, axes: sum(value % 2 for value in orbit) == axes,
}


class Design(NamedTuple):
    """The points of each orbit are adjacent, from its start. The weights on an orbit are a multiple of its signs."""

    points: Array
    starts: Array
    signs: Array
    gap: float  # from the first point to its nearest neighbour


def _orbits(square: int, axes: int, top: int) -> Iterator[Orbit]:
    if square == 0:
        yield ()
    for first in range(min(top, math.isqrt(square)), 0, -1):
        if first * first * axes < square:
            break
        yield from ((first, *rest) for rest in _orbits(square - first * first, axes - 1, first))


def _members(orbit: Orbit, axes: int) -> list[list[int]]:
    rows = [[0] * axes]
    for value, times in Counter(orbit).items():
        rows = [
            [dict(zip(places, values, strict=True)).get(place, old) for place, old in enumerate(row)]
            for row in rows
            for places in combinations([place for place, old in enumerate(row) if not old], times)
            for values in product((value, -value), repeat=times)
        ]
    return rows


def _design(orbits: list[list[list[int]]], signed: bool = False) -> Design:
    points = np.array([row for orbit in orbits for row in orbit], float)
    starts = np.cumsum([0, *map(len, orbits[:-1])])
    gap = float(np.linalg.norm(points[1:] - points[0], axis=1).min())
    return Design(points, starts, np.sign(points).prod(1) if signed else np.ones(len(points)), gap)


@lru_cache(maxsize=256)
def _ball(family: str, axes: int, size: int) -> Design | None:
    """The orbits of a lattice nearest to the centre, up to that many points."""
    found: list[list[list[int]]] = []
    squares = (k * k for k in range(size)) if axes == 1 else range(2 * size if axes < 10 else 9)
    for orbit in (orbit for square in squares for orbit in _orbits(square, axes, square)):
        if _FAMILIES[family](orbit, axes):
            members = 2 ** len(orbit) * math.perm(axes, len(orbit))
            size -= members // math.prod(map(math.factorial, Counter(orbit).values()))
            if size < 0:
                break
            found.append(_members(orbit, axes))
    return _design(found, family == "alternating") if sum(map(len, found)) > 2 else None


def _designs(axes: int, size: int) -> Iterator[Design | None]:
    if axes > _SIZES[-1] / 2:
        return
    size = max(size, 2 * axes + 1)
    if axes > 1:
        yield _design([[[1] * axes], (axes * np.eye(axes, dtype=int)).tolist(), [[0] * axes]])
    for family in list(_FAMILIES)[: 1 if axes == 1 else None]:
        yield _ball(family, axes, size)


def _folded(sampler: Sampler, design: Design, sets: Array) -> Array:
    counts = np.diff(design.starts, append=len(design.points))
    sums = np.add.reduceat(sampler.gram(sets[:, design.starts], sets) * design.signs, design.starts, -1)
    folded: Array = sums * np.sqrt(counts[:, None] / counts)
    sizes = abs(sampler.gram(sets[:, design.starts, None])[..., 0]) ** -0.5
    folded = np.nan_to_num(folded * sizes * sizes.swapaxes(-1, -2), posinf=0, neginf=0)
    return np.asarray(folded.clip(-1e9, 1e9))


def _sphere_axes(trial: Trial) -> list[range]:
    return [range(trial.dimension)[start:stop] for block, start, stop in trial.domain.spans() if block.kind == "sphere"]


def _axis_choices(trial: Trial) -> Iterator[range]:
    """On a sphere, a design lies in the tangent plane or, with one more axis, all round."""
    for group in trial.axis_groups:
        most = len(group) - (group in _sphere_axes(trial))
        fewer = [count for count in (64, 8, 5, 3, 2) if trial.claim.domain.dimension and count < most]
        yield from (group[-count:] for count in (most, len(group), *fewer))


def _scan(sampler: Sampler, design: Design, axes: range, scales: Array) -> tuple[Array, Array]:
    """The point set at each scale, and its least folded eigenvalue."""
    # Round steps keep the exact points a lattice, whose few distances are quick to confirm.
    scales = np.array([float(f"{scale / design.gap:.3g}") for scale in scales])
    sets = np.tile(sampler.anchors[0], (len(scales), len(design.points), 1))
    offsets = scales[:, None, None] * design.points * (sampler.units[axes] / sampler.units[axes[0]])
    sets[..., axes] = offsets + (0 if axes in _sphere_axes(sampler.trial) else sets[..., axes])
    sets = sampler.placed(sets)
    pieces = math.ceil(sets.size * len(design.starts) / MAX_VALUES)
    folded = np.concatenate([_folded(sampler, design, part) for part in np.array_split(sets, min(pieces, len(sets)))])
    sampler.trial.work += folded.size * (0.06 + folded.shape[-1] / 8000) + sets.size / 30
    symmetric = abs(folded - folded.swapaxes(-1, -2)).max((-1, -2)) < 1e-5
    return sets, np.where(symmetric, np.linalg.eigvalsh(folded)[:, 0], np.inf)


def lattices(trial: Trial) -> Steps:
    sampler, seen = Sampler(trial), set()
    choices = list(dict.fromkeys(_axis_choices(trial)))
    fitting = set(choices)
    for size, axes in product(_SIZES, choices):
        if axes not in fitting:
            continue
        for design in filter(None, _designs(len(axes), size)):
            if (key := (axes, design.points.tobytes())) in seen or design.points.size > MAX_VALUES / 6:
                continue
            seen.add(key)
            scales = np.ones(1) if axes in _sphere_axes(trial) else sampler.units[axes[0]] * _SCALES
            sets, least = _scan(sampler, design, axes, scales)
            if len(design.points) > _SIZES[0] and np.isinf(least).all():  # The kernel lacks the symmetries.
                fitting.discard(axes)
            # A narrow dip may lie between two scales.
            dips = [i for i in range(1, len(least) - 1) if least[i] < min(least[i - 1], least[i + 1]) < np.inf]
            if dips and least.min() > -MARGIN:
                best = sorted(dips, key=lambda i: least[i] / abs(least[i - 1] + least[i + 1]))[:2]
                sets, least = _scan(sampler, design, axes, np.outer(scales[best], _NEARBY).ravel())
            points = sets[least.argmin()]
            promising = least.min() < -MARGIN and sampler.least(sampler.gram(points)) < -MARGIN
            yield shrunk(sampler, points) if promising else None
