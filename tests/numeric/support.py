import numpy as np

from kernelalgebra.language.claim import read_claim
from kernelalgebra.numeric.evaluator import Evaluator


def evaluator(formula, domain=None, assume=""):
    return Evaluator(read_claim(formula, domain, assume))


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def assert_close(found, expected, tolerance=1e-12):
    """Relative to the largest entry."""
    expected = np.asarray(expected, float)
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * abs(expected).max(), equal_nan=False)
