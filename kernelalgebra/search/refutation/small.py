"""Small sets of simple points, evaluated exactly: undefined values, asymmetry and plain indefiniteness."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement, islice, product

from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, Scalar, enclose, fraction
from kernelalgebra.checker.entries import inward
from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.search.refutation.exact import FINE, ROUGH, Accuracy, indefinite_among
from kernelalgebra.search.refutation.points import Point, coordinate
from kernelalgebra.search.refutation.trial import Steps, Trial, reals

_PROVED = (Gap.NOT_REAL, Gap.POLE)
_POWERS = (0, 1, -1, 2, -2, 3, -3, 4, -4, -5, -6)


def _differ(left: Scalar, right: Scalar) -> bool:
    return not isinstance(left, Gap) and not isinstance(right, Gap) and not enclose(left).overlaps(enclose(right))


def examine(trial: Trial, points: Sequence[Point], accuracy: Accuracy = ROUGH) -> Counterexample | None:
    with precision(accuracy.bits):
        entries = trial.entries(points)
        trial.work += len(points) ** 2 * 4 * trial.cost
        lower: list[list[Scalar]] = []
        for i, point in enumerate(points):
            lower.append([entries(i, j) for j in range(i + 1)])
            for j in reversed(range(i + 1)):
                below, above = lower[i][j], entries(j, i)
                pair = [points[j], point] if i != j else [point]
                if above in _PROVED or below in _PROVED:
                    found = _undefined(trial, pair if above in _PROVED else pair[::-1])
                else:
                    found = trial.witness("asymmetric", pair) if _differ(below, above) else None
                if found:
                    return found
    return indefinite_among(trial, points, accuracy, lower)


def _undefined(trial: Trial, points: Sequence[Point]) -> Counterexample | None:
    """Unless a parameter value merely divides by zero, which leaves no value anywhere."""
    values = [value for row in trial.lower_triangle(trial.simple_points(4)) for value in row] if trial.values else []
    if values and all(value in (Gap.POLE, Gap.UNRESOLVED) for value in values):
        return None
    return trial.witness("undefined", points)


def _without_limit(trial: Trial, first: Point, last: Point) -> Counterexample | None:
    """0/0 that has no limit. x and y come in from the same side, so that a mere jump between sides is let off."""
    for side in (1, -1):
        with precision(ROUGH.bits):
            u, v = (tuple(map(fraction, inward(reals(point), side))) for point in (first, last))
        askew = tuple((3 + place % 3) * step for place, step in enumerate(v))
        trial.work += 100 * trial.cost
        paths = [(u, tuple(2 * step for step in v)), (u, askew)]
        if found := trial.witness("undefined", list(dict.fromkeys((first, last))), paths=paths):
            return found
    return None


def first_look(trial: Trial, count: int) -> Counterexample | None:
    """A lone 0/0, as at the origin, is kept out of the matrix, and is asked instead whether it has a limit."""
    points = trial.simple_points(count)
    regular = [point for point in points if not trial.is_singular(point, point)]
    lone = [point for point in points if point not in regular] if regular else []
    return examine(trial, regular or points) or (_without_limit(trial, lone[0], lone[0]) if lone else None)


def _ladders(trial: Trial) -> Iterator[list[Point]]:
    """Geometric progressions away from each end of an interval. They are the lattices of a kernel that scales."""
    block = trial.domain.blocks[0]
    if block.kind != "interval" or len(trial.domain.blocks) > 1:
        return
    edges = [(coordinate(end), side) for end, side in ((block.low, 1), (block.high, -1)) if end is not None]
    for ratio, (edge, side) in product((Fraction(10), Fraction(1000)), edges or [(Fraction(0), 1)]):
        yield trial.admitted([(edge + side * ratio**power,) * trial.dimension for power in _POWERS])


def small_sets(trial: Trial) -> Steps:
    yield first_look(trial, 8 if trial.dimension == 1 else 10)
    simple, marked = trial.simple_points(20), trial.marked_points
    yield examine(trial, simple, FINE)
    for start in range(0, len(marked), 8):
        yield examine(trial, list(dict.fromkeys(simple[:3] + marked[start : start + 8])))
    for ladder in _ladders(trial) if trial.dimension <= max(2, trial.claim.least_dimension) else ():
        yield examine(trial, ladder, FINE)
    pairs = [*combinations_with_replacement(simple[:8], 2), *zip(marked, marked, strict=True)]
    for pair in islice((pair for pair in pairs if trial.is_singular(*pair)), 6):
        yield _without_limit(trial, *pair)
