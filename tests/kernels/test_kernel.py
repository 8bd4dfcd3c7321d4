import copy
import operator
import pickle
from fractions import Fraction

import numpy as np
import pytest

import kernelalgebra as ka
from kernelalgebra.kernels import kernel as module
from kernelalgebra.language.parser import parse

X = np.random.default_rng(0).normal(size=(5, 2))


@pytest.mark.parametrize("join", [operator.add, operator.sub, operator.mul, operator.truediv, operator.pow])
@pytest.mark.parametrize("other", [ka.Gaussian(2), 3, 0.5, Fraction(1, 3), np.float64(2), np.array(2), "pi/2"])
def test_an_operator_acts_on_each_entry(join, other):
    kernel = ka.Gaussian(1.5)
    values = other.gram(X) if isinstance(other, ka.Kernel) else np.pi / 2 if isinstance(other, str) else float(other)
    np.testing.assert_allclose(join(kernel, other).gram(X), join(kernel.gram(X), values))
    np.testing.assert_allclose(join(other, kernel).gram(X), join(values, kernel.gram(X)))


def test_the_closure_rules_build_the_tree_of_the_formula():
    built = 2 * ka.Gaussian(sigma="s") * ka.Polynomial(degree=3) + ka.exp(ka.Linear())
    assert built.claim().formula is parse("2*exp(-norm(x-y)^2/(2*s^2))*(dot(x,y) + 1)^3 + exp(dot(x,y))")
    assert str(built.claim().assumptions) == "s > 0"
    assert str(-ka.Linear()) == "-dot(x, y)"


@pytest.mark.parametrize("other", [None, [1, 2], object()])
def test_other_operands_are_refused(other):
    with pytest.raises(TypeError):
        ka.Linear() + other


def test_exp_and_the_constructor_say_how_to_read_a_formula():
    for build in (ka.exp, ka.Kernel):
        with pytest.raises(ka.FormulaError, match="call kernel"):
            build("x*y")


def test_a_long_sum_is_flat_and_keeps_each_value():
    total = sum(ka.Gaussian(width) * ka.Linear() for width in range(1, 301))
    assert len(total.formula.args) == 300
    assert total.formula.depth < 12
    assert list(total.values.values()) == list(range(1, 301))


def test_free_names_are_shared():
    kernel = (ka.Gaussian("s") + ka.Matern12("s")).bind(s=2)
    np.testing.assert_allclose(kernel.gram(X), ka.Gaussian(2).gram(X) + ka.Matern12(2).gram(X))


def test_bound_names_are_kept_apart_with_a_note():
    kernel = ka.Gaussian(1) + ka.Gaussian(1) * ka.Gaussian(3)
    assert sorted(kernel.values.values()) == [1, 1, 3]
    assert kernel.gradient(X)[1].keys() == kernel.values.keys()
    assert "sigma_2" in kernel.notes[0]


def test_a_free_name_does_not_take_the_value_of_a_bound_one():
    for kernel in (ka.Gaussian(2) + ka.Gaussian("sigma"), ka.Gaussian("sigma") + ka.Gaussian(2)):
        assert kernel.values == {"sigma_2": 2}
        assert kernel.claim().parameters == ("sigma",)


def test_a_name_cannot_be_a_number_and_a_vector():
    with pytest.raises(ka.FormulaError, match="two different ways"):
        ka.kernel("sum(a*x*y)") + ka.kernel("sum(a*x*y)", assume="vector(a)")


@pytest.mark.parametrize(
    ("value", "exact"), [(0.1, "1/10"), (1e-20, "1e-20"), ("1/3", "1/3"), (Fraction(2, 7), "2/7"), ("pi/2", "pi/2")]
)
def test_a_bound_value_is_exact_in_the_claim(value, exact):
    kernel = ka.kernel("exp(-abs(x-y)/s)", assume="s > 0").bind(s=value)
    assert kernel.claim().formula is parse(f"exp(-abs(x-y)/({exact}))")
    assert not kernel.claim().assumptions.conditions
    assert pickle.loads(pickle.dumps(kernel)).claim() == kernel.claim()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"sigm": 1}, "did you mean sigma"),
        ({"q": 1}, "it has sigma, n"),
        ({"x": 1}, "no parameter x"),
        ({"sigma": 0}, "sigma = 0 is outside the assumption sigma > 0"),
        ({"sigma": "3 - pi"}, "outside the assumption"),
        ({"n": 1.5}, r"integer\(n\)"),
        ({"sigma": 3, "n": 2}, r"sigma\^2 < 2\*n"),
        ({"sigma": float("nan")}, "finite"),
        ({"sigma": 1j}, "real number"),
        ({"sigma": None}, "real number"),
        ({"sigma": "two"}, "must be a number"),
        ({"sigma": "1/0"}, "not a real number"),
        ({"sigma": 10**400}, "range of a float"),
        ({"sigma": [1, 2]}, r"assume vector\(sigma\)"),
    ],
)
def test_bad_values_are_refused(values, message):
    kernel = ka.kernel("(sigma + x*y)^n", assume="sigma > 0, integer(n), sigma^2 < 2*n")
    with pytest.raises(ka.DataError, match=message):
        kernel.bind(**values)


def test_binding_leaves_the_original_and_reuses_the_evaluator():
    kernel = ka.Gaussian(1)
    rebound = kernel.bind(sigma=2)
    assert kernel.values == {"sigma": 1}
    assert module._compiled(rebound.unbound_claim) is module._compiled(kernel.unbound_claim)
    np.testing.assert_allclose(rebound(X, X[:2]), kernel.gram(X / 2, X[:2] / 2))
    np.testing.assert_allclose(rebound.operator(X) @ X[:, 0], rebound.gram(X) @ X[:, 0])
    with pytest.raises(TypeError):
        kernel.values["sigma"] = 3


def test_a_keyword_is_bound_with_an_underscore():
    assert ka.kernel("lambda*x*y").bind(lambda_=2).values == {"lambda": 2}


def test_arrays_are_copied_and_fix_the_dimension():
    scales = np.array([1.0, 2.0])
    kernel = ka.kernel("exp(-norm((x-y)/l))*dot(x, A @ y)", assume="vector(l), psd(A), l > 0")
    bound = kernel.bind(l=scales, A="[[1, 1/3], [1/3, 1]]")
    scales[0] = 5
    assert str(bound) == "exp(-norm((x - y)/[1, 2]))*dot(x, [[1, 1/3], [1/3, 1]] @ y)"
    assert str(bound.claim().domain) == "R^2"
    expected = ka.Matern12([1, 2]).gram(X) * (X @ np.array([[1, 1 / 3], [1 / 3, 1]]) @ X.T)
    np.testing.assert_allclose(bound.gram(X), expected)
    with pytest.raises(ka.DataError, match="coordinate"):
        bound.bind(l=[1, 2, 3]).claim()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"l": [1, -1]}, "l > 0"),
        ({"l": 2}, "a list of numbers"),
        ({"l": [1, 2, 3]}, "needs 2 entries"),
        ({"l": [1, np.inf]}, "finite"),
        ({"A": [[1, 2, 3], [1, 2, 3]]}, "square"),
        ({"A": [[1, 2], [3]]}, "square"),
        ({"A": [[1, 2], [2, 1]]}, "negative eigenvalue"),
        ({"A": [[1, 0], [1, 1]]}, "symmetric"),
    ],
)
def test_bad_arrays_are_refused(values, message):
    with pytest.raises(ka.DataError, match=message):
        ka.kernel("dot(x/l, A @ (y/l))", "R^2", "vector(l, R^2), psd(A), l > 0").bind(**values)


def test_formulas_are_bound_to_declared_functions_and_kernels():
    kernel = ka.kernel("f(x)*k1(x,y)*f(y)", assume="function(f), kernel(k1)")
    bound = kernel.bind(f="1+x^2", k1=ka.Brownian())
    assert bound.claim() == ka.kernel("(1+x^2)*min(x,y)*(1+y^2)", "[0,inf)").claim()
    with pytest.raises(ka.FormulaError, match="x alone"):
        kernel.bind(f="x*y")
    with pytest.raises(ka.FormulaError, match="cannot use f"):
        kernel.bind(f="f(x) + 1")


def test_dim_in_a_bound_formula_is_the_length_of_its_argument():
    kernel = ka.kernel("k1(x[1:], y[1:])", assume="kernel(k1)").bind(k1="dot(x,y)/dim")
    np.testing.assert_allclose(kernel.gram(X), np.outer(X[:, 1], X[:, 1]))


def test_a_weight_multiplies_both_sides():
    weights = 1 + (X**2).sum(1)
    weighted = ka.Gaussian().weighted("1 + norm(x)^2")
    np.testing.assert_allclose(weighted.gram(X), np.outer(weights, weights) * ka.Gaussian().gram(X))
    assert str(ka.Linear().weighted("f(x)", assume="function(f)")) == "f(x)*dot(x, y)*f(y)"


def test_an_input_map_moves_the_points_and_what_depends_on_their_length():
    image = np.c_[X, X[:, 0] ** 2]
    for kernel in (ka.Gaussian([1, 2, 3]), ka.Gibbs(), ka.CosineSimilarity()):
        np.testing.assert_allclose(kernel.mapped("[x[0], x[1], x[0]^2]").gram(X), kernel.gram(image))
    assert str(ka.ExpSineSquared().mapped("x^3").claim().domain) == "R"
    assert str(ka.Brownian().mapped("log(x)", domain="[1,inf)").domain) == "[1,inf)"


def test_features_give_the_inner_product_of_a_map():
    features = np.c_[X[:, 0], X[:, 1] ** 2]
    for written in ("[x[0], x[1]^2]", ["x[0]", "x[1]^2"]):
        np.testing.assert_allclose(ka.Features(written).gram(X), features @ features.T)
    assert str(ka.Features("[1, x, x^2]").claim().domain) == "R"
    with pytest.raises(ka.FormulaError, match="mentions y"):
        ka.Features("[x, y]")


def test_tunable_values_stay_free_until_they_are_bound():
    fixed = ka.Gaussian(2)
    tunable = ka.Kernel(fixed.formula, None, fixed.assumptions, fixed.values, tunable=frozenset({"sigma"}))
    assert (fixed + tunable).claim().parameters == ("sigma_2",)
    assert tunable.bind(sigma=2).claim() == fixed.claim()


def test_the_repr_is_the_call_that_builds_it():
    kernel = ka.kernel("a*exp(-sum(abs(x-y)/l))", "R^2", "vector(l), a > 0").bind(a="1/3", l=[1, 0.5])
    assert repr(kernel) == (
        "kernel('a*exp(-sum(abs(x - y)/l))', domain='R^2', assume='vector(l), a > 0').bind(a='1/3', l=[1, 0.5])"
    )
    assert {copy.deepcopy(kernel), kernel.bind(a=Fraction(1, 3))} == {kernel}
    assert kernel != kernel.bind(a=1 / 3)
    assert len({hash(kernel) for _ in range(9)}) == 1
    assert kernel._repr_latex_().startswith(r"$\displaystyle k(x, y) = ")


def test_a_parameter_is_bound_under_any_spelling_of_its_name():
    k = ka.kernel("σ₀*λ*exp(-|x-y|/ℓ)")
    assert k.bind(σ_0=2, lambda_=3, l=4) == k.bind(sigma0=2, λ=3, ell=4)
    assert dict(k.bind(l=4).values) == {"ell": 4}
    assert dict(ka.kernel("l*ell*x*y").bind(l=1).values) == {"l": 1}
    with pytest.raises(ka.DataError, match="twice"):
        k.bind(l=1, ell=2)
