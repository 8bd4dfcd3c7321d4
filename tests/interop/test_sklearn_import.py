import inspect

import numpy as np
import pytest
from sklearn.decomposition import KernelPCA
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor, kernels
from sklearn.gaussian_process.kernels import (
    RBF,
    ConstantKernel,
    DotProduct,
    ExpSineSquared,
    Matern,
    PairwiseKernel,
    RationalQuadratic,
    WhiteKernel,
)
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import PAIRWISE_KERNEL_FUNCTIONS, pairwise_kernels
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import kernelalgebra as ka
from kernelalgebra.interop.foreign import Untraceable

X, Y = np.split(np.random.default_rng(1).random((20, 3)), [12])
LABELS = np.arange(12) % 3
KERNELS = [
    ConstantKernel(2.5),
    WhiteKernel(0.3),
    RBF(0.7),
    RBF([0.7]),
    RBF([0.5, 2, 3], [(0.1, 1), (1, 10), (1e-2, 1e2)]),
    RBF(1e-3, "fixed"),
    RBF(1e7),
    *(Matern(0.8, nu=nu) for nu in (0.5, 1.5, 2.5, np.inf, 0.7, 3, 3.5)),
    Matern([1, 2, 3], "fixed", nu=2.5),
    RationalQuadratic(0.6, 1.7),
    ExpSineSquared(1.2, 0.7),
    DotProduct(0),
    DotProduct(0.4) ** 3,
    -1 * RBF(),
    (RBF(2) + 3) * (DotProduct() + WhiteKernel()) ** 2 + RBF([1, 2, 3]) ** 0.5,
    *(PairwiseKernel(0.6, metric=metric) for metric in PAIRWISE_KERNEL_FUNCTIONS),
    PairwiseKernel(0.6, metric="poly", pairwise_kernels_kwargs={"degree": 2.5, "coef0": 3}),
]


@pytest.mark.parametrize("source", KERNELS, ids=repr)
def test_an_import_has_the_gram_matrix_of_the_library(source):
    kernel = ka.kernel(source)
    np.testing.assert_allclose(kernel.gram(X), source(X), rtol=1e-10, atol=1e-14)
    np.testing.assert_allclose(kernel.gram(X, Y), source(X, Y), rtol=1e-10, atol=1e-14)


def test_every_class_is_imported_or_refused_by_name():
    shipped = {
        kind
        for _, kind in inspect.getmembers(kernels, inspect.isclass)
        if issubclass(kind, kernels.Kernel) and not inspect.isabstract(kind)
    }
    assert shipped - {type(source) for source in KERNELS} == {kernels.CompoundKernel}
    with pytest.raises(ka.FormulaError, match="CompoundKernel"):
        ka.kernel(kernels.CompoundKernel([RBF(), RBF()]))


def test_bounds_become_assumptions_and_fixed_values_numbers():
    claim = ka.kernel(ConstantKernel(2, "fixed") * RBF(1, (0.1, 10)) + RBF(3, (0, np.inf))).claim()
    assert claim.parameters == ("length_scale", "length_scale_2")
    assert str(claim.assumptions) == "0.1 <= length_scale <= 10, 0 < length_scale_2"


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        (SVC(kernel="poly", gamma=0.5, degree=2), {"gamma": 0.5, "degree": 2, "coef0": 0}),
        (SVC(kernel="sigmoid", gamma="auto", coef0=-1), {"gamma": 1 / 3, "coef0": -1}),
        (SVC(kernel="rbf"), {"gamma": 1 / (3 * X.var())}),
        (SVC(kernel="linear"), {}),
        (KernelRidge(kernel="poly"), {}),
        (KernelPCA(kernel="cosine"), {}),
        (Nystroem("chi2", kernel_params={"gamma": 2}, n_components=5), {"gamma": 2}),
    ],
)
def test_a_fitted_model_gives_its_kernel_in_its_dimension(model, settings):
    kernel = ka.kernel(model.fit(X, LABELS))
    assert kernel.domain.dimension == 3
    np.testing.assert_allclose(kernel.gram(X, Y), pairwise_kernels(X, Y, model.kernel, **settings), rtol=1e-10)


def test_the_formula_reproduces_a_machines_own_decisions():
    model = SVC(kernel="poly", degree=3).fit(X, LABELS > 0)
    decisions = ka.kernel(model).gram(Y, model.support_vectors_) @ model.dual_coef_[0] + model.intercept_
    np.testing.assert_allclose(decisions, model.decision_function(Y), rtol=1e-9)


def test_only_what_can_move_is_left_free():
    assert str(ka.kernel(SVC()).claim().assumptions) == "0 < gamma"
    assert ka.kernel(SVC(gamma=2)).claim().parameters == ()
    assert ka.kernel(SVC(kernel=RBF(2))).claim().parameters == ()
    assert ka.kernel(GaussianProcessRegressor(RBF(2))).claim().parameters == ("length_scale",)


def test_kernels_are_found_inside_models():
    classifier = GaussianProcessClassifier(RBF(2), optimizer=None).fit(X, LABELS)
    np.testing.assert_allclose(ka.kernel(classifier).gram(X), RBF(2)(X))
    assert str(ka.kernel(make_pipeline(StandardScaler(), SVC(kernel="linear")))) == "dot(x, y)"
    assert str(ka.kernel(SVC(kernel=lambda A, B: A @ B.T))) == "dot(x, y)"


class Negated(RBF):
    def __call__(self, X, Y=None, eval_gradient=False):
        return -super().__call__(X, Y)


class Renamed(Matern):
    def __init__(self):
        super().__init__(2.0)


def test_a_subclass_is_read_only_if_it_adds_no_code():
    assert ka.kernel(Renamed()).formula is ka.kernel(Matern(2.0)).formula
    with pytest.raises(Untraceable, match="Negated has code of its own"):
        ka.kernel(2 * Negated())


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_a_version_that_computes_something_else_is_caught(monkeypatch, scale):
    original = RBF.__call__
    monkeypatch.setattr(RBF, "__call__", lambda self, X, Y=None: original(self, X, Y) ** 1.001)
    with pytest.raises(Untraceable, match="but the formula read from it gives"):
        ka.kernel(RBF(scale))


@pytest.mark.parametrize(
    ("source", "domain", "message"),
    [
        (RBF([1, 2]), "R^3", "length_scale has 2 entries"),
        (RBF([1, 2]), "R^d", "takes the points of R\\^2"),
        (RBF(np.nan), None, "not finite"),
        (SVC(kernel="precomputed"), None, "precomputed"),
        (Ridge(), None, "Ridge has no kernel"),
    ],
)
def test_bad_input_is_named(source, domain, message):
    with pytest.raises(ka.FormulaError, match=message):
        ka.kernel(source, domain)
