import numpy as np
import pytest

from kernelalgebra.search.refutation.elimination import (
    clearest_direction,
    fewest_places,
    negative_direction,
    whole_weights,
)


def _with_least_eigenvalue(least, seed):
    basis = np.linalg.qr(np.random.default_rng(seed).normal(size=(6, 6)))[0]
    return basis * [least, 0.1, 0.5, 1, 1, 2] @ basis.T


@pytest.mark.parametrize("seed", range(5))
def test_a_direction_is_found_exactly_when_the_defect_passes_the_margin(seed):
    matrix = _with_least_eigenvalue(-1e-3, seed)
    assert negative_direction(matrix.tolist(), range(6), 2e-3) is None
    for find, bound in ((negative_direction, -1e-6), (clearest_direction, -1e-3 / 1.5)):
        weights = np.array(find(matrix.tolist(), range(6), 1e-6))
        assert weights @ matrix[: len(weights), : len(weights)] @ weights < bound * (weights @ weights)


def test_places_that_play_no_part_are_dropped():
    matrix = np.eye(6)
    matrix[4, 1] = matrix[1, 4] = 1.5
    assert fewest_places(matrix.tolist(), range(6), 1e-9) == [1, 4]


def test_weights_are_the_smallest_that_work_and_start_positive():
    assert whole_weights([-0.41, 0.82, -0.41], lambda weights: any(weights) and sum(weights) == 0) == [1, -2, 1]
    assert whole_weights([1.0, 0.5], lambda weights: False) is None
