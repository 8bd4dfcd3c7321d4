import json
from fractions import Fraction

import numpy as np
import pytest
from scipy.linalg import LinAlgError, cholesky
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ExpSineSquared, WhiteKernel

import kernelalgebra as ka

GAUSSIAN = "exp(-norm(x-y)^2)"
CLOUD = np.random.default_rng(4).normal(size=(60, 3)).round(3)
LINE = np.linspace(0, 1, 60)


def factor(kernel, X, jitter):
    matrix = ka.kernel(kernel).gram(X)
    return cholesky(matrix + np.eye(len(X), dtype=matrix.dtype) * jitter, lower=True)


@pytest.mark.parametrize(
    ("kernel", "kind", "most"),
    [
        (ExpSineSquared(), "indefinite", 5),
        ("tanh(dot(x,y))", "indefinite", 3),
        ("exp(-norm(x-y)^2.2)", "indefinite", 12),
        ("norm(x-y)", "indefinite", 2),
        ("dot(x,y) - 1", "indefinite", 1),
        (lambda X, Y: np.exp(-(np.abs(X[:, None] - Y).sum(-1) ** 2) / 9), "indefinite", 10),
        ("x[0]*y[1] + 100", "asymmetric", 2),
        ("sqrt(dot(x,y))", "undefined", 2),
    ],
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_fault_is_shown_on_a_few_of_the_users_own_rows(kernel, kind, most, dtype):
    found = ka.diagnose(kernel, CLOUD.astype(dtype), timeout=0.3)
    witness = ka.verify(found.result.to_json()).counterexample
    assert (found.cause, found.jitter, witness.kind) == ("kernel", None, kind)
    assert [[float(Fraction(text)) for text in point] for point in witness.points] == CLOUD[found.rows].tolist()
    assert len(found.rows) <= most


def test_rows_on_a_sphere_give_a_counterexample_on_it():
    X = CLOUD / np.linalg.norm(CLOUD, axis=1, keepdims=True)
    found = ka.diagnose("exp(-acos(dot(x,y))^2/4)", X, domain="S^2", timeout=2)
    assert (found.cause, ka.verify(found.result.to_json()).verdict) == ("kernel", "invalid")
    assert np.linalg.eigvalsh(np.exp(-(np.arccos((X[found.rows] @ X[found.rows].T).clip(-1, 1)) ** 2) / 4))[0] < 0


def test_an_invalid_kernel_may_be_semidefinite_on_these_rows():
    found = ka.diagnose("min(x,y)", [1, 2, 3])
    assert (found.cause, found.rows, found.jitter, found.result.verdict) == ("kernel", [], 0, "invalid")
    assert "happens to be semidefinite" in str(found)
    assert ka.diagnose("min(x,y)", [1, 2, 3], domain="[0,inf)").cause == "none"


def test_it_works_in_the_dimension_of_the_data():
    found = ka.diagnose(ExpSineSquared(1, 10), [0, 2, 5])
    assert (found.cause, found.jitter, str(found.result.claim.domain)) == ("none", 0, "R")
    assert ka.diagnose(lambda x, y: sum(a * b for a, b in zip(x, y, strict=True)), CLOUD).cause == "rank"


@pytest.mark.parametrize(
    ("kernel", "X", "cause"),
    [
        (GAUSSIAN, LINE, "rounding"),
        (GAUSSIAN, LINE.astype(np.float32), "rounding"),
        (GAUSSIAN, np.array([0, 1e-12, 1]), "rounding"),
        (f"1e12*{GAUSSIAN}", LINE, "rounding"),
        (GAUSSIAN, CLOUD[[*range(60), 7, 3, 7]], "duplicates"),
        ("(dot(x,y) + 1)^2", CLOUD, "rank"),
        ("(x*y + 1)^30", LINE, "rank"),
        ("dot(x,y)", np.outer(np.arange(1, 9), np.arange(12)), "rank"),
        ("exp(cos(2*pi*(x-y)))", np.arange(12) / 4, "rank"),
    ],
)
def test_a_valid_kernel_gets_its_cause_and_a_jitter_that_is_needed(kernel, X, cause):
    found = ka.diagnose(kernel, X)
    assert (found.cause, found.result.verdict) == (cause, "valid")
    factor(kernel, X, found.jitter)
    with pytest.raises(LinAlgError):
        factor(kernel, X, found.jitter / 10)


def test_repeated_rows_are_named_group_by_group():
    X = CLOUD[[*range(10), 7, 3, 7]]
    assert ka.diagnose(GAUSSIAN, X).rows == [3, 11, 7, 10, 12]
    assert ka.diagnose(RBF() + WhiteKernel(0.1), X).cause == "none"


def test_single_precision_can_be_the_cause():
    X = np.linspace(0, 1, 8)
    assert [ka.diagnose(GAUSSIAN, X.astype(dtype)).cause for dtype in (float, np.float32)] == ["none", "rounding"]


def test_the_jitter_serves_as_scikit_learns_alpha():
    GaussianProcessRegressor(RBF(), alpha=ka.diagnose(RBF(), LINE).jitter, optimizer=None).fit(LINE[:, None], LINE)
    with pytest.raises(LinAlgError):
        GaussianProcessRegressor(RBF(), alpha=0, optimizer=None).fit(LINE[:, None], LINE)


def test_the_rounding_of_the_users_own_code_is_what_counts():
    def expanded(X, Y):
        return np.exp(2 * X @ Y.T - (X**2).sum(1)[:, None] - (Y**2).sum(1))

    X = LINE[:, None] + 1e5
    found = ka.diagnose(expanded, X)
    assert (found.cause, found.jitter > 1e-7) == ("rounding", True)
    assert "loses more digits" in str(found)
    cholesky(expanded(X, X) + found.jitter * np.eye(len(X)))


def test_overflow_has_no_jitter():
    found = ka.diagnose("exp(dot(x,y))", np.array([1, 10], np.float32))
    assert (found.cause, found.rows, found.jitter) == ("rounding", [1], None)


def test_an_untraceable_function_stays_unknown():
    found = ka.diagnose(lambda x, y: -np.sort(x) @ np.sort(y), CLOUD)
    assert (found.cause, found.result.verdict, found.jitter) == ("unknown", "unknown", None)
    assert "indefinite beyond rounding" in json.loads(found.to_json())["findings"][0]


@pytest.mark.parametrize(
    ("kernel", "X", "domain", "message"),
    [
        (GAUSSIAN, np.empty((0, 2)), None, "no rows"),
        (GAUSSIAN, [1, np.nan], None, "row 1"),
        (GAUSSIAN, CLOUD, "R^2", "3 column"),
        (RBF([1, 2]), CLOUD, None, "3 column"),
        ("min(x,y)", [1, -1], "[0,inf)", "outside"),
        ("c*dot(x,y)", CLOUD, None, "no value is bound"),
    ],
)
def test_bad_data_is_named(kernel, X, domain, message):
    with pytest.raises(ka.DataError, match=message):
        ka.diagnose(kernel, X, domain)


def test_bars_are_read_in_the_dimension_of_the_data():
    found = ka.diagnose("exp(-|x-y|)", [[0, 0], [1, 0], [0, 0]], timeout=60)
    assert (found.cause, str(found.result.claim.formula)) == ("duplicates", "exp(-norm(x - y))")


def test_an_unfitted_machine_takes_its_scale_from_the_data():
    machine = pytest.importorskip("sklearn.svm").SVC()
    assert ka.diagnose(machine, np.arange(4) * 1e-9, timeout=60).cause == "none"
