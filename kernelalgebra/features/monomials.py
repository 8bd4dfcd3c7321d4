"""Weighted monomials on data. Each is an earlier one times a variable, and neighbours are computed together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from kernelalgebra.errors import DataError
from kernelalgebra.features.errors import FeatureError
from kernelalgebra.features.expansion import Monomial, Weights
from kernelalgebra.features.setting import Setting
from kernelalgebra.language.tree import Expr
from kernelalgebra.numeric.arrays import Array

MAX_ENTRIES = 2**31
# A block of this many entries is still in the cache when it is scaled.
_BLOCK = 2**15
_VARIABLES, _HELPERS, _OUTPUT = range(3)


@dataclass
class _Run:
    """Rows from `start` of one store are those from `source_start` of another, times a variable and the ratios."""

    store: int
    start: int
    source: int
    source_start: int
    variable: int | None
    degree: int  # a run must not reach the rows that it reads
    length: int = 1


class Monomials:
    """Arrays here have a row for each feature, so that every operation runs along contiguous memory."""

    def __init__(self, setting: Setting, variables: list[Expr], weights: Weights) -> None:
        self.setting, self.functions = setting, variables[setting.domain.least_dimension :]

        places: dict[Monomial, tuple[int, int]] = {m: (_OUTPUT, row) for row, m in enumerate(weights)}
        helpers: set[Monomial] = set()
        for monomial in weights:
            while len(monomial := monomial[1:]) > 1 and monomial not in places and monomial not in helpers:
                helpers.add(monomial)
        places |= {m: (_HELPERS, row) for row, m in enumerate(sorted(helpers, key=lambda m: (len(m), m)))}
        self.runs: list[_Run] = []
        self.ratios = [np.empty((0, 1)), np.ones((len(helpers), 1)), np.array([*weights.values()], float)[:, None]]
        for monomial in sorted(places, key=len):
            if len(monomial) > 2:
                source, variable = places[monomial[1:]], monomial[0]
                if source[0] == _OUTPUT:
                    self.ratios[places[monomial][0]][places[monomial][1]] /= weights[monomial[1:]]
            else:
                source = _VARIABLES, monomial[-1] if monomial else len(variables)
                variable = monomial[0] if monomial[1:] else None
            self._add(_Run(*places[monomial], *source, variable, len(monomial)))
        self.ratios = list(map(np.sqrt, self.ratios))
        self.size = np.max([each.max(initial=1) for each in self.ratios]) * np.max([*weights.values(), 1])
        self.degree = max(map(len, weights), default=1)

    def _add(self, run: _Run) -> None:
        last = self.runs[-1] if self.runs else None
        if last and run == _Run(
            last.store,
            last.start + last.length,
            last.source,
            last.source_start + last.length,
            last.variable,
            last.degree,
        ):
            last.length += 1
        else:
            self.runs.append(run)

    def __call__(self, points: Array) -> Array:
        """A row for each point. The result is in column-major order."""
        count, width = len(points), len(self.ratios[_OUTPUT])
        require_room(count, width)
        direct = self.setting.direct(x=points)
        values = np.ones((points.shape[1] + len(self.functions) + 1, count))
        values[: points.shape[1]] = points.T
        for row, function in enumerate(self.functions, points.shape[1]):
            values[row] = direct(function)[..., 0]
        stores = [values, *(np.empty((len(ratios), count)) for ratios in self.ratios[1:])]
        step = max(1, _BLOCK // max(count, 1))
        for run in self.runs:
            target = stores[run.store][run.start : run.start + run.length]
            source = stores[run.source][run.source_start : run.source_start + run.length]
            ratios = self.ratios[run.store][run.start : run.start + run.length]
            for first in range(0, run.length, step):
                rows = slice(first, first + step)
                block = np.multiply(source[rows], ratios[rows], out=target[rows])
                if run.variable is not None:
                    block *= values[run.variable]
        # The largest variable usually shows that nothing overflowed, which saves a pass over the result.
        if not self.size * max(values.max(initial=1), -values.min(initial=0)) ** self.degree < 1e300:
            require_finite(stores[_OUTPUT].T)
        return stores[_OUTPUT].T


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
