import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import kernelalgebra as ka

X, LABELS = make_circles(60, noise=0.05, factor=0.4, random_state=0)


@parametrize_with_checks(
    [
        ka.KernelFeatures(n_features=16),
        ka.KernelFeatures("(dot(x, y) + 1)^2"),
        ka.KernelFeatures(method="truncate", order=1),
        ka.KernelFeatures(method="nystrom", n_features=5),
    ]
)
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("formula", "n_features", "method", "width"),
    [
        ("(dot(x, y) + 1)^3", 10, "exact", 10),
        ("(dot(x, y) + 1)^3", 9, "sample", 9),
        ("exp(-norm(x - y))", 32, "sample", 32),
        ("dot(x, y) + noise(1)", 32, "nystrom", 2),
    ],
)
def test_it_chooses_a_method(formula, n_features, method, width):
    fitted = ka.KernelFeatures(formula, n_features=n_features, timeout=60).fit(X)
    assert fitted.method_ == method
    assert fitted.transform(X).shape[1] == len(fitted.get_feature_names_out()) == width


def test_a_search_tunes_a_parameter_in_a_pipeline():
    pipeline = make_pipeline(
        ka.KernelFeatures("exp(-g*norm(x - y)^2)", assume="g > 0", n_features=64), RidgeClassifier()
    )
    search = GridSearchCV(pipeline, {"kernelfeatures__values": [{"g": 1e-4}, {"g": 2}]}, cv=2).fit(X, LABELS)
    assert search.best_params_ == {"kernelfeatures__values": {"g": 2}} and search.best_score_ == 1


def test_a_kernel_object_keeps_its_values():
    kernel = ka.Gaussian(sigma=2) * ka.Polynomial(degree=2)
    features = ka.KernelFeatures(kernel, method="truncate", order=10, timeout=60).fit_transform(X)
    np.testing.assert_allclose(features @ features.T, kernel.gram(X), atol=1e-9)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"kernel": "-dot(x, y)"}, ka.NotProvedError, "invalid"),
        ({"kernel": "c*dot(x, y)", "assume": "c > 0"}, ka.DataError, "parameter c"),
        ({"kernel": "sum(min(x, y))", "domain": "[0,inf)^d"}, ka.DataError, "outside"),
        ({"method": "exact"}, ka.FeatureError, "infinitely many"),
        ({"method": "fast"}, ka.DataError, "method"),
    ],
)
def test_fitting_refuses_what_cannot_be_transformed(options, error, message):
    with pytest.raises(error, match=message):
        ka.KernelFeatures(**options, timeout=60).fit(X)
