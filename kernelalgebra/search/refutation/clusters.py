"""Defects far below double precision: tight clusters, and rings of evenly spaced points."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, count, islice

from kernelalgebra.language.tree import contains
from kernelalgebra.search.refutation.exact import FINE, indefinite_among
from kernelalgebra.search.refutation.points import Point, ends, grains, size_of, snap
from kernelalgebra.search.refutation.small import marked_points
from kernelalgebra.search.refutation.trial import Steps, Trial


def _offsets(axes: int) -> Iterator[list[int]]:
    """Whole vectors by rising degree. Those up to a degree carry every finite difference of that order."""
    for degree in count():
        for chosen in combinations_with_replacement(range(axes), degree):
            yield [(steps + 1) // 2 * (1 if steps % 2 else -1) for steps in map(chosen.count, range(axes))]


def _cluster(trial: Trial, centre: Point, step: Fraction, size: int) -> list[Point]:
    middle, moving = list(map(size_of, centre)), list(range(trial.dimension))
    for block, start, stop in trial.domain.spans():
        if block.kind in ("sphere", "simplex"):  # The largest coordinate follows the others.
            moving.remove(max(range(trial.dimension)[start:stop], key=lambda place: abs(middle[place])))
    moving = moving if len(moving) <= 6 else moving[:4] + moving[-1:]
    curved = any(block.kind == "sphere" for block in trial.domain.blocks)
    found: dict[Point, None] = {}
    for offset in islice(_offsets(len(moving)), 8 * size) if moving else ():
        moved = dict(zip(moving, offset, strict=True))
        near = [value + float(step) * moved.get(place, 0) for place, value in enumerate(middle)]
        point = snap(trial.domain, near, step / 2 if curved else step)
        if point not in found and trial.admits(point):
            found[point] = None
        if len(found) == size:
            break
    trial.work += 30 * size * trial.dimension
    return list(found)


def clusters(trial: Trial) -> Steps:
    """A smooth kernel is valid only if its Taylor coefficients form a valid matrix, and a cluster tests just that."""
    centres = trial.simple_points(3)
    if all(block.kind in ("integers", "finite") for block in trial.domain.blocks):
        plan = [(size, [1]) for size in (16, 40, 80)]
    else:
        plan = [(6, [10, 1000]), (15, [10, 100]), (28, [4, 20]), (6, [10**6]), (45, [2, 10]), (84, [2, 10])]
    for turn, (size, fineness) in enumerate(plan):
        if turn == 3:
            centres += marked_points(trial)[:12]
        for centre in centres[: len(centres) if size < 20 else 2]:
            for parts in fineness:
                yield indefinite_among(trial, _cluster(trial, centre, Fraction(1, parts), size), FINE)


def _ring_lengths(trial: Trial) -> list[float]:
    low, high = ends(trial.domain.blocks[-1])
    if math.isfinite(high - low):
        return [high - low]
    sizes = [abs(size_of(value)) for value in trial.constants[:4]]
    turning = contains(trial.instance.formula, "sin", "cos")
    return [2 * math.pi, *sizes, 1] if turning else sizes if contains(trial.instance.formula, "floor") else []


def rings(trial: Trial) -> Steps:
    """Round a great circle, or along a period. A narrow bump of the distance fails only at the opposite point."""
    block, base = trial.domain.blocks[-1], [list(map(size_of, point)) for point in trial.simple_points(1)]
    sphere = next((start for part, start, _ in trial.domain.spans() if part.kind == "sphere"), None)
    lengths = [2 * math.pi] if sphere is not None else _ring_lengths(trial) if block.kind == "interval" else []
    for size in (8, 16, 32, 48, 64, 100, 140, 200, 280) if base else ():
        for length in filter(None, lengths):
            start, step = ends(block)[0] if math.isfinite(ends(block)[0]) else 0, length / size
            ring = [list(base[0]) for _ in range(size)]
            for place, point in enumerate(ring):
                if sphere is None:
                    point[-1] = start + place * step
                else:
                    point[sphere], point[sphere + 1] = math.cos(place * step), math.sin(place * step)
            grain = next(grains(step / 200))
            yield indefinite_among(trial, trial.admitted([snap(trial.domain, point, grain) for point in ring]), FINE)
