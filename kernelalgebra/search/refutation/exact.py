"""From exact points to a counterexample with as few of them as possible, and small whole weights."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, Scalar, enclose
from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.search.refutation import elimination
from kernelalgebra.search.refutation.elimination import Matrix, Number
from kernelalgebra.search.refutation.points import Point
from kernelalgebra.search.refutation.trial import Trial


class Accuracy(NamedTuple):
    """A least eigenvalue counts when it is below -margin, with the diagonal scaled to 1."""

    bits: int
    margin: float


ROUGH = Accuracy(64, 1e-11)
# A smaller defect could not be told from rounding by someone who recomputes it with 120 digits.
FINE = Accuracy(512, 1e-100)
_MAX_PRUNED = 30


def _number(value: Scalar, accuracy: Accuracy) -> Number | None:
    if isinstance(value, Gap):
        return None
    ball = enclose(value)
    if not abs(ball) < 1e100:
        return None
    middle = ball * 0 if ball.contains(0) else ball.mid()
    return float(middle) if accuracy is ROUGH else middle


def usable(values: Sequence[Sequence[Scalar]], accuracy: Accuracy) -> tuple[list[int], list[list[Number]]]:
    """The places of a lower triangle among which every entry is a number of moderate size, and those entries."""
    places: list[int] = []
    rows = []
    for i, row in enumerate(values):
        numbers = [_number(row[j], accuracy) for j in (*places, i)]
        if all(number is not None for number in numbers):
            places.append(i)
            rows.append(numbers)
    return places, rows


def is_indefinite(trial: Trial, points: Sequence[Point], accuracy: Accuracy) -> bool:
    with precision(accuracy.bits):
        places, rows = usable(trial.lower_triangle(points), accuracy)
        lower = elimination.balanced(rows)[0] if rows else []
        return elimination.negative_direction(lower, range(len(places)), accuracy.margin) is not None


def indefinite_among(
    trial: Trial, points: Sequence[Point], accuracy: Accuracy, values: Sequence[Sequence[Scalar]] = ()
) -> Counterexample | None:
    """The earlier points are preferred. `values` is their lower triangle, if that is at hand."""
    with precision(accuracy.bits):
        places, rows = usable(values or trial.lower_triangle(points), accuracy)
        if not rows:
            return None
        lower, factors = elimination.balanced(rows)
        trial.work += len(rows) ** 3 / (100 if accuracy is ROUGH else 15) + 2 * len(rows) ** 2
        first = elimination.negative_direction(lower, range(len(rows)), accuracy.margin)
        if first is None:
            return None
        kept = _few(lower, len(first), accuracy.margin)
        clearest = elimination.clearest_direction(lower, kept, accuracy.margin) if len(kept) <= _MAX_PRUNED else first
        direction = [weight * factors[place] for weight, place in zip(clearest or first, kept, strict=False)]

        def works(weights: list[int]) -> bool:
            terms = [
                (1 if i == j else 2) * weights[a] * weights[b] * rows[i][j]
                for a, i in enumerate(kept[: len(weights)])
                for b, j in enumerate(kept[: a + 1])
            ]
            return bool(sum(terms) < -sum(map(abs, terms)) * accuracy.margin / 1000)

        weights = elimination.whole_weights(direction, works) or []
    if accuracy is ROUGH and len(kept) <= 8 and max(map(abs, weights), default=0) > 1000:
        # The defect is near the margin, which may have hidden a smaller set.
        return indefinite_among(trial, [points[places[place]] for place in kept], FINE)
    return trial.weighted({points[places[place]]: weight for place, weight in zip(kept, weights, strict=False)})


def _few(lower: Matrix, count: int, margin: float) -> list[int]:
    """A small set of places that is indefinite, given that the first `count` are."""
    if count > _MAX_PRUNED:
        return list(range(count))
    kept = elimination.fewest_places(lower, range(count), margin)
    for size in range(1, min(len(kept), 4)):
        for places in combinations(range(min(len(lower), 24 // size + 2)), size):
            # A shorter one is worth having only if its defect is plain to see.
            if elimination.negative_direction(lower, places, 1e-3):
                return list(places)
    return kept
