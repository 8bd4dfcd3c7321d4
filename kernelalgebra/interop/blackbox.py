"""A kernel known only by calling it: how it takes its points, and on which domain."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.samples import is_integral, sample
from kernelalgebra.language.domains import EVERY_DIMENSION, Domain
from kernelalgebra.language.limits import MAX_DIMENSION
from kernelalgebra.numeric.arrays import Array

_DIMENSIONS_TRIED = 32


class Layout(Enum):
    """What each of the two arguments is, in the order in which the readings are tried."""

    MATRICES = "two matrices whose rows are points"
    LISTS = "two arrays of numbers"
    NUMBERS = "two numbers"
    POINTS = "two points"


@dataclass(frozen=True)
class BlackBox:
    function: Callable[[Any, Any], Any]
    layout: Layout = Layout.MATRICES
    argument_type: type = float
    # The relative rounding error of its values.
    epsilon: float = float(np.finfo(float).eps)

    def call(self, X: Array, Y: Array | None = None) -> Array:
        """The Gram matrix, in the function's own type. It gets copies, since it may write into its arguments."""
        left: Array = X.astype(self.argument_type)
        right = left if Y is None else Y.astype(self.argument_type)
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            if self.layout in (Layout.MATRICES, Layout.LISTS):
                if self.layout is Layout.LISTS:
                    left, right = left[:, 0], right[:, 0]
                return _numbers(self.function(left, left if Y is None else right), (len(left), len(right)))
            return np.array([[self._entry(x, y) for y in right] for x in left])

    def _entry(self, x: Array, y: Array) -> Array:
        points = (x.item(), y.item()) if self.layout is Layout.NUMBERS else (x.copy(), y.copy())
        return _numbers(np.squeeze(self.function(*points)), ())

    def gram(self, X: Array, Y: Array | None = None) -> Array:
        """In double precision, with NaN where the function raises or is not real."""
        others = X if Y is None else Y
        try:
            matrix = self.call(X, Y)
        except Exception:
            if len(X) == len(others) == 1:
                return np.full((1, 1), np.nan)
            return np.block([[self.gram(x[None], y[None]) for y in others] for x in X])
        return np.where(matrix.imag == 0, matrix.real, np.nan).astype(float)


def _numbers(value: Any, shape: tuple[int, ...]) -> Array:
    array = np.asarray(value)
    if array.shape != shape:
        raise FormulaError(f"its value has shape {array.shape}, where {shape or 'one number'} is expected")
    if array.dtype.kind == "O" and None not in array:
        array = np.vectorize(float)(array)
    if array.dtype.kind not in "biufc":
        raise FormulaError(f"its value is {value!r:.40}, which is not a number")
    return array


class _Probe:
    def __init__(self, function: Callable[[Any, Any], Any], domain: Domain | None, layouts: list[Layout]) -> None:
        self.function, self.layouts = function, layouts
        self.domain = domain or EVERY_DIMENSION
        self.failures: dict[int, str] = {}

    def at(self, dimension: int) -> BlackBox | None:
        """The first way of calling it that gives a Gram matrix."""
        random = np.random.default_rng(0)
        types = (int, float) if is_integral(self.domain) else (float,)
        layouts = [layout for layout in self.layouts if dimension == 1 or layout in (Layout.MATRICES, Layout.POINTS)]
        for layout in layouts:
            for argument_type in types if layout is Layout.NUMBERS else types[::-1]:
                # Small positive points suit most functions that raise on a part of the domain.
                for points in self._trials(dimension, random):
                    pair = (
                        (points[:1], points[1:2])
                        if layout in (Layout.NUMBERS, Layout.POINTS)
                        else np.split(points, [5])
                    )
                    try:
                        kind = BlackBox(self.function, layout, argument_type).call(*pair).dtype
                    except Exception as error:
                        cause = "" if isinstance(error, FormulaError) else f"it raises {type(error).__name__}: "
                        self.failures[dimension] = f"{cause}{error}"
                    else:
                        epsilon = float(np.finfo(kind if kind.kind == "f" else float).eps)
                        return BlackBox(self.function, layout, argument_type, epsilon)
        return None

    def _trials(self, dimension: int, random: np.random.Generator) -> list[Array]:
        wide, narrow = (sample(self.domain, dimension, 12, scale, random) for scale in (1, 0.2))
        positive = [abs(narrow)] if all(block.base in ("R", "Z") for block in self.domain.blocks) else []
        return [wide, *positive, narrow[::-1]]

    def candidates(self) -> list[int]:
        """One coordinate comes last, since NumPy broadcasts it against weights of any length."""
        least = self.domain.least_dimension
        first = max(least, 2)
        self.at(first)
        # A mismatch of shapes names the length that was wanted.
        named = {int(digits) for digits in re.findall(r"\b\d{1,6}\b", self.failures.get(first, ""))}
        larger = sorted(size for size in named if first + _DIMENSIONS_TRIED <= size <= MAX_DIMENSION)
        return [*range(first, first + _DIMENSIONS_TRIED), *larger, *range(least, first)]


def probe(
    function: Callable[[Any, Any], Any], domain: Domain | None, subject: str, layout: Layout | None = None
) -> tuple[BlackBox, Domain]:
    """Without a domain: R^d if it takes points of every length, else the one length that it takes."""
    trial = _Probe(function, domain, [layout] if layout else list(Layout))
    fixed = trial.domain.dimension
    for dimension in [fixed] if fixed else trial.candidates():
        if box := trial.at(dimension):
            if fixed or (dimension > 1 and trial.at(dimension + 1)):
                return box, trial.domain
            only = trial.domain.with_dimension(dimension)
            if domain is None:
                return box, only
            raise FormulaError(
                f"{subject} takes the points of {only}, but not all of {domain}: "
                f"with {dimension + 1} coordinates, {trial.failures[dimension + 1]}"
            )
    raise FormulaError(
        f"{subject} is not a kernel on {trial.domain}, which takes two points or two matrices of NumPy floats: "
        f"{trial.failures[min(trial.failures)]}"
    )
