"""How effort is shared between dimensions, parameter values and strategies."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from typing import NamedTuple

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.language.claim import Claim
from kernelalgebra.search.refutation.clusters import clusters, smaller
from kernelalgebra.search.refutation.landmarks import constants_in
from kernelalgebra.search.refutation.points import size_of
from kernelalgebra.search.refutation.small import small_sets
from kernelalgebra.search.refutation.trial import Steps, Trial
from kernelalgebra.search.refutation.twins import twins
from kernelalgebra.search.refutation.values import Chooser

# Work is in the estimated microseconds of `Trial.work`.
_TOTAL_WORK, _ARRIVAL_WORK = 16_000_000, 1000
_MAX_TRIALS = 120


class Strategy(NamedTuple):
    steps: Callable[[Trial], Steps]
    start: float  # the work that goes before it
    price: float  # of a unit of its work
    highest: float  # dimension that is worth its while, where there is a choice


def _floating(strategy: str, trial: Trial) -> Steps:
    from kernelalgebra.search.refutation.floating import steps  # NumPy is slow to import

    yield from steps(strategy, trial)


_STRATEGIES = [
    Strategy(small_sets, 1_000, 2, math.inf),
    Strategy(clusters, 5_000, 0.7, 8),
    Strategy(partial(_floating, "clouds"), 7_000, 1, 24),
    Strategy(twins, 7_000, 1, 3),
    Strategy(partial(_floating, "lattices"), 9_000, 0.45, math.inf),
    Strategy(partial(_floating, "stars"), 12_000, 0.7, math.inf),
    Strategy(partial(_floating, "descent"), 60_000, 0.15, 12),
]


def dimensions(claim: Claim) -> list[int]:
    """Low ones, a few high ones, and those just past the constants of the formula."""
    least = claim.least_dimension
    if claim.domain.dimension is not None:
        return [least]
    sizes = [abs(size_of(value)) for value in constants_in(claim)]
    marked = {int(factor * size) + 1 for value in sizes for size in (value, 1 / value) for factor in (1, 2)}
    usual = [least + more for more in (0, 1, 2, 3, 4, 5, 7, 11, 19, 39, 79, 159, 319)]
    return usual + sorted(size for size in marked - set(usual) if least + 5 < size <= 5000)[-4:]


def trials(claim: Claim, dimension: int) -> Iterator[Trial]:
    tried = (Trial.of(claim, values, dimension) for values in islice(Chooser(claim, dimension), 3 * _MAX_TRIALS))
    return islice(filter(None, tried), _MAX_TRIALS)


class Schedule:
    """The job that has cost least goes next. Higher dimensions and later parameter values pay more for their work."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.order, self.spent = claim, count(), 0.0
        self.queue: list[tuple[float, int, Callable[[], Counterexample | None]]] = []
        for place, dimension in enumerate(dimensions(claim)):
            self._expect(trials(claim, dimension), 1 + min(place, 8) / 2, 1)

    def run(self) -> Counterexample | None:
        while self.queue and self.spent < _TOTAL_WORK:
            checkpoint()
            if found := heapq.heappop(self.queue)[2]():
                return found
        return None

    def _plan(self, due: float, job: Callable[[], Counterexample | None]) -> None:
        heapq.heappush(self.queue, (due, next(self.order), job))

    def _expect(self, source: Iterator[Trial], handicap: float, rank: int) -> None:
        weight = handicap * rank**0.8

        def arrive() -> None:
            for trial in islice(source, 1):
                self._expect(source, handicap, rank + 1)
                for steps, start, price, highest in _STRATEGIES if trial.centres else ():
                    if trial.dimension <= max(highest, self.claim.least_dimension):
                        self._continue(trial, steps(trial), weight * start, weight * price)

        self._plan(weight * _ARRIVAL_WORK, arrive)

    def _continue(self, trial: Trial, steps: Steps, due: float, price: float) -> None:
        def step() -> Counterexample | None:
            before = trial.work
            for found in islice(steps, 1):
                if found:
                    return smaller(trial, found)
                self.spent += trial.work - before
                self._continue(trial, steps, due + price * (trial.work - before), price)
            return None

        self._plan(due, step)
