import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse.linalg import cg, eigsh
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info, threadpool_limits

from kernelalgebra.errors import DataError
from kernelalgebra.numeric import memory, plan
from kernelalgebra.numeric.plan import BACKEND_VARIABLE
from kernelalgebra.numeric.program import TILE_SIZE
from tests.numeric.support import assert_close, evaluator, normal

GAUSSIAN = evaluator("exp(-g*norm(x-y)^2)")
VALUES = {"g": 0.3}


def gaussian(x, y, g=0.3):
    return np.exp(-g * cdist(x, y, "sqeuclidean"))


def peak_bytes(call):
    call()
    tracemalloc.start()
    with threadpool_limits(2):
        call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize(("n", "m"), [(1, 80_000), (80_000, 1), (265, 2200), (1500, None), (528, None)])
def test_shapes_across_tile_edges(backend, n, m):
    x, y = normal(n, 3), m and normal(m, 3, seed=1)
    assert_close(GAUSSIAN.gram(x, y, VALUES), gaussian(x, x if y is None else y))


@pytest.mark.parametrize("count", [5, 600])
def test_an_asymmetric_formula_is_not_mirrored(count):
    points, kernel = normal(count), evaluator("x - 2*y")
    expected = np.subtract.outer(points, 2 * points)
    assert_close(kernel.gram(points), expected)
    assert_close(kernel.operator(points).T @ points, expected.T @ points)


@pytest.mark.parametrize("count", [50, 600])
def test_symmetry_that_rests_on_the_values_is_exact(count):
    matrix = evaluator("dot(x, A @ y)", None, "matrix(A)").gram(normal(count, 2), None, {"A": [[1, 0.3], [0.3, 2]]})
    assert np.array_equal(matrix, matrix.T)


def test_the_operator_serves_scipy(backend):
    points, targets = normal(600, 3), normal(600, seed=1)
    operator = evaluator("exp(-g*norm(x-y)^2) + noise(5)").operator(points, VALUES)
    matrix = gaussian(points, points) + 5 * np.eye(600)
    points[:] = 0
    assert_close(cg(operator, targets, rtol=1e-10)[0], np.linalg.solve(matrix, targets), 1e-8)
    assert_close(eigsh(operator, 2)[0], np.linalg.eigvalsh(matrix)[-2:])
    assert_close((operator @ (1j * targets)).imag, matrix @ targets)
    assert np.array_equal(operator @ targets, pickle.loads(pickle.dumps(operator)) @ targets)


def test_memory_is_the_result_and_a_few_tiles(backend):
    points = normal(2000, 20)
    tiles = 6 * 8 * TILE_SIZE
    assert peak_bytes(lambda: GAUSSIAN.gram(points, None, VALUES)) < 1.1 * 8 * 2000**2 + tiles
    single = points.astype(np.float32)
    assert peak_bytes(lambda: GAUSSIAN.gram(single, single, VALUES)) < 1.1 * 4 * 2000**2 + tiles
    assert peak_bytes(lambda: GAUSSIAN.gradient(points, VALUES)) < 1.1 * 16 * 2000**2 + tiles
    assert peak_bytes(lambda: GAUSSIAN.operator(points, VALUES) @ points[:, 0]) < 6 * points.nbytes + tiles


def test_a_result_too_large_for_memory_is_refused():
    with pytest.raises(DataError, match=r"2,000,000 by 2,000,000 matrix needs 32,000.0 GB.*operator\(X\)"):
        GAUSSIAN.gram(np.zeros(2_000_000), None, VALUES)


def test_a_container_s_limit_counts(monkeypatch, tmp_path):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(memory, "_CONTAINER_LIMIT", limit)
    limit.write_text("max\n")
    assert memory.allocate((1, 6000, 6000), np.dtype(float)).nbytes == 288_000_000
    limit.write_text("280000000\n")
    with pytest.raises(MemoryError, match=r"needs 0.3 GB, and 0.\d GB is free: operator"):
        GAUSSIAN.gram(np.zeros(6000), None, VALUES)


def test_threads_share_an_evaluator_and_leave_blas_as_found(backend):
    points, rates = normal(600, 20), np.linspace(0.01, 0.1, 12)
    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda g: GAUSSIAN.gram(points, None, {"g": g}), rates))
    with pytest.raises(DataError):
        evaluator("log(dot(x,y))").gram(points)
    assert threadpool_info() == before
    for matrix, g in zip(found, rates, strict=True):
        assert_close(matrix, gaussian(points, points, g))


def test_progress_is_reported():
    fractions = []
    GAUSSIAN.gram(normal(600, 3), None, VALUES, progress=fractions.append)
    assert fractions == [done / 6 for done in range(6)]


def test_repeated_work_turns_to_numba_once_for_all_values():
    pytest.importorskip("numba")
    claim = evaluator("exp(-h*(x-y)^2)").claim
    first, second = (plan.Binding(claim, 1, {"h": np.array(h)}, False).plan for h in (0.3, 0.4))
    compiled = [first.program(10**7, "auto").compiler is not None for _ in range(200)]
    assert compiled == sorted(compiled)
    assert 10 < compiled.index(True) < 100
    assert second.program(10**5, "auto").compiler is not None


def test_many_small_calls_turn_to_numba_too(monkeypatch):
    pytest.importorskip("numba")
    monkeypatch.delenv(BACKEND_VARIABLE)
    monkeypatch.setattr(plan, "_IMPORT_COST", 0)
    monkeypatch.setattr(plan, "_PROGRAM_COST", 1e6)
    monkeypatch.setattr(plan, "_STEP_COST", 0)
    kernel, points = evaluator("sin(w*norm(x-y))/norm(x-y)"), normal(100, 2)
    found = kernel._bind(2, {"w": 2.0}, gradient=True).plan
    first = kernel.with_derivatives(points, None, {"w": 2.0})
    assert found._compiled is None
    *_, last = (kernel.with_derivatives(points, None, {"w": 2.0}) for _ in range(80))
    assert found._compiled is not None
    assert_close(last, first)
    assert np.array_equal(last, last.mT)


def test_numpy_alone_is_enough():
    script = """
import sys
sys.modules["numba"] = None
import kernelalgebra as ka
from kernelalgebra.numeric import plan
plan._IMPORT_COST = plan._PROGRAM_COST = plan._STEP_COST = 0
print(ka.kernel("x*y").gram(range(300)).max(), "scipy" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env={"PYTHONPATH": "."})
    assert done.stdout == "89401.0 False\n", done.stderr


def test_a_misspelt_backend_is_refused(monkeypatch):
    monkeypatch.setenv(BACKEND_VARIABLE, "gpu")
    with pytest.raises(DataError, match="expected auto, numpy, numba"):
        GAUSSIAN.gram(normal(200), None, VALUES)
