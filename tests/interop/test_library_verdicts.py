import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, ExpSineSquared, Matern, PairwiseKernel
from sklearn.svm import SVC

import kernelalgebra as ka
from benchmarks.fit import mauna_loa
from tests.interop.test_functions import branching, expanded, looping, matern


@pytest.mark.parametrize(
    ("source", "domain", "verdict"),
    [
        (ExpSineSquared(), "R", "valid"),
        (ExpSineSquared(), "R^2", "invalid"),
        (RBF() ** 0.5, None, "valid"),
        (DotProduct() ** 0.5, None, "invalid"),
        (mauna_loa()[0], "R", "valid"),
        (Matern([1, 2], [(0.1, 2), (1, 3)], nu=0.8), None, "valid"),
        (PairwiseKernel(metric="chi2"), None, "valid"),
        (SVC(), None, "valid"),
        (SVC(kernel="sigmoid"), None, "invalid"),
        (GaussianProcessRegressor(ExpSineSquared(), optimizer=None).fit([[0], [0.3]], [0, 1]), None, "valid"),
        (ka.to_sklearn("exp(-norm(x-y)^p)", bounds={"p": (0.5, 2)}), None, "valid"),
        (ka.to_sklearn("exp(-norm(x-y)^p)", bounds={"p": (0.5, 3)}), None, "conditional"),
        (expanded, None, "valid"),
        (matern, None, "valid"),
        (looping, "R^3", "valid"),
        (branching, None, "valid"),
        (lambda x, y: np.sinc(x - y), None, "valid"),
        (lambda x, y: min(x, y), "[0,inf)", "valid"),
        (lambda x, y: min(x, y), None, "invalid"),
        (lambda x, y: x @ y if len(x) < 50 else -1, None, "invalid"),
        (lambda x, y, c: x @ y + c, None, "conditional"),
    ],
)
def test_verdicts(source, domain, verdict):
    # With a counterexample in hand, the search spends a share of its time looking for values that are valid.
    timeout = 15 if verdict == "invalid" else 60
    assert ka.verify(ka.check(source, domain, timeout=timeout).to_json()).verdict == verdict


def test_gpytorchs_cosine_is_valid_only_on_the_line():
    kernel = pytest.importorskip("gpytorch").kernels.CosineKernel()
    assert [ka.check(kernel, domain, timeout=60).verdict for domain in ("R", "R^2")] == ["valid", "invalid"]


@pytest.mark.parametrize(
    ("function", "finding"),
    [
        (lambda x, y: np.tanh(np.sort(x) @ np.sort(y)), "times the rounding error"),
        (lambda x, y: np.sort(x) @ y + 100, "but k(y, x)"),
        (lambda x, y: np.sqrt(np.sort(x) @ np.sort(y)), "no finite real value"),
        (lambda x, y: np.sort(x) @ np.sort(y), "No violation"),
        (lambda X, Y: np.exp(np.float32(X / 100) @ np.float32(Y / 100).T), "No violation"),
    ],
)
def test_an_untraceable_function_is_hunted_but_not_judged(function, finding):
    result = ka.check(function, "R^2")
    assert result.verdict == "unknown"
    assert finding in result.obstacle.suspicions[0]


def test_the_suspicious_points_do_show_the_violation():
    def function(x, y):
        return np.exp(-(np.abs(np.sort(x) - np.sort(y)).max() ** 2))

    _, points, weights, _ = ka.check(function).obstacle.suspicions
    X = np.array([point.split(",") for point in points.removeprefix("Points: (")[:-1].split("), (")], float)
    w = np.array(weights.removeprefix("Weights: ").split(","), float)
    assert w @ [[function(x, y) for y in X] for x in X] @ w < -1e-6


def test_the_refusal_survives_pickling():
    with pytest.raises(ka.FormulaError) as caught:
        ka.kernel(lambda x, y: np.sort(x) @ np.sort(y))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_machine_fitted_with_a_function_is_judged_in_its_dimension():
    model = SVC(kernel=lambda A, B: (A @ B.T) ** 2).fit(np.eye(2), [0, 1])
    assert str(ka.kernel(model).domain) == "R^2"


def test_the_audit_lists_each_kernel_and_its_proofs_on_the_line_are_still_found():
    pytest.importorskip("gpytorch")
    from benchmarks import audit

    saved = (Path(__file__).parents[2] / "docs" / "audit.md").read_text()
    if not all(title in saved for title in audit.titles()):
        pytest.skip("the audit was made with other versions of the libraries")
    with warnings.catch_warnings(action="ignore"):
        for general, special in (audit.scikit_learn(), audit.gpytorch_kernels()):
            assert [label for label in general | special if f"| `{label}` |" not in saved] == []
            claimed = [label for label in general if f"| `{label}` | valid |" in saved]
            assert {audit.judge(general[label], "R") for label in claimed} == {"valid"}
