"""Compares a formula with the code that it was read from. This guards the reading; it proves nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from kernelalgebra.interop.blackbox import BlackBox
from kernelalgebra.interop.samples import sample
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.evaluator import Evaluator

_SCALES = (1.0, 0.03, 30.0, 1e-3, 1e3)
_TOLERANCE = 1e-9
# A distance computed from squared norms keeps only half its digits between equal points.
_TOLERANCE_AT_EQUAL_POINTS = 1e-5
_ROUNDINGS = 100
_NUDGE = 1e-11


class Mismatch(Exception):
    """The formula and the code disagree."""


def show_point(point: Array) -> str:
    text = ", ".join(repr(value).removesuffix(".0") for value in point.tolist())
    return text if len(point) == 1 else f"({text})"


def dimensions_to_try(kernel: Kernel) -> list[int]:
    claim = kernel.unbound_claim
    least = claim.least_dimension
    return [least] if claim.domain.dimension else [least, least + 1, least + 4]


def confirm(
    kernel: Kernel, box: BlackBox, dimensions: list[int], adapt: Callable[[Array], Array] = lambda points: points
) -> None:
    """Raises Mismatch. `adapt` moves sample points to where the kernel's assumptions hold."""
    for dimension in dimensions:
        defined, compared = np.sum(list(_compare(kernel, box, dimension, adapt)), axis=0)
        if 2 * compared <= defined:
            raise Mismatch(f"with {dimension} coordinate(s), it has no finite value at most sample points")


def _compare(kernel: Kernel, box: BlackBox, dimension: int, adapt: Callable[[Array], Array]) -> Iterator[list[int]]:
    """For each set of points, how many entries the formula defines, and how many of those the code does too."""
    evaluator = Evaluator(kernel.unbound_claim)
    values = {symbol: np.asarray(value, float) for symbol, value in kernel.values.items()}
    random = np.random.default_rng(dimension)
    unit = 0.0
    for scale in _SCALES:
        points = adapt(sample(evaluator.claim.domain, dimension, 9, scale, random))
        # Rounding inside a formula moves it about as much as rounding its points does.
        nudged = points * (1 + _NUDGE * random.normal(size=points.shape) * (points % 1 != 0))
        for left, right in ((slice(4), None), (slice(4), slice(4, None))):
            X, Y = points[left], None if right is None else points[right]
            ours, theirs = evaluator.unchecked(X, Y, values), box.gram(X, Y)
            moved = evaluator.unchecked(nudged[left], None if right is None else nudged[right], values)
            others = X if Y is None else Y
            size = np.abs(ours[np.isfinite(ours)]).max(initial=0)
            unit = unit or size
            equal = (X[:, None] == others).all(-1)
            tolerance = np.where(equal, _TOLERANCE_AT_EQUAL_POINTS * max(scale, 1), _TOLERANCE)
            tolerance = (tolerance + _ROUNDINGS * box.epsilon) * max(size, unit)
            with np.errstate(all="ignore"):
                wrong = np.isfinite(theirs) & (abs(ours - theirs) > tolerance + abs(moved - ours))
                wrong |= np.isfinite(theirs) & np.isnan(ours) & (scale == 1)
            if wrong.any():
                row, column = np.argwhere(wrong)[0]
                raise Mismatch(
                    f"at x = {show_point(X[row])}, y = {show_point(others[column])} it gives {theirs[wrong][0]:.12g}, "
                    f"but the formula read from it gives {ours[wrong][0]:.12g}"
                )
            yield [np.isfinite(ours).sum(), (np.isfinite(ours) & np.isfinite(theirs)).sum()]
