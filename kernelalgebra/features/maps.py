"""The feature map of a proved kernel, and the finite maps that approximate it."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from kernelalgebra.checker.findings import Findings
from kernelalgebra.errors import DataError
from kernelalgebra.features import nodes, rendering, truncation
from kernelalgebra.features.columns import Columns
from kernelalgebra.features.errors import FeatureError
from kernelalgebra.features.finite import MAX_FEATURES, Finite
from kernelalgebra.features.folding import fold, obstacle
from kernelalgebra.features.leftovers import without_empty_slices
from kernelalgebra.features.nodes import Node
from kernelalgebra.features.nystrom import NystromMap
from kernelalgebra.features.sampling import MAX_ORDER
from kernelalgebra.features.setting import Setting
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.kernels.substitution import with_values
from kernelalgebra.kernels.values import exactly
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import DIM, Expr, name
from kernelalgebra.numeric import inputs
from kernelalgebra.numeric.arrays import Array

_OFFER = "nystrom(X) gives features on your data"


@dataclass(frozen=True, eq=False, repr=False)
class _OnData:
    """`result` proves `kernel`, for which it may leave some bound values free."""

    kernel: Kernel
    result: Findings
    proved: Claim
    # By the points' dimension.
    _built: dict[int, Callable[[Array], Array]] = field(default_factory=dict, init=False)

    def __getstate__(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)} | {"_built": {}}

    @cached_property
    def _values(self) -> dict[str, Any]:
        return {symbol: value for symbol, value in self.kernel.values.items() if symbol in self.proved.parameters}

    @cached_property
    def _numbers(self) -> dict[str, Any]:
        return {symbol: value for symbol, value in self._values.items() if isinstance(value, float)}

    @cached_property
    def _arrays(self) -> dict[str, Any]:
        return {symbol: value for symbol, value in self._values.items() if symbol not in self._numbers}

    @cached_property
    def claim(self) -> Claim:
        """What the features give, with bound numbers put in."""
        bound = with_values(self.proved, self._numbers)
        dimension = self.kernel.claim().domain.dimension
        return replace(bound, domain=bound.domain.with_dimension(dimension)) if dimension else bound

    def _folded(self, random: bool) -> Node:
        return fold(self.result.proofs, self.claim, _constants(self._numbers), random)

    def _setting(self, dimension: int | None = None) -> Setting:
        claim = replace(self.claim, domain=self.claim.domain.with_dimension(dimension)) if dimension else self.claim
        return Setting(claim, claim.domain, {symbol: array.astype(float) for symbol, array in self._arrays.items()})

    def _build(self, setting: Setting) -> Callable[[Array], Array]:
        raise NotImplementedError

    def __call__(self, X: Any) -> Array:
        """A row of features for each row of X."""
        points = np.asarray(inputs.as_points(X), float)
        dimension = points.shape[1]
        with np.errstate(all="ignore"):
            if dimension not in self._built:
                inputs.require_dimension(self.claim, dimension)
                inputs.checked_values(self.proved, self._values, dimension)
                self._built[dimension] = self._build(self._setting(dimension))
            inputs.require_admitted(self.claim, self._conditions, points, self._values, "X", 0)
            return self._built[dimension](inputs.on_domain(self.claim.domain, points))

    @cached_property
    def _conditions(self) -> list[Expr]:
        return inputs.point_conditions(self.claim)


@dataclass(frozen=True, eq=False, repr=False)
class _Stated(_OnData):
    """A map that has a closed form."""

    def _tree(self, setting: Setting) -> Node:
        raise NotImplementedError

    def _finite(self, setting: Setting) -> Finite:
        return Finite(setting, setting.unrolled(self._tree(setting)))

    def _build(self, setting: Setting) -> Callable[[Array], Array]:
        return self._finite(setting)

    @cached_property
    def dimension(self) -> Any:
        """The number of features: a whole number, `math.inf`, or a SymPy formula in `dim` and unbound parameters.

        Where features merge in a way that no formula was found for, it is `at_most(formula)`.
        """
        setting = self._setting()
        tree = self._tree(setting)
        if not nodes.is_finite(tree):
            return math.inf
        powers = (each.exponent for each in nodes.walk(tree) if isinstance(each, nodes.Power))
        is_definite = not any(map(setting.unknowns, powers)) and not any(
            isinstance(declared.size, str) for declared in self.claim.assumptions.declarations
        )
        if setting.dimension and is_definite:
            return self._finite(setting).dimension
        from kernelalgebra.features.counting import dimension_formula

        return dimension_formula(setting, tree, self._finite)

    def in_dimension(self, dimension: int) -> Self:
        """The same map, for points with this many coordinates."""
        inputs.require_dimension(self.claim, _whole("the dimension", dimension, 1, MAX_FEATURES))
        return replace(self, kernel=replace(self.kernel, domain=self.claim.domain.with_dimension(dimension)))

    def symbolic(self) -> list[Any]:
        """SymPy expressions, each one feature or a `Family` of them."""
        return self._closed_form(self._tree(self._setting()))

    def _closed_form(self, tree: Node) -> list[Any]:
        from kernelalgebra.features.symbolic import closed_form

        return closed_form(self._setting(), tree)

    def __str__(self) -> str:
        return rendering.text(self.symbolic())

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {rendering.latex(self.symbolic())}$"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.claim.formula} on {self.claim.domain}, dimension {self.dimension}>"


@dataclass(frozen=True, eq=False, repr=False)
class FeatureMap(_Stated):
    """phi, with k(x, y) = <phi(x), phi(y)>. `feature_map` makes one."""

    # Proves another kernel, for a binding that the proof in hand does not cover.
    prove: Callable[[Kernel], FeatureMap]

    @cached_property
    def _series(self) -> Node:
        return self._folded(random=False)

    @cached_property
    def _integral(self) -> Node:
        return self._folded(random=True)

    def _tree(self, setting: Setting) -> Node:
        return without_empty_slices(setting, self._series if truncation.is_series(self._series) else self._integral)

    def _build(self, setting: Setting) -> Callable[[Array], Array]:
        if not nodes.is_finite(self._series):
            self._require_computable()
            ways = "truncate(order) or sample(n_features)" if "truncate" in self.methods else "sample(n_features)"
            raise FeatureError(f"the map has infinitely many features: call {ways} for a finite one")
        return super()._build(setting)

    @property
    def obstacle(self) -> str | None:
        """Which step of the proof keeps the features from being computed, if one does."""
        return obstacle(self._integral)

    def _require_computable(self) -> None:
        if self.obstacle:
            raise FeatureError(f"{self.obstacle}; {_OFFER}")

    @property
    def methods(self) -> tuple[str, ...]:
        """The ways to get numbers, best first: "exact" (a call), "truncate", "sample" and "nystrom"."""
        finite = nodes.is_finite(self._series)
        offered = {"exact": finite, "truncate": not finite and truncation.is_series(self._series)}
        return tuple(way for way, works in (offered | {"sample": not self.obstacle, "nystrom": True}).items() if works)

    def symbolic(self, integral: bool = False) -> list[Any]:
        """SymPy expressions, each one feature or a `Family` of them. `integral` asks for the form that is sampled."""
        if integral:
            return self._closed_form(without_empty_slices(self._setting(), self._integral))
        return super().symbolic()

    def bind(self, /, **values: object) -> FeatureMap:
        """Give parameters values, as `Kernel.bind` does."""
        kernel = self.kernel.bind(**values)
        changed = (key if key in self.kernel.parameters else key.removesuffix("_") for key in values)
        # A matrix or a formula gives a declared kernel features that the general proof does not have.
        covered = all(
            symbol in self.proved.parameters and self.proved.assumptions.kind(symbol) in (None, "vector", "matrix")
            for symbol in changed
        )
        return replace(self, kernel=kernel) if covered else self.prove(kernel)

    def truncate(self, order: int) -> TruncatedMap:
        """Keep the terms of each series up to that order. A finite map stays whole."""
        if not truncation.is_series(self._series):
            self._require_computable()
            raise FeatureError("the map is an integral and not a series: call sample(n_features)")
        return TruncatedMap(self.kernel, self.result, self.proved, _whole("the order", order, 0, MAX_ORDER))

    def sample(self, n_features: int, seed: int | None = 0) -> SampledMap:
        """Random features whose inner product has the kernel as its mean. A seed of None draws a fresh one."""
        self._require_computable()
        count = _whole("n_features", n_features, 1, MAX_FEATURES)
        return SampledMap(self.kernel, self.result, self.proved, count, _seed(seed))

    def nystrom(self, X: Any, n_features: int = 100, seed: int | None = 0) -> NystromMap:
        """Features from the kernel's values at up to `n_features` rows of X. They are exact on those rows."""
        return NystromMap(self.kernel, X, _whole("n_features", n_features, 1, MAX_FEATURES), _seed(seed))


@dataclass(frozen=True, eq=False, repr=False)
class TruncatedMap(_Stated):
    order: int

    @cached_property
    def _series(self) -> Node:
        return self._folded(random=False)

    def _tree(self, setting: Setting) -> Node:
        return truncation.truncated(setting, self._prepared(setting), self.order)

    def _prepared(self, setting: Setting) -> Node:
        """Unrolled first where it can be, so that a product of exponentials is cut off as one."""
        return setting.unrolled(without_empty_slices(setting, self._series)) if setting.dimension else self._series

    def error_bound(self, radius: float) -> float:
        """A bound on |k(x, y) - <phi(x), phi(y)>| for all points of the domain with norm at most `radius`."""
        if not (isinstance(radius, numbers.Real) and 0 <= float(radius) < math.inf):
            raise DataError(f"the radius must be a finite number that is not negative, not {radius!r}")
        setting = self._setting()
        tree = self._prepared(setting)
        if not setting.dimension and (
            DIM.value in nodes.names_in(tree) or any(isinstance(each, nodes.Coordinates) for each in nodes.walk(tree))
        ):
            raise FeatureError("this bound depends on the dimension of the points: call in_dimension(d) first")
        inputs.checked_values(self.proved, self._values, setting.dimension or self.claim.least_dimension)
        claim = with_values(self.claim, self._arrays)
        tree = nodes.with_constants(tree, _constants(self._arrays))
        return truncation.error_bound(Setting(claim, claim.domain), tree, self.order, float(radius))


@dataclass(frozen=True, eq=False, repr=False)
class SampledMap(_OnData):
    dimension: int
    seed: int

    def _build(self, setting: Setting) -> Callable[[Array], Array]:
        tree = without_empty_slices(setting, self._folded(random=True))
        return Columns(setting, setting.unrolled(tree), self.dimension, self.seed)

    def __repr__(self) -> str:
        return f"<SampledMap of {self.claim.formula} on {self.claim.domain}, dimension {self.dimension}>"


def _constants(values: dict[str, Any]) -> dict[Expr, Expr]:
    return {name(symbol): exactly(value) for symbol, value in values.items()}


def _whole(label: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        raise DataError(f"{label} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def _seed(seed: int | None) -> int:
    return int(np.random.default_rng().integers(2**63)) if seed is None else _whole("the seed", seed, 0, 2**64 - 1)
