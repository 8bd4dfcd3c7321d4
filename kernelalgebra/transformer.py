"""A scikit-learn transformer for the features of any proved kernel. Importing this module imports scikit-learn."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from kernelalgebra.errors import DataError
from kernelalgebra.extras import require
from kernelalgebra.features.maps import FeatureMap
from kernelalgebra.interop.reading import kernel as read_kernel
from kernelalgebra.mapping import feature_map
from kernelalgebra.numeric.arrays import Array

base, validation = require("sklearn.base", "sklearn"), require("sklearn.utils.validation", "sklearn")
METHODS = ("auto", "exact", "truncate", "sample", "nystrom")


class KernelFeatures(base.ClassNamePrefixFeaturesOutMixin, base.TransformerMixin, base.BaseEstimator):  # type: ignore[misc, name-defined]
    """Maps each row to features whose inner products are the kernel, so that a linear model acts as a kernel method.

    `kernel`, `domain`, `assume` and `timeout` are as for `feature_map`, and `values` gives parameters numbers.
    `method` is "exact", "truncate" (at `order`), "sample" or "nystrom" (with `n_features`). "auto" is exact if that
    needs at most `n_features`, and otherwise samples, or failing that takes Nyström features.

    Fitting sets `feature_map_`, `method_`, and `map_`, the finite map that `transform` applies.
    """

    def __init__(
        self,
        kernel: object = "exp(-norm(x-y)^2/2)",
        *,
        domain: str | None = None,
        assume: str = "",
        values: Mapping[str, Any] | None = None,
        method: str = "auto",
        n_features: int = 1024,
        order: int = 4,
        random_state: Any = 0,
        timeout: float = 10,
    ) -> None:
        self.kernel = kernel
        self.domain = domain
        self.assume = assume
        self.values = values
        self.method = method
        self.n_features = n_features
        self.order = order
        self.random_state = random_state
        self.timeout = timeout

    def fit(self, X: Any, y: Any = None) -> Self:
        """Proves the kernel. Only Nyström features depend on the values in X."""
        if self.method not in METHODS:
            raise DataError(f"the method must be one of {', '.join(METHODS)}, not {self.method!r}")
        points = validation.validate_data(self, X, dtype=np.float64)
        subject = read_kernel(self.kernel, self.domain, self.assume).bind(**(self.values or {}))
        phi = feature_map(subject, timeout=self.timeout).in_dimension(points.shape[1])
        # Refuses a parameter that has no value, and a row outside the domain.
        phi.kernel.diag(points)
        seed = validation.check_random_state(self.random_state).randint(2**31)
        method = self._best_method(phi) if self.method == "auto" else self.method
        ways: dict[str, Callable[[], Callable[[Array], Array]]] = {
            "exact": lambda: phi,
            "truncate": lambda: phi.truncate(self.order),
            "sample": lambda: phi.sample(self.n_features, seed),
            "nystrom": lambda: phi.nystrom(points, self.n_features, seed),
        }
        finite = ways[method]()
        self._n_features_out = finite(points[:1]).shape[1]
        self.feature_map_, self.method_, self.map_ = phi, method, finite
        return self

    def _best_method(self, phi: FeatureMap) -> str:
        if phi.obstacle:
            return "nystrom"
        # `sample` refuses a bad n_features, and builds nothing until it is called.
        most = phi.sample(self.n_features).dimension
        return "exact" if "exact" in phi.methods and phi.dimension <= most else "sample"

    def transform(self, X: Any) -> Array:
        validation.check_is_fitted(self, "map_")
        features: Array = self.map_(validation.validate_data(self, X, dtype=np.float64, reset=False))
        return features
