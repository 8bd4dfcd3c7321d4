import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import KernelPCA
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, ExpSineSquared, Matern, RationalQuadratic, WhiteKernel
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import kernelalgebra as ka
from kernelalgebra.interop.lags import Lags, radial_claim

RANDOM = np.random.default_rng(3)
X, NEW = RANDOM.normal(size=(40, 2)), RANDOM.normal(size=(7, 2))
TARGET = np.sin(2 * X[:, 0]) + X[:, 1] / 2 + RANDOM.normal(size=40) / 10
CLASSES = np.digitize(TARGET, [-0.4, 0.4])
GAUSSIAN = "exp(-norm(x-y)^2/(2*s^2))"


def gaussian(s=1.0):
    return ka.to_sklearn(ka.kernel(GAUSSIAN, assume="s > 0").bind(s=s))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (f"c*{GAUSSIAN} + noise(v)", ConstantKernel() * RBF() + WhiteKernel()),
        (None, ConstantKernel() * Matern([1, 1], nu=2.5) + WhiteKernel()),
    ],
)
def test_a_fit_reaches_the_same_optimum(ours, theirs):
    first, second = (GaussianProcessRegressor(k).fit(X, TARGET) for k in (ka.to_sklearn(ours or theirs), theirs))
    assert first.log_marginal_likelihood_value_ == pytest.approx(second.log_marginal_likelihood_value_, abs=1e-7)
    np.testing.assert_allclose(first.kernel_.theta, second.kernel_.theta, atol=1e-3)
    np.testing.assert_allclose(first.predict(NEW, return_std=True), second.predict(NEW, return_std=True), atol=1e-4)


def test_gradients_are_by_the_logarithms_in_the_order_of_theta():
    theirs = 2 * RBF([1.5, 0.5]) * ExpSineSquared(1.3, 3, periodicity_bounds="fixed") + WhiteKernel(0.1)
    theirs += RationalQuadratic(0.7, 1.9) * ExpSineSquared(1.1, 2.3)
    ours = clone(ka.to_sklearn(theirs))
    np.testing.assert_allclose(ours.theta, theirs.theta)
    np.testing.assert_allclose(ours.bounds, theirs.bounds)
    for mine, reference in zip(ours(X, eval_gradient=True), theirs(X, eval_gradient=True), strict=True):
        np.testing.assert_allclose(mine, reference, atol=1e-8)
        assert mine.flags.writeable


@pytest.mark.parametrize(
    ("build", "target", "method"),
    [
        (GaussianProcessClassifier, CLASSES, "predict_proba"),
        (lambda k: SVC(kernel=k), CLASSES, "decision_function"),
        (lambda k: KernelRidge(kernel=k), TARGET, "predict"),
        (lambda k: KernelPCA(3, kernel=k, random_state=0), None, "transform"),
        (lambda k: Nystroem(k, n_components=10, random_state=0), None, "transform"),
    ],
)
def test_estimators_behave_as_with_their_own_kernel(build, target, method):
    ours, theirs = (pickle.loads(pickle.dumps(clone(build(k)).fit(X, target))) for k in (gaussian(0.8), RBF(0.8)))
    np.testing.assert_allclose(getattr(ours, method)(NEW), getattr(theirs, method)(NEW), atol=1e-5)


@pytest.mark.parametrize(
    "points",
    [
        1958 + np.arange(120)[:, None] / 12,
        np.random.default_rng(0).integers(0, 50, (120, 1)) / 7,
        np.indices((11, 11)).reshape(2, -1).T / 3,
    ],
)
def test_evenly_spaced_data_gives_the_same_gradients_from_a_table(points):
    theirs = 2 * Matern(1.5, nu=0.5) * ExpSineSquared(1.3, 3) + WhiteKernel(0.1)
    ours = ka.to_sklearn(theirs)
    assert Lags.of(points) is not None and Lags.of(X.repeat(3, 0) + RANDOM.normal(size=(120, 2))) is None
    for data in (points, 2 * points):
        for mine, reference in zip(ours(data, eval_gradient=True), theirs(data, eval_gradient=True), strict=True):
            np.testing.assert_allclose(mine, reference, atol=1e-9)
    assert len(pickle.dumps(ours)) < 10_000


def test_only_a_kernel_of_the_distance_is_tabulated():
    claims = {text: ka.kernel(text, "R^d").claim() for text in (GAUSSIAN, "dot(x,y)", "exp(-norm(x-y, 1))")}
    assert [radial_claim(claim, 2) is not None for claim in claims.values()] == [True, False, False]


def test_a_grid_search_sets_parameters_by_name():
    grid = [0.01, 1.0, 100.0]
    ours = GridSearchCV(KernelRidge(kernel=gaussian()), {"kernel__s": grid}, cv=3).fit(X, TARGET)
    theirs = GridSearchCV(KernelRidge(kernel=RBF()), {"kernel__length_scale": grid}, cv=3).fit(X, TARGET)
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert ours.best_estimator_.kernel.to_kernel().values == {"s": 1.0}


def test_it_combines_with_scikit_learns_kernels_and_imports_back():
    mixed = 2 * gaussian(0.5) + RationalQuadratic()
    reference = 2 * RBF(0.5) + RationalQuadratic()
    mixed.theta = reference.theta = reference.theta + 0.3
    np.testing.assert_allclose(mixed(X, eval_gradient=True)[1], reference(X, eval_gradient=True)[1], atol=1e-8)
    np.testing.assert_allclose(ka.kernel(mixed).gram(X), reference(X))


def test_a_clone_is_equal_and_independent():
    original = gaussian(2.0)
    copied = clone(original)
    assert copied == original == type(original)(**original.get_params())
    copied.s = 3.0
    assert (original.s, copied.s, copied.theta[0]) == (2.0, 3.0, np.log(3))
    assert copied != original
    assert repr(copied).endswith("s=3)")


def test_bounds_come_from_the_assumptions():
    source = ka.kernel("(c + exp(-(norm(x-y)/s)^p))^n + b", assume="0 < p <= 2, s >= 0.1, integer(n), n >= 1")
    exported = ka.to_sklearn(source.bind(p=2, n=2, b=-1), bounds={"c": (2, 8)})
    settings = exported.get_params()
    assert [settings[f"{symbol}_bounds"] for symbol in "cspnb"] == [(2, 8), (0.1, 1e5), (1e-5, 2), "fixed", "fixed"]
    assert (settings["c"], settings["s"]) == (4, 1)
    for corner in exported.bounds.T:
        assert np.isfinite(exported.clone_with_theta(corner)(X, eval_gradient=True)[1]).all()


def test_parameters_may_have_the_names_of_attributes():
    exported = ka.to_sklearn("theta*dot(x,y) + bounds").set_params(theta=2.0)
    np.testing.assert_allclose(exported(X), 2 * X @ X.T + 1)
    np.testing.assert_allclose(exported.theta, np.log([2, 1]))


def test_with_nothing_to_tune_the_gradient_is_empty():
    assert ka.to_sklearn(GAUSSIAN, fixed=["s"])(X, eval_gradient=True)[1].shape == (40, 40, 0)


def test_parameters_tied_to_each_other_are_held_fixed():
    with pytest.warns(UserWarning, match="held fixed"):
        exported = ka.to_sklearn(ka.kernel("a - b + dot(x,y)", assume="a >= b").bind(a=2, b=1))
    assert exported.n_dims == 0


def test_stationarity():
    assert gaussian().is_stationary()
    assert not ka.to_sklearn("dot(x,y)").is_stationary()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ka.to_sklearn(GAUSSIAN, fixed=["sigma"]), "no parameter sigma"),
        (lambda: ka.to_sklearn(GAUSSIAN, bounds={"s": (2, 1)}), "bounds of s"),
        (lambda: ka.to_sklearn(GAUSSIAN, bounds={"s": 3}), "bounds of s"),
        (lambda: ka.to_sklearn(GAUSSIAN, assume="s < 2", bounds={"s": (1, 3)}), "outside the assumptions"),
        (lambda: ka.to_sklearn("norm(x/l)*norm(y/l)", assume="vector(l)"), "needs a value"),
        (lambda: gaussian().set_params(sigma=1), "no parameter sigma"),
        (lambda: gaussian().set_params(s=-1)(X), "s > 0"),
        (lambda: gaussian()(X, X, eval_gradient=True), "Y is None"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(ka.KernelAlgebraError, match=message):
        attempt()
