"""Feature maps as a user calls them."""

import math
import pickle

import numpy as np
import pytest
import sympy
from sklearn.gaussian_process.kernels import RBF, DotProduct
from sklearn.kernel_approximation import RBFSampler
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import kernelalgebra as ka
from tests.features.specimens import error, points

x, c, dim, n = sympy.symbols("x c dim n")
GAUSSIAN = "exp(-norm(x - y)^2/2)"


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_the_cubic_on_the_line():
    assert ka.feature_map("(x*y + 1)^3").symbolic() == [1, sympy.sqrt(3) * x, sympy.sqrt(3) * x**2, x**3]


def test_parameters_stay_symbolic_until_they_are_bound():
    phi = ka.feature_map("(x*y + c)^2", assume="c >= 0")
    assert [feature**2 for feature in phi.symbolic()] == [c**2, 2 * c * x**2, x**4]
    np.testing.assert_allclose(phi.bind(c=2)([3]), [[2, 6, 9]])
    assert phi.bind(c=0).dimension == 1
    with pytest.raises(ka.DataError, match="no value is bound to the parameter c"):
        phi([3])
    with pytest.raises(ka.DataError, match="c >= 0"):
        phi.bind(c=-1)


@pytest.mark.parametrize(
    ("formula", "domain", "dimension"),
    [
        ("(dot(x, y) + 1)^3", "R^2", 10),
        ("cos(x - y)", "R", 2),
        ("cos(x - y)^2 + 1", "R", 3),
        ("(x*y + 1)*(x*y + 2) + x*y", "R", 3),
        ("(x + 1)*(y + 1) + x*y + 1", "R", 2),
        ("(dot(x, y) + 1)^2", "S^2", 9),
        ("(dot(x, y) + 1)^3", "{0,1}^2", 4),
        ("delta(x, y)", "{0,1,2}", 3),
        ("0", "R", 0),
    ],
)
def test_a_finite_map_has_the_least_dimension(formula, domain, dimension):
    phi = ka.feature_map(formula, domain, timeout=60)
    X = points(phi.claim, 30)
    assert phi.dimension == len(phi.symbolic()) == np.linalg.matrix_rank(phi.kernel.gram(X)) == dimension
    assert error(phi, phi.kernel, X) < 1e-12


@pytest.mark.parametrize(
    ("formula", "assume", "dimension"),
    [
        ("(dot(x, y) + 1)^3", "", sympy.binomial(dim + 3, 3)),
        ("(dot(x, y) + 1)^5*(dot(x, y) + 2)^5", "", sympy.binomial(dim + 10, 10)),
        ("dot(x, y)^n", "integer(n), n > 0", sympy.binomial(dim + n - 1, n)),
        ("prod(1 + x*y)", "", 2**dim),
        ("prod(1 + x*y) + 1", "", sympy.Function("at_most")(2**dim + 1)),
        (GAUSSIAN, "", math.inf),
    ],
)
def test_the_dimension_in_every_dimension(formula, assume, dimension):
    assert ka.feature_map(formula, "R^d", assume, timeout=60).dimension == dimension


@pytest.mark.parametrize("formula", ["(dot(x, y)/8 + 2)^3", "(dot(x, y)/8)^4", "(1 + sum(x*y)/8)^2*cos(x[0] - y[0])"])
@pytest.mark.parametrize("shape", [(0, 3), (5, 1), (5, 4), (6000, 16)])
def test_a_map_takes_its_size_from_the_data(formula, shape):
    phi, X = ka.feature_map(formula, "R^d", timeout=60), normal(*shape)
    with threadpool_limits(2):
        features = phi(X)
    assert features.shape == (len(X), phi.in_dimension(X.shape[1]).dimension)
    np.testing.assert_allclose(features[-5:] @ features[:5].T, phi.kernel.gram(X[-5:], X[:5]), atol=1e-10)


@pytest.mark.parametrize("formula", ["cosh(dot(x, y))*x[0]*y[0]", "exp(-norm(x - y)^2) + x[0]*y[0]"])
def test_a_proof_that_splits_off_a_coordinate_serves_one_dimension(formula):
    phi, X = ka.feature_map(formula, "R^d", timeout=60).in_dimension(1), normal(4, 1)
    assert phi.symbolic() and phi.symbolic(integral=True)
    assert error(phi.truncate(12), phi.kernel, X) < 1e-6 and error(phi.sample(4096), phi.kernel, X) < 0.05


@pytest.mark.parametrize(
    "source",
    [
        ka.Features("[x[0], x[1], x[0]^2, x[1]^2, x[0]*x[1]]"),
        ka.Polynomial(degree=2) * 3 + ka.Linear(),
        DotProduct(sigma_0=2) ** 2,
        lambda u, v: (u @ v + 1) ** 2,
        ka.kernel("dot(x/l, y/l)^2", assume="vector(l), l > 0").bind(l=[1, 2]),
        ka.kernel("dot(x, A @ y)", assume="psd(A)").bind(A=[[2, 1], [1, 2]]),
    ],
    ids=["features", "algebra", "sklearn", "function", "vector", "matrix"],
)
def test_any_source_has_a_map(source):
    assert error(ka.feature_map(source, timeout=60), ka.kernel(source), normal(8, 2)) < 1e-12


@pytest.mark.parametrize("unit", [-15, 15])
def test_weights_beyond_the_range_of_a_float(unit):
    X = normal(4, 2) * 10.0**unit
    for formula in (f"(dot(x, y)/10^({2 * unit}) + 1)^20", f"(dot(x, y)/10^({2 * unit}))^20"):
        phi = ka.feature_map(formula, timeout=60)
        assert error(phi, phi.kernel, X) < 1e-12
    phi = ka.feature_map(f"exp(-(x - y)^2/10^({2 * unit}))", timeout=60)
    assert error(phi.truncate(70), phi.kernel, X[:, 0]) < 1e-12


def test_the_map_of_given_features_is_those_features():
    phi = ka.feature_map(ka.Features("[x[0], x[1], x[0]^2, x[1]^2, x[0]*x[1]]"), "R^2")
    assert phi.dimension == 5 and sorted(phi([[2, 3]])[0]) == [2, 3, 4, 6, 9]


def test_binding_a_declared_kernel_makes_its_map_computable():
    phi = ka.feature_map("k(x, y)^2 + 1", "R", "kernel(k)")
    assert "`declared`" in phi.obstacle and phi.methods == ("nystrom",)
    assert phi.bind(k="x*y").symbolic() == [1, x**2]


def test_the_kernel_trick():
    X, unseen = normal(80, 2)[:60], normal(80, 2)[60:]
    labels, phi = X[:, 0] ** 3 - X[:, 0] > X[:, 1], ka.feature_map("(dot(x, y) + 1)^3")
    explicit = SVC(kernel="linear", tol=1e-9).fit(phi(X), labels).decision_function(phi(unseen))
    implicit = SVC(kernel="poly", degree=3, gamma=1, coef0=1, tol=1e-9).fit(X, labels).decision_function(unseen)
    np.testing.assert_allclose(explicit, implicit, atol=1e-6)


@pytest.mark.parametrize(
    ("formula", "domain", "radius", "lost"),
    [
        ("exp(x*y)", "R", 1, math.e - 8 / 3),
        ("1/(1 - x*y)", "(-1,1)", 0.5, 0.25**4 / 0.75),
        (GAUSSIAN, "R^d", 1, 1 - 8 / 3 / math.e),
        ("1/(1 - x*y)", "(-1,1)", 1, math.inf),
    ],
)
def test_the_bound_of_one_series_is_its_tail(formula, domain, radius, lost):
    assert lost <= ka.feature_map(formula, domain).truncate(3).error_bound(radius) <= 1.001 * lost


def test_a_seed_fixes_the_features_of_a_point():
    phi, X = ka.feature_map(f"{GAUSSIAN}*(1 + dot(x, y)) + exp(-norm(x - y))", timeout=60), normal(9, 3)
    features = phi.sample(101, seed=1)(X)
    assert features.shape == (9, 101)
    np.testing.assert_allclose(phi.sample(101, seed=1)(X[4:5]), features[4:5], atol=1e-6)
    assert not np.allclose(phi.sample(101, seed=2)(X), features)
    fresh = phi.sample(8, seed=None)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fresh))(X), fresh(X))


@pytest.mark.parametrize("columns", [2, 8])
@pytest.mark.parametrize("count", [1, 6])
def test_spread_directions_are_unbiased(columns, count):
    phi, X = ka.feature_map(GAUSSIAN), normal(3, columns) / math.sqrt(columns)
    estimates = np.array([Z @ Z.T for Z in (phi.sample(count, seed)(X) for seed in range(200))])
    assert (abs(estimates.mean(0) - rbf_kernel(X, gamma=0.5)) <= 4 * estimates.std(0) / math.sqrt(200) + 1e-6).all()


def test_gaussian_features_have_under_a_third_of_the_error_of_rbfsampler():
    X, phi = normal(200, 8), ka.feature_map("exp(-norm(x - y)^2/8)")
    ours = (phi.sample(1024, seed)(X) for seed in range(10))
    theirs = (RBFSampler(gamma=1 / 8, n_components=1024, random_state=seed).fit_transform(X) for seed in range(10))
    errors = [np.mean([(Z @ Z.T - rbf_kernel(X, gamma=1 / 8)) ** 2 for Z in side]) for side in (ours, theirs)]
    assert errors[0] < errors[1] / 3


@pytest.mark.parametrize("formula", ["1/(1 - x*y)", "-log(1 - x*y)", "pi - acos(x*y)"])
def test_a_slow_series_is_sampled_to_the_edge_of_its_disc(formula):
    phi = ka.feature_map(formula, "(-1,1)", timeout=60)
    assert error(phi.sample(2**15), phi.kernel, [0.995, -0.9, 0.3]) < 0.04


@pytest.mark.parametrize("formula", ["exp(-sum((x - y)^2/(x + y)))", "exp(sum(min(x, y)))"])
def test_the_exponential_of_an_infinite_map_is_sampled_where_it_is_large(formula):
    phi = ka.feature_map(formula, "(0,inf)^d", timeout=60)
    assert "white noise over" in str(phi)
    assert error(phi.sample(4096), phi.kernel, 1 + abs(normal(6, 4))) < 0.08


def test_a_symbolic_map_names_its_step_and_offers_nystrom():
    phi, X = ka.feature_map(RBF() + ka.to_sklearn(ka.kernel("noise(1)")), timeout=60), normal(20, 2)
    for attempt in (lambda: phi(X), lambda: phi.sample(10), lambda: phi.truncate(2)):
        with pytest.raises(ka.FeatureError, match=r"step `noise`.*nystrom\(X\)"):
            attempt()
    features = phi.nystrom(X)(X)
    np.testing.assert_allclose(features @ features.T, rbf_kernel(X, gamma=0.5), atol=1e-9)
    assert phi.nystrom(X, 5).dimension == 5


@pytest.mark.parametrize(
    ("source", "verdict"),
    [("max(x, y)", "invalid"), ("x*y + c", "conditional"), (lambda u, v: float(str(u[0] * v[0])), "unknown")],
    ids=["invalid", "conditional", "unknown"],
)
def test_a_kernel_that_is_not_proved_has_no_map(source, verdict):
    with pytest.raises(ka.NotProvedError, match=verdict) as refusal:
        ka.feature_map(source, timeout=60)
    assert refusal.value.verdict == refusal.value.result.verdict == verdict
    assert pickle.loads(pickle.dumps(refusal.value)).verdict == verdict


def test_a_map_that_is_too_large_is_refused_with_its_dimension():
    with pytest.raises(ka.FeatureError, match=f"dimension {math.comb(110, 10):,}"):
        ka.feature_map("(dot(x, y) + 1)^10")(normal(2, 100))
    with pytest.raises(ka.FeatureError, match=f"dimension {math.comb(70, 20):,}"):
        ka.feature_map(GAUSSIAN).truncate(20)(normal(2, 50))
    with pytest.raises(ka.FeatureError, match="fewer rows"):
        ka.feature_map(GAUSSIAN).sample(20_000)(np.zeros((200_000, 1)))


@pytest.mark.parametrize(
    ("formula", "domain", "attempt", "message"),
    [
        (GAUSSIAN, "R^d", lambda phi: phi([1]), r"truncate\(order\) or sample"),
        ("min(x, y)", "[0,1]", lambda phi: phi.truncate(2), "an integral"),
        ("min(x, y)", "[0,1]", lambda phi: phi.sample(4)([0.5, 2]), "row 1.*outside"),
        ("dot(x, y)", "R^2", lambda phi: phi([[1, 2, 3]]), "3 column"),
        ("x*y", "R", lambda phi: phi([1, math.nan]), "row 1"),
        ("(x*y)^3", "R", lambda phi: phi([1, 1e200]), "row 1, overflow"),
        (GAUSSIAN, "R^d", lambda phi: phi.sample(0), "n_features"),
        (GAUSSIAN, "R^d", lambda phi: phi.sample(4, seed=1.5), "seed"),
        (GAUSSIAN, "R^d", lambda phi: phi.truncate(-1), "order"),
        (GAUSSIAN, "R^d", lambda phi: phi.truncate(1).error_bound(-1), "radius"),
        ("sum(exp(x*y))", "R^d", lambda phi: phi.truncate(1).error_bound(1), "in_dimension"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(formula, domain, attempt, message):
    with pytest.raises((ka.FeatureError, ka.DataError), match=message):
        attempt(ka.feature_map(formula, domain, timeout=60))
