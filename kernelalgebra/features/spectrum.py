"""The law of a frequency's length, from a radial function, by a Hankel transform on a logarithmic grid."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kernelalgebra.features.errors import FeatureError
from kernelalgebra.features.nodes import T
from kernelalgebra.language.tree import Expr
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.direct import Direct

_POINTS, _LOG_LOW, _LOG_HIGH = 2**16, -50.0, 30.0
_LOG_LENGTHS = 16.0
# The transform is taken of r^this*f(r), which vanishes at both ends of the grid.
_TILT = 0.5
# Widths of the smoothing in log(length). Higher dimensions amplify rounding, and need more.
_WIDTHS = (0.003, 0.01, 0.03)
_GOOD, _TOLERANCE = 2e-4, 2e-3
_LEVELS = np.array([0.9, 0.7, 0.5, 0.3, 0.1, 0.01])


class Lengths(NamedTuple):
    """The function's value at 0, and the distribution function of the length."""

    size: float
    levels: Array
    lengths: Array


@lru_cache(maxsize=32)
def lengths_of(function: Expr, dimension: int, claimed: int) -> Lengths:
    """`claimed` is the value of `dim`. The table is transformed back, and refused unless it gives the function."""
    from scipy.special import loggamma

    def at(radii: Array) -> Array:
        found: Array = np.nan_to_num(Direct({T.value: radii}, claimed)(function) + 0 * radii, posinf=0, neginf=0)
        return found

    logs, step = np.linspace(_LOG_LOW, _LOG_HIGH, _POINTS, endpoint=False, retstep=True)
    size, values = at(np.zeros(1))[0], at(np.exp(logs))
    if not size > 0:
        return Lengths(0.0, np.zeros(1), np.zeros(1))
    values, frequencies = values / size, 2 * np.pi * np.fft.rfftfreq(_POINTS, step)
    # P(length <= R) integrates f(r) against a Bessel function of R*r, whose Mellin transform this is.
    s = 1j * frequencies - _TILT
    mellin = np.exp(s * math.log(2) + loggamma((dimension + s) / 2) - loggamma(dimension / 2) - loggamma(1 - s / 2))
    spectrum = np.fft.rfft((values - values[-1]) * np.exp(_TILT * logs)) * mellin
    kept, best = abs(logs) < _LOG_LENGTHS, (math.inf, Lengths(size, logs, logs))
    # Distances at which the function has gone some way down.
    falling = logs[np.argmax(np.minimum.accumulate(values)[:, None] < values[-1] + (1 - values[-1]) * _LEVELS, 0)]
    for width in _WIDTHS:
        levels = np.fft.irfft(spectrum * np.exp(-((width * frequencies) ** 2) / 2)) * np.exp(-_TILT * logs) + values[-1]
        table = Lengths(size, _rising(levels[kept][::-1]), np.exp(-logs[kept][::-1]))
        error = np.max(abs(_transformed_back(table, dimension, np.exp(falling)) - at(np.exp(falling)) / size))
        best = min(best, (error, table), key=lambda pair: pair[0])
        if error < _GOOD:
            break
    if not best[0] < _TOLERANCE:
        raise FeatureError(
            f"the spectrum of a radial function cannot be tabulated accurately in dimension {dimension}: "
            "nystrom(X) gives features on your data"
        )
    return best[1]


def _rising(levels: Array) -> Array:
    """Rounding grows with the length, so the table ends where it first reaches 1."""
    rising: Array = np.maximum.accumulate(levels.clip(0, 1))
    return rising


def _transformed_back(table: Lengths, dimension: int, radii: Array) -> Array:
    from scipy.special import hyp0f1

    lengths = np.interp((np.arange(8192) + 0.5) / 8192, table.levels, table.lengths)
    values: Array = hyp0f1(dimension / 2, -(np.outer(radii, lengths) ** 2) / 4).mean(1)
    return values
