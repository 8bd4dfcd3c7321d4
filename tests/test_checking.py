import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import kernelalgebra as ka
from kernelalgebra.algebra import solver


def test_proving_the_gaussian_loads_no_heavy_library():
    code = (
        "import sys, kernelalgebra as ka; ka.check('exp(-norm(x-y)^2/(2*s^2))').explain();"
        "print(sorted({'numpy', 'scipy', 'sympy', 'z3'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_the_sigmoid_is_refuted_on_a_few_small_points():
    points = json.loads(ka.check("tanh(dot(x,y) + 1)").to_json())["counterexample"]["points"]
    assert len(points) <= 4
    assert all(abs(int(coordinate)) <= 3 for point in points for coordinate in point)


def test_a_result_has_no_truth_value():
    with pytest.raises(TypeError, match="unknown"):
        bool(ka.check("x*y"))


def test_a_result_survives_pickling():
    result = ka.check("x*y + c")
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


@pytest.mark.parametrize(("key", "value"), [("formula", "min(x, y) - 1"), ("domain", "R"), ("verdict", "invalid")])
def test_an_edited_result_does_not_verify(key, value):
    with pytest.raises(ka.CertificateError):
        ka.verify(json.dumps(ka.check("min(x,y)", "[0,1]").to_data() | {key: value}))


def test_the_timeout_gives_unknown_on_any_thread():
    with ThreadPoolExecutor(2) as pool:
        hurried, patient = pool.map(lambda seconds: ka.check("exp(-norm(x-y))", timeout=seconds), [1e-9, 60])
    assert (hurried.verdict, patient.verdict) == ("unknown", "valid")


def test_a_slice_may_be_empty_in_the_lowest_dimension():
    assert ka.check("dot(x[1:], y[:-1])*prod(log(x*y))", "B^d").verdict == "invalid"


def test_assert_valid_shows_the_evidence():
    assert ka.assert_valid("x*y").verdict == "valid"
    with pytest.raises(AssertionError, match="Counterexample"):
        ka.assert_valid("x + y")
    with pytest.raises(AssertionError, match="conditional"):
        ka.assert_valid("c*x*y")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("epx(x*y)",), "did you mean exp"),
        (("x*y", "R^3"), "did you mean dot"),
        (("a*x*y", "R", "a > 1, a < 0"), "nothing satisfies"),
        (("x*y", "[1,0]"), "empty"),
        (("x*y", "R", "", -1), "timeout"),
        (("9^9^9^9",), "limit of 10,000"),
        (("(x*y+1)^1000000",), "limit of 10,000"),
        (("2^(-10^5)*x*y",), "limit of 10,000"),
        (("(" * 10_000 + "x*y" + ")" * 10_000,), "nested more than"),
        (("dot(x,y)", "R^1000000000"), "100,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ka.FormulaError, match=message):
        ka.check(*arguments)


def test_what_replays_once_replays_every_time():
    """z3 proves the bounds here or gives up, by what a shared context was asked before."""
    haversine = "(1-cos(x[0]^3-y[0]^3))/2 + cos(x[0]^3)*cos(y[0]^3)*(1-cos(x[1]^3-y[1]^3))/2"
    saved = ka.check(f"exp(-2*asin(sqrt({haversine})))", "R^2", timeout=90).to_json()
    for _ in range(4):
        solver._is_unsatisfiable.cache_clear()
        assert ka.verify(saved).verdict == "valid"


@pytest.mark.parametrize("false", ["(exp(x - y) - 1)/(x - y)", "(x + y)/(exp(x + y) - 1)", "(1 - exp(x + y))/(x + y)"])
def test_a_rule_with_no_side_condition_proves_no_neighbour(false):
    proof = ka.check("(exp(x+y) - 1)/(x+y)", timeout=90).to_data()
    assert "uniform_moment" in json.dumps(proof["certificate"])
    with pytest.raises(ka.CertificateError, match="another formula|must be defined"):
        ka.verify(proof | {"formula": false})
