"""The search for counterexamples. It is deterministic, and returns only what the checker has confirmed."""

from __future__ import annotations

import math
from contextlib import suppress
from itertools import islice
from typing import Any

from kernelalgebra.algebra.budget import OutOfTime
from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import subterms
from kernelalgebra.search.refutation.clusters import smaller
from kernelalgebra.search.refutation.schedule import Schedule, dimensions, trials
from kernelalgebra.search.refutation.small import first_look

_QUICK_WORK = 14_000  # in the estimated microseconds of `Trial.work`
# Which of the two lowest dimensions the next parameter values are tried in, and on how many points.
_QUICK_PLAN = [(0, 7), (1, 9), *[(0, 4), (0, 4), (0, 4), (1, 5)] * 3]


def refute_quickly(claim: Claim, share: float = 1) -> Counterexample | None:
    """A few small sets of small points, for a few milliseconds. It does not import NumPy."""
    sources = [trials(claim, dimension) for dimension in dimensions(claim)[:2]]
    left = share * _QUICK_WORK - 40.0 * sum(1 for _ in subterms(claim.formula))
    for place, most in _QUICK_PLAN:
        if left > 0 and place < len(sources) and (trial := next(sources[place], None)):
            wanted = most + 2 * (place == 0 and trial.dimension > 1)
            if found := first_look(trial, min(wanted, int(math.sqrt(left / (5 * trial.cost))))):
                return smaller(trial, found)
            left -= trial.work
    return None


def refute(claim: Claim) -> Counterexample | None:
    """Every strategy, cheap to costly. None when they are spent, or the caller's `time_limit` has passed."""
    with suppress(OutOfTime):
        return refute_quickly(claim) or Schedule(claim).run()
    return None


def refute_on_points(claim: Claim, rows: Any) -> Counterexample | None:
    """A few points near some of the (n, d) float `rows`, if the Gram matrix of those is at fault beyond rounding."""
    from kernelalgebra.search.refutation.floating import on_rows  # NumPy is slow to import

    with suppress(OutOfTime):
        return next(filter(None, (on_rows(trial, rows) for trial in islice(trials(claim, rows.shape[1]), 4))), None)
    return None
