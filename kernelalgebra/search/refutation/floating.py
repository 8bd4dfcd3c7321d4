"""The strategies that work in double precision. Only this module and those under it import NumPy."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.search.refutation.clouds import clouds
from kernelalgebra.search.refutation.descent import descent
from kernelalgebra.search.refutation.lattices import lattices
from kernelalgebra.search.refutation.sampler import Sampler
from kernelalgebra.search.refutation.shrinking import from_sets
from kernelalgebra.search.refutation.stars import stars
from kernelalgebra.search.refutation.trial import Steps, Trial

STRATEGIES: dict[str, Callable[[Trial], Steps]] = {
    strategy.__name__: strategy for strategy in (clouds, lattices, stars, descent)
}
_SAMPLE_SIZES = (20, 80, 300, 700, 1500)


def steps(strategy: str, trial: Trial) -> Steps:
    """Overflow and undefined values are ordinary here, so NumPy is quiet during each step."""
    running = STRATEGIES[strategy](trial)
    while True:
        with np.errstate(all="ignore"):
            try:
                found = next(running)
            except StopIteration:
                return
        yield found


def on_rows(trial: Trial, rows: Array) -> Counterexample | None:
    """Among all the rows if they are few, and otherwise among samples and neighbourhoods of them."""
    sampler, rng = Sampler(trial), np.random.default_rng(0)
    with np.errstate(all="ignore"):
        points = np.asarray(rows, float)
        points = points[sampler.evaluator.admits(points) & np.isfinite(points).all(1)]
        for size in _SAMPLE_SIZES if len(points) else ():
            distances = np.linalg.norm(points - points[rng.integers(len(points))], axis=1)
            for order in (rng.permutation(len(points)), distances.argsort())[: 1 + (size < len(points))]:
                if found := from_sets(sampler, points[None, np.sort(order[:size])]):
                    return found
            if size >= len(points):
                break
    return None
