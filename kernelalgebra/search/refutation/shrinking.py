"""From a set of float points that looks indefinite to a confirmed counterexample with few and round ones."""

from __future__ import annotations

from fractions import Fraction
from itertools import islice

import numpy as np

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.search.refutation.elimination import whole_weights
from kernelalgebra.search.refutation.exact import ROUGH, indefinite_among, is_indefinite
from kernelalgebra.search.refutation.points import Point, grains, size_of, snap
from kernelalgebra.search.refutation.sampler import MARGIN, Sampler, balance, floats
from kernelalgebra.search.refutation.small import examine
from kernelalgebra.search.refutation.trial import Trial

BY_HAND = 8


def _spectrum(sampler: Sampler, matrix: Array) -> tuple[Array, Array]:
    checkpoint()
    sampler.trial.work += 30 + matrix.size * (0.1 + len(matrix) / 4000)
    return np.linalg.eigh(matrix)


def _pruned(sampler: Sampler, points: Array) -> Array:
    """Drop the points whose loss raises the least eigenvalue least, many at a time at first."""
    matrix, kept = balance(sampler.gram(points))[0], np.arange(len(points))
    values, vectors = _spectrum(sampler, matrix)
    # Some of the defect is kept in hand, for the rounding of the points.
    floor, batch = min(max(values[0] / 30, -1e-3), -MARGIN), len(points) // 2
    while batch > len(kept) // 30:
        losses = vectors[:, 0] ** 2 / (vectors[:, 1:] ** 2 @ (1 / (values[1:] - values[0] + MARGIN)) + MARGIN)
        rest = kept[np.sort(np.argsort(losses, kind="stable")[batch:])]
        smaller = matrix[np.ix_(rest, rest)]
        if _dips_below(smaller, floor):
            kept, batch = rest, min(batch, len(rest) // 2)
            values, vectors = _spectrum(sampler, smaller)
        else:
            batch //= 2
    return np.asarray(points[kept])


def _dips_below(matrix: Array, floor: float) -> bool:
    try:
        np.linalg.cholesky(matrix - floor * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        return True
    return False


def _looks_indefinite(sampler: Sampler, points: Array) -> bool:
    return _dips_below(balance(sampler.gram(points))[0], -MARGIN)


def _flattened(sampler: Sampler, points: Array) -> tuple[Sampler, Array]:
    """In a lower dimension, without the coordinates in which the points hardly differ."""
    widths = np.ptp(points, axis=0)
    trial, flat = sampler.trial, points[:, widths > widths.max() / 20]
    lower = Trial.of(trial.claim, trial.values, flat.shape[1]) if flat.shape[1] < trial.dimension else None
    if lower and (other := Sampler(lower)).evaluator.admits(flat).all() and _looks_indefinite(other, flat):
        return other, flat
    return sampler, points


def _rounded(sampler: Sampler, points: Array) -> list[Point]:
    """On the coarsest grid that keeps a defect."""
    trial = sampler.trial
    for grain in grains(float(abs(points).max()) or 1):
        near = np.round(points / float(grain)) * float(grain)
        # Points that merge are a poor sign, and on a large set each look is costly.
        if len(points) > 3 * BY_HAND and len(np.unique(near, axis=0)) < len(points):
            continue
        if _looks_indefinite(sampler, sampler.placed(near)):
            trial.work += 10 * points.size
            exact = trial.admitted([snap(trial.domain, point, grain) for point in points.tolist()])
            if exact and _looks_indefinite(sampler, floats(exact)):
                return exact
    return []


def _length(point: Point) -> int:
    return sum(len(str(value)) for value in point)


def _simplified(trial: Trial, points: list[Point]) -> list[Point]:
    """Move the set to the origin, and then one point at a time to a rounder place, while the defect stays."""
    if all(isinstance(value, Fraction) for point in points for value in point):
        lowest = [min(map(size_of, column)) for column in zip(*points, strict=True)]
        corner = [next(p[i] for p in points if size_of(p[i]) == low) for i, low in enumerate(lowest)]
        moved = [tuple(a - b for a, b in zip(point, corner, strict=True)) for point in points]
        if all(map(trial.admits, moved)) and is_indefinite(trial, moved, ROUGH):
            points = min(points, moved, key=lambda option: sum(map(_length, option)))
    for place, point in enumerate(list(points)):
        sizes = list(map(size_of, point))
        options = [snap(trial.domain, sizes, grain) for grain in islice(grains(max(map(abs, sizes)) or 1), 6)]
        for option in trial.admitted([option for option in options if _length(option) < _length(point)]):
            changed = [*points[:place], option, *points[place + 1 :]]
            if option not in points and is_indefinite(trial, changed, ROUGH):
                points = changed
                break
    return sorted(points, key=_length)


def shrunk(sampler: Sampler, points: Array) -> Counterexample | None:
    points = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
    sampler, points = _flattened(sampler, _pruned(sampler, points))
    trial, exact = sampler.trial, _rounded(sampler, points)
    if len(exact) <= BY_HAND and not (exact and is_indefinite(trial, exact, ROUGH)):
        return None
    if len(exact) <= 3 * BY_HAND:
        return indefinite_among(trial, _simplified(trial, exact) if len(exact) <= BY_HAND else exact, ROUGH)
    matrix, factors = balance(sampler.gram(floats(exact)))

    def works(weights: list[int]) -> bool:
        scaled = np.array(weights, float) / factors
        return bool(scaled @ matrix @ scaled < -MARGIN / 4 * (scaled @ scaled))

    weights = whole_weights((_spectrum(sampler, matrix)[1][:, 0] * factors).tolist(), works) or []
    return trial.weighted(dict(zip(exact, weights, strict=False)))


def oddity(sampler: Sampler, sets: Array, matrices: Array) -> Counterexample | None:
    """From the pair of points, if any, at which a stack of Gram matrices is undefined or furthest from symmetric."""
    mirrored = matrices.swapaxes(-1, -2)
    gaps = np.where(np.isnan(matrices), 2, np.nan_to_num(abs(matrices - mirrored) / (abs(matrices) + abs(mirrored))))
    if not gaps.max() > MARGIN:
        return None
    which, row, column = np.unravel_index(gaps.argmax(), gaps.shape)
    trial, pair = sampler.trial, sets[which, [row, column]]
    for grain in islice(grains(float(abs(pair).max()) or 1), 0, 15, 3):
        if found := examine(trial, trial.admitted([snap(trial.domain, point, grain) for point in pair.tolist()])):
            return found
    return None


def from_sets(sampler: Sampler, sets: Array) -> Counterexample | None:
    """From a stack of point sets in the domain."""
    matrices = sampler.gram(sets)
    least = sampler.least(matrices)
    found = shrunk(sampler, sets[least.argmin()]) if least.min() < -MARGIN else None
    return found or oddity(sampler, sets, matrices)
