import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kernelalgebra as ka
from kernelalgebra.language.claim import read_claim


@pytest.mark.parametrize(
    "formula",
    [
        "(x-x0)*(y-x0)*t1 + l1",
        "exp(-abs(x-y)/Tx)*lx*ly",
        "e^(x*y) + 2^-x^2*2^-y^2",
        "x^t*y^t",
        "(x > y) + gamma*beta",
        "1/2*x*y/a/b",
        "x*c",
        "a*b",
        "mean*power*square*x*y",
    ],
)
def test_core_text_keeps_its_core_meaning(formula):
    assert ka.kernel(formula).claim() == read_claim(formula)


def test_core_text_loads_no_heavy_library():
    script = (
        "import sys, kernelalgebra as ka; ka.kernel('exp(-norm(x-y)^2/s)', 'R^d', 's > 0');"
        "print([name for name in ('lark', 'numpy', 'sympy') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("typed", "assume", "formula", "domain", "assumed"),
    [
        ("e^{-|x-y|}", "", "exp(-abs(x - y))", "R", ""),
        ("exp(-|x-y|) + x·y", "", "exp(-norm(x - y)) + dot(x, y)", "R^d", ""),
        ("min(x,y)·exp(-|x-y|)", "", "min(x, y)*exp(-abs(x - y))", "R", ""),
        ("x^T*y^T", "T > 0", "x^T*y^T", "R", "T > 0"),
        ("x^TAy", "A psd", "dot(x, A @ y)", "R^d", "psd(A)"),
        ("xTAy", "A ⪰ 0", "dot(x, A @ y)", "R^d", "psd(A)"),
        ("x.dot(A).dot(y)", "psd(A)", "dot(A @ x, y)", "R^d", "psd(A)"),
        ("x^T A^T A y", "A is a matrix", "dot(A @ x, A @ y)", "R^d", "matrix(A)"),
        ("φ(x)^T φ(y)", "function(φ, R^m)", "dot(phi(x), phi(y))", "R^d", "function(phi, R^m)"),
        ("K(x,z) = aK_1(x,z)K_2(x,z)", "K1, K2 are kernels", "a*K1(x, y)*K2(x, y)", "R^d", "kernel(K1), kernel(K2)"),
        (r"\sum_i x_i y_i/\ell_i", "vector(ell), ℓ > 0", "sum(x*y/ell)", "R^d", "vector(ell), ell > 0"),
        ("Σ_i x_i·y_i ‖x_i − y_i‖", "", "sum(x*y*abs(x - y))", "R^d", ""),
        ("(xy+c)^n", "n integer, n ≥ 1; c≥0", "(x*y + c)^n", "R", "n >= 1, c >= 0, integer(n)"),
        ("(xy+c)^n", "n ∈ ℕ₀ and c is positive", "(x*y + c)^n", "R", "integer(n), n >= 0, c > 0"),
        ("a*x*y + b", "a, b > 0", "a*x*y + b", "R", "a > 0, b > 0"),
        ("exp(-|x-y|^p)", r"p \in (0, 2]", "exp(-abs(x - y)^p)", "R", "p > 0, p <= 2"),
        ("1/(1 - x·y)", "‖x‖ < 1", "1/(1 - dot(x, y))", "R^d", "norm(x) < 1"),
        ("min(x,y)", "x > 0, y > 0", "min(x, y)", "R", "x > 0"),
        ("min(s,t)", "s, t ≥ 0", "min(x, y)", "R", "x >= 0"),
        (r"K(s,t) = min(s,t), s,t \in [0,1]", "", "min(x, y)", "[0,1]", ""),
        ("exp(-|x-y|/l) with l = 2a and a > 0", "", "exp(-abs(x - y)/(2*a))", "R", "a > 0"),
        ("k(x,y) = 1 - |x-y| if |x-y| < 1, 0 otherwise", "", "where(abs(x - y) < 1, 1 - abs(x - y), 0)", "R", ""),
        (r"\operatorname{Cov}(X_s, X_t) = \min(s,t)", "", "min(x, y)", "R", ""),
        ("cov(f(x), f(x')) = xx'", "", "x*y", "R", ""),
        (r"K_{ij} = x_i^T x_j + \delta_{ij}", "", "dot(x, y) + noise(1)", "R^d", ""),
        ("x0*y0 + x1*y1", "", "x[0]*y[0] + x[1]*y[1]", "R^d", ""),
        ("exp(-σ(x-y)^2)", "", "exp(-sigma*(x - y)^2)", "R", ""),
    ],
)
def test_formulas_with_assumptions(typed, assume, formula, domain, assumed):
    claim = ka.kernel(typed, assume=assume).claim()
    assert (str(claim.formula), str(claim.domain), str(claim.assumptions)) == (formula, domain, assumed)


@pytest.mark.parametrize(
    ("typed", "domain"),
    [
        ("ℝ^d", "R^d"),
        ("ℝⁿ", "R^d"),
        (r"\mathbb{R}^{n}", "R^d"),
        ("R3", "R^3"),
        ("x, y ∈ ℝ³", "R^3"),
        ("[0, ∞)", "[0,inf)"),
        ("ℝ₊ⁿ", "[0,inf)^d"),
        ("R_{>0}", "(0,inf)"),
        ("]0,1[", "(0,1)"),
        ("[0; 2π]", "[0,2*pi]"),
        ("ℤ⁺", "N+"),
        ("ℕ₀", "N0"),
        ("{1,…,4}", "{1,2,3,4}"),
        ("{1,2,3,...}", "N+"),
        (r"\{0,1\}^n", "{0,1}^d"),
        ("S^{d-1}", "S^d"),
        ("the unit circle", "S^1"),
        ("[0,1]^n × ℝ", "[0,1]^d x R"),
    ],
)
def test_typed_domains(typed, domain):
    assert str(ka.kernel("1", typed).domain) == domain


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        (["x*z"], "the points x and z"),
        (["x*c"], "does not mention y"),
        (["exp(-(x-y)^2/2σ^2)"], "all of 2*sigma^2"),
        (["1/2 (x-y)^2"], "by 2 alone"),
        (["x_1*y_1"], "x_1 is x[0]"),
        (["cos(ax - ay)"], "ax is read as a x"),
        (["exp(-gamma(x-y)^2)"], "Gamma function"),
        (["x*y", "R+"], "write (0,inf) to leave out 0"),
        (["x·y/‖x‖‖y‖", "R^2", "x ≠ 0"], "the origin alone"),
        (["a*x*y + b", None, "0 < a, b < 1"], "write 0 < a < 1, 0 < b < 1"),
        (["exp(i*(x-y))"], "not as the imaginary unit"),
        (["sigma*x*y", None, "sigm > 0"], "sigm, which is not in the formula"),
        (["xy, x ∈ [0,1]", "R"], "replaces [0,1]"),
    ],
)
def test_a_reading_that_is_not_literal_is_noted(arguments, note):
    assert any(note in found for found in ka.kernel(*arguments).notes)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["epx(-|x-y|)"], "did you mean exp"),
        (["Erfc[x y]"], "did you mean erfc"),
        (["x*y", "ℝ³"], "did you mean dot"),
        (["exp(-d(x,y))"], "name the distance"),
        (["x^TAy"], "A"),
        (["x*z", None, "z > 0"], "named like a point"),
        (["(x-x1)*(y-y1)"], "ambiguous"),
        (["(x-x_1)*(y-x_1)"], "the point itself"),
        (["(1 + xy)^1/2"], r"a\^\(1/b\)"),
        (["1/2xy"], "below the line"),
        (["k(х,у) = ху"], "CYRILLIC SMALL LETTER HA"),
        (["exp(-|x-y|) is valid"], "the word 'is'"),
        (["exp(-r) where r = s, s = r"], "through itself"),
        ([r"\sum_i \left(x_i \sum_j x_i y_j\right)"], "outer index"),
        (["x*y", "ℕ"], "N0 at 0"),
        (["x*y", "{1,3,...,6}"], "equal steps"),
        (["x*y", None, "a"], "expected a comparison"),
        (["x*y", None, "y > 0"], "state it for x"),
        (["x*y", None, ["a > 0"]], "are text"),
        ([""], "the text ends"),
    ],
)
def test_refusals_name_the_cause(arguments, message):
    with pytest.raises(ka.FormulaError, match=message):
        ka.kernel(*arguments)


def test_an_error_points_at_the_place_in_the_text_as_typed():
    with pytest.raises(ka.FormulaError) as caught:
        ka.kernel(r"κ(x,y) = σ² \left(‖x−y‖ + epx(x)\right)")
    _, excerpt, pointer = str(caught.value).split("\n")
    assert excerpt[pointer.index("^") :].startswith("epx")


@pytest.mark.parametrize(
    "text",
    [
        "(" * 10_000 + "x·y" + ")" * 10_000,
        "|" * 10_000 + "x",
        "√" * 10_000 + "x",
        "x·y" + "/σ" * 1_000,
        "σ" + "^σ" * 1_000,
        "xy" + "!" * 1_000,
        "not " * 1_000 + "σ",
        "σ" * 200_001,
        "σ + " + "9" * 2_000,
        "cot(" * 40 + "xy" + ")" * 40,
        r"\sum_{k=1}^{999999} xy",
    ],
    ids=lambda text: text[:12],
)
def test_limits_hold_for_typed_text(text):
    with pytest.raises(ka.FormulaError, match="nested more than|limit is|at most|more than 200,000|too many"):
        ka.kernel(text)


def test_a_kernel_takes_another_domain_and_more_assumptions():
    kernel = ka.kernel(ka.Gaussian("sigma"), "ℝ²", "σ < 1")
    assert (str(kernel.domain), str(kernel.assumptions)) == ("R^2", "sigma > 0, sigma < 1")
    with pytest.raises(ka.DataError, match="outside the assumption"):
        ka.kernel(ka.Gaussian(2), assume="sigma < 1")


PARTS = r"""x y x' z x_i y_i x_1 a A σ 2 e T ^ ^T _ + - * / · @ ( ) [ ] { } | ‖ < > , ; = ! ' . exp sin min sum dot √ ²
    \frac \sum_i \sum_{i=1}^2 \prod \left \mathbf K_ [0] .dot if else where in k(x,y)= \begin{cases} \end{cases} & \\"""


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([*PARTS.split(), " "]), max_size=9).map("".join))
def test_any_text_is_read_as_a_core_formula_or_refused(text):
    try:
        claim = ka.kernel(text, assume="psd(A)").claim()
    except ka.FormulaError:
        return
    assert read_claim(str(claim.formula), str(claim.domain), str(claim.assumptions)).parameters == claim.parameters


def test_an_assumption_that_is_always_true_changes_nothing():
    assert ka.kernel("a*x*y", assume="1").claim().formula is ka.kernel("a*x*y").claim().formula
