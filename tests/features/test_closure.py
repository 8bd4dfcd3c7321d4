"""The maps of random closure-rule kernels, against an independent evaluator."""

import random

import numpy as np
import pytest

import kernelalgebra as ka
from tests.features.closure_kernels import FINITE, INTEGRALS, SERIES, in_ball, random_kernel


def drawn(seed, leaves, depth):
    """A kernel, its map, two sets of points, and the radius of a ball that holds them."""
    rng = random.Random(seed)
    kernel, dimension = random_kernel(rng, rng.randint(1, depth), leaves), rng.randint(1, 3)
    phi = ka.feature_map(kernel.formula, rng.choice([f"R^{dimension}", "R^d"]), timeout=60)
    radius = rng.choice([0.5, 1, 1.5])
    X = in_ball(rng, 6, dimension, radius)
    return kernel, phi, X, np.vstack([X[:2], in_ball(rng, 3, dimension, radius)]), radius


@pytest.mark.parametrize("seed", range(40))
def test_a_finite_map_gives_the_gram_matrix(seed):
    kernel, phi, X, Y, _ = drawn(seed, FINITE, 3)
    gram = kernel.gram(X, Y)
    np.testing.assert_allclose(phi(X) @ phi(Y).T, gram, rtol=0, atol=1e-10 * max(1, abs(gram).max()))
    width = phi(X).shape[1]
    assert phi.in_dimension(X.shape[1]).dimension == width
    if not isinstance(phi.dimension, int):
        stated = phi.dimension.subs("dim", X.shape[1])
        assert stated == width if stated.is_Integer else stated.args[0] >= width
    if width < 16:
        spread = phi(in_ball(random.Random(0), 100, X.shape[1], 3))
        assert np.linalg.matrix_rank(spread / np.linalg.norm(spread, axis=0)) == width


@pytest.mark.parametrize("seed", range(15))
def test_a_truncated_map_lies_within_its_bound(seed):
    kernel, phi, X, Y, radius = drawn(seed, SERIES, 2)
    cut = phi.in_dimension(X.shape[1]).truncate(seed % 5)
    assert abs(cut(X) @ cut(Y).T - kernel.gram(X, Y)).max() <= cut.error_bound(radius) < np.inf


@pytest.mark.parametrize("seed", range(10))
def test_sampled_features_are_unbiased(seed):
    """A few columns and many seeds, so that a bias which fades with the number of columns would show."""
    kernel, phi, X, Y, _ = drawn(seed, INTEGRALS, 2)
    both, gram = np.vstack([X, Y]), kernel.gram(X, Y)
    samples = (phi.sample(33, draw)(both) for draw in range(60))
    estimates = np.array([Z[: len(X)] @ Z[len(X) :].T for Z in samples])
    standard_error = estimates.std(0, ddof=1) / np.sqrt(len(estimates))
    assert (abs(estimates.mean(0) - gram) <= 4.5 * standard_error + 2e-3 * abs(gram).max()).all()
