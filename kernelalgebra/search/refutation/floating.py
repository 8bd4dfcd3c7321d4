"""The strategies that work in double precision. Only this module and those under it import NumPy."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from kernelalgebra.search.refutation.clouds import clouds
from kernelalgebra.search.refutation.lattices import lattices
from kernelalgebra.search.refutation.trial import Steps, Trial

STRATEGIES: dict[str, Callable[[Trial], Steps]] = {"clouds": clouds, "lattices": lattices}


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
