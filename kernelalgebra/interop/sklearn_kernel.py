"""The class that `to_sklearn` returns. Importing this module imports scikit-learn."""

from __future__ import annotations

import copy
from typing import Any, Self

import numpy as np
from sklearn.gaussian_process import kernels

from kernelalgebra.algebra.context import Context
from kernelalgebra.errors import DataError
from kernelalgebra.interop.lags import Lags, radial_claim
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.kernels.substitution import with_values
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.functions import integer
from kernelalgebra.language.tree import X, Y, name, substitute
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.evaluator import Evaluator
from kernelalgebra.numeric.inputs import as_points, assumed

# exp(log(bound)) may land this far outside the bound, relatively.
_ROUNDING = 1e-12


class FormulaKernel(kernels.Kernel):  # type: ignore[misc]
    """As in scikit-learn's own kernels, a parameter `p` is set by `p`, and its range by `p_bounds`.

    `theta` holds the logarithms of those that are not fixed, in the order of `hyperparameters`.
    """

    def __init__(self, _kernel: Kernel, **settings: Any) -> None:
        self._kernel, self._settings = _kernel, settings
        self._symbols = [symbol for symbol in settings if f"{symbol}_bounds" in settings]
        self._seen: tuple[Array, Lags | None] | None = None
        self._read_bounds()

    def _read_bounds(self) -> None:
        for symbol in self._symbols:
            value, bounds = self._settings[symbol], self._settings[f"{symbol}_bounds"]
            if isinstance(bounds, str) and bounds == "fixed":
                continue
            if np.shape(bounds) not in ((2,), (1, 2), (np.size(value), 2)) or not np.all(
                (np.diff(bounds) >= 0) & (np.asarray(bounds) >= 0)
            ):
                raise DataError(f'the bounds of {symbol} must be "fixed" or (low, high) from 0 up, not {bounds!r}')
            if np.ndim(value) > 1:
                raise DataError(f'{symbol} is a matrix, which scikit-learn cannot tune: its bounds must be "fixed"')
            if symbol not in self._kernel.formula.names or integer(name(symbol)) in assumed(self._kernel.unbound_claim):
                raise DataError(f'the kernel has no derivative by {symbol}: its bounds must be "fixed"')
        self._declared = [
            kernels.Hyperparameter(s, "numeric", self._settings[f"{s}_bounds"], np.size(self._settings[s]))
            for s in self._symbols
        ]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"_kernel": self._kernel, **self._settings}

    def set_params(self, **params: Any) -> Self:
        self._kernel = params.pop("_kernel", self._kernel)
        if unknown := sorted(params.keys() - self._settings.keys()):
            raise DataError(f"the kernel has no parameter {unknown[0]}: it has {', '.join(self._settings) or 'none'}")
        self._settings = self._settings | params
        self._read_bounds()
        return self

    def __getattr__(self, key: str) -> Any:
        try:
            return self.__dict__["_settings"][key]
        except KeyError:
            raise AttributeError(f"the kernel has no attribute or parameter {key}") from None

    def __setattr__(self, key: str, value: Any) -> None:
        if key in self.__dict__.get("_settings", ()) and not hasattr(type(self), key):
            self.set_params(**{key: value})
        else:
            super().__setattr__(key, value)

    def __sklearn_clone__(self) -> Self:
        return type(self)(self._kernel, **copy.deepcopy(self._settings))

    @property
    def hyperparameters(self) -> list[Any]:
        return list(self._declared)

    def _free(self) -> list[Any]:
        return [declared for declared in self._declared if not declared.fixed]

    def _entries(self) -> Array:
        return np.concatenate([[], *(np.ravel(self._settings[declared.name]) for declared in self._free())])

    @property
    def theta(self) -> Array:
        return np.asarray(np.log(self._entries()))

    @theta.setter
    def theta(self, theta: Array) -> None:
        ends = np.concatenate([np.empty((0, 2)), *(declared.bounds for declared in self._free())])
        if len(theta) != len(ends):
            raise DataError(f"theta must have {len(ends)} entries, not {len(theta)}")
        entries, changes = np.exp(theta), {}
        within = entries.clip(*ends.T)
        entries = np.where(abs(within - entries) <= _ROUNDING * entries, within, entries)
        for declared in self._free():
            values, entries = entries[: declared.n_elements], entries[declared.n_elements :]
            changes[declared.name] = values if np.ndim(self._settings[declared.name]) else values.item()
        self._settings = self._settings | changes

    def to_kernel(self) -> Kernel:
        """The Kernel at the present values: after a fit, the learnt ones."""
        return self._kernel.bind(**self._values())

    def _values(self) -> dict[str, Any]:
        return {symbol: self._settings[symbol] for symbol in self._symbols}

    def __call__(self, X: Any, Y: Any = None, eval_gradient: bool = False) -> Any:
        points, values = _doubles(X, "X"), self._values()
        if not eval_gradient:
            return Evaluator(self._kernel.unbound_claim).gram(points, None if Y is None else _doubles(Y, "Y"), values)
        if Y is not None:
            raise DataError("the gradient can only be evaluated when Y is None")
        free = {declared.name: values.pop(declared.name) for declared in self._free()}
        # Fixed values go into the formula, so that no derivative is taken by them.
        exact = self._kernel.bind(**values).values if values else {}
        claim = with_values(self._kernel.unbound_claim, {symbol: exact[symbol] for symbol in values})
        block = self._by_logarithms(claim, points, free)
        # scikit-learn sums inner[i, j] * gradient[j, i, k], which in this layout reads memory in order.
        return block[0], block[1:].T

    def _by_logarithms(self, claim: Claim, points: Array, free: dict[str, Any]) -> Array:
        """The Gram matrix, and then its derivative by each entry of theta."""
        radial = radial_claim(claim, points.shape[1])
        lags = self._lags_of(points) if radial else None
        block = lags.tables(radial, free) if radial and lags else Evaluator(claim).with_derivatives(points, None, free)
        # The evaluator differentiates in the formula's order.
        by_formula = [(s, i) for s in claim.parameters if s in free for i in range(np.size(free[s]))]
        places = {entry: place for place, entry in enumerate(by_formula, 1)}
        order = np.array([0, *(places[s, i] for s in free for i in range(np.size(free[s])))])
        moved = order != np.arange(len(order))
        block[moved] = block[order[moved]]
        for slope, value in zip(block[1:], self._entries(), strict=True):
            slope *= value
        return lags.spread(block) if lags else block

    def _lags_of(self, points: Array) -> Lags | None:
        """A fit asks about the same points again and again."""
        seen = self._seen
        if seen is None or not np.array_equal(seen[0], points):
            seen = self._seen = points.copy(), Lags.of(points)
        return seen[1]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_seen": None}

    def diag(self, X: Any) -> Array:
        return Evaluator(self._kernel.unbound_claim).diag(_doubles(X, "X"), self._values())

    def is_stationary(self) -> bool:
        """Whether it is proved to depend on x − y alone."""
        claim = self._kernel.unbound_claim
        return Context.of(claim).equal(claim.formula, substitute(claim.formula, {X: X - Y, Y: Y - Y}))

    def __repr__(self) -> str:
        values = (
            f", {key}={np.array2string(np.asarray(v), formatter={'all': '{:.3g}'.format})}"
            for key, v in self._values().items()
        )
        return f"FormulaKernel({self._kernel.formula}{''.join(values)})"


def _doubles(data: Any, label: str) -> Array:
    """scikit-learn's kernels compute in double precision whatever the data's type."""
    return as_points(data, label).astype(float, copy=False)
