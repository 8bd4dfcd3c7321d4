"""Features from a kernel's own values at some rows of the data."""

from __future__ import annotations

from typing import Any

import numpy as np

from kernelalgebra.errors import DataError
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.inputs import as_points

# The work grows with the cube of this.
MAX_LANDMARKS = 10_000


class NystromMap:
    """k(x, landmarks) times the inverse root of the landmarks' Gram matrix, without its null directions."""

    def __init__(self, kernel: Kernel, X: Any, count: int, seed: int) -> None:
        points = np.asarray(as_points(X), float)
        count = min(count, len(points))
        if not 0 < count <= MAX_LANDMARKS:
            raise DataError(f"Nyström features take from 1 to {MAX_LANDMARKS:,} rows of X, not {count:,}")
        self.kernel = kernel
        self.landmarks = points[np.sort(np.random.default_rng(seed).choice(len(points), count, replace=False))]
        # Given both arguments, the Gram matrix leaves out white noise, as it will for new points.
        eigenvalues, basis = np.linalg.eigh(kernel.gram(self.landmarks, self.landmarks))
        kept = np.flatnonzero(eigenvalues > count * np.finfo(float).eps * eigenvalues[-1])[::-1]
        self._projection = basis[:, kept] / np.sqrt(eigenvalues[kept])
        self.dimension = len(kept)

    def __call__(self, X: Any) -> Array:
        features: Array = self.kernel.gram(X, self.landmarks) @ self._projection
        return features

    def __repr__(self) -> str:
        return f"<NystromMap of {self.kernel}, dimension {self.dimension}>"
