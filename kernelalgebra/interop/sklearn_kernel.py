"""The class that `to_sklearn` returns. Importing this module imports scikit-learn."""

from __future__ import annotations

import copy
from typing import Any, Self

import numpy as np
from sklearn.gaussian_process import kernels

from kernelalgebra.algebra.context import Context
from kernelalgebra.errors import DataError
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.kernels.substitution import with_values
from kernelalgebra.language.tree import X, Y, substitute
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.evaluator import Evaluator
from kernelalgebra.numeric.inputs import as_points

# exp(log(bound)) may land this far outside the bound, relatively.
_ROUNDING = 1e-12


class FormulaKernel(kernels.Kernel):  # type: ignore[misc]
    """As in scikit-learn's own kernels, a parameter `p` is set by `p`, and its range by `p_bounds`.

    `theta` holds the logarithms of those that are not fixed, in their order in the formula.
    """

    def __init__(self, _kernel: Kernel, **settings: Any) -> None:
        self._kernel, self._settings = _kernel, settings
        self._symbols = [symbol for symbol in _kernel.parameters if f"{symbol}_bounds" in settings]
        self._check_bounds()

    def _check_bounds(self) -> None:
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

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"_kernel": self._kernel, **self._settings}

    def set_params(self, **params: Any) -> Self:
        self._kernel = params.pop("_kernel", self._kernel)
        if unknown := sorted(params.keys() - self._settings.keys()):
            raise DataError(f"the kernel has no parameter {unknown[0]}: it has {', '.join(self._settings) or 'none'}")
        self._settings = self._settings | params
        self._check_bounds()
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
        return [
            kernels.Hyperparameter(s, "numeric", self._settings[f"{s}_bounds"], np.size(self._settings[s]))
            for s in self._symbols
        ]

    def _free(self) -> list[Any]:
        return [declared for declared in self.hyperparameters if not declared.fixed]

    @property
    def theta(self) -> Array:
        values = [np.ravel(self._settings[declared.name]) for declared in self._free()]
        return np.log(np.concatenate([[], *values]))

    @theta.setter
    def theta(self, theta: Array) -> None:
        if len(theta) != self.n_dims:
            raise DataError(f"theta must have {self.n_dims} entries, not {len(theta)}")
        remaining, changes = np.exp(theta), {}
        for declared in self._free():
            values, remaining = np.split(remaining, [declared.n_elements])
            within = np.clip(values, *declared.bounds.T)
            values = np.where(abs(within - values) <= _ROUNDING * values, within, values)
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
        matrix, slopes = Evaluator(claim).gradient(points, free)
        block, place = np.empty((self.n_dims, *matrix.shape)), 0
        for symbol, value in free.items():
            for entry, slope in zip(np.ravel(value), np.moveaxis(np.atleast_3d(slopes[symbol]), 2, 0), strict=True):
                np.multiply(slope, entry, out=block[place])
                place += 1
        # scikit-learn sums inner[i, j] * gradient[j, i, k], which in this layout reads memory in order.
        return matrix, block.T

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
