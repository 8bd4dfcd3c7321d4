"""Data files: a row for each point."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.inputs import as_points


def read_points(path: Path | str) -> Array:
    path = Path(path)
    table = np.load(path) if path.suffix == ".npy" else np.loadtxt(path, delimiter=",", ndmin=2)
    return as_points(table, path.name)
