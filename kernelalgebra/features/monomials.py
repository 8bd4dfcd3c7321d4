"""Weighted monomials on data. Each is an earlier one times a variable, and neighbours are computed together."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import arb

from kernelalgebra.errors import DataError
from kernelalgebra.features.errors import FeatureError
from kernelalgebra.features.expansion import Monomial, Weights
from kernelalgebra.features.setting import Setting
from kernelalgebra.language.tree import Expr
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.threads import cores, in_parallel

MAX_ENTRIES = 2**31
# In entries. A block is still in the cache for a second pass. A large result is fresh memory, which threads claim
# faster; they are started for each degree that has a good share of it.
_BLOCK, _LARGE, _SHARE = 2**15, 2**22, 2**20
# Ratios that differ by no more than their rounding count as equal.
_ROUNDING = 2e-15
_MAX_STRETCHES, _BUFFER = 8, 256
_VARIABLES, _HELPERS, _OUTPUT = range(3)


class _Run(NamedTuple):
    """Rows from `start` of one store are those from `source_start` of another, times a variable and the ratios."""

    store: int
    start: int
    source: int
    source_start: int
    variable: int
    ratios: Array

    def fill(self, stores: list[Array]) -> None:
        length, variable = len(self.ratios), stores[_VARIABLES][self.variable]
        target = stores[self.store][self.start : self.start + length]
        source = stores[self.source][self.source_start : self.source_start + length]
        if self.ratios.ndim == 1:
            # The last row holds the scaled variable until its own turn.
            scaled = np.multiply(variable, self.ratios[0], out=target[-1])
            if length > 1:
                np.multiply(source[:-1], scaled, out=target[:-1])
            scaled *= source[-1]
            return
        step = max(1, _BLOCK // max(len(variable), 1))
        for rows in (slice(first, first + step) for first in range(0, length, step)):
            np.multiply(source[rows], self.ratios[rows], out=target[rows])
            target[rows] *= variable

    def stretches(self) -> list[_Run]:
        """Where a ratio repeats it goes into the variable, which saves a pass. Otherwise the ratios are a column."""
        ratios = self.ratios
        cuts = np.flatnonzero(abs(ratios[1:] - ratios[:-1]) > _ROUNDING * ratios[1:]) + 1
        if len(cuts) >= _MAX_STRETCHES:
            return [self._replace(ratios=ratios[:, None])]
        return [
            self._replace(start=self.start + low, source_start=self.source_start + low, ratios=ratios[low:high])
            for low, high in pairwise([0, *cuts.tolist(), len(ratios)])
        ]


class Monomials:
    """Arrays here have a row for each feature, so that every operation runs along contiguous memory.

    The variables' store ends with a row of ones. Helpers are monomials that only lead to others.
    """

    def __init__(self, setting: Setting, variables: list[Expr], weights: Weights) -> None:
        self.setting, self.functions = setting, variables[setting.domain.least_dimension :]
        helpers: set[Monomial] = set()
        wanted = set(weights)
        while wanted := {m[1:] for m in wanted if len(m) > 2}.difference(weights, helpers):
            helpers |= wanted
        made = [*sorted(helpers, key=lambda m: (len(m), m)), *weights]
        listed = [*((place,) for place in range(len(variables))), (), *made]
        starts = np.array([0, len(variables) + 1, len(listed) - len(weights)])
        # Helpers grow towards the last feature's weight, so that they overflow no sooner than it does.
        top = next(reversed(weights), ())
        step = weights[top].root(len(top)).mid() if top else arb(1)
        sizes = [arb(1)] * starts[_HELPERS] + [step ** len(m) for m in made[: len(helpers)]] + [*weights.values()]
        # A monomial of degree 0 or 1 is read from the variables, even if it is a feature too.
        places = dict(zip(listed[::-1], range(len(listed) - 1, -1, -1), strict=True))
        sources = np.array([places[m[1:]] for m in made], int)
        stores, source_stores = (
            starts.searchsorted(rows, "right") - 1 for rows in (np.arange(starts[_HELPERS], len(listed)), sources)
        )
        factors, degrees = np.array([m[0] if m else len(variables) for m in made]), np.array(list(map(len, made)))
        pairs = zip(sizes[starts[_HELPERS] :], sources.tolist(), strict=True)
        ratios = np.array([float((size / sizes[source]).sqrt()) for size, source in pairs])
        steady = np.stack([stores, source_stores, factors, degrees, sources - np.arange(len(made))])
        # A run reads only runs of lower degree.
        levels = defaultdict[int, list[_Run]](list)
        for low, high in pairwise([*np.flatnonzero(np.diff(steady, prepend=-1).any(0)).tolist(), len(made)]):
            store, source = stores[low], source_stores[low]
            start, source_start = low + starts[_HELPERS] - starts[store], sources[low] - starts[source]
            run = _Run(int(store), int(start), int(source), int(source_start), int(factors[low]), ratios[low:high])
            levels[degrees[low]] += run.stretches()
        self.levels = [levels[degree] for degree in sorted(levels)]
        self.runs = [run for runs in self.levels for run in runs]
        self.helpers, self.width = len(helpers), len(weights)
        self.ratio, self.degree = ratios.max(initial=1), degrees.max(initial=1)

    def __call__(self, points: Array) -> Array:
        """A row for each point. The result is in column-major order."""
        count = len(points)
        require_room(count, self.width)
        direct = self.setting.direct(x=points)
        values = np.empty((points.shape[1] + len(self.functions) + 1, count))
        values[: points.shape[1]], values[-1] = points.T, 1
        for row, function in enumerate(self.functions, points.shape[1]):
            values[row] = direct(function)[..., 0]
        stores = [values, np.empty((self.helpers, count)), np.empty((self.width, count))]
        if count * self.width > _LARGE:
            self._fill_in_threads(stores, count)
        else:
            _fill(stores, [self.runs], 0)
        # The largest variable usually shows that nothing overflowed, which saves a pass over the result.
        if not (self.ratio * max(values.max(initial=1), -values.min(initial=0))) ** self.degree < 1e300:
            require_finite(stores[_OUTPUT].T)
        return stores[_OUTPUT].T

    def _fill_in_threads(self, stores: list[Array], count: int) -> None:
        with cores() as workers:
            for runs in self.levels:
                if count * sum(len(run.ratios) for run in runs) < _SHARE:
                    _fill(stores, [runs], 0)
                else:
                    in_parallel(partial(_fill, stores, _shared(runs, workers)), workers)


def _fill(stores: list[Array], shares: list[list[_Run]], worker: int, *_: object) -> None:
    with np.errstate():
        # NumPy would copy rows shorter than its buffer before it broadcasts along them. The block restores the size.
        np.setbufsize(_BUFFER)
        for run in shares[worker]:
            run.fill(stores)


def _shared(runs: list[_Run], workers: int) -> list[list[_Run]]:
    """Neighbours go to one worker, so that two do not wait for the same page of memory."""
    ends = np.cumsum([len(run.ratios) for run in runs])
    cuts = ends.searchsorted(np.linspace(0, ends[-1], workers + 1), "right")
    return [runs[low:high] for low, high in pairwise(cuts)]


def require_finite(features: Array, offset: int = 0) -> None:
    if not (finite := np.isfinite(features)).all():
        row = offset + int(np.argmin(finite.all(1)))
        raise DataError(f"the features of X, row {row}, overflow or are undefined: rescale the data, or use nystrom(X)")


def require_room(rows: int, columns: int) -> None:
    if rows * columns > MAX_ENTRIES:
        raise FeatureError(
            f"{rows:,} rows of a map of dimension {columns:,} need {rows * columns / 2**27:,.0f} GiB: "
            "pass fewer rows at a time"
        )
