import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from kernelalgebra import check, kernel
from kernelalgebra.checker.facts import RULES
from kernelalgebra.checker.findings import Findings, Obstacle
from kernelalgebra.errors import FormulaError
from kernelalgebra.explain import explain
from kernelalgebra.explain.conditions import in_words
from kernelalgebra.explain.document import Document, Paragraph
from kernelalgebra.explain.formats.text import render
from kernelalgebra.explain.refutation import _written_out
from kernelalgebra.language.parser import parse
from kernelalgebra.search.rulesets import BASIC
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
    assert in_order(
        words(sigmoid()), "1 1 1 2 2 -1", "[ 0.964028 0.995055 ]", "is K11 - 2*K12 + K22, which is about -0.0261727"
    )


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
    assert "where norm(x - y) = 0, the formula takes its limit, 1 " in text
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
    assert "The formula a is valid on [0,1], where a > 1." in hinted(advice, other)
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


def test_conditions_are_in_words():
    steps = step("features", [], "x"), step("power", [0], "n"), step("scale", [1], "a")
    text = words(checked(proved("a*(x*y)^n", "R", "integer(n), n >= 0, 0 < a <= 2", *steps)))
    assert "a is a real number; n is an integer Assuming: n >= 0 and 0 < a <= 2 Verdict" in text
    either = in_words([parse("not integer(p) and p > 0 or a == b")])
    assert render(Document("", [Paragraph(either)])) == "p is not an integer and p > 0, or a = b"
    assert render(Document("", [Paragraph(in_words([parse("(a < 0 or a > 1) and b > 0")]))])) == (
        "(a < 0 or a > 1) and b > 0"
    )


def test_an_assumption_on_the_points_is_shown_to_confine_them():
    assert "Points: only those where x > 0" in words(
        checked(proved("min(x, y)", "R", "x > 0", step("minimum", [], "x")))
    )


def test_a_declared_kernel_keeps_its_name():
    steps = step("declared", [], "k1(x, y)"), step("declared", [], "k2(x, y)"), step("sum", [0, 1])
    text = words(checked(proved("k1(x, y) + k2(x, y)", "R", "kernel(k1), kernel(k2)", *steps)))
    assert "Proof ----- 1. K(x, y) = k1(x, y) + k2(x, y) K is valid: it is a sum" in text


def test_a_condition_on_plain_numbers_goes_without_saying():
    steps = step("constant", [], "1"), step("scale", [0], "2"), step("power", [1], "3")
    assert ">=" not in words(checked(proved("8", "R", "", *steps)))


def test_a_comparison_that_is_a_value_is_set_apart():
    result = checked(proved("x == y", "R", "", step("delta", [], "x")))
    assert "k(x, y) = delta(x, y) = (x == y)" in words(result)
    assert r"= \mathbf{1} [ x = y ]" in explain(result, "latex")


def test_only_the_terms_that_a_proof_uses_are_defined():
    steps = step("squared_distance", [], "x"), step("schoenberg", [0])
    text = words(checked(proved("exp(-(x-y)^2)", "R", "", *steps)))
    assert in_order(text, "Terms used", "weights that sum to 0") and "monotone" not in text
    assert "Terms used" not in words(gaussian())


def test_the_written_out_sum_keeps_unequal_entries_apart():
    assert str(_written_out("K", [["1", "2"], ["3", "1"]], ["2", "-1/2"])) == "4*K11 - K12 - K21 + K22/4"


def test_a_long_point_is_given_by_its_runs():
    points = [["1"] * 30 + ["0"] * 10, ["0"] * 40]
    assert "1 (30 times), then 0 (10 times)" in words(checked(refuted("-1", "R^d", points, ["1", "1"])))


def test_a_rule_from_outside_speaks_through_its_statement(monkeypatch):
    monkeypatch.setitem(RULES, "mine", replace(RULES["constant"], name="mine", statement="$5 is {fine}."))
    assert "k is valid, by this rule: $5 is {fine}. [mine]" in words(
        checked(proved("5", "R", "", step("mine", [], "5")))
    )


@pytest.mark.parametrize(
    ("formula", "assume", "most"),
    [
        ("exp(-norm(x-y)^2/(2*sigma^2))", "sigma > 0", 8),
        ("(dot(x,y) + 1)^n", "integer(n), n >= 1", 5),
        ("(gamma*dot(x,y) + c)^n", "gamma > 0, c >= 0, integer(n), n >= 1", 5),
    ],
)
def test_the_classic_derivations_are_short_with_the_basic_rules(formula, assume, most):
    result = check(formula, "R^d", assume, timeout=120, rules="basic")
    shown = re.findall(r"\[(\w+)\]$", result.explain(), re.MULTILINE)
    assert 0 < len(shown) <= most and set(shown) <= BASIC | {"rewrite"}


def test_results_and_kernels_render_in_jupyter():
    assert r"$$" in gaussian()._repr_markdown_() and "**Step 5**" in gaussian()._repr_markdown_()
    assert r"\langle x , y \rangle" in kernel("dot(x,y)^2")._repr_latex_()


def test_text_imports_no_heavy_library():
    code = (
        "import sys, kernelalgebra as ka; ka.check('exp(-norm(x-y)^2/(2*s^2))', 'R^d', 's > 0', 120).explain();"
        "print(*sys.modules.keys() & {'numpy', 'scipy', 'sympy', 'rich', 'latex2mathml'})"
    )
    root = Path(__file__).parents[2]
    assert not subprocess.run(
        [sys.executable, "-c", code], cwd=root, capture_output=True, text=True, check=True
    ).stdout.strip()
