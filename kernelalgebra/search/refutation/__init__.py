"""The search for counterexamples. It is deterministic, and returns only what the checker has confirmed."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count, islice
from typing import Any

from kernelalgebra.algebra.budget import OutOfTime, checkpoint
from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import subterms
from kernelalgebra.search.refutation.clusters import clusters, smaller
from kernelalgebra.search.refutation.points import size_of
from kernelalgebra.search.refutation.small import first_look, small_sets
from kernelalgebra.search.refutation.trial import Steps, Trial, constants_in
from kernelalgebra.search.refutation.twins import twins
from kernelalgebra.search.refutation.values import Chooser

# In the estimated microseconds of `Trial.work`.
_QUICK_WORK, _TOTAL_WORK = 14_000, 16_000_000
_MAX_TRIALS = 120


def _floating(strategy: str, trial: Trial) -> Steps:
    from kernelalgebra.search.refutation.floating import steps  # NumPy is slow to import

    return steps(strategy, trial)


# Each with the work after which it starts, the price of its work, and the highest dimension that suits it.
_STRATEGIES: list[tuple[Callable[[Trial], Steps], float, float, float]] = [
    (small_sets, 0, 2, math.inf),
    (clusters, 4_000, 0.7, 8),
    (partial(_floating, "clouds"), 6_000, 1, 24),
    (partial(_floating, "lattices"), 8_000, 0.5, math.inf),
    (twins, 6_000, 1, 3),
]


def _dimensions(claim: Claim) -> list[int]:
    least = claim.least_dimension
    if claim.domain.dimension is not None:
        return [least]
    sizes = [abs(size_of(value)) for value in constants_in(claim)]
    marked = {int(factor * size) + 1 for value in sizes for size in (value, 1 / value) for factor in (1, 2)}
    usual = [least + more for more in (0, 1, 2, 3, 4, 5, 7, 11, 19, 39, 79, 159, 319)]
    return usual + sorted(size for size in marked - set(usual) if least + 5 < size <= 5000)[-4:]


def _trials(claim: Claim, dimension: int) -> Iterator[Trial]:
    tried = (Trial.of(claim, values, dimension) for values in islice(Chooser(claim, dimension), 3 * _MAX_TRIALS))
    return islice(filter(None, tried), _MAX_TRIALS)


def refute_quickly(claim: Claim) -> Counterexample | None:
    """A few small sets of small points, for a few milliseconds. It does not import NumPy."""
    dimensions = _dimensions(claim)[:2]
    sources = [_trials(claim, dimension) for dimension in dimensions]
    left = _QUICK_WORK - 40.0 * sum(1 for _ in subterms(claim.formula))
    for turn in range(12):
        for trial in (
            (trial for source in sources[: 1 if turn % 3 else None] for trial in islice(source, 1)) if left > 0 else ()
        ):
            size = min(int(math.sqrt(max(left, 0) / (5 * trial.cost))), 4 if turn else 7 if trial.dimension == 1 else 9)
            if size and (found := first_look(trial, size)):
                return smaller(trial, found)
            left -= trial.work
    return None


def refute(claim: Claim) -> Counterexample | None:
    """Every strategy, cheap to costly. None when they are spent, or the caller's `time_limit` has passed."""
    with suppress(OutOfTime):
        return refute_quickly(claim) or _take_turns(claim)
    return None


def refute_on_points(claim: Claim, rows: Any) -> Counterexample | None:
    """A few points near some of the (n, d) float `rows`, if the Gram matrix of those is at fault beyond rounding."""
    from kernelalgebra.search.refutation.floating import on_rows

    with suppress(OutOfTime):
        tried = (on_rows(trial, rows) for trial in islice(_trials(claim, rows.shape[1]), 4))
        return next(filter(None, tried), None)
    return None


def _take_turns(claim: Claim) -> Counterexample | None:
    """Each strategy on each trial is a task. The one that has cost least goes next, and simple trials pay less."""
    order = count()
    queue: list[tuple[float, int, float, Trial, Steps]] = []
    spent = 0.0

    def arrivals(dimension: int, handicap: float) -> Iterator[None]:
        for rank, trial in enumerate(_trials(claim, dimension)):
            weight = handicap * (1 + rank) ** 0.8
            for strategy, start, price, highest in _STRATEGIES:
                if dimension <= highest or dimension == claim.least_dimension:
                    task = _lazily(strategy, trial)
                    heapq.heappush(queue, ((start + 1000) * weight, next(order), weight * price, trial, task))
            heapq.heappush(waiting, (1000 * handicap * (2 + rank) ** 0.8, dimension, sources[dimension]))
            yield

    handicaps = {dimension: 1 + min(place, 8) / 2 for place, dimension in enumerate(_dimensions(claim))}
    sources = {dimension: arrivals(dimension, handicap) for dimension, handicap in handicaps.items()}
    waiting = sorted((1000 * handicap, dimension, sources[dimension]) for dimension, handicap in handicaps.items())
    while (queue or waiting) and spent < _TOTAL_WORK:
        checkpoint()
        if waiting and (not queue or waiting[0][0] < queue[0][0]):
            next(heapq.heappop(waiting)[2], None)
            continue
        due, _, price, trial, task = heapq.heappop(queue)
        before = trial.work
        for found in islice(task, 1):
            if found:
                return smaller(trial, found)
            spent += trial.work - before
            heapq.heappush(queue, (due + price * (trial.work - before), next(order), price, trial, task))
    return None


def _lazily(strategy: Callable[[Trial], Steps], trial: Trial) -> Steps:
    yield from strategy(trial)
