import numpy as np
import pytest

from kernelalgebra.numeric.arrays import TRANSCENDENTAL

numba = pytest.importorskip("numba")
from kernelalgebra.numeric import elementary  # noqa: E402

RANDOM = np.random.default_rng(0)
EDGES = [0.0, -0.0, 0.5, -0.5, 1, -1, 1 - 1e-16, 5e-324, 1e-310, 1e308, np.inf, -np.inf, np.nan]
EDGES += [709.78, 709.79, 710.47, 710.48, -708.5, -745.1, -745.2]
WIDE = np.r_[RANDOM.uniform(-760, 720, 5000), RANDOM.normal(size=5000), np.exp(RANDOM.uniform(-740, 30, 5000))]


@pytest.mark.parametrize("name", TRANSCENDENTAL)
def test_it_matches_numpy(name):
    function = getattr(elementary, name)
    points = np.r_[WIDE, [edge for edge in EDGES if name not in ("sin", "cos", "tan") or edge != 1e308]]
    with np.errstate(all="ignore"):
        found = numba.vectorize(["f8(f8)"])(lambda t: function(t))(points)
        np.testing.assert_allclose(found, getattr(np, name)(points), rtol=7e-16, atol=1e-323)


def test_power_matches_numpy():
    base, exponent = np.meshgrid([0, 1, -1, 0.3, -2.5, 7, 1e200, 1e-200, np.inf], [0, 1, 2, 3, -3, 0.7, -1.4, 101])
    with np.errstate(all="ignore"):
        found = numba.vectorize(["f8(f8, f8)"])(lambda a, b: elementary.power(a, b))(base, exponent)
        np.testing.assert_allclose(found, base**exponent, rtol=2e-13)
