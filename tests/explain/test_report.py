import subprocess
import sys
from pathlib import Path

import pytest

from kernelalgebra.checker.findings import Findings, Obstacle
from kernelalgebra.errors import FormulaError
from kernelalgebra.explain import explain
from tests.explain.samples import checked, conditional, gaussian, proved, refuted, sigmoid, step


def words(findings):
    return " ".join(explain(findings).split())


def in_order(text, *parts):
    places = [text.find(part) for part in parts]
    return -1 not in places and places == sorted(places)


def test_the_gaussian_reads_as_in_a_textbook():
    assert in_order(
        words(gaussian()),
        "Kernel: k(x, y) = exp(-norm(x - y)^2/(2*s^2))",
        "Domain: R^d",
        "Assuming: s > 0",
        "Verdict: valid",
        "= exp(-(norm(x)^2 - 2*dot(x, y) + norm(y)^2)/(2*s^2)) (expand the square)",
        "= f(x)*exp(dot(x, y)/s^2)*f(y)",
        "f(x) = exp(-norm(x)^2/(2*s^2))",
        "the linear kernel",
        "k2(x, y) = k1(x, y)/s^2",
        "k3(x, y) = exp(k2(x, y))",
        "5. k(x, y) = f(x)*k3(x, y)*f(y)",
    )


def test_a_counterexample_shows_its_points_matrix_and_sum():
    assert in_order(words(sigmoid()), "1 1 1 2 2 -1", "[ 0.964028 0.995055 ]", "is about -0.0261727")


def test_a_condition_is_called_sufficient():
    assert in_order(words(conditional()), "whenever a >= 0", "sufficient", "Suppose that a >= 0", "Let a = -1")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("-a*x*y", "fail for every admitted value"), ("(a - 2)*x*y", "when a = 1. Other values are undecided")],
)
def test_it_says_which_parameter_values_fail(formula, expected):
    assert expected in words(checked(refuted(formula, "R", [["1"]], ["1"], "a > 0", {"a": "1"})))


def test_other_kinds_of_failure():
    asymmetric = refuted("x*y^2", "R", [["1"], ["2"]], kind="asymmetric")
    assert "k(p1, p2) is 4, but k(p2, p1) is 2" in words(checked(asymmetric))
    paths = [[["1"], ["1"]], [["1"], ["2"]]]
    undefined = refuted("x*y/(x^2 + y^2)", "R", [["0"]], kind="undefined", paths=paths)
    assert in_order(words(checked(undefined)), "has no limit", "1/2", "2/5")


def test_many_points_are_left_to_the_json():
    text = words(checked(refuted("-1", "R", [[str(n)] for n in range(30)], ["1"] * 30)))
    assert in_order(text, "the 30 points", "JSON", "-900")


def test_a_removable_singularity_is_reported_with_its_limit():
    steps = step("sinc", [], "3", domain="[0,inf)"), step("radial_kernel", [0], "x")
    text = words(checked(proved("sin(norm(x-y))/norm(x-y)", "R^3", "", *steps)))
    assert "where norm(x - y) = 0, sin(norm(x - y))/norm(x - y) takes its limit, 1 " in text
    assert "rho1(t) = sin(t)/t" in text


def test_new_names_avoid_the_claims_own():
    steps = step("cm_exp", [], "t", domain="[0,inf)"), step("squared_distance", [], "k*x"), step("mixture", [0, 1])
    text = words(checked(proved("exp(-t*k^2*(x-y)^2)", "R", "t > 0", *steps)))
    assert in_order(text, "Kernel: K(x, y)", "phi1(r) = exp(-t*r)")


def test_a_rewrite_lengthens_the_chain_of_its_step():
    steps = step("features", [], "cos(x)", "sin(x)"), step("rewrite", [0], "cos(x-y)"), step("exp", [1])
    text = words(checked(proved("exp(cos(x-y))", "R", "", *steps)))
    assert in_order(text, "1. k1(x, y) = cos(x)*cos(y) + sin(x)*sin(y) = cos(x - y)", "2. k(x, y) = exp(k1(x, y))")


def hinted(advice, hint):
    return words(checked(refuted("-(x-y)^2", "R", [["0"], ["1"]], ["1", "1"], hints=((advice, hint),))))


@pytest.mark.parametrize("advice", ["svm", "dimension", "domain", "no such advice"])
def test_a_hint_says_what_was_checked_whatever_its_advice(advice):
    negated = proved("(x-y)^2", "R", "", step("squared_distance", [], "x"), judgment="cnd")
    assert "conditionally positive definite on R, so it is fine there for an SVM" in hinted(advice, negated)
    unrelated = hinted(advice, proved("x + y", "R", "", step("separable", [], "x"), judgment="cnd"))
    assert "x + y is conditionally negative definite on R" in unrelated and "SVM" not in unrelated
    other = proved("a", "[0,1]", "a > 1", step("constant", [], "a"))
    assert "The formula a is valid on [0,1], assuming a > 1." in hinted(advice, other)
    assert "The same formula fails on Z." in hinted(advice, refuted("-(x-y)^2", "Z", [["0"], ["1"]], ["1", "1"]))


def test_a_repair_is_offered_by_name():
    assert "Try the Euclidean distance: 1 is valid on R." in hinted(
        "euclidean", proved("1", "R", "", step("constant", [], "1"))
    )


def test_unknown_leads_with_its_suspicions_even_without_a_formula():
    obstacle = Obstacle("sin(x*y)", "no rule fits", "a > 0", ("small sets", "lattices"), ("an eigenvalue of -0.3",))
    text = words(checked(Findings("unknown", None, obstacle=obstacle)))
    assert in_order(text, "Verdict: unknown", "-0.3", "sin(x*y)", "no rule fits", "a > 0", "small sets; lattices")


def test_an_unknown_format_is_refused():
    with pytest.raises(FormulaError, match="text, markdown, latex, html"):
        explain(sigmoid(), "pdf")


def test_text_imports_no_heavy_library():
    code = (
        "import sys; from tests.explain.samples import gaussian; gaussian().explain();"
        "print(*sys.modules.keys() & {'numpy', 'scipy', 'sympy', 'rich', 'latex2mathml'})"
    )
    root = Path(__file__).parents[2]
    assert not subprocess.run(
        [sys.executable, "-c", code], cwd=root, capture_output=True, text=True, check=True
    ).stdout.strip()
