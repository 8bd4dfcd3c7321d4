"""Defects far below double precision: the Gram matrices of tight clusters, at high precision."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations_with_replacement, count, islice, product
from typing import NamedTuple

from kernelalgebra.algebra.budget import OutOfTime
from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.search.refutation.exact import FINE, ROUGH, Accuracy, indefinite_among, is_indefinite
from kernelalgebra.search.refutation.points import Point, size_of, snap
from kernelalgebra.search.refutation.trial import Steps, Trial


class _Round(NamedTuple):
    size: int
    parts: tuple[int, ...]  # into how many steps to cut the kernel's own unit of length
    centres: int


_PLAN = [_Round(6, (10, 1000), 3), _Round(15, (10, 100), 3), _Round(28, (4, 20), 1), _Round(6, (10**6,), 15)]
_PLAN += [_Round(45, (20,), 1), _Round(105, (20,), 1), _Round(28, (4, 20), 3), _Round(45, (2, 20), 2)]
_PLAN += [_Round(105, (2, 8), 1), _Round(190, (40, 10, 4), 1)]
_DISCRETE_PLAN = [_Round(16, (1,), 3), _Round(40, (1,), 2), _Round(90, (1,), 1)]
# Nothing else can see the defects of a smooth kernel that has come so far, so its large clusters count for less.
_SMOOTH_DISCOUNT = 0.3


def _offsets(axes: int) -> Iterator[list[int]]:
    """Whole vectors by rising degree. Those up to a degree carry every finite difference of that order."""
    for degree in count():
        for chosen in combinations_with_replacement(range(axes), degree):
            yield [(steps + 1) // 2 * (1 if steps % 2 else -1) for steps in map(chosen.count, range(axes))]


def _cluster(trial: Trial, centre: Point, step: Fraction, size: int, axes: int = 6) -> list[Point]:
    middle, moving, simplices = list(map(size_of, centre)), list(range(trial.dimension)), []
    for block, start, stop in trial.domain.spans():
        if block.kind in ("sphere", "simplex"):  # The largest coordinate follows the others.
            follower = max(range(trial.dimension)[start:stop], key=lambda place: abs(middle[place]))
            moving.remove(follower)
            simplices += [(follower, slice(start, stop))] * (block.kind == "simplex")
    moving = moving if len(moving) <= axes else moving[: axes // 2] + moving[axes // 2 - axes :]
    curved = any(block.kind == "sphere" for block in trial.domain.blocks)
    found: dict[Point, None] = {}
    for offset in islice(_offsets(len(moving)), 8 * size) if moving else ():
        moved = dict(zip(moving, offset, strict=True))
        near = [value + float(step) * moved.get(place, 0) for place, value in enumerate(middle)]
        for follower, span in simplices:
            near[follower] += 1 - sum(near[span])
        point = snap(trial.domain, near, step / 2 if curved else step)
        if point not in found and trial.admits(point):
            found[point] = None
        if len(found) == size:
            break
    trial.work += 30 * size * trial.dimension
    return list(found)


def clusters(trial: Trial) -> Steps:
    """A smooth kernel is valid only if its Taylor coefficients form a valid matrix, and a cluster tests just that."""
    discrete, seen = all(block.kind in ("integers", "finite") for block in trial.domain.blocks), set()
    for size, fineness, wanted in _DISCRETE_PLAN if discrete else _PLAN:
        if size > 100 and not _is_smooth(trial):
            continue
        centres = trial.centres[:3] + (trial.marked_points if wanted > 3 else [])
        # On a line or in a plane, the same number of points reaches a higher order.
        flat = [1, 2][size > 50 :] if trial.claim.domain.dimension and size > 6 else []
        for centre, parts, axes in product(centres[:wanted], fineness, [*flat, 6]):
            points = _cluster(trial, centre, (1 if discrete else _unit(trial)) * Fraction(1, parts), size, axes)
            if tuple(points) not in seen:
                seen.add(tuple(points))
                before, found = trial.work, indefinite_among(trial, points, FINE)
                trial.work = before + (trial.work - before) * (_SMOOTH_DISCOUNT if size > 100 else 1)
                yield found


def _is_smooth(trial: Trial) -> bool:
    """Whether a cluster's eigenvalues fall fast. If not, a larger cluster sees nothing that a small one missed."""
    points = _cluster(trial, trial.centres[0], _unit(trial) / 1000, 8, 1)
    return is_indefinite(trial, points, Accuracy(FINE.bits, -1e-25))


def _unit(trial: Trial) -> Fraction:
    return Fraction(10) ** math.floor(math.log10(2.4 * trial.reach))


def among_close_points(trial: Trial) -> Iterator[Counterexample]:
    for parts, centre in product((2, 10), trial.centres[:2]):
        if found := indefinite_among(trial, _cluster(trial, centre, _unit(trial) / parts, 10), ROUGH):
            yield found


def smaller(trial: Trial, found: Counterexample) -> Counterexample:
    """A counterexample that is too long to redo by hand often has a short one among closer points."""
    worthwhile = 4 < len(found.points) <= 40 and trial.dimension <= 6
    with suppress(OutOfTime):
        for other in among_close_points(trial) if worthwhile else ():
            found = min(found, other, key=lambda witness: len(witness.points))
            if len(found.points) <= 4:
                break
    return found
