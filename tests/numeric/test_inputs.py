import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from kernelalgebra.errors import DataError
from tests.numeric.support import assert_close, evaluator, normal

LINEAR = evaluator("dot(x,y)")
POINTS = np.arange(6).reshape(3, 2)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        pd.DataFrame,
        lambda points: pd.DataFrame(points).astype({0: "Int64", 1: "float32"}),
        lambda points: points.astype(np.uint8),
        lambda points: points.astype(">f8"),
        lambda points: np.asfortranarray(points, float),
        lambda points: np.repeat(points * 1.0, 2, axis=1)[:, ::2],
        np.ma.masked_array,
    ],
)
def test_forms_of_the_same_points(form):
    assert np.array_equal(LINEAR.gram(form(POINTS)), POINTS @ POINTS.T)


def test_a_tensor_that_tracks_gradients():
    torch = pytest.importorskip("torch")
    assert np.array_equal(LINEAR.gram(torch.tensor(POINTS * 1.0, requires_grad=True)), POINTS @ POINTS.T)


def test_inputs_are_only_read(backend):
    points = normal(300, 3)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    points.flags.writeable = False
    assert_close(evaluator("dot(x,y)", "S^2").gram(points), points @ points.T)
    assert_close(LINEAR.gram(points, points), points @ points.T)


@pytest.mark.parametrize("count", [0, 4, 300])
def test_single_precision_is_kept(count):
    kernel, values = evaluator("a*dot(x,y)"), {"a": 2}
    points = normal(count, 2).astype(np.float32)
    matrix, slopes = kernel.gradient(points, values)
    product = kernel.operator(points, values) @ points
    results = [kernel.gram(points, points, values), kernel.diag(points, values), matrix, slopes["a"], product]
    assert {result.dtype for result in results} == {np.dtype(np.float32)}
    np.testing.assert_allclose(matrix, 2 * points @ points.T, atol=1e-5)
    assert kernel.gram(points, normal(3, 2), values).dtype == np.float64


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([[1, 2], [3, np.nan]], None, "X, row 1, column 1 is nan"),
        ([[1, 2]], [[np.inf, 2]], "Y, row 0, column 0 is inf"),
        (np.ma.masked_equal([[1, 2]], 2), None, "row 0, column 1 is nan"),
        ([[1, 2]], [[1, 2, 3]], r"X has 2 column\(s\), but Y has 3"),
        ([[1, 2], [3]], None, "ragged: row 1"),
        (pd.DataFrame({"a": [1], "b": ["tall"]}), None, "row 0, column 1 is 'tall'"),
        ([1j], None, "real numbers, not complex128"),
        (np.zeros((2, 2, 2)), None, r"its shape is \(2, 2, 2\)"),
        (None, None, "X is None"),
        (sparse.eye_array(2), None, "toarray"),
    ],
)
def test_bad_arrays(x, y, message):
    with pytest.raises(DataError, match=message):
        LINEAR.gram(x, y)


@pytest.mark.parametrize(
    ("domain", "assume", "points", "message"),
    [
        ("[0,1]^2", "", [[0, 1], [0.5, 1.5]], r"row 1, column 1 is outside .*\[0,1\]\^2"),
        ("(0,inf)", "", [1, 0], "row 1, column 0"),
        ("Z", "", [1, 2.5], "row 1"),
        ("R x {0,1}", "", [[7, 0], [7, 2]], "row 1"),
        ("S^1", "", [[1, 0], [1, 0.1]], "row 1 is outside"),
        ("simplex^d", "", [[0.5, 0.6]], "row 0 is outside"),
        ("R^d", "norm(x) > 0", [[1, 0], [0, 0]], r"row 1 .*norm\(x\) > 0"),
        ("R^3", "", [[1, 2]], r"2 column\(s\), but on R\^3 the kernel takes 3"),
    ],
)
def test_points_outside_the_domain(domain, assume, points, message):
    with pytest.raises(DataError, match=message):
        evaluator("dot(x,y)", domain, assume).gram(points)


@pytest.mark.parametrize(
    ("formula", "assume", "values", "message"),
    [
        ("a*b*dot(x,y)", "", {"a": 1}, "parameter b: use bind"),
        ("dot(x,y)", "norm(x) < r", {}, "parameter r"),
        ("f(x)*f(y)", "function(f)", {}, "parameter f"),
        ("a*dot(x,y)", "a > 0", {"a": -1}, "a > 0 fails at a = -1"),
        ("a*dot(x,y)", "a > dim", {"a": 1}, "a > dim fails"),
        ("a*dot(x,y)", "", {"a": np.nan}, "parameter a is nan"),
        ("a*dot(x,y)", "", {"a": [1, 2]}, r"assume vector\(a\)"),
        ("dot(l*x,y)", "vector(l)", {"l": [1, 2, 3]}, "l has length 3.*needs 2"),
        ("dot(x, A @ y)", "matrix(A)", {"A": np.eye(3)}, "A has length 3.*needs 2"),
        ("dot(x, A @ y)", "matrix(A)", {"A": [1, 2]}, "square matrix"),
        ("dot(x, A @ y)", "psd(A)", {"A": [[1, 2], [2, 1]]}, "declared psd"),
        ("A[x[0], y[0]]", "psd(A)", {"A": np.eye(2)}, "undefined at rows 0 and 1"),
    ],
)
def test_bad_values(formula, assume, values, message):
    with pytest.raises(DataError, match=message):
        evaluator(formula, None, assume).gram(POINTS, None, values)


def test_an_array_changed_in_place_is_read_again():
    kernel, values = evaluator("dot(l*x, y)", None, "vector(l)"), {"l": np.ones(2)}
    before = kernel.gram(POINTS, None, values)
    values["l"] *= 2
    assert_close(kernel.gram(POINTS, None, values), 2 * before)
