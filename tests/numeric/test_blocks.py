import numpy as np
import pytest

from kernelalgebra.errors import DataError
from tests.numeric.support import assert_close, evaluator, normal

da = pytest.importorskip("dask.array")
KERNEL, VALUES = evaluator("exp(-norm((x-y)/l)) + noise(s)", None, "vector(l)"), {"l": [1, 2, 3, 4], "s": 0.5}
POINTS = normal(500, 4)


def test_on_a_cluster_of_two_processes():
    distributed = pytest.importorskip("distributed")
    points = da.from_array(POINTS, chunks=(180, 2))
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(processes=True, **options) as cluster, distributed.Client(cluster):
        square, cross = da.compute(KERNEL.gram(points, None, VALUES), KERNEL.gram(POINTS[:70], points, VALUES))
    assert np.array_equal(square, square.T)
    assert_close(square, KERNEL.gram(POINTS, None, VALUES))
    assert_close(cross, KERNEL.gram(POINTS[:70], POINTS, VALUES))


def test_it_is_lazy_and_its_blocks_fit_in_memory():
    matrix = evaluator("x - 2*y").gram(da.arange(200_000, dtype=np.float32, chunks=-1))
    assert (matrix.shape, matrix.dtype, matrix.chunksize) == ((200_000, 200_000), np.float32, (4096, 4096))
    assert matrix[-1, -2:].compute().tolist() == [-199_997, -199_999]


def test_errors_count_rows_in_the_whole_array():
    points = POINTS.copy()
    points[400, 2] = np.nan
    matrix = KERNEL.gram(da.from_array(points, chunks=(180, 4)), None, VALUES)
    with pytest.raises(DataError, match="row 400, column 2"):
        matrix.compute()


def test_what_needs_no_data_is_checked_at_once():
    points = da.from_array(POINTS)
    with pytest.raises(DataError, match="parameter l, s"):
        KERNEL.gram(points)
    with pytest.raises(DataError, match="compute_chunk_sizes"):
        KERNEL.gram(points[points[:, 0] > 0], None, VALUES)
