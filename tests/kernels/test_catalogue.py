import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import kernelalgebra as ka
from kernelalgebra.kernels.catalogue import CATALOGUE
from kernelalgebra.language.claim import read_claim

NOT_VALID = {"Sigmoid"}
each_named = pytest.mark.parametrize("named", CATALOGUE.values(), ids=CATALOGUE)
X = np.random.default_rng(1).uniform(0.1, 1, (6, 2))


def points_in(domain):
    rng, (block,) = np.random.default_rng(0), domain.blocks
    shape = (12, domain.dimension or 2)
    if block.kind in ("integers", "finite"):
        return rng.integers(0, 2, shape)
    points = rng.uniform(-1 if block.low is None else 0.01, 1, shape)
    return points / np.linalg.norm(points, axis=1, keepdims=True) if block.kind == "sphere" else points


@each_named
def test_conformance(named):
    kernel = named()
    claim = kernel.claim()
    points = points_in(claim.domain)
    gram, slopes = kernel.gradient(points)
    np.testing.assert_allclose(gram, gram.T, atol=1e-12)
    np.testing.assert_allclose(kernel.gram(points), gram, atol=1e-7)
    np.testing.assert_allclose(kernel.diag(points), np.diag(gram), atol=1e-7)
    assert named.name in NOT_VALID or np.linalg.eigvalsh(gram)[0] > -1e-7
    assert slopes.keys() == set(named.examples) - {*named.structural, *named._assumptions.callables}
    assert all(np.isfinite(slope).all() for slope in slopes.values())
    assert pickle.loads(pickle.dumps(kernel)) == kernel
    reread = ka.kernel(str(kernel), str(claim.domain), str(claim.assumptions))
    np.testing.assert_allclose(reread.gram(points), gram, atol=1e-7)
    assert reread.claim() == read_claim(str(kernel), str(claim.domain), str(claim.assumptions))
    assert getattr(ka, named.name) is named


@each_named
def test_the_verdict_holds_over_the_usual_ranges(named):
    kernel = named(**{key: key for key in named.examples})
    verdict, timeout = ("invalid", 10) if named.name in NOT_VALID else ("valid", 60)
    assert ka.check(kernel, timeout=timeout).verdict == verdict


@pytest.mark.parametrize(
    "named", [named for named in CATALOGUE.values() if named.columns], ids=lambda named: named.name
)
def test_equal_entries_for_each_column_are_one_number(named):
    numbers = dict.fromkeys(named.columns, 0.7)
    arrays = dict.fromkeys(named.columns, [0.7, 0.7])
    np.testing.assert_allclose(named(**arrays, domain="R^2")(X), named(**numbers, domain="R^2")(X), atol=1e-12)


def test_values_agree_with_scikit_learn():
    pairwise = pytest.importorskip("sklearn.metrics.pairwise")
    theirs = pytest.importorskip("sklearn.gaussian_process.kernels")
    for ours, expected in [
        (ka.RBF(0.3), pairwise.rbf_kernel(X, gamma=0.3)),
        (ka.Laplacian(0.3), pairwise.laplacian_kernel(X, gamma=0.3)),
        (ka.Polynomial(3, 0.5, 2), pairwise.polynomial_kernel(X, degree=3, gamma=0.5, coef0=2)),
        (ka.Sigmoid(0.5, -1), pairwise.sigmoid_kernel(X, gamma=0.5, coef0=-1)),
        (ka.Chi2(2), pairwise.chi2_kernel(X, gamma=2)),
        (ka.CosineSimilarity(), pairwise.cosine_similarity(X)),
        (ka.Gaussian([1, 2]), theirs.RBF([1, 2])(X)),
        (ka.DotProduct(2), theirs.DotProduct(2)(X)),
        (ka.White(2), theirs.WhiteKernel(2)(X)),
        (ka.RationalQuadratic(2, 3), theirs.RationalQuadratic(2, 3)(X)),
        (ka.ExpSineSquared(2, 3, domain="R^2"), theirs.ExpSineSquared(2, 3)(X)),
        *((ka.Matern(2, nu), theirs.Matern(2, nu=nu)(X)) for nu in (0.5, 0.8, 1.5, 2.5, 3.5)),
    ]:
        np.testing.assert_allclose(ours.gram(X), expected, atol=1e-10, err_msg=repr(ours))


def test_a_number_outside_the_usual_range_builds_a_candidate():
    np.testing.assert_allclose(ka.GammaExponential(power=3).gram(X), np.exp(-(cdist(X, X) ** 3)))
    for kernel in (ka.GammaExponential(power=3), ka.Constant(-1), ka.Polynomial(2, offset=-1), ka.Polynomial(-1)):
        assert ka.check(kernel, timeout=60).verdict == "invalid"
    with pytest.raises(ka.DataError, match="outside the assumption"):
        ka.GammaExponential().bind(power=3)


def test_parameters_take_names_and_formulas():
    assert str(ka.Polynomial(3, offset=0)) == "dot(x, y)^3"
    assert str(ka.Polynomial("n", gamma="offset")) == "(offset*dot(x, y) + 1)^n"
    assert str(ka.Polynomial(2, "offset", "gamma")) == "(offset*dot(x, y) + gamma)^2"
    assert str(ka.RBF("1/a").assumptions) == "1/a > 0"
    assert str(ka.Gaussian(["a", "b"]).claim().domain) == "R^2"
    assert str(ka.Coregion(np.eye(3)).domain) == "{0,1,2}"
    assert ka.Gibbs("f").assumptions.kind("f") == "function"


def test_bad_arguments_are_refused():
    with pytest.raises(TypeError, match=r"Gaussian\(sigma=1"):
        ka.Gaussian(gamma=1)
    with pytest.raises(ka.DataError, match="one number"):
        ka.Polynomial(2, offset=[1, 2])
    with pytest.raises(ka.DataError, match="depend on the points"):
        ka.Gaussian("x")
    with pytest.raises(ka.FormulaError, match=r"write Gaussian\(\)"):
        ka.kernel(ka.Gaussian)
    assert list(inspect.signature(ka.Polynomial).parameters) == ["degree", "gamma", "offset", "domain"]


def test_the_manual_lists_each_kernel_with_its_parameters():
    manual = (Path(__file__).parents[2] / "docs" / "kernels.md").read_text("utf-8")
    assert [name for name, named in CATALOGUE.items() if f"`{name}({', '.join(named.examples)})`" not in manual] == []
